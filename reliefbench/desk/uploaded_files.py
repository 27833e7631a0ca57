"""Reading the sheets of a file of messages, as a person chose or as their headers suggest."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import BaseModel

from reliefbench.desk.columns import Roles, column_key, guess_roles, origins_of, role_of
from reliefbench.desk.database import Database
from reliefbench.desk.holdings import Record
from reliefbench.desk.sameness import value_of
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.cells import as_text, folded, tidy, unguarded
from reliefbench.tables.sources import BrokenRecord, Cell, Source
from reliefbench.tables.structure import field as field_at
from reliefbench.tables.structure import field_paths
from reliefbench.tables.table import MissingColumn, Table, sheets_of

UPLOAD_MEGABYTES = 50
MOST_ROWS = 200_000
USUAL_TEXT_COLUMNS = ("text", "message")
_MOST_CHARACTERS = 200_000_000
_ROWS_SAMPLED = 50
# In the column "direction" of RapidPro, Twilio and other gateways.
_OUTGOING = ("out", "outgoing", "outbound")


class Choices(BaseModel):
    """What a person said about a sheet. What they left open is worked out from the file."""

    text: list[str] = []
    sender: str | None = None
    time: str | None = None
    place: str | None = None
    order: Literal["", "day-first", "month-first"] = ""
    has_header: bool | None = None
    is_left_out: bool = False


@dataclass
class Sheet:
    """One table of a file, as it was read.

    Attributes
    ----------
    name : The sheet's name, or "" if the file has only one.
    header : The names of its columns.
    has_header : Whether its first row gave those names.
    examples : A cell of each column and nested field. The one with the most words comes first.
    text : Its columns of messages. While there is none, it has no records.
    is_left_out : Whether a person said that it holds no messages.
    may_lack_header : Whether its first row could be a message, for all that the file shows.
    needs_order : Whether its dates could have the day or the month first.
    outgoing : How many of its rows the team's own service sent. They are no records.
    notes : What the person should hear about how it was read.
    """

    name: str
    header: list[str]
    has_header: bool
    examples: dict[str, str]
    text: list[str]
    is_left_out: bool
    may_lack_header: bool = False
    roles: Roles = field(default_factory=Roles)
    needs_order: bool = False
    outgoing: int = 0
    records: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def row_numbers(self) -> set[str]:
        """The columns that are 1, 2, 3 and so on, or the same from 0. The next export may number anew."""
        firsts = self.records[0].fields.items() if self.records else ()
        roles = ("id", "changing", "") if len(self.records) > 2 else ("id", "changing")  # or it may be chance
        return {
            name
            for name, first in firsts
            if first in ("0", "1")
            and role_of(name) in roles
            and all(
                row.fields.get(name) == str(number) for number, row in enumerate(self.records, int(first))
            )
        }


# The columns of messages and the roles that hold for the files with a header, by `layout_of`.
Layouts = Mapping[frozenset[str], tuple[list[str], Roles]]


def layout_of(header: Sequence[str]) -> frozenset[str]:
    """Files with the same columns come from one source."""
    return frozenset(map(column_key, header))


def model_columns(database: Database) -> list[str]:
    """The columns of messages that the desk's first model was made for."""
    ((value,),) = database.query("SELECT value FROM changes WHERE id = 1")
    return json.loads(value).get("text_columns", [])


def read_sheets(
    source: Source, for_all: Choices, by_sheet: Mapping[int, Choices], layouts: Layouts, likely: Sequence[str]
) -> list[Sheet]:
    """Every sheet of a file. The columns that are chosen for all of them must be in at least one."""
    parts = sheets_of(source)
    sheets = []
    missing = []
    for position, part in enumerate(parts):
        choices = by_sheet.get(position, for_all)
        try:
            table, text = _opened(part, choices, layouts, likely)
        except MissingColumn as error:
            missing.append(error)
            table, text = _opened(part, choices.model_copy(update={"text": []}), layouts, likely)
        name = (part.sheet or "") if len(parts) > 1 else ""
        sheets.append(_read(table, name, text, choices, layouts))
    if len(missing) == len(parts) and not by_sheet:
        raise missing[0]
    return sheets


def flat(record: dict[str, Cell]) -> dict[str, str]:
    """A record's cells as text. A field inside an object is named by its path, as in contact.phone."""
    if not any(isinstance(cell, dict | list) for cell in record.values()):
        return {name: unguarded(as_text(cell)) for name, cell in record.items()}
    cells = {".".join(path): field_at(record, path) for path in field_paths(record, ())}
    return {
        name: "" if isinstance(cell, list) and all(part is None for part in cell) else as_text(cell)
        for name, cell in cells.items()
        if not isinstance(cell, dict)
    }


