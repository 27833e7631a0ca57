"""The dataset that a user's files make."""

from collections.abc import Sequence
from pathlib import Path

from reliefbench.config.columns import Columns
from reliefbench.config.datasets import Dataset
from reliefbench.config.params import validated
from reliefbench.datasets import mdrm
from reliefbench.datasets.prepared import Prepared
from reliefbench.datasets.table import read_files
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.folders import files_under

# The options that were given to `add`, by their keys under `columns` in params.yaml.
ColumnOptions = dict[str, str | bool | list[str]]


def dataset_entry(
    files: Sequence[Path], options: ColumnOptions, path: Path
) -> tuple[Prepared, dict[str, object]]:
    """Read the files. Return their examples, and the entry under `datasets` that reads them from `path`."""
    udacity = None if "sheet" in options else mdrm.udacity_source(files)
    if udacity:
        if options.keys() - {"encoding", "slices"}:
            raise ReliefbenchError(
                f"{udacity} has Udacity's two files of MDRM. Their columns are known, so leave out --text, "
                "--label and the other options about columns."
            )
        prepared = mdrm.read_udacity(Dataset(reader="mdrm-udacity", path=str(udacity)))
        return prepared, {"reader": "mdrm-udacity", "path": path.as_posix()}
    prepared, columns = read_files(files, _columns(files, options))
    stated = columns.model_dump(exclude_unset=True)
    return prepared, {"reader": "table", "path": path.as_posix(), "columns": stated}


def _columns(files: Sequence[Path], options: ColumnOptions) -> Columns:
    if _is_folder_of_images(files[0], options):
        if len(files) > 1:
            raise ReliefbenchError(
                "Name the column of messages with --text. For images, give just the one folder that has a "
                "subfolder for each class."
            )
        options = {"image": "image", "labels": ["class"], "class_folders": True, **options}
    if ("text" in options) == ("image" in options):
        raise ReliefbenchError(
            "Name either the column of messages with --text, or that of images with --image."
        )
    if "labels" not in options:
        raise ReliefbenchError("Name the column of labels with --label.")
    if "image" in options and len(files) > 1:
        raise ReliefbenchError("Image paths are relative to their table's folder, so give just one table.")
    for role in ("group", "split"):
        if role in options and f"{role}_by_file" in options:
            raise ReliefbenchError(f"Give either --{role} or --{role}-by-file.")
    return validated(Columns, options, "columns")


def _is_folder_of_images(place: Path, options: ColumnOptions) -> bool:
    """A folder with no column of inputs named has a subfolder of images for each class."""
    if "text" in options or "image" in options or not place.is_dir():
        return False
    return not ("labels" in options and files_under(place))
