"""New messages, from an uploaded export or from posted records, and telling which are known already.

Losing a message is worse than showing one twice. So a row of a file is a stored message only if their
texts agree, and so do their ids or, without an id, all their other columns.
"""

import datetime
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from reliefbench.desk.columns import column_key, role_of
from reliefbench.desk.database import Database, Message, Record, digest_of
from reliefbench.errors import ReliefbenchError, first_few, quoted
from reliefbench.tables.cells import as_text, folded, tidy, unguarded
from reliefbench.tables.sources import MAX_CHARACTERS, BrokenRecord, Cell, Source
from reliefbench.tables.structure import field, field_paths, flattened
from reliefbench.tables.table import MissingColumn, Table

ID_COLUMNS = ("uuid", "messageid", "id")
UPLOAD_MEGABYTES = 50
MOST_ROWS = 200_000
MOST_RECORDS = 500
_MOST_CHARACTERS = 200_000_000
_ROWS_PER_WRITE = 500
_USUAL_TEXT_COLUMNS = ("text", "message")


class UnclearColumn(ReliefbenchError):
    """A file's column of messages is not known. `examples` has a cell of each column, the longest first."""

    def __init__(self, message: str, examples: dict[str, str]) -> None:
        super().__init__(message, examples)
        self.examples = examples

    def __str__(self) -> str:
        return self.args[0]


@dataclass(frozen=True)
class Upload:
    """What became of a file's rows. `text_columns` held its messages."""

    file: str
    text_columns: list[str]
    added: int
    known: int
    empty: int

    def __str__(self) -> str:
        sentences = [f"{self.file}: added {self.added:,} new {'message' if self.added == 1 else 'messages'}."]
        if self.known:
            sentences.append(f"{self.known:,} {'was' if self.known == 1 else 'were'} here already.")
        if self.empty:
            rows = "1 row has" if self.empty == 1 else f"{self.empty:,} rows have"
            sentences.append(f"{rows} no text in the column {quoted(self.text_columns[0])}.")
        return " ".join(sentences)


class Posted(NamedTuple):
    """The stored message that a posted record is. `note` is the change that holds its text, if it differs."""

    number: int
    text: str
    is_new: bool
    note: int | None = None


def add_file(database: Database, source: Source, named: Sequence[str], likely: Sequence[str]) -> Upload:
    """Store the rows of a table that the desk does not have yet. A file with a fault adds nothing.

    Parameters
    ----------
    database : The desk.
    source : The table, in any format.
    named : The columns of messages, of which each row's first filled one is read.
    likely : If none is named, the names to look for before the usual ones.
    """
    table, text_columns = _opened(source, named, likely)
    rows = list(_records(table, text_columns))
    records = [record for record in rows if record.text.strip()]
    last_id = database.message_count()
    known = _known_in_file(records, database.messages_with_digests(digest_of(row.text) for row in records))
    new = [record for position, record in enumerate(records) if position not in known]
    added = _store(database, new, str(source), last_id)
    return Upload(str(source), text_columns, added, len(records) - added, len(rows) - len(records))


def _store(database: Database, records: Sequence[Record], source: str, last_id: int) -> int:
    """Store a file's records a few at a time, and count them. Some may have been posted since `last_id`."""
    added = 0
    posted: dict[int, list[Message]] = defaultdict(list)  # by the digest of the text
    for start in range(0, len(records), _ROWS_PER_WRITE):
        with database.writing():
            for message in database.messages_after(last_id, database.message_count() - last_id):
                posted[message.digest].append(message)
            still_new = [
                record
                for record in records[start : start + _ROWS_PER_WRITE]
                if not any(_has_same_id(record, copy) for copy in posted.get(digest_of(record.text), ()))
            ]
            added += len(database.add_messages(still_new, source))
            last_id = database.message_count()
        time.sleep(0.02)  # so that people's saves get their turn
    return added


def read_posted(content: Cell, named: Sequence[str], likely: Sequence[str]) -> list[Record]:
    """The records in the JSON of a request. `named` and `likely` are as in `add_file`."""
    items = content if isinstance(content, list) else [content]
    if len(items) > MOST_RECORDS:
        raise ReliefbenchError(f"Found {len(items):,} records, over the limit of {MOST_RECORDS} a request.")
    names = named or [*likely, *_USUAL_TEXT_COLUMNS]
    return [_posted_record(item, names, f"Record {number}") for number, item in enumerate(items, 1)]


