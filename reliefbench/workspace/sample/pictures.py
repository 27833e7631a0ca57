"""Synthetic images in the layout of MEDIC's archive."""

import io
from random import Random

import numpy as np
from PIL import Image

from reliefbench.downloads.medic_layout import CLASSES, FILES
from reliefbench.workspace.sample.texts import archive, delimited

_KINDS = [("JPEG", "RGB")] * 6 + [("PNG", "RGBA"), ("PNG", "P"), ("JPEG", "L")]
_COLUMNS = ["damage_severity", "informative", "humanitarian", "disaster_types"]


def picture(random: Random, size: tuple[int, int] = (64, 48)) -> tuple[bytes, dict[str, str]]:
    """An image with a band for each task, whose shade and stripes follow that task's class."""
    labels = {task: random.choice(classes) for task, classes in CLASSES.items()}
    pixels = np.random.default_rng(random.getrandbits(32)).normal(0, 12, (48, 64, 3))
    down, across = np.mgrid[:12, :64]
    for band, (task, classes) in enumerate(CLASSES.items()):
        angle = np.pi * (classes.index(labels[task]) + random.gauss(0, 0.25)) / len(classes)
        stripes = 50 * np.sin(np.cos(angle) * across + np.sin(angle) * down)
        pixels[12 * band : 12 * band + 12] += (
            stripes[..., None] + 128 + 60 * np.cos(2 * angle + np.arange(3) * 2)
        )
    kind, mode = random.choice(_KINDS)
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize(size).convert(mode)
    content = io.BytesIO()
    image.save(content, kind)
    return content.getvalue(), labels


def label_file(rows: list[tuple[str, dict[str, str]]]) -> bytes:
    """One of MEDIC's label files, from each image's path and labels."""
    lines = [
        [path.rpartition("/")[2], "synthetic", path, *map(labels.get, _COLUMNS)] for path, labels in rows
    ]
    return delimited(
        [["image_id", "event_name", "image_path", *_COLUMNS], *lines], delimiter="\t", lineterminator="\n"
    )


def medic_files(random: Random) -> dict[str, bytes]:
    """The archive, in which each split has a tiny image and an image that lacks a label."""
    members = {}
    for (split, name), count in zip(FILES.items(), (120, 24, 48), strict=True):
        rows = []
        for number in range(count):
            path = f"data/{split}/{number}.jpg"
            size = (20, 15) if number == 1 else (64, 48)
            members[path], labels = picture(random, size)
            if number == 2:
                labels["humanitarian"] = ""
            rows.append((path, labels))
        members[name] = label_file(rows)
    return {"MEDIC.tar.gz": archive(members)}
