"""The desk's file: an SQLite database to which messages and changes are only ever added.

docs/desk-file.md describes the format. Every later release must open it, so a change to the schema or to
the meaning of a change needs a new `FORMAT_VERSION` and a migration.
"""

import datetime
import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from reliefbench.errors import ReliefbenchError
from reliefbench.store.files import replacing

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"RBdk")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    added TEXT NOT NULL,
    source TEXT NOT NULL,
    digest INTEGER NOT NULL,
    text TEXT NOT NULL,
    fields TEXT NOT NULL,
    posted_id TEXT
);
CREATE INDEX messages_by_digest ON messages (digest);
CREATE UNIQUE INDEX messages_by_posted_id ON messages (source, posted_id) WHERE posted_id IS NOT NULL;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    kind TEXT NOT NULL,
    messages TEXT NOT NULL,
    value TEXT NOT NULL,
    request TEXT UNIQUE
);
CREATE TABLE files (name TEXT PRIMARY KEY, content BLOB NOT NULL);
"""
_WAIT_SECONDS = 20

Kind = Literal["labels", "note", "done", "skip", "undo", "codebook", "upload"]


class StorageError(ReliefbenchError):
    """The file cannot be read or written just now. Nothing of the failed write is in it."""


class Record(NamedTuple):
    """A message that is not stored yet: its text, its other columns, and the id that it was posted with."""

    text: str
    fields: dict[str, str]
    posted_id: str | None = None


class Message(NamedTuple):
    """A stored message. The ids count from 1 with no gap, so a message's position is its id less 1."""

    id: int
    added: str
    source: str
    digest: int
    text: str
    fields: dict[str, str]


@dataclass(frozen=True)
class Change:
    """Something that a person did to some messages, or to the desk. `value` depends on the `kind`."""

    id: int
    at: str
    who: str
    kind: Kind
    messages: list[int]
    value: Any


def digest_of(text: str) -> int:
    """A number that only a message's exact copies share. Letter case and spacing do not count."""
    plain = " ".join(text.casefold().split())
    return int.from_bytes(hashlib.blake2b(plain.encode(), digest_size=8).digest(), signed=True)


def create(path: Path, codebook: dict[str, Any], model: bytes | None) -> None:
    """Write a new desk, whole or not at all, that only its owner can read.

    Parameters
    ----------
    path : A file that does not exist yet.
    codebook : The value of the first change.
    model : The content of the saved model to start from, or None to start from the codebook.
    """
    log_file = path.with_name(f"{path.name}-wal")
    if log_file.exists():  # SQLite would apply it to the new file
        raise ReliefbenchError(
            f"{path} is missing, but {log_file.name} is there, with the latest work of a desk of that name. "
            "Put the two files together again, or give the new desk another name."
        )
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.executescript(_SCHEMA)
        _insert_change(connection, "", "codebook", [], codebook, None)
        if model:
            connection.execute("INSERT INTO files VALUES ('model', ?)", [model])
        content = connection.serialize()
    with replacing(path) as draft, draft.open("wb") as file:
        os.fchmod(file.fileno(), 0o600)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


