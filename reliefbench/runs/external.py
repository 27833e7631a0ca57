"""Predictions that were made elsewhere, keyed by the ids of a study's examples."""

from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tables.cells import folded, tidy, unguarded
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.labels import column_named, read_answers, words_of
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tasks import UNLABELLED, Task

_SCORE_WORDS = {"score", "scores", "prob", "proba", "probability", "confidence", "logit"}


def read_external(
    path: Path, experiment: Experiment, encoding: str = "utf-8", sheet: str | None = None
) -> Result:
    """Read a table with an `id`, the predicted labels and, if it has them, scores.

    It must cover the whole test set. It covers the validation set and the folds wholly or not at all.
    Scores that all lie between 0 and 1 are taken for probabilities.
    """
    task = experiment.task
    table = Table(Source(path, encoding, sheet), ["id"])
    score_names = _score_columns(table, task)
    key_names = ["id", "partition"] if table.has("partition") else ["id"]
    columns = read_columns([table], key_names + score_names)
    places = _places(path, experiment, columns["id"], columns.get("partition"))

    codes = np.full((len(experiment.scored), len(task.targets)), UNLABELLED, np.int16)
    codes[places] = task.encode(_predicted_labels(table, task))
    notes = [f"Predicted elsewhere: {path.name}."]
    if not score_names:
        return Result(codes, notes=notes)
    scores = np.zeros((len(codes), len(score_names)))
    scores[places] = np.column_stack([_numbers(columns[name]) for name in score_names])
    are_probabilities = bool(((scores >= 0) & (scores <= 1)).all())
    return Result(codes, scores, are_probabilities, notes)


def _predicted_labels(table: Table, task: Task) -> pd.DataFrame:
    # `predict` writes its answers beside the true labels, so its names come first.
    is_prefixed = any(column_named(table, f"predicted_{target}") for target in task.targets)
    lists = [name for name in table.header if words_of(name)[:1] == ["predicted"]]
    return read_answers(table, task, required=True, lists=lists, prefix="predicted_" if is_prefixed else "")


def _numbers(column: Column) -> pd.Series:
    numbers = pd.to_numeric(column.cells.str.replace(",", "."), errors="coerce")
    column.refuse(~np.isfinite(numbers), "expected a number.")
    return numbers


def _score_columns(table: Table, task: Task) -> list[str]:
    """A column for every score, or for none. One that looks like a score and is not read gets a warning."""
    wanted = [f"score_{name}" for name in task.columns]
    is_scored = any(column_named(table, name) for name in wanted)
    # A column that is missing keeps its wanted name, so that reading it gives the usual error.
    names = [column_named(table, name) or name for name in wanted] if is_scored else []

    label_names = [*task.targets, *(f"predicted_{target}" for target in task.targets)]
    known = [words_of(name) for name in names + label_names]
    score_like = [name for name in table.header if _SCORE_WORDS.intersection(words_of(name))]
    ignored = [name for name in score_like if words_of(name) not in known]
    if ignored:
        log.warning(
            "warning: %s: %s %s not read. Scores are read from %s.",
            table.source,
            first_few(map(quoted, ignored)),
            "are" if len(ignored) > 1 else "is",
            first_few(wanted),
        )
    return names


def _places(path: Path, experiment: Experiment, ids: Column, partitions: Column | None) -> np.ndarray:
    """The position in `experiment.scored` of each of the file's rows."""
    scored = experiment.scored
    file_ids = ids.ids()
    # On its way through a spreadsheet an id may gain an apostrophe, and through pandas a ".0".
    file_ids = file_ids.where(file_ids.isin(scored["id"]), file_ids.map(unguarded).map(tidy))
    if partitions:
        expected = pd.MultiIndex.from_frame(scored[["id", "partition"]])
        found = pd.MultiIndex.from_arrays([file_ids, partitions.each(folded)])
    else:
        scored = scored[scored["section"] != "cv"]
        expected = pd.Index(scored["id"])
        found = pd.Index(file_ids)
        if not expected.is_unique:
            raise ReliefbenchError(
                f"{path} needs a column `partition`: this study scores an example in several."
            )
    ids.refuse(pd.Series(found.duplicated()), "which an earlier row has too. Give each id one prediction.")
    places = expected.get_indexer(found)
    ids.refuse(
        pd.Series(places < 0),
        "which is no id that this study scores. Its splits.parquet lists the set of each id.",
    )
    _require_whole_sections(path, scored, places)
    return scored.index.to_numpy()[places]


def _require_whole_sections(path: Path, scored: pd.DataFrame, places: np.ndarray) -> None:
    scored = scored.assign(is_covered=np.isin(np.arange(len(scored)), places))
    for section, rows in scored.groupby("section"):
        missing = rows["id"][~rows["is_covered"]]
        if len(missing) and (section == "test" or len(missing) < len(rows)):
            raise ReliefbenchError(
                f"{path} lacks {len(missing):,} of the {section} ids: {first_few(map(quoted, missing))}."
            )
