"""Fetching one file from the first source that has it right."""

import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import requests
from tqdm import tqdm

from reliefbench.errors import ReliefbenchError, log
from reliefbench.store.files import replacing, sha256, write_text

TIMEOUT_SECONDS = (10.0, 60.0)  # to connect, and between bytes
TRIES = 4
FIRST_PAUSE_SECONDS = 0.5
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}


class Unreachable(ReliefbenchError):
    """No source gave a file at all, as opposed to giving a wrong one."""


class _Failure(Exception):
    def __init__(self, cause: str, *, passing: bool = False, wrong: bool = False) -> None:
        super().__init__(cause)
        self.passing, self.wrong = passing, wrong


def require_space(folder: Path, needed: float, purpose: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < needed:
        raise ReliefbenchError(
            f"{purpose} needs {needed / 1e9:.1f} GB in {folder}, and {free / 1e9:.1f} GB is free. "
            "Make room first."
        )


def fetch(target: Path, checksum: str, mirrors: Sequence[Path], urls: Sequence[str], scratch: Path) -> None:
    """Put the file with that SHA-256 at `target`, unless it is there already."""
    if target.is_file() and sha256(target) == checksum:
        return
    source = find(target.name, checksum, mirrors, urls, scratch)
    with replacing(target) as draft:
        (shutil.move if source.parent == scratch else shutil.copyfile)(source, draft)


def find(
    name: str,
    checksum: str | None,
    mirrors: Sequence[Path],
    urls: Sequence[str],
    scratch: Path,
    reserve: float = 0,
) -> Path:
    """A whole copy of the file: in a mirror, or else downloaded into `scratch`.

    `reserve` is the free space, in bytes, without which no download should start.
    """
    failures: dict[str, _Failure] = {}
    for path in [*(mirror / name for mirror in mirrors), scratch / name]:
        try:
            if not path.is_file():
                raise _Failure("no such file")
            _verify(path, checksum)
            return path
        except _Failure as failure:
            if path.parent != scratch:
                failures[str(path)] = failure
    draft = scratch / f"{name}.partial"
    if urls:
        require_space(scratch, reserve - (draft.stat().st_size if draft.exists() else 0), name)
    for url in (f"{base.rstrip('/')}/{quote(name)}" for base in urls):
        try:
            _download(url, draft, checksum)
            return draft.replace(scratch / name)
        except _Failure as failure:
            failures[url] = failure
    tried = "".join(f"\n  {source}: {failure}" for source, failure in failures.items())
    raise (ReliefbenchError if any(failure.wrong for failure in failures.values()) else Unreachable)(
        f"Could not get {name}. Sources tried:{tried or ' none.'}\nPut the file in a folder, and name that "
        "folder in RELIEFBENCH_MIRROR or under runtime.mirrors in params.yaml."
    )


def _verify(path: Path, checksum: str | None) -> None:
    if checksum and (found := sha256(path)) != checksum:
        raise _Failure(f"wrong checksum: its SHA-256 is {found}, expected {checksum}", wrong=True)


def _download(url: str, draft: Path, checksum: str | None) -> None:
    """Try until the file is whole. A try that got further than any before it is not counted."""
    failed = furthest = 0
    while True:
        try:
            resumed = _transfer(url, draft)
            try:
                with draft.open("rb") as file:
                    if re.match(rb"\W*<(!doctype html|html|head)", file.read(200), re.IGNORECASE):
                        raise _Failure("the server sent an HTML page in place of the file")
                return _verify(draft, checksum)
            except _Failure as failure:
                draft.unlink()
                failure.passing = resumed  # the part from before may be the wrong one
                raise
        except _Failure as failure:
            size = draft.stat().st_size if draft.exists() else 0
            failed, furthest = failed + (size <= furthest), max(size, furthest)
            if not failure.passing or failed == TRIES:
                raise
            log.warning("%s: %s. Trying again.", url, failure)
            time.sleep(FIRST_PAUSE_SECONDS * 2 ** max(failed - 1, 0))


def _transfer(url: str, draft: Path) -> bool:
    """One request, going on from what `draft` holds if the server still has that version. True if it did."""
    note = draft.with_suffix(".version")
    source, _, version = (note.read_text() if note.exists() else "").partition("\n")
    start = draft.stat().st_size if draft.exists() and source == url and version else 0
    headers = {"Accept-Encoding": "identity"} | (
        {"Range": f"bytes={start}-", "If-Range": version} if start else {}
    )
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            status, told = response.status_code, response.headers
            current = told.get("ETag", "W/")
            current = told.get("Last-Modified", "") if current.startswith("W/") else current
            continues = current == version and told.get("Content-Range", "").startswith(f"bytes {start}-")
            if status == 416 or (status == 206 and not continues):
                draft.unlink(missing_ok=True)
                raise _Failure("the file changed on the server", passing=True)
            if status not in (200, 206):
                raise _Failure(f"HTTP {status} {response.reason}", passing=status in _PASSING_STATUSES)
            start = start if status == 206 else 0
            total = start + int(told["Content-Length"]) if "Content-Length" in told else None
            with (
                draft.open("ab" if start else "wb") as file,
                tqdm(desc=draft.stem, initial=start, total=total, unit="B", unit_scale=True) as bar,
            ):
                write_text(note, f"{url}\n{current}")
                for chunk in response.iter_content(2**16):
                    bar.update(file.write(chunk))
    except requests.Timeout:
        raise _Failure("the connection timed out", passing=True) from None
    except requests.exceptions.ChunkedEncodingError:
        raise _Failure("the connection was cut before the end of the file", passing=True) from None
    except requests.RequestException as error:
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        raise _Failure(
            f"the connection failed ({cause})", passing=isinstance(error, requests.ConnectionError)
        ) from None
    return start > 0
