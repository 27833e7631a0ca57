"""A table: a file's header, and the rows under it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from reliefbench.errors import ReliefbenchError, first_few, log, nearest, quoted
from reliefbench.tables.advice import NeedsSetting, option
from reliefbench.tables.cells import as_text, tidy
from reliefbench.tables.headers import key, likeliest_headers
from reliefbench.tables.sources import MAX_CHARACTERS, Cell, Records, Source
from reliefbench.tables.structure import Nested, field, field_paths, flattened, parsed

CHUNK_CHARACTERS = 20_000_000
# Where files were joined byte for byte, a BOM comes before the header, and hides its quotation marks.
_AROUND_A_NAME = ' \ufeff"'

Columns = Sequence[list[Cell]]


class MissingColumn(NeedsSetting):
    """A table lacks a column. `found` says whether it has at least half of the wanted ones."""

    found = False


class Table:
    """A file in any format that is read, as a header and rows.

    The header is the row that names the columns asked for, in any letter case. That also settles the
    separator of a CSV file, the sheet of a workbook and the file in a zip.

    Args:
        source: The file.
        wanted: The names of columns that it must have.
        any_of: Names of which it must have one, the likeliest first.

    Attributes:
        header: The names of the columns.
        found: The first of `any_of` that the table has.
        types: The Arrow type of each column, in Parquet.
        sheet: The name of the sheet that is read, if the file has sheets.
        header_row: The header's number, or 0 where the format names the columns.
        notes: What was left out or is odd. Each is logged too, and all are known once the rows are read.
    """

    def __init__(self, source: Source, wanted: Sequence[str] = (), any_of: Sequence[str] = ()) -> None:
        headers = likeliest_headers(source, wanted, any_of)
        if not headers:
            raise MissingColumn(f"{source} is empty.", "")
        self._header = max(headers, key=lambda header: header.merit(wanted, any_of))
        self._reading = self._header.reading
        self.source = self._header.source
        self.header = [str(name) for name in self._header.names if not isinstance(name, Nested)]
        self.types = self._reading.types
        self.sheet = self._reading.sheet
        self.header_row = self._header.row
        self.notes: list[str] = []
        self.found = next(filter(self.has, any_of), "")
        merit = self._header.merit(wanted, any_of)
        try:
            for name in wanted:
                self._positions(name)
        except MissingColumn as error:
            error.found = 2 * merit[0] >= len(wanted)
            raise
        if any_of and not self.found:
            problem = f"{self.source} has no column {' or '.join(map(quoted, any_of))}."
            raise MissingColumn(problem, "", "text", self.header)
        equals = sorted(header.reading.sheet for header in headers if header.merit(wanted, any_of) == merit)
        if len(equals) > 1:
            problem = f"{source} holds several tables with these columns: {first_few(equals)}."
            raise NeedsSetting(problem, f"Choose one with {option('sheet')}.", "sheet", equals)
        unread = first_few(quoted(header.reading.sheet) for header in headers if header is not self._header)
        if unread:
            note = f"{source}: only {quoted(self.sheet)} is read. Left out, without its columns: {unread}."
            self._reading.notes.append(note)

    def has(self, name: str) -> bool:
        """Whether a column or a nested field has this name."""
        return key(name) in self._header.positions

    def position(self, name: str) -> int:
        """The position of the only column of this name. That of a nested field lies beyond the header."""
        positions = self._positions(name)
        if len(positions) > 1:
            raise ReliefbenchError(
                f"{self.source}: columns {positions[0] + 1} and {positions[1] + 1} are both {quoted(name)}. "
                "Rename one."
            )
        return positions[0]

    def chunks(
        self, size: int = 4096, characters: int = CHUNK_CHARACTERS
    ) -> Iterator[tuple[list[int], list[list[Cell]]]]:
        """The rows' numbers and a list of cells for each column, some rows at a time.

        A chunk ends at `size` rows, or with the row that takes its cells to this many `characters`.
        """
        records = self._data_records()
        width = len(self.header)
        while True:
            numbers: list[int] = []
            cells: list[Cell] = []  # flat, since a list for each row keeps the garbage collector busy
            length = 0
            for number, row in islice(records, size):
                numbers.append(number)
                cells += row
                length += sum(map(len, map(str, row)))
                if length >= characters:
                    break
            for note in self._reading.notes:
                self._log_once(note)
            if not numbers:
                return
            yield numbers, [cells[position::width] for position in range(width)]

    def rows(self) -> Records:
        """Each row, as wide as the header, with its number as a spreadsheet shows it."""
        for numbers, columns in self.chunks():
            yield from zip(numbers, map(list, zip(*columns, strict=True)), strict=True)

    def texts(self, numbers: Sequence[int], columns: Columns, position: int) -> list[str]:
        """The cells of a chunk at a `position`, as text. A list or an object is spelt in JSON."""
        texts = self._cells(columns, position)
        if set(map(type, texts)) != {str}:
            texts = list(map(as_text, texts))
        self._require_short(numbers, texts, position)
        return texts

    def messages(self, numbers: Sequence[int], columns: Columns, names: Sequence[str]) -> list[str]:
        """The message of each row of a chunk: the first filled cell among the columns of these names.

        Several columns may have one name. A list or an object is flattened to its text, or refused.
        """
        messages = [""] * len(numbers)
        for position in (position for name in names for position in self._positions(name)):
            for index, cell in enumerate(self._cells(columns, position)):
                if not messages[index].strip():
                    is_plain = type(cell) is str and "[" not in cell and "{" not in cell  # this saves a call
                    messages[index] = cell if is_plain else self._message(cell, numbers[index], position)
            self._require_short(numbers, messages, position)
        return messages

    def _positions(self, name: str) -> list[int]:
        if not self.has(name):
            names = list(filter(None, map(tidy, self._header.names)))
            problem = f"{self.source} has no column {quoted(name)}."
            raise MissingColumn(problem, nearest(name, names), "text", names)
        positions = self._header.positions[key(name)]
        # A column that is really named data.text hides the field of that path.
        return [position for position in positions if position < len(self.header)] or positions[:1]

    def _cells(self, columns: Columns, position: int) -> list[Cell]:
        name = self._header.names[position]
        if not isinstance(name, Nested):
            return columns[position]
        return [field(cell, name.path[1:]) for cell in columns[self.header.index(name.path[0])]]

    def _message(self, cell: Cell, number: int, position: int) -> str:
        value = cell if self._reading.is_chat else parsed(cell)
        if isinstance(value, bytes):  # older writers of Parquet do not mark their texts as such
            return value.decode(errors="replace")
        if not isinstance(value, list | dict):
            return as_text(value)
        message = flattened(value)
        if message is not None:
            return message
        name = self._header.names[position]
        paths = [path for path in field_paths(value, (name,)) if isinstance(field(value, path[1:]), str)]
        paths.sort(key=lambda path: len(field(value, path[1:])), reverse=True)
        fields = [".".join(path) for path in paths if self.has(".".join(path))]
        way_out = "Export the messages as plain text, in a column of their own."
        if fields:
            way_out = f"Name the field that holds the message, as in {option('text', quoted(fields[0]))}."
        problem = (
            f"{self.source}, row {number}, column {quoted(name)}: found {quoted(as_text(cell))}, "
            "which is nested data and not a message."
        )
        raise NeedsSetting(problem, way_out, "text", fields)

    def _require_short(self, numbers: Sequence[int], texts: list[str], position: int) -> None:
        longest = max(texts, key=len, default="")
        if len(longest) > MAX_CHARACTERS:
            raise ReliefbenchError(
                f"{self.source}, row {numbers[texts.index(longest)]}, column "
                f"{quoted(self._header.names[position])}: the text has {len(longest):,} characters, "
                f"over the limit of {MAX_CHARACTERS:,}. Shorten it."
            )

    def _data_records(self) -> Records:
        """The rows under the header, without empty rows and repeats of the header."""
        hxl_rows = dict(self._header.hxl_rows())
        if hxl_rows:
            self._log_once(f"{self.source}, row {first_few(hxl_rows)}: read as a header's HXL tags or names.")
        width = len(self.header)
        # A look at one cell clears nearly every row of being empty, a header or HXL tags.
        probe = next(position for position, name in enumerate(self.header) if key(name))
        other_rows = [[""], self.header, *hxl_rows.values()]
        suspects = {as_text(cell).strip(_AROUND_A_NAME).casefold() for cells in other_rows for cell in cells}
        repeats = []
        rows_above = 0
        for number, cells in self._reading:
            probed = cells[probe] if probe < len(cells) else ""
            is_suspect = as_text(probed).strip().strip(_AROUND_A_NAME).casefold() in suspects
            if is_suspect and (
                not any(as_text(cell).strip() for cell in cells) or cells in hxl_rows.values()
            ):
                continue
            if number <= self.header_row:
                rows_above += number < self.header_row
            elif is_suspect and probed and self._repeats_header(number, cells):
                repeats.append(number)
            else:
                yield number, cells if len(cells) == width else self._fitted(number, cells)
        if rows_above > 1:  # more than a title
            self._log_once(
                f"{self.source}: row {self._header.row} is read as the header, and the {rows_above} rows "
                "above it are left out."
            )
        if repeats:
            self._log_once(f"{self.source}: left out the repeats of the header in row {first_few(repeats)}.")

    def _repeats_header(self, number: int, cells: list[Cell]) -> bool:
        """Whether a row is the header again, as where exports were pasted together."""
        if len(self.header) == 1:  # any other spelling is more likely to be a message
            return self._header.row > 0 and as_text(cells[0]).lstrip("\ufeff") == self.header[0]
        names = _names_by_position(self.header)
        names_here = _names_by_position(cells)
        if names_here != names and len(names) > 1 and set(names.values()) <= set(names_here.values()):
            raise ReliefbenchError(
                f"{self.source}, row {number}: a second header starts here, and its columns differ from "
                "the first one's or are in another order. Save each table as a file of its own."
            )
        return names_here == names

    def _fitted(self, number: int, cells: list[Cell]) -> list[Cell]:
        """A row as wide as the header."""
        width = len(self.header)
        surplus = [cell for cell in cells[width:] if tidy(cell)]
        if surplus:
            raise ReliefbenchError(
                f"{self.source}, row {number}: found {quoted(surplus[0])} beyond the header's {width} "
                "columns. Give that column a name or, if a text holds the separator, put it in quotation "
                "marks."
            )
        return cells[:width] + [""] * (width - len(cells))

    def _log_once(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)
            log.warning("%s", note)


def sheets_of(source: Source) -> list[Source]:
    """A source for each sheet, file in a zip or array in a JSON object that is not empty."""
    sheets = [header.reading.sheet for header in likeliest_headers(source, (), ())]
    return [replace(source, sheet=sheet) for sheet in sheets if sheet] or [source]


def _names_by_position(cells: Sequence[Cell]) -> dict[int, str]:
    keys = (key(as_text(cell).strip(_AROUND_A_NAME)) for cell in cells)
    return {position: name for position, name in enumerate(keys) if name}
