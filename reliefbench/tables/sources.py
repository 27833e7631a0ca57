"""A file to read, and what each format makes of it."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.advice import NeedsSetting, option
from reliefbench.tables.compression import opened

if TYPE_CHECKING:
    import pyarrow as pa

MAX_CHARACTERS = 100_000
ROWS_SEARCHED = 30
_ENCODINGS = ("utf-8", "cp1252", "utf-16", "cp850")

# Whatever a format can store: a text, a number, a date, None, or a list or an object of those.
Cell = Any
# A row's number, as a spreadsheet shows it, and its cells. A format that names its columns gives a row 0.
Record = tuple[int, list[Cell]]
Records = Iterator[Record]


class BrokenRecord(ReliefbenchError):
    """A row breaks the rules of the format in which the file is being read."""


@dataclass(frozen=True)
class Source:
    """A file, and what its user said about reading it.

    Attributes:
        path: The file.
        encoding: The encoding of its text.
        sheet: The sheet of a workbook, the file in a zip or the array in a JSON object to read.
        format: A key of `FORMATS`. By default the suffix gives the format.
        shown_as: The name that messages use in place of the path.
        member: The file inside the zip at `path`.
        has_header: Without one, every row is data, under the names "column 1", "column 2" and so on.
        class_names: Whether a class's number is read as its name, where a Parquet file holds the names.
    """

    path: Path
    encoding: str = "utf-8"
    sheet: str | None = None
    format: str | None = None
    shown_as: str | None = None
    member: str | None = None
    has_header: bool = True
    class_names: bool = True

    def __str__(self) -> str:
        return self.shown_as or str(self.path)

    @property
    def suffix(self) -> str:
        """The suffix that gives the format, in lower case: ".csv" for inbox.CSV.gz."""
        name = self.member or self.path.name.lower().removesuffix(".gz")
        return PurePath(name).suffix.lower()

    def lines(self, newline: str | None = None) -> Iterator[str]:
        """The lines of the file's text, without a BOM. `newline` is as in `open`."""
        encoding = "utf-8-sig" if self.encoding.lower().replace("-", "") == "utf8" else self.encoding
        try:
            with (
                opened(self.path, self.member) as file,
                io.TextIOWrapper(file, encoding, newline=newline) as text,
            ):
                yield from text
        except LookupError:
            problem = f"There is no encoding {quoted(self.encoding)}."
            raise NeedsSetting(problem, "Try cp1252, utf-16 or cp850.", "encoding", _ENCODINGS) from None
        except UnicodeError as error:
            problem = f"{self} is not in the encoding {self.encoding} ({error})."
            way_out = (
                f"Save it as UTF-8, or name its own with {option('encoding')}. In Western languages, Excel "
                'writes cp1252 for "CSV", utf-16 for "Unicode Text" and cp850 for "CSV (MS-DOS)"; the file '
                "does not say which it is."
            )
            raise NeedsSetting(problem, way_out, "encoding", _ENCODINGS) from None


@dataclass
class Reading:
    """One way to read a file, such as one of its sheets, or one separator.

    Attributes:
        records: Gives the rows from the start, and adds to the list of notes that it is passed.
        sheet: The name by which a user chooses among the tables of one file.
        types: The Arrow type of each column, in Parquet.
        notes: What the user should hear, if this reading is the one taken.
        is_chat: Whether people typed every message, so that one that looks like JSON is still text.
    """

    records: Callable[[list[str]], Records]
    sheet: str = ""
    types: list["pa.DataType"] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_chat: bool = False

    def __iter__(self) -> Records:
        return self.records(self.notes)
