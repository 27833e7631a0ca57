"""Decoding an image of any common kind to upright RGB."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps

from reliefbench.errors import ReliefbenchError

MAX_PIXELS = 80_000_000
MAX_LOST_SHARE = 0.25
SUFFIXES = {".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".mpo", ".png", ".tif", ".tiff", ".webp"}
_FORMATS = ("BMP", "GIF", "HEIF", "JPEG", "PNG", "TIFF", "WEBP")
_END_MARKS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "PNG": b"IEND"}

# MEDIC has a JPEG that is cut short. `_is_mostly_lost` refuses the ones that lost too much.
ImageFile.LOAD_TRUNCATED_IMAGES = True


class UnreadableImage(ReliefbenchError):
    """An image that is missing, damaged or too large."""


def read_bytes(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise UnreadableImage(f"{path}: {error.strerror}") from None


def opened(source: str | bytes) -> tuple[bytes, str]:
    """The bytes and the name of an image that is given by its path, or by its bytes on a worker."""
    if isinstance(source, bytes):
        return source, "an image"
    return read_bytes(source), source


def decode(content: bytes, name: str, side: int) -> Image.Image:
    """The image in RGB. A large JPEG is decoded at a smaller scale that keeps `side` pixels each way."""
    from pillow_heif import register_heif_opener

    register_heif_opener(thumbnails=False)  # an iPhone's photos
    too_large = UnreadableImage(f"{name}: the image is over the limit of {MAX_PIXELS:,} pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            file = Image.open(io.BytesIO(content), formats=_FORMATS)
        if file.width * file.height > MAX_PIXELS:
            raise too_large
        end_mark = _END_MARKS.get(file.format or "", b"")
        if end_mark not in content[-64:] and _is_mostly_lost(content):
            raise UnreadableImage(f"{name}: the file is cut short, and over a quarter of the image is lost")
        file.draft("RGB", (side, side))
        image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I"):  # 16 bits of grey
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return image.convert("RGB")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError):
        raise UnreadableImage(f"{name}: the file is not an image that can be decoded") from None


def square(content: bytes, name: str, side: int) -> Image.Image:
    """The whole image, scaled to a square."""
    return decode(content, name, side).resize((side, side), Image.Resampling.BICUBIC)


def _is_mostly_lost(content: bytes) -> bool:
    """The decoder fills the rows that it never got with one colour.

    Judged at one scale, so that an image which `prepare` accepts can stop no later stage.
    """
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    image.draft("RGB", (32, 32))
    pixels = np.asarray(image)
    tail = pixels[int(len(pixels) * (1 - MAX_LOST_SHARE)) :]
    return bool((tail == pixels[-1, -1]).all())
