"""Starting each stage of one `dvc repro` as a fork of a process that has imported other people's libraries.

Those imports are most of a short stage's time. So the first stage starts this file as a program, the
server. Each stage then asks it for a fork that does the work, and waits to end as that fork ends.

The server imports nothing of reliefbench or of the workspace, so every stage reads those afresh. It ends when
DVC does. A stage runs by itself wherever a fork could differ from it, or with RELIEFBENCH_FORK=0.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

# All of these survive a fork. torch, onnxruntime and tokenizers start threads that would not.
# The first group is what `check` needs. Each of the others is imported while a stage runs on another core.
_LIBRARIES = (
    ("filelock", "pandas", "pathspec", "pyarrow.parquet", "pydantic", "ruamel.yaml", "sklearn.linear_model"),
    ("pandera.pandas", "sklearn.feature_extraction.text"),
    ("jinja2", "numba", "tabulate"),
    ("matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg"),
    ("fontTools.subset",),
)
# The lines of /proc/self/status that a process hands down, and that a stage's command could have changed.
_INHERITED = ("Umask", "Uid", "Gid", "Groups", "SigBlk", "SigIgn", "CapEff", "NoNewPrivs", "Cpus_allowed")
# DVC and the shell set these anew for each stage.
_STAGE_VARIABLES = ("DVC_STAGE", "SHLVL", "_")
_spared: dict[str, object] = {}


def hand_over() -> None:
    """Have a fork of the server run this stage, and exit as it does. Return if the stage must run here."""
    is_plain_command = sys.argv[0] == "-m" and sys.orig_argv[1] == "-m"  # with no option for Python
    is_wanted = "DVC_STAGE" in os.environ and os.environ.get("RELIEFBENCH_FORK") != "0"
    # On macOS, the system's own libraries do not survive a fork.
    if not (is_plain_command and is_wanted and sys.platform == "linux" and hasattr(os, "pidfd_open")):
        return
    variables = {name: os.environ[name] for name in _STAGE_VARIABLES if name in os.environ}
    try:
        request = {"command": sys.orig_argv[2:], "variables": variables, "setting": _setting()}
        dvc = _dvc_process()
        if _terminal_of(dvc) != _terminal_of(os.getpid()):
            return
        with _connection(dvc) as connection:
            replies = connection.makefile("rb")  # which keeps the connection open
            connection.sendall(json.dumps(request).encode() + b"\n")
            fork = replies.readline()
    except OSError:
        return
    except KeyboardInterrupt:
        sys.exit(130)
    if fork:
        _stand_in_for(int(fork))
        _exit_as(int(fork), replies.readline())
    replies.close()


def _setting() -> list[object]:
    """What a fork inherits from the first stage, and must have in common with the one that it replaces."""
    status = Path("/proc/self/status").read_text().splitlines()
    process = [line for line in status if line.startswith(_INHERITED)]
    process += [Path("/proc/self", name).read_text() for name in ("limits", "cgroup")]
    # pip changes these folders, and the server would still have the packages that were there before.
    package_folders = [Path(place) for place in sys.path if place.endswith("-packages")]
    installs = [folder.stat().st_mtime_ns for folder in package_folders if folder.is_dir()]
    return [sys.executable, str(Path.cwd()), os.nice(0), _shared_variables(), process, installs]


def _shared_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _STAGE_VARIABLES}


def _dvc_process() -> int:
    """The nearest ancestor that is not part of this stage. A shell may lie between."""
    variable = b"DVC_STAGE=" + os.environb[b"DVC_STAGE"]
    process = os.getppid()
    while variable in Path(f"/proc/{process}/environ").read_bytes().split(b"\0"):
        process = int(_statistics_of(process)[1])
    return process


def _statistics_of(process: int) -> list[bytes]:
    """The fields of /proc/PID/stat after the name. Number 1 is the parent, and 19 the time of the start."""
    return Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()


def _terminal_of(process: int) -> list[object]:
    """The process group, which Ctrl-C reaches, and the three standard streams."""
    return [os.getpgid(process), *(Path(f"/proc/{process}/fd/{number}").readlink() for number in range(3))]


def _connection(dvc: int) -> socket.socket:
    """Connect to the server of this `dvc repro`, and start it if this is the first stage."""
    folder = Path(os.environ.get("TMPDIR") or "/tmp", f"reliefbench-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"Others can reach into {folder}.")
    address = folder / f"{dvc}-{int(_statistics_of(dvc)[19])}"
    if not address.exists():
        _start_server(address, dvc)
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(address))
    return connection


def _start_server(address: Path, dvc: int) -> None:
    """The server has a process group of its own, so that it is left to tidy up after Ctrl-C or a kill."""
    end_of_dvc = os.pidfd_open(dvc)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen()
        listener.set_inheritable(True)
        os.set_inheritable(end_of_dvc, True)
        arguments = [listener.fileno(), end_of_dvc, os.getpgrp()]
        command = [sys.executable, "-P", __file__, *map(str, arguments)]
        os.posix_spawn(sys.executable, command, _shared_variables(), setpgroup=0)
    os.close(end_of_dvc)


def _stand_in_for(fork: int) -> None:
    """Leave DVC's process group to the fork, and pass signals on. So each signal reaches the fork once."""

    def pass_on(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(fork, number)

    for name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"):
        signal.signal(getattr(signal, name), pass_on)
    os.setpgid(0, 0)


def _exit_as(fork: int, reply: bytes) -> NoReturn:
    if not reply:  # the server was killed, so nobody would see the fork end
        with suppress(ProcessLookupError):
            os.kill(fork, signal.SIGKILL)
    code = int(reply or -signal.SIGKILL)
    if code < 0:
        with suppress(OSError):  # SIGKILL has no handler
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


def _serve(listener: socket.socket, end_of_dvc: int) -> dict | None:
    """Fork for one stage after another. In a fork this returns the request, and in the server None."""
    first_setting = None
    groups = iter(_LIBRARIES)
    _import(next(groups))
    while end_of_dvc not in select.select([listener.fileno(), end_of_dvc], [], [])[0]:
        connection, _ = listener.accept()
        with connection, connection.makefile("rb") as requests, suppress(OSError, ValueError):
            request = json.loads(requests.readline())
            first_setting = first_setting or request["setting"]
            if request["setting"] != first_setting:
                continue
            # The warning is about the idle threads of OpenBLAS and Arrow, which both start anew in a fork.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                fork = os.fork()
            if fork == 0:
                return request
            _supervise(fork, connection, next(groups, ()))
    return None


def _supervise(fork: int, connection: socket.socket, libraries: tuple[str, ...]) -> None:
    """Report the fork and then its exit code. If the stage that asked for it is killed, so is the fork."""
    end_of_fork = os.pidfd_open(fork)
    with suppress(OSError):
        connection.sendall(b"%d\n" % fork)
    _import(libraries)
    if end_of_fork not in select.select([end_of_fork, connection.fileno()], [], [])[0]:
        os.kill(fork, signal.SIGKILL)
    os.close(end_of_fork)
    _, status = os.waitpid(fork, 0)
    connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))


