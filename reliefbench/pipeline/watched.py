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


def watch_library() -> None:
    """Let DVC see the library. An installed release is not edited, so there the manifest stands for it."""
    workspace = Path.cwd()
    target = workspace / paths.MANIFEST if paths.FROM_WHEEL else paths.LIBRARY.resolve()
    remove(paths.WATCHED_LIBRARY)
    _link(paths.WATCHED_LIBRARY, target)
    _set_ignored(paths.WATCHED_LIBRARY, not target.is_relative_to(workspace))


def watch(place: Path, files: Iterable[Path], *, in_git: bool = False) -> None:
    """Make a stage's output in .watched/ change whenever one of these files does.

    The place becomes a link to the files' folder, so that DVC also copes with a file that is added or
    deleted. Where the files have no folder of their own, it becomes a folder with a link to each. With no
    files it is a one-line note, since DVC needs every output to exist.

    `in_git` says that every clone has these files. DVC stops at a link that leads nowhere, so Git is made to
    ignore all other links, and any link that leaves the workspace.
    """
    workspace = Path.cwd()
    real_files = real_paths(files)
    remove(place)
    folder = folder_of(real_files)
    if not real_files:
        write_text(place, _NOTHING)
    elif folder:
        _link(place, folder)
    else:
        for file in real_files:
            start = workspace if file.is_relative_to(workspace) else file.anchor
            _link(place / file.relative_to(start), file)
    is_portable = all(in_git and file.is_relative_to(workspace) for file in real_files)
    _set_ignored(place, not is_portable)


def real_paths(files: Iterable[Path]) -> set[Path]:
    """The files' absolute paths, by way of no link to a folder, since DVC does not follow those."""
    resolved = cache(Path.resolve)
    return {resolved(file.parent) / file.name for file in files}


def folder_of(files: set[Path]) -> Path | None:
    """The folder that holds these files, unless it also holds the pipeline's outputs or much else."""
    if not files:
        return None
    folder = Path(os.path.commonpath([file.parent for file in files]))
    workspace = Path.cwd()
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


def _link(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    if target.is_relative_to(Path.cwd()):
        target = Path(os.path.relpath(target, link.parent))
    link.symlink_to(target)


def _set_ignored(place: Path, is_ignored: bool) -> None:
    """The list of ignored places ignores itself, since it differs between clones."""
    lines = set(_IGNORED.read_text("utf-8").splitlines()) if _IGNORED.exists() else set()
    line = f"/{place.relative_to(paths.WATCHED).as_posix()}"
    if is_ignored:
        succeeds(Path(), "git", "rm", "-r", "--cached", "--force", "--ignore-unmatch", "--", str(place))
    if is_ignored != (line in lines):
        lines = (lines ^ {line}) | {"/.gitignore"}
        write_text(_IGNORED, "\n".join(sorted(lines)) + "\n")
