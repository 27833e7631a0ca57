"""The researcher's loop in a fresh clone: a whole build, and then an edit of one setting."""

import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.bench import ENVIRONMENT, HERE
from reliefbench.store.files import remove

_ALPHA_OF_BOW_NB = r"(  bow-nb:\n.*\n.*alpha: )1\.0"


def loop(work: Path) -> None:
    folder = _fresh_clone(work / "loop")
    time_repro("everything", folder)
    params = folder / "params.yaml"
    params.write_text(re.sub(_ALPHA_OF_BOW_NB, r"\g<1>0.1", params.read_text()))
    time_repro("one setting", folder)


def _fresh_clone(folder: Path) -> Path:
    """The last commit with nothing built. Its stages import the library that lies beside them."""
    remove(folder)
    subprocess.run(["git", "clone", "--quiet", HERE.parent, folder], check=True)
    remove(folder / "dvc.lock")
    remove(folder / "metrics")
    return folder


def time_repro(title: str, folder: Path) -> None:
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
