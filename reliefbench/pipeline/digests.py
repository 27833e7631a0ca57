"""Checksums of files and folders as DVC computes them, and a cache for slow look-ups."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from reliefbench.store.files import read_json, write_text


class Cache:
    """Values that are slow to compute, which `save` keeps in a JSON file that is safe to delete."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._saved: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self._saved = read_json(file)

    def get(self, key: str, compute: Callable[[], Any]) -> Any:
        """The value under a key, which must change whenever the value would."""
        if key not in self._used:
            self._used[key] = self._saved[key] if key in self._saved else compute()
        return self._used[key]

    def save(self) -> None:
        """Keep the values that were asked for, and forget the others."""
        if self._used != self._saved:
            with suppress(OSError):  # a workspace may be read-only
                write_text(self._file, json.dumps(self._used))


def file_md5(file: Path, cache: Cache | None = None) -> str:
    """A file's MD5. With a cache, the file is read again only after it has been written to."""

    def compute() -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()

    if cache is None:
        return compute()
    status = file.stat()
    return cache.get(f"{file} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", compute)


def text_md5(text: str) -> str:
    """The MD5 of a file that holds this text."""
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def folder_md5(files: Mapping[str, str]) -> str:
    """DVC's checksum of a folder, from the MD5 of each file by its path inside the folder."""
    listing = [{"md5": files[name], "relpath": name} for name in sorted(files)]
    return text_md5(json.dumps(listing)) + ".dir"


def md5_on_disk(path: Path, cache: Cache | None = None) -> str | None:
    """DVC's checksum of a file or folder, or None if it is not there."""
    if path.is_file():
        return file_md5(path, cache)
    if not path.is_dir():
        return None
    folder = Path(os.path.normpath(path.absolute()))
    files = _seen_by_dvc(folder)
    return folder_md5({file.relative_to(folder).as_posix(): file_md5(file, cache) for file in files})


def _seen_by_dvc(folder: Path) -> list[Path]:
    """A folder's files, less those that a .dvcignore in the workspace names."""
    files = []
    places = list(folder.parents)
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name not in (".dvc", ".git", ".hg")]
        places.append(Path(parent))
        files += [Path(parent, name) for name in names]
    for place in places:
        rules = place / ".dvcignore"
        if place.is_relative_to(Path.cwd()) and rules.is_file():
            ignored = GitIgnoreSpec.from_lines(rules.read_text("utf-8").splitlines())
            inside = [file for file in files if file.is_relative_to(place)]
            matches = {file for file in inside if ignored.match_file(file.relative_to(place))}
            files = [file for file in files if file not in matches]
    return [file for file in files if file.exists()]


def visible_files(path: Path) -> Iterator[Path]:
    """The file itself, or the files under a folder that are neither hidden nor in a hidden folder."""
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))
