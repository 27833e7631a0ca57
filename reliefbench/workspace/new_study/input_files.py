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
    """`copies` has the source of each file to be put under `path`."""

    path: Path
    copies: dict[Path, Path] = field(default_factory=dict)

    @property
    def has_subfolders(self) -> bool:
        return any(len(copy.parts) > 1 for copy in self.copies)

    def settle(self) -> None:
        for copy, source in self.copies.items():
            with replacing(self.path / copy) as draft:
                shutil.copyfile(source, draft)
        # Where Git could hold no pointer to the file, dvc.lock still keeps its checksum.
        if not self.path.is_absolute() and not is_ignored(f"{self.path}.dvc"):
            call(Path(), "dvc", "add", "--", str(self.path))


def placement(places: Sequence[Path], name: str, params: Params, *, by_name: bool) -> Placement:
    """One file or folder is followed where it lies, and several are copied to one folder.

    `by_name` says that the files' paths tell their events or parts.
    """
    for place in places:
        if not place.exists():
            raise ReliefbenchError(f"{place} is not there.")
        if Path.cwd().is_relative_to(place.resolve()):
            raise ReliefbenchError(f"{place} holds this workspace. Name the files, or a folder of their own.")
    if len(places) == 1:
        return Placement(_followed(places[0].resolve()))
    copies = _copies(places, by_name)
    used = {Path(dataset.path) for dataset in params.datasets.values()}
    folders = (paths.INPUTS / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return Placement(next(one for one in folders if one not in used and _is_free(one, copies)), copies)


def _followed(place: Path) -> Path:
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
                f"{file} would be passed over in a folder, as hidden or no table. Rename it, or leave it out."
            )
    return copies


def _is_free(folder: Path, copies: dict[Path, Path]) -> bool:
    """Whether it holds nothing but some of these copies, as an `add` that was cut short leaves it."""
    there = (file for file in folder.rglob("*") if not file.is_dir() and file.suffix != ".partial")
    return not folder.is_file() and all(
        (source := copies.get(file.relative_to(folder))) and filecmp.cmp(file, source, shallow=False)
        for file in there
    )
