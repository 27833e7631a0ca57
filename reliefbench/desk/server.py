"""Running a desk until it is stopped."""

import ipaddress
import os
import secrets
import signal
import socket
import ssl
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import uvicorn

from reliefbench.desk import memory
from reliefbench.desk.app import create_app
from reliefbench.desk.database import COMMAND_LINE, Database
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.uploaded_files import Choices
from reliefbench.desk.uploads import Request
from reliefbench.desk.worker import GONE, Worker
from reliefbench.desk.worker_status import WorkerStatus
from reliefbench.errors import ReliefbenchError, log
from reliefbench.tables.sources import Source

_SHORTEST_SHARED_TOKEN = 16
_SECONDS_BETWEEN_REFRESHES = 0.25


@dataclass(frozen=True)
class Address:
    """Where a desk listens.

    Attributes
    ----------
    host : A name or an address of this computer.
    port : A port, or 0 for any free one.
    certificate : The PEM file of the certificate for TLS.
    key : The PEM file of its private key, unless the certificate's file holds that too.
    unencrypted : Whether other computers may connect without TLS.
    """

    host: str = "127.0.0.1"
    port: int = 8765
    certificate: Path | None = None
    key: Path | None = None
    unencrypted: bool = False


def serve(
    path: Path,
    address: Address,
    *,
    model_file: Path | None = None,
    inboxes: Sequence[Source] = (),
    columns: Sequence[str] = (),
    trust: Sequence[str] = (),
    words_only: bool = False,
) -> None:
    """Open or make a desk, add the new rows of some inboxes, print its address and serve it until Ctrl-C."""
    token = os.environ.get("RELIEFBENCH_TOKEN", "").strip() or secrets.token_urlsafe(24)
    _require_usable_certificate(address)
    memory.share_one_pool()
    with ExitStack() as stack:
        listener = stack.enter_context(_listener(address, token))
        is_new = not path.exists()
        worker = Worker(path, model_file, trust, words_only)
        stack.callback(worker.stop)
        try:
            for inbox in inboxes:
                named = replace(inbox, shown_as=inbox.path.name)  # an export should hold no path
                report = worker.services.add_file(Request(named, Choices(text=list(columns))), COMMAND_LINE)
                log.info("%s", "\n".join(report.sentences()))
        except ReliefbenchError:
            if is_new:  # no one has worked at it yet, and the next try may name another model
                worker.stop()
                path.unlink()
            raise
        worker.services.start_scoring()

        desk = OpenDesk(Database(path), worker.services)
        stopping = threading.Event()
        follower = threading.Thread(target=_follow, args=(desk, worker, stopping), daemon=True)
        follower.start()
        config = uvicorn.Config(
            create_app(desk, token),
            ssl_certfile=address.certificate,
            ssl_keyfile=address.key,
            log_level="warning",
            access_log=False,  # an address may hold the token, or what someone searched for
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        # After shutting down, uvicorn raises the signal again, which would skip what follows.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            log.info("The desk is open. Go to this address, and press Ctrl-C here to stop it:")
            print(_url(address, listener, token), flush=True)
            uvicorn.Server(config).run([listener])
        stopping.set()
        follower.join()
        with suppress(*GONE):
            worker.services.save_scores()
    log.info("The desk is closed. All its work is in %s.", path)


def _follow(desk: OpenDesk, worker: Worker, stopping: threading.Event) -> None:
    while not stopping.wait(_SECONDS_BETWEEN_REFRESHES):
        try:
            try:
                desk.refresh()
            except GONE:
                log.warning("warning: the process that sorts the messages has ended. Starting it again.")
                desk.worker_status = replace(WorkerStatus(), scores_version=-1)
                worker.restart()
                desk.services = worker.services
        except Exception as error:  # such as too little memory for a new process; this thread must go on
            desk.worker_status = replace(
                desk.worker_status, notices={"failure": f"Sorting has stopped. {error}"}
            )
            stopping.wait(5)


def _listener(address: Address, token: str) -> socket.socket:
    try:
        family, _, _, _, place = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)[0]
        if not ipaddress.ip_address(place[0]).is_loopback:
            _require_safe_for_others(address, token)
        listener = socket.create_server(place[:2], family=family)
    except OSError as error:
        raise ReliefbenchError(
            f"The desk cannot listen on {address.host}, port {address.port} ({error.strerror}). If a desk is "
            "open already, use that one. Otherwise check --host, or name another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer would wait 40 ms
    return listener


def _require_safe_for_others(address: Address, token: str) -> None:
    if not address.certificate and not address.unencrypted:
        raise ReliefbenchError(
            f"With --host {address.host} other computers can connect, and anyone on the network could read "
            "the messages and the token. Encrypt them with --certificate and --key or, on a network that "
            "you trust, add --unencrypted."
        )
    if len(token) < _SHORTEST_SHARED_TOKEN:
        raise ReliefbenchError(
            f"RELIEFBENCH_TOKEN has {len(token)} characters, and a desk that other computers can reach needs "
            f"{_SHORTEST_SHARED_TOKEN}. Choose a longer one, or unset it to get a random one."
        )


def _require_usable_certificate(address: Address) -> None:
    if address.key and not address.certificate:
        raise ReliefbenchError("--key needs --certificate too.")
    if address.certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(address.certificate, address.key)
        except OSError as error:
            raise ReliefbenchError(
                f"{address.certificate} cannot be used ({error.strerror}). --certificate and --key name the "
                "PEM files of a certificate and of its private key."
            ) from None


def _url(address: Address, listener: socket.socket, token: str) -> str:
    bound_to, port = listener.getsockname()[:2]
    host = socket.gethostname() if ipaddress.ip_address(bound_to).is_unspecified else address.host
    if ":" in host:
        host = f"[{host}]"
    return f"{'https' if address.certificate else 'http'}://{host}:{port}/?token={quote(token, safe='')}"
