"""Laying out a new workspace: a working copy of the pipeline, under Git and DVC."""

import shutil
import subprocess
import sys
from pathlib import Path

from reliefbench.frame import paths
from reliefbench.frame.errors import ReliefbenchError
from reliefbench.frame.files import write_text
from reliefbench.workspace.editing import ParamsText

_LIBRARY = Path(__file__).parents[1]
# A wheel carries the pipeline inside the library. In a checkout it lies beside it.
_TEMPLATE = _LIBRARY / "_template" if (_LIBRARY / "_template").is_dir() else _LIBRARY.parent
_FILES = ["dvc.yaml", "Makefile", "LICENSE", "pyproject.toml", ".gitignore", ".gitattributes", ".dvcignore"]
_README = """# A reliefbench workspace

`params.yaml` says what runs, and `dvc.yaml` how. With reliefbench's environment active, `dvc repro`
builds `metrics/` and `reports/index.html`. `reliefbench --help` lists the other commands.
"""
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
    skipped = shutil.ignore_patterns("__pycache__", "_template")
    for source in (_LIBRARY, _TEMPLATE / "stages", _TEMPLATE / "schemas"):
        shutil.copytree(source, folder / source.name, ignore=skipped)
    for name in (*map(Path, _FILES), paths.PINS, paths.EXTRA_PINS):
        shutil.copyfile(_TEMPLATE / name, folder / name)
    write_text(folder / "README.md", _README + _SYNTHETIC * sample)

    text = (_TEMPLATE / paths.PARAMS).read_text("utf-8")
    if sample or empty:
        text = _models_alone(text)
    if sample:
        from reliefbench.sample import write_sample

        text = ParamsText(text).changed(write_sample(folder))
    write_text(folder / paths.PARAMS, text)
    call(folder, "git", "init", "--quiet", "--initial-branch=main")
    (
        folder / ".dvc"
    ).mkdir()  # all that `dvc init` makes, less the analytics call that comes before our config
    shutil.copyfile(_TEMPLATE / ".dvc/config", folder / ".dvc/config")
    write_text(folder / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")


def call(folder: Path, program: str, *arguments: str) -> str:
    """The output of git, or of the DVC that is installed beside us."""
    command = [sys.executable, "-m", "dvc"] if program == "dvc" else [program]
    done = subprocess.run(
        [*command, *arguments], cwd=folder, capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode:
        raise ReliefbenchError(f"`{program} {arguments[0]}` failed: {done.stderr.strip()}")
    return done.stdout


def is_ignored(path: str) -> bool:
    return subprocess.run(["git", "check-ignore", "--quiet", "--", path], check=False).returncode == 0


def _models_alone(text: str) -> str:
    params = ParamsText(text)
    gone = [key for key in params.entries() if key[0] not in ("models", "encoders", "runtime")]
    lines = params.changed({key: [] for key in gone}).splitlines()
    # The comments and gaps that stood among the entries go with them.
    kept = [line for line in lines if not (line.startswith("  # ") or "MDRM" in line)]
    return "".join(f"{line}\n" for line, before in zip(kept, ["", *kept], strict=False) if line or before)
