"""Reading the sheets that people have labelled, and merging them into one set of training examples."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.tables.cells import folded, tidy, unguarded
from reliefbench.tables.columns import read_columns
from reliefbench.tables.folders import files_under, unpacked
from reliefbench.tables.labels import column_named, read_answers
from reliefbench.tables.reviews import review_columns
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tasks import Task
from reliefbench.triage.answers import PREDICTED
from reliefbench.triage.corrections import CHECKED, is_output_of_predict, read_corrections
from reliefbench.triage.inbox import table_of
from reliefbench.triage.labelled_examples import (
    AT_RANDOM,
    BY_A_PERSON,
    EDITED_LATER,
    MANY_SKIPS,
    MOST_LABELS,
    PICKED,
    UNCERTAIN,
    LabelledExamples,
    copy_keys,
    is_fair_sample,
)
from reliefbench.triage.new_labels import new_labels, with_new_labels
from reliefbench.triage.photos import FULL_PATH, located
from reliefbench.triage.ticks import NONE_OF_THESE, ambiguity, read_marks, with_noes
from reliefbench.triage.unread_columns import check_unread_columns

# The column that numbers the rows, so that it shows which were skipped even after sorting or deleting.
PICK_NUMBER = "pick_number"


@dataclass(frozen=True)
class _Sheet:
    """A sheet's rows that have a message, by file and row.

    `rows` has the columns `text`, `digest`, `picked_as`, `pick_number` and `is_ambiguous`, as `Ticks`
    defines it. `answers` has a column for each target.
    """

    table: Table
    rows: pd.DataFrame
    answers: pd.DataFrame

    @property
    def is_labelled(self) -> pd.Series:
        return self.answers.notna().any(axis=1)

    @property
    def order(self) -> pd.Series:
        """Each row's place as `suggest` wrote it, or its place now on a sheet that has no numbers."""
        if self.rows[PICK_NUMBER].notna().any():
            return self.rows[PICK_NUMBER]
        return pd.Series(np.arange(len(self.rows)), self.rows.index)

    def messages_by_number(self) -> dict[float, int]:
        numbered = self.rows.dropna(subset=PICK_NUMBER)
        return dict(zip(numbered[PICK_NUMBER], numbered["digest"], strict=True))


def read_sheets(
    model: Classifier, sources: Sequence[Source], column: str | Sequence[str], empty_labels: str | None
) -> LabelledExamples:
    """Read people's labels, and report everything that is wrong with them in one error.

    Parameters
    ----------
    model : The model that the labels are for.
    sources : Sheets of `suggest`, corrected outputs of `predict`, or any other tables of labelled messages.
        A folder or a zip stands for the tables in it.
    column : The column of messages, as in `predict_file`.
    empty_labels : "none" if every empty yes/no cell is a no, "skip" if none is, or None to let each sheet
        decide.
    """
    if not sources:
        raise ReliefbenchError("Name at least one sheet of labels.")
    task, sheets = _read_all(model, sources, column, empty_labels)
    task = _with_new_classes(task, [sheet.answers for sheet in sheets])
    rows = pd.concat([sheet.rows[sheet.is_labelled] for sheet in sheets])
    answers = pd.concat([sheet.answers[sheet.is_labelled] for sheet in sheets])
    if rows.empty:
        raise ReliefbenchError(
            f"{first_few(sources)}: no message has a label yet. Fill in {first_few(task.targets)}."
        )

    examples = LabelledExamples.of(model, task, rows, answers)
    if not len(examples):
        raise ReliefbenchError(
            f"{first_few(sources)}: the labellers disagree on every message. Settle some, and try again."
        )
    if len(examples) > MOST_LABELS:
        raise ReliefbenchError(
            f"{first_few(sources)}: {len(examples):,} messages are labelled, over the limit of "
            f"{MOST_LABELS:,}. With so many, train a model on them: `reliefbench add`."
        )
    for target, classes in task.classes.items():
        new_classes = classes[len(model.task_.classes[target]) :]
        if new_classes:
            log.warning("New in %s: %s", target, first_few(map(quoted, new_classes)))
    for label in task.targets[len(model.task_.targets) :]:
        log.warning(
            "New label: %s, with a yes in %s row(s). If it is not meant as a label, delete its column.",
            quoted(label),
            f"{answers[label].eq(1).sum():,}",
        )
    return examples


def labelled_texts(model: Classifier, source: Source, column: str | Sequence[str]) -> list[str]:
    """The messages that have a label on a sheet, or on the sheets in a folder or a zip."""
    texts = []
    for table_source in _tables_in([source]):
        table, names = table_of(table_source, model, column)
        task = with_new_labels(model.task_, new_labels(table, model, names))
        sheet = _read(model, task, table, names, "skip")
        texts += sheet.rows["text"][sheet.is_labelled].tolist()
    return texts


