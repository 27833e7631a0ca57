"""Colour and gradient histograms: image features that need no network."""

import numpy as np

from reliefbench.config.networks import Encoder
from reliefbench.datasets import images

SIDE = 64
CELLS = 4  # along each side
DIRECTIONS = 9
_CELL = np.arange(SIDE) * CELLS // SIDE
_CELL_OF = _CELL[:, None] * CELLS + _CELL


def embed(encoder: Encoder, inputs: np.ndarray) -> np.ndarray:
    """The histograms of each image. This encoder has no settings."""
    return np.stack([histograms(source) for source in inputs])


def histograms(source: str | bytes) -> np.ndarray:
    """128 bins of hue, saturation and value, then 9 edge directions in each of 16 cells."""
    content, name = images.opened(source)
    image = images.square(content, name, SIDE)
    hue, saturation, value = np.asarray(image.convert("HSV")).transpose(2, 0, 1)
    colour_bins = hue // 32 * 16 + saturation // 64 * 4 + value // 64
    colours = np.bincount(colour_bins.ravel(), minlength=128)
    down, across = np.gradient(np.asarray(image.convert("L"), np.float64))
    direction = np.rint(np.arctan2(down, across) / np.pi * DIRECTIONS).astype(int) % DIRECTIONS
    bins = (_CELL_OF * DIRECTIONS + direction).ravel()
    edges = np.bincount(bins, np.hypot(down, across).ravel(), minlength=CELLS**2 * DIRECTIONS)
    # Square roots of shares: distances between them then weigh rare bins as fairly as common ones.
    return np.sqrt(np.concatenate([colours / colours.sum(), edges / max(edges.sum(), 1)]))