def _import(libraries: tuple[str, ...]) -> None:
    gc.disable()  # imports make many objects and no garbage
    before = set(sys.modules)
    for name in libraries:
        with suppress(Exception):  # the stage that needs a broken library will say so itself
            library = import_module(name)
            # These two import half of themselves on their first use.
            if name == "numba":
                library.njit(lambda: 0)()
            if name == "pandera.pandas":
                schema = library.DataFrameSchema({"id": library.Column(int, library.Check.ge(0))})
                schema.validate(import_module("pandas").DataFrame({"id": [0]}))
    _spared.update({name: module for name, module in sys.modules.items() if name not in before})
    _spared["itself"] = _spared  # no collection will visit this cycle, so it keeps the modules whole
    gc.freeze()  # or else each fork would copy the memory that its collections visit
    gc.enable()


def _spare_libraries() -> None:
    """Python takes each module apart as it exits, and a fork would first have to copy all of their memory."""
    for name in _spared:
        sys.modules.pop(name, None)


def _run_stage(request: dict, group: int) -> None:
    """Do as `python -m` does."""
    os.setpgid(0, group)
    os.environ.update(request["variables"])
    import_module("numpy.random").seed()  # every fork would draw the same numbers
    if not os.environ.get("PYTHONSAFEPATH"):
        sys.path.insert(0, str(Path.cwd()))
    sys.argv = request["command"]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


def _main(listening: int, end_of_dvc: int, group: int) -> None:
    with socket.socket(fileno=listening) as listener:
        atexit.register(_spare_libraries)  # the first to be registered runs last
        request = _serve(listener, end_of_dvc)
        if request is None:
            Path(listener.getsockname()).unlink(missing_ok=True)
            os._exit(0)
    os.close(end_of_dvc)
    _run_stage(request, group)


if __name__ == "__main__":
    _main(*map(int, sys.argv[1:]))
