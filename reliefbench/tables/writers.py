"""Writing a table a chunk at a time, in the format that a file's name asks for."""

import codecs
import datetime
import io
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from reliefbench.errors import ReliefbenchError, log
from reliefbench.tables.cells import as_text, guarded
from reliefbench.tables.workbooks import CHOICES_SHEET

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.cell.cell import Cell
    from openpyxl.worksheet._write_only import WriteOnlyWorksheet

# A column is a list of cells of any type, or an array of numbers. A chunk holds some rows of every column.
Cells = list[Any] | np.ndarray
Chunk = Sequence[Cells]
Writer = Callable[[IO[bytes], Sequence[str], Iterable[Chunk]], None]

EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_EXCEL_CHARACTERS = 32_767
_EXCEL_LIST_CHARACTERS = 255
_LONG_TEXTS_SHEET = "Long texts"
_PIECE_CHARACTERS = 4_000  # this fits in a cell even if each character has to be spelt as _x000B_
_NARROWEST_COLUMN = 10
_WIDEST_COLUMN = 70
_ROWS_MEASURED = 200
_PIXELS_PER_CHARACTER = 7
_POINTS_PER_PIXEL = 0.75
_PICTURE_MARGIN = 8  # pixels
# What a workbook spells as _x000B_: characters that XML would lose, and text that looks so spelt.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_PLAIN_CHOICE = re.compile(r"\w[\w /&()'.:-]*")


class TooLargeForExcel(ReliefbenchError):
    """A table has more rows or columns than a sheet holds. `problem` says so without naming an option."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.problem} Name an --output that ends in .csv."


@dataclass(frozen=True)
class Layout:
    """How a workbook shows its columns, by position.

    Attributes
    ----------
    wrapped : The columns whose text wraps.
    choices : The words of each column that has a drop-down list.
    pictures : The JPEG in each row, for each column that shows pictures.
    """

    wrapped: Sequence[int] = ()
    choices: Mapping[int, Sequence[str]] = field(default_factory=dict)
    pictures: Mapping[int, Sequence[bytes]] = field(default_factory=dict)


def writer_for(path: Path, types: Sequence[pa.DataType] = (), layout: Layout | None = None) -> Writer:
    """The function that writes the format of a file's suffix.

    It takes an open binary file, the header, and one chunk at least. `types` are those of the first
    columns in Parquet, where the input has stated them. `layout` is for Excel.
    """
    writers: dict[str, Writer] = {
        ".csv": partial(_write_for_spreadsheets, separator=","),
        ".tsv": partial(_write_for_spreadsheets, separator="\t"),
        ".xlsx": partial(_write_excel, layout=layout or Layout()),
        ".jsonl": _write_json_lines,
        ".parquet": partial(_write_parquet, types=types),
    }
    suffix = path.suffix.lower()
    if suffix not in writers:
        raise ReliefbenchError(f"{path}: the output's name must end in one of {', '.join(writers)}.")
    return writers[suffix]


def write_delimited(
    file: IO[bytes], header: Sequence[str], chunks: Iterable[Chunk], separator: str = ","
) -> None:
    """Write CSV in UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula."""
    from pyarrow import csv

    names = [guarded(name) for name in header]
    for number, chunk in enumerate(chunks):
        table = pa.table([_guarded_column(cells) for cells in chunk], names)
        csv.write_csv(table, file, csv.WriteOptions(include_header=number == 0, delimiter=separator))


def _guarded_column(cells: Cells) -> pa.Array:
    if isinstance(cells, np.ndarray):
        return pa.array(cells)
    return pa.array([guarded(as_text(cell)) for cell in cells], pa.string())


def _write_for_spreadsheets(
    file: IO[bytes], header: Sequence[str], chunks: Iterable[Chunk], separator: str
) -> None:
    file.write(codecs.BOM_UTF8)  # or Excel would open the file in the computer's own encoding
    write_delimited(file, header, chunks, separator)


def _rows(chunks: Iterable[Chunk]) -> Iterator[tuple[Any, ...]]:
    for chunk in chunks:
        columns = [cells.tolist() if isinstance(cells, np.ndarray) else cells for cells in chunk]
        yield from zip(*columns, strict=True)


def _numbered_where_repeated(header: Sequence[str]) -> list[str]:
    """Distinct names, for a format that needs them. The second "Description" is "Description (2)"."""
    taken = set(header)
    times_seen: Counter[str] = Counter()
    names = []
    for name in header:
        times_seen[name] += 1
        if times_seen[name] == 1:
            names.append(name)
            continue
        while f"{name} ({times_seen[name]})" in taken:
            times_seen[name] += 1
        names.append(f"{name} ({times_seen[name]})")
    return names


def _write_json_lines(file: IO[bytes], header: Sequence[str], chunks: Iterable[Chunk]) -> None:
    names = _numbered_where_repeated(header)
    for row in _rows(chunks):
        values = [None if isinstance(value, float) and math.isnan(value) else value for value in row]
        line = json.dumps(dict(zip(names, values, strict=True)), ensure_ascii=False, default=as_text)
        file.write(f"{line}\n".encode(errors="backslashreplace"))


def _write_parquet(
    file: IO[bytes], header: Sequence[str], chunks: Iterable[Chunk], types: Sequence[pa.DataType]
) -> None:
    import pyarrow.parquet as pq

    def typed(position: int, cells: Cells) -> pa.Array:
        if position < len(types):
            return pa.array(cells, types[position])
        if isinstance(cells, np.ndarray):
            return pa.array(cells)
        # A column of no stated type is written as text, because its cells may be of any type.
        return pa.array([None if cell is None else as_text(cell) for cell in cells], pa.string())

    def as_table(chunk: Chunk) -> pa.Table:
        return pa.table([typed(position, cells) for position, cells in enumerate(chunk)], names)

    names = _numbered_where_repeated(header)
    tables = map(as_table, chunks)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def write_workbook(file: IO[bytes], sheets: Mapping[str, tuple[Mapping[str, Cells], Layout]]) -> None:
    """Write an Excel workbook of several sheets, from each one's title, named columns and layout."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    for title, (columns, layout) in sheets.items():
        _fill(book.create_sheet(title), list(columns), [list(columns.values())], layout)
    book.save(file)


