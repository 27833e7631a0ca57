"""A file to read, and what each format makes of it."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.compression import opened

MAX_CHARACTERS = 100_000
ROWS_SEARCHED = 30

# Rows of cells, numbered as a spreadsheet shows them. A format that names its columns gives them as row 0.
Records = Iterator[tuple[int, list[Any]]]


class BrokenRecord(ReliefbenchError):
    pass


@dataclass(frozen=True)
class Source:
    """`format` is a key of FORMATS, and defaults to that of the suffix. `member` is a file in a zip."""

    path: Path
    encoding: str = "utf-8"
    sheet: str | None = None
    format: str | None = None
    shown_as: str | None = None
    member: str | None = None

    def __str__(self) -> str:
        return self.shown_as or str(self.path)

    def lines(self, newline: str | None = None) -> Iterator[str]:
        encoding = "utf-8-sig" if self.encoding.lower().replace("-", "") == "utf8" else self.encoding
        try:
            with (
                opened(self.path, self.member) as file,
                io.TextIOWrapper(file, encoding, newline=newline) as text,
            ):
                yield from text
        except LookupError:
            raise ReliefbenchError(
                f"There is no encoding {quoted(self.encoding)}. Try cp1252, utf-16 or cp850."
            ) from None
        except UnicodeError as error:
            raise ReliefbenchError(
                f"{self} is not in the encoding {self.encoding} ({error}). Save it as UTF-8, or name its own "
                f'with {option("encoding")}. In Western languages, Excel writes cp1252 for "CSV", utf-16 for '
                '"Unicode Text" and cp850 for "CSV (MS-DOS)"; the file does not say which it is.'
            ) from None


@dataclass
class Reading:
    """One way to read a file. `notes` gathers what its user should hear, if this way is the one taken."""

    records: Callable[[list[str]], Records]
    sheet: str = ""
    types: list[Any] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __iter__(self) -> Records:
        return self.records(self.notes)


class Nested(str):
    """The name of a field inside a column, such as data.text. These follow the columns in row 0."""

    path: tuple[str, ...]

    @classmethod
    def at(cls, path: tuple[str, ...]) -> "Nested":
        name = cls(".".join(path))
        name.path = path
        return name
