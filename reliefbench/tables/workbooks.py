"""The sheets of a workbook as they are shown: calamine reads the values, and this adds what it leaves out."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from reliefbench.errors import ReliefbenchError
from reliefbench.tables import sheet_xml
from reliefbench.tables.compression import DAMAGE, opened, require_small
from reliefbench.tables.sources import Reading, Records, Source

MAX_CELLS = 50_000_000
EXACT_BELOW = 10**15


class Below(str):
    """A merged cell's text, in a row under its first."""


class Beside(str):
    """A merged cell's text, to the right of its first column."""


def sheets(source: Source) -> list[Reading]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with opened(source.path, source.member) as file:
        content = file.read()
    with _reading(source):
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            require_small(source, sum(part.file_size for part in archive.infolist()))
            if damaged := archive.testzip():  # which also holds each part to the size that it states
                raise ValueError(f"{damaged} is damaged")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]

    def reading(name: str) -> Reading:
        rows = cache(partial(_rows, source, book, archive, name))

        def records(notes: list[str]) -> Records:
            cells, remarks = rows()
            notes[:] = remarks
            return enumerate(cells, 1)

        return Reading(records, name)

    return list(map(reading, names))


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except BaseException as error:
        # A panic in calamine is no Exception, and its class cannot be imported.
        known = (CalamineError, DAMAGE, LookupError, ValueError, OverflowError, SyntaxError)
        if not isinstance(error, known) and type(error).__name__ != "PanicException":
            raise
        raise ReliefbenchError(
            f"{source} cannot be read as a workbook ({error}). It may be cut short, or have a password. "
            "Open it, and save it as .xlsx."
        ) from None


def _rows(
    source: Source, book: Any, archive: zipfile.ZipFile | None, name: str
) -> tuple[list[list[Any]], list[str]]:
    with _reading(source):
        extras = sheet_xml.read(archive, name)
        _require_near(source, name, extras.area)
        sheet = book.get_sheet_by_name(name)
        _require_near(source, name, (sheet.end[0] + 1) * (sheet.end[1] + 1) if sheet.end else 0)
        rows = [list(map(_value, cells)) for cells in sheet.to_python(skip_empty_area=False)]
        for (row, column), value in extras.cells.items():
            rows += [[] for _ in range(row + 1 - len(rows))]
            rows[row] += [None] * (column + 1 - len(rows[row]))
            rows[row][column] = value
        width = max(map(len, rows), default=0)
        for cells in rows:
            cells += [None] * (width - len(cells))
        for corners in sheet.merged_cell_ranges or extras.merges:
            _fill(rows, *corners)
    unsaved = f"warning: {source}: formulas with no saved result ({extras.unsaved:,}) are read as typed."
    return rows, [unsaved] * bool(extras.unsaved)


def _require_near(source: Source, name: str, area: int) -> None:
    """calamine holds every cell of the rectangle, so one stray cell far away can take gigabytes."""
    if area > MAX_CELLS:
        raise ReliefbenchError(
            f"{source}, sheet {name}: its filled cells span more than the limit of {MAX_CELLS:,}. "
            "Delete any stray cell far from the table, or save it as CSV."
        )


def _value(cell: Any) -> Any:
    if type(cell) is float and cell.is_integer() and abs(cell) < EXACT_BELOW:
        return int(cell)
    return None if cell == "" else cell


def _fill(rows: list[list[Any]], first: tuple[int, int], last: tuple[int, int]) -> None:
    """Give each cell of a merged range its value. A row with nothing of its own stays empty."""
    top, left = first
    if top >= len(rows) or left >= len(rows[top]) or (value := rows[top][left]) is None:
        return
    for row in range(top, min(last[0] + 1, len(rows))):
        if any(cell is not None for cell in rows[row]):
            copy = (Below if row > top else Beside)(value) if isinstance(value, str) else value
            for column in range(left + (row == top), min(last[1] + 1, len(rows[row]))):
                rows[row][column] = copy
