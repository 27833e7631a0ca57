"""Laying out a new workspace: what is the user's to read and change, under Git and DVC."""

import hashlib
import shutil
from pathlib import Path

from reliefbench import __version__
from reliefbench.errors import ReliefbenchError
from reliefbench.pipeline.manifest import Manifest, installed_source
from reliefbench.pipeline.stage_stamps import watch_library, watch_own
from reliefbench.store import paths
from reliefbench.store.files import write_bytes, write_text
from reliefbench.store.programs import call
from reliefbench.workspace.params_text import ParamsText

PATTERN_FILES = (".gitignore", ".gitattributes", ".dvcignore")
_PROJECT_ONLY = b"\n# For work on reliefbench itself."
_SYNTHETIC = (
    "\nIts data is **synthetic**. Its figures show that the pipeline works, and nothing about disasters.\n"
)


def init(folder: Path, *, sample: bool = False, empty: bool = False) -> None:
    if sample and empty:
        raise ReliefbenchError("Choose either --sample or --empty.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ReliefbenchError(f"{folder} is not an empty folder. Name a new one.")
    if not shutil.which("git"):
        raise ReliefbenchError("A workspace needs Git. Install it first.")
    files = release_files(sample=sample)
    for name, content in files.items():
        write_bytes(folder / name, content)
    text = (paths.TEMPLATE / paths.PARAMS).read_text("utf-8")
    if sample or empty:
        text = ParamsText(text).only("models", "runtime")
    if sample:
        from reliefbench.workspace.sample import write_sample

        text = ParamsText(text).changed(write_sample(folder))
    write_text(folder / paths.PARAMS, text)
    record(folder, files)
    watch_library(folder)
    watch_own({}, folder)
    call(folder, "git", "init", "--quiet", "--initial-branch=main")
    # All that `dvc init` makes, less the analytics call that comes before our config.
    write_bytes(folder / ".dvc/config", (paths.TEMPLATE / ".dvc/config").read_bytes())
    write_text(folder / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")


def release_files(*, sample: bool = False) -> dict[str, bytes]:
    """The files that this release gives every workspace."""
    code = [
        file.relative_to(paths.TEMPLATE)
        for pattern in ("stages/*.py", "stages/plots/*.json", "schemas/*.py")
        for file in sorted(paths.TEMPLATE.glob(pattern))
    ]
    names = [*map(Path, ("Makefile", *PATTERN_FILES)), paths.PIPELINE, paths.PINS, paths.EXTRA_PINS, *code]
    files = {name.as_posix(): (paths.TEMPLATE / name).read_bytes() for name in names}
    readme = Path(__file__).with_name("readme.md").read_bytes() + _SYNTHETIC.encode() * sample
    return files | {"Makefile": files["Makefile"].partition(_PROJECT_ONLY)[0], "README.md": readme}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def record(workspace: Path, files: dict[str, bytes]) -> None:
    hashes = {name: digest(content) for name, content in sorted(files.items())}
    Manifest(__version__, installed_source(), hashes).write(workspace)
