"""The dataset that a user's files make."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reliefbench.config.columns import Columns
from reliefbench.config.datasets import Dataset
from reliefbench.config.params import validated
from reliefbench.datasets import mdrm
from reliefbench.datasets.prepared import Prepared
from reliefbench.datasets.table import read_files
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.folders import files_under
from reliefbench.workspace.new_study.input_files import Placement


def dataset_entry(
    files: Sequence[Path], options: dict[str, Any], placed: Placement
) -> tuple[Prepared, dict[str, Any]]:
    """The files' table, and the entry under `datasets` that gives the same once they are in their place."""
    path = placed.path.as_posix()
    if "sheet" not in options and (source := mdrm.udacity_source(files)):
        if options.keys() - {"encoding"}:
            raise ReliefbenchError(
                f"{source} has Udacity's two files of MDRM. Their columns are known: name none."
            )
        prepared = mdrm.read_udacity(Dataset(reader="mdrm-udacity", path=str(source)))
        return prepared, {"reader": "mdrm-udacity", "path": path}
    options = options | {"subfolders": True} if placed.has_subfolders else options
    prepared, columns = read_files(files, _columns(files, options))
    return prepared, {"reader": "table", "path": path, "columns": columns.model_dump(exclude_unset=True)}


def _columns(files: Sequence[Path], options: dict[str, Any]) -> Columns:
    """With no column named, a folder is one of images, with a subfolder for each class."""
    unnamed = "text" not in options and "image" not in options
    if unnamed and files[0].is_dir() and not ("labels" in options and files_under(files[0])):
        if len(files) > 1:
            raise ReliefbenchError(
                "Name --text, or give the one folder that holds a folder of images per class."
            )
        options = {"image": "image", "labels": ["class"], "class_folders": True} | options
    if ("text" in options) == ("image" in options):
        raise ReliefbenchError("Name either --text or --image.")
    if "labels" not in options:
        raise ReliefbenchError("Name the column of labels with --label.")
    if "image" in options and len(files) > 1:
        raise ReliefbenchError("Image paths count from their table's folder, so give one table.")
    for role in ("group", "split"):
        if role in options and f"{role}_by_file" in options:
            raise ReliefbenchError(f"Give either --{role} or --{role}-by-file.")
    return validated(Columns, options if "id" in options else options | {"ids": "hash"}, "columns")
