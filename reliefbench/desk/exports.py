"""The tables that leave a desk: every message, the team's labels, a masked copy, or counts for partners."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np

from reliefbench.desk.codebooks import Label
from reliefbench.desk.database import Change, Message
from reliefbench.desk.history import History
from reliefbench.desk.inbox_state import InboxState
from reliefbench.desk.sharing import HXL_TAGS, may_be_sensitive, partner_counts
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.cells import name_key
from reliefbench.tables.sources import Cell
from reliefbench.tables.writers import Layout, writer_for
from reliefbench.triage.redaction import kept_positions, redact, redact_cell

_ROWS_AT_ONCE = 2_000
_SHARED_COLUMNS = ["text", "labels", "guessed_labels", "status"]
_WORK_COLUMNS = [
    *("notes", "labelled_by", "labelled_at", "taken_by", "taken_at", "done_by", "done_at"),
    *("added", "source", "number", "similar_to"),
    *("urgency_score", "possible_threat_to_life", "not_understood"),
]
_ABOUT = "about_this_copy"

Row = dict[str, Cell]
What = Literal["messages", "shared", "counts", "labels", "model", "backup"]


@dataclass(frozen=True)
class Export:
    """What to export, under a name whose suffix gives the format.

    "shared" is a masked copy of the messages, with the further columns to `keep`. "counts" are for partners.
    """

    what: What
    name: str
    keep: Sequence[str] = ()

    @property
    def is_for_sharing(self) -> bool:
        return self.what in ("shared", "counts")


def write_table(state: InboxState, export: Export, draft: Path) -> str:
    """Write the table that an export asks for into a file. Return what its reader must know, if anything."""
    note = sorting_note(state)
    is_exported = state.with_status("all")
    chunks: Iterable[list[Row]]
    if export.what == "labels":
        header, chunks = _labels_table(state.history)
        note = ""
    elif export.what == "counts":
        header, chunks = list(HXL_TAGS), [[HXL_TAGS | {_ABOUT: "#meta+note"}, *partner_counts(state)]]
    elif export.what == "shared":
        is_held_back = is_exported & may_be_sensitive(state)
        header, chunks = _messages_table(state, is_exported & ~is_held_back)
        kept = [header[position] for position in kept_positions(header, export.keep, "The desk")]
        header = list(dict.fromkeys([*_SHARED_COLUMNS, *kept]))
        chunks = ([_masked(row, header) for row in rows] for rows in chunks)
        if is_held_back.any():
            count = np.count_nonzero(is_held_back)
            left_out = f"Messages left out because they have or may have a sensitive label: {count:,}."
            note = f"{left_out} {note}".strip()
    else:
        header, chunks = _messages_table(state, is_exported)
    with draft.open("wb") as file:
        write_rows(file, Path(export.name), header, chunks, note)
    return note


def write_rows(file: BinaryIO, name: Path, header: list[str], chunks: Iterable[list[Row]], note: str) -> None:
    """Write a table in the format of a name. A note goes beside its first row, to travel with it."""
    chunks = iter(chunks)
    first = next(chunks)
    if note:
        header = [*header, _ABOUT]
        row = next((row for row in first if _ABOUT not in row), None)  # not the row of tags
        if row is None:
            first.append({_ABOUT: note})
        else:
            row[_ABOUT] = note
    wrapped = [position for position, column in enumerate(header) if column in ("text", "notes")]
    write = writer_for(name, layout=Layout(wrapped))
    write(file, header, ([_column(rows, column) for column in header] for rows in chain([first], chunks)))


def sorting_note(state: InboxState) -> str:
    """What is amiss with the guesses just now, if anything."""
    if state.unsorted:
        return (
            f"Sorting is not finished: {state.unsorted:,} of the {state.message_count:,} messages have no "
            "guesses yet, and may be urgent."
        )
    if state.message_count and state.model_scores.learnt_up_to != state.history.last_change_to_learn:
        return "The guesses do not follow the team's latest changes yet."
    return ""


def column_name(name: str) -> str:
    """What an export calls one of the inbox's columns. It gives way to the desk's own of that name."""
    first_name = name.replace(" (original)", "")  # an inbox may itself be a desk's export
    is_ours = name_key(first_name) in map(name_key, [*_SHARED_COLUMNS, *_WORK_COLUMNS, _ABOUT])
    return f"{name} (original)" if is_ours or name.startswith("score_") else name


def local_time(moment: str) -> datetime.datetime:
    """A stored time by this computer's clock."""
    return datetime.datetime.fromisoformat(moment).astimezone()