def add_posted(database: Database, records: Sequence[Record], source: str) -> list[Posted]:
    """Store the records that are not known by their id.

    If a known one has another text, that text becomes a note on the stored message, so the team sees it.
    """
    results = []
    with database.writing():
        for record in records:
            known = _known_by_id(database, record, source)
            if known is None:
                results.append(Posted(database.add_messages([record], source)[0], record.text, is_new=True))
                continue
            digest = digest_of(record.text)
            request = f"text {digest} of message {known.id}"
            note = database.change_of_request(request)
            if digest != known.digest and note is None:
                wording = f"Sent again as: {record.text}"
                note = database.add_change(source, "note", [known.id], wording, request)
            results.append(Posted(known.id, known.text, is_new=False, note=note))
    return results


def _known_by_id(database: Database, record: Record, source: str) -> Message | None:
    """Another source, such as an uploaded file, has ids of its own. There the text must agree too."""
    if record.posted_id is None:
        return None
    copies = database.messages_with_digests([digest_of(record.text)])
    same_elsewhere = next((copy for copy in copies if _has_same_id(record, copy)), None)
    return database.message_posted_as(source, record.posted_id) or same_elsewhere


def _id_in(fields: dict[str, str]) -> str | None:
    """The id that a record's sender gave it, if any."""
    cells = {column_key(name): cell for name, cell in fields.items()}
    return next((cells[column] for column in ID_COLUMNS if cells.get(column, "").strip()), None)


def _opened(source: Source, named: Sequence[str], likely: Sequence[str]) -> tuple[Table, list[str]]:
    if named:
        return Table(source, named), list(named)
    try:
        table = Table(source, any_of=list(dict.fromkeys([*likely, *_USUAL_TEXT_COLUMNS])))
    except (MissingColumn, BrokenRecord) as error:
        if source.format is None and source.path.suffix.lower() == ".txt":
            return _opened(replace(source, format="lines"), ["text"], ())
        if isinstance(error, BrokenRecord):
            raise
        examples = _examples(Table(source))
        raise UnclearColumn(
            f"{source}: it is not clear which column holds the messages. Name it with --text. "
            f"The columns with the longest texts are {first_few(map(quoted, examples))}.",
            examples,
        ) from None
    return table, [name for name in dict.fromkeys(likely) if table.has(name)] or [table.found]


def _examples(table: Table) -> dict[str, str]:
    """The likeliest column of messages is the one with the most words."""
    _, columns = next(table.chunks(50), ([], [[] for _ in table.header]))
    cells: dict[str, list[str]] = defaultdict(list)
    for name, column in zip(table.header, columns, strict=True):
        for cell in column:
            for path, text in _flat({name: cell}).items():
                cells[path].append(text)
    names = sorted(filter(str.strip, cells), key=lambda name: -len(" ".join(cells[name]).split()))
    return {name: max(cells[name], key=len)[:100] for name in names}


def _records(table: Table, text_columns: list[str]) -> Iterator[Record]:
    names = _distinct_names(table.header)
    text_keys = set(map(folded, text_columns))
    count = 0
    characters = 0
    for numbers, columns in table.chunks(_ROWS_PER_WRITE):
        texts = table.messages(numbers, columns, text_columns)
        for text, cells in zip(texts, zip(*columns, strict=True), strict=True):
            fields = _flat(dict(zip(names, cells, strict=True)))
            others = {name: cell for name, cell in fields.items() if folded(name) not in text_keys}
            if len(text_keys) > 1:  # a second filled column of messages is not read, but must not be lost
                others = {name: cell for name, cell in fields.items() if name in others or cell not in text}
            characters += len(text) + sum(map(len, others.values()))
            yield Record(unguarded(text), others)
        count += len(numbers)
        if count > MOST_ROWS or characters > _MOST_CHARACTERS:
            raise ReliefbenchError(
                f"{table.source} is over the limit of {MOST_ROWS:,} rows or {_MOST_CHARACTERS:,} characters. "
                "Export a shorter period."
            )


def _distinct_names(header: Sequence[str]) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(map(tidy, header), 1):
        names.append(name if name and name not in names else f"{name} (column {number})".strip())
    return names


def _flat(record: dict[str, Cell]) -> dict[str, str]:
    """A record's cells as text. A field inside an object is named by its path, as in contact.phone."""
    if not any(isinstance(cell, dict) for cell in record.values()):
        return {name: unguarded(as_text(cell)) for name, cell in record.items()}
    cells = {".".join(path): field(record, path) for path in field_paths(record, ())}
    return {name: as_text(cell) for name, cell in cells.items() if not isinstance(cell, dict)}


