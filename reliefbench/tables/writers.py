"""Writing a table a chunk at a time. A chunk is a list of columns: lists of cells, or arrays of numbers."""

import datetime
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.cells import as_text, guarded

Chunks = Iterable[Sequence[Any]]
Writer = Callable[[IO[bytes], Sequence[str], Chunks], None]
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
# What a workbook spells as _x000B_: characters that XML would lose, and text that looks so spelt.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@dataclass(frozen=True)
class Form:
    """A table that people will fill in: the position of the text to read, and the choices of others."""

    text: int
    choices: Mapping[int, Sequence[str]]


def writer_for(path: Path, types: Sequence[pa.DataType] = (), form: Form | None = None) -> Writer:
    """`types` are those of the first columns, where the input has stated them."""
    writers: dict[str, Writer] = {
        ".csv": write_delimited,
        ".tsv": partial(write_delimited, separator="\t"),
        ".xlsx": partial(_write_excel, form=form),
        ".jsonl": _write_json_lines,
        ".parquet": partial(_write_parquet, types=types),
    }
    if path.suffix.lower() not in writers:
        raise ReliefbenchError(f"{path}: the output's name must end in one of {', '.join(writers)}.")
    return writers[path.suffix.lower()]


def write_delimited(file: IO[bytes], header: Sequence[str], chunks: Chunks, separator: str = ",") -> None:
    from pyarrow import csv

    names = [guarded(name) for name in header]
    for number, chunk in enumerate(chunks):
        columns = [
            c if isinstance(c, np.ndarray) else pa.array([guarded(as_text(v)) for v in c], pa.string())
            for c in chunk
        ]
        csv.write_csv(
            pa.table(columns, names), file, csv.WriteOptions(include_header=not number, delimiter=separator)
        )


def _rows(chunks: Chunks) -> Iterable[tuple[Any, ...]]:
    for chunk in chunks:
        yield from zip(
            *(column.tolist() if isinstance(column, np.ndarray) else column for column in chunk), strict=True
        )


def _require_distinct(header: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(header).items() if count > 1]:
        raise ReliefbenchError(
            f"Two columns are named {quoted(repeated[0])}. Rename one, or write CSV or Excel."
        )


def _write_json_lines(file: IO[bytes], header: Sequence[str], chunks: Chunks) -> None:
    _require_distinct(header)
    for row in _rows(chunks):
        record = {name: None if value != value else value for name, value in zip(header, row, strict=True)}
        file.write(
            f"{json.dumps(record, ensure_ascii=False, default=as_text)}\n".encode(errors="backslashreplace")
        )


def _write_parquet(
    file: IO[bytes], header: Sequence[str], chunks: Chunks, types: Sequence[pa.DataType]
) -> None:
    """A column of no stated type is written as text, because its cells may be of any."""
    import pyarrow.parquet as pq

    def typed(position: int, column: Any) -> Any:
        if position < len(types):
            return pa.array(column, types[position])
        return (
            column
            if isinstance(column, np.ndarray)
            else pa.array([None if v is None else as_text(v) for v in column], pa.string())
        )

    _require_distinct(header)
    tables = (pa.table([typed(*pair) for pair in enumerate(chunk)], list(header)) for chunk in chunks)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _write_excel(file: IO[bytes], header: Sequence[str], chunks: Chunks, form: Form | None = None) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    if len(header) > _EXCEL_COLUMNS:
        raise ReliefbenchError(
            f"The output has {len(header):,} columns, and Excel holds {_EXCEL_COLUMNS:,} at most. "
            "Write CSV or Parquet."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")

    def cell(number: int, value: Any) -> Any:
        if not _excel_has_type_of(value):
            if len(text := _NOT_XML.sub(_escaped, as_text(value))) > _EXCEL_CHARACTERS:
                raise ReliefbenchError(
                    f"Row {number}: an Excel cell holds {_EXCEL_CHARACTERS:,} characters at most. Write CSV."
                )
            value = WriteOnlyCell(sheet, text)
            value.data_type = "s"  # text, even where it starts with =
            if form:
                value.alignment = wrapped
        return value

    if form:
        _lay_out(book, header, form, cell)
    with closing(sheet):
        for number, row in enumerate(chain([header], _rows(chunks)), 1):
            if number > _EXCEL_ROWS:
                raise ReliefbenchError(f"Excel holds {_EXCEL_ROWS:,} rows at most. Write CSV or Parquet.")
            sheet.append([cell(number, value) for value in row])
    book.save(file)


def _excel_has_type_of(value: Any) -> bool:
    if isinstance(value, int | float):
        return not abs(value) >= 10**15  # Excel keeps 15 digits, and shows NaN as an empty cell
    return value is None or (isinstance(value, datetime.date) and not getattr(value, "tzinfo", None))


def _escaped(character: re.Match[str]) -> str:
    return f"_x{ord(character[0]):04X}_"


def _lay_out(book: Any, header: Sequence[str], form: Form, cell: Callable[[int, Any], Any]) -> None:
    """Widths and drop-downs. These offer their choices and forbid nothing, so a new class can be typed."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    sheet = book.worksheets[0]
    listed: list[str] = []
    for position, name in enumerate(header):
        letter, choices = get_column_letter(position + 1), form.choices.get(position, [])
        width = 80 if position == form.text else min(40, max(map(len, [name, *choices])) + 4)
        sheet.column_dimensions[letter].width = max(12, width)
        if not choices:
            continue
        formula = f'"{",".join(choices)}"'
        # Excel takes no longer list in place, and would run a choice that starts like a formula.
        if len(formula) > 255 or not all(re.fullmatch(r"\w[\w /&()'.:-]*", one) for one in choices):
            formula = f"Choices!$A${len(listed) + 1}:$A${len(listed) + len(choices)}"
            listed += choices
        cells = f"{letter}2:{letter}{_EXCEL_ROWS}"
        sheet.data_validations.append(DataValidation("list", formula, allowBlank=True, sqref=cells))
    if listed:
        (hidden := book.create_sheet("Choices")).sheet_state = "hidden"
        for choice in listed:
            hidden.append([cell(1, choice)])
        hidden.close()
