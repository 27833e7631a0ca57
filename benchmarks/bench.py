"""A place to work in, and a stopwatch that also watches memory."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from ruamel.yaml import YAML

from reliefbench.config.params import load_params
from reliefbench.store.files import remove
from reliefbench.workspace.layout import init

HERE = Path(__file__).parent
PARAMS = load_params(HERE.parent / "params.yaml")
_MIRRORS = [*os.environ.get("RELIEFBENCH_MIRROR", "").split(os.pathsep), *PARAMS.runtime.mirrors]
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "RELIEFBENCH_MIRROR": os.pathsep.join(str(HERE.parent / mirror) for mirror in _MIRRORS if mirror),
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, peak {self.gigabytes:.2f} GB"


def timed(folder: Path, *command: str | Path) -> Cost:
    """The wall time, and the peak of the memory that the command and all its children hold together."""
    start = time.perf_counter()
    peak = 0
    with (folder / "benchmark.log").open("ab") as log:
        process = psutil.Popen(
            command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log, start_new_session=True
        )
        while process.returncode is None:
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                # By session, since the forked stages of `dvc repro` are not its children.
                family = [other for other in psutil.process_iter() if os.getsid(other.pid) == process.pid]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.1)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed. See {folder / 'benchmark.log'}.")
    return Cost(time.perf_counter() - start, peak / 1e9)


def stage(folder: Path, *arguments: str) -> Cost:
    return timed(folder, sys.executable, "-m", f"stages.{arguments[0]}", *arguments[1:])


def workspace(folder: Path, **sections: dict[str, Any]) -> Path:
    """A new workspace, so with empty caches, that has the default models and these entries."""
    remove(folder)
    init(folder, empty=True)
    params = YAML(typ="safe").load(folder / "params.yaml")
    YAML().dump(
        params | {name: params.get(name, {}) | entries for name, entries in sections.items()},
        folder / "params.yaml",
    )
    return folder


def defaults(section: str, *names: str) -> dict[str, Any]:
    return {name: getattr(PARAMS, section)[name].model_dump(exclude_unset=True) for name in names}


def mdrm_workspace(folder: Path, studies: list[str], models: list[str]) -> Path:
    return workspace(
        folder,
        downloads=defaults("downloads", "mdrm"),
        datasets=defaults("datasets", "mdrm"),
        studies=defaults("studies", *studies),
        runs=defaults("runs", *(f"{study}-{model}" for study in studies for model in models)),
    )
