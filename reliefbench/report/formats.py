"""Tables of text, and their plain, Markdown and CSV forms. Users' words stay text in each."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from string import ascii_lowercase
from typing import Self

from tabulate import tabulate

from reliefbench.tables.cells import guarded

NOT_RUN = "not run"
_NUMERIC_CELL = re.compile(rf"([+-]?[\d,.]+%?( (to|±) [+-]?[\d.]+)?|<[\d.]+|{NOT_RUN})?")
_LINE_WIDTH = 110


@dataclass(frozen=True)
class Mark:
    """A footnote on a cell. One with no sign of its own gets a letter from its table."""

    meaning: str
    sign: str = ""


class Cell(str):
    """A table's cell, with its footnotes and whether it is the best of its column.

    The string itself is for programs and for typing, so CSV and the terminal show it: "macro_f1".
    `display` is for readers, so the page, Markdown and LaTeX show that: "Macro F1".
    """

    marks: tuple[Mark, ...]
    best: bool
    display: str

    def __new__(cls, text: str, marks: Iterable[Mark] = (), *, best: bool = False, display: str = "") -> Self:
        cell = super().__new__(cls, text)
        cell.marks = tuple(marks) if text else ()
        cell.best = best
        cell.display = display or str(text)
        return cell


def as_cell(text: str) -> Cell:
    """A plain string has no footnote, and is shown as it is."""
    return text if isinstance(text, Cell) else Cell(text)


def heading_of(cell: str) -> str:
    """A column's heading for readers. One with no display name of its own gets a capital letter."""
    return cell.display if isinstance(cell, Cell) else cell[:1].upper() + cell[1:]


@dataclass(frozen=True)
class Table:
    """A table of text, in which any string may be a `Cell`.

    `name` is the stem of its files, and is empty if it has none. The first `keys` columns say what a row
    is about. `subject` names its study, for places where nothing else does.
    """

    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    keys: int = 1
    subject: str = ""

    @property
    def title(self) -> str:
        return f"{self.subject}: {self.caption}" if self.subject else self.caption

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        return [
            column >= self.keys and all(_NUMERIC_CELL.fullmatch(row[column]) for row in self.rows)
            for column in range(len(self.header))
        ]

    @property
    def footnotes(self) -> list[str]:
        """The meaning of each sign, and then the notes on the whole table."""
        return [f"{sign} {mark.meaning}" for mark, sign in self._signs.items()] + self.notes

    def signs(self, cell: str) -> str:
        """The signs of a cell's footnotes."""
        return "".join(self._signs[mark] for mark in as_cell(cell).marks)

    @cached_property
    def _signs(self) -> dict[Mark, str]:
        letters = chain(ascii_lowercase, count(27))
        cells = (cell for row in (self.header, *self.rows) for cell in row)
        marks = dict.fromkeys(mark for cell in cells for mark in as_cell(cell).marks)
        return {mark: mark.sign or f"({next(letters)})" for mark in marks}


def one_line(text: str) -> str:
    return " ".join(text.split())


def paragraph(text: str) -> str:
    """Text wrapped for a terminal."""
    return textwrap.fill(_printable(text), _LINE_WIDTH, break_on_hyphens=False)


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, one_line(text)))


def as_plain(table: Table) -> str:
    """The table for a terminal."""
    blocks = [table.title]
    if table.rows:
        blocks.append(_plain_grid(table))
    if table.footnotes:
        blocks.append("\n".join(map(paragraph, table.footnotes)))
    return "\n\n".join(blocks) + "\n"


def _plain_grid(table: Table) -> str:
    header = [f"{_printable(cell)} {table.signs(cell)}".strip() for cell in table.header]
    rows = [[_printable(cell) for cell in row] for row in table.rows]
    for column, numeric in enumerate(table.numeric):
        signs = [table.signs(row[column]) for row in table.rows]
        if not any(signs):
            continue
        # Numbers stay in line, whether or not a sign follows them.
        width = max(map(len, signs)) if numeric else 0
        for row, sign in zip(rows, signs, strict=True):
            row[column] += " " + sign.ljust(width)
    sides = ["right" if numeric else "left" for numeric in table.numeric]
    return tabulate(rows, header, disable_numparse=True, colalign=sides, preserve_whitespace=True)


def as_markdown(table: Table) -> str:
    """The table as GitHub's Markdown, with the best scores in bold."""

    def cell_text(cell: str, text: str) -> str:
        text = markdown_escaped(text)
        if as_cell(cell).best:
            text = f"**{text}**"
        return f"{text} {table.signs(cell)}".strip()

    blocks = [f"**{markdown_escaped(table.title)}**"]
    if table.rows:
        lines = [
            [cell_text(cell, heading_of(cell)) for cell in table.header],
            ["--:" if numeric else "---" for numeric in table.numeric],
        ]
        lines += [[cell_text(cell, as_cell(cell).display) for cell in row] for row in table.rows]
        blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    blocks += map(markdown_escaped, table.footnotes)
    return "\n\n".join(blocks) + "\n"


def markdown_escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~]|\b_|_\b)", r"\\\1", one_line(text))


def as_csv(table: Table) -> str:
    """The table for a program or a spreadsheet.

    Scores stay numbers, so footnotes go in a last column, `notes`. Those on the whole table are in its
    first row.
    """
    notes = [_row_notes(table, row) for row in table.rows]
    if notes:
        notes[0] += _row_notes(table, table.header) + table.notes
    lines = [table.header, *table.rows]
    if any(notes):
        last_column = ["notes", *map(" ".join, notes)]
        lines = [[*line, last] for line, last in zip(lines, last_column, strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([guarded(one_line(cell)) for cell in line] for line in lines)
    return text.getvalue()


def _row_notes(table: Table, row: list[str]) -> list[str]:
    cells = zip(table.header, row, strict=True)
    return [f"{column}: {mark.meaning}" for column, cell in cells for mark in as_cell(cell).marks]