def _posted_record(item: Cell, names: Sequence[str], place: str) -> Record:
    if not isinstance(item, dict):
        raise ReliefbenchError(
            f'{place}: found {quoted(item)}, expected an object such as {{"text": "..."}}.'
        )
    fields = _flat(item)
    # KoboToolbox puts a question's group before its name, as in report/message.
    by_last_part = {folded(re.split(r"[./]", name)[-1]): name for name in reversed(fields)}
    by_name = by_last_part | {folded(name): name for name in fields}
    for column in (by_name[folded(name)] for name in names if folded(name) in by_name):
        text = fields[column]
        if isinstance(item.get(column), list):
            text = flattened(item[column]) or ""
        if len(text) > MAX_CHARACTERS:
            raise ReliefbenchError(f"{place}: the text is over the limit of {MAX_CHARACTERS:,} characters.")
        if text.strip():
            del fields[column]
            return Record(text, fields, _id_in(fields))
    raise ReliefbenchError(
        f"{place} has no text in {' or '.join(map(quoted, dict.fromkeys(names)))}, so nothing was stored. "
        f"Its fields are {first_few(map(quoted, fields)) or 'none'}. Name the right one by adding "
        "?text=FIELD to the address."
    )


def _has_same_id(record: Record, message: Message) -> bool:
    ours = _comparable(record.fields)
    theirs = _comparable(message.fields)
    shared = [column for column in ID_COLUMNS if ours.get(column) and theirs.get(column)]
    return bool(shared) and ours[shared[0]] == theirs[shared[0]]


def _known_in_file(records: Sequence[Record], copies: Sequence[Message]) -> set[int]:
    """The positions of the records that are stored already.

    A stored message accounts for one record only, so two people who sent the same words stay two.
    """
    if not copies:
        return set()
    ours = [_comparable(record.fields) for record in records]
    digests = [digest_of(record.text) for record in records]
    columns = {name for cells in ours for name in cells}
    row_numbers = {name for name in columns if _counts_rows([cells.get(name, "") for cells in ours])}

    by_columns: dict[frozenset[str], dict[int, tuple[int, dict[str, str]]]] = defaultdict(dict)
    for message in copies:
        cells = _comparable(message.fields)
        by_columns[frozenset(cells)][message.id] = (message.digest, cells)

    known: set[int] = set()
    for their_columns, unmatched in by_columns.items():
        for comparison in _comparisons(columns, set(their_columns), row_numbers):
            waiting = defaultdict(list)
            for number, (digest, cells) in unmatched.items():
                if not comparison.id_column or cells[comparison.id_column]:
                    waiting[digest, comparison.cells_of(cells)].append(number)
            for position, (digest, cells) in enumerate(zip(digests, ours, strict=True)):
                matches = waiting.get((digest, comparison.cells_of(cells)))
                if matches and position not in known:
                    del unmatched[matches.pop()]
                    known.add(position)
    return known


class _Comparison(NamedTuple):
    """The columns in which two records with one text must agree to be the same message."""

    id_column: str
    other_columns: list[str]

    def cells_of(self, cells: dict[str, str]) -> tuple[str, ...]:
        return tuple(cells.get(column, "") for column in [self.id_column, *self.other_columns])


def _comparisons(ours: set[str], theirs: set[str], row_numbers: set[str]) -> Iterator[_Comparison]:
    shared = ours & theirs
    id_column = next((column for column in ID_COLUMNS if column in shared), "")
    if id_column in row_numbers:  # the next export may give this number to someone else
        identifying = [name for name in shared if role_of(name) in ("sender", "time", "place")]
        yield _Comparison(id_column, sorted(identifying))
    elif id_column:
        yield _Comparison(id_column, [])

    lasting = {name for name in ours | theirs if role_of(name) != "changing"} - row_numbers
    has_all_of_one = lasting & ours <= theirs or lasting & theirs <= ours
    has_only_texts = not lasting and not id_column
    if has_only_texts or (has_all_of_one and lasting & shared):
        yield _Comparison("", sorted(lasting & shared))


def _counts_rows(cells: list[str]) -> bool:
    """Whether a column is 1, 2, 3 and so on, or the same from 0."""
    first = 1 if cells[0] == "1" else 0
    return all(cell == str(number) for number, cell in enumerate(cells, first))


def _comparable(fields: dict[str, str]) -> dict[str, str]:
    return {column_key(name): _plain_cell(cell) for name, cell in fields.items()}


def _plain_cell(cell: str) -> str:
    """What a cell has in common in a CSV file and in a workbook, where it may be a date or a number."""
    if cell[4:5] == "-":
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(cell.strip()).isoformat()
    return cell.strip().removeprefix("+")
