"""Desks to test with: one inside this process, and one that is a real server on loopback."""

import csv
import html
import io
import os
import random
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager
from urllib.parse import quote

import requests
import uvicorn
from starlette.testclient import TestClient

from reliefbench.desk.app import create_app
from reliefbench.desk.database import Database
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.services import Services
from reliefbench.models.codebooks.entries import Code

TOKEN = "a-token-for-the-tests"
CODES = [
    Code("water", "We need drinking water", "water; dlo", priority=1),
    Code("rescue", "People are trapped", "trapped", priority=3),
    Code("food", "We need food", "food", priority=1),
]
FILLER = "the we at near please today family school road camp north south people help village with our"


def invented(count, phrases, seed=0):
    """Distinct messages, each of which holds one of the phrases in turn."""
    chance = random.Random(seed)
    words = FILLER.split()
    return [
        " ".join([*chance.sample(words, 4), phrases[number % len(phrases)], *chance.sample(words, 4)])
        for number in range(count)
    ]


def as_csv(*rows):
    content = io.StringIO()
    csv.writer(content).writerows(rows)
    return content.getvalue().encode()


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


class Person:
    """Someone who uses a desk through its addresses, as its pages do."""

    def __init__(self, client, name, address=""):
        self.client = client
        self.address = address
        self.page = name
        self.headers = {"Authorization": f"Bearer {TOKEN}", "Cookie": f"reliefbench_name={quote(name)}"}

    def get(self, path, **query):
        return self.client.get(self.address + path, params=query or None, headers=self.headers)

    def post(self, path, content=None, **options):
        return self.client.post(self.address + path, json=content, headers=self.headers, **options)

    def status(self):
        return self.get("/status").json()

    def send(self, *texts):
        return [
            answer["number"] for answer in self.post("/api/messages", [{"text": t} for t in texts]).json()
        ]

    def upload(self, content, name="inbox.csv", **form):
        return self.post("/add", files={"file": (name, content)}, data=form)

    def change(self, kind, *messages, **fields):
        if "change" in fields:
            fields["changes"] = [fields.pop("change")]
        if "seen" not in fields:
            fields["seen"] = self.status()["seen"]
        return self.post(
            "/changes", {"kind": kind, "messages": messages, "request": uuid.uuid4().hex} | fields
        )

    def label(self, message, *labels, **fields):
        answers = {code.label: code.label in labels for code in CODES}
        return self.change("labels", message, answers=answers, **fields)

    def next_to_label(self):
        return self.post("/label", {"page": self.page}).json()

    def edit_codebook(self, labels, **fields):
        content = {"labels": labels, "seen": self.status()["seen"], "request": uuid.uuid4().hex}
        return self.post("/codebook", content | fields)

    def rows(self, **query):
        """For each row of the inbox, the texts that it shows."""
        rows = self.get("/", **query).text.split('class="card row"')[1:]
        return [[words_of(text) for text in re.findall(r'(?s)<p class="text".*?</p>', row)] for row in rows]

    def pages(self, **query):
        """The ids on each page of a list. A page is loaded only when the one before has been dealt with."""
        page = self.get("/", **query).text
        while True:
            yield ids_on(page)
            following = re.search(r'rel="next" href="(.*?)"', page)
            if not following:
                return
            page = self.get(html.unescape(following[1])).text

    def listed(self, **query):
        """The ids of all the messages of a list, in its order."""
        return [number for page in self.pages(**query) for number in page]

    def counts(self, **query):
        """The counts beside a list: "listed", "label:water", "owner:mine" and so on."""
        return self.get("/news", **query).json()["counts"]

    def opened(self, message):
        """The words on a message's own page."""
        return words_of(self.get(f"/messages/{message}").text)

    def undo(self, response):
        return self.change("undo", changes=response.json()["changes"])

    def export(self, what="messages", **fields):
        response = self.post("/export", {"what": what, "format": "csv"} | fields)
        assert response.status_code == 200, response.text
        return csv_rows(response.content)

    def exported(self, number):
        return next(row for row in self.export() if row["number"] == str(number))


def ids_on(page):
    """The messages that a page of the inbox has as entries, or counts as further copies of those."""
    lists = re.findall(r'data-(?:id|copies)="([\d,]+)"', page)
    return [int(number) for numbers in lists for number in numbers.split(",")]


def words_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


class Desk:
    """A desk whose background work happens only in `settle`."""

    def __init__(self, path, model_file=None, words_only=False):
        self.path = path
        self.services = Services()
        self.services.open(path, model_file, (), words_only)
        self.open_desk = OpenDesk(Database(path), self.services)
        self.app = create_app(self.open_desk, TOKEN)
        self.client = TestClient(self.app, follow_redirects=False)
        self.clinic = Person(self.client, "Clinic")
        self.depot = Person(self.client, "Depot")
        self.settle()

    def settle(self, suggest=False):
        while self.services.scoring_loop.work(suggest=suggest):
            pass
        self.open_desk.refresh()

    @contextmanager
    def served(self):
        """Serve this desk on loopback, and give the address at which a browser signs in."""
        with socket.create_server(("127.0.0.1", 0)) as listener:
            server = uvicorn.Server(uvicorn.Config(self.app, log_level="warning"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/?token={TOKEN}"
            finally:
                server.should_exit = True
                thread.join()


class Server:
    """`reliefbench desk`, started as a user would. Everything that it starts is in its process group."""

    def __init__(self, path, *options, program=(sys.executable, "-m", "reliefbench"), token=TOKEN, **popen):
        environment = os.environ | {"RELIEFBENCH_TOKEN": token}
        self.log = path.with_name("server.log")
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*program, "desk", path, "--port", "0", *map(str, options)],
                env=environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
                **popen,
            )
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.log.read_text()
        self.address = self.url.partition("/?")[0]
        self.port = self.address.rpartition(":")[2]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.kill()
        self.process.stdout.close()

    def person(self, name):
        session = requests.Session()
        session.trust_env = False
        return Person(session, name, self.address)

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        """Press Ctrl-C."""
        os.killpg(self.process.pid, signal.SIGINT)
        assert self.process.wait(60) == 0, self.log.read_text()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        result = condition()
        if result:
            return result
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
