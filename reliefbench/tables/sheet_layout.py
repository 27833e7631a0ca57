"""What calamine does not tell about an .xlsx sheet: its size before loading, hidden rows and formulas."""

import math
import re
import string
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from reliefbench.tables import compression

# calamine holds every cell from A1 to the last filled row and column, so one stray cell can take gigabytes.
MAX_SPARSE_CELLS = 5_000_000
_START_BYTES = 4096
_SHARED_TEXTS = "xl/sharedStrings.xml"
_SHARED_TEXT_NUMBER = re.compile(rb"""t=["']s["'][^<>]*>\s*<[\w:]*v>\s*(\d+)""")

Place = tuple[int, int]


@dataclass
class Layout:
    """What a sheet's XML says about it. Rows and columns are counted from 0.

    Attributes:
        rows, columns: Those that have a filled cell.
        hidden_rows: The rows that are hidden, by hand or by a filter.
        computed: The errors, and the formulas whose result cannot be an empty text.
        repeated_size: What the texts that are stored once unpack to, or 0 if that is surely within the limit.
    """

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    hidden_rows: list[int] = field(default_factory=list)
    computed: set[Place] = field(default_factory=set)
    repeated_size: int = 0


def xlsx_layout(archive: ZipFile, sheet: str) -> Layout:
    """The layout of one sheet of an .xlsx file."""
    layout = Layout()
    letters = set()
    row = -1
    stated_cells = math.inf
    cell: dict[str, str] = {}

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, cell, stated_cells
        tag = tag.rpartition(":")[2]
        if tag == "c":
            cell = attributes
        elif tag == "dimension" and ":" in attributes.get("ref", ""):
            last = attributes["ref"].partition(":")[2]
            column = last.rstrip(string.digits)
            stated_cells = (_column_index(column) + 1) * int(last.removeprefix(column))
        elif tag == "row":
            row = int(attributes["r"]) - 1 if "r" in attributes else row + 1
            if attributes.get("hidden") in ("1", "true"):
                layout.hidden_rows.append(row)
        elif tag in ("v", "is", "f") and "r" in cell:  # a cell that has only a style has none of these
            column = cell["r"].rstrip(string.digits)
            letters.add(column)
            layout.rows.add(row)
            if cell.get("t") == "e" or (tag == "f" and cell.get("t") != "str"):
                layout.computed.add((row, _column_index(column)))

    parser = expat.ParserCreate()
    parser.StartElementHandler = on_element
    xml = archive.read(_sheet_part(archive, sheet))
    parser.Parse(xml[:_START_BYTES])
    # The rest takes as long to parse as to load, and has nothing to tell about a plain sheet.
    if stated_cells > MAX_SPARSE_CELLS or any(word in xml for word in (b"hidden=", b"f>", b'"e"')):
        parser.Parse(xml[_START_BYTES:], True)
    layout.columns = set(map(_column_index, letters))
    if _SHARED_TEXTS in archive.namelist():
        layout.repeated_size = _repeated_size(archive.read(_SHARED_TEXTS), xml)
    return layout


def _repeated_size(texts_xml: bytes, sheet_xml: bytes) -> int:
    """calamine copies a shared text for each cell that has it, so a small file can fill any memory."""
    longest = max(map(len, texts_xml.split(b"si>")))
    uses = sheet_xml.count(b'"s"') + sheet_xml.count(b"'s'")
    if longest * uses <= compression.MAX_UNPACKED:
        return 0
    sizes = [len("".join(text.itertext())) for text in ElementTree.fromstring(texts_xml)]
    return sum(sizes[int(number)] for number in _SHARED_TEXT_NUMBER.findall(sheet_xml))


def _sheet_part(archive: ZipFile, sheet: str) -> str:
    """The name in the zip of a sheet's XML."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {element.get("name"): element.items() for element in sheets}[sheet]
    (link,) = (value for name, value in attributes if name.endswith("}id"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    return "xl/" + targets[link].removeprefix("/").removeprefix("xl/")


def _column_index(letters: str) -> int:
    """0 for A, and 26 for AA."""
    return sum(26**power * (ord(letter) - ord("A") + 1) for power, letter in enumerate(letters[::-1])) - 1
