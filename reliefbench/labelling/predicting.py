"""Labelling new messages or images with a saved model."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from reliefbench.datasets import images
from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.models.classifier import Classifier, as_inputs
from reliefbench.models.saving import load_model
from reliefbench.store.files import replacing
from reliefbench.tables.formats import BrokenRecord, Source
from reliefbench.tables.reading import MissingColumn, Table
from reliefbench.tables.writing import write_delimited, writer_for

CHUNK_ROWS = {"text": 20_000, "image": 512}
_USUAL_COLUMNS = {"text": ("text", "message"), "image": ("image", "image_path", "path")}
# Each row's cells, and its text or the path of its image.
Rows = Iterator[tuple[list[Any], str]]


def predict(model: Classifier | str | Path, inputs: Iterable[str]) -> pd.DataFrame:
    """`predicted_<target>` and `score_<label>` columns for texts, or for the paths of images."""
    model = model if isinstance(model, Classifier) else load_model(model)
    codes, scores = model.label(as_inputs(inputs))
    scored = pd.DataFrame(scores, columns=model.task_.columns).add_prefix("score_")
    return pd.concat([model.task_.decode(codes).add_prefix("predicted_"), scored], axis=1)


def predict_file(
    model: Classifier | str | Path,
    source: str | Path,
    output: str | Path | None = None,
    *,
    column: str | Sequence[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    format: str | None = None,
) -> int:
    """Label a table, standard input (`-`) or a folder of images, and return the number of rows.

    `column` names the column of texts or image paths; a list adds to the usual names that are tried.
    The output is the input's rows and columns and then those of `predict`. With none, it is printed as CSV.
    """
    model = model if isinstance(model, Classifier) else load_model(model)
    path, kind = Path(source), model.task_.input
    if output and Path(output).exists() and path.exists() and path.samefile(output):
        raise ReliefbenchError(f"{output} is the input, and would be overwritten. Name another --output.")
    with ExitStack() as stack:
        given, folder = Source(path, encoding, sheet, format), path.parent
        if str(source) == "-":  # finding the header reads the first rows more than once
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input.txt")
            with copy.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
            given = replace(given, path=copy, shown_as="standard input")
        header, rows = _folder(path, kind) if path.is_dir() else _table(given, column, kind, folder)
        added = list(predict(model, []))
        if taken := [name for name in added if name in header]:
            raise ReliefbenchError(
                f"{given} has a column {quoted(taken[0])} already. Rename it, or take it out."
            )
        write = writer_for(Path(output), _types(given)) if output else write_delimited
        draft = (
            stack.enter_context(stack.enter_context(replacing(Path(output))).open("wb"))
            if output
            else sys.stdout.buffer
        )
        bar = stack.enter_context(tqdm(desc="labelling", unit=" rows", delay=1))
        write(draft, [*header, *added], _chunks(model, rows, len(header), bar))
        return int(bar.n)


def _chunks(model: Classifier, rows: Rows, width: int, bar: tqdm) -> Iterator[list[Any]]:
    """At least one chunk, so that a table of no rows still gets its header."""
    size = CHUNK_ROWS[model.task_.input]
    while True:
        some = list(islice(rows, size))
        if some or not bar.n:
            answers = predict(model, [given for _, given in some]).round(4)
            columns = [a.tolist() if a.dtype == "str" else np.asarray(a) for _, a in answers.items()]
            yield [*([cells[i] for cells, _ in some] for i in range(width)), *columns]
            bar.update(len(some))
        if len(some) < size:
            return


def _folder(folder: Path, kind: str) -> tuple[list[str], Rows]:
    if kind != "image":
        raise ReliefbenchError(f"{folder} is a folder, and this model reads text. Name a file.")
    files = sorted(f for f in folder.rglob("[!.]*") if f.suffix.lower() in images.SUFFIXES and f.is_file())
    if not files:
        raise ReliefbenchError(f"{folder} holds no image ({', '.join(sorted(images.SUFFIXES))}).")
    return ["image"], (([file.as_posix()], str(file)) for file in files)


def _table(source: Source, column: str | Sequence[str], kind: str, folder: Path) -> tuple[list[str], Rows]:
    table, position = _with_column(source, column, kind)

    def rows() -> Rows:
        for number, cells in table.rows():
            text = table.text(number, cells, position)
            yield cells, text if kind == "text" else str(folder / text.strip().replace("\\", "/"))

    return table.header, rows()


def _with_column(source: Source, column: str | Sequence[str], kind: str) -> tuple[Table, int]:
    if isinstance(column, str):
        return (table := Table(source, [column])), table.position(column)
    names = list(dict.fromkeys([*column, *_USUAL_COLUMNS[kind]]))
    for name in names:
        with suppress(MissingColumn, *([BrokenRecord] if source.path.suffix == ".txt" else [])):
            return _with_column(source, name, kind)
    if source.format is None and source.path.suffix.lower() == ".txt":
        log.info("Reading each line as one %s. For a table, name its column with --text.", kind)
        return _with_column(replace(source, format="lines"), "text", kind)
    raise ReliefbenchError(
        f"{source} has no column {' or '.join(map(quoted, names))}. Name the right one with --text."
    )


def _types(source: Source) -> list[Any]:
    if source.path.is_dir() or source.kind != "parquet":
        return []
    import pyarrow.parquet as pq

    return list(pq.read_schema(source.path).types)
