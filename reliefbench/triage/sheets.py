"""Reading the sheets that people have labelled."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.models.card import card_of, digests
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.tables.cells import folded, unguarded
from reliefbench.tables.columns import read_columns
from reliefbench.tables.labels import read_answers
from reliefbench.tables.sources import Source
from reliefbench.tasks import HEADLINES, Task
from reliefbench.triage.inbox import table_of

# The column in which `suggest` says why it took each row.
PICKED, AT_RANDOM, UNCERTAIN = "picked_as", "random", "uncertain"
MOST_LABELS = 5_000


def read_sheets(
    model: Classifier, sources: Sequence[Source], column: str | Sequence[str], empty_labels: str | None
) -> tuple[TrainingData, np.ndarray]:
    """The labelled messages, each once and in an order of their own, and which were drawn at random."""
    task, sheets = model.task_, []
    for source in sources:
        rows, answers = _read(model, task, source, column)
        task = _with_new_classes(task, answers, model.task_)
        sheets.append((rows, answers if task.multiclass else _with_noes(answers, empty_labels, source)))
    names = first_few(sources)
    if not sheets:
        raise ReliefbenchError("Name at least one sheet of labels.")
    rows, answers = (pd.concat(tables) for tables in zip(*sheets, strict=True))
    rows, answers = _once_each(rows[kept := answers.notna().any(axis=1).to_numpy()], answers[kept])
    if rows.empty:
        raise ReliefbenchError(f"{names}: no message has a label yet. Fill in {first_few(task.targets)}.")
    if len(rows) > MOST_LABELS:
        raise ReliefbenchError(
            f"{names}: {len(rows):,} messages are labelled, over the limit of {MOST_LABELS:,}. "
            "With so many, train a model on them: `reliefbench add`."
        )
    codes = task.encode(answers)
    if not task.multiclass and empty_labels is None and not (codes == 0).any() and (~kept).any():
        raise ReliefbenchError(
            f"{names}: every label is a yes. If an empty cell means no, add --empty-labels none. "
            "If those rows are not labelled yet, add --empty-labels skip."
        )
    for target, classes in task.classes.items():
        if new := classes[len(model.task_.classes[target]) :]:
            log.warning("New in %s: %s", target, first_few(map(quoted, new)))
    metric = card_of(model).metric or HEADLINES[task.kind][0]
    return TrainingData(task, as_inputs(rows["text"]), codes, metric), rows["random"].to_numpy(bool)


def labelled_texts(model: Classifier, sheet: str | Path, column: str, encoding: str) -> list[str]:
    rows, answers = _read(model, model.task_, Source(Path(sheet), encoding), [column])
    return rows["text"][answers.notna().any(axis=1)].tolist()


def _read(
    model: Classifier, task: Task, source: Source, column: str | Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each row's `text` and whether it is `random`, and its answers. Rows with no text are left out."""
    table, name = table_of(source, model, column)
    answers = read_answers(table, task, new_classes=True, lists=card_of(model).label_columns)
    columns = read_columns([table], [name, *[PICKED] * table.has(PICKED)])
    texts = columns[name].each(unguarded, "str")
    at_random = columns[PICKED].each(folded) == AT_RANDOM if PICKED in columns else False
    written = (texts.str.strip() != "").to_numpy()
    if lost := answers[~written].notna().any(axis=1).sum():
        log.warning("warning: %s has %s labelled row(s) with no message, which are left out.", source, lost)
    return pd.DataFrame({"text": texts, "random": at_random})[written], answers[written]


def _with_new_classes(task: Task, answers: pd.DataFrame, first: Task) -> Task:
    classes = {
        target: old + sorted({*task.classes[target], *answers[target].dropna()} - set(old))
        for target, old in first.classes.items()
    }
    return replace(task, classes=classes)


def _with_noes(answers: pd.DataFrame, empty_labels: str | None, source: Source) -> pd.DataFrame:
    """People who tick the labels that apply leave the others empty, and then no row has a yes and a no."""
    if empty_labels:
        return answers.fillna(0) if empty_labels == "none" else answers
    filled = answers.notna().to_numpy()
    gaps = ~filled & filled.any(axis=0) & filled.any(axis=1, keepdims=True)
    if not gaps.any():
        return answers
    ticked = not (answers.nunique(axis=1) > 1).any()
    log.warning(
        "%s: %s empty cell(s) in labelled rows are read as %s. If that is wrong, add --empty-labels %s.",
        *(source, f"{gaps.sum():,}"),
        *(("no", "skip") if ticked else ("not labelled", "none")),
    )
    return answers.mask(gaps, 0) if ticked else answers


def _once_each(rows: pd.DataFrame, answers: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Copies of a message become one row, less the labels on which they differ. Random rows come first."""
    keys = digests(rows["text"].tolist())
    differing = answers.groupby(keys).nunique() > 1
    if disputed := [
        f"{file} row {row}" for file, row in rows.index[differing.any(axis=1).loc[keys].to_numpy()]
    ]:
        log.warning(
            "warning: copies of a message have different labels, which are left out: %s", first_few(disputed)
        )
    answers = answers.groupby(keys).first().mask(differing)
    rows = rows.groupby(keys).max()[answers.notna().any(axis=1)]
    rows = rows.sort_values("random", ascending=False, kind="stable")
    return rows, answers.loc[rows.index]
