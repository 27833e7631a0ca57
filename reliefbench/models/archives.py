"""The zip archives that a saved model is made of: the same bytes each time, and a limit on unpacking."""

import io
import zipfile

import numpy as np

from reliefbench.errors import ReliefbenchError

# Any file may unpack to this much. A larger model is mostly weights, which hardly compress.
ALWAYS_UNPACKED_BYTES = 10**9
_HIGHEST_COMPRESSION = 50


class UnpackingLimit:
    """How much one file may unpack to, together with the archives inside it."""

    def __init__(self, file_bytes: int) -> None:
        self._allowed_bytes = max(ALWAYS_UNPACKED_BYTES, _HIGHEST_COMPRESSION * file_bytes)
        self._unpacked_bytes = 0

    def check(self, archive: zipfile.ZipFile) -> None:
        """Count an archive's members against the limit, before any of them is read."""
        self._unpacked_bytes += sum(member.file_size for member in archive.infolist())
        if self._unpacked_bytes > self._allowed_bytes:
            raise ReliefbenchError(
                f"it would unpack to {self._unpacked_bytes / 1e9:.1f} GB, and the limit for a file of its "
                f"size is {self._allowed_bytes / 1e9:.1f} GB. It is probably damaged, or not a model. "
                "Ask whoever made it for another copy."
            )


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    # With a size given, zipfile unpacks no more than the size that the limit has counted.
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def write_member(archive: zipfile.ZipFile, name: str, content: bytes | str) -> None:
    is_incompressible = name.endswith((".safetensors", ".zip"))
    method = zipfile.ZIP_STORED if is_incompressible else zipfile.ZIP_DEFLATED
    archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)  # ZipInfo's date is fixed


def array_bytes(array: np.ndarray) -> bytes:
    """The array as a .npy file."""
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()
