"""The second process, in which `Services` runs so that learning never holds up a page."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Sequence
from multiprocessing.managers import BaseManager
from pathlib import Path
from typing import TYPE_CHECKING

from reliefbench.desk import memory
from reliefbench.errors import log

if TYPE_CHECKING:
    from reliefbench.desk.services import Services

# What a call raises when the process has ended.
GONE = (EOFError, ConnectionError, FileNotFoundError)


class Worker:
    """Starts the process. `services` stands in for the object there. The arguments are `Services.open`'s."""

    def __init__(self, path: Path, model_file: Path | None, trust: Sequence[str], words_only: bool) -> None:
        self._settings = (trust, words_only)
        self._path = path
        self._start(model_file)

    def restart(self) -> None:
        """Replace a process that has ended, as when the computer ran out of memory."""
        self.stop()
        self._start(None)
        self.services.start_scoring()

    def stop(self) -> None:
        self._manager.shutdown()

    def _start(self, model_file: Path | None) -> None:
        manager = _Manager(ctx=multiprocessing.get_context("spawn"))
        manager.start(_prepare_process)
        self._manager = manager  # only now, since one that has not started cannot be stopped
        self.services: Services = self._manager.services()  # type: ignore[attr-defined]
        self.services.open(self._path, model_file, *self._settings)


def _services() -> "Services":
    from threadpoolctl import threadpool_limits

    from reliefbench.desk.services import Services  # the web process never imports the models

    threadpool_limits(1)  # the other cores are for the pages
    return Services()


class _Manager(BaseManager):
    pass


_Manager.register("services", _services)


def _prepare_process() -> None:
    memory.share_one_pool()
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the web process ends this one
    # A posted message is scored beside the learning, and needs many short turns at the interpreter.
    sys.setswitchinterval(0.0002)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
