"""Reading the sheets that people have labelled."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.tables.cells import folded, name_key, unguarded
from reliefbench.tables.columns import read_columns
from reliefbench.tables.folders import files_under, readable_files, unpacked
from reliefbench.tables.labels import column_named, read_answers
from reliefbench.tables.reviews import review_columns
from reliefbench.tables.sources import Source
from reliefbench.tables.table import MissingColumn, Table
from reliefbench.tasks import Task
from reliefbench.triage.answers import PREDICTED
from reliefbench.triage.corrections import first_position, read_corrections
from reliefbench.triage.further_columns import further_columns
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
from reliefbench.triage.photos import FULL_PATH, located
from reliefbench.triage.ticks import NONE_OF_THESE, with_noes

# The column that numbers the rows, so that it shows which were skipped even after sorting or deleting.
PICK_NUMBER = "pick_number"


@dataclass(frozen=True)
class _Sheet:
    """A sheet's rows that have a message, by file and row.

    `answers` has a column for each target. `rows` has the columns that `LabelledExamples.of` takes, and:
    `key`, which copies share; `place`, the row's number on the sheet; `is_labelled`; `is_done`, if any
    sheet labels its message; and `is_ambiguous`, for an empty row that may need nothing.
    """

    table: Table
    rows: pd.DataFrame
    answers: pd.DataFrame


def read_sheets(
    model: Classifier, sources: Sequence[Source], column: str | Sequence[str], empty_labels: str | None
) -> LabelledExamples:
    """Read people's labels as `adapt` describes, and report what is wrong with every sheet in one error."""
    if not sources:
        raise ReliefbenchError("Name at least one sheet of labels.")
    task, sheets = _read_all(model, sources, column, empty_labels)
    for sheet in sheets:
        if not _is_fair_sample(sheet, sheets):
            sheet.rows[PICKED] = BY_A_PERSON
    rows = pd.concat([sheet.rows[sheet.rows["is_labelled"]] for sheet in sheets])
    answers = pd.concat([sheet.answers[sheet.rows["is_labelled"]] for sheet in sheets])
    files = first_few(sources)
    if rows.empty:
        raise ReliefbenchError(f"{files}: no message has a label yet. Fill in {first_few(task.targets)}.")

    examples = LabelledExamples.of(model, _with_new_classes(task, answers), rows, answers)
    if not examples:
        raise ReliefbenchError(
            f"{files}: the labellers disagree on every message. Settle some, and try again."
        )
    if len(examples) > MOST_LABELS:
        raise ReliefbenchError(
            f"{files}: {len(examples):,} messages are labelled, over the limit of {MOST_LABELS:,}. "
            "With so many, train a model on them: `reliefbench add`."
        )
    for label in task.targets[len(model.task_.targets) :]:
        log.warning(
            "New label: %s, with a yes in %s row(s). If it is not meant as a label, delete its column.",
            quoted(label),
            f"{answers[label].eq(1).sum():,}",
        )
    return replace(examples, inbox=[text for sheet in sheets for text in sheet.rows["text"]])


def labelled_texts(model: Classifier, sources: Sequence[Source], column: str | Sequence[str]) -> list[str]:
    """The messages that have a label on some sheets."""
    _, sheets = _read_all(model, sources, column, "skip")
    return [text for sheet in sheets for text in sheet.rows["text"][sheet.rows["is_labelled"]]]


def sheet_files(paths: Iterable[Path]) -> list[Path]:
    """These files, with the tables in a folder in place of the folder."""
    files = []
    for path in paths:
        inside = files_under(path) if path.is_dir() else [path]
        if not inside:
            raise ReliefbenchError(f"{path} is a folder with no sheet in it. Name the sheets' files.")
        files += inside
    return files


def _read_all(
    model: Classifier, sources: Sequence[Source], column: str | Sequence[str], empty_labels: str | None
) -> tuple[Task, list[_Sheet]]:
    """The model's task with the yes/no labels that any sheet adds, and the sheets as read for that task."""
    table_sources = []
    for source in sources:
        for file in readable_files(source.path) if source.path.is_dir() else [source.path]:
            table_sources += unpacked(replace(source, path=file))
    known = [*card_of(model).label_columns, FULL_PATH, PICKED, PICK_NUMBER, EDITED_LATER]
    problems: list[str] = []
    tables = []
    new_labels = []
    for source in dict.fromkeys(table_sources):  # a sheet that is named twice gets no second vote
        with _noted_in(problems):
            table, names = table_of(source, model, column)
            labels, unread = further_columns(table, model.task_, [*names, *known])
            new_labels += labels
            tables.append((table, names, unread))

    task = _with_new_labels(model.task_, new_labels)
    sheets = []
    for table, names, unread in tables:
        _report_unread(table, task, unread)
        with _noted_in(problems):
            sheets.append(_read(model, task, table, names, empty_labels))
    # Where labellers share out the rows of one sheet, each one's copy is empty in the others' rows.
    labelled = {key for sheet in sheets for key in sheet.rows["key"][sheet.rows["is_labelled"]]}
    for sheet in sheets:
        sheet.rows["is_done"] = sheet.rows["key"].isin(labelled)
        with _noted_in(problems):
            _require_clear_empty_rows(sheet)
    if problems:
        raise ReliefbenchError("\n".join(problems))
    return task, sheets


