"""A table of text, and the forms in which it is written. Users' words stay words in each."""

import csv
import io
import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product
from string import ascii_lowercase
from typing import Self

from tabulate import tabulate

from reliefbench.tables.cells import guarded

NOT_RUN = "not run"
_FIGURE = re.compile(rf"([+-]?[\d,.]+( (to|±) [+-]?[\d.]+)?|<[\d.]+|{NOT_RUN})?")


@dataclass(frozen=True)
class Mark:
    """A remark on a cell. One with no sign of its own gets a letter from its table."""

    meaning: str
    sign: str = ""


class Cell(str):
    """A cell's text, with what each format shows in a way of its own."""

    marks: tuple[Mark, ...]
    best: bool

    def __new__(cls, text: str, marks: Iterable[Mark] = (), *, best: bool = False) -> Self:
        cell = super().__new__(cls, text)
        cell.marks, cell.best = tuple(marks) if text else (), best
        return cell


# A format's way to write a cell, from its escaped text, its signs and whether it is the best.
Style = Callable[[str, str, bool], str]


@dataclass(frozen=True)
class Table:
    """The first `keys` columns say what a row is of."""

    name: str
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    keys: int = 1

    @cached_property
    def numeric(self) -> list[bool]:
        return [
            i >= self.keys and all(_FIGURE.fullmatch(row[i]) for row in self.rows)
            for i in range(len(self.header))
        ]

    @cached_property
    def _signs(self) -> dict[Mark, str]:
        letters = ("".join(some) for size in count(1) for some in product(ascii_lowercase, repeat=size))
        marks = dict.fromkeys(
            mark for row in (self.header, *self.rows) for cell in row for mark in _marks(cell)
        )
        return {mark: mark.sign or f"({next(letters)})" for mark in marks}

    @property
    def footnotes(self) -> list[str]:
        return [*(f"{sign} {mark.meaning}" for mark, sign in self._signs.items()), *self.notes]

    def signs(self, cell: str) -> str:
        return "".join(self._signs[mark] for mark in _marks(cell))

    def cells(self, escape: Callable[[str], str], style: Style) -> list[list[str]]:
        """The header and the rows, each cell on one line."""
        return [
            [style(escape(" ".join(c.split())), self.signs(c), getattr(c, "best", False)) for c in row]
            for row in (self.header, *self.rows)
        ]


def _marks(cell: str) -> tuple[Mark, ...]:
    return getattr(cell, "marks", ())


def as_plain(table: Table) -> str:
    def escape(text: str) -> str:
        return "".join(filter(str.isprintable, text))

    header, *rows = table.cells(escape, lambda text, signs, best: text)
    header = [f"{name} {table.signs(one)}".strip() for name, one in zip(header, table.header, strict=True)]
    for column in range(len(header)):  # signs follow the figures, which stay in line
        signs = [table.signs(row[column]) for row in table.rows]
        if room := max(map(len, signs), default=0):
            for row, sign in zip(rows, signs, strict=True):
                row[column] += f" {sign:{room}}"
    sides = ["right" if numeric else "left" for numeric in table.numeric]
    grid = {"disable_numparse": True, "colalign": sides, "preserve_whitespace": True}
    body = [tabulate(rows, header, **grid), ""] if rows else []  # type: ignore[arg-type]
    notes = (textwrap.fill(escape(" ".join(note.split())), 110) for note in table.footnotes)
    return "\n".join([table.title, "", *body, *notes]).rstrip() + "\n"


def as_markdown(table: Table) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*\[\]<>|&$~]|\b_|_\b)", r"\\\1", " ".join(text.split()))

    header, *rows = table.cells(
        escape, lambda text, signs, best: f"{f'**{text}**' if best else text} {escape(signs)}".strip()
    )
    rule = ["--:" if numeric else "---" for numeric in table.numeric]
    grid = ["\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))] if rows else []
    return "\n\n".join([f"**{escape(table.title)}**", *grid, *map(escape, table.footnotes)]) + "\n"


def as_csv(table: Table) -> str:
    """Figures stay numbers, so what their marks say goes in a last column."""
    lines = table.cells(guarded, lambda text, signs, best: text)
    remarks = [
        " ".join(f"{name}: {m.meaning}" for name, c in zip(table.header, row, strict=True) for m in _marks(c))
        for row in table.rows
    ]
    if any(remarks):
        lines = [[*line, guarded(last)] for line, last in zip(lines, ["notes", *remarks], strict=True)]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(lines)
    return text.getvalue()
