"""Tables as LaTeX that stays on the page, whatever their size."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence

from reliefbench.report.formats import Table

PREAMBLE = r"\usepackage{booktabs,graphicx}"
# In characters and lines. A table this wide is scaled to about two thirds in `article`, and still legible.
_WIDEST_TABLE, _WIDEST_CELL, _TALLEST_TABLE = 130, 28, 40
_GAP = 2
_WAITING_FLOATS = 8  # LaTeX has room for only so many
_ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "`": r"\`{}"}
    | {"±": r"$\pm$", "†": r"$\dagger$", "‡": r"$\ddagger$"}
)


def escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", " ".join(text.split()).translate(_ESCAPES))


def as_latex(table: Table) -> str:
    """One float, or several where the table is too wide to scale or too long for a page."""
    header = [_lines(name, [row[i] for row in table.rows]) for i, name in enumerate(table.header)]
    rows = [[_wrapped(cell, _WIDEST_CELL) for cell in row] for row in table.rows]
    widths = [
        max(len(line) for cell in column for line in cell) for column in zip(header, *rows, strict=True)
    ]
    notes = r"\par ".join(map(escaped, table.footnotes))
    heights = [max(map(len, row)) for row in rows]
    room = max(_TALLEST_TABLE - sum(math.ceil(len(note) / 80) for note in table.footnotes), 5)
    keys = list(range(table.keys))
    spare = _WIDEST_TABLE - sum(widths[i] + _GAP for i in keys)
    blocks = [
        [*keys, *(table.keys + i for i in some)]
        for some in _batches([width + _GAP for width in widths[table.keys :]], spare)
    ]

    def line(cells: list[list[str]], originals: Sequence[str], columns: list[int]) -> str:
        return " & ".join(_cell(table, cells[i], originals[i], i) for i in columns) + r" \\"

    floats: list[str] = []
    for some in _batches(heights, room):
        for columns in blocks:
            caption = escaped(table.title) + (" (continued)." if floats else ".")
            sides = "".join(_column(table, i) for i in columns)
            lines = [
                *[r"\clearpage"] * (len(floats) % _WAITING_FLOATS == _WAITING_FLOATS - 1),
                r"\begin{table}[htbp]",
                r"\centering",
                rf"\caption{{{caption}}}",
                rf"\label{{tab:{table.name}{f':{len(floats) + 1}' * bool(floats)}}}",
                r"\smallskip\small\setlength{\tabcolsep}{4pt}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{sides}}}",
                r"\toprule",
                line(header, table.header, columns),
                r"\midrule",
                *(line(rows[i], table.rows[i], columns) for i in some),
                r"\bottomrule",
                r"\end{tabular}}",
                *[rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize\raggedright {notes}}}"] * bool(notes),
                r"\end{table}",
            ]
            floats.append("\n".join(lines))
    return "\n".join([f"% Needs {PREAMBLE}", *floats, ""])


def _wrapped(text: str, width: int) -> list[str]:
    """Names such as `micro_precision` break after an underscore too."""
    text = " ".join(text.split()).replace("_", "_\t")
    lines = textwrap.wrap(text, width + text.count("\t"), expand_tabs=False, replace_whitespace=False)
    return [line.replace("\t", "") for line in lines] or [""]


def _lines(name: str, column: list[str]) -> list[str]:
    """A heading takes more lines rather than widen its column."""
    longest_word = max(map(len, re.split(r"(?<=[_-])| ", name)))
    return _wrapped(name, min(max(longest_word, *map(len, column), 8), _WIDEST_CELL))


def _column(table: Table, column: int) -> str:
    """Signs hang to the right of the figures, which stay in line."""
    if not table.numeric[column]:
        return "l"
    signs = max(len(table.signs(row[column])) for row in (table.header, *table.rows))
    return rf"r@{{\hspace{{{0.8 + 0.3 * signs:.1f}em}}}}" if signs else "r"


def _cell(table: Table, lines: list[str], original: str, column: int) -> str:
    text = r" \\ ".join(map(escaped, lines))
    if table.numeric[column]:
        text = re.sub(r"(?<!\S)-(?=\d)", "$-$", text)
    if len(lines) > 1:
        side = "r" if table.numeric[column] else "l"
        text = rf"\begin{{tabular}}[c]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    if getattr(original, "best", False):
        text = rf"\textbf{{{text}}}"
    if signs := escaped(table.signs(original)):
        raised = rf"\textsuperscript{{{signs}}}"
        text += rf"\rlap{{{raised}}}" if table.numeric[column] else raised
    return text


def _batches(sizes: list[int], room: int) -> Iterator[list[int]]:
    """The positions of things in order, in batches that each fit the room. There is at least one batch."""
    batch: list[int] = []
    for position, size in enumerate(sizes):
        if batch and sum(sizes[i] for i in batch) + size > room:
            yield batch
            batch = []
        batch.append(position)
    yield batch
