"""Whole files or none, and the digests that tell one file from another."""

import fcntl
import glob
import hashlib
import json
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place and the mode of `path` only once it is complete.

    Each writer has a draft of its own, and holds a lock on it. One that a kill has left has no lock, and
    the next writer deletes it. Git and DVC ignore its suffix, so it is never hashed or committed.

    Examples
    --------
    >>> with replacing(Path("scores.csv")) as draft:
    ...     table.to_csv(draft)
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else None
    draft, lock = _new_draft(path, private=mode is not None)
    try:
        yield draft
        if mode is not None:
            with suppress(PermissionError):  # a USB stick has no modes
                draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        os.close(lock)


def _new_draft(path: Path, *, private: bool) -> tuple[Path, int]:
    stem = f".{path.name[:50]}."  # so that the draft of a long name is not over the limit of 255 bytes
    for other in path.parent.glob(f"{glob.escape(stem)}*partial"):
        with suppress(OSError), other.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            other.unlink()
    while True:
        draft = path.with_name(f"{stem}{secrets.token_hex(4)}.partial")
        lock = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
        with suppress(OSError):  # some network disks have no locks, and there no draft is deleted either
            fcntl.flock(lock, fcntl.LOCK_EX)
        if draft.exists():  # until it was locked, another writer could take it for a dead one
            return draft, lock
        os.close(lock)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process holds a lock on a folder, and hold it. A kill releases it too."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    """Delete a file or a folder if it is there. Of a link, only the link goes."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    """Write a whole file, or none."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    """Write a whole file in UTF-8, or none."""
    write_bytes(path, text.encode())


def write_json(path: Path, content: Any, *, sort_keys: bool = False) -> None:
    """Write a whole file of indented JSON, or none."""
    write_text(path, json.dumps(content, indent=2, sort_keys=sort_keys, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    """The content of a JSON file."""
    return json.loads(path.read_bytes())


def sha256(path: Path) -> str:
    """A file's SHA-256, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(settings: Any, *sources: Path) -> str:
    """A short digest of settings and of files."""
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for source in sources:
        digest.update(sha256(source).encode())
    return digest.hexdigest()[:16]


def scratch_folder(parent: Path, key: str) -> Path:
    """The folder for unfinished work with this key. Work left under any other key is deleted."""
    for stale in parent.glob("*"):
        if stale.name != key:
            remove(stale)
    return parent / key
