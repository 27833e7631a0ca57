"""Counts for the situation report: each label since some time, by day and by place."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from reliefbench.desk.columns import plain_key
from reliefbench.desk.inbox_state import GROUP, InboxState
from reliefbench.desk.message_index import Numbering
from reliefbench.tables.cells import tidy

NO_DATE = "No date"
NOT_GIVEN = "Not given"
_OLDEST_CASES = 10


class Category(NamedTuple):
    """A label or a group of labels, with whether each message has it from a person, or else as a guess."""

    key: str
    name: str
    is_sensitive: bool
    by_people: np.ndarray
    guessed: np.ndarray


@dataclass(frozen=True)
class Counts:
    """A table. For each of its lines, `by_people` and `guessed` have a count for each category."""

    names: list[str]
    messages: np.ndarray
    by_people: np.ndarray
    guessed: np.ndarray

    def lines(self, order: Sequence[int] | np.ndarray) -> "Counts":
        names = [self.names[line] for line in order]
        return Counts(names, self.messages[order], self.by_people[order], self.guessed[order])

    def shortened(self, most: int, rest: str) -> "Counts":
        """The first lines, and one line for all the others."""
        if len(self.names) <= most + 1:
            return self
        tables = (self.messages, self.by_people, self.guessed)
        sums = [np.add.reduceat(table, np.arange(most + 1)) for table in tables]
        return Counts([*self.names[:most], f"{len(self.names) - most:,} {rest}"], *sums)


def categories_of(state: InboxState) -> list[Category]:
    """The groups, and then the labels from the highest priority down."""
    codebook = state.history.codebook
    labels = codebook.labels
    members = {(GROUP + name, name): columns for name, columns in codebook.groups.items()}
    members |= {(label.key, label.name): [labels.index(label)] for label in codebook.by_priority}
    categories = []
    for (key, name), columns in members.items():
        by_people = reduce(np.logical_or, (state.message_labels.by_people[:, column] for column in columns))
        guessed = reduce(np.logical_or, (state.message_labels.guessed[:, column] for column in columns))
        is_sensitive = any(labels[column].sensitive for column in columns)
        categories.append(Category(key, name, is_sensitive, by_people, guessed & ~by_people))
    return categories


def count(
    categories: list[Category], line_of: np.ndarray, names: list[str], is_counted: np.ndarray
) -> Counts:
    """Count some messages. `line_of` gives each message's line, as a position in `names`."""

    def on_each_line(is_in: np.ndarray) -> np.ndarray:
        return np.bincount(line_of[is_in & is_counted], minlength=len(names))

    by_people = np.column_stack([on_each_line(category.by_people) for category in categories])
    guessed = np.column_stack([on_each_line(category.guessed) for category in categories])
    return Counts(names, on_each_line(is_counted), by_people, guessed)


def days_of(state: InboxState) -> tuple[np.ndarray, list[str]]:
    """Each message's day, as it is written, as a position among the days' names. The latest is first."""
    index = state.history.index
    never = np.datetime64("0001-01-01")
    line_of, days = pd.factorize(
        np.where(index.has_day, index.times.astype("datetime64[D]"), never).astype(np.int64), sort=True
    )
    names = [NO_DATE if day == never else str(day) for day in days.astype("datetime64[D]")]
    return len(names) - 1 - line_of, names[::-1]


def by_day(state: InboxState, categories: list[Category]) -> Counts:
    counts = count(categories, *days_of(state), state.history.index.is_present)
    return counts.lines(np.flatnonzero(counts.messages))


def since(state: InboxState, categories: list[Category], start: datetime.datetime) -> Counts:
    """What arrived at the desk and what was done since a time by this computer's clock, and what is open."""
    history = state.history
    utc = start.astimezone(datetime.UTC).isoformat(timespec="seconds")
    was_done = np.zeros(len(state), bool)
    for change in history.changes:
        if change.kind == "done" and change.at >= utc and change.value and not history.is_undone(change):
            was_done[np.array(change.messages, int) - 1] = True
    masks = {
        "Arrived": state.with_status("all") & (history.index.added >= np.datetime64(start)),
        "Done": state.with_status("done") & was_done,
        "Still open": state.with_status("open"),
    }
    one_line = np.zeros(len(state), int)
    lines = [count(categories, one_line, [name], mask) for name, mask in masks.items()]
    tables = zip(*((line.messages, line.by_people, line.guessed) for line in lines), strict=True)
    return Counts(list(masks), *map(np.concatenate, tables))


def oldest_urgent(state: InboxState) -> tuple[list[int], int]:
    """The ids of the urgent messages that have been open for longest, and how many there are in all."""
    positions = np.flatnonzero(state.with_status("open"))
    positions = positions[state.is_urgent(positions)]
    oldest = positions[np.argsort(state.history.index.times[positions], kind="stable")[:_OLDEST_CASES]]
    return (oldest + 1).tolist(), len(positions)


class Summariser:
    """Keeps the columns that it has read, which hold for one `revision`. It is for one thread at a time."""

    def __init__(self, state: InboxState) -> None:
        self.state = state
        self.revision = state.history.index.revision
        self._names: dict[str, None] = {}
        self._names_read = 0
        self._cells: dict[str, tuple[np.ndarray, Numbering]] = {}

    def columns(self) -> list[str]:
        """The names of the messages' other columns."""
        unread = range(self._names_read + 1, len(self.state) + 1)
        self._names |= dict.fromkeys(self.state.history.database.column_names(unread))
        self._names_read = len(self.state)
        return list(self._names)

    def by_column(self, categories: list[Category], column: str, first: int) -> Counts:
        """The counts for each value of a column or, for "", each place. Spellings of a value are one.

        The values with the most of the category at position `first` come first.
        """
        index = self.state.history.index
        line_of, names = self._values(column) if column else (index.places, index.place_names)
        counts = count(categories, line_of, [NOT_GIVEN, *names[1:]], index.is_present)
        order = np.lexsort([-counts.messages, -counts.by_people[:, first] - counts.guessed[:, first]])
        return counts.lines(order[counts.messages[order] > 0])

    def _values(self, column: str) -> tuple[np.ndarray, list[str]]:
        line_of, numbering = self._cells.get(column, (np.empty(0, int), Numbering(plain_key)))
        cells = self.state.history.database.cells(range(len(line_of) + 1, len(self.state) + 1), column)
        line_of = np.append(line_of, np.array(list(map(numbering.number_of, cells)), int))
        self._cells[column] = (line_of, numbering)
        return line_of, list(map(tidy, numbering.names))
