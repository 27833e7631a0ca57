"""Kills, a full disk and a lost worker. RELIEFBENCH_KILLS=20 tries every seeded moment."""

import contextlib
import os
import shutil
import signal
import time
from random import Random

import psutil
import pytest
from dvc.schema import COMPILED_LOCKFILE_SCHEMA
from dvc.utils.serialize import load_yaml, modify_yaml

from reliefbench.store.files import remove
from tests.servers import free_port
from tests.workspaces import ROOT, new_workspace

pytestmark = pytest.mark.slow
RESULTS = [
    "dvc.lock",
    "metrics/**/*",
    "models/**/*",
    "reports/**/*",
    "data/[!s]*/**/*",
    "data/s[!c]*/**/*",
    "data/scores/**/*",
]


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def rewind(workspace, done):
    """Put a built workspace back to where its first run stood after some stages, the cache included."""
    with modify_yaml(workspace / "dvc.lock") as lock:
        for name in list(lock["stages"])[done:]:
            for out in lock["stages"].pop(name)["outs"]:
                remove(workspace / out["path"])
            if name == "download@synthetic-medic":
                remove(workspace / "data/images")
    for folder in (".dvc/cache/runs", "data/scratch"):
        remove(workspace / folder)
    workspace.run("dvc gc --workspace --force")


def is_readable(lock):
    with contextlib.suppress(Exception):
        return COMPILED_LOCKFILE_SCHEMA(load_yaml(lock))
    return False


def assert_ends_as_unbroken(workspace, built):
    workspace.repro()
    ours, unbroken = workspace.contents(*RESULTS), built.contents(*RESULTS)
    assert [name for name in ours.keys() | unbroken.keys() if ours.get(name) != unbroken.get(name)] == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("RELIEFBENCH_KILLS", "1"))))
def test_after_a_kill_the_next_repro_ends_with_the_same_bytes(seed, built, sample):
    random = Random(seed)
    stages = (built / "dvc.lock").read_text().count("cmd:")
    rewind(sample, random.randrange(1, stages - 3))
    start = (sample / "dvc.lock").stat().st_mtime_ns
    process = sample.start("dvc repro")
    wait_for(lambda: (sample / "dvc.lock").stat().st_mtime_ns != start)
    time.sleep(random.uniform(0, 3))
    os.killpg(process.pid, signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    if not is_readable(sample / "dvc.lock"):  # the kill fell inside DVC's own write
        sample.run("python -m stages.check")
    assert_ends_as_unbroken(sample, built)


def test_the_check_repairs_a_lock_file_that_dvc_left_cut_short(small_built, small):
    whole = (small_built / "dvc.lock").read_text()
    for end in (0, whole.index("deps:") + 2, whole.index("outs:", whole.index("train@")) + 5):
        (small / "dvc.lock").write_text(whole[:end])
        assert not is_readable(small / "dvc.lock")
        assert "cut short" in small.run("python -m stages.check").output
    assert_ends_as_unbroken(small, small_built)


def test_after_a_failed_write_the_next_repro_ends_with_the_same_bytes(small_built, small):
    rewind(small, list(load_yaml(small_built / "dvc.lock")["stages"]).index("train@needs-nb"))
    small.edit("python -m stages.train", "ulimit -f 1; python -m stages.train", "dvc.yaml")
    assert "File too large" in small.refusal("dvc repro train@needs-nb")
    assert not small.contents("models/needs/nb.zip", "**/*.partial")
    small.run("git checkout dvc.yaml")
    assert_ends_as_unbroken(small, small_built)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("may_fork", [False, True])
def test_no_worker_outlives_its_stage(how, may_fork, empty):
    (empty / "slow.py").write_text(
        "import os, pathlib, time\n"
        "from reliefbench import errors, parallel\n"
        "def job(_): pathlib.Path(f'{os.getpid()}.pid').touch(); time.sleep(200)\n"
        "with errors.plain_failures(), parallel.using(2):\n"
        f"    parallel.spread(job, [1, 2, 3, 4, 5, 6], heavy=True, may_fork={may_fork})\n"
    )
    process = empty.start("env --default-signal=INT python slow.py")
    wait_for(lambda: len(list(empty.path.glob("*.pid"))) == 2)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    process.wait(60)

    def is_gone(child):
        with contextlib.suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(lambda: all(map(is_gone, children)), 30)


@contextlib.contextmanager
def cluster(homes):
    """A scheduler, and a worker in each of these workspaces, all on loopback."""
    distributed = pytest.importorskip("distributed")
    address, local = (
        f"tcp://127.0.0.1:{(port := free_port())}",
        "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0",
    )
    processes = [homes[0].start(f"dask scheduler --port {port} {local}")]
    try:
        processes += [
            home.start(f"python -m dask worker {address} --nthreads 2 --no-nanny {local}") for home in homes
        ]
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(len(homes), timeout=120)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_metric_files(built, tmp_path):
    workspace = new_workspace(tmp_path / "client", "--sample")
    with cluster([new_workspace(tmp_path / name, "--empty") for name in "ab"]) as (address, client, workers):
        workspace.edit("cluster: null", f"cluster: {address}")
        process = workspace.start("dvc repro")
        pids = client.run(os.getpid)
        wait_for(lambda: any(client.processing().values()) or process.poll() is not None)
        busy = next((worker for worker, tasks in client.processing().items() if tasks), next(iter(pids)))
        assert process.poll() is None
        os.kill(pids[busy], signal.SIGKILL)
        assert process.wait(600) == 0
        assert [worker.poll() for worker in workers].count(None) == 1
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 10
    assert workspace.contents("metrics/*/*") == built.contents("metrics/*/*")


def test_a_scheduler_out_of_reach_or_a_worker_with_other_code_is_refused(sample, empty):
    shutil.copytree(ROOT / "reliefbench", empty / "reliefbench")  # which the worker then runs
    empty.edit("SEED = 42", "SEED = 43", "reliefbench/models/classical/per_target.py")
    with cluster([empty]) as (address, _, _):
        sample.edit("cluster: null", f"cluster: {address}")
        assert "has reliefbench code" in sample.refusal("python -m stages.train synthetic-mdrm-official-lr")
    assert f"no Dask scheduler answers at {address}" in sample.refusal(
        "python -m stages.train synthetic-mdrm-official-lr"
    )
