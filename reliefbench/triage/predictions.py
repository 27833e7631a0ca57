"""Labelling new messages or images with a saved model."""

import sys
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from reliefbench import parallel
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.store.files import replacing
from reliefbench.tables.sources import Source
from reliefbench.tables.writers import write_delimited, writer_for
from reliefbench.triage.answers import Question
from reliefbench.triage.inbox import CHUNK_ROWS, Inbox, ModelOrPath, opened, reading
from reliefbench.triage.outputs import require_dispensable, require_other
from reliefbench.triage.tally import Tally


def predict(
    model: ModelOrPath,
    inputs: Iterable[str],
    *,
    recall: float | None = None,
    explain: bool = False,
    labels: Sequence[str] = (),
) -> pd.DataFrame:
    """`predicted_<target>` and `score_<label>` columns for texts, or for the paths of images.

    `recall` sets cut-offs that find that share of each label's messages, and `explain` adds the words that
    weighed most. `labels` limits both to those labels or classes.
    """
    return Question(opened(model), recall, explain, labels)(inputs).table


def predict_file(
    model: ModelOrPath,
    source: str | Path,
    output: str | Path | None = None,
    *,
    column: str | Sequence[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    format: str | None = None,
    recall: float | None = None,
    explain: bool = False,
    labels: Sequence[str] = (),
    sort: bool = False,
    force: bool = False,
) -> int:
    """Label a table, standard input (`-`) or a folder of images, and return the number of rows.

    `column` names the column of texts or image paths; a list adds to the usual names that are tried.
    The output is the input's rows and columns and then those of `predict`. With none, it is printed as CSV.
    `sort` puts the rows with the highest score first. `force` replaces even a file that holds other data.
    """
    question = Question(model := opened(model), recall, explain, labels)
    if output:
        require_other(Path(output), [Path(source)])
    with ExitStack() as stack:
        inbox = stack.enter_context(reading(Source(Path(source), encoding, sheet, format), model, column))
        added = list(question([]).table)
        if taken := [name for name in added if name in inbox.header]:
            raise ReliefbenchError(
                f"{inbox.source} has a column {quoted(taken[0])} already. Rename it, or take it out."
            )
        write = writer_for(Path(output), inbox.types) if output else write_delimited
        if output and not force:
            require_dispensable(Path(output), model, inbox.column)
        draft = stack.enter_context(replacing(Path(output))) if output else None
        file = stack.enter_context(draft.open("wb")) if draft else sys.stdout.buffer
        tally = Tally(question)
        chunks = stack.enter_context(closing(_chunks(question, inbox, tally)))
        write(file, [*inbox.header, *added], _sorted(chunks) if sort else (chunk for chunk, _ in chunks))
    tally.report(output)
    return tally.rows


def _chunks(question: Question, inbox: Inbox, tally: Tally) -> Generator[tuple[list[Any], np.ndarray]]:
    """The output's columns with the rows' priorities, and at least once, so that a header is written."""
    waiting: deque[list[list[Any]]] = deque()

    def batches() -> Iterator[list[str]]:
        for cells, inputs in chain([next(inbox.chunks, ([[]] * len(inbox.header), []))], inbox.chunks):
            waiting.append(cells)
            yield inputs

    with tqdm(desc="labelling", unit=" rows", delay=1) as bar:
        for answers in parallel.stream(question, batches()):
            tally.add(answers)
            columns = (column for _, column in answers.table.round(4).items())
            added = [one.tolist() if one.dtype == "str" else np.asarray(one) for one in columns]
            yield [*waiting.popleft(), *added], answers.priority
            bar.update(len(answers.table))


def _sorted(chunks: Iterable[tuple[list[Any], np.ndarray]]) -> Iterator[list[Any]]:
    pieces, priorities = zip(*chunks, strict=True)
    order = np.argsort(-np.concatenate(priorities), kind="stable")
    columns = [
        np.concatenate(parts) if isinstance(parts[0], np.ndarray) else list(chain(*parts))
        for parts in zip(*pieces, strict=True)
    ]
    for rows in np.array_split(order, len(order) // CHUNK_ROWS["text"] + 1):
        yield [one[rows] if isinstance(one, np.ndarray) else [one[i] for i in rows] for one in columns]
