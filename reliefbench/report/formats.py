"""A table of text, and the forms in which it is written. Users' words stay words in each."""

import csv
import io
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field

from tabulate import tabulate

from reliefbench.tables.cells import guarded

_FIGURE = re.compile(r"([+-]?[\d,.]+( to [+-]?[\d.]+)?)?")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"} | {
    c: f"\\{c}" for c in "&%$#_{}"
}


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)

    @property
    def numeric(self) -> list[bool]:
        return [all(_FIGURE.fullmatch(row[i]) for row in self.rows) for i in range(len(self.header))]

    def cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        return [[escape(" ".join(cell.split())) for cell in row] for row in (self.header, *self.rows)]


def as_plain(table: Table) -> str:
    header, *rows = table.cells(lambda cell: "".join(filter(str.isprintable, cell)))
    sides = ["right" if numeric else "left" for numeric in table.numeric]
    body = [tabulate(rows, header, disable_numparse=True, colalign=sides), ""] if rows else []
    return (
        "\n".join([table.title, "", *body, *(textwrap.fill(note, 110) for note in table.notes)]).rstrip()
        + "\n"
    )


def as_markdown(table: Table) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*\[\]<>|&$~]|\b_|_\b)", r"\\\1", text)

    header, *rows = table.cells(escape)
    rule = ["--:" if numeric else "---" for numeric in table.numeric]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows) if rows]
    return (
        "\n\n".join(
            [f"**{escape(table.title)}**", *filter(None, ["\n".join(lines)]), *map(escape, table.notes)]
        )
        + "\n"
    )


def as_csv(table: Table) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(table.cells(guarded))
    return text.getvalue()


def as_latex(table: Table) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    header, *rows = (" & ".join(row) + r" \\" for row in table.cells(escape))
    sides = "".join("r" if numeric else "l" for numeric in table.numeric)
    caption = escape(" ".join(" ".join([f"{table.title}.", *table.notes]).split()))
    body = [
        rf"\begin{{tabular}}{{{sides}}}",
        r"\hline",
        header,
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join([r"\begin{table}", rf"\caption{{{caption}}}", *body, r"\end{table}", ""])


FORMATS = {"md": as_markdown, "csv": as_csv, "tex": as_latex}
