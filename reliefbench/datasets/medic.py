"""MEDIC's three label files, and the images that they name."""

import csv
from pathlib import Path, PurePosixPath

import pandas as pd

from reliefbench.config.datasets import Dataset, Expected
from reliefbench.datasets.pictures import with_checked_images
from reliefbench.datasets.prepared import Prepared, read_published, require_values
from reliefbench.downloads.medic_layout import CLASSES, FILES
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.store import paths


def read(dataset: Dataset) -> Prepared:
    folder = Path(dataset.path)
    parts = [read_labels(folder / name).assign(split=split) for split, name in FILES.items()]
    table = pd.concat(parts, ignore_index=True)
    if dataset.expect:
        check_content(table, dataset.expect, folder)
    # `download` keeps the images apart from the label files; in a user's folder they lie beside them.
    root = paths.images(folder.name) if folder == paths.raw(folder.name) else folder
    if not root.is_dir():
        raise ReliefbenchError(
            f"{root} is missing. Fetch the images: dvc repro --force --single-item download@{folder.name}"
        )
    table.insert(1, "image", f"{root.as_posix()}/" + table["id"])
    counts = {f"kept, outside that task: no {task} label": table[task].isna().sum() for task in CLASSES}
    return with_checked_images(Prepared(table, dict(CLASSES), counts), dataset.unreadable_images)


def read_labels(path: Path) -> pd.DataFrame:
    """One label file, keyed by `image_path`: some copies have image_id and event_name swapped."""
    rows = read_published(path, ["image_path", *CLASSES], sep="\t", quoting=csv.QUOTE_NONE)
    for number, name in enumerate(rows["image_path"], start=2):
        if not name or name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise ReliefbenchError(
                f"{path}, row {number}: the image {quoted(name)} is outside the dataset's folder."
            )
    for task, classes in CLASSES.items():
        require_values(path, rows[task], [*classes, ""])
    labels = {task: rows[task].mask(rows[task] == "") for task in CLASSES}
    return pd.DataFrame({"id": rows["image_path"], **labels})


def check_content(table: pd.DataFrame, expected: Expected, folder: Path) -> None:
    """MEDIC has no published checksum, so hold it to the sizes of its splits and of their classes."""

    def require(split: str, what: str, found: int, size: int) -> None:
        if found != size:
            raise ReliefbenchError(
                f"{folder}: the {split} split has {found:,} {what}, and the dataset's `expect` says "
                f"{size:,}. This is not the release that params.yaml describes."
            )

    for split, size in expected.sizes.items():
        require(split, "rows", (table["split"] == split).sum(), size)
    for split, tasks in expected.classes.items():
        rows = table[table["split"] == split]
        for task, sizes in tasks.items():
            found = rows.get(task, pd.Series()).value_counts()
            for name, size in sizes.items():
                require(split, f"rows of {task} {name}", found.get(name, 0), size)
