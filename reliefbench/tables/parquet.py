"""Parquet, read a few rows at a time."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from reliefbench.errors import ReliefbenchError
from reliefbench.tables.compression import PACKED, opened, require_small
from reliefbench.tables.sources import Cell, Reading, Records, Source
from reliefbench.tables.structure import FieldPath, Nested, field

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

_BATCH_ROWS = 256  # few, since a file stores a repeated text once, however long it is


def parquet(source: Source) -> list[Reading]:
    """The one table of a Parquet file, with its columns' types."""
    import pyarrow as pa

    with _parquet_file(source) as file:
        schema = file.schema_arrow
        for index in range(file.num_row_groups):  # one is unpacked at a time
            require_small(source, file.metadata.row_group(index).total_byte_size)
        class_names = _class_names(schema) if source.class_names else {}
    types = list(schema.types)
    for position in class_names:
        types[position] = pa.list_(pa.string()) if pa.types.is_nested(types[position]) else pa.string()

    def records(notes: list[str]) -> Records:
        yield 0, [*schema.names, *_nested_names(schema)]
        number = 0
        with _parquet_file(source) as file:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                columns = [column.to_pylist() for column in batch.columns]
                for position, names in class_names.items():
                    columns[position] = [_named(cell, names) for cell in columns[position]]
                for cells in zip(*columns, strict=True):
                    number += 1
                    yield number, list(cells)

    return [Reading(records, types=types)]


def _class_names(schema: "pa.Schema") -> dict[int, dict[int, str]]:
    """The names that Hugging Face's `datasets` records for the numbers in a column, by its position."""
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    found = {}
    for name, feature in (field(about, ("info", "features")) or {}).items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)  # lists of them
        if field(inner, ("_type",)) == "ClassLabel" and name in schema.names:
            found[schema.names.index(name)] = dict(enumerate(inner["names"]))
    return found


def _named(cell: Cell, names: dict[int, str]) -> Cell:
    if isinstance(cell, list):
        return [_named(number, names) for number in cell]
    return None if cell in (None, -1) else names.get(cell, str(cell))  # -1 is their "not labelled"


@contextmanager
def _parquet_file(source: Source) -> Iterator["pq.ParquetFile"]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with opened(source.path, source.member) as file:
            seekable = io.BytesIO(file.read()) if source.path.suffix.lower() in PACKED else source.path
        with pq.ParquetFile(seekable, pre_buffer=False) as table:
            yield table
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise ReliefbenchError(
            f"{source} cannot be read as Parquet ({error}). Export it again if it is cut short."
        ) from None


def _nested_names(fields: Iterable["pa.Field"], path: FieldPath = ()) -> Iterator[Nested]:
    for member in fields:
        if path:
            yield Nested.at((*path, member.name))
        yield from _nested_names(getattr(member.type, "fields", ()), (*path, member.name))
