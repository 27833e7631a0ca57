"""A user's columns, read to the end, with the file and row of each cell for error messages."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.tables.cells import folded, name_key, tidy
from reliefbench.tables.table import Table
from reliefbench.tables.workbooks import ROUNDED

MAX_TEXT_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Column:
    """A column of a user's table. `cells` holds text, indexed by file and row."""

    name: str
    cells: pd.Series

    def __str__(self) -> str:
        return f"{self.cells.index[0][0]}, column {quoted(self.name)}"

    def select(self, rows: np.ndarray) -> "Column":
        """Return the column with only the rows that a mask marks."""
        return self if rows.all() else Column(self.name, self.cells[rows])

    def complaint(self, wrong: pd.Series | np.ndarray, problem: str) -> str:
        """Name the file, row and value of the first cell that is marked as wrong, and then the problem."""
        cells = self.cells[np.asarray(wrong, bool)]
        file, row = cells.index[0]
        found = f"found {quoted(cells.iloc[0])}" if cells.iloc[0].strip() else "the cell is empty"
        if len(cells) > 1:
            found += f" ({len(cells):,} such rows)"
        return f"{file}, row {row}, column {quoted(self.name)}: {found}, {problem}"

    def refuse(self, wrong: pd.Series | np.ndarray, problem: str) -> None:
        """Stop at the first cell that is marked as wrong, if there is one."""
        if wrong.any():
            raise ReliefbenchError(self.complaint(wrong, problem))

    def refuse_any(self, cells: Iterable[str], problem: str) -> None:
        """Stop at the first row that has one of these cells, if there is one."""
        self.refuse(self.cells.isin(list(cells)), problem)

    @cached_property
    def _factors(self) -> tuple[np.ndarray, list[str]]:
        codes, distinct = self.cells.factorize()
        return codes, distinct.tolist()

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many rows have each distinct cell."""
        codes, distinct = self._factors
        return dict(zip(distinct, np.bincount(codes).tolist(), strict=True))

    def each(self, function: Callable[[str], object], dtype: type | str = object) -> pd.Series:
        """Apply a function to the cells. It is called once for each distinct cell."""
        codes, distinct = self._factors
        values = pd.Series(np.fromiter(map(function, distinct), object, len(distinct)), dtype=object)
        return values.astype(dtype).take(codes).set_axis(self.cells.index)

    def rewritten(self, function: Callable[[str], str]) -> "Column":
        """Return the column with each cell replaced by the function's result."""
        return Column(self.name, self.each(function, "str"))

    def tally(self, function: Callable[[str], Iterable[str]]) -> Counter[str]:
        """Count the rows that give each of the function's values, apart from the empty one."""
        total: Counter[str] = Counter()
        for cell, count in self.counts.items():
            for value in function(cell):
                total[value] += count
        del total[""]
        return total

    def meanings(self, known: Mapping[str, object], problem: str, dtype: type | str = object) -> pd.Series:
        """Look up each cell by its folded spelling, and stop at one that is not `known`."""
        self.refuse_any((cell for cell in self.counts if folded(cell) not in known), problem)
        return self.each(lambda cell: known[folded(cell)], dtype)

    def names(self) -> pd.Series:
        """Return the cells as names, each in its most frequent spelling. An empty one is missing."""
        spellings = usual_spellings(self.tally(lambda cell: [tidy(cell)]))
        return self.each(lambda cell: spellings.get(name_key(cell)), "str")

    def ids(self) -> pd.Series:
        """Return the cells as ids, with a warning if a spreadsheet seems to have rounded them."""
        ids = self.cells.str.strip()
        self.refuse(ids == "", "expected an id. Fill it in.")
        has_exponent = ids.str.fullmatch(r"\d[.,]\d+[Ee]\+\d\d").any()
        long_ids = ids[ids.str.fullmatch(r"\d{17,}")]
        end_in_zeros = len(long_ids) > 1 and long_ids.str.fullmatch(r"\d{15}0+").all()
        if has_exponent or end_in_zeros:
            log.warning("warning: %s %s", self, ROUNDED)
        return ids


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Return the most frequent spelling of each name, by its `name_key`."""
    rarest_first = sorted(counts, key=lambda name: (counts[name], name))
    return {name_key(name): name for name in rarest_first}


def read_columns(
    tables: Sequence[Table], names: Sequence[str], *, messages: Sequence[str] = ()
) -> dict[str, Column]:
    """Read the named columns of one table, or of several tables one after another.

    The columns named in `messages` become one, under the first of those names. It holds each row's first
    filled cell.
    """
    pieces: dict[str, list[pa.Array]] = {name: [] for name in [*names, *messages[:1]]}
    files = []
    row_numbers = []
    size = 0
    for table in tables:
        positions = {name: table.position(name) for name in names}
        for numbers, columns in table.chunks():
            files.append(str(table.source))
            row_numbers.append(np.array(numbers))
            texts = {name: table.texts(numbers, columns, position) for name, position in positions.items()}
            if messages:
                texts[messages[0]] = table.messages(numbers, columns, messages)
            for name, cells in texts.items():
                piece = pa.array(cells, pa.large_string())
                pieces[name].append(piece)
                size += piece.nbytes
            if size > MAX_TEXT_BYTES:  # a small file can repeat a long text without end
                raise ReliefbenchError(
                    f"{table.source}: the text read is over the limit of {MAX_TEXT_BYTES / 1e9:.0f} GB. "
                    "Use a sample of the rows."
                )
    if not row_numbers:
        raise ReliefbenchError(f"{tables[0].source} has a header, and no row under it.")
    index = _by_file_and_row(files, row_numbers)
    return {
        name: Column(name, pd.Series(pd.array(pa.concat_arrays(arrays), "str"), index))
        for name, arrays in pieces.items()
    }


def _by_file_and_row(files: list[str], row_numbers: list[np.ndarray]) -> pd.MultiIndex:
    """Build the index from each chunk's file and row numbers, without a tuple for every row."""
    file_codes, distinct_files = pd.Index(files).factorize()
    rows = np.concatenate(row_numbers)
    return pd.MultiIndex(
        levels=[distinct_files, pd.RangeIndex(rows.max() + 1)],
        codes=[np.repeat(file_codes, [len(numbers) for numbers in row_numbers]), rows],
    )
