"""The inbox's rows as the page shows them.

A row holds near-duplicates. Two of them may differ in just the address, so each distinct text is an entry
of its own in the row, and a button acts only on the entries that are shown.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reliefbench.desk.codebooks import Label
from reliefbench.desk.columns import first_with_role, role_of
from reliefbench.desk.database import Change, Message
from reliefbench.desk.edits import MOST_MESSAGES
from reliefbench.desk.history import History
from reliefbench.desk.inbox_state import InboxState

MOST_ENTRIES = 8
_MOST_COPIES = MOST_MESSAGES // MOST_ENTRIES
_COPIES_GLIMPSED = 5
_CELLS_GLIMPSED = 3
_SHORT_CELL = 60
_WORD = re.compile(r"([^\s.,;:!?()\"]+)")


@dataclass(frozen=True)
class Entry:
    """One text, and its exact copies.

    Attributes
    ----------
    message : The first of them.
    ids : The ids of all of them.
    glimpses : For the first few, the cells that say where it is from, who sent it and when.
    pieces : The text in pieces, each with whether it sets this entry apart from others in its row.
    by_people : The labels that a person gave it.
    guessed : The labels that the model gives it.
    labelling : The change that holds the person's labels.
    finishing : The change that marked it as done, if all the copies are.
    done_copy : If it is still to do, the change that marked another copy of it as done.
    notes : The notes on it.
    is_sorted : Whether the model has seen it yet.
    """

    message: Message
    ids: list[int]
    glimpses: list[dict[str, str]]
    pieces: list[tuple[str, bool]]
    by_people: list[Label]
    guessed: list[Label]
    labelling: Change | None
    finishing: Change | None
    done_copy: Change | None
    notes: list[Change]
    is_sorted: bool


@dataclass(frozen=True)
class Row:
    """Near-duplicates. `count` is the number of messages, of which `hidden` are in no entry."""

    entries: list[Entry]
    count: int
    hidden: int


def rows_of(state: InboxState, members: list[np.ndarray]) -> list[Row]:
    """The rows for the positions of some messages, as `InboxState.page` gives them."""
    copies = [_copies(state, positions) for positions in members]
    messages = state.history.database.messages(
        number for row in copies for ids in row for number in ids[:_COPIES_GLIMPSED]
    )
    done = np.flatnonzero(state.history.done)
    done_by_digest = state.history.digests[done]
    rows = []
    for positions, row in zip(members, copies, strict=True):
        texts = [messages[ids[0]].text for ids in row]
        entries = []
        for ids, pieces in zip(row, _with_differences(texts), strict=True):
            firsts = [messages[number] for number in ids[:_COPIES_GLIMPSED]]
            done_copies = done[done_by_digest == firsts[0].digest] + 1
            entries.append(_entry(state, firsts, ids, pieces, done_copies.tolist()))
        rows.append(Row(entries, len(positions), len(positions) - sum(map(len, row))))
    return rows


def described(change: Change, history: History) -> str:
    """What a change did, in words that follow the name of whoever made it."""
    if change.kind == "undo":
        original = history.original_of(change)
        return f"undid this: {original.who} {described(original, history)}"
    if change.kind == "labels":
        names = {label.key: label.name for label in history.every_label}
        labels = [names[key] for key, is_yes in change.value["answers"].items() if is_yes]
        return f"labelled it {', '.join(labels)}" if labels else "gave it no label"
    if change.kind == "note":
        return f"wrote \N{LEFT DOUBLE QUOTATION MARK}{change.value}\N{RIGHT DOUBLE QUOTATION MARK}"
    if change.kind == "done":
        return "marked it as done" if change.value else "reopened it"
    if change.kind == "codebook":
        return "changed the codebook"
    return "skipped it"


def _copies(state: InboxState, positions: np.ndarray) -> list[list[int]]:
    """The ids of each entry's messages."""
    if len(positions) == 1:
        return [[int(positions[0]) + 1]]
    text_of, texts = pd.factorize(state.history.digests[positions])
    shown = range(min(len(texts), MOST_ENTRIES))
    return [(positions[text_of == text][:_MOST_COPIES] + 1).tolist() for text in shown]


def _with_differences(texts: list[str]) -> list[list[tuple[str, bool]]]:
    if len(texts) == 1:
        return [[(texts[0], False)]]
    in_all = set.intersection(*(set(_WORD.findall(text.casefold())) for text in texts))
    return [
        [(piece, index % 2 == 1 and piece.casefold() not in in_all) for index, piece in enumerate(pieces)]
        for pieces in map(_WORD.split, texts)
    ]


def _entry(
    state: InboxState,
    firsts: list[Message],
    ids: list[int],
    pieces: list[tuple[str, bool]],
    done_copies: list[int],
) -> Entry:
    history = state.history
    message = firsts[0]
    position = message.id - 1
    is_done = set(ids) <= set(done_copies)
    return Entry(
        message=message,
        ids=ids,
        glimpses=list(filter(None, map(_glimpse, firsts))),
        pieces=pieces,
        by_people=_labels(history, state.message_labels.by_people[position]),
        guessed=_labels(history, state.message_labels.guessed[position]),
        labelling=history.labelling_of(message.digest),
        finishing=history.status_of(message.id) if is_done else None,
        done_copy=history.status_of(done_copies[-1]) if done_copies and not is_done else None,
        notes=history.notes_on([*ids, *done_copies[-_MOST_COPIES:]]),
        is_sorted=position < len(state.model_scores),
    )


def _glimpse(message: Message) -> dict[str, str]:
    names = [name for name, cell in message.fields.items() if 0 < len(cell) <= _SHORT_CELL]
    telling = [first_with_role(role, names) for role in ("place", "sender", "date")]
    others = [name for name in names if not role_of(name)]
    return {name: message.fields[name] for name in [*filter(None, telling), *others][:_CELLS_GLIMPSED]}


def _labels(history: History, has_label: np.ndarray) -> list[Label]:
    labels = [history.codebook.labels[column] for column in has_label.nonzero()[0]]
    return sorted(labels, key=lambda label: -label.priority)
