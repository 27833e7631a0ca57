"""A workbook in which to check a study's data: its duplicates, its conflicts and its suspect labels."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from reliefbench import duplicates, parallel
from reliefbench.config.networks import Encoder
from reliefbench.config.params import Params
from reliefbench.errors import ReliefbenchError, log
from reliefbench.evaluation.suspects import FOLDS, find_suspects
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER, TEXT_ENCODER
from reliefbench.models.features.encoders import encode
from reliefbench.runs.run_files import read_features
from reliefbench.store import paths
from reliefbench.studies import MAIN, PARTS, Experiment
from reliefbench.studies.study_files import read_experiment
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.tables.writers import EXCEL_ROWS, Layout, write_workbook
from reliefbench.tasks import UNLABELLED, Task

# Even a text of control characters, which a workbook spells out in seven each, then fits in a cell.
_SHOWN_CHARACTERS = 4000
_BIASED_TEST = (
    "warning: %s If you correct only the labels that a model doubts, models like it will score too high. "
    "Have a random sample labelled again, or report the scores on the original labels too."
)


def write_data_audit(
    params: Params,
    study: str,
    output: Path,
    *,
    all_sets: bool = False,
    pretrained: bool = False,
    force: bool = False,
) -> dict[str, pd.DataFrame]:
    """Write the workbook of `reliefbench audit`, and return its sheets, as `audit_sheets` gives them."""
    if output.suffix.lower() != ".xlsx":
        raise ReliefbenchError(f"{output}: the audit has three sheets, so its name must end in .xlsx.")
    require_replaceable(output, force=force)
    experiment = read_experiment(study)
    with parallel.using(params.runtime.jobs):
        vectors = (
            _pretrained_vectors(experiment) if pretrained else _vectors_at_hand(params, study, experiment)
        )
        sheets = audit_sheets(experiment, vectors, all_sets=all_sets)

    contents = {}
    for title, table in sheets.items():
        if len(table) >= EXCEL_ROWS:
            log.warning(f"warning: Excel holds only the first {EXCEL_ROWS - 1:,} of {len(table):,} {title}.")
        columns = {name: table[name].head(EXCEL_ROWS - 1).tolist() for name in table}
        wrapped = [position for position, name in enumerate(columns) if name.endswith("text")]
        contents[title] = (columns, Layout(wrapped))
    with writing_output(output, force=force) as draft, draft.open("wb") as file:
        write_workbook(file, contents)

    if not experiment.has_fixed_test_set:
        log.warning(_BIASED_TEST, "This study tests on the examples that the suspects come from.")
    elif all_sets:
        log.warning(_BIASED_TEST, "The suspects include the validation and test sets.")
    return sheets


def audit_sheets(
    experiment: Experiment, vectors: np.ndarray | None = None, *, all_sets: bool = False
) -> dict[str, pd.DataFrame]:
    """The tables `duplicates`, `conflicts` and `suspects`.

    Images need an encoder's `vectors`, and texts do not. The suspects come from the training set alone,
    unless `all_sets` is true.
    """
    shown = pd.DataFrame(
        {
            "id": experiment.examples["id"].to_numpy(),
            "set": _sets(experiment),
            experiment.task.input: [_shortened(text) for text in experiment.inputs],
        }
    )
    copy_of, pairs = _copies_and_pairs(experiment)
    links = sparse.coo_array((pairs.similarity, (pairs.first, pairs.second)), shape=(len(shown), len(shown)))
    group_count, groups = connected_components(links, directed=False)
    if group_count < FOLDS:
        raise ReliefbenchError(f"An audit needs {FOLDS} distinct examples, and there are {group_count}.")
    return {
        "duplicates": _duplicates(experiment, shown, pairs),
        "conflicts": _conflicts(experiment, shown, copy_of),
        "suspects": _suspects(experiment, shown.assign(copy_of=copy_of), groups, vectors, all_sets),
    }


def _pretrained_vectors(experiment: Experiment) -> np.ndarray:
    encoder = TEXT_ENCODER if experiment.task.input == "text" else IMAGE_ENCODER
    return encode(Encoder.model_validate({"kind": encoder.name}), experiment.inputs)


def _vectors_at_hand(params: Params, study: str, experiment: Experiment) -> np.ndarray | None:
    """For images, a network's features where the pipeline has made them, or else histograms of the pixels."""
    if experiment.task.input == "text":
        return None
    for name, features in params.features.items():
        is_network = params.encoders[features.encoder].kind != "pixels"
        if is_network and features.dataset == params.studies[study].dataset and paths.features(name).exists():
            return read_features(name, experiment.examples["id"])[0]
    log.info("Without --pretrained, the suspects rest on these images' colours and edges alone.")
    return encode(Encoder(kind="pixels"), experiment.inputs)


