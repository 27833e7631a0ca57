"""What a sheet shows and calamine does not tell: padded numbers, errors, typed formulas, merges in .ods."""

import io
import re
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

Place = tuple[int, int]
# A number format of zeros and fixed text, such as 00000, 000-0000 or "ID-"000.
_PADDED = re.compile(r'(?=.*00)(?:"[^"]*"|\\.|[-0 ])+')
_ZERO_OR_TEXT = re.compile(r'(0)|"([^"]*)"|\\?(.)')


@dataclass
class Extras:
    """`cells` replace calamine's. `area` counts the cells from A1 to the last filled row and column."""

    cells: dict[Place, Any] = field(default_factory=dict)
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    area: int = 0
    unsaved: int = 0


def read(archive: ZipFile | None, sheet: str) -> Extras:
    parts = archive.namelist() if archive else []
    if archive and "xl/workbook.xml" in parts:
        return _xlsx(archive, sheet)
    return _ods(archive.read("content.xml"), sheet) if archive and "content.xml" in parts else Extras()


def _xlsx(archive: ZipFile, sheet: str) -> Extras:
    (link,) = (_get(s, "id") for s in _all(archive, "xl/workbook.xml", "sheet") if s.get("name") == sheet)
    targets = {r.get("Id"): r.get("Target", "") for r in _all(archive, "xl/_rels/workbook.xml.rels", "*")}
    xml = archive.read("xl/" + targets[link].removeprefix("/").removeprefix("xl/"))
    codes = {f.get("numFmtId"): f.get("formatCode", "") for f in _all(archive, "xl/styles.xml", "numFmt")}
    styles = [codes.get(xf.get("numFmtId"), "") for xf in _all(archive, "xl/styles.xml", "cellXfs/*")]
    padded = {str(number): code for number, code in enumerate(styles) if _PADDED.fullmatch(code)}

    extras = Extras(area=_area(xml))
    if not (padded or re.search(rb'f>|t="e"', xml) or re.search(rb"v>\d{16}", xml)):
        return extras  # as most are, which saves the slow pass
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}row"):
            element.clear()
        elif element.tag.endswith("}c") and (name := element.get("r")):
            inside = {child.tag[-2:]: child.text or "" for child in element}
            kind, saved, typed = element.get("t", "n"), inside.get("}v", ""), inside.get("}f")
            if kind == "e":
                extras.cells[_place(name)] = saved
            elif typed and not saved and kind == "n":  # a result that is an empty text has the kind `str`
                extras.cells[_place(name)] = f"={typed}"
                extras.unsaved += 1
            elif kind == "n" and saved.isdigit():
                if code := padded.get(element.get("s", "0")):
                    extras.cells[_place(name)] = _shown(saved, code)
                elif len(saved) > 15:  # more digits than a float keeps
                    extras.cells[_place(name)] = int(saved)
    return extras


def _area(xml: bytes) -> int:
    """An empty cell with a style closes its own tag, and does not count. Up to Z, any sheet is small."""
    letters = set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', xml))
    end = max(xml.rfind(b"v>"), xml.rfind(b"is>"))
    last = re.match(rb' r="[A-Z]+(\d+)"', xml[xml.rfind(b' r="', 0, end) : end])
    width = max((_place(f"{name.decode()}1")[1] + 1 for name in letters), default=26)
    return width * int(last[1]) if last else 0


def _ods(xml: bytes, sheet: str) -> Extras:
    extras = Extras()
    if not re.search(rb'-spanned="(?!1")|:p>0\d|value-type="error"', xml):
        return extras
    (table,) = (t for t in ElementTree.fromstring(xml).iterfind(".//{*}table") if _get(t, "name") == sheet)
    row = 0
    for line in table.iterfind(".//{*}table-row"):
        column = 0
        for cell in line:
            down, across = (int(_get(cell, f"number-{way}-spanned") or 1) or 1 for way in ("rows", "columns"))
            if down * across > 1:
                extras.merges.append(((row, column), (row + down - 1, column + across - 1)))
            shown, times = cell.findtext("{*}p", ""), int(_get(cell, "number-columns-repeated") or 1)
            if re.fullmatch(r"0\d+|#[A-Z/0]+[!?]?", shown):
                extras.cells |= {_within(row, column + step): shown for step in range(times)}
                extras.area = max(extras.area, (row + 1) * (column + times))
            column += times
        row += int(_get(line, "number-rows-repeated") or 1)
    return extras


def _all(archive: ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    if part not in archive.namelist():
        return []
    return ElementTree.fromstring(archive.read(part)).findall(f".//{{*}}{path}")


def _get(element: ElementTree.Element, name: str) -> str | None:
    """An attribute in any namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), None)


def _place(name: str) -> Place:
    letters = name.rstrip("0123456789")
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return _within(int(name[len(letters) :]) - 1, column - 1)


def _within(row: int, column: int) -> Place:
    if not (0 <= row < 1_048_576 and 0 <= column < 16_384):
        raise ValueError("a cell is beyond the rows and columns that Excel holds")
    return row, column


def _shown(digits: str, code: str) -> str:
    pieces = _ZERO_OR_TEXT.findall(code)
    zeros = sum(bool(zero) for zero, _, _ in pieces) or 1
    digits = digits.zfill(zeros)
    first = len(digits) - zeros + 1  # the first zero takes any digits that are over
    fillings = iter([digits[:first], *digits[first:]])
    return "".join(next(fillings) if zero else text + mark for zero, text, mark in pieces)
