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
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.store import paths
from reliefbench.store.files import write_text
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.row_selection import StudyError
from reliefbench.tables.advice import settings_under
from reliefbench.workspace.new_study.baselines import baselines
from reliefbench.workspace.new_study.dataset import ColumnOptions, dataset_entry
from reliefbench.workspace.new_study.description import describe
from reliefbench.workspace.new_study.input_files import Placement, placement
from reliefbench.workspace.new_study.study import Wishes, study_entry
from reliefbench.workspace.params_text import Key, ParamsText, dumped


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
) -> Addition:
    """Read and split the files as the pipeline will, and write nothing. `options` become `columns`.

    Hold `editing_params()` from here until the addition is written.
    """
    params = load_params()
    if not re.fullmatch(NAME_PATTERN, name):
        raise ReliefbenchError(f"--name {quoted(name)}: use letters, digits, - and _, as in floods-2026.")
    if name in (*params.datasets, *params.transfers, *params.studies):
        raise ReliefbenchError(
            f"params.yaml has a dataset or study {quoted(name)} already. Choose another --name."
        )
    if train_on and wishes.protocol:
        raise ReliefbenchError("--train-on is a protocol itself. Leave out --protocol.")
    by_name = "group_by_file" in options or "split_by_file" in options
    placed = placement(files, name, params, by_name=by_name)
    prepared, entry = dataset_entry(files, options, placed.path)
    entries: dict[Key, Any] = {("datasets", name): entry}
    counts, dataset = prepared.counts, name
    if train_on:
        dataset, prepared = f"{train_on}-to-{name}", join(_existing(params, train_on), prepared)
        entries["transfers", dataset] = {"train": train_on, "test": name}
        counts = counts | prepared.counts
    entries["studies", name] = {"dataset": dataset} | study_entry(prepared, wishes, has_ids="id" in options)
    study = validated(Study, entries["studies", name])
    try:
        experiment = experiment_of(prepared.table, prepared.labels, study)
    except StudyError as error:
        raise ReliefbenchError(f"{files[0]} gives no study. Its {error}") from None

    runs, about_runs = baselines(params, name, dataset, experiment)
    changes = {key: dumped(key[1], value) for key, value in entries.items()} | runs
    text = ParamsText(paths.PARAMS.read_bytes().decode()).changed(changes)
    parse_params(text)
    return Addition(placed, "\n".join([*describe(experiment, counts, study.protocol), *about_runs]), text)


def _existing(params: Params, name: str) -> Prepared:
    if name not in params.datasets:
        raise ReliefbenchError(
            f"--train-on: there is no dataset {quoted(name)}. There are: {', '.join(params.datasets)}."
        )
    if params.datasets[name].reader != "table":
        return read_prepared(name)
    with settings_under(f"datasets.{name}.columns"):
        return read_dataset(params.datasets[name])
