"""What a rebuild reads, and where it lies in a bundle.

A user's table is never copied, since it holds more than the studies read: other columns, hidden sheets and
its authors' names. A dataset goes as the table that `prepare` made, and outside answers as the cells read.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reliefbench.config.columns import SLICE_PREFIX
from reliefbench.config.params import Params
from reliefbench.config.studies import Study
from reliefbench.errors import ReliefbenchError
from reliefbench.pipeline.digests import visible_files
from reliefbench.pipeline.stage_stamps import dependencies_of, stamps_of
from reliefbench.pipeline.stamps import Stamper
from reliefbench.pipeline.tracking import own_stages
from reliefbench.runs.external import cells_read
from reliefbench.store import lock, paths
from reliefbench.store.tables import read_parquet
from reliefbench.studies.study_files import read_experiment
from reliefbench.tables.cells import folded
from reliefbench.workspace.bundle.archives import Members, as_parquet
from reliefbench.workspace.bundle.settings import texts_in

_PIPELINE_FILES = ("stages/**/*.py", "stages/**/*.json", "schemas/**/*.py")


class Inputs:
    """What the stages read, less what they make or download. Its mappings go by the path in the bundle."""

    def __init__(self, params: Params) -> None:
        self.sources: list[Path] = []  # the user's tables
        self.tables: Members = {}  # what the bundle has in their place
        self.columns: dict[str, list[str]] = {}
        self.entries: dict[tuple[str, str], dict[str, Any]] = {}  # the keys that lead there
        self.files: dict[str, Path] = {}  # copied as they are, such as images and weights
        self.code: dict[str, Path] = {}
        self.moved: dict[str, str] = {}  # the new path for each in params.yaml that leaves the workspace
        self.outside: list[Path] = []
        records = lock.read_records()
        self._made = list(map(Path, lock.outputs(records)))
        own = own_stages()
        own_records = [record for name, record in records.items() if name.partition("@")[0] in own]
        self._own_inputs = [Path(path) for record in own_records for path in lock.checksums(record, "deps")]

        self.used = self._used_entries(params)
        for name, dataset in params.datasets.items():
            if name in self.used["datasets"] and not self._is_made(Path(dataset.path)):
                self._add_dataset(params, name)
        for name, external in params.externals.items():
            if not self._is_made(Path(external.file)):
                self._add_answers(params, name)
        dependencies = dependencies_of(params)
        for path in dict.fromkeys(path for stage in dependencies.values() for path in stage.files):
            self._add_files(path, visible_files(path))
        for path in self._own_inputs:
            self._add_for_own_stage(path)

        stamper = Stamper()
        self.needs_torch = any('"torch":' in stamp for stamp in stamps_of(dependencies, stamper).values())
        self._add_code(stamper)

    def _is_made(self, path: Path) -> bool:
        return any(path.is_relative_to(output) for output in self._made)

    def _own_stage_reads(self, output: Path) -> bool:
        return any(output.is_relative_to(path) for path in self._own_inputs)

    def _used_entries(self, params: Params) -> dict[str, set[str]]:
        features = {probe.features for probe in params.probes.values()}
        features |= {name for name in params.features if self._own_stage_reads(paths.features(name))}
        tables = {study.dataset for study in params.studies.values()}
        tables |= {params.features[name].dataset for name in features}
        tables |= {dataset for codebook in params.codebooks.values() for _, dataset in codebook}
        for name in [*params.datasets, *params.transfers]:
            if self._own_stage_reads(paths.prepared(name)):
                tables.add(name)
        pairs = [pair for name, pair in params.transfers.items() if name in tables]
        return {
            "datasets": tables.union(*((pair.train, pair.test) for pair in pairs)),
            "transfers": tables,
            "features": features,
            "encoders": {params.features[name].encoder for name in features},
            "models": {run.model_entry for section, _, run in params.all_runs() if section != "externals"},
        }

    def _add_dataset(self, params: Params, name: str) -> None:
        table, about = read_parquet(paths.prepared(name))
        if not self._own_stage_reads(paths.prepared(name)):
            studies = _studies_on(params, name)
            unread = [column for column in table if _is_unread(column, about["labels"], studies)]
            table = table.drop(columns=unread)
            about["labels"] = {label: classes for label, classes in about["labels"].items() if label in table}
            about["highest"] = {label: top for label, top in about["highest"].items() if label in table}
        about["counts"] = {}  # their reasons name other columns
        if "image" in table:
            images = list(map(Path, table["image"]))
            table["image"] = self._add_files(images[0], images)
        path = f"{paths.INPUTS}/datasets/{name}.parquet"
        self.tables[path] = as_parquet(table, about)
        self.columns[path] = [column.removeprefix(SLICE_PREFIX) for column in table]
        self.entries["datasets", name] = {"path": path, "prepared": True}
        self._note_source(Path(params.datasets[name].path))

    def _add_answers(self, params: Params, name: str) -> None:
        entry = params.externals[name]
        _require_here(Path(entry.file))
        table = cells_read(entry, read_experiment(entry.study).task)
        path = f"{paths.INPUTS}/answers/{name}.parquet"
        self.tables[path] = as_parquet(table, {})
        self.columns[path] = list(table)
        self.entries["externals", name] = {"file": path, "sheet": None, "encoding": "utf-8"}
        self._note_source(Path(entry.file))

    def _note_source(self, source: Path) -> None:
        self.sources.append(source)
        if not _absolute(source).is_relative_to(Path.cwd()):
            self.outside.append(_absolute(source))

    def _add_files(self, path: Path, files: Iterable[Path]) -> list[str]:
        """Copy the files that a path stands for, and return their paths in the bundle."""
        files = list(files)
        if self._is_made(path):
            return [file.as_posix() for file in files]
        _require_here(path)
        sources = [_absolute(file) for file in files]
        places = [_absolute(path), *sources]
        top = Path.cwd()
        folder = Path()
        if not all(place.is_relative_to(top) for place in places):
            top = Path(os.path.commonpath([place.parent for place in places]))
            if top not in self.outside:
                self.outside.append(top)
            folder = paths.INPUTS / f"outside-{self.outside.index(top) + 1}"
        new_path = folder / places[0].relative_to(top)
        if new_path != path:
            self.moved[str(path)] = new_path.as_posix()
        names = [(folder / file.relative_to(top)).as_posix() for file in sources]
        self.files |= dict(zip(names, sources, strict=True))
        return names

    def _add_code(self, stamper: Stamper) -> None:
        files = [paths.PIPELINE, paths.PINS, paths.EXTRA_PINS]
        files += [file for pattern in _PIPELINE_FILES for file in Path().glob(pattern)]
        self.code |= {file.as_posix(): file for file in files}
        for name, file in stamper.own_modules().items():
            place = name.replace(".", "/")
            self.code[f"{place}/{file.name}" if file.name == "__init__.py" else f"{place}.py"] = file

    def _add_for_own_stage(self, dependency: Path) -> None:
        """dvc.yaml names all that a stage of the user's own reads."""
        is_result = any(output.is_relative_to(dependency) for output in self._made)
        if is_result or dependency == paths.PARAMS:
            return
        if dependency.is_absolute() or ".." in dependency.parts:
            raise ReliefbenchError(
                f"A stage of dvc.yaml reads {dependency}. Copy it under inputs/, and name it there."
            )
        files = [file for file in visible_files(dependency) if file.suffix not in (".pyc", ".dvc")]
        self.code |= {file.as_posix(): file for file in files if file.suffix == ".py"}
        self._add_files(dependency, [file for file in files if file.suffix != ".py"])


def _studies_on(params: Params, dataset: str) -> list[Study]:
    joins = [name for name, pair in params.transfers.items() if dataset in (pair.train, pair.test)]
    return [study for study in params.studies.values() if study.dataset in (dataset, *joins)]


def _is_unread(column: str, labels: Iterable[str], studies: list[Study]) -> bool:
    """A study reads a label or a slice only by naming it, except that by default it predicts every label."""
    is_label = column in labels
    if not is_label and not column.startswith(SLICE_PREFIX):
        return False
    if is_label and any(study.targets is None and not study.derive for study in studies):
        return False
    named = {folded(text) for study in studies for text in texts_in(study.model_dump(exclude_unset=True))}
    return named.isdisjoint([folded(column), folded(column.removeprefix(SLICE_PREFIX))])


def _require_here(path: Path) -> None:
    if not path.exists():
        raise ReliefbenchError(f"{path} is not here. Bring it back with `dvc pull`.")


def _absolute(path: Path) -> Path:
    """A link keeps its own name and place, and is copied as the file that it leads to."""
    return Path(os.path.normpath(Path.cwd() / path))
