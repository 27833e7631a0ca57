"""Connecting to a Dask cluster, and making sure that its workers would compute what we would."""

import hashlib
import operator
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from reliefbench.errors import ReliefbenchError, require_extra

Result = TypeVar("Result")
TIMEOUT_SECONDS = 10
PACKAGES = ("joblib", "numba", "numpy", "pandas", "pillow", "scikit-learn", "scipy")
# A wheel holds the files of a new workspace in this folder, and a checkout does not. No worker runs them.
_TEMPLATE_FOLDER = "_template"


def identity(library: Path) -> dict[str, str]:
    """A digest of the library's code in that folder, and the versions of the packages that compute."""
    code = hashlib.sha256()
    for file in sorted(library.rglob("*.py")):
        if not file.is_relative_to(library / _TEMPLATE_FOLDER):
            code.update(file.read_bytes())
    versions = {package: version(package) for package in PACKAGES}
    return {"reliefbench code": code.hexdigest()[:16]} | versions


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Connect to the cluster that `run_on_workers` will use, and yield its number of workers."""
    require_extra("cluster", "runtime.cluster")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise ReliefbenchError(
            f"runtime.cluster: no Dask scheduler answers at {address} ({error}). "
            "Start one with `dask scheduler`, or set runtime.cluster to null."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
        except TimeoutError:
            raise ReliefbenchError(
                f"runtime.cluster: the scheduler has no worker. Start one: dask worker {address}"
            ) from None
        identities = client.run(_identity_request(), on_error="return")
        for worker, worker_identity in identities.items():
            _require_same(worker, worker_identity)
        try:
            yield len(identities)
        except KilledWorker as error:
            raise ReliefbenchError(
                f"runtime.cluster: the worker {error.last_worker.address} was killed, most likely because "
                "its memory ran out. Give the workers more with `dask worker --memory-limit`."
            ) from None


def run_on_workers(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Run each job on the connected cluster, and return the results in order.

    The scheduler keeps each job's data, so it can give a lost worker's jobs to another. joblib's Dask backend
    puts large arrays on one worker alone, and loses them with it.
    """
    from distributed import get_client

    client = get_client()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        futures = client.map(operator.call, jobs, pure=False)
    return client.gather(futures)


def _require_same(worker: str, worker_identity: dict[str, str] | Exception) -> None:
    remedy = "Restart it with the same release of reliefbench and the same pins installed."
    if isinstance(worker_identity, Exception):
        raise ReliefbenchError(
            f"runtime.cluster: the worker {worker} cannot load reliefbench ({worker_identity}). {remedy}"
        )
    differences = [
        f"{name} {worker_identity.get(name)}, not {ours}"
        for name, ours in LOADED.items()
        if worker_identity.get(name) != ours
    ]
    if differences:
        raise ReliefbenchError(f"runtime.cluster: the worker {worker} has {'; '.join(differences)}. {remedy}")


def _identity_request() -> Callable[[], dict[str, str]]:
    # A closure travels by value, so a worker without the library can still say what it lacks.
    def ask() -> dict[str, str]:
        from reliefbench.parallel.cluster import LOADED

        return LOADED

    return ask


# Taken at import: a worker keeps running the code that it loaded, whatever its disk holds later.
LOADED = identity(Path(__file__).parents[1])
