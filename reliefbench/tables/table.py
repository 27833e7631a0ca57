"""A table: a file's header, and the rows under it."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, islice
from typing import Any, NamedTuple

from reliefbench.errors import ReliefbenchError, first_few, log, nearest, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import as_text, tidy
from reliefbench.tables.formats import kind_of, readings
from reliefbench.tables.headers import Header, candidates, key
from reliefbench.tables.sources import MAX_CHARACTERS, ROWS_SEARCHED, Nested, Reading, Source
from reliefbench.tables.workbooks import EXACT_BELOW

# Rows that are held longer than this many reach the garbage collector, which then takes most of the time.
_BATCH = 200
ROUNDED = (
    "has numbers of more than 15 digits, which Excel rounds. If they are ids, they are no longer the "
    "true ones: import the original with that column as text."
)


class MissingColumn(ReliefbenchError):
    """`found` says whether the file has at least half of the wanted columns."""

    found = False


class _Choice(NamedTuple):
    rank: tuple[int, bool, int, int]
    header: Header
    source: Source
    reading: Reading


class Table:
    """A file whose header is the row that names the `wanted` columns and one of `any_of`, in any case.

    `found` is the first of `any_of` that it has. `types` are the columns' Arrow types, in Parquet.
    """

    def __init__(self, source: Source, wanted: Sequence[str] = (), any_of: Sequence[str] = ()) -> None:
        choices = _choices(source, wanted, any_of)
        best = choices[0]
        self.source, self._reading, self._header = best.source, best.reading, best.header
        self._kind, self._said = kind_of(self.source), set[str]()
        self.header = [str(name) for name in self._header.names if not isinstance(name, Nested)]
        self.types, self.found = self._reading.types, next(filter(self.has, any_of), "")
        try:
            for name in [*wanted, *[self.found] * bool(self.found)]:
                self.position(name)
        except MissingColumn as error:
            error.found = 2 * best.rank[0] >= len(wanted)
            raise
        if any_of and not self.found:
            raise MissingColumn(f"{self.source} has no column {' or '.join(map(quoted, any_of))}.")
        if len(sheets := [choice.reading.sheet for choice in choices]) > 1:
            raise ReliefbenchError(
                f"{source} has these columns on the sheets {first_few(sorted(sheets))}. "
                f"Choose one with {option('sheet')}."
            )

    def has(self, name: str) -> bool:
        return key(name) in self._header.places

    def position(self, name: str) -> int:
        """That of a nested field lies beyond the header. `texts` finds its cells."""
        if not (found := self._header.places.get(key(name))):
            names = filter(None, map(tidy, self._header.names))
            raise MissingColumn(f"{self.source} has no column {quoted(name)}. {nearest(name, names)}")
        if len(found) > 1 and found[1] < len(self.header):
            raise ReliefbenchError(
                f"{self.source}: columns {found[0] + 1} and {found[1] + 1} are both {quoted(name)}. "
                "Rename one."
            )
        return found[0]

    def chunks(self, size: int = 4096) -> Iterator[tuple[list[int], list[list[Any]]]]:
        """The numbers and the columns of `size` rows at a time. Empty rows are left out."""
        last = self._header.tags or self._header.row
        if self._header.tags:
            self._say(f"{self.source}, row {last}: these are HXL tags, and not read as a row.")
        records = dropwhile(lambda record: record[0] <= last, self._reading)
        while True:
            numbers: list[int] = []
            columns: list[list[Any]] = [[] for _ in self.header]
            while some := list(islice(records, min(_BATCH, size - len(numbers)))):
                kept, rows = self._filled(some)
                numbers += kept
                for column, cells in zip(columns, zip(*rows, strict=True), strict=False):
                    column += cells
            for note in self._reading.notes:
                self._say(note)
            if not numbers:
                return
            yield numbers, list(map(self._plain, self.header, columns)) if self._kind == "excel" else columns

    def rows(self) -> Iterator[tuple[int, list[Any]]]:
        """Each row that is not empty, as wide as the header, with its number as a spreadsheet shows it."""
        for numbers, columns in self.chunks():
            yield from zip(numbers, map(list, zip(*columns, strict=True)), strict=True)

    def texts(self, numbers: Sequence[int], columns: Sequence[list[Any]], position: int) -> list[str]:
        if isinstance(name := self._header.names[position], Nested):
            cells = columns[self.header.index(name.path[0])]
            for step in name.path[1:]:
                cells = [cell.get(step) if isinstance(cell, dict) else None for cell in cells]
        else:
            cells = columns[position]
        texts = _as_texts(cells)
        if (longest := max(map(len, texts), default=0)) > MAX_CHARACTERS:
            number = numbers[list(map(len, texts)).index(longest)]
            raise ReliefbenchError(
                f"{self.source}, row {number}, column {quoted(name)}: the text has {longest:,} characters, "
                f"over the limit of {MAX_CHARACTERS:,}. Shorten it."
            )
        return texts

    def _filled(self, records: list[tuple[int, list[Any]]]) -> tuple[Sequence[int], Sequence[list[Any]]]:
        numbers, rows = zip(*records, strict=True)
        # Rows need no look of their own where each is whole, and starts with something.
        whole = set(map(len, rows)) == {len(self.header)}
        if self._kind == "lines" or (whole and all(map(str.strip, _as_texts([row[0] for row in rows])))):
            return numbers, rows
        kept = [(number, cells) for number, cells in records if any(as_text(cell).strip() for cell in cells)]
        return [number for number, _ in kept], [self._fitted(*record) for record in kept]

    def _fitted(self, number: int, cells: list[Any]) -> list[Any]:
        if len(cells) == (width := len(self.header)):
            return cells
        if extra := [cell for cell in cells[width:] if tidy(cell)]:
            raise ReliefbenchError(
                f"{self.source}, row {number}: found {quoted(extra[0])} beyond the header's {width} columns. "
                "Give that column a name or, if a text holds the separator, put it in quotation marks."
            )
        return cells[:width] + [""] * (width - len(cells))

    def _plain(self, name: str, cells: list[Any]) -> list[Any]:
        """A sheet's column without the marks of merging."""
        if any(type(cell) in (int, float) and abs(cell) >= EXACT_BELOW for cell in cells):
            self._say(f"warning: {self.source}, column {quoted(name)} {ROUNDED}")
        return [str(cell) if isinstance(cell, str) else cell for cell in cells]

    def _say(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            log.warning("%s", note)


def _choices(source: Source, wanted: Sequence[str], any_of: Sequence[str]) -> list[_Choice]:
    """The likeliest header of each sheet that has the most of the names, and the earliest of `any_of`."""
    ways, names, others = readings(source), set(map(key, wanted)), list(map(key, any_of))
    found = [
        _Choice(header.rank(names, others), header, file, reading)
        for file, reading in ways
        for header in candidates(reading)
        if header.places
    ]
    if not found:
        for _, reading in ways[:1]:
            list(islice(reading, ROWS_SEARCHED))  # a broken first row says so itself
        raise MissingColumn(f"{source} is empty.")

    def merit(choice: _Choice) -> tuple[int, int]:
        places = choice.header.places
        return choice.rank[0], -next((at for at, name in enumerate(others) if name in places), len(others))

    sheets = groupby(found, lambda choice: choice.reading.sheet)
    leaders = [max(choices, key=lambda choice: choice.rank) for _, choices in sheets]
    most = max(map(merit, leaders))
    return [choice for choice in leaders if merit(choice) == most]


def _as_texts(cells: list[Any]) -> list[str]:
    return cells if set(map(type, cells)) == {str} else list(map(as_text, cells))
