"""The table of formats, and the ways to read a file that is in one of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.tables import chats, delimited, parquet, records, workbooks
from reliefbench.tables.advice import NeedsSetting
from reliefbench.tables.cells import folded
from reliefbench.tables.compression import PACKED, members, require_small_gzip
from reliefbench.tables.sources import Reading, Source


class Format(NamedTuple):
    """The suffixes that imply a format, and the function that gives the ways to read a file in it."""

    suffixes: tuple[str, ...]
    readings: Callable[[Source], list[Reading]]


FORMATS = {
    "csv": Format((".csv", ".tsv", ".tab", ".txt"), delimited.by_separator),
    "tsv": Format((), partial(delimited.by_separator, separators="\t")),
    "lines": Format((), delimited.by_line),
    "excel": Format((".xlsx", ".xlsm", ".xls", ".ods"), workbooks.sheets),
    "json": Format((".json",), records.json_document),
    "jsonl": Format((".jsonl", ".ndjson"), records.json_lines),
    "parquet": Format((".parquet",), parquet.parquet),
    "whatsapp": Format((), chats.whatsapp),
}
_KINDS = {suffix: kind for kind, entry in FORMATS.items() for suffix in entry.suffixes}
SUFFIXES = (*_KINDS, *PACKED)


class NoTable(ReliefbenchError):
    """A file is in none of the formats, or a zip holds no such file."""


def _kind_of(source: Source) -> str:
    """The key in `FORMATS` of a file's format."""
    if source.format:
        return source.format
    if source.suffix == ".txt" and chats.is_whatsapp(source):
        return "whatsapp"
    if source.suffix not in _KINDS:
        raise NoTable(
            f"{source} has none of the suffixes {', '.join(_KINDS)}, with or without .gz or .zip. "
            "Save it as one of those."
        )
    return _KINDS[source.suffix]


def readings(source: Source) -> list[tuple[Source, Reading]]:
    """A reading for each separator, sheet or file in a zip, with its file. The header decides among them."""
    if not source.path.is_file():
        raise ReliefbenchError(f"{source}: there is no such file.")
    require_small_gzip(source.path)
    files = files_in(source)
    if not files:
        raise NoTable(f"{source} holds no table ({', '.join(_KINDS)}). Unpack it, if it holds images.")
    found = [(file, reading) for file in files for reading in FORMATS[_kind_of(file)].readings(file)]
    if len(files) > 1:
        for file, reading in found:
            reading.sheet = "/".join(filter(None, [file.member, reading.sheet]))
    sheets = [reading.sheet for _, reading in found if reading.sheet]
    if source.sheet is None or not sheets:
        return found
    named = [(file, reading) for file, reading in found if folded(reading.sheet) == folded(source.sheet)]
    if not named:
        problem = f"{source} has no sheet {quoted(source.sheet)}."
        raise NeedsSetting(problem, nearest(source.sheet, sheets), "sheet", list(dict.fromkeys(sheets)))
    return named


def files_in(source: Source) -> list[Source]:
    """The tables in a zip, or else the file itself. Those beside a chat are its attachments."""
    if source.path.suffix.lower() != ".zip" or source.member or not source.path.is_file():
        return [source]
    files = [replace(source, member=name, shown_as=f"{source}/{name}") for name in members(source.path)]
    chat_files = [file for file in files if _is_named_as_a_chat(file) and chats.is_whatsapp(file)]
    if chat_files and source.sheet is None:
        return chat_files
    return [file for file in files if source.format or file.suffix in _KINDS]


def _is_named_as_a_chat(file: Source) -> bool:
    """iOS names the file _chat.txt, and Android has the app's name in it, in any language."""
    name = str(file.member).lower()
    return file.suffix == ".txt" and ("_chat" in name or "whatsapp" in name)
