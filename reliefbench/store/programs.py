"""Calling Git and DVC."""

import subprocess
import sys
from pathlib import Path

from reliefbench.errors import ReliefbenchError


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