class Database:
    """An open desk, for any number of threads. A write is on the disk by the time that `writing` ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._one_writer = threading.Lock()  # SQLite's own waiting sleeps for far longer than a write takes
        if not path.is_file():
            raise ReliefbenchError(f"{path}: there is no such desk. Check the name.")
        with self._plain_errors():
            self._require_known_format()
            self._connection.execute("PRAGMA journal_mode = WAL")
        for suffix in ("", "-wal", "-shm"):  # a copy from a mail or a USB stick may be open to all
            with suppress(OSError):
                Path(f"{path}{suffix}").chmod(0o600)

    def close(self) -> None:
        """Move the latest writes from SQLite's log into the file, so that the file alone is the desk."""
        with self._plain_errors():
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self._connection.close()
        del self._local.connection

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep out other writers, and store all the writes inside or none of them."""
        with self._one_writer, self._plain_errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def add_messages(self, records: Iterable[Record], source: str) -> list[int]:
        """Store messages, inside `writing`, and return their ids."""
        added = _now()
        rows = [
            (added, source, digest_of(text), text, _as_json(fields), posted_id)
            for text, fields, posted_id in records
        ]
        first_id = self.message_count() + 1
        self._connection.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
        return list(range(first_id, first_id + len(rows)))

    def add_change(
        self, who: str, kind: Kind, messages: Sequence[int], value: Any, request: str | None = None
    ) -> int:
        """Store a change, inside `writing`, and return its id. `request` lets a retry be recognised."""
        return _insert_change(self._connection, who, kind, messages, value, request)

    def put_file(self, name: str, content: bytes) -> None:
        """Store a file, inside `writing`."""
        self._connection.execute("REPLACE INTO files VALUES (?, ?)", [name, content])

    def file(self, name: str) -> bytes | None:
        rows = self._query("SELECT content FROM files WHERE name = ?", name)
        return rows[0][0] if rows else None

    def message_count(self) -> int:
        return self._query("SELECT coalesce(max(id), 0) FROM messages")[0][0]

    def messages_after(self, last_id: int, count: int) -> list[Message]:
        return self._messages("id > ? AND id <= ?", last_id, last_id + count)

    def messages(self, ids: Iterable[int]) -> dict[int, Message]:
        found = self._messages("id IN (SELECT value FROM json_each(?))", _as_json(list(map(int, ids))))
        return {message.id: message for message in found}

    def messages_with_digests(self, digests: Iterable[int]) -> list[Message]:
        return self._messages("digest IN (SELECT value FROM json_each(?))", _as_json(list(digests)))

    def message_posted_as(self, source: str, posted_id: str) -> Message | None:
        return next(iter(self._messages("source = ? AND posted_id = ?", source, posted_id)), None)

    def digests_after(self, last_id: int) -> list[int]:
        rows = self._query("SELECT digest FROM messages WHERE id > ? ORDER BY id", last_id)
        return [digest for (digest,) in rows]

    def cells_after(self, last_id: int, column: str) -> list[str]:
        """The cells of the later messages in one of their other columns."""
        cell = "SELECT value FROM json_each(fields) WHERE key = ?"
        rows = self._query(f"SELECT ({cell}) FROM messages WHERE id > ? ORDER BY id", column, last_id)
        return [value or "" for (value,) in rows]

    def column_names(self) -> list[str]:
        """The names of the messages' other columns, in the order in which they first appeared."""
        return [name for (name,) in self._query("SELECT DISTINCT key FROM messages, json_each(fields)")]

    def days_added_after(self, last_id: int) -> list[str]:
        """The days, by this computer's clock, on which the later messages were added."""
        rows = self._query("SELECT date(added, 'localtime') FROM messages WHERE id > ? ORDER BY id", last_id)
        return [day for (day,) in rows]

    def changes_after(self, last_id: int) -> list[Change]:
        query = "SELECT id, at, who, kind, messages, value FROM changes WHERE id > ? ORDER BY id"
        return [
            Change(number, at, who, kind, json.loads(messages), json.loads(value))
            for number, at, who, kind, messages, value in self._query(query, last_id)
        ]

    def change_of_request(self, request: str) -> int | None:
        rows = self._query("SELECT id FROM changes WHERE request = ?", request)
        return rows[0][0] if rows else None

    def _messages(self, condition: str, *parameters: object) -> list[Message]:
        query = f"SELECT id, added, source, digest, text, fields FROM messages WHERE {condition} ORDER BY id"
        return [Message._make([*row[:-1], json.loads(row[-1])]) for row in self._query(query, *parameters)]

    def _query(self, query: str, *parameters: object) -> list[Any]:
        with self._plain_errors():
            return self._connection.execute(query, parameters).fetchall()

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            address = f"{self.path.absolute().as_uri()}?mode=rw"  # so that a missing file is not made anew
            connection = sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # without it, macOS leaves writes in the disk's cache
            self._local.connection = connection
        return self._local.connection

    def _require_known_format(self) -> None:
        if self._query("PRAGMA application_id")[0][0] != _APPLICATION_ID:
            raise self._not_a_desk()
        version = self._query("PRAGMA user_version")[0][0]
        if version > FORMAT_VERSION:
            raise ReliefbenchError(
                f"{self.path} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
                "Install a newer reliefbench."
            )

    def _not_a_desk(self) -> ReliefbenchError:
        return ReliefbenchError(
            f"{self.path} is not a desk, and was left as it is. Name a new file for the desk, as in "
            "`reliefbench desk flood.db --inbox inbox.xlsx`."
        )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = error.sqlite_errorname
            if code == "SQLITE_NOTADB":
                raise self._not_a_desk() from None
            if code.startswith("SQLITE_CORRUPT"):
                raise StorageError(f"{self.path} is damaged ({error}). Go back to a copy of it.") from None
            if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise StorageError(
                    f"The disk that holds {self.path.name} is full, or cannot be written ({error}). "
                    "All earlier work is safe. Make room on that disk, and try again."
                ) from None
            raise StorageError(
                f"{self.path} cannot be used just now ({error}). Check that the file and its folder can be "
                "written and that no other program has it open, and try again."
            ) from None


def _insert_change(
    connection: sqlite3.Connection,
    who: str,
    kind: Kind,
    messages: Sequence[int],
    value: Any,
    request: str | None,
) -> int:
    row = (_now(), who, kind, _as_json(messages), _as_json(value), request)
    return connection.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
