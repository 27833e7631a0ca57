"""A dataset's images: finding them in a folder for each class, and checking that each decodes."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from tqdm import tqdm

from reliefbench import parallel
from reliefbench.config.columns import Columns
from reliefbench.datasets import images
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import SHOWN_CASES, ReliefbenchError, log
from reliefbench.tables.advice import option
from reliefbench.tables.columns import Column
from reliefbench.tables.folders import PARTS, readable_files

_CHUNK = 100


def class_folders(
    places: Sequence[Path], settings: Columns
) -> tuple[Column, dict[str, Column], list[Column]]:
    """The images as a table would list them: their paths, their parts if folders name those, and classes."""
    folder = places[0]
    if len(places) > 1 or not folder.is_dir():
        raise ReliefbenchError(
            f"{places[-1]}: give one folder with a subfolder of images for each class. "
            f"For a table, name its column with {option('text')} or {option('image')}."
        )
    files = [file.relative_to(folder) for file in readable_files(folder, images.SUFFIXES)]
    if not files:
        raise ReliefbenchError(
            f"{folder} holds no image. For tables, name their column with {option('text')}."
        )
    subfolders = _without_common_top([list(file.parent.parts) for file in files])
    # Paths count from a table's folder, so `*` takes the place of a table's name.
    index = pd.MultiIndex.from_product([[str(folder / "*")], range(1, len(files) + 1)])

    roles = {}
    for depth in (0, 1):  # train/flood/ or flood/train/
        if all(len(names) > 1 and names[depth].casefold() in PARTS for names in subfolders):
            splits = [names.pop(depth) for names in subfolders]
            roles["split"] = Column("split", pd.Series(splits, index))
    for file, names in zip(files, subfolders, strict=True):
        if not names or names[0].casefold() in PARTS:
            raise ReliefbenchError(f"{folder / file} is in no class's subfolder. Move it into one, or away.")

    paths = Column("image", pd.Series([file.as_posix() for file in files], index))
    target = settings.labels[0] if settings.labels else "class"
    classes = Column(target, pd.Series([names[0] for names in subfolders], index))
    return paths, roles, [classes]


def _without_common_top(subfolders: list[list[str]]) -> list[list[str]]:
    """Drop the outer folders that all images share, such as unpacking an archive leaves."""
    while all(len(names) > 1 and names[0] == subfolders[0][0] for names in subfolders):
        subfolders = [names[1:] for names in subfolders]
    return subfolders


def with_checked_images(prepared: Prepared, unreadable: str) -> Prepared:
    """Add each image's SHA-256 as `digest`. DVC hashes that column in place of the files."""
    paths = prepared.table["image"].tolist()
    chunks = [paths[start : start + _CHUNK] for start in range(0, len(paths), _CHUNK)]
    results = chain.from_iterable(parallel.stream(_check_each, chunks))
    checks = list(tqdm(results, "checking images", len(paths), unit=" images", delay=2))
    problems = [check.problem for check in checks if check.problem]
    listing = "".join(f"\n  {problem}" for problem in problems[:SHOWN_CASES])
    if problems and unreadable == "stop":
        raise ReliefbenchError(
            f"{len(problems):,} of the images cannot be read:{listing}\n"
            "Restore them, or set the dataset's `unreadable_images` to skip."
        )
    if problems:
        log.warning("warning: skipping %d images that cannot be read:%s", len(problems), listing)
    table = prepared.table.assign(digest=[check.digest for check in checks])
    readable = table[table["digest"] != ""].reset_index(drop=True)
    counts = prepared.counts | {"left out: the image cannot be read": len(problems)}
    return replace(prepared, table=readable, counts=counts)


class _Check(NamedTuple):
    """An image's SHA-256, or why it cannot be read."""

    digest: str = ""
    problem: str = ""


def _check(path: str) -> _Check:
    try:
        content = images.read_bytes(path)
        images.decode(content, path, side=32)
    except images.UnreadableImage as problem:
        return _Check(problem=str(problem))
    return _Check(digest=hashlib.sha256(content).hexdigest())


def _check_each(paths: list[str]) -> list[_Check]:
    return list(map(_check, paths))
