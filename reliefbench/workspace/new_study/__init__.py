"""`reliefbench add`: from a user's files to a dataset, a study and its baseline runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reliefbench.config.params import Params, load_params, parse_params, validated
from reliefbench.config.settings import NAME_PATTERN
from reliefbench.config.studies import Study
from reliefbench.datasets import read_dataset
from reliefbench.datasets.prepared import Prepared, read_prepared
from reliefbench.datasets.transfer import join
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.store import paths
from reliefbench.store.files import write_text
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.row_selection import StudyError
from reliefbench.studies.slices import slices_of
from reliefbench.tables.advice import settings_under
from reliefbench.workspace.new_study.baselines import baselines, pretrained_baselines
from reliefbench.workspace.new_study.dataset import ColumnOptions, dataset_entry
from reliefbench.workspace.new_study.description import describe, describe_slices
from reliefbench.workspace.new_study.input_files import Placement, placement
from reliefbench.workspace.new_study.study import MOST_ROWS_SEARCHED, Wishes, study_entry
from reliefbench.workspace.params_text import Key, Lines, ParamsText, dumped


@dataclass(frozen=True)
class Addition:
    """What was understood of the files, and the params.yaml that would hold them."""

    placement: Placement
    description: str
    params: str

    def write(self) -> None:
        """params.yaml comes last, so that an `add` which is cut short can simply be run again."""
        self.placement.settle()
        write_text(paths.PARAMS, self.params)


def plan(
    files: Sequence[Path],
    name: str,
    options: ColumnOptions,
    train_on: str | None = None,
    wishes: Wishes = Wishes(),  # noqa: B008 (it is frozen)
    *,
    pretrained: bool = False,
) -> Addition:
    """Read and split the files as the pipeline will, and write nothing.

    The arguments are the options of `add`. `options` become the dataset's `columns`. Hold
    `editing_params()` from here until the addition is written.
    """
    params = load_params()
    if not re.fullmatch(NAME_PATTERN, name):
        raise ReliefbenchError(f"--name {quoted(name)}: use letters, digits, - and _, as in floods-2026.")
    if name in (*params.datasets, *params.transfers, *params.studies):
        advice = "Choose another --name."
        if pretrained and name in params.studies:
            advice += f" To give that study the pretrained models: reliefbench add --name {name} --pretrained"
        raise ReliefbenchError(f"params.yaml has a dataset or study {quoted(name)} already. {advice}")
    if train_on and wishes.protocol:
        raise ReliefbenchError("--train-on already says what to train and test on. Leave out --protocol.")
    by_name = "group_by_file" in options or "split_by_file" in options
    placed = placement(files, name, params, by_name=by_name)
    prepared, entry = dataset_entry(files, options, placed.path)
    entries: dict[Key, Any] = {("datasets", name): entry}
    counts = prepared.counts
    dataset = name
    if train_on:
        dataset = f"{train_on}-to-{name}"
        prepared = join(_existing(params, train_on), prepared)
        entries["transfers", dataset] = {"train": train_on, "test": name}
        counts = counts | prepared.counts
    entries["studies", name] = {"dataset": dataset} | study_entry(prepared, wishes, has_ids="id" in options)
    study = validated(Study, entries["studies", name])
    about_split = []
    if len(prepared.table) > MOST_ROWS_SEARCHED and study.protocol.together == "near-duplicates":
        study = study.model_copy(update={"protocol": study.protocol.model_copy(update={"together": "text"})})
        about_split = ["Those sizes are approximate. The pipeline will also keep near-duplicates together."]
    try:
        experiment = experiment_of(prepared.table, prepared.labels, study)
        slices = slices_of(prepared.table, study, experiment)
    except StudyError as error:
        raise ReliefbenchError(f"No study can be made of {files[0]}. {error}") from None

    runs, about_runs = baselines(params, name, dataset, experiment, pretrained=pretrained)
    changes = {key: dumped(key[1], value) for key, value in entries.items()} | runs
    lines = [
        *describe(experiment, counts, study.protocol),
        *about_split,
        *describe_slices(slices),
        *about_runs,
    ]
    return Addition(placed, "\n".join(lines), _params_with(changes))


def plan_pretrained(study: str) -> tuple[list[str], str]:
    """The pretrained models that an existing study lacks, and the params.yaml that would run them."""
    params = load_params()
    if study not in params.studies:
        raise ReliefbenchError(
            f"There is no study {quoted(study)}. {nearest(study, params.studies)} To add one, name its files."
        )
    changes, models = pretrained_baselines(params, study)
    return models, _params_with(changes)


def _params_with(changes: dict[Key, Lines]) -> str:
    text = ParamsText(paths.PARAMS.read_bytes().decode()).changed(changes)
    parse_params(text)  # never write a params.yaml that cannot be read
    return text


def _existing(params: Params, name: str) -> Prepared:
    if name not in params.datasets:
        raise ReliefbenchError(
            f"--train-on: there is no dataset {quoted(name)}. There are: {', '.join(params.datasets)}."
        )
    if params.datasets[name].reader != "table":
        return read_prepared(name)
    with settings_under(f"datasets.{name}.columns"):
        return read_dataset(params.datasets[name])
