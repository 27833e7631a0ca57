"""What a reader returns, its file, and the checks that readers share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.errors import ReliefbenchError, first_few, quoted
from reliefbench.store import paths
from reliefbench.store.tables import read_parquet, write_parquet
from reliefbench.store.validation import validate
from reliefbench.tables.compression import opened


@dataclass
class Prepared:
    """`labels` names the label columns, each with its classes, or None if it holds numbers.

    `counts` says how many rows were left out or are odd, and why. `highest` is the top value of a
    numeric label that is not plain yes/no.
    """

    table: pd.DataFrame
    labels: dict[str, list[str] | None]
    counts: dict[str, int] = field(default_factory=dict)
    highest: dict[str, int] = field(default_factory=dict)


def write_prepared(dataset: str, prepared: Prepared, schemas: ModuleType | None = None) -> None:
    counts = {reason: int(count) for reason, count in prepared.counts.items() if count}
    about = {"labels": prepared.labels, "counts": counts, "highest": prepared.highest}
    schema = schemas.prepared_schema(prepared) if schemas else None
    write_parquet(paths.prepared(dataset), prepared.table, about, schema)


def read_prepared(dataset: str, schemas: ModuleType | None = None) -> Prepared:
    table, about = read_parquet(paths.prepared(dataset))
    prepared = Prepared(table, **about)
    if schemas:
        validate(table, schemas.prepared_schema(prepared), paths.prepared(dataset))
    return prepared


def read(dataset: Dataset) -> Prepared:
    """Read a dataset whose path is a table that `write_prepared` wrote."""
    table, about = read_parquet(Path(dataset.path))
    return Prepared(table, **about)


def read_published(
    path: Path, columns: Sequence[str], member: str | None = None, **options: Any
) -> pd.DataFrame:
    """A publisher's delimited file, or a `member` of a zip, with every cell as the text that it holds."""
    try:
        with opened(path, member) as file:
            table = pd.read_csv(file, dtype="str", keep_default_na=False, **options)
    except (OSError, ValueError) as error:
        raise ReliefbenchError(f"{path} cannot be read: {error}") from None
    missing = [name for name in columns if name not in table]
    if missing:
        raise ReliefbenchError(
            f"{path} lacks the columns {first_few(missing)}. Is the dataset's reader right?"
        )
    return table


def require_values(path: Path, cells: pd.Series, allowed: Collection[str], first_row: int = 2) -> None:
    wrong = cells[~cells.isin(allowed)]
    if len(wrong):
        raise ReliefbenchError(
            f"{path}, row {wrong.index[0] + first_row}, column {quoted(cells.name)}: "
            f"found {quoted(wrong.iloc[0])}, "
            f"expected {' or '.join(filter(None, allowed))} ({len(wrong):,} such rows)."
        )


def with_unique_ids(parts: Iterable[pd.DataFrame]) -> tuple[pd.DataFrame, dict[str, int]]:
    """Join a publisher's files and make an `id` of each `source_id`. Also count the ids that repeat."""
    table = pd.concat(parts, ignore_index=True)
    table.insert(0, "id", unique_ids(table["source_id"]))
    return table, {"kept, with a suffix on the id: repeats an id": table["source_id"].duplicated().sum()}


def unique_ids(ids: pd.Series) -> pd.Series:
    """A publisher's ids, with -2, -3 and so on after those that an earlier row has."""
    repeat = ids.groupby(ids).cumcount()
    return ids.where(repeat == 0, ids + "-" + (repeat + 1).astype("str"))
