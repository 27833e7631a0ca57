"""The researcher's loop, side by side with the first release: a whole build, then the README's edit."""

import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.bench import ENVIRONMENT, HERE, timed
from reliefbench.store.files import remove

RELEASE = "b3d6bed"
_ALPHA = r"(  bow-nb:\n.*\n.*alpha: )1\.0"


def _checkout(folder: Path, revision: str) -> Path:
    """With empty caches. Stages import the library that lies beside them, so both share our packages."""
    remove(folder)
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", HERE.parent, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", revision], cwd=folder, check=True)
    remove(folder / "dvc.lock")
    remove(folder / "metrics")
    return folder


def _repro(folder: Path) -> tuple[float, Counter[str], Counter[str]]:
    """The whole time, and the time and the number of the stages of each kind, by when DVC announces them."""
    spent, ran, stage = Counter[str](), Counter[str](), ""
    start = last = time.perf_counter()
    environment = ENVIRONMENT | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        ["dvc", "repro"],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        for line in process.stdout or ():
            if found := re.match(r"> python -m stages\.(\w+)", line):
                stage, last = found[1], time.perf_counter()
            elif stage and "lock file" in line:
                spent[stage] += round(1000 * (time.perf_counter() - last))
                ran[stage], stage = ran[stage] + 1, ""
    if process.returncode:
        sys.exit(f"dvc repro failed in {folder}.")
    return time.perf_counter() - start, spent, ran


def _show(title: str, folder: Path) -> float:
    whole, spent, ran = _repro(folder)
    stages = ", ".join(f"{stage} {milliseconds / 1000:.1f} s" for stage, milliseconds in spent.most_common())
    print(
        f"{title}: {whole:.1f} s for {ran.total()} stages, {whole - spent.total() / 1000:.1f} s between them"
    )
    print(f"  {stages}")
    return whole


def loop(work: Path) -> None:
    times = {}
    for revision in ("HEAD", RELEASE):
        folder = _checkout(work / f"loop-{revision}", revision)
        whole = _show(f"{revision}, everything", folder)
        subprocess.run(["git", "add", "dvc.lock", "metrics"], cwd=folder, check=True)
        params = folder / "params.yaml"
        params.write_text(re.sub(_ALPHA, r"\g<1>0.1", params.read_text()))
        times[revision] = whole, _show(f"{revision}, one setting", folder)
        imports = (timed(folder, sys.executable, "-c", f"import stages.{one}") for one in ("split", "train"))
        print(
            "  imports alone: split {:.2f} s, train {:.2f} s".format(*(cost.seconds for cost in imports)),
            flush=True,
        )
    print(
        "ratios: everything {:.2f}, one setting {:.2f}".format(
            *(a / b for a, b in zip(*times.values(), strict=True))
        )
    )
