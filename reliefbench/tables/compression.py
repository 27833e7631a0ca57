"""Opening a file that may be compressed, within a limit on what it unpacks to."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, cast

from reliefbench.errors import ReliefbenchError, first_few

MAX_UNPACKED = 10**9
PACKED = (".gz", ".zip")
# A password, and a method that Python lacks, are each a RuntimeError.
DAMAGE: tuple[type[Exception], ...] = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
)
_BEST_DEFLATE_RATIO = 1032
_BLOCK_BYTES = 2**22


def is_litter(path: PurePath) -> bool:
    """What systems and editors leave behind: `._*`, `~$*`, `__MACOSX` and hidden folders."""
    return any(name.startswith((".", "~", "__MACOSX")) for name in path.parts)


def require_small(name: object, unpacked: int) -> None:
    """Refuse a file that unpacks to more bytes than the limit."""
    if unpacked > MAX_UNPACKED:
        raise ReliefbenchError(
            f"{name} unpacks to more than the limit of {MAX_UNPACKED / 1e9:g} GB. "
            "Save it as plain CSV, or with fewer rows."
        )


def members(path: Path) -> list[str]:
    """The names of the files in a zip."""
    with _unpacking(path, also=(UnicodeError,)), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    return sorted({name for name in names if not name.endswith("/") and not is_litter(PurePath(name))})


@contextmanager
def opened(path: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """The bytes of a plain file, a .gz, or a file in a .zip. A zip's only file needs no name."""
    if path.suffix.lower() == ".zip":
        names = [member] if member else members(path)
        if len(names) != 1:
            raise ReliefbenchError(
                f"{path} holds {first_few(names) or 'nothing'}, expected one file. Unpack it."
            )
        with _unpacking(path), zipfile.ZipFile(path) as archive:
            require_small(path, archive.getinfo(names[0]).file_size)
            with archive.open(names[0]) as file:
                yield file
    elif path.suffix.lower() == ".gz":
        with _unpacking(path), gzip.open(path) as stream:
            yield cast(IO[bytes], stream)
    else:
        with path.open("rb") as file:
            yield file


def require_small_gzip(path: Path) -> None:
    """A .gz states its size only up to 4 GB, so one that could be over the limit is run through."""
    if path.suffix.lower() == ".gz" and path.stat().st_size * _BEST_DEFLATE_RATIO > MAX_UNPACKED:
        with opened(path) as file:
            while file.read(_BLOCK_BYTES):
                require_small(path, file.tell())


@contextmanager
def _unpacking(path: Path, also: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    try:
        yield
    except DAMAGE + also as error:
        raise ReliefbenchError(
            f"{path} cannot be unpacked ({error}). Fetch it again if it is cut short, or unpack it yourself."
        ) from None
