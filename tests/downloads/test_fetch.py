import hashlib
from random import Random

import pytest

from reliefbench import ReliefbenchError
from reliefbench.downloads import fetch as fetching
from reliefbench.downloads.fetch import Unreachable, fetch, find
from tests.servers import free_port

CONTENT = Random(0).randbytes(600_000)
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def get(server, tmp_path):
    server.content = CONTENT
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/earlier.csv").write_text("earlier")

    def get(urls=(server.url,), mirrors=()):
        fetch(tmp_path / "raw/file.csv", CHECKSUM, mirrors, urls, tmp_path / "scratch")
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
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", (5, 0.2 if "stall" in faults else 5))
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
