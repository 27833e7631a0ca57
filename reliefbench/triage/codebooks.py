"""Reading a codebook from a team's table, and writing one out for them to edit."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.models.codebooks.entries import GROUP_SEPARATOR, PRIORITIES, Code
from reliefbench.models.codebooks.needs import NEEDS, UNCHECKED, needs
from reliefbench.models.codebooks.stems import Stems, split_words
from reliefbench.tables.cells import as_text, folded, is_no_answer, name_key, tidy, unguarded, yes_no
from reliefbench.tables.labels import words_of
from reliefbench.tables.outputs import writing_output
from reliefbench.tables.sources import Cell, Source
from reliefbench.tables.structure import parsed
from reliefbench.tables.table import MissingColumn, Table
from reliefbench.tables.writers import Layout, writer_for
from reliefbench.triage.further_columns import likely_slip

_OTHER_NAMES_OF_PRIORITIES = {
    "critical": "urgent, very high, highest, critique, urgente, crítica, crítico, ijan, عاجل, حرج",
    "high": "haute, haut, élevée, élevé, alta, alto, wo, عالي, عالية",
    "medium": "med, normal, moderate, moyenne, moyen, media, medio, média, médio, mwayen, متوسط, متوسطة",
    "low": "lowest, basse, bas, faible, baja, bajo, baixa, baixo, ba, منخفض, منخفضة",
}
_PRIORITY_OF = PRIORITIES | {
    folded(other): PRIORITIES[name]
    for name, others in _OTHER_NAMES_OF_PRIORITIES.items()
    for other in others.split(", ")
}
# Without a column "label", the finest of these names the label. Of two that are as fine, the earlier does.
_LABEL_COLUMNS = ("label", "labels", "category", "class", "name", "code", "subcategory", "sub-category")
_GROUP_COLUMNS = ("group", "type", "theme", "topic", "sector")
# A word in a column's name says what it holds, so "Words (French)" is one more column of words.
_ROLES = {
    "description": {"description", "descriptions", "definition"},
    "words": {"words", "word", "keywords", "keyword", "stems"},
    "priority": {"priority", "priorities", "urgency"},
    "counter_examples": {"counterexamples", "counterexample"},
    "examples": {"examples", "example"},
    "sensitive": {"sensitive"},
    "note": {"note", "notes", "comment", "comments"},
}
_NEGATIONS = {"counter", "non", "not", "negative", "exclusion", "excluded"}
_COLUMNS = "A codebook has the columns label, description, words, examples, counter_examples and priority."
_LONG_PHRASE = 4  # words
_NUMBER = re.compile(r"\d{1,9}([.,]\d+)?")

Codebook = str | Path | Sequence[Code]


class _Row(NamedTuple):
    """A row's filled cells under each role, and where the row is, as a message names it."""

    place: str
    label: str
    groups: tuple[str, ...]
    cells: dict[str, list[str]]


def read_codebook(
    name_or_path: str | Path, *, encoding: str = "utf-8", sheet: str | None = None
) -> list[Code]:
    """Read the built-in codebook or a table, and report all of the table's wrong cells in one error.

    Parameters
    ----------
    name_or_path : `needs`, or a table with a column for some of the fields of `Code`.
        Rows that have the same label are joined.
    encoding, sheet : How to read the table, as the command's options of those names say.

    Returns
    -------
    A code for each label, in the order of the rows.

    Examples
    --------
    >>> [code.label for code in read_codebook("needs")][:3]
    ['rescue', 'medical', 'missing_people']
    """
    if isinstance(name_or_path, str) and folded(name_or_path) == NEEDS:
        return needs()
    path = Path(name_or_path)
    if not path.exists():
        raise ReliefbenchError(
            f"{path}: there is no such file. Name a table of labels, or the built-in codebook {NEEDS}."
        )
    entries: dict[str, Code] = {}
    problems = []
    for row in _with_distinct_labels(_rows(Source(path, encoding, sheet))):
        try:
            code = _code(row)
            key = name_key(code.label)
            entries[key] = _joined(entries[key], code, row.place) if key in entries else code
        except ReliefbenchError as error:
            problems.append(str(error))
    if problems:
        raise ReliefbenchError("\n".join(problems))
    if not entries:
        raise ReliefbenchError(f"{path} has a header, and no label under it. Add a row for each label.")
    return list(entries.values())


