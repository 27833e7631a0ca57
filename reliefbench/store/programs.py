"""Calling Git and DVC."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from reliefbench.errors import ReliefbenchError


def call(folder: Path, program: str, *arguments: str, variables: dict[str, str] | None = None) -> str:
    """Run `git`, or the `dvc` that is installed beside reliefbench, in a folder, and return its output.

    `variables` are added to its environment. A failure raises an error with the program's own message.
    """
    process = _run(folder, program, arguments, variables)
    if process.returncode:
        raise ReliefbenchError(f"`{program} {arguments[0]}` failed: {process.stderr.strip()}")
    return process.stdout


def output_of(folder: Path, program: str, *arguments: str) -> str:
    """The same as `call`, but a failure gives no output, as outside a Git repository."""
    process = _run(folder, program, arguments)
    return "" if process.returncode else process.stdout


def succeeds(folder: Path, program: str, *arguments: str) -> bool:
    """Run a program as `call` does, and say whether it ended without an error."""
    return _run(folder, program, arguments).returncode == 0


def is_ignored(path: str) -> bool:
    """Whether Git ignores a path."""
    return succeeds(Path(), "git", "check-ignore", "--quiet", "--", path)


def _run(
    folder: Path, program: str, arguments: tuple[str, ...], variables: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "dvc"] if program == "dvc" else [program]
    if not shutil.which(command[0]):  # a bundle or a downloaded zip is built without Git
        return subprocess.CompletedProcess(command, 127, "", f"{program} is not installed.")
    return subprocess.run(
        [*command, *arguments],
        cwd=folder,
        env=os.environ | (variables or {}),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