def _write_excel(file: IO[bytes], header: Sequence[str], chunks: Iterable[Chunk], layout: Layout) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    _fill(book.create_sheet(), header, chunks, layout)
    book.save(file)


def _fill(
    sheet: "WriteOnlyWorksheet", header: Sequence[str], chunks: Iterable[Chunk], layout: Layout
) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    if len(header) > _EXCEL_COLUMNS:
        raise TooLargeForExcel(f"The output has {len(header):,} columns, and Excel holds {_EXCEL_COLUMNS:,}.")
    chunks = iter(chunks)
    first_chunk = next(chunks)
    sheet.freeze_panes = "A2"
    for position, name in enumerate(header):
        examples = [*first_chunk[position][:_ROWS_MEASURED], *layout.choices.get(position, [])]
        sheet.column_dimensions[get_column_letter(position + 1)].width = _width(name, examples)
    _add_drop_downs(sheet, layout.choices)
    for position, pictures in layout.pictures.items():
        _add_pictures(sheet, position, pictures)

    titles = [_text_cell(sheet, name, 1) for name in header]
    for title in titles:
        title.font = Font(name="Calibri", size=11, bold=True)
    wrapping = Alignment(wrap_text=True, vertical="top")
    with closing(sheet):
        sheet.append(titles)
        row_number = 1
        for row_number, row in enumerate(_rows(chain([first_chunk], chunks)), 2):
            if row_number > EXCEL_ROWS:
                raise TooLargeForExcel(f"Excel holds {EXCEL_ROWS:,} rows at most.")
            cells = list(row)
            for position, value in enumerate(row):
                if not _excel_has_type_of(value):
                    cells[position] = _text_cell(sheet, value, row_number)
                    if position in layout.wrapped:
                        cells[position].alignment = wrapping
            sheet.append(cells)
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{row_number}"


def _width(name: str, examples: Sequence[Any]) -> int:
    """A column's width in characters. Its name needs room for the filter's button too."""
    longest = max((len(as_text(cell)) for cell in examples), default=0)
    wanted = max(len(name) + 5, longest + 2, _NARROWEST_COLUMN)
    return min(wanted, _WIDEST_COLUMN)


