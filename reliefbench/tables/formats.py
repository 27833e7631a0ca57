"""Each file format as records: lists of cells, the first of which need not be the header."""

import csv
import io
import json
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from reliefbench.errors import ReliefbenchError, nearest, quoted

MAX_CHARACTERS = 100_000
SUFFIXES = {
    ".csv": "csv",
    ".tsv": "csv",
    ".txt": "csv",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}
# The first is in no text: it reads a file of one column, whose commas are not separators.
_SEPARATORS = ("\x1f", ",", ";", "\t", "|")

Records = Iterator[tuple[int, list[Any]]]


@dataclass(frozen=True)
class Source:
    """`format` is one of SUFFIXES' values or `lines`, and defaults to that of the file's suffix."""

    path: Path
    encoding: str = "utf-8"
    sheet: str | None = None
    format: str | None = None
    shown_as: str | None = None

    def __str__(self) -> str:
        return self.shown_as or str(self.path)

    @property
    def kind(self) -> str:
        if not (kind := self.format or SUFFIXES.get(self.path.suffix.lower())):
            raise ReliefbenchError(
                f"{self} has none of the suffixes {', '.join(SUFFIXES)}. Save it as one of those."
            )
        return kind


def readings(source: Source) -> dict[str, Callable[[], Records]]:
    """The ways to read a file: one for each separator, or for each sheet. The header decides among them."""
    if not source.path.is_file():
        raise ReliefbenchError(f"{source}: there is no such file.")
    if source.kind == "csv":
        return {separator: partial(_delimited, source, separator) for separator in _SEPARATORS}
    if source.kind != "excel":
        return {
            "": partial({"jsonl": _json_lines, "parquet": _parquet, "lines": _lines}[source.kind], source)
        }
    book = _workbook(source, values=True)
    book.close()
    sheets = [sheet.title for sheet in book.worksheets]
    named = [
        name
        for name in sheets
        if source.sheet is None or name.strip().casefold() == source.sheet.strip().casefold()
    ]
    if not named:
        raise ReliefbenchError(
            f"{source} has no sheet {quoted(source.sheet)}. {nearest(source.sheet, sheets)}"
        )
    return {name: partial(_sheet, source, name) for name in named}


def _text_lines(source: Source, newline: str | None) -> Iterator[str]:
    encoding = "utf-8-sig" if source.encoding.lower().replace("-", "") == "utf8" else source.encoding
    try:
        with source.path.open(encoding=encoding, newline=newline) as file:
            yield from file
    except LookupError:
        raise ReliefbenchError(
            f"There is no encoding {quoted(source.encoding)}. Try cp1252, latin-1 or utf-16."
        ) from None
    except UnicodeError as error:
        raise ReliefbenchError(
            f"{source} is not in the encoding {source.encoding} ({error}). Name its encoding, "
            "as in --encoding "
            "cp1252, latin-1 or utf-16, or save it as UTF-8."
        ) from None


def _lines(source: Source) -> Records:
    yield 0, ["text"]
    yield from (
        (number, [line.removesuffix("\n")]) for number, line in enumerate(_text_lines(source, None), 1)
    )


class BrokenRecord(ReliefbenchError):
    pass


def _delimited(source: Source, separator: str) -> Records:
    csv.field_size_limit(MAX_CHARACTERS)
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(_text_lines(source, ""), delimiter=separator, strict=True), 1
        ):
            yield number, cells
    except csv.Error as error:
        long = f"a cell is over the limit of {MAX_CHARACTERS:,} characters, or " * ("limit" in str(error))
        raise BrokenRecord(
            f"{source}, row {number + 1}: {long}a quotation mark is not closed where its cell ends. "
            'Put the whole cell in quotation marks, and write each one inside it as "".'
        ) from None


def _json_lines(source: Source) -> Records:
    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(_text_lines(source, None), 1):
            try:
                found = json.loads(line.strip() or "{}")
            except ValueError:
                found = None
            if not isinstance(found, dict):
                raise ReliefbenchError(
                    f"{source}, row {number}: found {quoted(line.strip())}, expected one JSON object."
                )
            yield number, found

    keys = list({key: None for _, found in objects() for key in found})
    yield 0, keys
    yield from ((number, [found.get(key) for key in keys]) for number, found in objects())


def _parquet(source: Source) -> Records:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(source.path, pre_buffer=False) as file:
            yield 0, file.schema_arrow.names
            batches = ([column.to_pylist() for column in batch.columns] for batch in file.iter_batches(4096))
            yield from enumerate(
                (list(cells) for columns in batches for cells in zip(*columns, strict=True)), 1
            )
    except (pa.ArrowException, OSError) as error:
        raise ReliefbenchError(f"{source} cannot be read as Parquet: {error}") from None


def _workbook(source: Source, *, values: bool) -> Any:
    from openpyxl import load_workbook

    file = io.BytesIO(source.path.read_bytes())  # given a path, openpyxl goes by its suffix
    try:
        return load_workbook(file, read_only=True, data_only=values)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError) as error:
        raise ReliefbenchError(
            f"{source} cannot be read as an Excel workbook ({error}). Save it as .xlsx."
        ) from None


def _sheet(source: Source, name: str) -> Records:
    """A formula gives the value that Excel saved for it or, with none saved, what was typed."""
    sheets = [_workbook(source, values=values)[name] for values in (True, False)]
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly, and rows would be lost
    for number, (values, typed) in enumerate(zip(*(sheet.values for sheet in sheets), strict=True), 1):
        yield (
            number,
            [formula if value is None else value for value, formula in zip(values, typed, strict=True)],
        )