def sheet_files(paths: Iterable[Path]) -> list[Path]:
    """These files, with the tables in a folder in place of the folder."""
    files = []
    for path in paths:
        inside = files_under(path) if path.is_dir() else [path]
        if not inside:
            raise ReliefbenchError(f"{path} is a folder with no sheet in it. Name the sheets' files.")
        files += inside
    return files


def _tables_in(sources: Sequence[Source]) -> list[Source]:
    tables = []
    for source in sources:
        for file in sheet_files([source.path]):
            tables += unpacked(replace(source, path=file))
    return list(dict.fromkeys(tables))  # a sheet that is named twice gets no second vote


def _read_all(
    model: Classifier, sources: Sequence[Source], column: str | Sequence[str], empty_labels: str | None
) -> tuple[Task, list[_Sheet]]:
    """The model's task with the yes/no labels that any sheet adds, and the sheets as read for that task."""
    tables = []
    added_labels = []
    problems = []
    for source in _tables_in(sources):
        try:
            table, names = table_of(source, model, column)
            added_labels += new_labels(table, model, [*names, PICK_NUMBER])
            tables.append((table, names))
        except ReliefbenchError as error:
            problems.append(str(error))

    task = with_new_labels(model.task_, added_labels)
    sheets = []
    for table, names in tables:
        try:
            known = [*names, *card_of(model).label_columns, FULL_PATH]
            problems += check_unread_columns(table, task, known, _our_columns(model, table))
            sheets.append(_read(model, task, table, names, empty_labels))
        except ReliefbenchError as error:
            problems.append(str(error))

    # Where labellers share out the rows of one sheet, each one's copy is empty in the others' rows.
    labelled = {digest for sheet in sheets for digest in sheet.rows["digest"][sheet.is_labelled]}
    for sheet in sheets:
        is_ambiguous = sheet.rows["is_ambiguous"] & ~sheet.rows["digest"].isin(labelled)
        is_passed_over = is_ambiguous & (sheet.order < sheet.order[sheet.is_labelled].max())
        if is_ambiguous.any() and not column_named(sheet.table, NONE_OF_THESE):
            problems.append(ambiguity(sheet.table, [row for _, row in sheet.rows.index[is_ambiguous]]))
        elif is_passed_over.any():
            log.warning(
                "warning: %s: %s empty row(s) between the labelled ones are left out. If they need nothing, "
                "put yes under %s and run this again.",
                sheet.table.source,
                f"{is_passed_over.sum():,}",
                NONE_OF_THESE,
            )
        has_many_skips = not is_fair_sample(_skipped_share(sheet, sheets, labelled))
        if has_many_skips and (sheet.rows[PICKED] != BY_A_PERSON).any():
            log.warning("warning: %s: %s", sheet.table.source, MANY_SKIPS)
        if is_passed_over.any() or has_many_skips:
            sheet.rows[PICKED] = BY_A_PERSON
    if problems:
        raise ReliefbenchError("\n".join(problems))
    return task, sheets


def _may_hold_corrections(model: Classifier, table: Table) -> bool:
    """A sheet of `suggest` has predictions too if its inbox had, but people answer in its own columns."""
    return is_output_of_predict(table, model) and not column_named(table, PICKED)


def _our_columns(model: Classifier, table: Table) -> list[str]:
    names = [PICKED, PICK_NUMBER, EDITED_LATER]
    if not model.task_.multiclass:
        names.append(NONE_OF_THESE)
    if _may_hold_corrections(model, table):
        names.append(CHECKED)
    return names


def _read(
    model: Classifier, task: Task, table: Table, names: Sequence[str], empty_labels: str | None
) -> _Sheet:
    lists = card_of(model).label_columns
    is_output = _may_hold_corrections(model, table)
    has_own_labels = any(column_named(table, name) for name in [*task.targets, *lists])
    texts = [
        unguarded(text)
        for numbers, columns in table.chunks()
        for text in table.messages(numbers, columns, names)
    ]
    if task.input == "image":
        texts = _photos(table, texts)

    if is_output or column_named(table, PICKED):
        table = _without_inbox_statuses(table, task)
    is_ambiguous: pd.Series | bool = False
    picked_as: pd.Series | str = BY_A_PERSON
    if is_output and not has_own_labels:
        answers = read_corrections(table, model, task, texts)
    else:
        answers, needs_nothing = _own_answers(table, task, lists)
        if not task.multiclass:
            ticks = with_noes(table, task, answers, needs_nothing, empty_labels, lists)
            answers = ticks.answers
            is_ambiguous = ticks.is_ambiguous
        picked_as = _picked_as(table, answers)
        if is_output:
            answers = answers.fillna(read_corrections(table, model, task, texts))

    if task.input == "image":
        texts = _without_lost_photos(table, texts, answers)
    rows = pd.DataFrame({"text": texts, "digest": copy_keys(model, texts)}, index=answers.index)
    rows = rows.assign(picked_as=picked_as, pick_number=_pick_numbers(table), is_ambiguous=is_ambiguous)
    rows[EDITED_LATER] = ""
    if table.has(EDITED_LATER):
        rows[EDITED_LATER] = read_columns([table], [EDITED_LATER])[EDITED_LATER].each(tidy, "str")
    has_text = rows["text"].str.strip() != ""
    lost = answers[~has_text].notna().any(axis=1).sum()
    if lost:
        log.warning(
            "warning: %s has %s labelled row(s) with no message, which are left out.", table.source, lost
        )
    return _Sheet(table, rows[has_text], answers[has_text])


