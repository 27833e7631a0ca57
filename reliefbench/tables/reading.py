"""Finding a table's header, and reading the rows under it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from reliefbench.errors import ReliefbenchError, first_few, nearest, quoted
from reliefbench.tables.cells import as_text, folded, tidy
from reliefbench.tables.formats import MAX_CHARACTERS, BrokenRecord, Records, Source, readings

ROWS_SEARCHED = 30


class MissingColumn(ReliefbenchError):
    """`found` says whether the file has any of the other wanted columns."""

    found = False


class Table:
    """A file whose header is the row that names the wanted columns, in any letter case."""

    def __init__(self, source: Source, wanted: Sequence[str]) -> None:
        self.source = source
        ways, names, candidates = readings(source), set(map(folded, wanted)), []
        for way, records in ways.items():
            for number, cells in _opening(records):
                filled = [cell for cell in map(folded, cells) if cell]
                candidates.append(((len(names.intersection(filled)), len(filled), -number), way, cells))
        if not any(rank[1] for rank, _, _ in candidates):
            list(islice(next(iter(ways.values()))(), ROWS_SEARCHED))  # a broken first row says so itself
            raise MissingColumn(f"{source} is empty.")
        # With no wanted name anywhere, the likeliest header is the first row of several cells.
        rank, way, cells = max(
            candidates, key=lambda c: c[0] if c[0][0] else (0, min(c[0][1], 2), c[0][2], c[0][1])
        )
        self._records, self._header_row = ways[way], -rank[2]
        self.header = [as_text(cell) for cell in cells]
        try:
            for name in wanted:
                self.position(name)
        except MissingColumn as error:
            error.found = rank[0] > 0
            raise
        sheets = {way for rank, way, _ in candidates if rank[0] == len(names)}
        if source.kind == "excel" and len(sheets) > 1:
            raise ReliefbenchError(
                f"{source} has these columns on the sheets {first_few(sorted(sheets))}. "
                "Choose one with --sheet."
            )

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.header)

    def position(self, name: str) -> int:
        found = [i for i, cell in enumerate(self.header) if folded(cell) == folded(name)]
        if not found:
            names = [tidy(cell) for cell in self.header if tidy(cell)]
            raise MissingColumn(f"{self.source} has no column {quoted(name)}. {nearest(name, names)}")
        if len(found) > 1:
            raise ReliefbenchError(
                f"{self.source}: columns {found[0] + 1} and {found[1] + 1} are both {quoted(name)}. "
                "Rename one."
            )
        return found[0]

    def rows(self) -> Iterator[tuple[int, list[Any]]]:
        """Each row that is not empty, as wide as the header, with its number as a spreadsheet shows it."""
        width, kind = len(self.header), self.source.kind
        for number, cells in self._records():
            if number <= self._header_row or (
                kind != "lines" and not any(as_text(cell).strip() for cell in cells)
            ):
                continue
            if len(cells) != width:
                if extra := [cell for cell in cells[width:] if tidy(cell)]:
                    raise ReliefbenchError(
                        f"{self.source}, row {number}: "
                        f"found {quoted(extra[0])} beyond the header's {width} columns. "
                        "Give that column a name or, if a text holds the separator, "
                        "put it in quotation marks."
                    )
                cells = cells[:width] + ["" if kind == "csv" else None] * (width - len(cells))
            yield number, cells

    def text(self, number: int, cells: list[Any], position: int) -> str:
        if len(text := as_text(cells[position])) > MAX_CHARACTERS:
            raise ReliefbenchError(
                f"{self.source}, row {number}, column {quoted(self.header[position])}: "
                f"the text has {len(text):,} "
                f"characters, over the limit of {MAX_CHARACTERS:,}. Shorten it."
            )
        return text


def _opening(records: Callable[[], Records]) -> list[tuple[int, list[Any]]]:
    """The rows that could be the header. A format that names its columns gives them as row 0."""
    rows = []
    with suppress(BrokenRecord):  # under a wrong separator, quotation marks seem out of place
        for number, cells in islice((row for row in records() if not row[0] or any(row[1])), ROWS_SEARCHED):
            rows.append((number, cells))
            if not number:
                break
    return rows
