"""Downloading one URL into a draft, through cuts, pauses and busy servers."""

import gzip
import re
import shutil
import time
import zlib
from contextlib import suppress
from dataclasses import astuple, dataclass
from itertools import chain
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm

from reliefbench.errors import log
from reliefbench.store.files import fingerprint, replacing, sha256, write_text

TIMEOUT_SECONDS = (10.0, 60.0)  # to connect, and between bytes
# The pause doubles, so these tries last two minutes. A host that has never answered gets two.
TRIES = 8
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 900
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_PAGE = re.compile(rb"\W*<(!doctype html|html|head)", re.IGNORECASE)


class Failure(Exception):
    """`tries` is how many in a row may end so, and `pause` is the least that the server asks us to wait."""

    def __init__(self, cause: str, *, tries: int = 1, pause: float = 0, wrong: bool = False) -> None:
        super().__init__(cause)
        self.tries, self.pause, self.wrong = tries, pause, wrong


@dataclass(frozen=True)
class _Version:
    """What the server said of the file that a draft is the start of."""

    url: str = ""
    validator: str = ""
    length: str = ""
    encoding: str = ""

    @classmethod
    def of(cls, draft: Path) -> "_Version":
        note = draft.with_suffix(".version")
        return cls(*note.read_text().split("\n")) if note.exists() else cls()


def draft_of(url: str, target: Path) -> Path:
    """Each URL has its own, so that one's failure costs no other its progress."""
    shared = target.with_name(f"{target.name}.partial")  # as release 0.1 named it
    own = target.with_name(f"{target.name}.{fingerprint(url)}.partial")
    return shared if _Version.of(shared).url == url else own


def size_of(draft: Path) -> int:
    return draft.stat().st_size if draft.exists() else 0


def verify(path: Path, checksum: str | None) -> None:
    if checksum and (found := sha256(path)) != checksum:
        raise Failure(f"wrong checksum: its SHA-256 is {found}, expected {checksum}", wrong=True)


def download(url: str, target: Path, checksum: str | None) -> None:
    """Try until the file is whole. A try that gets further than any before it starts the count afresh."""
    draft = draft_of(url, target)
    failed, furthest = 0, size_of(draft)
    while True:
        try:
            resumed = _transfer(url, draft, target.name)
            try:
                _decode(draft, target.name)
                verify(draft, checksum)
            except Failure as failure:
                draft.unlink()
                failure.tries = TRIES if resumed else 1  # the part from before may be the wrong one
                raise
            draft.replace(target)
            return
        except Failure as failure:
            failed, furthest = 1 if size_of(draft) > furthest else failed + 1, max(size_of(draft), furthest)
            if failed >= failure.tries:
                raise
            pause = max(failure.pause, FIRST_PAUSE_SECONDS * 2 ** (failed - 1))
            log.warning("%s: %s. Trying again in %.0f s.", url, failure, pause)
            time.sleep(pause)


def _transfer(url: str, draft: Path, name: str) -> bool:
    """One request, going on from what `draft` holds if the server still has that version. True if it did."""
    start, known = size_of(draft), _Version.of(draft)
    if start and known.length == str(start):
        return True
    resume = {"Range": f"bytes={start}-"} | ({"If-Range": known.validator} if known.validator else {})
    headers = {"Accept-Encoding": "identity"} | (resume if start else {})
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            resumed, version = response.status_code == 206, _version(url, response)
            if response.status_code == 416 or (resumed and not _continues(response, start, known, version)):
                draft.unlink(missing_ok=True)
                raise Failure("the file changed on the server", tries=TRIES)
            if response.status_code not in (200, 206):
                raise _refusal(response)
            chunks = response.raw.stream(2**16, decode_content=False)  # a range counts the bytes as sent
            if _PAGE.match(first := next(chunks, b"")) and not resumed:
                raise Failure("the server sent an HTML page in place of the file")
            total = int(version.length) if version.length.isdigit() else None
            with (
                draft.open("ab" if resumed else "wb") as file,
                tqdm(desc=name, initial=start * resumed, total=total, unit="B", unit_scale=True) as bar,
            ):
                write_text(draft.with_suffix(".version"), "\n".join(astuple(known if resumed else version)))
                for chunk in chain([first], chunks):
                    bar.update(file.write(chunk))
            if total and size_of(draft) < total:
                raise Failure("the server sent only a part of the file", tries=TRIES)
    except (requests.ReadTimeout, urllib3.exceptions.TimeoutError):
        raise Failure("the connection timed out", tries=TRIES) from None
    except urllib3.exceptions.HTTPError:
        raise Failure("the connection was cut before the end of the file", tries=TRIES) from None
    except requests.RequestException as error:
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        tries = (TRIES if start else 2) if isinstance(error, requests.ConnectionError) else 1
        raise Failure(f"the connection failed ({cause})", tries=tries) from None
    return resumed


def _version(url: str, response: requests.Response) -> _Version:
    told = response.headers
    tag = told.get("ETag", "W/")  # a weak one cannot vouch for a range
    length = told.get("Content-Range", told.get("Content-Length", "")).rpartition("/")[2].strip("*")
    validator = told.get("Last-Modified", "") if tag.startswith("W/") else tag
    return _Version(url, validator, length, told.get("Content-Encoding", "").lower())


def _continues(response: requests.Response, start: int, known: _Version, told: _Version) -> bool:
    """A server need not repeat what it has said before, so only a contradiction counts."""
    same = all(a == b for a, b in zip(astuple(known), astuple(told), strict=True) if a and b)
    return same and response.headers.get("Content-Range", "").startswith(f"bytes {start}-")


def _refusal(response: requests.Response) -> Failure:
    cause, pause = f"HTTP {response.status_code} {response.reason}", 0.0
    with suppress(urllib3.exceptions.InvalidHeader):
        pause = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    if pause > LONGEST_PAUSE_SECONDS:
        return Failure(f"{cause}, and it asks to be left for {pause / 60:.0f} minutes")
    return Failure(cause, tries=TRIES if response.status_code in _PASSING_STATUSES else 1, pause=pause)


def _decode(draft: Path, name: str) -> None:
    """Undo a server's compression. Some name the gzip of an archive as their own, and that one stays."""
    if "gzip" not in _Version.of(draft).encoding:
        return
    try:
        with gzip.open(draft) as stream:
            start = stream.peek(200)
            if _PAGE.match(start):
                raise Failure("the server sent an HTML page in place of the file")
            if not name.endswith("gz") or start.startswith(b"\x1f\x8b"):
                with replacing(draft) as plain, plain.open("wb") as file:
                    shutil.copyfileobj(stream, file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Failure(f"the server's compression is damaged ({error})") from None
