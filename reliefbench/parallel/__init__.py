"""The one parallel loop: on this machine's cores, or on a Dask cluster's workers."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky import ProcessPoolExecutor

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


def stream(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The same on this machine's cores for items without end: only a few of them are held at a time."""
    items, spent = iter(items), 0.0
    for item in items:
        if not _stays_alone(spent):
            yield from _in_processes(function, chain([item], items))
            return
        start = time.perf_counter()
        result = function(item)
        spent += time.perf_counter() - start
        yield result


def _stays_alone(spent: float) -> bool:
    """Starting processes pays once the work has taken as long. A network uses all cores by itself."""
    return spent < 1 or cores() == 1 or "torch" in sys.modules


def _in_processes(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """This process reads and writes for all, and takes an item itself only when the others have enough."""
    others, one_thread = cores() - 1, dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    pool = ProcessPoolExecutor(others, initializer=_serve, initargs=(os.getpid(), function), env=one_thread)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            if sum(not future.done() for future in running) < 2 * others:
                running.append(pool.submit(_served, item))
            else:
                running.append(Future())
                running[-1].set_result(_job(function, item, 1))
            while running and (running[0].done() or len(running) > 2 * cores()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
        pool.shutdown()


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


_function: Callable[[Any], Any]


def _serve(parent: int, function: Callable[[Any], Any]) -> None:
    """A worker gets the function once, since it may hold a large model."""
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and with no traceback
    _follow(parent)


def _served(item: Any) -> Any:
    return _job(_function, item, 1)


def _follow(parent: int) -> None:
    """End this worker when its parent is gone: after SIGKILL nobody else is left to end it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