@contextmanager
def _noted_in(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except ReliefbenchError as error:
        problems.append(str(error))


def _report_unread(table: Table, task: Task, names: list[str]) -> None:
    """Name the filled columns that are not read, so that nobody's work is lost unnoticed."""
    names = [name for name in names if name_key(name) not in map(name_key, task.targets)]
    answer_columns = [prefix + target for prefix in ("", PREDICTED) for target in task.targets]
    # With no label's own column, one of these lists the labels, or else reading will stop.
    if names and any(column_named(table, name) for name in answer_columns):
        how = "A new label needs a yes, in a column to the right of the others."
        if task.multiclass:
            how = f"A new class is typed under {quoted(task.targets[0])}."
        log.info(
            "%s: these columns are not read as labels: %s. %s",
            table.source,
            ", ".join(map(quoted, names)),
            how,
        )


def _read(
    model: Classifier, task: Task, table: Table, names: Sequence[str], empty_labels: str | None
) -> _Sheet:
    texts = [
        unguarded(text)
        for numbers, columns in table.chunks()
        for text in table.messages(numbers, columns, names)
    ]
    if task.input == "image":
        full_paths = _cells(table, FULL_PATH, len(texts))
        texts = [located(*cells, table.source.path.parent) for cells in zip(texts, full_paths, strict=True)]
    answers, is_ambiguous = _answers(model, task, table, texts, empty_labels)
    is_labelled = answers.notna().any(axis=1)
    if task.input == "image":
        texts = _without_lost_photos(table, texts, is_labelled)

    rows = pd.DataFrame({"text": texts, "key": copy_keys(model, texts)}, answers.index)
    rows = rows.assign(is_labelled=is_labelled, is_ambiguous=is_ambiguous)
    picks = map(folded, _cells(table, PICKED, len(rows)))
    rows[PICKED] = [pick if pick in (AT_RANDOM, UNCERTAIN) else BY_A_PERSON for pick in picks]
    rows[EDITED_LATER] = _cells(table, EDITED_LATER, len(rows))
    rows[PICK_NUMBER] = pd.to_numeric(_cells(table, PICK_NUMBER, len(rows)), errors="coerce")
    has_text = rows["text"].str.strip() != ""
    lost = (is_labelled & ~has_text).sum()
    if lost:
        log.warning(
            "warning: %s has %s labelled row(s) with no message, which are left out.", table.source, lost
        )
    rows = rows[has_text]
    rows["place"] = rows[PICK_NUMBER] if rows[PICK_NUMBER].notna().any() else np.arange(len(rows))
    return _Sheet(table, rows, answers[has_text])


def _cells(table: Table, name: str, row_count: int) -> list[str]:
    """A column's cells, which are all empty if the table lacks it."""
    found = column_named(table, name)
    return read_columns([table], [found])[found].cells.str.strip().tolist() if found else [""] * row_count


def _answers(
    model: Classifier, task: Task, table: Table, texts: list[str], empty_labels: str | None
) -> tuple[pd.DataFrame, np.ndarray | bool]:
    """People's answers, and for each row whether it is empty and may need nothing."""
    lists = card_of(model).label_columns
    is_suggested = bool(column_named(table, PICKED))
    # A sheet of `suggest` has predictions too if its inbox had, but people answer in its own columns.
    is_output = not is_suggested and any(column_named(table, PREDICTED + target) for target in task.targets)
    if is_output or is_suggested:
        table = _without_inbox_statuses(table, task)
    if is_output and not any(column_named(table, name) for name in [*task.targets, *lists]):
        return read_corrections(table, model, task, texts), False

    is_ambiguous: np.ndarray | bool = False
    try:
        answers = read_answers(table, task, new_classes=True, lists=lists)
    except ReliefbenchError as error:
        if is_output:
            raise ReliefbenchError(f"{error}\nIf that column is the inbox's own, rename it.") from None
        if isinstance(error, MissingColumn):
            raise ReliefbenchError(
                f"{error}\nTo get a sheet to fill in, run `reliefbench suggest`."
            ) from None
        raise
    if not task.multiclass:
        answers, is_ambiguous = with_noes(table, task, answers, empty_labels, lists)
    if is_output:
        answers = answers.fillna(read_corrections(table, model, task, texts))
    return answers, is_ambiguous


def _without_inbox_statuses(table: Table, task: Task) -> Table:
    """The table with no name for a column such as `status` that comes before the answers.

    On a sheet that we wrote, that column is the inbox's own. Its "skipped" was there before anyone labelled.
    """
    answer_columns = [prefix + target for prefix in ("", PREDICTED) for target in task.targets]
    first_answer = first_position(table, answer_columns, default=0)
    statuses = [name for name in review_columns(table) if table.position(name) < first_answer]
    sheet = copy.copy(table)
    sheet.header = ["" if name in statuses else name for name in table.header]
    return sheet


def _without_lost_photos(table: Table, paths: list[str], is_labelled: pd.Series) -> list[str]:
    """The paths, with "" for a photo that is gone. That is an error if someone has labelled it."""
    is_lost = np.array([bool(path) and not Path(path).is_file() for path in paths])
    needed = np.flatnonzero(is_lost & is_labelled)
    if len(needed):
        rows = first_few(row for _, row in is_labelled.index[needed])
        raise ReliefbenchError(
            f"{table.source}, row {rows}: the photo is not there, as with {paths[needed[0]]}. A path starts "
            "from the sheet's folder, so put the sheet back where `suggest` wrote it, or correct the paths."
        )
    return ["" if lost else path for path, lost in zip(paths, is_lost, strict=True)]


def _require_clear_empty_rows(sheet: _Sheet) -> None:
    unclear = sheet.rows.index[sheet.rows["is_ambiguous"] & ~sheet.rows["is_done"]]
    if len(unclear) and not column_named(sheet.table, NONE_OF_THESE):
        raise ReliefbenchError(
            f"{sheet.table.source}: every labelled row has a yes, and {len(unclear):,} row(s) have no answer "
            f"(row {first_few(row for _, row in unclear)}). They may need nothing, or nobody may have read "
            "them yet.\n"
            "  If they all need nothing, add --empty-labels none.\n"
            f"  If only some do, give those a no under any label, or a yes in a new column {NONE_OF_THESE}.\n"
            "  To learn only from the cells that are filled in, add --empty-labels skip."
        )


def _is_fair_sample(sheet: _Sheet, sheets: Sequence[_Sheet]) -> bool:
    """Whether people left few rows empty or deleted, up to the last that they labelled. It warns if not."""
    rows = sheet.rows
    last = rows["place"][rows["is_labelled"]].max()
    passed_over = (rows["is_ambiguous"] & ~rows["is_done"] & (rows["place"] < last)).sum()
    if passed_over:
        log.warning(
            "warning: %s: %s empty row(s) between the labelled ones are left out. If they need nothing, "
            "put yes under %s and run this again.",
            sheet.table.source,
            f"{passed_over:,}",
            NONE_OF_THESE,
        )
        return False
    if pd.isna(last) or (rows[PICKED] == BY_A_PERSON).all():
        return True

    whole = pd.concat([other.rows for other in sheets if other is sheet or _are_parts_of_one(sheet, other)])
    done = whole["place"][whole["is_done"] & (whole["place"] <= last)].nunique()
    is_fair = is_fair_sample(skipped_share=1 - done / (last - whole["place"].min() + 1))
    if not is_fair:
        log.warning("warning: %s: %s", sheet.table.source, MANY_SKIPS)
    return is_fair


def _are_parts_of_one(sheet: _Sheet, other: _Sheet) -> bool:
    """Sheets from different runs of `suggest` use the same numbers for different messages."""
    ours, theirs = (each.rows[[PICK_NUMBER, "key"]].dropna() for each in (sheet, other))
    shared = ours.merge(theirs, on=PICK_NUMBER)
    return not ours.empty and not theirs.empty and shared["key_x"].equals(shared["key_y"])


def _with_new_labels(task: Task, names: Sequence[str]) -> Task:
    """The task with these labels after its own. Each comes once, however the sheets spell it."""
    spellings = {name_key(name): name for name in sorted(names, reverse=True)}
    if not spellings:
        return task
    return replace(task, kind="multilabel", targets=[*task.targets, *sorted(spellings.values())])


def _with_new_classes(task: Task, answers: pd.DataFrame) -> Task:
    classes = {}
    for target, old_classes in task.classes.items():
        new_classes = sorted(set(answers[target].dropna()) - set(old_classes))
        if new_classes:
            log.warning("New in %s: %s", target, first_few(map(quoted, new_classes)))
        classes[target] = old_classes + new_classes
    return replace(task, classes=classes)