def _column(rows: list[Row], name: str) -> list[Cell] | np.ndarray:
    cells = [row.get(name) for row in rows]
    return np.array(cells) if cells and all(type(cell) in (int, float) for cell in cells) else cells


def _masked(row: Row, header: list[str]) -> Row:
    return {name: redact(row[name]) if name == "text" else redact_cell(row.get(name)) for name in header}


def _messages_table(state: InboxState, is_exported: np.ndarray) -> tuple[list[str], Iterator[list[Row]]]:
    """A row for each of some messages, in the order of the inbox."""
    database = state.history.database
    names = {name: column_name(name) for name in database.column_names(range(1, len(state) + 1))}
    scores = [f"score_{label.name}" for label in state.history.codebook.labels]
    header = [*_SHARED_COLUMNS, _WORK_COLUMNS[0], *names.values(), *_WORK_COLUMNS[1:], *scores]
    order = np.flatnonzero(is_exported)
    order = order[np.argsort(-state.urgencies(order))]

    def chunks() -> Iterator[list[Row]]:
        for positions in np.array_split(order, len(order) // _ROWS_AT_ONCE + 1):
            messages = database.messages(positions + 1)
            rows = []
            for position in positions.tolist():
                message = messages[position + 1]
                if not message.is_present:  # it was erased a moment ago
                    continue
                row = {names.get(name, name): cell for name, cell in message.fields.items()}
                rounded = state.message_labels.scores[position].astype(float).round(4)
                row |= zip(scores, rounded.tolist(), strict=True)
                rows.append(row | _work_on(state, message))
            yield rows

    return header, chunks()


def _work_on(state: InboxState, message: Message) -> Row:
    history = state.history
    position = message.id - 1
    labelling = history.labelling_of(message.digest)
    finishing = history.status_of(message.id) if history.done[position] else None
    taking = history.owner_of(message.id)
    notes = history.notes_on([message.id])
    return {
        "text": message.text,
        "labels": _names(history.codebook.labels, state.message_labels.by_people[position]),
        "guessed_labels": _names(history.codebook.labels, state.message_labels.guessed[position]),
        "status": "done" if finishing else "to do",
        "notes": "\n".join(f"{note.who}, {_time(note.at)}: {note.value}" for note in notes),
        "labelled_by": labelling.who if labelling else "",
        "labelled_at": _time(labelling.at) if labelling else "",
        "taken_by": taking.value if taking else "",
        "taken_at": _time(taking.at) if taking else "",
        "done_by": finishing.who if finishing else "",
        "done_at": _time(finishing.at) if finishing else "",
        "added": _time(message.added),
        "source": message.source,
        "number": message.id,
        "similar_to": int(state.groups[position]) + 1,
        "urgency_score": round(float(state.message_labels.urgency[position]), 4),
        "possible_threat_to_life": int(state.message_labels.is_threat[position]),
        "not_understood": int(state.message_labels.not_understood[position]),
    }


def _names(labels: Sequence[Label], has_label: np.ndarray) -> str:
    return "; ".join(labels[column].name for column in np.flatnonzero(has_label).tolist())


def _time(moment: str) -> str:
    return local_time(moment).isoformat(" ", "minutes")


def _labels_table(history: History) -> tuple[list[str], Iterator[list[Row]]]:
    """A row for each labelled text, as `add` and `adapt` read it. Removed labels keep their answers."""
    from reliefbench.desk.team_labels import labelled_rows  # the web process never imports the models

    labellings = history.labellings()
    if not labellings:
        raise ReliefbenchError("No message has been labelled yet, so there are no labels to export.")
    answered = {key for change in labellings.values() for key in change.value["answers"]}
    labels = [label for label in history.every_label if label.key in answered]
    columns = _label_columns(history, labels)
    texts = labelled_rows(history)
    rows = [
        cells | _answer_cells(change, labels, columns)
        for cells, change in zip(texts.to_dict("records"), labellings.values(), strict=True)
    ]
    last_columns = [name for name in texts.columns[1:] if name == "picked_as" or (texts[name] != "").any()]
    return ["text", *dict.fromkeys(columns.values()), *last_columns], iter([rows])


def _label_columns(history: History, labels: list[Label]) -> dict[str, str]:
    """The column of each label, by its key."""
    taken = {"text", "picked_as", "edited_later"}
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
