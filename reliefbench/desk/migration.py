"""Bringing a desk of an earlier format up to date. No other code knows those formats."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from reliefbench.desk.columns import guess_roles, origins_of


def migrate(connection: sqlite3.Connection, tables: Sequence[str]) -> None:
    """Turn format 1 into format 2, inside a transaction. `tables` are the statements that make the latter."""
    connection.execute("DROP INDEX messages_by_digest")
    connection.execute("ALTER TABLE messages RENAME TO old_messages")
    for statement in tables:
        connection.execute(statement)
    uploads = _values_of(connection, "upload")
    for key, rows in _by_upload(connection, uploads).items():
        _move_messages(connection, rows, uploads.get(key))
    connection.execute("DROP TABLE old_messages")

    codebooks = _values_of(connection, "codebook")
    for codebook in codebooks.values():
        for label in codebook["labels"]:
            if label["key"] == "safety":  # the built-in label for violence and abuse
                label["sensitive"] = True
    for number, value in (uploads | codebooks).items():
        connection.execute("UPDATE changes SET value = ? WHERE id = ?", [json.dumps(value), number])
    connection.execute("DELETE FROM files WHERE name = 'scores'")


def _values_of(connection: sqlite3.Connection, kind: str) -> dict[Any, Any]:
    rows = connection.execute("SELECT id, value FROM changes WHERE kind = ? ORDER BY id", [kind])
    return {number: json.loads(value) for number, value in rows}


def _by_upload(connection: sqlite3.Connection, uploads: dict[int, Any]) -> dict[int | str, list[Any]]:
    """The messages that each upload added, by its id, and the posted ones by their source.

    Format 1 kept only an upload's name and how many messages it added, which were the next of that name.
    """
    waiting: dict[str, list[int]] = defaultdict(list)
    for number, upload in reversed(uploads.items()):
        waiting[upload["file"]] += [number] * upload["added"]
        upload["sheets"] = []
    groups: dict[int | str, list[Any]] = defaultdict(list)
    for row in connection.execute("SELECT id, source, fields FROM old_messages ORDER BY id").fetchall():
        source = row[1]
        groups[waiting[source].pop() if waiting[source] else source].append(row)
    return groups


def _move_messages(connection: sqlite3.Connection, rows: list[Any], upload: dict[str, Any] | None) -> None:
    """Each message gets one row, under its own id."""
    ids = [number for number, _, _ in rows]
    fields = [json.loads(cells) for _, _, cells in rows]
    roles = guess_roles(fields)
    origins, is_ambiguous = origins_of(fields, roles)
    settings = [(*origin, number) for origin, number in zip(origins, ids, strict=True)]
    connection.executemany(
        "INSERT INTO messages (id, added, source, digest, text, fields, sender, time, place) "
        "SELECT id, added, source, digest, text, fields, ?, ?, ? FROM old_messages WHERE id = ?",
        settings,
    )
    connection.executemany(
        "INSERT INTO rows (id, message, poster, fields, sender, time, place) "
        "SELECT id, id, iif(?, source, NULL), fields, ?, ?, ? FROM old_messages WHERE id = ?",
        [(upload is None, *setting) for setting in settings],
    )
    if upload:
        text = upload.pop("text_columns")
        columns = list(dict.fromkeys(name for cells in fields for name in cells))
        has_gaps = ids[-1] - ids[0] >= len(ids)  # where messages were posted meanwhile
        sheet = {
            "name": "",
            "header": [*text, *columns],
            "columns": columns,
            "has_header": True,
            "text": text,
            "roles": roles,
            "needs_order": is_ambiguous,
            "runs": [[number, number] for number in ids] if has_gaps else [[ids[0], ids[-1]]],
        }
        upload["sheets"] = [sheet]
