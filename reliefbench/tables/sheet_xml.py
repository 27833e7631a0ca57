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

    # A sheet with one letter to each column is within any limit. Empty cells with a style are not held.
    far = [_place(name.decode()) for name in re.findall(rb' r="([A-Z]{2,3}\d+)"[^>]*[^>/]?(?<!/)>', xml)]
    last = re.findall(rb' r="[A-Z]+(\d+)"[^>]*(?<!/)>', xml) if far else []
    extras = Extras(area=max(map(int, last)) * (max(column for _, column in far) + 1) if far else 0)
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
            elif typed and not saved and kind != "str":  # `str` marks a result that is an empty text
                extras.cells[_place(name)] = f"={typed}"
                extras.unsaved += 1
            elif kind == "n" and saved.isdigit():
                if code := padded.get(element.get("s", "0")):
                    extras.cells[_place(name)] = _shown(saved, code)
                elif len(saved) > 15:  # more digits than a float keeps
                    extras.cells[_place(name)] = int(saved)
    return extras


def _ods(xml: bytes, sheet: str) -> Extras:
    extras = Extras()
    if not re.search(rb'-spanned="(?!1")|:p>0\d|value-type="error"', xml):
        return extras
    (table,) = (t for t in ElementTree.fromstring(xml).iterfind(".//{*}table") if _get(t, "name") == sheet)
    row = 0
    for line in table.iterfind(".//{*}table-row"):
        column = 0
        for cell in line:
            down, across = (int(_get(cell, f"number-{way}-spanned") or 1) for way in ("rows", "columns"))
            if down * across > 1:
                extras.merges.append(((row, column), (row + down - 1, column + across - 1)))
            shown, times = cell.findtext("{*}p", ""), int(_get(cell, "number-columns-repeated") or 1)
            if re.fullmatch(r"0\d+|#[A-Z/0]+[!?]?", shown):
                extras.cells |= {(row, column + step): shown for step in range(times)}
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
    row, column = int(name[len(letters) :]), sum((ord(c) - 64) * 26**i for i, c in enumerate(letters[::-1]))
    if not (0 < row <= 1_048_576 and 0 < column <= 16_384):
        raise ValueError(f"the cell {name} is beyond the rows and columns that Excel holds")
    return row - 1, column - 1


def _shown(digits: str, code: str) -> str:
    pieces = _ZERO_OR_TEXT.findall(code)
    zeros = sum(bool(zero) for zero, _, _ in pieces) or 1
    digits = digits.zfill(zeros)
    first = len(digits) - zeros + 1  # the first zero takes any digits that are over
    fillings = iter([digits[:first], *digits[first:]])
    return "".join(next(fillings) if zero else text + mark for zero, text, mark in pieces)
