"""A user's columns, read to the end, with the file and row of each cell for error messages."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.tables.cells import folded, tidy
from reliefbench.tables.table import ROUNDED, Table

MAX_TEXT_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Column:
    """`cells` holds text, indexed by file and row."""

    name: str
    cells: pd.Series

    def __str__(self) -> str:
        return f"{self.cells.index[0][0]}, column {quoted(self.name)}"

    def refuse(self, wrong: pd.Series | np.ndarray, problem: str) -> None:
        """Stop at the first of the cells that are marked as wrong, if there is one."""
        if wrong.any():
            self._stop(self.cells[np.asarray(wrong, bool)], problem)

    def refuse_any(self, cells: Iterable[str], problem: str) -> None:
        """Stop at the first row that has one of these cells, if there is one."""
        self.refuse(self.cells.isin(list(cells)), problem)

    def _stop(self, cells: pd.Series, problem: str) -> NoReturn:
        (file, row), value = cells.index[0], cells.iloc[0]
        found = f"found {quoted(value)}" if value.strip() else "the cell is empty"
        more = f" ({len(cells):,} such rows)" if len(cells) > 1 else ""
        raise ReliefbenchError(f"{file}, row {row}, column {quoted(self.name)}: {found}{more}, {problem}")

    @cached_property
    def _factors(self) -> tuple[np.ndarray, list[str]]:
        places, distinct = self.cells.factorize()
        return places, distinct.tolist()

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many rows have each distinct cell."""
        places, distinct = self._factors
        return dict(zip(distinct, np.bincount(places).tolist(), strict=True))

    def each(self, function: Callable[[str], Any], dtype: Any = object) -> pd.Series:
        """The function is called once for each distinct cell."""
        places, distinct = self._factors
        values = pd.Series(np.fromiter(map(function, distinct), object, len(distinct)), dtype=object)
        return values.astype(dtype).take(places).set_axis(self.cells.index)

    def tally(self, function: Callable[[str], Iterable[str]]) -> Counter[str]:
        """How many rows give each of the function's values."""
        total: Counter[str] = Counter()
        for cell, count in self.counts.items():
            for value in function(cell):
                total[value] += count
        del total[""]
        return total

    def meanings(self, known: Mapping[str, Any], problem: str, dtype: Any = object) -> pd.Series:
        """What each cell stands for. `known` is by folded spelling, and has "" if a cell may be empty."""
        self.refuse_any((cell for cell in self.counts if folded(cell) not in known), problem)
        return self.each(lambda cell: known[folded(cell)], dtype)

    def names(self) -> pd.Series:
        """The cells as names, each in its most frequent spelling. An empty one is missing."""
        counts = self.tally(lambda cell: [tidy(cell)])
        spelling = {folded(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
        return self.each(lambda cell: spelling.get(folded(cell)), "str")

    def ids(self) -> pd.Series:
        ids = self.cells.str.strip()
        self.refuse(ids == "", "expected an id. Fill it in.")
        long = ids[ids.str.fullmatch(r"\d{17,}")]
        if ids.str.fullmatch(r"\d[.,]\d+[Ee]\+\d\d").any() or (
            len(long) > 1 and long.str.fullmatch(r"\d{15}0+").all()
        ):
            log.warning("warning: %s %s", self, ROUNDED)
        return ids


def read_columns(tables: Sequence[Table], names: Sequence[str]) -> dict[str, Column]:
    """Several tables are joined by their columns' names."""
    pieces: dict[str, list[pa.Array]] = {name: [] for name in names}
    files, rows, size = [], [], 0
    for table in tables:
        positions = {name: table.position(name) for name in pieces}
        for numbers, columns in table.chunks():
            files.append(str(table.source))
            rows.append(np.array(numbers))
            for name, position in positions.items():
                pieces[name].append(pa.array(table.texts(numbers, columns, position), pa.large_string()))
                size += pieces[name][-1].nbytes
            if size > MAX_TEXT_BYTES:  # a small file can repeat a long text without end
                raise ReliefbenchError(
                    f"{table.source}: the text read is over the limit of {MAX_TEXT_BYTES / 1e9:.0f} GB. "
                    "Use a sample of the rows."
                )
    if not rows:
        raise ReliefbenchError(f"{tables[0].source} has a header, and no row under it.")
    (codes, levels), numbered = pd.Index(files).factorize(), np.concatenate(rows)
    index = pd.MultiIndex(
        [levels, pd.RangeIndex(numbered.max() + 1)], [np.repeat(codes, list(map(len, rows))), numbered]
    )
    return {
        name: Column(name, pd.Series(pd.array(pa.concat_arrays(some), "str"), index))
        for name, some in pieces.items()
    }
