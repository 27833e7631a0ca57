"""The sheets of a workbook. calamine reads every cell's value, and merged cells are filled in here."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING
from xml.parsers.expat import ExpatError

from reliefbench.errors import ReliefbenchError, first_few, quoted
from reliefbench.tables.compression import DAMAGE, opened, require_small
from reliefbench.tables.sheet_layout import MAX_SPARSE_CELLS, Layout, Place, xlsx_layout
from reliefbench.tables.sources import Cell, Reading, Records, Source

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_EXACT_BELOW = 10**15
ROUNDED = (
    "has numbers of more than 15 digits, which Excel rounds. If they are ids, they are no longer the "
    "true ones: import the original with that column as text."
)
CHOICES_SHEET = "Choices"  # hidden in the workbooks that we write, for their drop-down lists

# The cells of each row that has any, by its index from 0.
Rows = dict[int, list[Cell]]


class Below(str):
    """A merged cell's text, in a row under its first."""


class Beside(str):
    """A merged cell's text, to the right of its first column."""


def sheets(source: Source) -> list[Reading]:
    """A reading for each worksheet. Its cells are loaded when they are first asked for."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with opened(source.path, source.member) as file:
        content = io.BytesIO(file.read())
    with _plain_errors(source):
        archive = None
        if content.getvalue().startswith(b"PK"):
            content = _unpacked(source, content)
            archive = zipfile.ZipFile(content)
        if archive and "content.xml" in archive.namelist():
            _refuse_merged_rows(source, archive.read("content.xml"))
            archive = None
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden_sheets = {sheet.name for sheet in worksheets if sheet.visible != SheetVisibleEnum.Visible}

    @cache
    def load(name: str) -> tuple[Rows, list[str]]:
        with _plain_errors(source):
            layout = xlsx_layout(archive, name) if archive else Layout()
            _require_compact(source, name, layout)
            require_small(source, layout.repeated_size)
            rows = _rows(book, name)
        notes = _notes(source, rows, layout)
        if name in hidden_sheets:
            notes.append(f"{source}: the rows are read from the hidden sheet {quoted(name)}.")
        return rows, notes

    def records(name: str, notes: list[str]) -> Records:
        rows, sheet_notes = load(name)
        notes += [note for note in sheet_notes if note not in notes]
        return ((index + 1, cells) for index, cells in rows.items())

    names = [sheet.name for sheet in worksheets if sheet.name not in hidden_sheets & {CHOICES_SHEET}]
    return [Reading(partial(records, name), name) for name in names]


def _unpacked(source: Source, content: io.BytesIO) -> io.BytesIO:
    """The same zip without compression.

    This checks each part's size and checksum. It also gives calamine headers that it accepts: it refuses
    some that Excel opens, such as two different times for one part.
    """
    copy = io.BytesIO()
    with zipfile.ZipFile(content) as archive, zipfile.ZipFile(copy, "w") as unpacked:
        require_small(source, sum(part.file_size for part in archive.infolist()))
        for name in dict.fromkeys(archive.namelist()):
            unpacked.writestr(name, archive.read(name))
    return copy


@contextmanager
def _plain_errors(source: Source) -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except BaseException as error:
        # A panic in calamine is no Exception, and its class cannot be imported.
        known = (CalamineError, DAMAGE, LookupError, ValueError, OverflowError, SyntaxError, ExpatError)
        if not isinstance(error, known) and type(error).__name__ != "PanicException":
            raise
        raise ReliefbenchError(
            f"{source} cannot be read as a workbook ({error}). It may be cut short, or have a password. "
            "Open it, and save it as .xlsx."
        ) from None


def _refuse_merged_rows(source: Source, xml: bytes) -> None:
    """calamine does not tell which cells of an .ods are merged, so their lower rows would be empty."""
    if xml.count(b'rows-spanned="') > xml.count(b'rows-spanned="1"'):
        raise ReliefbenchError(f"{source} has cells that are merged over several rows. Save it as .xlsx.")


def _require_compact(source: Source, name: str, layout: Layout) -> None:
    height = max(layout.rows, default=0) + 1
    width = max(layout.columns, default=0) + 1
    if height * width > max(MAX_SPARSE_CELLS, 3 * len(layout.rows) * len(layout.columns)):
        raise ReliefbenchError(
            f"{source}, sheet {quoted(name)}: its cells reach row {height:,} and column {width:,}, but most "
            "of that area is empty. Delete the stray cells far from the table (Ctrl+End goes to the last row "
            "and column), or copy the table into a new workbook."
        )


def _rows(book: "CalamineWorkbook", name: str) -> Rows:
    sheet = book.get_sheet_by_name(name)
    if sheet.start is None or sheet.end is None:
        return {}
    margin = [None] * sheet.start[1]
    rows = {}
    # `iter_rows` starts at the first row of the sheet, but at the first filled column.
    for index, cells in enumerate(sheet.iter_rows()):
        if cells.count("") < len(cells):
            rows[index] = [*margin, *map(_value, cells)]
    for first, last in sheet.merged_cell_ranges or ():
        _fill_merged(rows, first, last, sheet.end)
    return rows


def _value(cell: Cell) -> Cell:
    if type(cell) is float and cell.is_integer() and abs(cell) < _EXACT_BELOW:
        return int(cell)
    return None if cell == "" else cell


def _fill_merged(rows: Rows, first: Place, last: Place, end: Place) -> None:
    """Give each cell of a merged range its value. A row with nothing of its own stays empty."""
    top, left = first
    bottom, right = map(min, last, end)
    if top not in rows or left > right or rows[top][left] is None:
        return
    value = rows[top][left]
    is_text = isinstance(value, str)
    for column in range(left + 1, right + 1):
        rows[top][column] = Beside(value) if is_text else value
    for row in filter(rows.__contains__, range(top + 1, bottom + 1)):
        for column in range(left, right + 1):
            rows[row][column] = Below(value) if is_text else value


def _notes(source: Source, rows: Rows, layout: Layout) -> list[str]:
    notes = []
    hidden = [index + 1 for index in layout.hidden_rows if index in rows]
    if hidden:
        notes.append(
            f"{source}: {len(hidden):,} hidden row(s) are read too (row {first_few(hidden)}). "
            "To leave them out, copy the visible ones into a new workbook."
        )
    values = (rows.get(row, [])[column : column + 1] for row, column in layout.computed)
    without_value = sum(value in ([], [None]) for value in values)
    if without_value:
        notes.append(
            f"warning: {source}: {without_value:,} cell(s) hold an error, or a formula with no saved result, "
            "and are read as empty. If you need them, open the workbook, correct any error, and save it."
        )
    large = (
        column
        for cells in rows.values()
        for column, cell in enumerate(cells, 1)
        if type(cell) is float and abs(cell) >= _EXACT_BELOW
    )
    notes += [f"warning: {source}, column {column} {ROUNDED}" for column in sorted(set(large))]
    return notes