def _excel_has_type_of(value: Any) -> bool:
    if isinstance(value, int | float):
        return not abs(value) >= 10**15  # Excel keeps 15 digits, and shows NaN as an empty cell
    if isinstance(value, datetime.datetime):
        return value.tzinfo is None
    return value is None or isinstance(value, datetime.date)


def _text_cell(sheet: "WriteOnlyWorksheet", value: Any, row_number: int) -> "Cell":
    from openpyxl.cell.cell import WriteOnlyCell

    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
    # Excel counts an emoji as two characters.
    if 2 * len(text) > _EXCEL_CHARACTERS and len(text.encode("utf-16-le")) // 2 > _EXCEL_CHARACTERS:
        return _text_cell(sheet, _continued_elsewhere(sheet.parent, as_text(value), row_number), row_number)
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # text, even where it starts with =
    return cell


def _continued_elsewhere(book: "Workbook", text: str, row_number: int) -> str:
    """Put a text that is too long for a cell on a sheet of its own, and return its start with a pointer."""
    if _LONG_TEXTS_SHEET not in book:
        book.create_sheet(_LONG_TEXTS_SHEET).append(["row", "the whole text, in pieces from left to right"])
    sheet = book[_LONG_TEXTS_SHEET]
    pieces = [text[start : start + _PIECE_CHARACTERS] for start in range(0, len(text), _PIECE_CHARACTERS)]
    sheet.append([row_number, *(_text_cell(sheet, piece, row_number) for piece in pieces)])
    where = f'is too long for Excel, and is whole on the sheet "{_LONG_TEXTS_SHEET}"'
    log.warning("warning: a text in row %s of the output %s.", row_number, where)
    return f"{pieces[0]} [This text {where}, as row {row_number}.]"


def _add_pictures(sheet: "WriteOnlyWorksheet", position: int, pictures: Sequence[bytes]) -> None:
    """Each lies wholly within its cell, so that it goes with its row when people sort or filter."""
    from openpyxl.drawing.image import Image
    from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
    from openpyxl.utils import get_column_letter
    from openpyxl.utils.units import pixels_to_EMU

    images = [Image(io.BytesIO(picture)) for picture in pictures]
    width = max(image.width for image in images) + _PICTURE_MARGIN
    height = max(image.height for image in images) + _PICTURE_MARGIN
    sheet.column_dimensions[get_column_letter(position + 1)].width = width / _PIXELS_PER_CHARACTER
    for row, image in enumerate(images, 1):  # an anchor counts from 0, and the header is that row
        sheet.row_dimensions[row + 1].height = height * _POINTS_PER_PIXEL
        top_left = AnchorMarker(position, 0, row, 0)
        bottom_right = AnchorMarker(position, pixels_to_EMU(image.width), row, pixels_to_EMU(image.height))
        image.anchor = TwoCellAnchor("twoCell", top_left, bottom_right)
        sheet.add_image(image)


def _add_drop_downs(sheet: "WriteOnlyWorksheet", choices_by_position: Mapping[int, Sequence[str]]) -> None:
    """The lists offer their choices and forbid nothing, so that a new class can be typed."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    hidden_choices: list[str] = []
    for position, choices in choices_by_position.items():
        formula = f'"{",".join(choices)}"'
        # Excel takes no longer list in place, and would run a choice that starts like a formula.
        if len(formula) > _EXCEL_LIST_CHARACTERS or not all(map(_PLAIN_CHOICE.fullmatch, choices)):
            first_row = len(hidden_choices) + 1
            hidden_choices += choices
            formula = f"{CHOICES_SHEET}!$A${first_row}:$A${len(hidden_choices)}"
        letter = get_column_letter(position + 1)
        drop_down = DataValidation("list", formula, allowBlank=True, sqref=f"{letter}2:{letter}{EXCEL_ROWS}")
        sheet.data_validations.append(drop_down)
    if hidden_choices:
        hidden = sheet.parent.create_sheet(CHOICES_SHEET)
        hidden.sheet_state = "hidden"
        for row_number, choice in enumerate(hidden_choices, 1):
            hidden.append([_text_cell(hidden, choice, row_number)])
        hidden.close()
