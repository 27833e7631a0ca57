"""The tables that leave a desk: every message, the team's labels, or a masked copy for sharing."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from reliefbench.desk.codebooks import Label
from reliefbench.desk.database import Change, Message
from reliefbench.desk.history import History
from reliefbench.desk.inbox_state import InboxState
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.cells import name_key
from reliefbench.tables.sources import Cell
from reliefbench.tables.writers import Layout, writer_for
from reliefbench.triage.redaction import kept_positions, redact

_ROWS_AT_ONCE = 2_000
_SHARED_COLUMNS = ["text", "labels", "guessed_labels", "status"]
_WORK_COLUMNS = ["notes", "labelled_by", "labelled_at", "done_by", "done_at", "added", "source"]
_NUMBER_COLUMNS = ["number", "similar_to"]

Row = dict[str, Cell]
What = Literal["messages", "shared", "labels", "model"]


@dataclass(frozen=True)
class Export:
    """What to export.

    Attributes
    ----------
    what : "messages", "shared" for their masked copy, "labels" for the team's labels, or "model".
    name : The file's name, whose suffix gives the format.
    keep : The further columns that a shared copy has.
    """

    what: What
    name: str
    keep: Sequence[str] = ()


def write_table(state: InboxState, export: Export, draft: Path) -> None:
    """Write the table that an export asks for into a file."""
    if export.what == "labels":
        header, chunks = _labels_table(state.history)
    else:
        header, chunks = _messages_table(state)
    if export.what == "shared":
        kept = [header[position] for position in kept_positions(header, export.keep, "The desk")]
        header = list(dict.fromkeys([*_SHARED_COLUMNS, *kept]))
        chunks = ([_masked(row, header) for row in rows] for rows in chunks)
    wrapped = [position for position, name in enumerate(header) if name in ("text", "notes")]
    write = writer_for(Path(export.name), layout=Layout(wrapped))
    with draft.open("wb") as file:
        write(file, header, ([_column(rows, name) for name in header] for rows in chunks))


def column_name(name: str) -> str:
    """What an export calls one of the inbox's columns. It gives way to the desk's own of that name."""
    first_name = name.replace(" (original)", "")  # an inbox may itself be a desk's export
    is_ours = name_key(first_name) in map(name_key, [*_SHARED_COLUMNS, *_WORK_COLUMNS, *_NUMBER_COLUMNS])
    return f"{name} (original)" if is_ours or name.startswith("score_") else name


def local_time(moment: str) -> datetime.datetime:
    """A stored time by this computer's clock."""
    return datetime.datetime.fromisoformat(moment).astimezone()


def _column(rows: list[Row], name: str) -> list[Cell] | np.ndarray:
    cells = [row.get(name) for row in rows]
    return np.array(cells) if cells and all(type(cell) in (int, float) for cell in cells) else cells


def _masked(row: Row, header: list[str]) -> Row:
    cells = {name: row.get(name) for name in header}
    return {name: redact(cell) if isinstance(cell, str) else cell for name, cell in cells.items()}


def _messages_table(state: InboxState) -> tuple[list[str], Iterator[list[Row]]]:
    """A row for each message, in the order of the inbox."""
    database = state.history.database
    names = {name: column_name(name) for name in database.column_names()}
    scores = [f"score_{label.name}" for label in state.history.codebook.labels]
    header = [*_SHARED_COLUMNS, _WORK_COLUMNS[0], *names.values(), *_WORK_COLUMNS[1:], *_NUMBER_COLUMNS]
    header += scores
    order = np.argsort(-state.urgencies(np.arange(len(state))))

    def chunks() -> Iterator[list[Row]]:
        for positions in np.array_split(order, len(order) // _ROWS_AT_ONCE + 1):
            messages = database.messages(positions + 1)
            rows = []
            for position in positions.tolist():
                message = messages[position + 1]
                row = {names[name]: cell for name, cell in message.fields.items()}
                row |= zip(
                    scores, state.message_labels.scores[position].astype(float).round(4).tolist(), strict=True
                )
                rows.append(row | _work_on(state, message))
            yield rows

    return header, chunks()


def _work_on(state: InboxState, message: Message) -> Row:
    history = state.history
    position = message.id - 1
    labelling = history.labelling_of(message.digest)
    finishing = history.status_of(message.id) if history.done[position] else None
    notes = history.notes_on([message.id])
    return {
        "text": message.text,
        "labels": _names(history.codebook.labels, state.message_labels.by_people[position]),
        "guessed_labels": _names(history.codebook.labels, state.message_labels.guessed[position]),
        "status": "done" if finishing else "to do",
        "notes": "\n".join(f"{note.who}, {_time(note.at)}: {note.value}" for note in notes),
        "labelled_by": labelling.who if labelling else "",
        "labelled_at": _time(labelling.at) if labelling else "",
        "done_by": finishing.who if finishing else "",
        "done_at": _time(finishing.at) if finishing else "",
        "added": _time(message.added),
        "source": message.source,
        "number": message.id,
        "similar_to": int(state.groups[position]) + 1,
    }


def _names(labels: Sequence[Label], has_label: np.ndarray) -> str:
    return "; ".join(labels[column].name for column in np.flatnonzero(has_label).tolist())


def _time(moment: str) -> str:
    return local_time(moment).isoformat(" ", "minutes")


def _labels_table(history: History) -> tuple[list[str], Iterator[list[Row]]]:
    """A row for each labelled text, as `add` and `adapt` read it. Removed labels keep their answers."""
    labellings = history.labellings()
    if not labellings:
        raise ReliefbenchError("No message has been labelled yet, so there are no labels to export.")
    answered = {key for change in labellings.values() for key in change.value["answers"]}
    labels = [label for label in history.every_label if label.key in answered]
    columns = _label_columns(history, labels)
    messages = history.database.messages(change.messages[0] for change in labellings.values())
    rows = []
    for digest, change in labellings.items():
        row = {"text": messages[change.messages[0]].text, "picked_as": history.picked_as(digest)}
        rows.append(row | _answer_cells(change, labels, columns))
    return ["text", *dict.fromkeys(columns.values()), "picked_as"], iter([rows])


def _label_columns(history: History, labels: list[Label]) -> dict[str, str]:
    """The column of each label, by its key."""
    taken = {"text", "picked_as"}
    columns = {}
    for label in sorted(labels, key=lambda label: label.key not in history.codebook.keys):
        name = label.target or label.name
        while name in taken and not label.target:
            name += " (label)"
        taken.add(name)
        columns[label.key] = name
    return columns


def _answer_cells(change: Change, labels: list[Label], columns: dict[str, str]) -> Row:
    cells = {}
    for label in labels:
        answer = change.value["answers"].get(label.key)
        if label.target and answer:
            cells[columns[label.key]] = label.name.removeprefix(f"{label.target}:")
        elif not label.target and answer is not None:
            cells[columns[label.key]] = "yes" if answer else "no"
    return cells
