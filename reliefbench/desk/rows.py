"""The inbox's rows as the page shows them.

A row holds near-duplicates. Two of them may differ in just the address or the sender, so each message is an
entry of its own in the row, with its own notes, owner and buttons.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from reliefbench.desk.codebooks import Label
from reliefbench.desk.database import Change, Message
from reliefbench.desk.edits import MOST_MESSAGES
from reliefbench.desk.history import History
from reliefbench.desk.inbox_state import InboxState

MOST_ENTRIES = 8
_COPIES_SHOWN = 3
_NEIGHBOURS_IN_THE_LIST = 3
_NEIGHBOURS_WHEN_OPENED = 10
_OTHER_CELLS_GLIMPSED = 2
_SHORT_CELL = 60
_WORD = re.compile(r"([^\s.,;:!?()\"]+)")
_NOT_PROSE = re.compile(r"https?://\S+|@\w+|\bRT\b")
_LETTERS_FOR_A_DIRECTION = 300


@dataclass(frozen=True)
class Entry:
    """One message, with what the page cannot read from the history.

    Attributes
    ----------
    pieces : The text in pieces, each with whether it sets this entry apart from others in its row.
    done_copy : If it is still to do, another message with the same words that is done.
    sent_count : How many messages its sender has sent.
    taken_sibling : Another open message of its sender's that someone has taken.
    earlier, later : Its sender's messages to show before and after it.
    """

    message: Message
    pieces: list[tuple[str, bool]]
    by_people: list[Label]
    guessed: list[Label]
    is_sorted: bool
    is_threat: bool
    not_understood: bool
    done_copy: int | None
    sent_count: int
    taken_sibling: int | None
    earlier: list[Message]
    later: list[Message]


@dataclass(frozen=True)
class Row:
    """Near-duplicates.

    Attributes
    ----------
    entries : Those that are shown.
    copies : The ids of further exact copies of those, on which no one has worked. They are only counted.
    count : How many there are in all. Those that are neither entries nor copies come on a later page.
    """

    entries: list[Entry]
    copies: list[int]
    count: int

    @property
    def ids(self) -> list[int]:
        return [entry.message.id for entry in self.entries] + self.copies


def rows_of(state: InboxState, members: list[np.ndarray], *, is_opened: bool = False) -> list[Row]:
    """The rows for the positions of some messages, as `InboxState.first_rows` gives them."""
    history = state.history
    split = [_shown_and_copies(history, positions) for positions in members]
    messages = history.database.messages(position + 1 for shown, _ in split for position in shown)
    maker = _EntryMaker(state, is_opened)
    rows = []
    for positions, (shown, copies) in zip(members, split, strict=True):
        in_row = [messages[position + 1] for position in shown]
        pieces = _with_differences([message.text for message in in_row])
        rows.append(
            Row(list(map(maker.entry, in_row, pieces)), [each + 1 for each in copies], len(positions))
        )
    return rows


def glimpse(message: Message) -> list[str]:
    """The few cells that say where a message is from and when. Without a place, short phrases may be one."""
    phrases = [
        cell
        for cell in message.fields.values()
        if len(cell) <= _SHORT_CELL and cell != message.sender and any(map(str.isalpha, cell.split()))
    ]
    places = [message.place] if message.place else phrases[:_OTHER_CELLS_GLIMPSED]
    minute = message.time.replace("T", " ")[: len("2026-03-31 12:00")]
    return list(filter(None, [*places, minute]))


def direction(text: str) -> str:
    """The direction of most of a text's letters. A browser would go by the first, as in "RT @name".

    >>> direction("RT @relief_news: نحتاج إلى الماء"), direction("We need ماء here")
    ('rtl', 'ltr')
    """
    if text.isascii():
        return "ltr"
    letters = _NOT_PROSE.sub("", text)[:_LETTERS_FOR_A_DIRECTION]
    kinds = Counter(map(unicodedata.bidirectional, letters))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def described(change: Change, history: History) -> str:
    """What a change did, in words that follow the name of whoever made it."""
    match change.kind:
        case "undo":
            original = history.original_of(change)
            return f"undid this: {original.who} {described(original, history)}"
        case "labels":
            names = {label.key: label.name for label in history.every_label}
            labels = [names[key] for key, is_yes in change.value["answers"].items() if is_yes]
            return f"labelled it {', '.join(labels)}" if labels else "gave it no label"
        case "note":
            return f"wrote \N{LEFT DOUBLE QUOTATION MARK}{change.value}\N{RIGHT DOUBLE QUOTATION MARK}"
        case "done":
            return "marked it as done" if change.value else "reopened it"
        case "owner" if change.value == change.who:
            return "took it"
        case "owner":
            return f"handed it to {change.value}" if change.value else "put it back"
        case "codebook":
            return "changed the codebook"
        case "skip":
            return "skipped it"
    return "brought new details"


class _EntryMaker:
    """Makes the entries of one page, which share what takes a pass over all the messages."""

    def __init__(self, state: InboxState, is_opened: bool) -> None:
        self.state = state
        self.is_opened = is_opened
        history = state.history
        self._done = np.flatnonzero(state.with_status("done"))
        self._done_digests = history.digests[self._done]
        self._is_being_dealt_with = state.with_status("open") & ~state.by_owner("")["nobody"]
        self._of_sender: dict[int, np.ndarray] = {}

    def entry(self, message: Message, pieces: list[tuple[str, bool]]) -> Entry:
        state = self.state
        history = state.history
        position = message.id - 1
        done_copies = self._done[self._done_digests == message.digest]
        sent = self._sent_with(position)
        taken = sent[self._is_being_dealt_with[sent] & (sent != position)]
        earlier, later = self._neighbours(position, sent)
        return Entry(
            message=message,
            pieces=pieces,
            by_people=_labels(history, state.message_labels.by_people[position]),
            guessed=_labels(history, state.message_labels.guessed[position]),
            is_sorted=position < len(state.model_scores),
            is_threat=state.message_labels.is_threat[position],
            not_understood=state.message_labels.not_understood[position],
            done_copy=int(done_copies[-1]) + 1 if len(done_copies) and not history.done[position] else None,
            sent_count=len(sent),
            taken_sibling=int(taken[-1]) + 1 if len(taken) else None,
            earlier=self._messages(earlier),
            later=self._messages(later),
        )

    def _sent_with(self, position: int) -> np.ndarray:
        sender = int(self.state.history.index.senders[position])
        if not sender or sender not in self._of_sender:
            self._of_sender[sender] = self.state.of_sender(position)
        return self._of_sender[sender]

    def _neighbours(self, position: int, sent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An urgent message is often followed by its address, which would otherwise be far down the list."""
        place = int(np.flatnonzero(sent == position)[0])
        earlier, later = sent[:place], sent[place + 1 :]
        if self.is_opened:
            return earlier[-_NEIGHBOURS_WHEN_OPENED:], later[:_NEIGHBOURS_WHEN_OPENED]
        is_urgent = self.state.is_urgent(np.array([position]))[0]
        return earlier[:0], later[: _NEIGHBOURS_IN_THE_LIST if is_urgent else 0]

    def _messages(self, positions: np.ndarray) -> list[Message]:
        found = self.state.history.database.messages(positions + 1)
        return [found[position + 1] for position in positions]


