"""Which files a command may write over."""

import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from reliefbench.config import PARAMS
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.model_file import read_card
from reliefbench.tables.cells import folded
from reliefbench.tables.sources import Source
from reliefbench.tables.table import MissingColumn, Table
from reliefbench.triage.inbox import input_names


def require_other(output: Path, inputs: Sequence[Path]) -> None:
    if output.is_dir():
        raise ReliefbenchError(f"{output} is a folder. Give --output the name of a file.")
    if output.exists() and any(path.exists() and path.samefile(output) for path in inputs):
        raise ReliefbenchError(f"{output} is the input, and would be overwritten. Name another --output.")


def require_dispensable(output: Path, model: Classifier, column: str) -> None:
    """Refuse to replace a file that holds what `predict` could not write again."""
    if output.is_file() and (reason := _worth_of(output, [column, *input_names(model)], model)):
        raise ReliefbenchError(f"{output} {reason}. Name another --output, or add --force to replace it.")


def _worth_of(file: Path, inputs: Sequence[str], model: Classifier) -> str | None:
    if not file.stat().st_mode & stat.S_IWUSR:
        return "is read-only"
    if dataset := _dataset_of(file.resolve()):
        return f"is training data, of the dataset {quoted(dataset)}"
    with suppress(BadZipFile), ZipFile(file) as book:
        sheets = [name for name in book.namelist() if Path(name).match("xl/*sheets/*.xml")]
        if len(sheets) > 1:
            return f"is a workbook of {len(sheets)} sheets, and the output has one"
    # Away from its workspace, a training table is known by its columns. So is a sheet with new labels.
    names = [*inputs, *card_of(model).label_columns, *model.task_.targets]
    try:
        table = Table(Source(file), any_of=names)
    except ReliefbenchError as error:
        # Such as one in another encoding: what predict writes, it can read.
        unread = file.suffix.lower() in (".csv", ".tsv") and not isinstance(error, MissingColumn)
        return "is no earlier output of predict" if unread else None
    if any(folded(name).startswith("predicted_") for name in table.header):
        return None
    return f"is a table with the column {quoted(table.found)}, and no earlier output of predict"


def _dataset_of(file: Path) -> str | None:
    """The dataset that reads a file, in the workspace that holds it or in the one that we are in."""
    from reliefbench.config.params import load_params

    for folder in dict.fromkeys([*file.parents, Path.cwd(), *Path.cwd().parents]):
        with suppress(ReliefbenchError, OSError):
            for name, dataset in load_params(folder / PARAMS).datasets.items():
                path = (folder / dataset.path).resolve()
                # Beside images, predictions are no data.
                if file == path or (dataset.input == "text" and file.is_relative_to(path)):
                    return name
    return None


def require_place_for_model(output: Path, inputs: Sequence[Path], force: bool) -> None:
    """An adapted model may take the place of an earlier one, but not of one that was trained."""
    if output.suffix.lower() != ".zip":
        raise ReliefbenchError(f"{output}: the name of a model's file must end in .zip.")
    require_other(output, inputs)
    if force or not output.exists():
        return
    with suppress(ReliefbenchError):
        if output.stat().st_mode & stat.S_IWUSR and read_card(output)[0].adaptations:
            return
    raise ReliefbenchError(
        f"{output} is read-only, or no earlier output of adapt. Name another --output, or add --force."
    )
