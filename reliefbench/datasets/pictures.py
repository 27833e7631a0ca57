"""A dataset's images: finding them in a folder for each class, and checking that each decodes."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from reliefbench import parallel
from reliefbench.config.columns import Columns
from reliefbench.datasets import images
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import SHOWN_CASES, ReliefbenchError, log
from reliefbench.tables.advice import option
from reliefbench.tables.columns import Column
from reliefbench.tables.folders import PARTS, files_under

_CHUNK = 500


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
    if not (files := [file.relative_to(folder) for file in files_under(folder, images.SUFFIXES)]):
        raise ReliefbenchError(
            f"{folder} holds no image. For tables, name their column with {option('text')}."
        )
    trails, roles = [list(file.parent.parts) for file in files], {}
    while all(len(trail) > 1 and trail[0] == trails[0][0] for trail in trails):  # as unpacking leaves them
        trails = [trail[1:] for trail in trails]
    # `*` stands where a table's name would, as paths count from a table's folder.
    index = pd.MultiIndex.from_product([[str(folder / "*")], range(1, len(files) + 1)])
    for depth in (0, 1):
        if all(len(trail) > 1 and trail[depth].casefold() in PARTS for trail in trails):
            roles["split"] = Column("split", pd.Series([trail.pop(depth) for trail in trails], index))
    for file, trail in zip(files, trails, strict=True):
        if not trail or trail[0].casefold() in PARTS:
            raise ReliefbenchError(f"{folder / file} is in no class's subfolder. Move it into one, or away.")
    paths = Column("image", pd.Series([file.as_posix() for file in files], index))
    return paths, roles, [Column((settings.labels or ["class"])[0], pd.Series([t[0] for t in trails], index))]


def with_checked_images(prepared: Prepared, unreadable: str) -> Prepared:
    """Add each image's SHA-256 as `digest`. DVC hashes that column in place of the files."""
    paths = prepared.table["image"].tolist()
    chunks = [paths[start : start + _CHUNK] for start in range(0, len(paths), _CHUNK)]
    results, step = [], 4 * parallel.cores()
    with tqdm(total=len(paths), desc="checking images", unit=" images", delay=2) as bar:
        for start in range(0, len(chunks), step):
            for checked in parallel.spread(_check, chunks[start : start + step], heavy=len(chunks) > 4):
                results += checked
                bar.update(len(checked))
    problems = [problem for _, problem in results if problem]
    listing = "".join(f"\n  {problem}" for problem in problems[:SHOWN_CASES])
    if problems and unreadable == "stop":
        raise ReliefbenchError(
            f"{len(problems):,} of the images cannot be read:{listing}\n"
            "Restore them, or set the dataset's `unreadable_images` to skip."
        )
    if problems:
        log.warning("warning: skipping %d images that cannot be read:%s", len(problems), listing)
    table = prepared.table.assign(digest=[digest for digest, _ in results])
    counts = prepared.counts | {"left out: the image cannot be read": len(problems)}
    return replace(prepared, table=table[table["digest"] != ""].reset_index(drop=True), counts=counts)


def _check(paths: list[str]) -> list[tuple[str, str]]:
    results = []
    for path in paths:
        try:
            images.decode(content := images.read_bytes(path), path, side=32)
            results.append((hashlib.sha256(content).hexdigest(), ""))
        except images.UnreadableImage as problem:
            results.append(("", str(problem)))
    return results
