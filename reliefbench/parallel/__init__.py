"""Parallel loops: on this machine's cores through joblib, or on a Dask cluster's workers."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky.process_executor import TerminatedWorkerError

from reliefbench.errors import ReliefbenchError

Item = TypeVar("Item")
Result = TypeVar("Result")
_PROCESS_START_SECONDS = 1
_ITEMS_AHEAD_PER_CORE = 2
_KILLED = (
    "A helper process was killed, most likely because memory ran out. Close other programs, or use "
    "fewer cores: `--jobs 1` for predict, and `jobs: 1` under `runtime` in params.yaml."
)


@dataclass(frozen=True)
class _Resources:
    jobs: int = -1
    workers: int = 0
    inside_a_job: bool = False


_resources = ContextVar("resources", default=_Resources())  # noqa: B039 (it is frozen)


@contextmanager
def using(jobs: int = -1, cluster: str | None = None) -> Iterator[None]:
    """Say where the loops inside this block run.

    `jobs` is a number of this machine's cores: -1 is all of them, and -2 all but one. `cluster` is the
    address of a Dask scheduler, whose workers then take the items of `spread`.
    """
    with ExitStack() as stack:
        worker_count = 0
        if cluster:
            from reliefbench.parallel.cluster import connected

            worker_count = stack.enter_context(connected(cluster))
        stack.enter_context(_granted(_Resources(jobs, worker_count)))
        yield


def cores() -> int:
    """The number of this machine's cores that a loop may use."""
    jobs = _resources.get().jobs
    return jobs if jobs > 0 else max(1, cpu_count() + 1 + jobs)


def workers() -> int:
    """The number of the cluster's workers, or 0 with no cluster."""
    return _resources.get().workers


def spread(
    function: Callable[[Item], Result], items: Iterable[Item], *, heavy: bool, may_fork: bool = False
) -> list[Result]:
    """Apply a function to each item in other processes, and return the results in order.

    Starting a process costs about a second, so without a cluster only `heavy` work leaves this one.
    A loop inside another's job stays in that job's process. `may_fork` vouches that the function survives a
    fork, as code that uses OpenMP's threads does not. A fork starts at once, since it imports nothing.
    """
    items = list(items)
    resources = _resources.get()
    can_spread = len(items) > 1 and not resources.inside_a_job
    if can_spread and resources.workers:
        from reliefbench.parallel.cluster import run_on_workers

        return run_on_workers([partial(_job, function, item, resources.jobs) for item in items])
    if can_spread and heavy and cores() > 1:
        if may_fork and _forking_is_safe():
            return _in_forks(function, items)
        with _local_processes() as processes:
            return list(processes(delayed(_job)(function, item, 1) for item in items))
    return [function(item) for item in items]


def stream(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `spread` on this machine's cores, for more items than memory holds: it reads only a few ahead."""
    items = iter(items)
    seconds_spent = 0.0
    for item in items:
        if not _stays_alone(seconds_spent):
            yield from _stream_in_processes(function, chain([item], items))
            return
        start = time.perf_counter()
        result = function(item)
        seconds_spent += time.perf_counter() - start
        yield result


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Like `spread` on this machine's cores, for work that shares memory and releases the interpreter."""
    pool = ThreadPoolExecutor(cores())
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _granted(resources: _Resources) -> Iterator[None]:
    token = _resources.set(resources)
    try:
        yield
    finally:
        _resources.reset(token)


def _stays_alone(seconds_spent: float) -> bool:
    """Starting processes pays once the work has taken as long. A network uses all cores by itself."""
    return seconds_spent < _PROCESS_START_SECONDS or cores() == 1 or "torch" in sys.modules


def _stream_in_processes(function: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result]:
    """In rounds of a few items, since joblib would read on however slowly its results are taken.

    While the workers are busy with one round, the caller takes the results of the round before.
    """
    round_size = _ITEMS_AHEAD_PER_CORE * cores()
    with _local_processes() as processes:

        def start(round_items: list[Item]) -> Iterator[Result]:
            return processes(delayed(_job)(function, item, 1) for item in round_items)

        running = start(list(islice(items, round_size)))
        try:
            while True:
                next_items = list(islice(items, round_size))
                finished = list(running)
                if not next_items:
                    break
                running = start(next_items)
                yield from finished
            yield from finished
        finally:
            list(running)  # if the caller stops early; joblib prints tracebacks when its tasks are cancelled


def _forking_is_safe() -> bool:
    """Another thread could hold a lock that no fork would release, and macOS's own libraries start some."""
    is_wanted = os.environ.get("RELIEFBENCH_FORK") != "0"
    return is_wanted and sys.platform == "linux" and threading.active_count() == 1


def _in_forks(function: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    """The forks take the items in turn, and each sends back all of its results or its error."""
    context = multiprocessing.get_context("fork")
    count = min(cores(), len(items))
    parent = os.getpid()

    def work(first: int, pipe: Connection) -> None:
        _follow_parent(parent)
        try:
            pipe.send([_job(function, item, 1) for item in items[first::count]])
        except Exception as error:
            pipe.send(error)

    results: list[Any] = [None] * len(items)
    with ExitStack() as stack:
        pipes = []
        for first in range(count):
            receiving, sending = context.Pipe(duplex=False)
            pipes.append(stack.enter_context(receiving))
            with sending:
                fork = context.Process(target=work, args=(first, sending))
                fork.start()
            stack.callback(fork.join)
            stack.callback(fork.kill)
        for first, pipe in enumerate(pipes):
            try:
                answer = pipe.recv()
            except (EOFError, OSError):
                raise ReliefbenchError(_KILLED) from None
            if isinstance(answer, Exception):
                raise answer
            results[first::count] = answer
    return results


@contextmanager
def _local_processes() -> Iterator[Parallel]:
    processes = Parallel(
        cores(), backend="loky", return_as="generator", initializer=_follow_parent, initargs=(os.getpid(),)
    )
    try:
        with processes:
            yield processes
    except TerminatedWorkerError:
        raise ReliefbenchError(_KILLED) from None


def _job(function: Callable[[Item], Result], item: Item, jobs: int) -> Result:
    with _granted(_Resources(jobs, inside_a_job=True)):
        return function(item)


def _follow_parent(parent: int) -> None:
    """End this worker when its parent is gone: after SIGKILL nobody else is left to end it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends it, with no traceback from here
    threading.Thread(target=watch, daemon=True).start()
