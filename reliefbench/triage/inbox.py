"""What the commands are given: a model, and a table, standard input or a folder of images."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from reliefbench.datasets import images
from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.model_file import load_model
from reliefbench.tables.folders import readable_files
from reliefbench.tables.sources import BrokenRecord, Source
from reliefbench.tables.table import MissingColumn, Table
from reliefbench.triage.photos import path_in_cell

CHUNK_ROWS = {"text": 20_000, "image": 512}
_USUAL_COLUMNS = {"text": ("text", "message"), "image": ("image", "image_path", "path")}
ModelOrPath = Classifier | str | Path


class Rows(NamedTuple):
    """Some rows of an inbox: a list of cells for each column, and each row's text or path of an image."""

    columns: list[list[Any]]
    inputs: list[str]


@dataclass(frozen=True)
class Inbox:
    """An open inbox. `input_columns` hold the messages, and `types` are the columns' types in Parquet."""

    source: Source
    header: list[str]
    input_columns: list[str]
    types: Sequence[pa.DataType]
    chunks: Iterator[Rows]


def opened(model: ModelOrPath, trust: Sequence[str] = ()) -> Classifier:
    """The model itself, or the one that is saved at this path."""
    return model if isinstance(model, Classifier) else load_model(model, trust)


@contextmanager
def reading(source: Source, model: Classifier, column: str | Sequence[str]) -> Iterator[Inbox]:
    """Open a table, a folder of images, or standard input if the path is `-`."""
    if str(source.path) == "-":
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "input.txt")  # finding the header reads the first rows more than once
            with copy.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
            yield _table_inbox(replace(source, path=copy, shown_as="standard input"), model, column, Path())
    elif source.path.is_dir():
        yield _folder_inbox(source, model)
    else:
        yield _table_inbox(source, model, column, source.path.parent)


def table_of(source: Source, model: Classifier, column: str | Sequence[str]) -> tuple[Table, list[str]]:
    """Open a table, and name its columns of messages.

    `column` names one, or several of which each row's first filled one counts. If it names none, they
    are those that the model was trained on, or else the first that has a usual name.
    """
    named = [column] if isinstance(column, str) else list(column)
    if named:
        return Table(source, named), named

    kind = model.task_.input
    trained_on = card_of(model).input_columns
    expected = expected_columns(model)
    may_be_lines = source.format is None and source.path.suffix.lower() == ".txt"
    try:
        table = Table(source, any_of=expected)
    except (MissingColumn, BrokenRecord) as error:
        if may_be_lines:
            log.info("Reading each line as one %s. For a table, name its column with --text.", kind)
            return table_of(replace(source, format="lines"), model, "text")
        if isinstance(error, BrokenRecord) or not error.choices:  # an empty file has no column to name
            raise
        raise MissingColumn(error.problem, "Name the right one with --text.", "text", error.choices) from None
    return table, [name for name in dict.fromkeys(trained_on) if table.has(name)] or [table.found]


def expected_columns(model: Classifier) -> list[str]:
    """The names under which a table's messages are found without `--text`, in order of preference."""
    return list(dict.fromkeys([*card_of(model).input_columns, *_USUAL_COLUMNS[model.task_.input]]))


def _table_inbox(source: Source, model: Classifier, column: str | Sequence[str], folder: Path) -> Inbox:
    """The paths of images are relative to `folder`."""
    table, names = table_of(source, model, column)

    def chunks() -> Iterator[Rows]:
        for numbers, columns in table.chunks(CHUNK_ROWS[model.task_.input]):
            inputs = table.messages(numbers, columns, names)
            if model.task_.input == "image":
                _require_paths(table, numbers, inputs)
                inputs = [path_in_cell(cell, folder) for cell in inputs]
            yield Rows(columns, inputs)

    return Inbox(source, table.header, names, table.types, chunks())


def _require_paths(table: Table, numbers: Sequence[int], cells: Sequence[str]) -> None:
    empty_rows = [number for number, cell in zip(numbers, cells, strict=True) if not cell.strip()]
    if empty_rows:
        raise ReliefbenchError(
            f"{table.source}, row {first_few(empty_rows)}: there is no path of an image. "
            "Fill it in, or delete the row."
        )


def _folder_inbox(source: Source, model: Classifier) -> Inbox:
    if model.task_.input != "image":
        raise ReliefbenchError(f"{source} is a folder, and this model reads text. Name a file.")
    files = [file.as_posix() for file in readable_files(source.path, images.SUFFIXES)]
    if not files:
        raise ReliefbenchError(f"{source} holds no image ({', '.join(sorted(images.SUFFIXES))}).")

    def chunks() -> Iterator[Rows]:
        size = CHUNK_ROWS["image"]
        for start in range(0, len(files), size):
            paths = files[start : start + size]
            # A file's name need not be UTF-8, and a cell must be.
            cells = [os.fsencode(path).decode(errors="replace") for path in paths]
            yield Rows([cells], paths)

    return Inbox(source, ["image"], ["image"], [], chunks())
