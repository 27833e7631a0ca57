"""Writing a table a chunk at a time. A chunk is a list of columns: lists of cells, or arrays of numbers."""

import datetime
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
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
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767


def writer_for(path: Path, types: Sequence[pa.DataType] = ()) -> Writer:
    """`types` are those of the first columns, where the input has stated them."""
    writers: dict[str, Writer] = {
        ".csv": write_delimited,
        ".tsv": partial(write_delimited, separator="\t"),
        ".xlsx": _write_excel,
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
    if repeated := [name for name in header if header.count(name) > 1]:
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


def _write_excel(file: IO[bytes], header: Sequence[str], chunks: Chunks) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(number: int, value: Any) -> Any:
        plain = isinstance(value, float | datetime.date) and not getattr(value, "tzinfo", None)
        if (
            value is None or plain or (isinstance(value, int) and abs(value) < 10**15)
        ):  # Excel keeps 15 digits
            return value
        if len(text := as_text(value)) > _EXCEL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
            raise ReliefbenchError(
                f"Row {number}: Excel cannot hold a text this long, or its control characters. Write CSV."
            )
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"  # text, even where it starts with =
        return made

    with closing(sheet):
        for number, row in enumerate(chain([header], _rows(chunks)), 1):
            if number > _EXCEL_ROWS:
                raise ReliefbenchError(f"Excel holds {_EXCEL_ROWS:,} rows at most. Write CSV or Parquet.")
            sheet.append([cell(number, value) for value in row])
    book.save(file)
