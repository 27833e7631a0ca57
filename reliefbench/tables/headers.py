"""Which of a file's first rows is its header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice

from reliefbench.tables.cells import as_text, folded, unguarded
from reliefbench.tables.formats import readings
from reliefbench.tables.sources import ROWS_SEARCHED, BrokenRecord, Cell, Reading, Record, Source
from reliefbench.tables.structure import Nested, field_paths, parsed
from reliefbench.tables.workbooks import Below, Beside

_MOST_HXL_ROWS = 3
_HXL_TAG = re.compile(r"#[a-z]\w*( ?\+ ?[a-z]\w*)*")
# One hashtag alone could be a message, unless it is one of the standard's usual ones.
_USUAL_HXL_TAG = re.compile(r"#(description|sector|need|meta|indicator|event|date|loc|status|item)\b.*")


@dataclass
class Header:
    """A row that could be the header, under one way to read a file.

    Attributes:
        row: Its number. That of the second row, if it has two.
        names: The names of the columns, and after them those of the nested fields.
        below: The first rows under it.
        looks_like_data: Whether the rows above suggest that it is just another row.
    """

    source: Source
    reading: Reading
    row: int
    names: list[str]
    below: Sequence[Record] = ()
    looks_like_data: bool = False

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """The positions in `names` of each name, by its `key`."""
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            if key(name):
                positions.setdefault(key(name), []).append(position)
        for position, name in enumerate(self.names):
            if isinstance(name, Nested) and name.path[0] == "data":  # where many tools keep their own fields
                positions.setdefault(key(".".join(name.path[1:])), [position])
        return positions

    def hxl_rows(self) -> Sequence[Record]:
        """The rows down to one of HXL tags, if there is one. More rows of names may come before it."""
        rows = self.below[: _MOST_HXL_ROWS if len(self.positions) > 1 else 1]
        return next((rows[:count] for count, (_, cells) in enumerate(rows, 1) if _is_hxl(cells)), [])

    def merit(self, wanted: Sequence[str], any_of: Sequence[str]) -> tuple[int, int]:
        """How many of the names it has, and then how early the one from `any_of` comes in that list."""
        matches = [index for index, name in enumerate(any_of) if key(name) in self.positions]
        names_found = len(self.positions.keys() & map(key, wanted)) + bool(matches)
        if names_found == 1 and self.looks_like_data:
            names_found = 0
        return names_found, -min(matches, default=len(any_of))


def key(name: Cell) -> str:
    """What all the spellings of a column's name have in common."""
    return "" if name == "" else unguarded(folded(name))


def likeliest_headers(source: Source, wanted: Sequence[str], any_of: Sequence[str]) -> list[Header]:
    """The header of each sheet that is not empty: the first row with the most of the names."""

    def rank(header: Header) -> tuple[int, bool, int, int]:
        width = len(header.positions)
        return header.merit(wanted, any_of)[0], width > 1, -header.row, width  # a title is one cell

    ways = readings(source)
    headers = [header for way in ways for header in _candidates(*way) if header.positions]
    if not headers and ways:
        list(islice(ways[0][1], ROWS_SEARCHED))  # a broken first row raises its own error
    by_sheet = groupby(headers, lambda header: header.reading.sheet)
    return [max(of_sheet, key=rank) for _, of_sheet in by_sheet]


def _candidates(source: Source, reading: Reading) -> Iterator[Header]:
    """Each of the first rows as a header.

    A .txt file may hold just a message on each line. A line such as "Text, please" must not pass for a
    header, so there a header needs the shape of a table under it.
    """
    may_be_prose = source.suffix == ".txt" and not source.format
    rows = _first_rows(reading)
    if not source.has_header and rows and rows[0][0] > 0:
        widths = [len(cells) for _, cells in rows]
        if 2 * widths.count(1) < len(widths) or max(widths) == 1:  # a comma in a few rows is no separator
            yield Header(source, reading, 0, [f"column {number + 1}" for number in range(max(widths))])
        return
    keys = [[key(name) for name in _own_texts(cells)] for _, cells in rows]
    nested_paths = [_nested_paths(cells) for _, cells in rows]
    for index, (number, cells) in enumerate(rows):
        if may_be_prose and number > 0 and not _starts_a_table(index, rows):
            continue
        below = rows[index + 1 :]
        names = _two_row_names(cells, below[0][1]) if below else None
        if names:
            yield Header(source, reading, below[0][0], names, below[1:])
            continue
        names = _own_texts(cells)
        paths = dict.fromkeys(path for paths in nested_paths[index + 1 :] for path in paths)
        names += [Nested.at((names[column], *path)) for column, path in paths if column < len(cells)]
        yield Header(source, reading, number, names, below, _looks_like_data(index, rows, keys))


