import os
import shutil
import signal
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import reliefbench
from reliefbench import ReliefbenchError, parallel
from reliefbench.parallel.cluster import LOADED, identity


@pytest.mark.slow
@pytest.mark.parametrize("loop", ["spread", "forks", "stream"])
def test_a_killed_worker_ends_in_a_message(loop, monkeypatch):
    monkeypatch.setattr(parallel, "_stays_alone", lambda seconds_spent: False)
    monkeypatch.setattr(parallel, "_forking_is_safe", lambda: True)
    parent = os.getpid()
    loops = {
        "spread": partial(parallel.spread, heavy=True),
        "forks": partial(parallel.spread, heavy=True, may_fork=True),
        "stream": parallel.stream,
    }

    def die(item):
        assert os.getpid() != parent
        os.kill(os.getpid(), signal.SIGKILL)

    with parallel.using(2), pytest.raises(ReliefbenchError, match=r"process was killed.*--jobs 1"):
        list(loops[loop](die, [1, 2]))


@pytest.mark.slow
def test_a_stream_leaves_this_process_keeps_its_order_and_reads_only_a_little_ahead(monkeypatch):
    monkeypatch.setattr(parallel, "_stays_alone", lambda seconds_spent: False)
    read = []

    def items():
        for number in range(41):
            read.append(number)
            yield number

    with parallel.using(2):
        results = parallel.stream(lambda number: (number, os.getpid()), items())
        for expected, (number, process) in zip(range(41), results, strict=True):
            assert number == expected
            assert process != os.getpid()
            assert len(read) <= number + 8


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_a_stream_that_is_abandoned_ends_quietly(monkeypatch):
    monkeypatch.setattr(parallel, "_stays_alone", lambda seconds_spent: False)
    with parallel.using(2):
        results = parallel.stream(time.sleep, [0.1] * 100)
        next(results)
        results.close()
        assert list(parallel.stream(abs, [-1, -2])) == [1, 2]


def test_a_worker_from_the_wheel_has_the_identity_of_the_checkout_unless_its_code_differs(tmp_path):
    library = Path(reliefbench.__file__).parent
    installed = shutil.copytree(
        library, tmp_path / "reliefbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    (installed / "_template/stages").mkdir(parents=True, exist_ok=True)
    (installed / "_template/stages/train.py").write_text("print('a stage')\n")
    assert identity(installed) == LOADED
    (installed / "tasks.py").write_text("UNLABELLED = -2\n")
    assert identity(installed) != LOADED


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as running:
        yield running.scheduler_address


@pytest.mark.slow
def test_a_lost_worker_s_large_items_go_to_the_others(cluster, tmp_path):
    parent = os.getpid()

    def total(item):
        assert os.getpid() != parent
        if item[0] == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return item.sum()

    items = [np.full(10_000, number) for number in range(8)]
    with parallel.using(cluster=cluster):
        assert parallel.spread(total, items, heavy=False) == [10_000 * number for number in range(8)]
    assert (tmp_path / "killed").exists()


@pytest.mark.slow
def test_an_item_that_kills_every_worker_ends_in_a_message(cluster):
    with pytest.raises(ReliefbenchError, match=r"was killed.*memory-limit"), parallel.using(cluster=cluster):
        parallel.spread(lambda _: os.kill(os.getpid(), signal.SIGKILL), [1, 2], heavy=False)


def test_forks_keep_the_order_and_pass_an_error_on(monkeypatch):
    monkeypatch.setattr(parallel, "_forking_is_safe", lambda: True)
    in_forks = partial(parallel.spread, heavy=True, may_fork=True)
    with parallel.using(3):
        squares, processes = zip(*in_forks(lambda n: (n * n, os.getpid()), range(7)), strict=True)
        with pytest.raises(ZeroDivisionError):
            in_forks(lambda n: 1 / n, [1, 0])
    assert squares == (0, 1, 4, 9, 16, 25, 36)
    assert len(set(processes) - {os.getpid()}) == 3
