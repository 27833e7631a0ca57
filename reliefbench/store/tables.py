"""Our own tables: Parquet files that carry a JSON description of themselves.

The functions that read and write each of them take the workspace's package `schemas`. Stages pass it, and
so hold the table to its contract.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reliefbench.errors import ReliefbenchError
from reliefbench.store.files import replacing
from reliefbench.store.validation import validate

Read = Callable[[Path], tuple[pd.DataFrame, dict[str, Any]]]
_KEY = b"reliefbench"


def write_parquet(path: Path, table: pd.DataFrame, about: dict[str, Any], schema: Any = None) -> None:
    """Write a table without its index, whole or not at all, if it keeps the pandera contract `schema`.

    `about` is its description, which `read_parquet` gives back.
    """
    arrow = pa.Table.from_pandas(validate(table, schema, path), preserve_index=False)
    arrow = arrow.replace_schema_metadata(arrow.schema.metadata | {_KEY: json.dumps(about)})
    with replacing(path) as draft, draft.open("wb") as file:
        pq.write_table(arrow, file)


def read_parquet(source: Path | IO[bytes]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Read a table that `write_parquet` wrote, and its description."""
    try:
        with pq.ParquetFile(source) as file:
            arrow = file.read()
        return arrow.to_pandas(), json.loads((arrow.schema.metadata or {})[_KEY])
    except KeyError:
        cause = "reliefbench did not write it"
    except (OSError, ValueError) as error:
        cause = str(error)
    raise ReliefbenchError(f"{source} cannot be read: {cause}. Build it again with `dvc repro`.")
