"""The researcher's loop in a fresh clone: a whole build, and then an edit of one setting.

`python -m benchmarks.loop build COMMIT` times the build of the last commit beside that of another.
`python -m benchmarks.loop edit COMMIT` does the same for the edit, in the clones that `build` has left.
"""

import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from typing import Literal

import typer

from benchmarks.bench import ENVIRONMENT, HERE
from reliefbench.store.files import remove

_ALPHA_OF_BOW_NB = r"(  bow-nb:\n.*\n.*alpha: )[\d.]+"
_EDITS = 3


def loop(work: Path) -> None:
    time_build(work / "loop", "HEAD")
    time_edit(work / "loop", 0.1)


def side_by_side(what: Literal["build", "edit"], commit: str) -> None:
    """Time the last commit and another in turns, and print the ratio of their median times."""
    clones = {name: HERE.parent / ".benchmarks" / f"loop-{name}" for name in (commit, "HEAD")}
    seconds = defaultdict(list)
    for name, folder in clones.items():
        if what == "build" or not (folder / "reports/index.html").exists():
            seconds["build", name].append(time_build(folder, name))
    for _ in range(_EDITS if what == "edit" else 0):
        alpha = round(time.time() % 10_000 / 20_000 + 0.1, 5)  # a new one, or DVC's run cache would answer
        for name, folder in clones.items():
            seconds["edit", name].append(time_edit(folder, alpha))
    theirs, ours = (median(seconds[what, name]) for name in clones)
    print(
        f"The {what} takes {ours:.1f} s, against {theirs:.1f} s on {commit}: {ours / theirs:.2f} of the time."
    )


def time_build(folder: Path, commit: str) -> float:
    """In a clone with nothing built. Its stages import the library that lies beside them."""
    remove(folder)
    subprocess.run(["git", "clone", "--quiet", HERE.parent, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
    remove(folder / "dvc.lock")
    remove(folder / "metrics")
    return time_repro(f"everything, in {folder.name}", folder)


def time_edit(folder: Path, alpha: float) -> float:
    params = folder / "params.yaml"
    params.write_text(re.sub(_ALPHA_OF_BOW_NB, rf"\g<1>{alpha}", params.read_text()))
    return time_repro(f"one setting, in {folder.name}", folder)


def time_repro(title: str, folder: Path) -> float:
    """Print the time of `dvc repro`, and of each kind of stage, going by when DVC announces them."""
    seconds: defaultdict[str, float] = defaultdict(float)
    counts = Counter[str]()
    running = None
    start = stage_start = time.perf_counter()
    with subprocess.Popen(
        ["dvc", "repro"],
        cwd=folder,
        env=ENVIRONMENT | {"PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        for line in process.stdout or ():
            announcement = re.match(r"> python -m stages\.(\w+)", line)
            if announcement:
                running = announcement[1]
                stage_start = time.perf_counter()
            elif running and "lock file" in line:
                seconds[running] += time.perf_counter() - stage_start
                counts[running] += 1
                running = None
    if process.returncode:
        sys.exit(f"dvc repro failed in {folder}.")

    total = time.perf_counter() - start
    between = total - sum(seconds.values())
    print(f"{title}: {total:.1f} s for {counts.total()} stages, {between:.1f} s of it between them")
    for stage, spent in seconds.items():
        print(f"  {stage} ({counts[stage]}): {spent:.1f} s")
    return total


if __name__ == "__main__":
    typer.run(side_by_side)
