import gzip
import hashlib
from random import Random
from types import SimpleNamespace

import pytest

from reliefbench import ReliefbenchError
from reliefbench.downloads import transfer
from reliefbench.downloads.fetch import Unreachable, fetch, find
from tests.servers import FileServer, free_port

CONTENT = Random(0).randbytes(600_000)
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def get(server, tmp_path):
    server.content = CONTENT
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/earlier.csv").write_text("earlier")

    def get(urls=(server.url,), mirrors=()):
        fetch(tmp_path / "raw", "file.csv", CHECKSUM, mirrors, urls, tmp_path / "scratch")
        return (tmp_path / "raw/file.csv").read_bytes()

    yield get
    assert (tmp_path / "raw/earlier.csv").read_text() == "earlier"


@pytest.mark.parametrize("faults", [[], [503, 503], ["cut"], ["cut", 503]])
def test_a_passing_fault_ends_in_the_good_file(server, get, faults):
    server.faults = list(faults)
    assert get() == CONTENT
    assert (server.starts[-1] > 0) == ("cut" in faults)


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([404], "HTTP 404"),
        ([503] * 9, "HTTP 503"),
        (["html"], "an HTML page"),
        (["cut"] * 9, "the connection was cut"),
        (["stall"] * 9, "timed out"),
        ([b"another file"], "wrong checksum"),
    ],
)
def test_a_lasting_fault_is_named_and_leaves_no_file(server, get, faults, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", (5, 0.2 if "stall" in faults else 5))
    server.faults = list(faults)
    with pytest.raises(ReliefbenchError, match=cause) as failure:
        get()
    assert isinstance(failure.value, Unreachable) == (cause != "wrong checksum")
    assert [file.name for file in (tmp_path / "raw").iterdir()] == ["earlier.csv"]


def test_a_closed_port_names_the_sources_and_the_mirror_setting(get, tmp_path):
    with pytest.raises(
        Unreachable, match=r"(?s)file\.csv.*nowhere.*no such file.*refused.*RELIEFBENCH_MIRROR"
    ):
        get([f"http://127.0.0.1:{free_port()}"], [tmp_path / "nowhere"])


def test_a_bad_mirror_and_a_dead_url_are_passed_over_and_nothing_is_fetched_twice(server, get, tmp_path):
    (tmp_path / "file.csv").write_bytes(CONTENT[:-1])
    assert get([f"http://127.0.0.1:{free_port()}", server.url], [tmp_path]) == get() == CONTENT
    assert len(server.starts) == 1


def test_a_server_that_ignores_range_starts_again(server, get):
    server.faults, server.ranges = ["cut"], False
    assert get() == CONTENT


def test_a_later_run_resumes_the_download(server, tmp_path):
    server.content, server.faults = CONTENT, ["cut", 404]
    with pytest.raises(Unreachable):
        find("big", None, [], [server.url], tmp_path)
    assert find("big", None, [], [server.url], tmp_path).read_bytes() == CONTENT
    assert server.starts[-1] > 200_000


def test_a_file_that_changed_between_tries_is_not_spliced(server, tmp_path):
    server.content, server.faults = CONTENT, ["cut", CONTENT[::-1]]
    assert find("big", None, [], [server.url], tmp_path).read_bytes() == CONTENT[::-1]


def test_no_download_starts_without_room_for_it(server, tmp_path):
    with pytest.raises(ReliefbenchError, match="GB is free"):
        find("big", None, [], [server.url], tmp_path, reserve=1e18)
    assert server.starts == []


@pytest.mark.parametrize("fault", ["html", 404, "cut"])
def test_one_urls_failure_costs_no_other_its_progress(server, tmp_path, fault):
    with FileServer() as other:
        server.content, server.faults = CONTENT, ["cut", "html"]
        other.content, other.faults = CONTENT[:1000], [fault] * 9
        with pytest.raises(Unreachable):
            find("big", None, [], [server.url, other.url], tmp_path)
        assert find("big", None, [], [other.url, server.url], tmp_path).read_bytes() == CONTENT
    assert server.starts[-1] == len(CONTENT) // 2
    assert not list(tmp_path.glob("*.partial"))


@pytest.fixture
def pauses(server, monkeypatch):
    monkeypatch.setattr(transfer, "FIRST_PAUSE_SECONDS", 1)
    monkeypatch.setattr(transfer, "time", SimpleNamespace(sleep=(taken := []).append))
    return taken


def test_tries_last_minutes_and_start_afresh_after_progress(server, get, pauses):
    server.faults = [*[503] * 7, "trickle", *[503] * 6]
    assert get() == CONTENT
    assert pauses == [1, 2, 4, 8, 16, 32, 64] * 2


def test_a_host_that_never_answers_is_given_up_at_once(get, pauses):
    with pytest.raises(Unreachable):
        get([f"http://127.0.0.1:{free_port()}"])
    assert pauses == [1]


def test_retry_after_is_obeyed_up_to_a_limit(server, get, pauses):
    server.faults, server.headers = [429], {"Retry-After": "7200"}
    with pytest.raises(Unreachable, match="120 minutes"):
        get()
    server.faults, server.headers = [429], {"Retry-After": "90"}
    assert get() == CONTENT
    assert pauses == [90]


@pytest.mark.parametrize("tagged", [(200,), ()])
def test_a_range_without_a_validator_is_taken(server, get, tagged):
    server.faults, server.tagged = ["cut"], tagged
    assert get() == CONTENT
    assert server.starts == [0, len(CONTENT) // 2]


PACKED = gzip.compress(CONTENT)


@pytest.mark.parametrize(
    ("name", "sent", "kept"),
    [("a.tar.gz", PACKED, PACKED), ("a.tgz", gzip.compress(PACKED), PACKED), ("a.csv", PACKED, CONTENT)],
    ids=["an archive", "an archive compressed again", "a table"],
)
def test_only_the_servers_own_compression_is_undone(server, tmp_path, name, sent, kept):
    server.content, server.faults, server.headers = sent, ["cut"], {"Content-Encoding": "gzip"}
    assert find(name, hashlib.sha256(kept).hexdigest(), [], [server.url], tmp_path).read_bytes() == kept