def _without_inbox_statuses(table: Table, task: Task) -> Table:
    """The table with no name for a column such as `status` that comes before the answers.

    On a sheet that we wrote, that column is the inbox's own. Its "skipped" was there before anyone labelled.
    """
    names = [column_named(table, prefix + target) for prefix in ("", PREDICTED) for target in task.targets]
    first_answer = min(map(table.position, filter(None, names)), default=0)
    statuses = [name for name in review_columns(table) if table.position(name) < first_answer]
    sheet = copy.copy(table)
    sheet.header = ["" if name in statuses else name for name in table.header]
    return sheet


def _photos(table: Table, cells: list[str]) -> list[str]:
    full_paths = [""] * len(cells)
    if table.has(FULL_PATH):
        full_paths = read_columns([table], [FULL_PATH])[FULL_PATH].cells.tolist()
    folder = table.source.path.parent
    return [located(cell, full_path, folder) for cell, full_path in zip(cells, full_paths, strict=True)]


def _without_lost_photos(table: Table, paths: list[str], answers: pd.DataFrame) -> list[str]:
    """The paths, with "" for a photo that is gone. That is an error if someone has labelled it."""
    is_lost = np.array([bool(path) and not Path(path).is_file() for path in paths])
    needed = np.flatnonzero(is_lost & answers.notna().any(axis=1).to_numpy())
    if len(needed):
        rows = first_few(row for _, row in answers.index[needed])
        raise ReliefbenchError(
            f"{table.source}, row {rows}: the photo is not there, as with {paths[needed[0]]}. A path starts "
            "from the sheet's folder, so put the sheet back where `suggest` wrote it, or correct the paths."
        )
    return ["" if lost else path for path, lost in zip(paths, is_lost, strict=True)]


def _own_answers(table: Table, task: Task, lists: Sequence[str]) -> tuple[pd.DataFrame, pd.Series | None]:
    """The answers, and the ticks under `none_of_these`. One error names the faults of both."""
    problems = []
    try:
        answers = read_answers(table, task, new_classes=True, lists=lists)
    except ReliefbenchError as error:
        problems.append(str(error))
    try:
        needs_nothing = read_marks(table, NONE_OF_THESE)
    except ReliefbenchError as error:
        problems.append(str(error))
    if problems and any(column_named(table, PREDICTED + target) for target in task.targets):
        problems.append("If a column is the inbox's own and only shares a label's name, rename it.")
    if problems:
        raise ReliefbenchError("\n".join(problems))
    return answers, needs_nothing


def _picked_as(table: Table, answers: pd.DataFrame) -> pd.Series | str:
    name = column_named(table, PICKED)
    if not name:
        return BY_A_PERSON
    words = read_columns([table], [name])[name].each(folded, "str")
    is_ours = words.isin([AT_RANDOM, UNCERTAIN]) & answers.notna().any(axis=1)
    return words.where(is_ours, BY_A_PERSON)


def _pick_numbers(table: Table) -> pd.Series | float:
    name = column_named(table, PICK_NUMBER)
    if not name:
        return np.nan
    return pd.to_numeric(read_columns([table], [name])[name].each(tidy), errors="coerce").astype(float)


def _skipped_share(sheet: _Sheet, sheets: Sequence[_Sheet], labelled: set[int]) -> float:
    """The share of the rows, up to the last labelled one, that people left empty or deleted."""
    own_places = sheet.order[sheet.is_labelled].dropna()
    if own_places.empty:
        return 0.0
    is_numbered = bool(sheet.messages_by_number())
    parts = [other for other in sheets if _are_parts_of_one(sheet, other)] if is_numbered else [sheet]
    places = pd.concat([part.order for part in parts])
    is_done = pd.concat([part.rows["digest"].isin(labelled) for part in parts]).to_numpy()
    is_reached = (places <= own_places.max()).to_numpy()
    reached = own_places.max() - places.min() + 1
    return float(1 - places[is_done & is_reached].nunique() / reached)


def _are_parts_of_one(sheet: _Sheet, other: _Sheet) -> bool:
    """Sheets from different runs of `suggest` use the same numbers for different messages."""
    ours = sheet.messages_by_number()
    theirs = other.messages_by_number()
    return bool(theirs) and all(ours[number] == theirs[number] for number in ours.keys() & theirs.keys())


def _with_new_classes(task: Task, tables: Sequence[pd.DataFrame]) -> Task:
    classes = {}
    for target, old_classes in task.classes.items():
        found = {name for answers in tables for name in answers[target].dropna()}
        classes[target] = old_classes + sorted(found - set(old_classes))
    return replace(task, classes=classes)
