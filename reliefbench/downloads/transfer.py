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
from typing import Self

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
_TEMPORARY_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_HTML_PAGE = re.compile(rb"\W*<(!doctype html|html|head)", re.IGNORECASE)
_GZIP_MAGIC = b"\x1f\x8b"


class Failure(Exception):
    """Why one source did not give the file.

    `tries` is how many tries in a row may end this way, and `pause` is the least time that the server asks
    us to wait. `wrong_file` means that the source answered, but with another file.
    """

    def __init__(self, cause: str, *, tries: int = 1, pause: float = 0, wrong_file: bool = False) -> None:
        super().__init__(cause)
        self.tries = tries
        self.pause = pause
        self.wrong_file = wrong_file


@dataclass(frozen=True)
class _Version:
    """What the server said about the file that a draft is the start of."""

    url: str = ""
    validator: str = ""
    length: str = ""
    encoding: str = ""

    @classmethod
    def of_draft(cls, draft: Path) -> Self:
        note = draft.with_suffix(".version")
        if not note.exists():
            return cls()
        return cls(*note.read_text().split("\n"))

    @classmethod
    def of_response(cls, url: str, response: requests.Response) -> Self:
        headers = response.headers
        validator = headers.get("ETag", "")
        if not validator or validator.startswith("W/"):  # a weak tag cannot vouch for a range
            validator = headers.get("Last-Modified", "")
        extent = headers.get("Content-Range", headers.get("Content-Length", ""))
        length = extent.rpartition("/")[2].strip("*")
        return cls(url, validator, length, headers.get("Content-Encoding", "").lower())

    def save_beside(self, draft: Path) -> None:
        write_text(draft.with_suffix(".version"), "\n".join(astuple(self)))

    def contradicts(self, other: "_Version") -> bool:
        """A server need not repeat what it has said before, so an empty field contradicts nothing."""
        pairs = zip(astuple(self), astuple(other), strict=True)
        return any(ours and theirs and ours != theirs for ours, theirs in pairs)


def draft_of(url: str, target: Path) -> Path:
    """Each URL has its own draft, so that one's failure costs no other its progress."""
    return target.with_name(f"{target.name}.{fingerprint(url)}.partial")


def size_of(draft: Path) -> int:
    return draft.stat().st_size if draft.exists() else 0


def verify(path: Path, checksum: str | None) -> None:
    if not checksum:
        return
    found = sha256(path)
    if found != checksum:
        raise Failure(f"wrong checksum: its SHA-256 is {found}, expected {checksum}", wrong_file=True)


def download(url: str, target: Path, checksum: str | None) -> None:
    """Try until the file is whole. A try that gets further than any before it starts the count afresh."""
    draft = draft_of(url, target)
    failures = 0
    furthest = size_of(draft)
    while True:
        try:
            _complete(url, draft, target.name, checksum)
        except Failure as failure:
            if size_of(draft) > furthest:
                furthest = size_of(draft)
                failures = 0
            failures += 1
            if failures >= failure.tries:
                raise
            pause = max(failure.pause, FIRST_PAUSE_SECONDS * 2 ** (failures - 1))
            log.warning("%s: %s. Trying again in %.0f s.", url, failure, pause)
            time.sleep(pause)
        else:
            draft.replace(target)
            return


def _complete(url: str, draft: Path, name: str, checksum: str | None) -> None:
    """One try at turning the draft into the whole, verified file."""
    resumed = _transfer(url, draft, name)
    try:
        _undo_compression(draft, name)
        verify(draft, checksum)
    except Failure as failure:
        draft.unlink()
        if resumed:  # the fault may lie in the bytes from an earlier try
            failure.tries = TRIES
        raise


def _transfer(url: str, draft: Path, name: str) -> bool:
    """Make one request, and return whether it went on from what the draft held."""
    start = size_of(draft)
    version = _Version.of_draft(draft)
    if start and version.length == str(start):
        return True
    headers = {"Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    if start and version.validator:
        headers["If-Range"] = version.validator
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            return _receive(url, response, draft, name)
    except (requests.ReadTimeout, urllib3.exceptions.TimeoutError):
        raise Failure("the connection timed out", tries=TRIES) from None
    except urllib3.exceptions.HTTPError:
        raise Failure("the connection was cut before the end of the file", tries=TRIES) from None
    except requests.ConnectionError as error:
        raise Failure(f"the connection failed ({_root_cause(error)})", tries=TRIES if start else 2) from None
    except requests.RequestException as error:
        raise Failure(f"the connection failed ({_root_cause(error)})") from None


def _receive(url: str, response: requests.Response, draft: Path, name: str) -> bool:
    """Write a response's body into the draft, and return whether it was appended."""
    resumed = response.status_code == 206
    version = _Version.of_response(url, response)
    if response.status_code == 416 or (resumed and not _continues(draft, response, version)):
        draft.unlink(missing_ok=True)
        raise Failure("the file changed on the server", tries=TRIES)
    if response.status_code not in (200, 206):
        raise _refusal(response)

    chunks = response.raw.stream(2**16, decode_content=False)  # a range counts the bytes as they are sent
    first_chunk = next(chunks, b"")
    if not resumed and _HTML_PAGE.match(first_chunk):
        raise Failure("the server sent an HTML page in place of the file")

    total = int(version.length) if version.length.isdigit() else None
    with draft.open("ab" if resumed else "wb") as file:
        if not resumed:
            version.save_beside(draft)
        with tqdm(desc=name, initial=file.tell(), total=total, unit="B", unit_scale=True) as bar:
            for chunk in chain([first_chunk], chunks):
                bar.update(file.write(chunk))
    if total and size_of(draft) < total:
        raise Failure("the server sent only a part of the file", tries=TRIES)
    return resumed


def _continues(draft: Path, response: requests.Response, version: _Version) -> bool:
    starts_at_our_end = response.headers.get("Content-Range", "").startswith(f"bytes {size_of(draft)}-")
    return starts_at_our_end and not version.contradicts(_Version.of_draft(draft))


def _root_cause(error: BaseException) -> BaseException:
    while error.__context__:
        error = error.__context__
    return error


def _refusal(response: requests.Response) -> Failure:
    cause = f"HTTP {response.status_code} {response.reason}"
    pause = 0.0
    with suppress(urllib3.exceptions.InvalidHeader):
        pause = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    if pause > LONGEST_PAUSE_SECONDS:
        return Failure(f"{cause}, and the server asks us to wait {pause / 60:.0f} minutes")
    if response.status_code in _TEMPORARY_STATUSES:
        return Failure(cause, tries=TRIES, pause=pause)
    return Failure(cause)


def _undo_compression(draft: Path, name: str) -> None:
    """Undo a server's compression. Some name the gzip of an archive as their own, and that one stays."""
    if "gzip" not in _Version.of_draft(draft).encoding:
        return
    try:
        with gzip.open(draft) as stream:
            beginning = stream.peek(200)
            if _HTML_PAGE.match(beginning):
                raise Failure("the server sent an HTML page in place of the file")
            belongs_to_the_archive = name.endswith("gz") and not beginning.startswith(_GZIP_MAGIC)
            if not belongs_to_the_archive:
                with replacing(draft) as plain, plain.open("wb") as file:
                    shutil.copyfileobj(stream, file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Failure(f"the server's compression is damaged ({error})") from None