def _opened(
    source: Source, choices: Choices, layouts: Layouts, likely: Sequence[str]
) -> tuple[Table, list[str]]:
    """A sheet's table, and its columns of messages if they are clear."""
    source = replace(source, has_header=choices.has_header is not False)
    usual = [*likely, *USUAL_TEXT_COLUMNS]
    earlier = [name for text, _ in layouts.values() for name in text]
    try:
        table = Table(source, choices.text, any_of=() if choices.text else [*usual, *earlier])
    except (MissingColumn, BrokenRecord) as error:
        if source.format is None and source.suffix == ".txt" and choices.text in ([], ["text"]):
            return Table(replace(source, format="lines", has_header=True), ["text"]), ["text"]
        if choices.text and all(re.fullmatch(r"column \d+", name) for name in choices.text):
            return Table(replace(source, has_header=False), choices.text), choices.text
        if choices.text or isinstance(error, BrokenRecord):
            raise
        table = Table(source)

    # No one names a column by a time or a phone number, so such a first row is a message like the others.
    is_like_data = any(value_of(name).role for name in table.header) and not any(map(table.has, usual))
    if choices.has_header is None and table.header_row and is_like_data:
        headless = Table(replace(source, has_header=False))
        return headless, [headless.header[table.position(name)] for name in choices.text]
    text, _ = layouts.get(layout_of(table.header), ([], None))
    named = choices.text or text or list(filter(table.has, likely))
    return table, named or list(filter(table.has, USUAL_TEXT_COLUMNS))[:1]


def _read(table: Table, name: str, text: list[str], choices: Choices, layouts: Layouts) -> Sheet:
    text = [] if choices.is_left_out else text
    sheet = Sheet(name, table.header, table.source.has_header, _examples(table), text, choices.is_left_out)
    sheet.may_lack_header = not sheet.has_header or bool(
        table.header_row and not any(map(table.has, USUAL_TEXT_COLUMNS))
    )
    if not text:
        return sheet
    rows = list(_records(table, text))
    directions = [column for column in table.header if column_key(column) == "direction"]
    records = [row for row in rows if not any(_is_outgoing(row.fields.get(each)) for each in directions)]
    fields = [record.fields for record in records]
    _, earlier_roles = layouts.get(layout_of(table.header), ([], None))
    chosen = choices.model_dump(include=set(Roles._fields), exclude_none=True)
    sheet.roles = (earlier_roles or guess_roles(fields))._replace(**chosen)
    origins, sheet.needs_order = origins_of(fields, sheet.roles)
    sheet.records = [Record(*record[:2], origin) for record, origin in zip(records, origins, strict=True)]
    sheet.outgoing = len(rows) - len(records)
    sheet.notes = list(table.notes)
    return sheet


def _is_outgoing(direction: str | None) -> bool:
    return folded(direction).partition("-")[0] in _OUTGOING


def _examples(table: Table) -> dict[str, str]:
    columns: list[list[Cell]] = [[] for _ in table.header]
    with suppress(ReliefbenchError, StopIteration):  # a fault matters only in a sheet that is read
        _, columns = next(table.chunks(_ROWS_SAMPLED))
    cells: dict[str, list[str]] = defaultdict(list)
    for name, column in zip(_distinct_names(table.header), columns, strict=True):
        for cell in column or [""]:
            for path, text in flat({name: cell}).items():
                cells[path].append(text)
    names = sorted(cells, key=lambda name: -len(" ".join(cells[name]).split()))
    return {name: max(cells[name], key=len)[:100] for name in names}


def _records(table: Table, text_columns: list[str]) -> Iterator[Record]:
    names = _distinct_names(table.header)
    text_keys = set(map(folded, text_columns))
    text_names = {name for name in names if folded(name) in text_keys}
    text_names.update(text_columns)
    count = 0
    characters = 0
    for numbers, columns in table.chunks():
        texts = table.messages(numbers, columns, text_columns)
        for text, cells in zip(texts, zip(*columns, strict=True), strict=True):
            fields = flat(dict(zip(names, cells, strict=True)))
            others = {name: cell for name, cell in fields.items() if name not in text_names}
            if len(text_keys) > 1:  # a second filled column of messages is not read, but must not be lost
                others = {name: cell for name, cell in fields.items() if name in others or cell not in text}
            characters += len(text) + sum(map(len, others.values()))
            yield Record(unguarded(text) if text.strip() else "", others)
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
