"""The links in .watched/, through which DVC sees files that dvc.yaml cannot name.

dvc.yaml gives each stage a fixed number of paths. So a stage lists a place in .watched/ as an output, and
links that place to the files that it has read. When one of them changes, DVC finds the output changed, and
runs the stage again.
"""

import os
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path

from reliefbench.pipeline.digests import visible_files
from reliefbench.store import paths
from reliefbench.store.files import remove, write_text
from reliefbench.store.programs import succeeds

# How many unrelated files DVC may be made to read, so that one link can stand for a whole folder.
_SPARE_FILES = 200
_NOTHING = "Nothing to watch.\n"
_IGNORED = paths.WATCHED / ".gitignore"


def watch_library(workspace: Path = Path()) -> None:
    """Let DVC see the library. An installed release is not edited, so there the manifest stands for it."""
    workspace = workspace.resolve()
    target = workspace / paths.MANIFEST if paths.FROM_WHEEL else paths.LIBRARY.resolve()
    remove(workspace / paths.WATCHED_LIBRARY)
    _link(workspace / paths.WATCHED_LIBRARY, target, workspace)
    _set_ignored(paths.WATCHED_LIBRARY, not target.is_relative_to(workspace), workspace)


def watch(place: Path, files: Iterable[Path], *, in_git: bool = False, workspace: Path = Path()) -> None:
    """Make a place in .watched/ change whenever one of these files does.

    The place becomes a link to the files' folder, so that DVC also copes with a file that is added or
    deleted. Where the files have no folder of their own, it becomes a folder with a link to each. With no
    files it is a one-line note, since DVC needs every output to exist.

    Parameters
    ----------
    place
        The output of a stage, as dvc.yaml names it.
    files
        The files to watch.
    in_git
        Whether every clone has these files. DVC stops at a link that leads nowhere, so Git is made to ignore
        all other links, and any link that leaves the workspace.
    workspace
        The workspace's root.

    Examples
    --------
    >>> watch(paths.watched_images("photos"), [Path("inputs/photos/1.jpg"), Path("inputs/photos/2.jpg")])
    """
    workspace = workspace.resolve()
    real_files = real_paths(files)
    remove(workspace / place)
    folder = folder_of(real_files, workspace)
    if not real_files:
        write_text(workspace / place, _NOTHING)
    elif folder:
        _link(workspace / place, folder, workspace)
    else:
        for file in real_files:
            start = workspace if file.is_relative_to(workspace) else file.anchor
            _link(workspace / place / file.relative_to(start), file, workspace)
    is_portable = all(in_git and file.is_relative_to(workspace) for file in real_files)
    _set_ignored(place, not is_portable, workspace)


def real_paths(files: Iterable[Path]) -> set[Path]:
    """The files' absolute paths, by way of no link to a folder, since DVC does not follow those."""
    resolved = cache(Path.resolve)
    return {resolved(file.parent) / file.name for file in files}


def folder_of(files: set[Path], workspace: Path) -> Path | None:
    """The folder that holds these files, unless it also holds the pipeline's outputs or much else."""
    if not files:
        return None
    folder = Path(os.path.commonpath([file.parent for file in files]))
    if workspace.is_relative_to(folder) or folder in [workspace / name for name in paths.OUTPUT_FOLDERS]:
        return None
    if (folder / ".dvc").exists():  # DVC does not look into another DVC project
        return None
    limit = 2 * len(files) + _SPARE_FILES
    count = sum(1 for _ in islice(visible_files(folder), limit + 1))
    return folder if count <= limit else None


def remove_broken_links() -> None:
    """Delete the links whose files are gone, so that DVC can run the stages that make them again."""
    for folder, _, names in os.walk(paths.WATCHED):
        for name in names:
            if not Path(folder, name).exists():
                Path(folder, name).unlink()


def _link(link: Path, target: Path, workspace: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    if target.is_relative_to(workspace):
        target = Path(os.path.relpath(target, link.parent))
    link.symlink_to(target)


def _set_ignored(place: Path, is_ignored: bool, workspace: Path) -> None:
    """The list of ignored places ignores itself, since it differs between clones."""
    file = workspace / _IGNORED
    lines = set(file.read_text("utf-8").splitlines()) if file.exists() else set()
    line = f"/{place.relative_to(paths.WATCHED).as_posix()}"
    if is_ignored:
        succeeds(workspace, "git", "rm", "-r", "--cached", "--force", "--ignore-unmatch", "--", str(place))
    if is_ignored != (line in lines):
        lines = (lines ^ {line}) | {"/.gitignore"}
        write_text(file, "\n".join(sorted(lines)) + "\n")
