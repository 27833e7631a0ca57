"""Whole files or none, and the digests that tell one file from another."""

import glob
import hashlib
import json
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_DRAFT = ".partial"
_LOCK = ".lock.partial"


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft to write, which takes the place and the mode of `path` only once it is complete.

    Each writer has a draft of its own, and holds a lock beside it. A kill releases that lock, and the next
    writer then deletes the draft. Git and DVC ignore the suffix of both, so they are never committed.
    Close the draft before the block ends, since Windows cannot rename an open file. A `private` file can
    be read by its owner alone.
    """
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    stem = f".{path.name[:50]}."  # so that the draft of a long name is not over the limit of 255 bytes
    _delete_dead_drafts(path.parent, stem)
    mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else None
    if private:
        mode = 0o600
    draft = path.with_name(f"{stem}{secrets.token_hex(4)}{_DRAFT}")
    lock = FileLock(draft.with_suffix(_LOCK))
    try:
        with suppress(OSError):  # some network disks have no locks, and there no draft is deleted either
            lock.acquire()
        draft.touch(0o666 if mode is None else 0o600, exist_ok=False)
        yield draft
        if mode is not None:
            with suppress(PermissionError):  # a USB stick has no modes
                draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        lock.release()
        with suppress(OSError):  # Windows deletes it itself, or another writer is looking at it
            draft.with_suffix(_LOCK).unlink()


def _delete_dead_drafts(folder: Path, stem: str) -> None:
    from filelock import FileLock

    for lock in folder.glob(f"{glob.escape(stem)}*{_LOCK}"):
        with suppress(OSError):  # such as the time-out on a lock that a living writer holds
            with FileLock(lock, blocking=False):
                lock.with_name(lock.name.removesuffix(_LOCK) + _DRAFT).unlink(missing_ok=True)
            lock.unlink()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other command of this user holds a lock on a folder, and hold it. A kill releases it."""
    from filelock import FileLock

    # The lock is outside the folder, so that a dry run leaves nothing there.
    name = fingerprint([str(Path.home()), str(folder.resolve())])
    with FileLock(Path(tempfile.gettempdir(), f"reliefbench-{name}.lock")):
        yield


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
