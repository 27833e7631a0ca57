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
from reliefbench.tables.chats import ATTACHMENT
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.tables.sources import Source
from reliefbench.tables.writers import Cells, Chunk, Layout, Writer, write_delimited, writer_for
from reliefbench.triage.answers import CUT_OFF, PREDICTED, URGENCY_COLUMNS, Predictor, require_text
from reliefbench.triage.first_model import is_unscored, what_is_known
from reliefbench.triage.inbox import CHUNK_ROWS, Inbox, ModelOrPath, Rows, opened, reading
from reliefbench.triage.redaction import CAUTION, redacted
from reliefbench.triage.tally import Tally

DECIMALS = 4
_ABOUT = "about_this_copy"


class _LabelledRows(NamedTuple):
    columns: Chunk
    priority: np.ndarray
    may_be_sensitive: np.ndarray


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
    explain : Whether to add the column `explanation`, with the words or the example behind each answer.
    labels : The labels or classes that `recall` and `explain` apply to. Default: all.

    Returns
    -------
    A row for each input, with the columns `predicted_<target>` and `score_<label>`. A codebook's model adds
    `urgency_score`, `possible_threat_to_life` and `not_understood`.

    Examples
    --------
    >>> model = reliefbench.start("needs", words_only=True)
    >>> predict(model, ["We need water"])["predicted_water"].tolist()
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
    sort : Whether to put the most urgent rows first or, with `labels`, those likeliest to have one of them.
    redact : Whether to write a copy for sharing, with only the messages and the columns to `keep`, and with
        long numbers, links and addresses masked. Names cannot be found. It leaves out the messages that may
        have a sensitive label.
    keep : The further columns of such a copy.
    force : Whether to replace an output that someone else wrote or changed.

    Returns
    -------
    The number of rows.

    Examples
    --------
    >>> pd.DataFrame({"text": ["Thank you", "We need water"]}).to_csv("inbox.csv")
    >>> predict_file(reliefbench.start("needs", words_only=True), "inbox.csv", "sorted.xlsx", sort=True)
    2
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
                _write_labelled(file, write, inbox, tally, sort, redact)
        else:
            _write_labelled(sys.stdout.buffer, write_delimited, inbox, tally, sort, redact)
    tally.report(output)
    if is_unscored(card_of(predictor.model)):
        log.info("%s A message with no label may still be urgent.", what_is_known(predictor.entries))
    if redact:
        log.info("%s", CAUTION)
    return tally.rows


def _layout(inbox: Inbox) -> Layout:
    input_columns = set(map(folded, inbox.input_columns))
    return Layout([position for position, name in enumerate(inbox.header) if folded(name) in input_columns])


def _write_labelled(
    file: IO[bytes], write: Writer, inbox: Inbox, tally: Tally, sort: bool, redact: bool
) -> None:
    added = [*tally.predictor([]).table, *_cut_off_columns(tally.predictor)]
    # A desk's export has these columns too.
    added = [PREDICTED + name if name in URGENCY_COLUMNS and name in inbox.header else name for name in added]
    for name in added:
        if name in inbox.header:
            raise ReliefbenchError(
                f"{inbox.source} already has a column {quoted(name)}, which predict adds. "
                "Give it the original inbox, or rename that column."
            )
    header = [*inbox.header, *added]
    with closing(_labelled(inbox, tally)) as labelled:
        holds_back = redact and any(code.sensitive for code in tally.predictor.entries)
        if not sort and not holds_back:
            write(file, header, (rows.columns for rows in labelled))
            return
        chunks, priorities, may_be_sensitive = zip(*labelled, strict=True)
    columns = [_joined(pieces) for pieces in zip(*chunks, strict=True)]
    order = np.argsort(-np.concatenate(priorities), kind="stable") if sort else np.arange(tally.rows)
    is_left_out = np.concatenate(may_be_sensitive) & holds_back
    order = order[~is_left_out[order]]
    if is_left_out.any():
        note = f"Messages left out because they have or may have a sensitive label: {is_left_out.sum():,}."
        log.info("%s", note)
        header.append(_ABOUT)
        first_row = order[0] if len(order) else None
        columns.append([note if row == first_row else "" for row in range(tally.rows)])
    parts = np.array_split(order, len(order) // CHUNK_ROWS["text"] + 1)
    write(file, header, ([_taken(cells, positions) for cells in columns] for positions in parts))


def _cut_off_columns(predictor: Predictor) -> dict[str, float]:
    """The cut-offs that yes/no answers follow, without which `adapt` would take them for corrections."""
    task = predictor.model.task_
    if task.multiclass:
        return {}
    cuts = predictor.cuts.items()
    return {CUT_OFF + task.columns[column]: cut.score for column, cut in cuts if cut.score is not None}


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
            yield _LabelledRows(columns, answers.priority, answers.may_be_sensitive)
            progress.update(len(answers.table))
    if empty_messages and ATTACHMENT not in inbox.header:
        log.warning(
            "warning: %s row(s) have nothing under %s, so their labels mean nothing. If their messages are "
            "in another column, name both columns with a --text for each.",
            f"{empty_messages:,}",
            " or ".join(map(quoted, inbox.input_columns)),
        )


def _joined(pieces: Sequence[Cells]) -> Cells:
    if isinstance(pieces[0], np.ndarray):
        return np.concatenate(pieces)
    return list(chain.from_iterable(pieces))


def _taken(cells: Cells, positions: np.ndarray) -> Cells:
    if isinstance(cells, np.ndarray):
        return cells[positions]
    return [cells[position] for position in positions]
