"""Connecting to a Dask cluster, and making sure that its workers would compute what we would."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from reliefbench.errors import ReliefbenchError, require_extra

TIMEOUT_SECONDS = 10
PACKAGES = ("joblib", "numba", "numpy", "pandas", "pillow", "scikit-learn", "scipy")


def identity() -> dict[str, str]:
    code = b"".join(file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    return {"reliefbench code": hashlib.sha256(code).hexdigest()[:16]} | {p: version(p) for p in PACKAGES}


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Make the cluster joblib's Dask backend, and yield its number of workers."""
    require_extra("cluster", "runtime.cluster")
    from distributed import Client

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
        ours, workers = identity(), client.run(_worker_identity(), on_error="return")
        for worker, theirs in workers.items():
            if isinstance(theirs, Exception):
                difference = f"cannot load reliefbench ({theirs})"
            elif other := [
                f"{name} {theirs.get(name)}, not {ours[name]}"
                for name in ours
                if theirs.get(name) != ours[name]
            ]:
                difference = f"has {'; '.join(other)}"
            else:
                continue
            raise ReliefbenchError(
                f"runtime.cluster: the worker {worker} {difference}. "
                "Restart it with the same release of reliefbench and the same pins installed."
            )
        yield len(workers)


def _worker_identity() -> object:
    # A closure travels by value, so a worker without the library can still say what it lacks.
    def ask() -> dict[str, str]:
        from reliefbench.parallel.cluster import LOADED

        return LOADED

    return ask


# Taken at import: a worker keeps running the code that it loaded, whatever its disk holds later.
LOADED = identity()
