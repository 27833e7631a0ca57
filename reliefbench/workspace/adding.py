"""`reliefbench add`: from a user's table to a dataset, a study and its baseline runs."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reliefbench.config.columns import Columns
from reliefbench.config.params import Params, load_params, parse_params, validated
from reliefbench.config.settings import NAME_PATTERN
from reliefbench.config.studies import Study
from reliefbench.datasets import read_dataset
from reliefbench.datasets.prepared import Prepared, read_prepared
from reliefbench.datasets.table import read_files
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.store import paths
from reliefbench.store.files import write_text
from reliefbench.store.programs import call, is_ignored
from reliefbench.studies import MAIN, PARTS, Experiment
from reliefbench.studies.examples import StudyError
from reliefbench.studies.protocols import experiment_of
from reliefbench.workspace.editing import Key, Lines, ParamsText, dumped
from reliefbench.workspace.presets import entries_of

MOST_GROUPS_ONE_BY_ONE = 20
TEXT_MODELS = ("majority", "multinomial-nb", "svc", "linear-svc", "lr", "tuned")
IMAGE_MODELS = ("pixels-lr", "pixels-svc")


@dataclass(frozen=True)
class Addition:
    """What was understood of the files, and the params.yaml that would hold them."""

    files: Sequence[Path]
    place: Path
    description: str
    params: str

    def write(self) -> None:
        if len(self.files) > 1:
            self.place.mkdir(parents=True)
            for file in self.files:
                shutil.copyfile(file, self.place / file.name)
        # Where Git could hold no pointer to the file, dvc.lock still keeps its checksum.
        if ".." not in self.place.parts and not is_ignored(f"{self.place}.dvc"):
            call(Path(), "dvc", "add", "--", str(self.place))
        write_text(paths.PARAMS, self.params)


def plan(files: Sequence[Path], name: str, options: dict[str, Any], train_on: str | None = None) -> Addition:
    """Read and split the files as the pipeline will, and write nothing. `options` become `columns`."""
    params, place = load_params(), _place(files, name)
    if not re.fullmatch(NAME_PATTERN, name):
        raise ReliefbenchError(f"--name {quoted(name)}: use letters, digits, - and _, as in floods-2026.")
    if name in (*params.datasets, *params.transfers, *params.studies):
        raise ReliefbenchError(
            f"params.yaml has a dataset or study {quoted(name)} already. Choose another --name."
        )
    if ("text" in options) == ("image" in options):
        raise ReliefbenchError("Name either --text or --image.")
    if "image" in options and len(files) > 1:
        raise ReliefbenchError("Image paths count from their table's folder, so give one table.")
    prepared, columns = read_files(files, validated(Columns, options, "columns"))
    dataset = {"reader": "table", "path": place.as_posix(), "columns": columns.model_dump(exclude_unset=True)}
    entries: dict[Key, Any] = {("datasets", name): dataset}

    source, protocol = name, _protocol(columns, prepared.table)
    if train_on:
        from reliefbench.datasets.transfer import join

        source, protocol = f"{train_on}-to-{name}", {"kind": "official"}
        entries["transfers", source] = {"train": train_on, "test": name}
        prepared = join(_existing(params, train_on), prepared)
    task = (
        "multiclass"
        if any(prepared.labels.values())
        else "binary"
        if len(prepared.labels) == 1
        else "multilabel"
    )
    entries["studies", name] = study = {"dataset": source, "task": task, "protocol": protocol}
    try:
        experiment = experiment_of(prepared.table, prepared.labels, validated(Study, study))
    except StudyError as error:
        raise ReliefbenchError(f"{files[0]} cannot be split. Its {error}") from None

    runs = _runs(params, name, source, experiment)
    changes: dict[Key, Lines] = {key: dumped(key[1], value) for key, value in (entries | runs).items()}
    if columns.image:
        changes |= {
            key: lines
            for key, (_, lines) in entries_of("_pixels").items()
            if key[1] not in getattr(params, key[0])
        }
    text = ParamsText(paths.PARAMS.read_bytes().decode()).changed(changes)
    parse_params(text)
    models = [run["model"] for run in runs.values() if "model" in run]
    return Addition(files, place, _describe(experiment, prepared.counts, protocol, models), text)


def _place(files: Sequence[Path], name: str) -> Path:
    """One file is followed where it lies. Several are copied to a folder, which a stage can depend on."""
    if len(files) == 1:
        return Path(os.path.relpath(files[0].resolve()))
    if len({file.name for file in files}) < len(files):
        raise ReliefbenchError("Two of the files have the same name. Rename one.")
    if (folder := paths.INPUTS / name).exists():
        raise ReliefbenchError(
            f"{folder} is there already. Add that folder itself, or choose another --name."
        )
    return folder


def _existing(params: Params, name: str) -> Prepared:
    if name not in params.datasets:
        raise ReliefbenchError(
            f"--train-on: there is no dataset {quoted(name)}. There are: {', '.join(params.datasets)}."
        )
    if params.datasets[name].reader == "table":
        return read_dataset(params.datasets[name])
    return read_prepared(name)


def _protocol(columns: Columns, table: Any) -> dict[str, Any]:
    if columns.split:
        return {"kind": "official"}
    if columns.group:
        many = table["group"].nunique(dropna=False) > MOST_GROUPS_ONE_BY_ONE
        return {"kind": "leave-one-group-out"} | ({"folds": 5, "seed": 42} if many else {})
    if columns.date:
        return {"kind": "date", "test": 0.2, "validation": 0.1}
    return {
        "kind": "holdout",
        "test": 0.2,
        "validation": 0.1,
        "stratify": True,
        "together": "text",
        "seed": 42,
    }


def _runs(params: Params, study: str, dataset: str, experiment: Experiment) -> dict[Key, Any]:
    from reliefbench.models.classical.svc import MAX_EXAMPLES

    images = experiment.task.input == "image"
    fits = len(experiment.rows(MAIN, "train")) <= MAX_EXAMPLES
    models = [
        m for m in (("majority",) if images else TEXT_MODELS) if m in params.models and (fits or m != "svc")
    ]
    runs: dict[Key, Any] = {
        ("runs", f"{study}-{model}"): {"study": study, "model": model} for model in models
    }
    if images:
        runs["features", f"{dataset}-pixels"] = {"dataset": dataset, "encoder": "pixels"}
        for model in IMAGE_MODELS[: 1 + fits]:
            runs["probes", f"{study}-{model}"] = {
                "study": study,
                "model": model,
                "features": f"{dataset}-pixels",
            }
    if taken := [".".join(key) for key in runs if key[1] in getattr(params, key[0])]:
        raise ReliefbenchError(f"params.yaml has {taken[0]} already. Choose another --name.")
    return runs


def _describe(
    experiment: Experiment, counts: dict[str, int], protocol: dict[str, Any], models: list[str]
) -> str:
    task = experiment.task
    sizes = ", ".join(f"{len(rows):,} {part}" for part in PARTS if len(rows := experiment.rows(MAIN, part)))
    if protocol["kind"] == "leave-one-group-out":
        sizes = f"{experiment.examples['group'].nunique():,} groups in {len(experiment.partitions) - 1} folds"
    positives = task.indicators(experiment.codes).sum(axis=0)
    return "\n".join(
        [
            f"{len(experiment.examples):,} examples of {task.input}",
            *(f"{count:>9,}  {reason}" for reason, count in (counts | experiment.counts).items() if count),
            f"Task: {task.kind}, scored by {experiment.metric}",
            *(f"{count:>9,}  {label}" for label, count in zip(task.columns, positives, strict=True)),
            f"Protocol: {protocol['kind']} ({sizes})",
            f"Models: {', '.join(models)}",
        ]
    )
