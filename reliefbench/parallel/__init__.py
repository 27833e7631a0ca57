"""The one parallel loop: on this machine's cores, or on a Dask cluster's workers."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Resources:
    jobs: int = -1
    workers: int = 0
    inside_a_job: bool = False


_resources = ContextVar("resources", default=_Resources())  # noqa: B039 (it is frozen)


@contextmanager
def _granted(resources: _Resources) -> Iterator[None]:
    token = _resources.set(resources)
    try:
        yield
    finally:
        _resources.reset(token)


@contextmanager
def using(jobs: int = -1, cluster: str | None = None) -> Iterator[None]:
    """Run the loops inside on `jobs` cores, or on the cluster whose scheduler is at that address."""
    with ExitStack() as stack:
        workers = 0
        if cluster:
            from reliefbench.parallel.cluster import connected

            workers = stack.enter_context(connected(cluster))
        stack.enter_context(_granted(_Resources(jobs, workers)))
        yield


def cores() -> int:
    jobs = _resources.get().jobs
    return jobs if jobs > 0 else max(1, cpu_count() + 1 + jobs)


def workers() -> int:
    """The number of the cluster's workers, or 0 with no cluster."""
    return _resources.get().workers


def spread(function: Callable[[Item], Result], items: Iterable[Item], *, heavy: bool) -> list[Result]:
    """Apply a function to each item in other processes, and return the results in order.

    Starting a process costs about a second, so without a cluster only `heavy` work leaves this one.
    Loops inside a job run in turn.
    """
    items = list(items)
    resources = _resources.get()
    alone = len(items) < 2 or resources.inside_a_job
    if alone or not (resources.workers or (heavy and cores() > 1)):
        return [function(item) for item in items]
    if resources.workers:
        backend: dict[str, Any] = {"backend": "dask", "n_jobs": -1}
    else:
        backend = {"backend": "loky", "n_jobs": cores(), "initializer": _follow, "initargs": (os.getpid(),)}
    jobs = resources.jobs if resources.workers else 1
    with parallel_config(**backend):
        return Parallel()(delayed(_job)(function, item, jobs) for item in items)


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The same on this machine's cores, for work that shares memory and releases the interpreter."""
    pool = ThreadPoolExecutor(cores())
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


def _job(function: Callable[[Item], Result], item: Item, jobs: int) -> Result:
    with _granted(_Resources(jobs, inside_a_job=True)):
        return function(item)


def _follow(parent: int) -> None:
    """End this worker when its parent is gone: after SIGKILL nobody else is left to end it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
