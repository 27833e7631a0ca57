"""The rows that make up each message. The functions that take a database run inside `Database.writing`.

A message has a row for each form in which it arrived. A row is held by whoever posted it, and by each upload
that has it and is not taken back. A message is present while one of its rows is held, and shows those rows.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from reliefbench.desk.columns import Fields, Origin, column_key, role_of
from reliefbench.desk.database import PRESENT, WITHDRAWN, Database, as_json, now
from reliefbench.desk.sameness import value_of
from reliefbench.duplicates import text_digest

_NEW_ROW = "INSERT INTO rows (id, message, poster, fields, sender, time, place) VALUES (?, ?, ?, ?, ?, ?, ?)"


class Record(NamedTuple):
    """A row of a file or a posted record, before it is stored: its text, and its other columns."""

    text: str
    fields: dict[str, str]
    origin: Origin = Origin()

    def without(self, columns: Collection[str]) -> "Record":
        return self._replace(fields={name: cell for name, cell in self.fields.items() if name not in columns})


def add_messages(
    database: Database, records: Sequence[Record], source: str, poster: str | None = None
) -> tuple[range, list[int]]:
    """Store new messages. Return their ids, and those of their rows."""
    first = database.extent()[0] + 1
    ids = range(first, first + len(records))
    rows = [(number, as_json(each.fields), each.origin) for number, each in enumerate(records, first)]
    added = now()
    database.execute(
        "INSERT INTO messages (id, added, source, digest, text, fields, sender, time, place) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (number, added, source, text_digest(record.text), record.text, fields, *origin)
            for record, (number, fields, origin) in zip(records, rows, strict=True)
        ),
    )
    return ids, _insert_rows(database, rows, poster)


def add_rows(
    database: Database, records: dict[int, Record], poster: str | None = None, unchanged: Collection[int] = ()
) -> list[int]:
    """Give stored messages, by id, another row each unless they have it. Return those rows' ids.

    The `unchanged` messages gain no detail from theirs, which saves merging them while others wait to write.
    """
    query = "SELECT message, fields, id FROM rows WHERE message IN ?"
    stored = {(message, fields): row for message, fields, row in database.query_each(query, records)}
    rows = [(message, as_json(record.fields), record.origin) for message, record in records.items()]
    new = [row for row in rows if row[:2] not in stored]
    stored |= zip((row[:2] for row in new), _insert_rows(database, new, poster), strict=True)
    ids = [stored[row[:2]] for row in rows]
    if poster:
        database.execute("UPDATE rows SET poster = ? WHERE id = ?", ((poster, row) for row in ids))
    hold(database, ids)
    _work_out(database, [message for message, _, _ in new if message not in unchanged])
    return ids


def hold(database: Database, rows: Iterable[int], *, is_held: bool = True) -> None:
    """Hold some rows, or let go of those that no one posted."""
    condition = "NOT is_held" if is_held else "is_held AND poster IS NULL"
    changed = list(database.query_each(f"SELECT id, message FROM rows WHERE id IN ? AND {condition}", rows))
    database.execute("UPDATE rows SET is_held = ? WHERE id = ?", ((is_held, row) for row, _ in changed))
    _work_out(database, [message for _, message in changed])


def set_origins(database: Database, origins: dict[int, Origin]) -> None:
    """Say anew who sent some rows, by id, when and from where."""
    query = "SELECT id, message, sender, time, place FROM rows WHERE id IN ?"
    stored = database.query_each(query, origins)
    changed = [(row, message) for row, message, *origin in stored if tuple(origin) != origins[row]]
    statement = "UPDATE rows SET sender = ?, time = ?, place = ? WHERE id = ?"
    database.execute(statement, ((*origins[row], row) for row, _ in changed))
    _work_out(database, [message for _, message in changed])


def fields_of(database: Database, rows: Iterable[int]) -> dict[int, dict[str, str]]:
    found = database.query_each("SELECT id, fields FROM rows WHERE id IN ?", rows)
    return {row: json.loads(fields) for row, fields in found}


def adds_details(stored: Fields, row: Fields) -> bool:
    shown = set(stored.values())
    return any(cell.strip() and cell not in shown for cell in merged([stored, row]).values())


def merged(rows: Sequence[Fields]) -> dict[str, str]:
    """The cells of a message's rows, from its oldest row to its newest. No detail is dropped.

    >>> merged([{"village": "Nrth", "litres": "18.50"}, {"Village": "North", "litres": "18.5"}])
    {'village': 'North', 'litres': '18.50', 'village (earlier)': 'Nrth'}
    """
    fields = dict(rows[0])
    for row in rows[1:]:
        names = {column_key(name): name for name in fields}
        for spelling, cell in row.items():
            name = spelling if spelling in fields else names.get(column_key(spelling), spelling)
            old = fields.setdefault(name, "")
            if cell == old or not cell.strip() or value_of(cell).agrees_with(value_of(old)):
                continue
            if old.strip() and role_of(name) != "changing":
                earlier = f"{name} (earlier)"
                fields[earlier] = f"{fields[earlier]}; {old}" if earlier in fields else old
            fields[name] = cell
    return fields


def _insert_rows(database: Database, rows: list[tuple[int, str, Origin]], poster: str | None) -> list[int]:
    first = database.query("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence")[0][0]
    values = [
        (row, message, poster, fields, *origin) for row, (message, fields, origin) in enumerate(rows, first)
    ]
    database.execute(_NEW_ROW, values)
    return [value[0] for value in values]


def _work_out(database: Database, messages: list[int]) -> None:
    """Bring some messages in line with their rows. One that has no row held keeps what it showed."""
    if not messages:
        return
    held = defaultdict(list)
    query = "SELECT message, fields, sender, time, place FROM rows WHERE message IN ? AND is_held ORDER BY id"
    for message, *row in database.query_each(query, messages):
        held[message].append(row)
    revision = database.extent()[1] + 1
    database.execute(
        f"UPDATE messages SET state = {WITHDRAWN}, revision = ? WHERE id = ?",
        ((revision, message) for message in messages if message not in held),
    )
    database.execute(
        f"UPDATE messages SET state = {PRESENT}, fields = ?, sender = ?, time = ?, place = ?, revision = ? "
        "WHERE id = ?",
        ((*_shown(rows), revision, message) for message, rows in held.items()),
    )


def _shown(rows: list[list[str]]) -> Sequence[str]:
    """The fields and the origin of a message.

    A later row may have been through a spreadsheet, which spoils numbers and times, or may correct the place.
    """
    if len(rows) == 1:
        return rows[0]
    cells, senders, times, places = zip(*rows, strict=True)
    return (
        as_json(merged(list(map(json.loads, cells)))),
        next(filter(None, senders), ""),
        next(filter(None, times), times[0]),
        next(filter(None, reversed(places)), ""),
    )
