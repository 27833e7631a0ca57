"""Parquet, read in pieces of a bounded size however tightly its values are packed."""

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

_BATCH_ROWS = 4096
_PIECE_BYTES = 20_000_000
_BYTES_PER_VALUE = 8


def parquet(source: Source) -> list[Reading]:
    """The one table of a Parquet file, with its columns' types."""
    import pyarrow as pa

    with _parquet_file(source) as file:
        schema = file.schema_arrow
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        encoded = _dictionary_columns(groups)
        for group in groups:  # one is unpacked at a time
            require_small(source, group.total_byte_size)
        class_names = _class_names(schema) if source.class_names else {}
    types = list(schema.types)
    for position in class_names:
        types[position] = pa.string() if pa.types.is_integer(types[position]) else pa.list_(pa.string())

    def records(notes: list[str]) -> Records:
        yield 0, [*schema.names, *_nested_names(schema)]
        number = 0
        # Texts stay encoded until their size is known: a dictionary can repeat a long one without end.
        with _parquet_file(source, encoded) as file:
            for batch in _batches(source, file):
                for piece in _pieces(source, batch):
                    columns = [column.to_pylist() for column in piece.cast(schema).columns]
                    for position, names in class_names.items():
                        columns[position] = [_named(cell, names) for cell in columns[position]]
                    for cells in zip(*columns, strict=True):
                        number += 1
                        yield number, list(cells)

    return [Reading(records, types=types, has_class_names=bool(class_names))]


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


def _dictionary_columns(groups: list["pq.RowGroupMetaData"]) -> list[str]:
    """The paths of the columns of text that are stored as a dictionary. Arrow keeps no delta encoded."""
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    encoded = {chunk.path_in_schema for chunk in texts if chunk.has_dictionary_page}
    deltas = {chunk.path_in_schema for chunk in texts if "DELTA" in " ".join(chunk.encodings)}
    return sorted(encoded - deltas)


def _batches(source: Source, file: "pq.ParquetFile") -> Iterator["pa.RecordBatch"]:
    """A batch stays within its row group, which has its own dictionaries. Long lists make it shorter."""
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        values = sum(group.column(column).num_values for column in range(group.num_columns))
        row_bytes = _BYTES_PER_VALUE * values // max(group.num_rows, 1) + 1
        require_small(source, row_bytes)
        rows = min(_BATCH_ROWS, _PIECE_BYTES // row_bytes + 1)
        yield from file.iter_batches(rows, row_groups=[index])


def _pieces(source: Source, batch: "pa.RecordBatch") -> Iterator["pa.RecordBatch"]:
    """A batch, halved until each piece is small once it is decoded."""
    size = sum(map(_decoded_bytes, batch.columns))
    if size <= _PIECE_BYTES or len(batch) == 1:
        require_small(source, size)
        yield batch
    else:
        yield from _pieces(source, batch[: len(batch) // 2])
        yield from _pieces(source, batch[len(batch) // 2 :])


def _decoded_bytes(array: "pa.Array") -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(array, pa.StructArray):
        return sum(map(_decoded_bytes, array.flatten()))
    if isinstance(array, pa.MapArray):
        return array.nbytes
    if isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return _decoded_bytes(array.flatten())
    if isinstance(array, pa.DictionaryArray) and array.dictionary.type in (pa.string(), pa.binary()):
        lengths = pc.binary_length(array.dictionary).take(array.indices)
        return pc.sum(lengths, min_count=0).as_py()
    return array.nbytes


def _nested_names(fields: Iterable["pa.Field"], path: FieldPath = ()) -> Iterator[Nested]:
    for member in fields:
        if path:
            yield Nested.at((*path, member.name))
        yield from _nested_names(getattr(member.type, "fields", ()), (*path, member.name))
