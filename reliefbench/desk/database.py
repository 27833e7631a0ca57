"""The desk's file: an SQLite database that is whole whenever no write is under way.

docs/responders/desk-data.md describes the format. Every later release must open it, so a change to the
schema or to the meaning of a change needs a new `FORMAT_VERSION` and a step in migration.py.
"""

import datetime
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from reliefbench.desk.migration import migrate
from reliefbench.errors import ReliefbenchError
from reliefbench.store.files import replacing

FORMAT_VERSION = 2
COMMAND_LINE = "the command line"  # who made a change, if no one at the page did
PRESENT, WITHDRAWN, ERASED = range(3)
_APPLICATION_ID = int.from_bytes(b"RBdk")
_ORIGIN = "sender TEXT NOT NULL, time TEXT, place TEXT NOT NULL"
_SCHEMA = [
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    # A message's fields, origin and state are worked out from its rows, by holdings.py.
    f"""CREATE TABLE messages (
        id INTEGER PRIMARY KEY, added TEXT NOT NULL, source TEXT NOT NULL, digest INTEGER NOT NULL,
        text TEXT NOT NULL, fields TEXT NOT NULL, {_ORIGIN},
        state INTEGER NOT NULL DEFAULT {PRESENT}, revision INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX messages_by_digest ON messages (digest)",
    "CREATE INDEX messages_by_revision ON messages (revision)",
    # Uploads name their rows by id, so the id of an erased row is never used again.
    f"""CREATE TABLE rows (
        id INTEGER PRIMARY KEY AUTOINCREMENT, message INTEGER NOT NULL, poster TEXT,
        fields TEXT NOT NULL, {_ORIGIN}, is_held INTEGER NOT NULL DEFAULT 1)""",
    "CREATE INDEX rows_by_message ON rows (message)",
    "CREATE INDEX rows_by_poster ON rows (poster) WHERE poster IS NOT NULL",
    "CREATE TABLE fingerprints (text TEXT NOT NULL, message INTEGER NOT NULL, cells TEXT NOT NULL)",
    """CREATE TABLE IF NOT EXISTS changes (
        id INTEGER PRIMARY KEY, at TEXT NOT NULL, who TEXT NOT NULL, kind TEXT NOT NULL,
        messages TEXT NOT NULL, value TEXT NOT NULL, request TEXT UNIQUE)""",
    "CREATE INDEX changes_by_kind ON changes (kind)",
    "CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
]
_WAIT_SECONDS = 60
# No one can write while a query runs, so a long list is read in pieces.
_ROWS_PER_QUERY = 5_000
_NEW_CHANGE = "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)"
_MESSAGE = (
    "SELECT id, added, source, iif(text = '', id, digest), text, fields, sender, coalesce(time, ''), place, "
    f"state = {PRESENT} FROM messages"
)


class StorageError(ReliefbenchError):
    """The file cannot be read or written just now. Nothing of the failed write is in it."""


class Message(NamedTuple):
    """A stored message. The ids count from 1 with no gap, so a message's position is its id less 1.

    One with no text has a digest of its own. One that was taken back or erased is not present.
    """

    id: int
    added: str
    source: str
    digest: int
    text: str
    fields: dict[str, str]
    sender: str
    time: str
    place: str
    is_present: bool


@dataclass(frozen=True)
class Change:
    """Something that a person did to some messages, or to the desk. `value` depends on the `kind`.

    Erasure relies on one rule: only `messages` names messages, and no value holds a message's text.
    """

    id: int
    at: str
    who: str
    kind: str
    messages: list[int]
    value: Any


def create(path: Path, codebook: dict[str, Any], model: bytes | None) -> None:
    """Write a new desk, whole or not at all, that only its owner can read. `model` is a saved one."""
    for log_file in (Path(f"{path}-wal"), Path(f"{path}-journal")):
        if log_file.exists():  # SQLite would apply it to the new file
            raise ReliefbenchError(
                f"{path} is missing, but {log_file.name} is there, which is part of a desk of that name. "
                "Put the two files together again, or give the new desk another name."
            )
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        for statement in _SCHEMA:
            connection.execute(statement)
        connection.execute(_NEW_CHANGE, (now(), "", "codebook", "[]", as_json(codebook), None))
        if model:
            connection.execute("INSERT INTO files VALUES ('model', ?)", [model])
        content = connection.serialize()
    with replacing(path, private=True) as draft, draft.open("wb") as file:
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
        version = self._format_version()
        with suppress(OSError):  # a copy from a mail or a USB stick may be open to all
            path.chmod(0o600)
        if version < FORMAT_VERSION:
            self._migrate()

    def back_up(self, draft: Path) -> None:
        """Copy the desk, as it is between two writes, into an empty file."""
        self.query("VACUUM INTO ?", str(draft))

    def compact(self) -> None:
        """Write the file anew, so that nothing that was deleted lingers between its records."""
        with self._one_writer:
            self.query("VACUUM")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep out other writers, and store all the writes inside or none of them."""
        with self._one_writer, self._plain_errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def query(self, query: str, *parameters: object) -> list[Any]:
        with self._plain_errors():
            return self._connection.execute(query, parameters).fetchall()

    def query_each(self, query: str, numbers: Iterable[int], **named: str) -> Iterator[Any]:
        """The rows of a query whose one `?` stands for a list of numbers."""
        query = query.replace("?", "(SELECT value FROM json_each(:numbers))")
        numbers = list(dict.fromkeys(map(int, numbers)))
        for start in range(0, len(numbers), _ROWS_PER_QUERY):
            parameters = named | {"numbers": as_json(numbers[start : start + _ROWS_PER_QUERY])}
            with self._plain_errors():
                rows = self._connection.execute(query, parameters).fetchall()
            yield from rows

    def execute(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement for each row of parameters, inside `writing`."""
        self._connection.executemany(statement, rows)

    def add_change(
        self, who: str, kind: str, messages: Sequence[int], value: Any, request: str | None = None
    ) -> int:
        """Store a change, inside `writing`, and return its id. `request` lets a retry be recognised."""
        row = (now(), who, kind, as_json(messages), as_json(value), request)
        return self._connection.execute(_NEW_CHANGE, row).lastrowid or 0

    def put_file(self, name: str, content: bytes) -> None:
        """Store a file, inside `writing`."""
        self._connection.execute("REPLACE INTO files VALUES (?, ?)", [name, content])

    def file(self, name: str) -> bytes | None:
        rows = self.query("SELECT content FROM files WHERE name = ?", name)
        return rows[0][0] if rows else None

    def extent(self) -> tuple[int, int]:
        """The number of messages, and a number that grows whenever a stored one changes."""
        query = "SELECT (SELECT max(id) FROM messages), (SELECT max(revision) FROM messages)"
        count, revision = self.query(query)[0]
        return count or 0, revision or 0

    def messages(self, ids: Iterable[int]) -> dict[int, Message]:
        rows = self.query_each(f"{_MESSAGE} WHERE id IN ? ORDER BY id", ids)
        return {
            row[0]: Message._make([*row[:5], json.loads(row[5]), *row[6:9], bool(row[9])]) for row in rows
        }

    def cells(self, ids: Iterable[int], column: str) -> list[str]:
        """The cells of some messages in one of their other columns."""
        query = "SELECT (SELECT value FROM json_each(fields) WHERE key = :column) FROM messages WHERE id IN ?"
        return [cell or "" for (cell,) in self.query_each(f"{query} ORDER BY id", ids, column=column)]

    def column_names(self, ids: Iterable[int]) -> list[str]:
        """The names of the other columns of those that are present, in the order in which they appear."""
        query = "SELECT DISTINCT key FROM messages, json_each(fields) WHERE messages.id IN ?"
        return list(dict.fromkeys(name for (name,) in self.query_each(f"{query} AND state = {PRESENT}", ids)))

    def changes_after(self, last_id: int) -> list[Change]:
        return self._changes("id > ?", last_id)

    def changes_of_kind(self, *kinds: str) -> list[Change]:
        return self._changes("kind IN (SELECT value FROM json_each(?))", as_json(kinds))

    def last_erasure(self) -> int:
        """Its id, or 0. A model or scores from before it may have learnt from the erased messages."""
        return self.query("SELECT coalesce(max(id), 0) FROM changes WHERE kind = 'erase'")[0][0]

    def changes_of_request(self, request: str) -> list[int]:
        """The ids of the changes that were stored as "request/0", "request/1" and so on."""
        query = "SELECT id FROM changes WHERE request BETWEEN ? AND ? ORDER BY id"
        return [number for (number,) in self.query(query, f"{request}/0", f"{request}/9")]

    def _changes(self, condition: str, parameter: object) -> list[Change]:
        query = f"SELECT id, at, who, kind, messages, value FROM changes WHERE {condition} ORDER BY id"
        return [
            Change(number, at, who, kind, json.loads(messages), json.loads(value))
            for number, at, who, kind, messages, value in self.query(query, parameter)
        ]

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            address = f"{self.path.absolute().as_uri()}?mode=rw"  # so that a missing file is not made anew
            connection = sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("PRAGMA fullfsync = ON")  # without it, macOS leaves writes in the disk's cache
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA cache_spill = OFF")  # so that pages can be read during a long upload
            self._local.connection = connection
        return self._local.connection

    def _format_version(self) -> int:
        if self.query("PRAGMA application_id")[0][0] != _APPLICATION_ID:
            raise self._not_a_desk()
        version = self.query("PRAGMA user_version")[0][0]
        if version > FORMAT_VERSION:
            raise ReliefbenchError(
                f"{self.path} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
                "Install a newer reliefbench."
            )
        return version

    def _migrate(self) -> None:
        self.query("PRAGMA journal_mode = DELETE")  # which moves a write-ahead log into the file
        with self.writing():
            if self._format_version() < FORMAT_VERSION:  # another process may have been quicker
                migrate(self._connection, _SCHEMA)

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


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