def _shown_and_copies(history: History, positions: np.ndarray) -> tuple[list[int], list[int]]:
    """Which of a row's messages get an entry, and which are only counted as further copies of those."""
    by_text = defaultdict(list)
    # The same words from another place are no mere copy.
    keys = zip(history.digests[positions].tolist(), history.index.places[positions].tolist(), strict=True)
    for position, key in zip(positions.tolist(), keys, strict=True):
        by_text[key].append(position)
    texts = list(by_text.values())[:MOST_ENTRIES]
    room = MOST_ENTRIES - len(texts)
    shown, copies = [], []
    for first, *others in texts:
        worked_on = [position for position in others if history.has_work_on(position + 1)]
        plain = [position for position in others if not history.has_work_on(position + 1)]
        further = (worked_on + plain[: _COPIES_SHOWN - 1])[:room]
        room -= len(further)
        shown += [first, *sorted(further)]
        copies += [position for position in plain if position not in further]
    return shown, copies[: MOST_MESSAGES - MOST_ENTRIES]


def _with_differences(texts: list[str]) -> list[list[tuple[str, bool]]]:
    if len(texts) == 1:
        return [[(texts[0], False)]]
    in_all = set.intersection(*(set(_WORD.findall(text.casefold())) for text in texts))
    return [
        [(piece, index % 2 == 1 and piece.casefold() not in in_all) for index, piece in enumerate(pieces)]
        for pieces in map(_WORD.split, texts)
    ]


def _labels(history: History, has_label: np.ndarray) -> list[Label]:
    labels = [history.codebook.labels[column] for column in has_label.nonzero()[0]]
    return sorted(labels, key=lambda label: -label.priority)
