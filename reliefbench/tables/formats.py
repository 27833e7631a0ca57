"""The table of formats, and the ways to read a file that is in one of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.tables import delimited, records, workbooks
from reliefbench.tables.cells import folded
from reliefbench.tables.compression import PACKED, measure, members
from reliefbench.tables.sources import Reading, Source

__all__ = ["FORMATS", "SUFFIXES", "Source", "kind_of", "readings"]


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    readings: Callable[[Source], list[Reading]]


FORMATS = {
    "csv": Format((".csv", ".tsv", ".tab", ".txt"), delimited.by_separator),
    "tsv": Format((), partial(delimited.by_separator, separators="\t")),
    "lines": Format((), delimited.by_line),
    "excel": Format((".xlsx", ".xlsm", ".xls", ".ods"), workbooks.sheets),
    "json": Format((".json",), records.json_document),
    "jsonl": Format((".jsonl", ".ndjson"), records.json_lines),
    "parquet": Format((".parquet",), records.parquet),
}
_KINDS = {suffix: kind for kind, entry in FORMATS.items() for suffix in entry.suffixes}
SUFFIXES = (*_KINDS, *PACKED)


class NoTable(ReliefbenchError):
    pass


def kind_of(source: Source) -> str:
    if _is_archive(source):
        return kind_of(_files_in(source)[0])
    name = PurePath(source.member or source.path.name.lower().removesuffix(".gz"))
    if not (kind := source.format or _KINDS.get(name.suffix.lower())):
        raise NoTable(
            f"{source} has none of the suffixes {', '.join(_KINDS)}, with or without .gz or .zip. "
            "Save it as one of those."
        )
    return kind


def readings(source: Source) -> list[tuple[Source, Reading]]:
    """A reading for each separator, sheet or file in a zip. The header decides among them."""
    if not source.path.is_file():
        raise ReliefbenchError(f"{source}: there is no such file.")
    files = _files_in(source) if _is_archive(source) else [source]
    readers = [FORMATS[kind_of(file)].readings for file in files]
    measure(source.path)
    found = [(file, reading) for file, read in zip(files, readers, strict=True) for reading in read(file)]
    for file, reading in found if len(files) > 1 else ():
        reading.sheet = "/".join(filter(None, [file.member, reading.sheet]))
    if source.sheet is None or not (sheets := [reading.sheet for _, reading in found if reading.sheet]):
        return found
    if not (named := [way for way in found if folded(way[1].sheet) == folded(source.sheet)]):
        raise ReliefbenchError(
            f"{source} has no sheet {quoted(source.sheet)}. {nearest(source.sheet, sheets)}"
        )
    return named


def _is_archive(source: Source) -> bool:
    return source.path.suffix.lower() == ".zip" and not source.member


def _files_in(source: Source) -> list[Source]:
    names = [n for n in members(source.path) if source.format or PurePath(n).suffix.lower() in _KINDS]
    if not names:
        raise NoTable(f"{source} holds no table ({', '.join(_KINDS)}). Unpack it, if it holds images.")
    return [replace(source, member=name, shown_as=f"{source}/{name}") for name in names]
