"""The files that a rebuild reads, and where each lies in a bundle. Nothing else in a folder is taken."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from reliefbench.config.columns import Columns
from reliefbench.config.datasets import Dataset
from reliefbench.config.params import STAGES, Params, parse_yaml
from reliefbench.errors import ReliefbenchError
from reliefbench.pipeline.digests import visible_files
from reliefbench.pipeline.stage_stamps import dependencies_of, stamps_of
from reliefbench.pipeline.stamps import Stamper
from reliefbench.store import lock, paths
from reliefbench.store.tables import read_parquet
from reliefbench.tables.folders import files_under, tables_with
from reliefbench.tables.formats import SUFFIXES
from reliefbench.tables.sources import Source
from reliefbench.workspace.bundle.archives import CONTAINERS, Members, unzipped, without_metadata, zipped

_PIPELINE_FOLDERS = {"stages": (".py", ".json"), "schemas": (".py",)}


class Inputs:
    """What the stages read, less what they make or download.

    Attributes
    ----------
    data
        The data files, by their paths in the bundle. They are read only by `members`.
    code
        dvc.yaml, the pins, the stages, the schemas and the user's own modules.
    moved
        The path in the bundle for each path in params.yaml that is absolute or leaves the workspace.
    outside
        Where those paths lead.
    needs_torch
        Whether any stage uses it.
    """

    def __init__(self, params: Params) -> None:
        self.data: dict[str, Path] = {}
        self.code: dict[str, Path] = {}
        self.moved: dict[str, str] = {}
        self.outside: list[Path] = []
        self._read_from_zip: dict[Path, set[str]] = {}
        records = lock.read_records()
        self._made = [Path(path) for record in records.values() for path in lock.checksums(record, "outs")]

        for name, dataset in params.datasets.items():
            self._add(dataset.path, self._files_of(name, dataset))
        for external in params.externals.values():
            self._add(external.file, visible_files(Path(external.file)))
        dependencies = dependencies_of(params)
        for path in dict.fromkeys(path for stage in dependencies.values() for path in stage.files):
            self._add(str(path), visible_files(path))

        stamper = Stamper()
        self.needs_torch = any('"torch":' in stamp for stamp in stamps_of(dependencies, stamper).values())
        self._add_code(stamper)
        own_stages = parse_yaml(paths.PIPELINE.read_bytes())["stages"].keys() - {*STAGES, "check", "report"}
        for name, record in records.items():
            if name.partition("@")[0] in own_stages:
                self._add_for_own_stage(record)

    def members(self) -> Members:
        """The data files, less the metadata of their containers, and the code."""
        return {name: self._anonymous(file) for name, file in self.data.items()} | self.code

    def _add(self, setting: str, files: Iterable[Path]) -> None:
        """Files keep their places relative to each other, since a table names its images that way."""
        path = Path(setting)
        if any(path.is_relative_to(output) for output in self._made):
            return
        if not path.exists():
            raise ReliefbenchError(f"{path} is not here. Bring it back with `dvc pull`.")
        sources = [_absolute(file) for file in files]
        places = [_absolute(path), *sources]
        top = Path.cwd()
        folder = Path()
        if not all(place.is_relative_to(top) for place in places):
            self.outside.append(places[0])
            top = Path(os.path.commonpath([place.parent for place in places]))
            folder = paths.INPUTS / f"outside-{self.outside.index(places[0]) + 1}"
        new_path = folder / places[0].relative_to(top)
        if new_path != path:
            self.moved[str(path)] = new_path.as_posix()
        self.data |= {(folder / file.relative_to(top)).as_posix(): file for file in sources}

    def _files_of(self, name: str, dataset: Dataset) -> Iterator[Path]:
        path = Path(dataset.path)
        columns = dataset.columns
        if dataset.input == "image":
            yield from map(Path, read_parquet(paths.prepared(name))[0]["image"])
        if columns is None:
            yield from files_under(path, (*SUFFIXES, ".tgz", ".xml")) if path.is_dir() else [path]
        elif not columns.class_folders:
            yield from self._tables_of(path, columns)

    def _tables_of(self, path: Path, columns: Columns) -> set[Path]:
        """The files, and the files inside zips, that have the dataset's columns."""
        if path.is_file() and path.suffix.lower() != ".zip":
            return {path}
        files = files_under(path, deep=columns.subfolders) if path.is_dir() else [path]
        wanted = [*columns.input_columns, *(columns.labels or ())]
        sources = (Source(file, columns.encoding, columns.sheet) for file in files)
        used = [table.source for table in tables_with(wanted, sources)]
        for source in used:
            if source.member:
                self._read_from_zip.setdefault(_absolute(source.path), set()).add(source.member)
        return {source.path for source in used}

    def _anonymous(self, file: Path) -> bytes | Path:
        if file.suffix.lower() not in CONTAINERS:
            return file
        content = file.read_bytes()
        if file in self._read_from_zip:
            content = zipped(
                {name: data for name, data in unzipped(content) if name in self._read_from_zip[file]}
            )
        return without_metadata(file.name, content)

    def _add_code(self, stamper: Stamper) -> None:
        files = [paths.PIPELINE, paths.PINS, paths.EXTRA_PINS]
        for folder, suffixes in _PIPELINE_FOLDERS.items():
            files += files_under(Path(folder), suffixes)
        self.code |= {file.as_posix(): file for file in files}
        for name, file in stamper.own_modules().items():
            place = name.replace(".", "/")
            self.code[f"{place}/{file.name}" if file.name == "__init__.py" else f"{place}.py"] = file

    def _add_for_own_stage(self, record: lock.Record) -> None:
        """dvc.yaml names all that a stage of the user's own reads."""
        for dependency in map(Path, lock.checksums(record, "deps")):
            is_result = any(output.is_relative_to(dependency) for output in self._made)
            if is_result or dependency == paths.PARAMS:
                continue
            if dependency.is_absolute() or ".." in dependency.parts:
                raise ReliefbenchError(
                    f"A stage of dvc.yaml reads {dependency}. Copy it under inputs/, and name it there."
                )
            files = [file for file in visible_files(dependency) if file.suffix not in (".pyc", ".dvc")]
            self.code |= {file.as_posix(): file for file in files if file.suffix == ".py"}
            self._add(str(dependency), [file for file in files if file.suffix != ".py"])


def _absolute(path: Path) -> Path:
    """A link keeps its own name and place, and is copied as the file that it leads to."""
    return Path(os.path.normpath(Path.cwd() / path))
