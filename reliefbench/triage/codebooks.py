"""Reading a codebook from a team's table, and writing one out for them to edit."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.models.codebooks.entries import PRIORITIES, Code
from reliefbench.models.codebooks.needs import NEEDS, UNCHECKED, needs
from reliefbench.models.codebooks.stems import Stems, split_words
from reliefbench.tables.cells import as_text, folded, is_no_answer, name_key, tidy, unguarded
from reliefbench.tables.labels import words_of
from reliefbench.tables.outputs import writing_output
from reliefbench.tables.sources import Cell, Source
from reliefbench.tables.structure import parsed
from reliefbench.tables.table import MissingColumn, Table
from reliefbench.tables.writers import Layout, writer_for
from reliefbench.triage.unread_columns import likely_slip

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
_LABEL_COLUMNS = ("label", "labels", "category", "class", "name", "code")
# A word in a column's name says what it holds, so "Words (French)" is one more column of words.
_ROLES = {
    "description": {"description", "descriptions", "definition"},
    "words": {"words", "word", "keywords", "keyword", "stems"},
    "priority": {"priority", "priorities", "urgency"},
    "sensitive": {"sensitive"},
    "note": {"note", "notes", "comment", "comments"},
}
_COLUMNS = "A codebook has the columns label, description, words and priority."
_LONG_PHRASE = 4  # words
_NUMBER = re.compile(r"\d{1,9}([.,]\d+)?")

Codebook = str | Path | Sequence[Code]


@dataclass(frozen=True)
class _Row:
    """A row's cells under each role, and where the row is, as a message names it."""

    place: str
    label: str
    cells: dict[str, list[Cell]]


def read_codebook(
    name_or_path: str | Path, *, encoding: str = "utf-8", sheet: str | None = None
) -> list[Code]:
    """Read the built-in codebook or a table, and report all of the table's wrong cells in one error.

    Parameters
    ----------
    name_or_path : `needs`, or a table with the columns `label`, `description`, `words` and `priority`.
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
    for row in _rows(Source(path, encoding, sheet)):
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
    >>> write_codebook("needs", "codes.xlsx")  # doctest: +SKIP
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
    }
    columns["sensitive"] = ["yes" if code.sensitive else "" for code in entries]
    if is_needs(entries):
        columns["note"] = [UNCHECKED] * len(entries)
    write = writer_for(Path(output), layout=Layout(wrapped=[0, 1, 2, 3, 4], choices={3: list(PRIORITIES)}))
    inputs = [Path(str(codebook))] if is_named else []
    with writing_output(Path(output), inputs=inputs, force=force) as draft, draft.open("wb") as file:
        write(file, list(columns), [list(columns.values())])


def is_needs(entries: Sequence[Code]) -> bool:
    """Whether these are the entries of the built-in codebook, unchanged."""
    return list(entries) == needs()


def _rows(source: Source) -> Iterator[_Row]:
    try:
        table = Table(source, any_of=_LABEL_COLUMNS)
    except MissingColumn:
        raise ReliefbenchError(
            f'{source} has no column "label". {_COLUMNS} For an example, run: '
            f"reliefbench codebook {NEEDS} --output example.xlsx"
        ) from None
    label_position = table.position(table.found)
    positions = _positions_by_role(table)
    for number, cells in table.rows():
        by_role = {role: [cells[position] for position in positions[role]] for role in _ROLES}
        label = tidy(unguarded(as_text(cells[label_position])))
        is_note = not any(_texts(by_role[role]) for role in ("description", "words", "priority"))
        if label or not is_note:
            yield _Row(f"{table.source}, row {number}", label, by_role)


def _positions_by_role(table: Table) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {role: [] for role in _ROLES}
    unread = []
    for position, name in enumerate(table.header):
        roles = [role for role, names in _ROLES.items() if names & set(words_of(name))]
        if roles:
            positions[roles[0]].append(position)
        elif position != table.position(table.found) and tidy(name):
            unread.append(name)

    missing = [role for role in ("description", "words", "priority") if not positions[role]]
    for name in unread:
        meant = likely_slip(name, missing)
        if meant:
            raise ReliefbenchError(
                f"{table.source} has a column {quoted(name)}, and no column {quoted(meant)}. "
                "Correct the header if that is what it means, or else give it a different name."
            )
        log.warning("warning: %s: the column %s is not read. %s", table.source, quoted(name), _COLUMNS)
    if not positions["description"] and not positions["words"]:
        raise ReliefbenchError(f'{table.source} has no column "description" or "words". Add one or both.')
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
    description = tidy(" ".join(_texts(row.cells["description"])))
    words = split_words(";".join(_texts(row.cells["words"])))
    usable_words = list(Stems(words).patterns)
    if len(words) == 1 and len(words[0].split()) >= _LONG_PHRASE:
        log.warning(
            "warning: %s: %s is read as one phrase. If these are several words, put semicolons between them.",
            row.place,
            quoted(words[0]),
        )
    return Code(
        row.label,
        description,
        usable_words,
        _priority(row),
        sensitive=_texts(row.cells["sensitive"]) == ["yes"],
    )


def _priority(row: _Row) -> float:
    texts = _texts(row.cells["priority"])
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
    words = list(dict.fromkeys([*earlier.words, *code.words]))
    return replace(earlier, description=description, words=words, priority=earlier.priority or code.priority)
