"""Photos in `suggest` and `adapt`: telling copies apart, making thumbnails, and finding the files again."""

import hashlib
import io
import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from reliefbench import duplicates
from reliefbench.datasets import images
from reliefbench.models.classifier import Classifier

# The columns that a sheet of photos gains.
THUMBNAIL = "thumbnail"
FULL_PATH = "full_path"
_THUMBNAIL_SIZE = (256, 192)


def input_digests(model: Classifier, inputs: Sequence[str] | np.ndarray) -> np.ndarray:
    """A 64-bit number for each message or photo, which its copies share. A photo's name plays no part."""
    if model.task_.input == "text":
        return duplicates.digests(inputs)
    contents = (images.read_bytes(path) if path else b"" for path in inputs)
    hashes = [hashlib.blake2b(content, digest_size=8).digest() for content in contents]
    return np.frombuffer(b"".join(hashes), "<u8")


def thumbnail(path: str) -> bytes:
    """A small upright JPEG of a photo, without the place and time that its camera recorded."""
    image = images.decode(images.read_bytes(path), path, max(_THUMBNAIL_SIZE))
    image.thumbnail(_THUMBNAIL_SIZE)
    image.info.clear()
    file = io.BytesIO()
    image.save(file, "JPEG", quality=80)
    return file.getvalue()


def path_in_cell(cell: str, folder: Path) -> str:
    """The photo that a table in this folder names, with the slashes of any system."""
    return str(folder / cell.strip().replace("\\", "/"))


def cell_of_path(path: str, folder: Path | None = None) -> str:
    """A path as a cell holds it: from the table's folder, or in full if none is given."""
    full_path = Path(path).resolve()
    cell = full_path.as_posix()
    if folder is not None and full_path.drive == folder.resolve().drive:
        cell = Path(os.path.relpath(full_path, folder.resolve())).as_posix()
    return os.fsencode(cell).decode(errors="replace")  # a file's name need not be UTF-8, and a cell must be


def located(cell: str, full_path: str, folder: Path) -> str:
    """Find the photo in a row of a sheet that has come back, perhaps to another folder or computer.

    `cell` is its path from the sheet's folder. `full_path` is where it was when the sheet was written, and
    comes first, since cameras give many photos one name. If no place has it, it is the one in `folder`.
    """
    if not cell.strip():
        return ""
    beside_sheet = path_in_cell(cell, folder)
    places = [beside_sheet, path_in_cell(cell, Path())]
    if PureWindowsPath(full_path).name == PureWindowsPath(cell.strip()).name:
        places.insert(0, full_path)
    return next(filter(os.path.isfile, places), beside_sheet)
