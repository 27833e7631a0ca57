"""A real server on loopback: kills, a full disk, TLS, and the loss of its second process."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest
import requests

from reliefbench.desk.database import Database
from tests.desk.desks import Server, as_csv, eventually, invented

pytestmark = pytest.mark.slow
FILLER = "-" * 200
KILLS = int(os.environ.get("RELIEFBENCH_KILLS", "2"))


def is_sound(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


class Load:
    """People and programs who write as fast as they can, and remember what was acknowledged."""

    def __init__(self):
        self.messages = {}
        self.changes = {}
        self.uploaded = []

    def work(self, person, seed):
        chance = random.Random(seed)
        with suppress(requests.RequestException):
            while True:
                self.act(person, chance)

    def act(self, person, chance):
        text = f"{invented(1, ['water'], chance.random())[0]} {chance.random()}"
        (number,) = person.send(text)
        self.messages[number] = text
        for kind, fields in [("note", {"note": text}), ("labels", {"answers": {"food": True}}), ("done", {})]:
            self.changes[person.change(kind, number, **fields).json()["change"]] = (kind, [number])
        if chance.random() < 0.1:
            texts = [f"{text} row {row}" for row in range(20)]
            assert person.upload(as_csv(["text"], *zip(texts))).status_code == 200
            self.uploaded += texts

    def require_all_in(self, path):
        database = Database(path)
        stored = {
            number: each.text for number, each in database.messages(range(database.extent()[0] + 1)).items()
        }
        assert self.messages.items() <= stored.items()
        assert set(self.uploaded) <= set(stored.values())
        changes = {change.id: (change.kind, change.messages) for change in database.changes_after(0)}
        assert all(changes.get(number) == change for number, change in self.changes.items())


def test_nothing_that_was_acknowledged_is_lost_in_a_kill(tmp_path, model_file):
    path = tmp_path / "flood.db"
    load = Load()
    for seed in range(KILLS):
        with Server(path, "--model", model_file) as server, ThreadPoolExecutor(4) as threads:
            target = len(load.changes) + random.Random(seed).randint(10, 100)
            work = [threads.submit(load.work, server.person(name), f"{seed} {name}") for name in "ABCD"]
            try:
                eventually(lambda target=target: len(load.changes) >= target)
                time.sleep(random.Random(seed).random() / 20)
            finally:
                server.kill()
            for future in work:
                future.result()
        # A copy is checked, so that the next server is the one that recovers the file.
        copy = tmp_path / f"after-{seed}"
        copy.mkdir()
        for file in tmp_path.glob("flood.db*"):  # a kill during a write leaves its journal
            shutil.copy(file, copy)
        assert is_sound(copy / "flood.db")
        load.require_all_in(copy / "flood.db")
    print(f"{KILLS} kills, {len(load.messages) + len(load.uploaded)} messages, {len(load.changes)} changes")


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_gives_a_clear_error_and_loses_nothing(tmp_path, model_file):
    """A limit on the size of the server's files makes its writes fail as on a full disk."""
    path = tmp_path / "flood.db"
    with Server(path, "--model", model_file) as server:
        clinic = server.person("Clinic")
        (message,) = clinic.send("We need water")
        processes = [server.process, *psutil.Process(server.process.pid).children()]
        for process in processes:
            resource.prlimit(
                process.pid, resource.RLIMIT_FSIZE, (path.stat().st_size, resource.RLIM_INFINITY)
            )
        responses = [clinic.change("note", message, note=f"Note {number}.{FILLER}") for number in range(40)]
        saved = [number for number, response in enumerate(responses) if response.ok]
        assert 0 < len(saved) < 40
        upload = clinic.upload(as_csv(["text"], [50 * FILLER]))
        for response in (responses[-1], upload, clinic.post("/api/messages", {"text": 50 * FILLER})):
            assert response.status_code == 507
            assert "The disk that holds flood.db is full" in response.json()["error"]
        assert clinic.rows() == [["We need water"]]

        for process in processes:
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert clinic.change("note", message, note="Note 40.").ok
        notes = [
            line.rpartition(": ")[2].rstrip("-") for line in clinic.exported(message)["notes"].splitlines()
        ]
        assert notes == [f"Note {number}." for number in [*saved, 40]]
        server.stop()
    assert [file.name for file in tmp_path.glob("flood.db*")] == ["flood.db"]
    assert is_sound(path)


def test_the_desk_outlives_its_second_process_which_does_not_outlive_it(tmp_path, model_file):
    with Server(tmp_path / "flood.db", "--model", model_file) as server:
        clinic = server.person("Clinic")

        def worker():
            children = psutil.Process(server.process.pid).children()
            return next(child for child in children if "spawn_main" in " ".join(child.cmdline()))

        worker().kill()
        answer = clinic.post("/api/messages", {"id": 1, "text": "We need water"})
        assert (answer.status_code, answer.json()["labels"]) == (202, None)
        eventually(lambda: clinic.rows(label="water"))
        assert clinic.post("/api/messages", {"id": 1, "text": "We need water"}).json()["labels"] == ["water"]

        orphan = worker()
        server.process.send_signal(signal.SIGKILL)
        eventually(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE, 20)


def test_a_first_start_that_fails_leaves_no_desk(tmp_path, model_file):
    (tmp_path / "inbox.csv").write_bytes(as_csv(["sms"], ["We need water"]))
    with pytest.raises(AssertionError, match=r'Name it with --text.*"sms"'):
        Server(tmp_path / "flood.db", "--model", model_file, "--inbox", tmp_path / "inbox.csv")
    assert not list(tmp_path.glob("flood.db*"))


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl on PATH")
def test_it_serves_with_tls_and_a_random_token(tmp_path, model_file):
    certificate = tmp_path / "desk.pem"
    names = "-subj /CN=desk -addext subjectAltName=IP:127.0.0.1"
    command = f"openssl req -x509 -newkey rsa:2048 -nodes {names} -keyout key.pem -out desk.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "inbox.csv").write_bytes(as_csv(["sms"], ["We need water"]))
    options = ["--model", model_file, "--inbox", tmp_path / "inbox.csv", "--text", "sms"]
    options += ["--certificate", certificate, "--key", tmp_path / "key.pem"]
    with Server(tmp_path / "flood.db", *options, token="") as server:
        session = server.person("Clinic").client
        assert server.url.startswith("https://127.0.0.1:")
        assert len(server.url.partition("token=")[2]) == 32
        assert session.get(server.address, verify=certificate).status_code == 401
        assert "We need water" in session.get(server.url, verify=certificate).text
        assert all(cookie.secure for cookie in session.cookies)
