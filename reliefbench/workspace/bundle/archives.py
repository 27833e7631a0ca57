"""Zips that are written without a date or an owner, and containers that are read to their depths."""

import gzip
import io
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reliefbench.store.tables import write_parquet

# The files of an archive by their paths inside it: the content itself, or a file to copy as it is.
Members = dict[str, bytes | Path]


def content_of(member: bytes | Path) -> bytes:
    return member.read_bytes() if isinstance(member, Path) else member


def as_parquet(table: pd.DataFrame, about: dict[str, Any]) -> bytes:
    """The content of one of our own tables."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.parquet")
        write_parquet(file, table, about)
        return file.read_bytes()


def write_zip(file: IO[bytes], members: Mapping[str, bytes | Path]) -> None:
    """Write a zip in which every file has the same date and mode, and none is a link."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content_of(member), zipfile.ZIP_DEFLATED)


def layers(name: str, content: bytes) -> Iterator[bytes]:
    """All that can be read out of a file: its name, its bytes, and the same for whatever it packs."""
    yield name.encode()
    yield content
    if content.startswith(b"\x1f\x8b"):
        yield from layers(name, gzip.decompress(content))
    elif content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for entry in archive.infolist():
                yield from layers(entry.filename, archive.read(entry))
    elif content.startswith(b"PAR1"):
        for column in pq.read_table(pa.BufferReader(content)).columns:
            if not pa.types.is_primitive(column.type):
                yield "\n".join(map(str, column.to_pylist())).encode()
