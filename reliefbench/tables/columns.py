"""A user's columns, read to the end, with the file and row of each cell for error messages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.cells import folded, tidy
from reliefbench.tables.reading import Table

_NUMERIC_DATE = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})(?!\d)(.*)")


@dataclass(frozen=True)
class Column:
    """`cells` holds text, indexed by file and row."""

    name: str
    cells: pd.Series

    def refuse(self, wrong: pd.Series, problem: str) -> None:
        """Stop at the first of the cells that are marked as wrong, if there is one."""
        if wrong.any():
            self._stop(self.cells[wrong.to_numpy()], problem)

    def _stop(self, cells: pd.Series, problem: str) -> NoReturn:
        (file, row), value = cells.index[0], cells.iloc[0]
        found = f"found {quoted(value)}" if value.strip() else "the cell is empty"
        more = f" ({len(cells):,} such rows)" if len(cells) > 1 else ""
        raise ReliefbenchError(f"{file}, row {row}, column {quoted(self.name)}: {found}{more}, {problem}")

    def each(self, function: Callable[[str], Any]) -> pd.Series:
        places, distinct = self.cells.factorize()
        values = np.fromiter(map(function, distinct.tolist()), object, len(distinct))
        return pd.Series(values[places], self.cells.index, dtype=object)

    def meanings(self, known: Mapping[str, Any], problem: str, *, required: bool = True) -> pd.Series:
        """What each cell stands for. An empty one gives None unless it is required."""
        keys = self.each(folded)
        self.refuse(~keys.isin([*known, *([] if required else [""])]), problem)
        return self.each(lambda cell: known.get(folded(cell)))

    def names(self) -> pd.Series:
        """The cells as names, each in its most frequent spelling. An empty one is missing."""
        spelling = spellings(self.each(tidy))
        return self.each(lambda cell: spelling.get(folded(cell))).astype("str")

    def ids(self) -> pd.Series:
        ids = self.cells.str.strip()
        self.refuse(ids == "", "expected an id. Fill it in.")
        return ids

    def dates(self, order: str | None) -> pd.Series:
        """Dates in UTC. Whether 03/04 has the day first follows from the other dates, or from `order`."""
        parts = self.each(lambda cell: _NUMERIC_DATE.fullmatch(tidy(cell)))
        first, second = (parts.map(lambda found, i=i: int(found[i]) if found else 0) for i in (1, 2))
        if order is None and (first > 12).any() == (second > 12).any():
            self.refuse(
                first != second,
                "which could have the day or the month first. Add --date-order day-first or month-first.",
            )
        day_first = order == "day-first" if order else (first > 12).any()

        def year_first(cell: str) -> str | None:
            if found := _NUMERIC_DATE.fullmatch(text := tidy(cell)):
                month, day = (found[2], found[1]) if day_first else (found[1], found[2])
                year = found[3] if len(found[3]) == 4 else f"{19 if found[3] > '68' else 20}{found[3]}"
                return f"{year}-{month:0>2}-{day:0>2}{found[4]}" if int(month) <= 12 else None
            # Given less than a day, a month and a year, the parser would make up the rest.
            whole = len(re.findall(r"\d+|[^\W\d]{3,}", text)) >= 3 and re.search(r"(?<!\d)\d{4}(?!\d)", text)
            return text if whole or re.fullmatch(r"\d{8}", text) else None

        dates = pd.to_datetime(self.each(year_first), format="mixed", utc=True, errors="coerce")
        self.refuse(dates.isna(), "expected a date such as 2026-03-31. Correct the cell.")
        return dates.dt.tz_localize(None).astype("datetime64[us]")


def spellings(names: Iterable[str]) -> dict[str, str]:
    """The most frequent spelling of each name, by its folded form."""
    counts = Counter(filter(None, names))
    return {folded(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}


def read_columns(tables: Sequence[Table], names: Sequence[str]) -> dict[str, Column]:
    places, rows = [], []
    for table in tables:
        positions, file = [table.position(name) for name in names], str(table.source)
        for number, cells in table.rows():
            places.append((file, number))
            rows.append([table.text(number, cells, position) for position in positions])
    if not rows:
        raise ReliefbenchError(f"{tables[0].source} has a header, and no row under it.")
    index = pd.MultiIndex.from_tuples(places)
    try:
        columns = [pd.Series(cells, index, dtype="str") for cells in zip(*rows, strict=True)]
    except UnicodeError as error:
        raise ReliefbenchError(
            f"{tables[0].source} holds half of a character ({error}). Correct that text."
        ) from None
    return {name: Column(name, cells) for name, cells in zip(names, columns, strict=True)}
