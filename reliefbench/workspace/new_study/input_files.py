"""Where a new dataset's files lie: a stage depends on one path, which DVC should track where it can."""

import filecmp
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from reliefbench.config.params import Params
from reliefbench.errors import ReliefbenchError
from reliefbench.store import paths
from reliefbench.store.files import replacing
from reliefbench.store.programs import call, is_ignored
from reliefbench.tables.compression import is_litter
from reliefbench.tables.folders import files_under
from reliefbench.tables.formats import SUFFIXES


@dataclass(frozen=True)
class Placement:
    """A dataset's path, and the source of each file that is to be copied there, by its path inside."""

    path: Path
    copies: dict[Path, Path] = field(default_factory=dict)

    def settle(self) -> None:
        """Make the copies, and have DVC track the path."""
        for copy, source in self.copies.items():
            with replacing(self.path / copy) as draft:
                shutil.copyfile(source, draft)
        # Where Git could hold no pointer to the file, dvc.lock still keeps its checksum.
        if not self.path.is_absolute() and not is_ignored(f"{self.path}.dvc"):
            call(Path(), "dvc", "add", "--", str(self.path))


def placement(places: Sequence[Path], name: str, params: Params, *, by_name: bool) -> Placement:
    """Choose a new dataset's path. One file or folder is read where it lies, and several are copied to one.

    No other dataset's folder is taken. `by_name` says that the files' paths tell their events or splits, so
    that the copies must keep their folders.
    """
    for place in places:
        if not place.exists():
            raise ReliefbenchError(f"{place} is not there.")
        if Path.cwd().is_relative_to(place.resolve()):
            raise ReliefbenchError(f"{place} holds this workspace. Name the files, or a folder of their own.")
    if len(places) == 1:
        return Placement(_path_in_params(places[0].resolve()))
    copies = _copies(places, by_name)
    used = {Path(dataset.path) for dataset in params.datasets.values()}
    folders = (paths.INPUTS / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return Placement(
        next(folder for folder in folders if folder not in used and _is_free(folder, copies)), copies
    )


def _path_in_params(place: Path) -> Path:
    """A path outside is given in full, since `dvc exp run --temp` works in a copy of the workspace."""
    path = place.relative_to(Path.cwd()) if place.is_relative_to(Path.cwd()) else place
    if "${" in str(path):
        raise ReliefbenchError(f"{path}: DVC would read the ${{ in this path as a variable. Rename it.")
    return path


def _copies(places: Sequence[Path], by_name: bool) -> dict[Path, Path]:
    """The copies keep their folders only where those tell them apart."""
    found = (file for place in places for file in (files_under(place) if place.is_dir() else [place]))
    files = [file.parent.resolve() / file.name for file in found]
    if len(set(files)) < len(files):
        raise ReliefbenchError(f"{max(files, key=files.count)} is given twice.")
    if not files or (not by_name and len({file.name for file in files}) == len(files)):
        copies = {Path(file.name): file for file in files}
    else:
        top = os.path.commonpath([file.parent for file in files])
        copies = {file.relative_to(top): file for file in files}
    for copy, file in copies.items():
        if is_litter(copy) or copy.suffix.lower() not in SUFFIXES:
            raise ReliefbenchError(
                f"{file} is hidden or is no table, so it would not be read. Rename it, or leave it out."
            )
    return copies


def _is_free(folder: Path, copies: dict[Path, Path]) -> bool:
    """Whether it holds nothing but some of these copies, as an `add` that was cut short leaves it."""
    if folder.is_file():
        return False
    for file in folder.rglob("*"):
        if file.is_dir() or file.suffix == ".partial":
            continue
        source = copies.get(file.relative_to(folder))
        if source is None or not filecmp.cmp(file, source, shallow=False):
            return False
    return True
