"""Which of a file's first rows is its header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from reliefbench.tables.cells import as_text, folded, unguarded
from reliefbench.tables.sources import ROWS_SEARCHED, BrokenRecord, Nested, Reading
from reliefbench.tables.workbooks import Below, Beside

_HXL_TAG = re.compile(r"#[a-z]\w*( ?\+ ?[a-z]\w*)*")
# One hashtag alone could be a message, unless it is one of the standard's usual ones.
_USUAL_HXL_TAG = re.compile(r"#(description|sector|need|meta|indicator|event|date|loc|status|item)\b.*")

Row = tuple[int, list[Any]]


@dataclass(frozen=True)
class Header:
    """`places` has each name's positions by its key. `tags` is the number of a row of HXL tags under it."""

    row: int
    names: list[str]
    places: dict[str, list[int]]
    among_rows: bool
    tags: int | None

    def rank(self, wanted: set[str], any_of: Sequence[str]) -> tuple[int, bool, int, int]:
        """Most wanted names first. Then the first row of several cells, as a title is one."""
        found = len(wanted & self.places.keys()) + any(name in self.places for name in any_of)
        if found == 1 and self.among_rows:
            found = 0
        return found, len(self.places) > 1, -self.row, len(self.places)


def key(name: Any) -> str:
    return unguarded(folded(name))


def candidates(reading: Reading) -> Iterator[Header]:
    rows = _opening(reading)
    keys = [["" if isinstance(cell, Beside) else key(cell) for cell in cells] for _, cells in rows]
    for at, (number, cells) in enumerate(rows):
        below = rows[at + 1 : at + 3]
        if below and (joined := _joined(cells, below[0][1])):
            yield _header(below[0][0], joined, False, below[1:])
        else:
            names = ["" if isinstance(cell, Beside) else as_text(cell) for cell in cells]
            yield _header(number, names, _is_among_rows(at, rows, keys), below)


def _header(row: int, names: list[str], among_rows: bool, below: Sequence[Row]) -> Header:
    places: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        if known := key(name):
            places.setdefault(known, []).append(position)
    for position, name in enumerate(names):
        if isinstance(name, Nested) and name.path[0] == "data":  # where many tools keep a record's own fields
            places.setdefault(key(".".join(name.path[1:])), [position])
    return Header(row, names, places, among_rows, below[0][0] if below and _is_hxl(below[0][1]) else None)


def _opening(reading: Reading) -> list[Row]:
    rows = []
    with suppress(BrokenRecord):  # under a wrong separator, quotation marks seem out of place
        for row in islice((row for row in reading if not row[0] or any(row[1])), ROWS_SEARCHED):
            rows.append(row)
            if not row[0]:
                break
    return rows


def _joined(upper: list[Any], lower: list[Any]) -> list[str] | None:
    """The names of a two-row header, if it is one. A name that repeats takes its heading: Monday.water."""
    across, down = [isinstance(c, Beside) for c in upper], [isinstance(c, Below) for c in lower]
    if not any(across) and not any(down):
        return None
    tops = list(map(as_text, upper))
    own = ["" if isinstance(cell, Below | Beside) else as_text(cell) for cell in lower]
    headings = [here or following for here, following in zip(across, [*across[1:], False], strict=True)]
    singles = [i for i, top in enumerate(tops) if top and not headings[i]]
    divided = len(set(tops) - {""}) > 1 and any(own[i] for i, beside in enumerate(across) if beside)
    if not (divided or any(down)) or sum(bool(own[i]) for i in singles) > sum(down):
        return None
    counts = Counter(map(key, own))
    return [
        (f"{top}.{name}" if top and counts[key(name)] > 1 else name) if name else top * (not beside)
        for top, name, beside in zip(tops, own, across, strict=True)
    ]


def _is_among_rows(at: int, rows: Sequence[Row], keys: Sequence[list[str]]) -> bool:
    """Whether a row is data by its looks, so that a cell such as "text" in it names no column."""
    filled = sum(map(bool, keys[at]))
    above = [
        back
        for back in (1, 2)
        if back <= at
        and rows[at - back][0] == rows[at][0] - back
        and sum(map(bool, keys[at - back])) >= filled
    ]
    if 1 not in above:
        return False
    others = (other for row, other in enumerate(keys) if row != at)
    recurs = any(a and a == b for other in others for a, b in zip(keys[at], other, strict=False))
    return 2 in above or recurs or any(cell.isdigit() for cell in keys[at])


def _is_hxl(cells: list[Any]) -> bool:
    tags = list(filter(None, map(folded, cells)))
    return all(map(_HXL_TAG.fullmatch, tags)) and (len(tags) > 1 or any(map(_USUAL_HXL_TAG.fullmatch, tags)))