def _sets(experiment: Experiment) -> np.ndarray:
    """Each example's set, or the fold that tests it where there is no fixed test set."""
    sets = np.full(len(experiment.examples), "unused", object)
    for part in PARTS:
        sets[experiment.rows(MAIN, part)] = part
    if not experiment.has_fixed_test_set:
        for partition in experiment.partitions:
            sets[experiment.rows(partition, "test")] = partition
    return sets


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}\N{HORIZONTAL ELLIPSIS}"


def _copies_and_pairs(experiment: Experiment) -> tuple[np.ndarray, duplicates.Pairs]:
    """A number that the copies of a wording or of an image share, and the pairs of near-duplicates."""
    if experiment.task.input == "text":
        return pd.factorize(duplicates.digests(experiment.inputs))[0], duplicates.pairs(experiment.inputs)
    copy_of = pd.factorize(experiment.examples["digest"])[0]
    first_copy = np.unique(copy_of, return_index=True)[1][copy_of]
    repeats = np.flatnonzero(first_copy < np.arange(len(copy_of)))
    return copy_of, duplicates.Pairs(first_copy[repeats], repeats, np.ones(len(repeats)))


def _duplicates(experiment: Experiment, shown: pd.DataFrame, pairs: duplicates.Pairs) -> pd.DataFrame:
    """The pairs that span two sets come first, since they flatter a score."""
    first = shown.iloc[pairs.first].add_prefix("first_").reset_index(drop=True)
    second = shown.iloc[pairs.second].add_prefix("second_").reset_index(drop=True)
    first_codes = experiment.codes[pairs.first]
    second_codes = experiment.codes[pairs.second]
    differs = (first_codes != second_codes) & (first_codes != UNLABELLED) & (second_codes != UNLABELLED)
    table = pd.concat([first, second], axis=1).assign(
        similarity=pairs.similarity.round(3),
        across_sets=first["first_set"] != second["second_set"],
        same_labels=~differs.any(axis=1),
    )
    return table.sort_values("across_sets", ascending=False, kind="stable", ignore_index=True)


def _conflicts(experiment: Experiment, shown: pd.DataFrame, copy_of: np.ndarray) -> pd.DataFrame:
    """Every copy of a disputed message, with its rarest labels first. A missing label disputes nothing."""
    labels = pd.DataFrame(experiment.codes).where(experiment.codes != UNLABELLED).groupby(copy_of)
    is_disputed = (labels.max() > labels.min()).to_numpy()[copy_of]
    rows = np.flatnonzero(is_disputed.any(axis=1))
    table = shown.iloc[rows].copy()
    table.insert(0, "conflict", pd.factorize(copy_of[rows])[0] + 1)
    table["disputed_labels"] = [
        _described(experiment.task, experiment.codes[row], np.flatnonzero(is_disputed[row])) for row in rows
    ]
    table["copies"] = table.groupby("conflict")["id"].transform("size")
    table["agreeing"] = table.groupby(["conflict", "disputed_labels"])["id"].transform("size")
    return table.sort_values(["conflict", "agreeing", "disputed_labels"], ignore_index=True)


def _suspects(
    experiment: Experiment,
    shown: pd.DataFrame,
    groups: np.ndarray,
    vectors: np.ndarray | None,
    all_sets: bool,
) -> pd.DataFrame:
    """The copies of a message that have the same label in the same set take one row."""
    task = experiment.task
    suspects = find_suspects(experiment, groups, vectors)
    codes = experiment.codes[suspects.row, suspects.target]
    table = shown.iloc[suspects.row].assign(
        target=[task.targets[target] for target in suspects.target],
        label=_names(task, suspects.target, codes),
        likelier_label=_names(task, suspects.target, suspects.likelier_code),
        probability=suspects.probability.round(4),
        quality=suspects.quality.round(4),
    )
    if not all_sets:
        table = table[np.isin(suspects.row, experiment.rows(MAIN, "train"))]
    table = table.reset_index(drop=True)
    alike = ["copy_of", "set", "target", "label"]
    table["copies"] = table.groupby(alike)["id"].transform("size")
    return table.drop_duplicates(alike, ignore_index=True).drop(columns="copy_of")


def _described(task: Task, codes: np.ndarray, targets: np.ndarray) -> str:
    names = _names(task, targets, codes[targets])
    return "; ".join(f"{task.targets[target]}: {name}" for target, name in zip(targets, names, strict=True))


def _names(task: Task, targets: Iterable[int], codes: Iterable[int]) -> list[str]:
    """Each code as the name of its class, or as yes or no."""
    choices = [task.classes.get(target, ["no", "yes"]) for target in task.targets]
    return [
        "not labelled" if code == UNLABELLED else choices[target][code]
        for target, code in zip(targets, codes, strict=True)
    ]