def write_codebook(codebook: Codebook, output: str | Path, *, force: bool = False) -> None:
    """Write a codebook as a table that people can edit, and from which `start` makes the same model.

    Parameters
    ----------
    codebook : `needs`, the path of a table, or a list of `Code`.
    output : An .xlsx, .csv, .tsv, .jsonl or .parquet file.
    force : Whether to replace an output that someone else wrote or changed.

    Examples
    --------
    >>> write_codebook("needs", "codes.xlsx")
    """
    is_named = isinstance(codebook, str | Path)
    entries = read_codebook(codebook) if isinstance(codebook, str | Path) else list(codebook)
    priority_names = {number: name for name, number in PRIORITIES.items()} | {0: ""}
    priorities: list[Cell] = [code.priority for code in entries]
    if all(priority in priority_names for priority in priorities):
        priorities = [priority_names[priority] for priority in priorities]
    columns = {
        "label": [code.label for code in entries],
        "description": [code.description for code in entries],
        "words": ["; ".join(code.words) for code in entries],
        "priority": priorities,
        "examples": ["\n".join(code.examples) for code in entries],
        "counter_examples": ["\n".join(code.counter_examples) for code in entries],
        "sensitive": ["yes" if code.sensitive else "" for code in entries],
    }
    if any(code.groups for code in entries):
        columns["group"] = [GROUP_SEPARATOR.join(code.groups) for code in entries]
    if is_needs(entries):
        columns["note"] = [UNCHECKED] * len(entries)
    layout = Layout(wrapped=range(len(columns)), choices={3: list(PRIORITIES), 6: ["yes", "no"]})
    write = writer_for(Path(output), layout=layout)
    inputs = [Path(str(codebook))] if is_named else []
    with writing_output(Path(output), inputs=inputs, force=force) as draft, draft.open("wb") as file:
        write(file, list(columns), [list(columns.values())])


def is_needs(entries: Sequence[Code]) -> bool:
    """Whether these are the entries of the built-in codebook, unchanged."""
    return list(entries) == needs()


def _rows(source: Source) -> list[_Row]:
    try:
        table = Table(source, any_of=_LABEL_COLUMNS)
    except MissingColumn:
        raise ReliefbenchError(
            f'{source} has no column "label". {_COLUMNS} For an example, run: '
            f"reliefbench codebook {NEEDS} --output example.xlsx"
        ) from None
    records = list(table.rows())
    label_position, group_positions = _label_and_groups(table, [cells for _, cells in records])
    positions = _positions_by_role(table, [label_position, *group_positions])
    rows = []
    groups = [""] * len(group_positions)
    for number, cells in records:
        by_role = {role: _texts([cells[position] for position in positions[role]]) for role in _ROLES}
        label, *own_groups = (_name(cells[position]) for position in [label_position, *group_positions])
        # In an outline, and in merged cells, the wider groups are named only in their first row.
        unnamed = next((depth for depth, name in enumerate(own_groups) if name), len(groups))
        is_outline = table.found != "label"
        groups = [*groups[:unnamed], *own_groups[unnamed:]] if is_outline else own_groups
        path = tuple(name for group in filter(None, groups) for name in group.split(GROUP_SEPARATOR))
        if label or any(texts for role, texts in by_role.items() if role != "note"):
            rows.append(_Row(f"{table.source}, row {number}", label, path, by_role))
    return rows


def _name(cell: Cell) -> str:
    return tidy(unguarded(as_text(cell)))


def _label_and_groups(table: Table, records: Sequence[Sequence[Cell]]) -> tuple[int, list[int]]:
    """The position of the labels' column, and those of the coarser columns, the coarsest first."""
    positions = [table.position(name) for name in (*_LABEL_COLUMNS, *_GROUP_COLUMNS) if table.has(name)]
    sizes = {position: len({name_key(cells[position]) for cells in records} - {""}) for position in positions}
    label = positions[0] if table.found == "label" else max(sizes, key=sizes.__getitem__)
    others = [position for position in sorted(sizes) if position != label]
    # A column that is as fine as the labels only numbers them, unless its name says that it groups them.
    is_group = {position: folded(table.header[position]) in _GROUP_COLUMNS for position in others}
    groups = [position for position in others if is_group[position] or sizes[position] < sizes[label]]
    return label, sorted(groups, key=sizes.__getitem__)


def _with_distinct_labels(rows: list[_Row]) -> list[_Row]:
    """A name that several groups use, such as "other", is a different label in each."""
    groups_of: dict[str, set[str]] = {}
    for row in rows:
        if row.label and row.groups:
            groups_of.setdefault(name_key(row.label), set()).add(name_key(" ".join(row.groups)))
    shared = {name for name, groups in groups_of.items() if len(groups) > 1}
    return [
        row._replace(label=GROUP_SEPARATOR.join([*row.groups, row.label]))
        if name_key(row.label) in shared
        else row
        for row in rows
    ]


