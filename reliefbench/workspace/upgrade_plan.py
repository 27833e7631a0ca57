"""What an upgrade will write and delete, gathered first so that it can be shown before it is done."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, groupby
from pathlib import Path

from reliefbench.pipeline.manifest import Manifest
from reliefbench.store.files import write_bytes

SET_ASIDE = Path("set-aside")


@dataclass
class Plan:
    """The changes that bring a workspace from its `old` manifest to the installed release.

    `notes` say what happens to the user's own work.
    """

    old: Manifest
    release_files: dict[str, bytes]
    writes: dict[Path, bytes] = field(default_factory=dict)
    deletions: set[Path] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def set_aside(self, file: Path, advice: str) -> None:
        """Keep a copy of a file that the user has edited, in a place that holds nothing else."""
        content = file.read_bytes()
        for number in count(1):
            folder = self.old.release if number == 1 else f"{self.old.release}-{number}"
            copy = SET_ASIDE / folder / file
            if not copy.exists() or copy.read_bytes() == content:
                break
        self.writes[copy] = content
        self.notes.append(f"set aside: your {file}, as {copy}. {advice}")

    def summary(self) -> list[str]:
        """A line on the files to write, a line on those to delete, and the notes."""
        lines = []
        if self.writes:
            lines.append(f"write: {_by_folder(sorted(self.writes))}")
        if self.deletions:
            lines.append(f"delete: {_by_folder(sorted(self.deletions))}")
        return lines + self.notes

    def change_files(self) -> None:
        """New files come first and deletions last, so that a kill at any moment loses nothing."""
        for file in sorted(self.writes, key=Path.exists):
            write_bytes(file, self.writes[file])
        for file in self.deletions:
            file.unlink(missing_ok=True)
        folders = {folder for file in self.deletions for folder in file.parents[:-1]}
        for folder in sorted(folders, reverse=True):
            for compiled in folder.glob("__pycache__/*.pyc"):
                compiled.unlink()
            for emptied in (folder / "__pycache__", folder):
                with suppress(OSError):  # it holds more
                    emptied.rmdir()


def _by_folder(files: list[Path]) -> str:
    names = []
    for top, group in groupby(files, lambda file: file.parts[0]):
        inside = list(group)
        names.append(f"{top}/ ({len(inside)} files)" if len(inside) > 1 else str(inside[0]))
    return ", ".join(names)
