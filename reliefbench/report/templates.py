"""The report's HTML templates, and the functions that they call."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from reliefbench.report import descriptions, detail_tables, matrices, overview, plots, score_tables
from reliefbench.report.curves import curves_of
from reliefbench.report.formats import Table, as_cell, heading_of
from reliefbench.report.names import model_name, shown_path
from reliefbench.report.published import NOT_REPRODUCED, REPRODUCED, marks_table, published_table
from reliefbench.report.replays import replays_of
from reliefbench.report.slice_tables import slice_tables

_FOLDER = Path(__file__).parent
_MODULES = (descriptions, detail_tables, matrices, overview, plots, score_tables)
_FUNCTIONS = (
    curves_of,
    heading_of,
    marks_table,
    model_name,
    published_table,
    replays_of,
    shown_path,
    slice_tables,
)
_VERDICT_CLASSES = {REPRODUCED: "good", NOT_REPRODUCED: "bad"}
# A longer word may break anywhere, or it would push the scores out of a phone's view.
_LONG_WORD = re.compile(r"[^\W_]{20}(?=[^\W_]{4})")


def templates() -> Environment:
    """The templates, in which every value is escaped."""
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    script = (_FOLDER / "sorting.js").read_text("utf-8")
    environment.filters |= {"breakable": _breakable}
    environment.globals |= {helper.__name__.rpartition(".")[2]: helper for helper in _MODULES + _FUNCTIONS}
    environment.globals |= {
        "table_body": _table_body,
        "script": script,
        # A page may run this script and no other.
        "script_hash": _base64(sha256(script.encode()).digest()),
    }
    return environment


def _base64(content: bytes) -> str:
    return b64encode(content).decode()


def _breakable(text: str) -> Markup:
    """Escape a name, and let a line break after its underscores and colons."""
    pieces = re.split(r"(?<=[_:])(?=\w)", text)
    pieces = [part for piece in pieces for part in _LONG_WORD.sub("\\g<0>\0", piece).split("\0")]
    return Markup("<wbr>").join(pieces)


def _table_body(table: Table, links: str) -> Markup:
    """A table's rows. With `links`, the first cell of a row links to that address and its own text.

    This is Python and not a macro, because a report has tens of thousands of cells.
    """
    is_matrix = table.header[0] == detail_tables.MATRIX_CORNER
    headings = [escape(heading_of(cell)) for cell in table.header]
    lines = []
    for row in table.rows:
        name = _breakable(as_cell(row[0]).display)
        if links:
            name = Markup('<a href="{}">{}</a>').format(links + row[0], name)
        cells = [f'<th scope="row">{name}{_signs(table, row[0])}</th>']
        if is_matrix:
            cells += _shaded_cells(row[1:])
        else:
            cells += [_cell(table, column, row[column], headings[column]) for column in range(1, len(row))]
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return Markup("\n".join(lines))


def _cell(table: Table, column: int, cell: str, heading: Markup) -> str:
    if table.numeric[column]:
        classes = "number best" if as_cell(cell).best else "number"
        return f'<td class="{classes}" data-name="{heading}">{escape(cell)}{_signs(table, cell)}</td>'
    kind = table.header[column]
    classes = "question" if kind == "question" else ""
    if kind == "verdict":
        classes = _VERDICT_CLASSES.get(cell, "quiet")
    return f'<td class="{classes}">{_breakable(as_cell(cell).display)}{_signs(table, cell)}</td>'


def _shaded_cells(counts: list[str]) -> list[str]:
    """A row of a confusion matrix, each cell as dark as its share of the row."""
    total = sum(map(int, counts)) or 1
    return [
        f'<td class="number" style="background:rgba(0,114,178,{0.55 * int(count) / total:.2f})">{count}</td>'
        for count in counts
    ]


def _signs(table: Table, cell: str) -> str:
    signs = table.signs(cell)
    return f"<sup>{escape(signs)}</sup>" if signs else ""
