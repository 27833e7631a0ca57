"""`predict`: labelling new messages or images with a saved model, and writing them out."""

import sys
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from reliefbench import parallel
from reliefbench.config.networks import ONNX_KINDS
from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.models.card import card_of
from reliefbench.tables.cells import folded
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.tables.sources import Source
from reliefbench.tables.writers import Cells, Chunk, Layout, Writer, write_delimited, writer_for
from reliefbench.triage.answers import CUT_OFF, Predictor, highest_first, require_text
from reliefbench.triage.first_model import NOT_SCORED, is_unscored
from reliefbench.triage.inbox import CHUNK_ROWS, Inbox, ModelOrPath, Rows, opened, reading
from reliefbench.triage.redaction import CAUTION, redacted
from reliefbench.triage.tally import Tally

DECIMALS = 4


class _LabelledRows(NamedTuple):
    columns: Chunk
    priority: np.ndarray


def predict(
    model: ModelOrPath,
    inputs: Iterable[str],
    *,
    recall: float | None = None,
    explain: bool = False,
    labels: Sequence[str] = (),
) -> pd.DataFrame:
    """Label some texts, or the images at some paths.

    Parameters
    ----------
    model : A model, or the path of its .zip file.
    inputs : The texts or the paths.
    recall : The share of each label's messages to find, such as 0.9. It sets a cut-off for each label.
    explain : Whether to add the column `explanation`, with the words or the description behind each answer.
    labels : The labels or classes that `recall` and `explain` apply to. Default: all.

    Returns
    -------
    A row for each input, with the columns `predicted_<target>` and `score_<label>`.

    Examples
    --------
    >>> predict("today.zip", ["We need water"])["predicted_water"].tolist()  # doctest: +SKIP
    [1]
    """
    predictor = Predictor(opened(model), recall, explain, labels)
    return predictor(inputs).table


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
    redact: bool = False,
    keep: Sequence[str] = (),
    force: bool = False,
) -> int:
    """Label an inbox, and write its rows and columns followed by the columns of `predict`.

    Parameters
    ----------
    model : A model, or the path of its .zip file.
    source : A table, a folder of images, or `-` for standard input.
    output : A .csv, .tsv, .xlsx, .jsonl or .parquet file. Without it, CSV is printed.
    column : The column of texts or of image paths. Of several, each row's first filled one is read.
    encoding, sheet, format : How to read `source`, as the command's options of those names say.
    recall, explain, labels : As in `predict`.
    sort : Whether to put first the rows with the highest score for any of `labels`. A codebook's priorities
        come before the scores.
    redact : Whether to write a copy for sharing, with only the messages and the columns to `keep`, and with
        phone numbers, e-mail addresses and handles masked. Names cannot be found.
    keep : The further columns of such a copy.
    force : Whether to replace an output that someone else wrote or changed.

    Returns
    -------
    The number of rows.

    Examples
    --------
    >>> predict_file("today.zip", "inbox.csv", "sorted.xlsx", sort=True, labels=["water"])  # doctest: +SKIP
    2000
    """
    predictor = Predictor(opened(model), recall, explain, labels)
    if keep and not redact:
        raise ReliefbenchError("--keep names the columns of a copy for sharing. Add --redact.")
    if redact and explain:
        raise ReliefbenchError("--explain could show pieces of what --redact masks. Leave out one of them.")
    if redact:
        require_text(predictor.model, "--redact")
    if sort:
        predictor.require_order()
    if output:
        require_replaceable(Path(output), inputs=[Path(source)], force=force)
    tally = Tally(predictor)
    with reading(Source(Path(source), encoding, sheet, format), predictor.model, column) as inbox:
        if redact:
            inbox = redacted(inbox, keep)
        if output:
            write = writer_for(Path(output), inbox.types, _layout(inbox))
            with writing_output(Path(output), force=force) as draft, draft.open("wb") as file:
                _write_labelled(file, write, inbox, tally, sort)
        else:
            _write_labelled(sys.stdout.buffer, write_delimited, inbox, tally, sort)
    tally.report(output)
    if is_unscored(card_of(predictor.model)):
        log.info("%s A message with no label may still be urgent.", NOT_SCORED)
    if redact:
        log.info("%s", CAUTION)
    return tally.rows


