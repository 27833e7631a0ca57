"""Tables as LaTeX that stays on the page, whatever their size."""

import math
import re
import textwrap
from collections.abc import Iterator
from unicodedata import normalize

from reliefbench.report.formats import Table, as_cell, heading_of, one_line

PREAMBLE = r"\usepackage{booktabs,graphicx}"
# In characters and lines. A table this wide is scaled to about two thirds in `article`, and still legible.
_WIDEST_TABLE = 140
_WIDEST_CELL = 28
_TALLEST_TABLE = 40
_GAP = 2
_WAITING_FLOATS = 8  # LaTeX has room for only so many
_ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "`": r"\`{}"}
    | {"±": r"$\pm$", "†": r"$\dagger$", "‡": r"$\ddagger$", "\N{MINUS SIGN}": "$-$"}
)
# pdfLaTeX's usual fonts have these only in mathematics, and the next only in the encoding T1.
_MATH = dict(
    zip(
        "αβγδεζηθκλμνξπρστφχψωΓΔΘΛΠΣΦΩ≤≥≠≈∞√",
        "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi "  # noqa: SIM905
        "rho sigma tau phi chi psi omega Gamma Delta Theta Lambda Pi Sigma Phi Omega "
        "leq geq neq approx infty surd".split(),
        strict=True,
    )
)
_T1_ONLY = "«»‹›‚„ÐðÞþĄąĐđĘęĮįŊŋŲųǪǫ˛"  # noqa: RUF001
_STAND_INS = [
    "% pdfLaTeX prints ? for a character that it has no font for. XeLaTeX and LuaLaTeX can print any.",
    r"\def\standin#1#2{\ifcsname u8:\detokenize{#1}\endcsname\else",
    r"  \expandafter\def\csname u8:\detokenize{#1}\endcsname{#2}\fi}",
]


def escaped(text: str) -> str:
    """Text that LaTeX prints as it is."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", "", normalize("NFC", one_line(text)))
    return re.sub("-(?=-)", "-{}", text.translate(_ESCAPES))


def as_latex(table: Table) -> str:
    """The table as one float, or as several where it is too wide to scale or too long for a page."""
    header = [_heading_lines(table, column) for column in range(len(table.header))]
    rows = [[_wrapped(as_cell(cell).display, _WIDEST_CELL) for cell in row] for row in table.rows]
    row_heights = [max(map(len, row)) for row in rows]
    footnote_height = sum(math.ceil(len(note) / 80) for note in table.footnotes)

    def line(cells: list[list[str]], originals: list[str], columns: list[int]) -> str:
        return " & ".join(_cell(table, cells[i], originals[i], i) for i in columns) + r" \\"

    blocks = _column_blocks(table, [header, *rows])
    floats: list[str] = []
    for batch in _batches(row_heights, max(_TALLEST_TABLE - footnote_height, 5)):
        for columns in blocks:
            body = [line(header, table.header, columns), r"\midrule"]
            body += [line(rows[i], table.rows[i], columns) for i in batch]
            floats.append(_float(table, columns, body, number=len(floats) + 1))
    return "\n".join([f"% Needs {PREAMBLE}", *floats, ""])


def _column_blocks(table: Table, rows: list[list[list[str]]]) -> list[list[int]]:
    """The columns of each float. Every float repeats the key columns."""
    columns = zip(*rows, strict=True)
    widths = [_GAP + max(len(line) for cell in column for line in cell) for column in columns]
    room = _WIDEST_TABLE - sum(widths[: table.keys])
    keys = list(range(table.keys))
    return [keys + [table.keys + i for i in batch] for batch in _batches(widths[table.keys :], room)]


def _float(table: Table, columns: list[int], body: list[str], number: int) -> str:
    caption = escaped(table.title)
    label = table.name
    if number > 1:
        caption += " (continued)"
        label += f":{number}"
    sides = "".join(_column(table, column) for column in columns)
    lines = [
        r"\centering",
        rf"\caption{{{caption}.}}",
        rf"\label{{tab:{label}}}",
        r"\smallskip\small\setlength{\tabcolsep}{4pt}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    if table.footnotes:
        notes = r"\par ".join(map(escaped, table.footnotes))
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize\raggedright {notes}}}")
    opening = [r"\clearpage"] if number % _WAITING_FLOATS == 0 else []
    opening += [r"\begin{table}[htbp]", *_font_setup("".join(lines))]
    return "\n".join([*opening, *lines, r"\end{table}"])


def _font_setup(text: str) -> list[str]:
    """The lines with which pdfLaTeX does not stop at any of a float's characters. ASCII needs none."""
    characters = sorted(character for character in set(text) if not character.isascii())
    lines = []
    if any(character in _T1_ONLY for character in characters):
        lines.append(r"\ifdefined\pdftexversion\def\encodingdefault{T1}\normalfont\fi")
    beyond_latin_1 = [character for character in characters if character > "\xff"]
    if beyond_latin_1:
        lines += _STAND_INS
    for character in beyond_latin_1:
        stand_in = rf"$\{_MATH[character]}$" if character in _MATH else "?"
        lines.append(rf"\standin{{{character}}}{{{stand_in}}}")
    return lines


def _wrapped(text: str, width: int) -> list[str]:
    """Names such as `micro_precision` break after an underscore too."""
    text = one_line(text).replace("_", "_\t")
    lines = textwrap.wrap(text, width + text.count("\t"), expand_tabs=False, replace_whitespace=False)
    return [line.replace("\t", "") for line in lines] or [""]


def _heading_lines(table: Table, column: int) -> list[str]:
    """A heading takes more lines rather than widen its column."""
    heading = heading_of(table.header[column])
    words = re.split(r"(?<=[_-])| ", heading)
    cells = [as_cell(row[column]).display for row in table.rows]
    width = max(len(text) for text in words + cells)
    return _wrapped(heading, min(max(width, 8), _WIDEST_CELL))


def _column(table: Table, column: int) -> str:
    """Signs hang to the right of the numbers, which stay in line."""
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
    if as_cell(original).best:
        text = rf"\textbf{{{text}}}"
    signs = escaped(table.signs(original))
    if signs:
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
