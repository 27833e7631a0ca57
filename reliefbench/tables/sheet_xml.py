"""The layout of a sheet, which calamine does not tell: its size before it is loaded, and its hidden rows.

No cell's text is taken from here.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

Place = tuple[int, int]

_BLOCK_BYTES = 2**23
_MAX_COLUMNS = 16_384
# An empty cell that has a style closes at once, and does not count.
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?!/)')
_HIDDEN = re.compile(rb' hidden="(?:1|true)"')
_ROW_NUMBER = re.compile(rb'<(?:\w+:)?row [^>]*?\br="(\d+)"')
_SHARED_TEXT = re.compile(rb' t="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
# A saved result that is an empty text has the type `str`.
_UNSAVED_FORMULA = re.compile(rb'(?<!t="str")><f>[^<]*</f>(?!<v>[^<])')


@dataclass
class Layout:
    """What a sheet's XML says about it. Rows and columns are counted from 0.

    Attributes:
        height: The number of rows up to the last filled one.
        used_rows: The number of rows that have a filled cell.
        used_columns: The columns that have a filled cell.
        text_size: About how many characters the cells hold, where the file stores a repeated text once.
        hidden_rows: The rows that are hidden, by hand or by a filter.
        merges: The first and last cell of each merged range, in .ods only.
        without_value: The number of errors and of formulas that have no saved result, in .xlsx only.
    """

    height: int = 0
    used_rows: int = 0
    used_columns: set[int] = field(default_factory=set)
    text_size: int = 0
    hidden_rows: list[range] = field(default_factory=list)
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    without_value: int = 0

    @property
    def width(self) -> int:
        """The number of columns up to the last filled one."""
        return max(self.used_columns, default=-1) + 1


def xlsx_layout(archive: ZipFile, sheet: str) -> Layout:
    """The layout of one sheet of an .xlsx file. Parsing its XML would take longer than reading its cells."""
    xml = archive.read(_sheet_part(archive, sheet))
    layout = Layout()
    shared_sizes = _shared_text_sizes(archive)
    start = 0
    while start < len(xml):
        end = xml.find(b"row>", start + _BLOCK_BYTES) + 1 or len(xml)
        cells = _FILLED_CELL.findall(xml, start, end)
        row_numbers = {digits for _, digits in cells}
        layout.used_rows += len(row_numbers)
        layout.height = max([layout.height, *map(int, row_numbers)])
        layout.used_columns.update(map(_column_index, {letters for letters, _ in cells}))
        uses = Counter(_SHARED_TEXT.findall(xml, start, end))
        layout.text_size += sum(shared_sizes[int(index)] * count for index, count in uses.items())
        start = end
    for attribute in _HIDDEN.finditer(xml):
        tag_start = xml.rfind(b"<", 0, attribute.start())
        row = _ROW_NUMBER.match(xml, tag_start)
        if row:
            layout.hidden_rows.append(range(int(row[1]) - 1, int(row[1])))
    layout.without_value = xml.count(b' t="e"')
    if b"</f>" in xml:
        layout.without_value += len(_UNSAVED_FORMULA.findall(xml))
    return layout


def ods_layouts(archive: ZipFile) -> dict[str, Layout]:
    """The layout of each sheet of an .ods file."""
    layouts = {}
    layout = Layout()
    row = 0
    with archive.open("content.xml") as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag.endswith("}table-row"):
                row += _add_ods_row(layout, element, row)
                element.clear()
            elif element.tag.endswith("}table"):
                layouts[_attributes(element).get("name", "")] = layout
                layout = Layout()
                row = 0
    return layouts


def _add_ods_row(layout: Layout, element: ElementTree.Element, row: int) -> int:
    """Add a row to a layout, and return how many rows it stands for. Rows and cells can repeat."""
    row_attributes = _attributes(element)
    rows = int(row_attributes.get("number-rows-repeated", 1))
    if row_attributes.get("visibility", "visible") != "visible":
        layout.hidden_rows.append(range(row, row + rows))
    column = 0
    for cell in element:
        attributes = _attributes(cell)
        columns = int(attributes.get("number-columns-repeated", 1))
        down = max(int(attributes.get("number-rows-spanned", 1)), 1)
        across = max(int(attributes.get("number-columns-spanned", 1)), 1)
        if down * across > 1:
            layout.merges.append(((row, column), (row + down - 1, column + across - 1)))
        if "value-type" in attributes:
            if column + columns > _MAX_COLUMNS:
                raise ValueError("a cell is beyond the last column of a sheet")
            layout.height = row + rows
            layout.used_columns.update(range(column, column + columns))
            layout.text_size += rows * columns * sum(map(len, cell.itertext()))
        column += columns
    if layout.height > row:
        layout.used_rows += 1  # a row that repeats to the end of the sheet is as stray as one far away
    return rows


def _sheet_part(archive: ZipFile, sheet: str) -> str:
    """The name in the zip of a sheet's XML."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    links = {element.get("name"): _attributes(element)["id"] for element in sheets}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    return "xl/" + targets[links[sheet]].removeprefix("/").removeprefix("xl/")


def _shared_text_sizes(archive: ZipFile) -> list[int]:
    for name in archive.namelist():
        if name.lower() == "xl/sharedstrings.xml":
            return list(map(len, _SHARED_TEXT_END.split(archive.read(name))))
    return []


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    """An element's attributes, without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _column_index(letters: bytes) -> int:
    """0 for A, and 26 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1
