"""A desk with 100,000 messages and ten clients on loopback, while its model learns.

The desk runs with the real encoder, which reads every posted message. The other messages are synthetic, and
random vectors for them are put into a cache of the benchmark's own. A real desk would have read them as
they arrived, and reading them all here would take a quarter of an hour.
"""

import os
import random
import signal
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
import psutil
import requests

from benchmarks import corpus
from reliefbench.models.codebooks.needs import needs
from reliefbench.models.encoders import catalogue, vectors
from reliefbench.store.files import remove

CLIENTS = 10
_PAUSE_SECONDS = 0.3  # on average, between one client's requests
_TOKEN = "the-token-of-the-benchmark"
_NEEDS = needs()


class _Client:
    """Someone very quick, who looks at a page and then saves something, again and again."""

    def __init__(self, address: str, number: int, message_count: int) -> None:
        self.address = address
        self.message_count = message_count
        self.chance = random.Random(number)
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.labels_saved: list[tuple[int, float]] = []
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.auth = (f"client {number}", _TOKEN)

    def ask(self, kind: str, path: str, content: object = None) -> requests.Response:
        start = time.perf_counter()
        response = self.session.request("POST" if content else "GET", self.address + path, json=content)
        self.seconds[kind].append(time.perf_counter() - start)
        if response.status_code not in (200, 409):
            sys.exit(f"{path} answered {response.status_code}: {response.text}")
        return response

    def status(self) -> dict[str, Any]:
        return self.ask("status", "/status").json()

    def work(self, until: float) -> None:
        while time.monotonic() < until:
            for step in (self._look, self.chance.choice([self._label, self._change, self._post])):
                step()
                time.sleep(self.chance.uniform(0, 2 * _PAUSE_SECONDS))

    def _look(self) -> None:
        code = self.chance.choice(_NEEDS)
        inbox = ["/", "/?status=all", f"/?label={code.label}", f"/?search={code.words[0]}"]
        self.ask("pages", self.chance.choice([*inbox, *inbox, "/label", "/summary"]))

    def _label(self) -> None:
        dealt = self.ask("pages", "/label", {"page": str(id(self))}).json()
        answers = {code.label: code.words[0] in dealt.get("text", "") for code in _NEEDS}
        message = dealt["message"] or self.chance.randint(1, self.message_count)
        saved = self._save("labels", message, answers=answers, picked_as=dealt.get("picked_as", ""))
        if saved.ok:
            self.labels_saved.append((saved.json()["change"], time.monotonic()))

    def _change(self) -> None:
        self._save(
            self.chance.choice(["note", "done"]), self.chance.randint(1, self.message_count), note="Seen"
        )

    def _post(self) -> None:
        text = f"We are {self.chance.randrange(10**9)} people at the school, and have had no water for days"
        self.ask("posts", "/api/messages", {"text": text})

    def _save(self, kind: str, message: int, **fields: object) -> requests.Response:
        change = {"kind": kind, "messages": [message], "seen": self.status()["seen"]}
        return self.ask("saves", "/changes", change | fields | {"request": uuid.uuid4().hex})


def _write_inbox(file: Path, count: int) -> list[str]:
    """A third of the messages have a word of the codebook, and one in twenty is a copy."""
    chance = random.Random(42)
    texts = corpus.messages(count)["text"].tolist()
    for row in range(count):
        if chance.random() < 0.05:
            texts[row] = texts[chance.randrange(row + 1)]
        elif chance.random() < 1 / 3:
            texts[row] += " " + chance.choice(_NEEDS).words[0]
    columns = {
        "text": texts,
        "time": pd.date_range("2026-03-01", "2026-03-21", periods=count).strftime("%Y-%m-%d %H:%M"),
        "place": [f"camp {chance.randrange(200)}" for _ in texts],
        "phone": [f"555{chance.randrange(count // 5):07}" for _ in texts],
    }
    pd.DataFrame(columns).to_csv(file, index=False)
    return texts


def _fill_cache(cache: Path, texts: list[str]) -> None:
    encoders = catalogue.installed(catalogue.TEXT_ENCODER).parent
    cache.mkdir()
    (cache / encoders.name).symlink_to(encoders)
    generator = np.random.default_rng(42)
    vector_of = {}
    for text in texts:
        vector = generator.normal(size=vectors.WIDTH)
        key = vectors._digest(vectors._wording(text).encode())
        vector_of[key] = (vector / np.linalg.norm(vector)).astype(np.float16).tobytes()
    with mock.patch.dict(os.environ, RELIEFBENCH_CACHE=str(cache)):
        vectors.VectorCache(catalogue.TEXT_ENCODER).put(vector_of)


def _gigabytes(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e9
    return 0


def _measure(process: psutil.Process, address: str, count: int, seconds: float) -> None:
    watcher = _Client(address, CLIENTS, count)
    peak = 0.0
    status = watcher.status()
    while status["sorted"] < count or status["doing"]:
        time.sleep(0.2)
        status = watcher.status()
        peak = max(peak, _gigabytes(process))
    print(f"{count:,} messages added and sorted in {time.time() - process.create_time():.0f} s", flush=True)

    clients = [_Client(address, number, count) for number in range(CLIENTS)]
    learnt_at = []
    with ThreadPoolExecutor(CLIENTS) as threads:
        work = [threads.submit(client.work, time.monotonic() + seconds) for client in clients]
        is_over = False
        while not is_over:
            time.sleep(0.1)
            have_stopped = all(future.done() for future in work)
            learnt = watcher.status()["learnt"]
            learnt_at.append((learnt, time.monotonic()))
            peak = max(peak, _gigabytes(process))
            labels = [label for client in clients for label in client.labels_saved]
            is_over = have_stopped and all(change <= learnt for change, _ in labels)
        for future in work:
            future.result()

    for kind, target in [("pages", 300), ("saves", 100), ("posts", 200)]:
        times = 1000 * np.concatenate([client.seconds[kind] for client in clients])
        print(
            f"{len(times):,} {kind}: median {np.median(times):.0f} ms, 95% within "
            f"{np.percentile(times, 95):.0f} ms (target {target}), slowest {times.max():.0f} ms"
        )
    waits = [next(at for learnt, at in learnt_at if learnt >= change) - saved for change, saved in labels]
    print(
        f"{len(waits)} labels, until every message is scored again: median {np.median(waits):.1f} s, "
        f"slowest {max(waits):.1f} s (target 15)"
    )
    print(f"peak memory of all the desk's processes: {peak:.2f} GB (target 1.5)")
    _erase_a_sender(watcher)


def _erase_a_sender(client: _Client) -> None:
    start = time.perf_counter()
    erased = client.ask("erasures", "/erase", {"message": 1, "sender": True}).json()["erased"]
    print(f"one sender's {erased} messages erased in {time.perf_counter() - start:.1f} s (target 10)")


def desk(work: Path, count: int = 100_000, seconds: float = 45) -> None:
    folder = work / "desk"
    remove(folder)
    folder.mkdir()
    _fill_cache(folder / "cache", _write_inbox(folder / "inbox.csv", count))
    command = [sys.executable, "-m", "reliefbench", "desk", "flood.db", "--inbox", "inbox.csv", "--port", "0"]
    environment = os.environ | {"RELIEFBENCH_TOKEN": _TOKEN, "RELIEFBENCH_CACHE": str(folder / "cache")}
    with psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            _measure(process, process.stdout.readline().partition("/?")[0], count, seconds)
        finally:
            process.send_signal(signal.SIGINT)