def _layout(inbox: Inbox) -> Layout:
    input_columns = set(map(folded, inbox.input_columns))
    return Layout([position for position, name in enumerate(inbox.header) if folded(name) in input_columns])


def _write_labelled(file: IO[bytes], write: Writer, inbox: Inbox, tally: Tally, sort: bool) -> None:
    added = [*tally.predictor([]).table, *_cut_off_columns(tally.predictor)]
    for name in added:
        if name in inbox.header:
            raise ReliefbenchError(
                f"{inbox.source} already has a column {quoted(name)}, which predict adds. "
                "Give it the original inbox, or rename that column."
            )
    with closing(_labelled(inbox, tally)) as labelled:
        chunks = _sorted(list(labelled)) if sort else (rows.columns for rows in labelled)
        write(file, [*inbox.header, *added], chunks)


def _cut_off_columns(predictor: Predictor) -> dict[str, float]:
    """The cut-offs that yes/no answers follow, without which `adapt` would take them for corrections."""
    task = predictor.model.task_
    if task.multiclass:
        return {}
    cuts = predictor.cuts.items()
    scores = {task.columns[column]: cut.score for column, cut in cuts if cut.score is not None}
    return {CUT_OFF + name: min(score, predictor.model.threshold_) for name, score in scores.items()}


def _labelled(inbox: Inbox, tally: Tally) -> Generator[_LabelledRows]:
    """The output's rows, a chunk at a time. An empty inbox gives one too, so that a header is written."""
    no_rows = Rows([[] for _ in inbox.header], [])
    waiting: deque[Rows] = deque()  # other cores get only the texts, and read a little ahead
    empty_messages = 0

    def batches() -> Iterator[list[str]]:
        for rows in chain([next(inbox.chunks, no_rows)], inbox.chunks):
            waiting.append(rows)
            yield rows.inputs

    # An encoder uses every core by itself, and a copy of it in each process would take too much memory.
    apply = map if tally.predictor.model.encoder_name in ONNX_KINDS else parallel.stream
    with tqdm(desc="labelling", unit=" rows", delay=1, disable=None) as progress:
        for answers in apply(tally.predictor, batches()):
            tally.add(answers)
            rows = waiting.popleft()
            empty_messages += sum(not text.strip() for text in rows.inputs)
            columns: list[Cells] = list(rows.columns)
            for _, values in answers.table.round(DECIMALS).items():
                columns.append(values.tolist() if values.dtype == "str" else np.asarray(values))
            for cut_off in _cut_off_columns(tally.predictor).values():
                columns.append(np.full(len(rows.inputs), round(cut_off, DECIMALS)))
            yield _LabelledRows(columns, answers.priority)
            progress.update(len(answers.table))
    if empty_messages:
        log.warning(
            "warning: %s row(s) have nothing under %s, so their labels mean nothing. If their messages are "
            "in another column, name both columns with a --text for each.",
            f"{empty_messages:,}",
            " or ".join(map(quoted, inbox.input_columns)),
        )


def _sorted(chunks: Sequence[_LabelledRows]) -> Iterator[Chunk]:
    order = highest_first(np.concatenate([rows.priority for rows in chunks]))
    pieces_of_columns = zip(*(rows.columns for rows in chunks), strict=True)
    columns = [_joined(pieces) for pieces in pieces_of_columns]
    for positions in np.array_split(order, len(order) // CHUNK_ROWS["text"] + 1):
        yield [_taken(cells, positions) for cells in columns]


def _joined(pieces: Sequence[Cells]) -> Cells:
    if isinstance(pieces[0], np.ndarray):
        return np.concatenate(pieces)
    return list(chain.from_iterable(pieces))


def _taken(cells: Cells, positions: np.ndarray) -> Cells:
    if isinstance(cells, np.ndarray):
        return cells[positions]
    return [cells[position] for position in positions]
