"""A stage that is forked behaves as one that starts by itself. A user's own stage stands for any."""

import json
import os
import pty
import signal
import stat
import subprocess
import sys

import psutil
import pytest

from tests.pipeline.test_faults import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")]

WITNESS = """\
import atexit, json, os, sys, threading, time
import numpy as np

unclosed = open(f"{sys.argv[1]}.txt", "w")
unclosed.write("flushed")
atexit.register(print, "at exit")
threading.Timer(0.1, print, ["from a thread"]).start()
print("to stderr", file=sys.stderr)
seen = {
    "forked": "sklearn.svm" in sys.modules,
    "same": [sys.argv, sys.path, os.getcwd(), os.environ["DVC_STAGE"], os.environ.get("OWN"), __name__],
    "umask": os.umask(0),
    "drawn": np.random.random(),
    "parent": os.getppid(),
}
json.dump(seen, open(f"{sys.argv[1]}.json", "w"))
"""
SLEEPER = """\
import os, pathlib, time

try:
    pathlib.Path("pid.partial").write_text(str(os.getpid()))
    os.rename("pid.partial", "pid")
    time.sleep(200)
except KeyboardInterrupt:
    time.sleep(0.5)
    pathlib.Path("interrupted once").touch()
    raise SystemExit(130)
"""


def with_stages(workspace, code, **commands):
    (workspace / "stages/own.py").write_text(code)
    stages = {name: {"cmd": command} for name, command in commands.items()}
    (workspace / "dvc.yaml").write_text(json.dumps({"stages": stages}))
    workspace.environment.pop("RELIEFBENCH_FORK", None)
    return workspace


def seen_by(workspace, stage):
    return json.loads((workspace / f"{stage}.json").read_text())


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_fork_sees_and_prints_what_a_new_process_does(unbuilt):
    commands = {
        "first": "python -m stages.own first",
        "second": "python -m stages.own second 'two words' && true",
        "variable": "OWN=1 python -m stages.own variable",
        "umask": "umask 077; python -m stages.own umask",
        "piped": "python -m stages.own piped | cat",
    }
    with_stages(unbuilt, WITNESS, **commands)
    forked = unbuilt.run("dvc repro")
    seen = {stage: seen_by(unbuilt, stage) for stage in commands}
    assert [stage for stage in seen if seen[stage]["forked"]] == ["first", "second"]
    assert seen["first"]["drawn"] != seen["second"]["drawn"]
    assert (unbuilt / "second.txt").read_text() == "flushed"
    assert (seen["variable"]["same"][4], seen["umask"]["umask"]) == ("1", 0o077)

    (unbuilt / "dvc.lock").unlink()
    with_stages(unbuilt, WITNESS, first=commands["first"], second=commands["second"])
    alone = unbuilt.run("RELIEFBENCH_FORK=0 dvc repro")
    assert not seen_by(unbuilt, "second")["forked"]
    assert seen_by(unbuilt, "second")["same"] == seen["second"]["same"]
    assert forked.stdout.startswith(alone.stdout.partition("\nTo track")[0])
    assert forked.stderr.startswith(alone.stderr)


def test_a_fork_ends_its_command_as_it_ends_and_reads_edited_code(unbuilt):
    ends = "import os, sys\nexec(sys.argv[1])\n"
    command = (
        "for code in 'sys.exit(3)' 'os.kill(os.getpid(), 9)' '1/0'; do "
        'python -m stages.own "$code"; echo "ended with $?"; done; '
        "echo 'print(\"edited\")' >> reliefbench_mine.py; python -m stages.own 'import reliefbench_mine'"
    )
    with_stages(unbuilt, ends, own=command)
    done = subprocess.run(
        ["dvc", "repro"], cwd=unbuilt.path, env=unbuilt.environment, capture_output=True, text=True
    )
    assert "ended with 3\nended with 137\nended with 1\nedited\n" in done.stdout
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize("how", ["ctrl-c", "interrupt the command", "kill the command", "kill all"])
def test_nothing_outlives_an_interrupt_or_a_kill(how, unbuilt, tmp_path_factory):
    with_stages(unbuilt, SLEEPER, own="python -m stages.own")
    temporary = tmp_path_factory.mktemp("t")
    keyboard, terminal = pty.openpty()
    dvc = psutil.Popen(
        ["setsid", "--ctty", "env", "--default-signal=INT", "dvc", "repro"],
        cwd=unbuilt.path,
        env=unbuilt.environment | {"TMPDIR": str(temporary)},
        stdin=terminal,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    wait_for((unbuilt / "pid").exists)
    fork = psutil.Process(int((unbuilt / "pid").read_text()))
    server = fork.parent()
    command = next(child for child in dvc.children(recursive=True) if child.cmdline()[1] == "-m")
    (address,) = temporary.glob("reliefbench-*/*")
    assert stat.S_IMODE(address.parent.stat().st_mode) == 0o700

    if how == "ctrl-c":
        os.write(keyboard, b"\x03")
    elif how == "kill all":
        os.killpg(dvc.pid, signal.SIGKILL)
    else:
        command.send_signal(signal.SIGKILL if how == "kill the command" else signal.SIGINT)
    assert dvc.wait(60) != 0
    wait_for(lambda: all(map(is_gone, [fork, server, command])), 30)
    assert (unbuilt / "interrupted once").exists() == (how in ("ctrl-c", "interrupt the command"))
    assert not address.exists()
    os.close(keyboard)
    os.close(terminal)
