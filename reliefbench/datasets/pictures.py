"""Checking that each image of a dataset is there and decodes."""

import hashlib
from dataclasses import replace

from tqdm import tqdm

from reliefbench import parallel
from reliefbench.datasets import images
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import SHOWN_CASES, ReliefbenchError, log

_CHUNK = 500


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
