"""Laying out a new workspace: what is the user's to read and change, under Git and DVC."""

import hashlib
import shutil
from contextlib import chdir
from pathlib import Path

from reliefbench import __version__
from reliefbench.errors import ReliefbenchError
from reliefbench.pipeline.manifest import Manifest
from reliefbench.pipeline.watched import watch, watch_library
from reliefbench.store import paths
from reliefbench.store.files import write_bytes, write_text
from reliefbench.store.programs import call
from reliefbench.workspace.installation import installed_source
from reliefbench.workspace.params_text import ParamsText

PATTERN_FILES = (".gitignore", ".gitattributes", ".dvcignore")
_PROJECT_ONLY = b"\n# For work on reliefbench itself."
_SYNTHETIC = (
    b"\nIts data is **synthetic**. Its scores show that the pipeline works, and nothing about disasters.\n"
)


def init(folder: Path, *, sample: bool = False, empty: bool = False) -> None:
    """Make a workspace in a new or empty folder, with the papers' studies, synthetic ones or none."""
    if sample and empty:
        raise ReliefbenchError("Choose either --sample or --empty.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ReliefbenchError(f"{folder} is not an empty folder. Name a new one.")
    if not shutil.which("git"):
        raise ReliefbenchError("A workspace needs Git. Install it first.")
    files = release_files(sample=sample)
    for name, content in files.items():
        write_bytes(folder / name, content)
    write_manifest(folder, files)

    params = (paths.TEMPLATE / paths.PARAMS).read_text("utf-8")
    if sample or empty:
        params = ParamsText(params).only("models", "runtime")
    if sample:
        from reliefbench.workspace.sample import write_sample

        params = ParamsText(params).changed(write_sample(folder))
    write_text(folder / paths.PARAMS, params)

    call(folder, "git", "init", "--quiet", "--initial-branch=main")
    # This is all that `dvc init` makes. That command would send analytics before our config turns them off.
    write_bytes(folder / ".dvc/config", (paths.TEMPLATE / ".dvc/config").read_bytes())
    write_text(folder / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")
    with chdir(folder):
        watch_library()
        watch(paths.WATCHED_OWN, [])
        watch(paths.WATCHED_FILES, [])


def release_files(*, sample: bool = False) -> dict[str, bytes]:
    """The content of each file that this release gives a workspace, by its path."""
    names = [Path("Makefile"), *map(Path, PATTERN_FILES), paths.PIPELINE, paths.PINS, paths.EXTRA_PINS]
    for pattern in ("stages/*.py", "stages/plots/*.json", "schemas/*.py"):
        names += [file.relative_to(paths.TEMPLATE) for file in sorted(paths.TEMPLATE.glob(pattern))]
    files = {name.as_posix(): (paths.TEMPLATE / name).read_bytes() for name in names}
    files["Makefile"] = files["Makefile"].partition(_PROJECT_ONLY)[0]
    files["README.md"] = Path(__file__).with_name("readme.md").read_bytes()
    if sample:
        files["README.md"] += _SYNTHETIC
    return files


def digest(content: bytes) -> str:
    """The hash by which the manifest knows a file."""
    return hashlib.sha256(content).hexdigest()


def write_manifest(workspace: Path, files: dict[str, bytes]) -> None:
    """Record that the installed release gave a workspace these files."""
    hashes = {name: digest(content) for name, content in sorted(files.items())}
    Manifest(__version__, installed_source(), hashes).write(workspace)
