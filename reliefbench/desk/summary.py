"""Counts for the situation report: each label by day and by any column, people's apart from guesses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from reliefbench.desk.inbox_state import InboxState
from reliefbench.report.charts import Axis, Bar, BarChart, nth_style
from reliefbench.tables.cells import name_key, tidy
from reliefbench.tables.columns import usual_spellings
from reliefbench.tables.dates import read_days, without_time

MOST_LINES = 60
NO_DATE = "No date"
_MOST_BARS = 14


class Line(NamedTuple):
    """The counts for one day or value. `by_people` and `guessed` have one for each label."""

    name: str
    messages: int
    by_people: list[int]
    guessed: list[int]


@dataclass(frozen=True)
class Counts:
    """A table of counts. `is_ambiguous` says that its dates could have the day or the month first."""

    lines: list[Line]
    total: Line
    is_ambiguous: bool = False

    def chart(self, title: str, column: int, label: str) -> BarChart:
        """A bar for each of the first lines, for the label in one column."""
        bars = []
        for line in self.lines[:_MOST_BARS]:
            by_people = line.by_people[column]
            guessed = line.guessed[column]
            text = f"{by_people:,} + {guessed:,}"
            bars.append(Bar(line.name, nth_style(0), by_people + guessed, text, first_part=by_people))
        axis = Axis(f"Messages: {label}", (0, max(5, *(bar.value for bar in bars))))
        return BarChart(axis, title, bars, parts=("Labelled by people", "Guessed"))


class Summariser:
    """Counts the messages, and keeps the columns that it has read. It is for one thread at a time."""

    def __init__(self, state: InboxState) -> None:
        self.state = state
        self._columns: dict[tuple[str, bool], _Values] = defaultdict(_Values)

    def by_day(self, column: str, order: str | None) -> Counts:
        """The counts for each day, the latest first.

        Parameters
        ----------
        column : The column of dates, or "" for when each message was added. A day is taken as it is
            written, in the sender's own time zone.
        order : "day-first" or "month-first", for dates that do not show it.
        """
        values = self._values(column, is_date=True)
        days = read_days(list(values.numbers), order)
        names = [day or NO_DATE for day in days or [""] * len(values.numbers)]
        lines = sorted(self._lines(values, names), key=lambda line: (line.name != NO_DATE, line.name))
        return self._counts(lines[::-1], "Earlier", is_ambiguous=days is None)

    def by_column(self, column: str) -> Counts:
        """The counts for each value of a column, the commonest first. Spellings of a value are one."""
        values = self._values(column, is_date=False)
        frequencies = np.bincount(values.rows, minlength=len(values.numbers)).tolist()
        commonest = sorted(zip(frequencies, values.numbers, strict=True), reverse=True)[: 50 * MOST_LINES]
        keys = {cell: name_key(cell) for _, cell in commonest}
        spellings = usual_spellings({tidy(cell): count for count, cell in reversed(commonest)})
        spellings[""] = "Not given"
        names = [spellings.get(keys[cell]) if cell in keys else None for cell in values.numbers]
        lines = sorted(self._lines(values, names), key=lambda line: (-line.messages, line.name))
        return self._counts(lines, "All others")

    def _values(self, column: str, *, is_date: bool) -> "_Values":
        values = self._columns[column, is_date]
        database = self.state.history.database
        known = len(values.rows)
        if known < len(self.state):
            cells = database.cells_after(known, column) if column else database.days_added_after(known)
            if is_date:
                cells = list(map(without_time, cells))
            values.add(cells[: len(self.state) - known])
        return values

    def _lines(self, values: "_Values", names: Sequence[str | None]) -> list[Line]:
        line_of_value, distinct = pd.factorize(np.array(names, object))
        line_of = line_of_value[values.rows] + 1  # 0 is for the values that have no name

        def count(is_counted: np.ndarray) -> list[int]:
            return np.bincount(line_of[is_counted], minlength=len(distinct) + 1)[1:].tolist()

        messages = count(np.ones(len(line_of), bool))
        by_people = np.transpose([count(column) for column in self.state.message_labels.by_people.T]).tolist()
        guessed = np.transpose([count(column) for column in self.state.message_labels.guessed.T]).tolist()
        return list(map(Line, distinct, messages, by_people, guessed))

    def _counts(self, lines: list[Line], rest_name: str, *, is_ambiguous: bool = False) -> Counts:
        message_labels = self.state.message_labels
        by_people = np.array([np.count_nonzero(column) for column in message_labels.by_people.T])
        guessed = np.array([np.count_nonzero(column) for column in message_labels.guessed.T])
        total = Line("All messages", len(self.state), by_people.tolist(), guessed.tolist())
        lines = lines[:MOST_LINES]
        rest = total.messages - sum(line.messages for line in lines)
        if rest:
            by_people -= np.sum([line.by_people for line in lines], axis=0)
            guessed -= np.sum([line.guessed for line in lines], axis=0)
            lines.append(Line(rest_name, rest, by_people.tolist(), guessed.tolist()))
        return Counts(lines, total, is_ambiguous)


class _Values:
    """A column, as a number for each distinct cell and each message's number."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.rows = np.empty(0, int)

    def add(self, cells: list[str]) -> None:
        numbers = [self.numbers.setdefault(cell, len(self.numbers)) for cell in cells]
        self.rows = np.append(self.rows, np.array(numbers, int))
