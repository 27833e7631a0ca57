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

_BATCH_ROWS = 256
_BATCH_BYTES = 20_000_000
_HARMLESS_BYTES = 2**20  # of a column in a row group: a batch has room for all of it in every row


def parquet(source: Source) -> list[Reading]:
    """The one table of a Parquet file, with its columns' types."""
    import pyarrow as pa

    with _parquet_file(source) as file:
        schema = file.schema_arrow
        for index in range(file.num_row_groups):  # one is unpacked at a time
            require_small(source, file.metadata.row_group(index).total_byte_size)
        class_names = _class_names(schema) if source.class_names else {}
        texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    batch_rows = min(_BATCH_ROWS, _BATCH_BYTES // _longest_stored_once(source, texts) + 1)
    types = list(schema.types)
    for position in class_names:
        types[position] = pa.list_(pa.string()) if pa.types.is_nested(types[position]) else pa.string()

    def records(notes: list[str]) -> Records:
        yield 0, [*schema.names, *_nested_names(schema)]
        number = 0
        with _parquet_file(source) as file:
            for batch in file.iter_batches(batch_rows, use_threads=False):
                columns = [column.to_pylist() for column in batch.columns]
                for position, names in class_names.items():
                    columns[position] = [_named(cell, names) for cell in columns[position]]
                for cells in zip(*columns, strict=True):
                    number += 1
                    yield number, list(cells)

    return [Reading(records, types=types)]


def _longest_stored_once(source: Source, texts: list[str]) -> int:
    """The bytes of the longest text in these columns' dictionaries, which every row may repeat."""
    import pyarrow as pa
    import pyarrow.compute as pc

    longest = 1
    with _parquet_file(source, keep_encoded=texts) as file:
        for index in range(file.num_row_groups):
            chunks = map(file.metadata.row_group(index).column, range(file.metadata.num_columns))
            large = [chunk for chunk in chunks if chunk.total_uncompressed_size > _HARMLESS_BYTES]
            encoded = {chunk.path_in_schema for chunk in large if chunk.has_dictionary_page}
            first_row = next(file.iter_batches(1, [index], list(encoded.intersection(texts))), None)
            for column in first_row.columns if first_row else ():
                if isinstance(column, pa.DictionaryArray):
                    longest = max(longest, pc.max(pc.binary_length(column.dictionary)).as_py() or 0)
    return longest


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
def _parquet_file(source: Source, keep_encoded: list[str] | None = None) -> Iterator["pq.ParquetFile"]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with opened(source.path, source.member) as file:
            seekable = io.BytesIO(file.read()) if source.path.suffix.lower() in PACKED else source.path
        with pq.ParquetFile(seekable, pre_buffer=False, read_dictionary=keep_encoded) as table:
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
