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
from reliefbench.triage import photos
from reliefbench.triage.estimates import FEWEST_ROWS
from reliefbench.triage.further_columns import are_ticks, words_in
from reliefbench.triage.inbox import Inbox, ModelOrPath, expected_columns, opened, reading
from reliefbench.triage.labelled_examples import AT_RANDOM, MOST_LABELS, PICKED, UNCERTAIN
from reliefbench.triage.selection import choose
from reliefbench.triage.sheets import PICK_NUMBER, labelled_texts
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
    model : A model, or the path of its .zip file.
    source : The inbox: a table, a folder of photos, or `-` for standard input.
    output : The sheet to write, usually an .xlsx or .csv file. Only a workbook shows photos.
    count : The number of rows that are wanted.
    labelled : Earlier sheets, whose labelled messages are not suggested again.
    seed : The seed for the rows that are drawn at random.
    column, encoding, sheet, format, force : As in `predict_file`.

    Returns
    -------
    The number of rows written, which is below `count` if the inbox has too few new messages.

    Examples
    --------
    >>> model = reliefbench.start("needs", words_only=True)
    >>> pd.DataFrame({"text": ["We need water", "Thank you", "The road is open"]}).to_csv("inbox.csv")
    >>> suggest(model, "inbox.csv", "sheet.xlsx", count=2)
    2
    """
    model = opened(model)
    output = Path(output)
    item = "message" if model.task_.input == "text" else "photo"
    if not 1 <= count <= MOST_LABELS:
        raise ReliefbenchError(f"--count is a number of rows from 1 to {MOST_LABELS:,}. Found {count}.")
    writer_for(output)  # which refuses an unknown suffix before the work
    require_replaceable(output, inputs=[Path(source), *map(Path, labelled)], force=force)

    with reading(Source(Path(source), encoding, sheet, format), model, column) as inbox:
        _require_distinct_names(model.task_, inbox)
        columns, texts = _read_whole(inbox)
    done = list(texts[_labelled_rows(model, inbox.header, columns)])
    done += labelled_texts(model, [Source(Path(path), encoding) for path in labelled], column)
    rows, is_random = choose(model, texts, count, seed, done)
    if not len(rows):
        raise ReliefbenchError(
            f"{inbox.source} has no new {item}: each row is empty, has a label, or has been learnt from."
        )

    new_sheet = _Sheet(inbox.header, [[cells[row] for row in rows] for cells in columns])
    if item == "photo":
        new_sheet.add_photos(inbox, texts[rows], output)
    else:
        new_sheet.add_messages(inbox, texts[rows], expected_columns(model))
    new_sheet.add_answers(model.task_, is_random)
    with writing_output(output, force=force) as draft, draft.open("wb") as file:
        writer_for(output, layout=new_sheet.layout(inbox))(file, new_sheet.header, [new_sheet.columns])

    log.info(
        "Wrote %s of the %s %ss to %s, %s of them drawn at random.",
        f"{len(rows):,}",
        f"{len(texts):,}",
        item,
        output,
        f"{is_random.sum():,}",
    )
    if len(rows) < count:
        log.info("The other %ss are empty, are copies of these, or have a label already.", item)
    elif is_random.sum() < FEWEST_ROWS and not labelled and not card_of(model).adaptations:
        log.info("To learn how good the model is, label %d rows or more.", 3 * FEWEST_ROWS)
    if item == "photo" and not new_sheet.thumbnails:
        log.info("To see the photos in the sheet, name an --output that ends in .xlsx.")
    log.info("%s", _instructions(model.task_))
    return len(rows)


class _Sheet:
    """The chosen rows of an inbox, and after them the columns that are added for people to fill in."""

    def __init__(self, header: Sequence[str], columns: list[list[Any]]) -> None:
        self.header = list(header)
        self.columns = columns
        self.wrapped: list[str] = []
        self.choices: dict[str, Sequence[str]] = {}
        self.thumbnails: list[bytes] = []

    def add_messages(self, inbox: Inbox, texts: np.ndarray, expected: list[str]) -> None:
        """Messages under an unusual name are repeated under an expected one, so `adapt` needs no `--text`."""
        for name in inbox.input_columns:
            if not self._positions(name):  # it lies inside a column of records
                self._append(name, list(texts))
        if not set(map(name_key, inbox.input_columns)) <= set(map(name_key, expected)):
            self._append(expected[0], list(texts))
            self.wrapped.append(expected[0])

    def add_photos(self, inbox: Inbox, paths: np.ndarray, output: Path) -> None:
        """The paths start from the sheet's folder. The full ones serve if it comes back to another."""
        self._append(photos.FULL_PATH, [photos.cell_of_path(path) for path in paths])
        for name in inbox.input_columns:
            self._append(name, [photos.cell_of_path(path, output.parent) for path in paths])
        if output.suffix.lower() == ".xlsx":
            self._append(photos.THUMBNAIL, [None] * len(paths))
            self.thumbnails = [photos.thumbnail(path) for path in paths]

    def add_answers(self, task: Task, is_random: np.ndarray) -> None:
        self.choices = {target: task.classes.get(target, ["yes", "no"]) for target in task.targets}
        if _offers_none_of_these(task):
            self.choices[NONE_OF_THESE] = ["yes", "no"]
        for name in self.choices:
            self._append(name, [None] * len(is_random))
        self._append(PICKED, [AT_RANDOM if drawn else UNCERTAIN for drawn in is_random])
        self._append(PICK_NUMBER, list(range(1, len(is_random) + 1)))

    def layout(self, inbox: Inbox) -> Layout:
        names = [*inbox.input_columns, *self.wrapped]
        wrapped = [position for name in names for position in self._positions(name)]
        choices = {self._positions(name)[-1]: words for name, words in self.choices.items()}
        if not self.thumbnails:
            return Layout(wrapped, choices)
        return Layout(wrapped, choices, pictures={self._positions(photos.THUMBNAIL)[-1]: self.thumbnails})

    def _positions(self, name: str) -> list[int]:
        return [position for position, other in enumerate(self.header) if name_key(other) == name_key(name)]

    def _append(self, name: str, cells: list[Any]) -> None:
        """Make this the last column. A half-labelled inbox has one of that name already, which goes."""
        for position in reversed(self._positions(name)):
            del self.header[position]
            del self.columns[position]
        self.header.append(name)
        self.columns.append(cells)


def _require_distinct_names(task: Task, inbox: Inbox) -> None:
    for name in inbox.input_columns:
        if name_key(name) in map(name_key, task.targets):
            raise ReliefbenchError(
                f"{inbox.source}: the column of messages, {quoted(name)}, has the name of one of the "
                "model's labels. Rename it."
            )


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
    if not task.multiclass:
        filling_in += " For a new label, add a column at the right."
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
    yes_no_labels = set(map(name_key, model.task_.targets)) - set(map(name_key, model.task_.classes))
    rows: set[int] = set()
    for name, cells in zip(header, columns, strict=True):
        # An inbox's "Shelter" with the names of sites shares a yes/no label's name, and is no label.
        is_namesake = name_key(name) in yes_no_labels and not are_ticks(words_in(cells), name)
        if name_key(name) in label_columns and not is_namesake:
            rows.update(
                row for row, cell in enumerate(cells) if not is_unsure(cell) or name_key(cell) in classes
            )
        elif name_key(name) == name_key(NONE_OF_THESE):
            rows.update(row for row, cell in enumerate(cells) if yes_no(cell))
    return sorted(rows)