def _first_rows(reading: Reading) -> list[Record]:
    rows = []
    with suppress(BrokenRecord):  # under a wrong separator, quotation marks seem out of place
        for number, cells in reading:
            if number == 0:
                return [(number, cells)]
            if any(cells):
                rows.append((number, cells))
            if len(rows) == ROWS_SEARCHED:
                break
    return rows


def _own_texts(cells: list[Cell]) -> list[str]:
    return ["" if isinstance(cell, Beside) else as_text(cell) for cell in cells]


def _nested_paths(cells: list[Cell]) -> list[tuple[int, tuple[str, ...]]]:
    """The column and the path of each field of the objects that a row's cells spell."""
    filled = [(column, cell) for column, cell in enumerate(cells) if cell]
    return [(column, path) for column, cell in filled for path in field_paths(parsed(cell), ())]


def _starts_a_table(index: int, rows: Sequence[Record]) -> bool:
    """One column must start in the first row. Several must go on in most of the rows below."""
    width, *widths_below = (len(cells) for _, cells in rows[index:])
    if width == 1 or not widths_below:
        return index == 0
    return 2 * widths_below.count(width) > len(widths_below)


def _two_row_names(upper: list[Cell], lower: list[Cell]) -> list[str] | None:
    """The names of a two-row header, if it is one. A name that repeats takes its heading: Monday.water."""
    merged_across = [isinstance(cell, Beside) for cell in upper]
    merged_down = sum(isinstance(cell, Below) for cell in lower)
    if not any(merged_across) and not merged_down:
        return None
    headings = [as_text(cell) for cell in upper]
    subheadings = ["" if isinstance(cell, Below | Beside) else as_text(cell) for cell in lower]
    wide = {column + step for column, merged in enumerate(merged_across) if merged for step in (-1, 0)}
    under_wide = sum(bool(name) for name, merged in zip(subheadings, merged_across, strict=True) if merged)
    under_narrow = sum(
        bool(name and headings[column]) for column, name in enumerate(subheadings) if column not in wide
    )
    is_title = len(set(headings) - {""}) == 1
    is_subdivided = under_wide > 0 and not is_title
    if not (is_subdivided or merged_down) or under_narrow > merged_down:
        return None

    counts = Counter(map(key, subheadings))
    names = []
    for heading, subheading in zip(headings, subheadings, strict=True):
        if subheading and heading and counts[key(subheading)] > 1:
            names.append(f"{heading}.{subheading}")
        else:
            names.append(subheading)
    return [name or heading for name, heading in zip(names, _own_texts(upper), strict=True)]


def _looks_like_data(index: int, rows: Sequence[Record], keys: Sequence[list[str]]) -> bool:
    """Whether a row is like those above it, so that a cell such as "text" in it names no column."""

    def continues_from(distance: int) -> bool:
        above = index - distance
        if above < 0 or rows[above][0] != rows[index][0] - distance:
            return False
        return sum(map(bool, keys[above])) >= sum(map(bool, keys[index]))

    if not continues_from(1):
        return False
    others = [other for other in keys if other != keys[index]]
    recurs = any(a and a == b for other in others for a, b in zip(keys[index], other, strict=False))
    return continues_from(2) or recurs or any(cell.isdigit() for cell in keys[index])


def _is_hxl(cells: list[Cell]) -> bool:
    tags = [tag for tag in map(folded, filter(None, cells)) if tag]
    return all(map(_HXL_TAG.fullmatch, tags)) and (len(tags) > 1 or any(map(_USUAL_HXL_TAG.fullmatch, tags)))
