"""What the commands are given: a model, and a table, standard input or a folder of images."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reliefbench.datasets import images
from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.model_file import load_model
from reliefbench.tables.folders import files_under
from reliefbench.tables.sources import BrokenRecord, Source
from reliefbench.tables.table import MissingColumn, Table

CHUNK_ROWS = {"text": 20_000, "image": 512}
_USUAL_COLUMNS = {"text": ("text", "message"), "image": ("image", "image_path", "path")}
ModelOrPath = Classifier | str | Path


def opened(model: ModelOrPath, trust: Sequence[str] = ()) -> Classifier:
    return model if isinstance(model, Classifier) else load_model(model, trust)


def require_text(model: Classifier, command: str) -> None:
    if model.task_.input != "text":
        raise ReliefbenchError(f"{command} works on the words of messages, and this model reads images.")


def input_names(model: Classifier, column: str | Sequence[str] = ()) -> list[str]:
    """The names that the column of inputs may have. One string is the only one; a list adds to the usual."""
    if isinstance(column, str):
        return [column]
    return list(dict.fromkeys([*column, *card_of(model).input_columns, *_USUAL_COLUMNS[model.task_.input]]))


@dataclass(frozen=True)
class Inbox:
    """Each of `chunks` has a list of cells for each column, and the rows' texts or paths of images."""

    source: Source
    header: list[str]
    column: str
    types: Sequence[Any]
    chunks: Iterator[tuple[list[list[Any]], list[str]]]


@contextmanager
def reading(source: Source, model: Classifier, column: str | Sequence[str]) -> Iterator[Inbox]:
    folder, kind = source.path.parent, model.task_.input
    with ExitStack() as stack:
        if str(source.path) == "-":  # finding the header reads the first rows more than once
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input.txt")
            with copy.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
            source = replace(source, path=copy, shown_as="standard input")
        if source.path.is_dir():
            yield _folder(source, kind)
            return
        table, name = table_of(source, model, column)
        position = table.position(name)

        def chunks() -> Iterator[tuple[list[list[Any]], list[str]]]:
            for numbers, columns in table.chunks(CHUNK_ROWS[kind]):
                texts = table.texts(numbers, columns, position)
                if kind == "image":
                    texts = [str(folder / text.strip().replace("\\", "/")) for text in texts]
                yield columns, texts

        yield Inbox(source, table.header, name, table.types, chunks())


def table_of(source: Source, model: Classifier, column: str | Sequence[str]) -> tuple[Table, str]:
    """A table, and the name of its column of inputs."""
    if isinstance(column, str):
        return Table(source, [column]), column
    names, plain = input_names(model, column), source.format is None and source.path.suffix.lower() == ".txt"
    try:
        return (table := Table(source, any_of=names)), table.found
    except (MissingColumn, BrokenRecord) as error:
        if not plain and isinstance(error, BrokenRecord):
            raise
    if not plain:
        raise ReliefbenchError(
            f"{source} has no column {' or '.join(map(quoted, names))}. Name the right one with --text."
        )
    log.info("Reading each line as one %s. For a table, name its column with --text.", model.task_.input)
    return table_of(replace(source, format="lines"), model, "text")


def _folder(source: Source, kind: str) -> Inbox:
    if kind != "image":
        raise ReliefbenchError(f"{source} is a folder, and this model reads text. Name a file.")
    if not (files := [file.as_posix() for file in files_under(source.path, images.SUFFIXES)]):
        raise ReliefbenchError(f"{source} holds no image ({', '.join(sorted(images.SUFFIXES))}).")
    size = CHUNK_ROWS[kind]
    batches = (files[start : start + size] for start in range(0, len(files), size))
    # A file's name need not be UTF-8, and a cell must be.
    chunks = (([[os.fsencode(file).decode(errors="replace") for file in some]], some) for some in batches)
    return Inbox(source, ["image"], "image", [], chunks)