def _positions_by_role(table: Table, names: list[int]) -> dict[str, list[int]]:
    """The columns of each role. Those at the positions `names` name the labels and their groups."""
    positions: dict[str, list[int]] = {role: [] for role in _ROLES}
    unread = []
    for position, name in enumerate(table.header):
        words = set(words_of(name.strip("?:*. ")))
        if words & _ROLES["examples"] and words & _NEGATIONS:
            words = _ROLES["counter_examples"]
        roles = [role for role, role_words in _ROLES.items() if role_words & words]
        if roles:
            positions[roles[0]].append(position)
        elif position not in names and tidy(name):
            unread.append(name)

    missing = [role for role in _ROLES if not positions[role] and role != "note"]
    for name in unread:
        meant = likely_slip(name, missing)
        if meant:
            raise ReliefbenchError(
                f"{table.source} has a column {quoted(name)}, and no column {quoted(meant)}. "
                "Correct the header if that is what it means, or else give it a different name."
            )
        log.warning("warning: %s: the column %s is not read. %s", table.source, quoted(name), _COLUMNS)
    if {"description", "words", "examples"} <= set(missing):
        raise ReliefbenchError(f'{table.source} has no column "description", "words" or "examples". Add one.')
    return positions


def _texts(cells: Sequence[Cell]) -> list[str]:
    """The filled cells as text. A list, as JSON has them, gives each of its items."""
    texts = []
    for cell in map(parsed, cells):
        items = cell if isinstance(cell, list) else [cell]
        texts += [unguarded(as_text(item)).strip() for item in items]
    return [text for text in texts if not is_no_answer(text.strip("-"))]


def _code(row: _Row) -> Code:
    if not row.label:
        raise ReliefbenchError(f'{row.place}, column "label": the cell is empty. Fill in the label\'s name.')
    description = tidy(" ".join(row.cells["description"]))
    words = split_words(";".join(row.cells["words"]))
    usable_words = list(Stems(words).patterns)
    if len(words) == 1 and len(words[0].split()) >= _LONG_PHRASE:
        log.warning(
            "warning: %s: %s is read as one phrase. If these are several words, put semicolons between them.",
            row.place,
            quoted(words[0]),
        )
    examples, counter_examples = ("\n".join(row.cells[role]) for role in ("examples", "counter_examples"))
    priority = _priority(row)
    sensitive = _is_sensitive(row)
    return Code(
        row.label, description, usable_words, priority, examples, counter_examples, sensitive, row.groups
    )


def _is_sensitive(row: _Row) -> bool:
    for text in row.cells["sensitive"]:
        if yes_no(text) is None:
            raise ReliefbenchError(
                f'{row.place}, column "sensitive": found {quoted(text)}, expected yes or no. Correct it.'
            )
    return any(map(yes_no, row.cells["sensitive"]))


def _priority(row: _Row) -> float:
    texts = row.cells["priority"]
    if not texts:
        return 0
    text = folded(texts[0])
    if text in _PRIORITY_OF:
        return _PRIORITY_OF[text]
    if _NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        return int(number) if number.is_integer() else number
    close = difflib.get_close_matches(text, PRIORITIES, n=1)
    way_out = f"Did you mean {quoted(close[0])}?" if close else "Correct the cell."
    raise ReliefbenchError(
        f'{row.place}, column "priority": found {quoted(texts[0])}, expected critical, high, medium or low, '
        f"or a number that is higher for a more urgent label. {way_out}"
    )


def _joined(earlier: Code, code: Code, place: str) -> Code:
    """People also give a label a row for each language, or for each word."""
    if earlier.priority and code.priority and earlier.priority != code.priority:
        raise ReliefbenchError(
            f'{place}, column "priority": an earlier row gives {quoted(code.label)} another priority. '
            "Make them the same, or leave one empty."
        )
    description = earlier.description
    if code.description not in description:
        description = f"{description} {code.description}".strip()
    lists: dict[str, Any] = {
        name: list(dict.fromkeys([*getattr(earlier, name), *getattr(code, name)]))
        for name in ("words", "examples", "counter_examples")
    }
    return replace(
        earlier,
        description=description,
        priority=earlier.priority or code.priority,
        sensitive=earlier.sensitive or code.sensitive,
        groups=earlier.groups or code.groups,
        **lists,
    )
