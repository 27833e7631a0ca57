import os
import shutil
import signal
from pathlib import Path

import pytest

import reliefbench
from reliefbench import ReliefbenchError, parallel
from reliefbench.parallel.cluster import LOADED, identity


@pytest.mark.slow
@pytest.mark.parametrize("loop", ["spread", "stream"])
def test_a_killed_worker_ends_in_a_message(loop, monkeypatch):
    monkeypatch.setattr(parallel, "_stays_alone", lambda seconds_spent: False)
    parent = os.getpid()

    def die(item):
        assert os.getpid() != parent
        os.kill(os.getpid(), signal.SIGKILL)

    with parallel.using(2), pytest.raises(ReliefbenchError, match=r"process was killed.*--jobs 1"):
        list(parallel.spread(die, [1, 2], heavy=True) if loop == "spread" else parallel.stream(die, [1, 2]))


@pytest.mark.slow
def test_a_stream_keeps_the_order_of_its_items_over_many_rounds(monkeypatch):
    monkeypatch.setattr(parallel, "_stays_alone", lambda seconds_spent: False)
    with parallel.using(2):
        assert list(parallel.stream(abs, range(-21, 0))) == list(range(21, 0, -1))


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
