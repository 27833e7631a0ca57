"""Zips and other containers, written without a date, an owner or an author, and read to their depths."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from reliefbench.tables.compression import is_litter

# The files of an archive by their paths inside it: the content itself, or a file to copy as it is.
Members = dict[str, bytes | Path]

_WORKBOOKS = (".xlsx", ".xlsm", ".ods")
CONTAINERS = (*_WORKBOOKS, ".zip", ".gz", ".parquet")
# The parts of a workbook that name its authors, and the folder that it was saved in.
_PROPERTIES = re.compile(r"docProps/.*|meta\.xml|settings\.xml|Thumbnails/.*|xl/printerSettings/.*")
_NOTES = re.compile(r"xl/(comments|threadedComments/|persons/|revisions/).*\.xml")
_SAVED_IN = re.compile(rb"<(\w+:)?(absPath|fileSharing)\b[^>]*/>")
_ANNOTATION = re.compile(rb"(?s)<office:annotation\b.*?</office:annotation>")
_ROOT_ELEMENT = re.compile(rb"(?s)<([\w:.-]+)[^>]*?(?=/?>)")


def content_of(member: bytes | Path) -> bytes:
    return member.read_bytes() if isinstance(member, Path) else member


def write_zip(file: IO[bytes], members: Mapping[str, bytes | Path]) -> None:
    """Write a zip in which every file has the same date and mode, and none is a link."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            is_stored = name == "mimetype"  # as OpenDocument requires
            entry.compress_type = zipfile.ZIP_STORED if is_stored else zipfile.ZIP_DEFLATED
            archive.writestr(entry, content_of(member))


def zipped(members: Mapping[str, bytes | Path]) -> bytes:
    file = io.BytesIO()
    write_zip(file, members)
    return file.getvalue()


def without_metadata(name: str, content: bytes) -> bytes:
    """A file with the same cells, less what its container says of who made it, where and when."""
    path = PurePosixPath(name.lower())
    if path.suffix == ".gz":
        return gzip.compress(without_metadata(path.stem, gzip.decompress(content)), mtime=0)
    if path.suffix == ".parquet":
        table = pq.read_table(pa.BufferReader(content))
        file = io.BytesIO()
        pq.write_table(table.cast(pa.schema(field.remove_metadata() for field in table.schema)), file)
        return file.getvalue()
    if path.suffix == ".zip":
        files = {inner: data for inner, data in unzipped(content) if not is_litter(PurePosixPath(inner))}
        return zipped({inner: without_metadata(inner, data) for inner, data in files.items()})
    if path.suffix in _WORKBOOKS and zipfile.is_zipfile(io.BytesIO(content)):
        return zipped({part: _anonymous_part(part, data) for part, data in unzipped(content)})
    return content


def layers(name: str, content: bytes) -> Iterator[bytes]:
    """All that can be read out of a file: its name, its bytes, and the same for whatever it packs."""
    yield name.encode()
    yield content
    if content.startswith(b"\x1f\x8b"):
        yield from layers(name, gzip.decompress(content))
    elif content.startswith(b"PK\x03\x04"):
        for inner, data in unzipped(content):
            yield from layers(inner, data)
    elif content.startswith(b"PAR1"):
        for column in pq.read_table(pa.BufferReader(content)).columns:
            if not pa.types.is_primitive(column.type):
                yield "\n".join(map(str, column.to_pylist())).encode()


def unzipped(content: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for entry in archive.infolist():
            if not entry.is_dir():
                yield entry.filename, archive.read(entry)


def _anonymous_part(part: str, content: bytes) -> bytes:
    """A part of properties or of notes is emptied and not dropped, since other parts refer to it."""
    if _PROPERTIES.fullmatch(part) or _NOTES.fullmatch(part):
        root = _ROOT_ELEMENT.search(content) if part.endswith(".xml") else None
        if root and root[1] == b"comments":
            return root[0] + b"><authors/><commentList/></comments>"
        return root[0] + b"/>" if root else b""
    if part == "xl/workbook.xml":
        return _SAVED_IN.sub(b"", content)
    return _ANNOTATION.sub(b"", content) if part == "content.xml" else content
