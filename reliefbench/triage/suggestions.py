"""`suggest`: the sheet on which people label the messages that are most worth it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.tables.cells import is_unsure, name_key, yes_no
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.tables.sources import Source
from reliefbench.tables.writers import Layout, writer_for
from reliefbench.tasks import Task
from reliefbench.triage.answers import require_text
from reliefbench.triage.inbox import Inbox, ModelOrPath, opened, reading
from reliefbench.triage.selection import choose
from reliefbench.triage.sheets import AT_RANDOM, MOST_LABELS, PICK_NUMBER, PICKED, UNCERTAIN, labelled_texts
from reliefbench.triage.ticks import NONE_OF_THESE


def suggest(
    model: ModelOrPath,
    source: str | Path,
    output: str | Path,
    *,
    count: int = 50,
    labelled: Sequence[str | Path] = (),
    seed: int = 42,
    column: str | Sequence[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    format: str | None = None,
    force: bool = False,
) -> int:
    """Write a sheet of the inbox's rows that are most worth labelling.

    Parameters
    ----------
    model : A model that reads text, or the path of its .zip file.
    source : The inbox: a table, or `-` for standard input.
    output : The sheet to write, usually an .xlsx or .csv file.
    count : The number of rows that are wanted.
    labelled : Earlier sheets, whose labelled messages are not suggested again.
    seed : The seed for the rows that are drawn at random.
    column, encoding, sheet, format, force : As in `predict_file`.

    Returns
    -------
    The number of rows written, which is below `count` if the inbox has too few new messages.

    Examples
    --------
    >>> suggest("past.zip", "inbox.csv", "sheet.xlsx", count=50)  # doctest: +SKIP
    50
    """
    model = opened(model)
    output = Path(output)
    require_text(model, "suggest")
    if not 1 <= count <= MOST_LABELS:
        raise ReliefbenchError(f"--count is a number of rows from 1 to {MOST_LABELS:,}. Found {count}.")
    writer_for(output)  # which refuses an unknown suffix before the work
    require_replaceable(output, inputs=[Path(source), *map(Path, labelled)], force=force)

    with reading(Source(Path(source), encoding, sheet, format), model, column) as inbox:
        columns, texts = _read_whole(inbox)
    done = list(texts[_labelled_rows(model, inbox.header, columns)])
    for path in labelled:
        done += labelled_texts(model, Source(Path(path), encoding), column)
    rows, is_random = choose(model, texts, count, seed, done)
    if not len(rows):
        raise ReliefbenchError(
            f"{inbox.source} has no new message: each row is empty, has a label, or has been learnt from."
        )

    new_sheet = _Sheet(inbox.header, [[cells[row] for row in rows] for cells in columns])
    layout = new_sheet.prepare(model.task_, inbox, texts[rows], is_random)
    with writing_output(output, force=force) as draft, draft.open("wb") as file:
        writer_for(output, layout=layout)(file, new_sheet.header, [new_sheet.columns])

    log.info(
        "Wrote %s of the %s messages to %s, %s of them drawn at random.",
        f"{len(rows):,}",
        f"{len(texts):,}",
        output,
        f"{is_random.sum():,}",
    )
    if len(rows) < count:
        log.info("The other messages are empty, are copies of these, or have a label already.")
    log.info("%s", _instructions(model.task_))
    return len(rows)


class _Sheet:
    """The chosen rows of an inbox, and the columns that are added for people to fill in."""

    def __init__(self, header: Sequence[str], columns: list[list[Any]]) -> None:
        self.header = list(header)
        self.columns = columns

    def prepare(self, task: Task, inbox: Inbox, texts: np.ndarray, is_random: np.ndarray) -> Layout:
        wrapped = []
        for name in inbox.input_columns:
            if name_key(name) in map(name_key, task.targets):
                raise ReliefbenchError(
                    f"{inbox.source}: the column of messages, {quoted(name)}, has the name of one of the "
                    "model's labels. Rename it."
                )
            if not self._positions(name):  # it lies inside a column of records
                self._set(name, list(texts))
            wrapped += self._positions(name)

        choices = {}
        for target in task.targets:
            choices[self._set(target, [None] * len(texts))] = task.classes.get(target, ["yes", "no"])
        if _offers_none_of_these(task):
            choices[self._set(NONE_OF_THESE, [None] * len(texts))] = ["yes", "no"]
        self._set(PICKED, [AT_RANDOM if drawn else UNCERTAIN for drawn in is_random])
        self._set(PICK_NUMBER, list(range(1, len(texts) + 1)))
        return Layout(wrapped, choices)

    def _positions(self, name: str) -> list[int]:
        return [position for position, other in enumerate(self.header) if name_key(other) == name_key(name)]

    def _set(self, name: str, cells: list[Any]) -> int:
        """Fill a column and return its position. A half-labelled inbox has the column already."""
        if not self._positions(name):
            self.header.append(name)
            self.columns.append([])
        position = self._positions(name)[0]
        self.columns[position] = cells
        return position


def _offers_none_of_these(task: Task) -> bool:
    """With a single label, a plain "no" says the same."""
    return not task.multiclass and len(task.targets) > 1


def _instructions(task: Task) -> str:
    if task.multiclass:
        filling_in = f"In each row, choose a class under {', '.join(task.targets)}, or type a new one."
    elif _offers_none_of_these(task):
        filling_in = f"In each row, put yes under every label that applies, or else under {NONE_OF_THESE}."
    else:
        filling_in = f"In each row, put yes or no under {task.targets[0]}."
    return (
        f"{filling_in}\nWork from the top down, and skip no row, even if it is hard or not urgent. "
        "Then give the sheet to `reliefbench adapt`."
    )


def _read_whole(inbox: Inbox) -> tuple[list[list[Any]], np.ndarray]:
    columns: list[list[Any]] = [[] for _ in inbox.header]
    texts: list[str] = []
    for rows in inbox.chunks:
        texts += rows.inputs
        for cells, more in zip(columns, rows.columns, strict=True):
            cells += more
    return columns, as_inputs(texts)


def _labelled_rows(model: Classifier, header: Sequence[str], columns: Sequence[list[Any]]) -> list[int]:
    """The rows of an inbox that have a label of their own."""
    label_columns = set(map(name_key, [*model.task_.targets, *card_of(model).label_columns]))
    classes = {name_key(name) for names in model.task_.classes.values() for name in names}
    rows: set[int] = set()
    for name, cells in zip(header, columns, strict=True):
        if name_key(name) in label_columns:
            rows.update(
                row for row, cell in enumerate(cells) if not is_unsure(cell) or name_key(cell) in classes
            )
        elif name_key(name) == name_key(NONE_OF_THESE):
            rows.update(row for row, cell in enumerate(cells) if yes_no(cell))
    return sorted(rows)
