"""Labelling new messages or images with a saved model."""

import sys
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from reliefbench import parallel
from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.labelling.explaining import explanations
from reliefbench.labelling.inbox import CHUNK_ROWS, Inbox, ModelOrPath, opened, reading, require_text
from reliefbench.labelling.outputs import require_dispensable, require_other
from reliefbench.labelling.triage import CutOff, chosen_columns, cut_offs, flags, short_names
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.given import as_inputs
from reliefbench.store.files import replacing
from reliefbench.tables.sources import Source
from reliefbench.tables.writing import write_delimited, writer_for

_CHECKED_FOR_TERMS = 300  # rows of a chunk, since the check counts their words again
_MANY_UNKNOWN = 0.2


@dataclass(frozen=True)
class _Answers:
    """`flagged` and `priority` are about the chosen labels. `unknown` has an entry for some of the rows."""

    table: pd.DataFrame
    flagged: np.ndarray
    priority: np.ndarray
    unknown: np.ndarray


class _Question:
    """What is asked of a model, ready to be put to one batch of inputs after another."""

    def __init__(self, model: Classifier, recall: float | None, explain: bool, labels: Sequence[str]) -> None:
        if explain:
            require_text(model, "--explain")
        self.model, self.recall, self.explain = model, recall, explain
        self.columns = chosen_columns(model.task_, [labels] if isinstance(labels, str) else labels)
        self.cuts: dict[int, CutOff] = {} if recall is None else cut_offs(model, recall, self.columns)

    def __call__(self, given: Iterable[str]) -> _Answers:
        inputs, task = as_inputs(given), self.model.task_
        codes, scores = self.model.label(inputs)
        flagged = flags(task, codes, scores, self.cuts)
        tables = [
            task.decode(codes if task.multiclass else flagged).add_prefix("predicted_"),
            pd.DataFrame(scores, columns=task.columns).add_prefix("score_"),
        ]
        if task.multiclass and self.recall is not None:  # a message may pass the cut-offs of several classes
            passed = pd.DataFrame(flagged.astype(np.int8), columns=task.columns).iloc[:, self.columns]
            tables.append(passed.add_prefix("flagged_"))
        if self.explain:
            words = explanations(self.model, inputs, self._to_explain(codes, flagged))
            tables.append(pd.DataFrame({"explanation": words}, dtype="str"))
        some = inputs[:: len(inputs) // _CHECKED_FOR_TERMS + 1]
        unknown = self.model.unknown(some) if len(some) and task.input == "text" else None
        return _Answers(
            pd.concat(tables, axis=1),
            flagged[:, self.columns],
            scores[:, self.columns].max(axis=1),
            np.empty(0, bool) if unknown is None else unknown,
        )

    def _to_explain(self, codes: np.ndarray, flagged: np.ndarray) -> np.ndarray:
        task = self.model.task_
        if task.kind == "binary":
            return np.where(flagged, 1, -1)
        chosen = np.isin(np.arange(len(task.columns)), self.columns)
        return ((task.indicators(codes) if task.multiclass and chosen.all() else flagged) & chosen).astype(
            int
        )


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
    return _Question(opened(model), recall, explain, labels)(inputs).table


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
    question = _Question(model := opened(model), recall, explain, labels)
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
        tally = _Tally(question)
        chunks = stack.enter_context(closing(_chunks(question, inbox, tally)))
        write(file, [*inbox.header, *added], _sorted(chunks) if sort else (chunk for chunk, _ in chunks))
    tally.report(output)
    return tally.rows


def _chunks(question: _Question, inbox: Inbox, tally: "_Tally") -> Generator[tuple[list[Any], np.ndarray]]:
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


class _Tally:
    """The counts with which a run ends."""

    def __init__(self, question: _Question) -> None:
        self.question, self.counts = question, np.zeros(len(question.columns), int)
        self.rows = self.to_read = self.checked = self.unknown = 0

    def add(self, answers: _Answers) -> None:
        self.rows += len(answers.table)
        self.counts += answers.flagged.sum(axis=0)
        self.to_read += int(answers.flagged.any(axis=1).sum())
        self.checked += len(answers.unknown)
        self.unknown += int(answers.unknown.sum())

    def report(self, output: str | Path | None) -> None:
        model, columns = self.question.model, self.question.columns
        if self.unknown > _MANY_UNKNOWN * self.checked:
            log.warning(
                "warning: %s%.0f%% of the messages hold no term that the model knows, so their labels are "
                "guesses. Check the column, and whether the model was trained on their language.",
                "about " * (self.checked < self.rows),
                100 * self.unknown / self.checked,
            )
        synthetic = " The model was trained on synthetic data." * card_of(model).synthetic
        log.info("Labelled %s rows%s.%s", f"{self.rows:,}", f" into {output}" if output else "", synthetic)
        names = short_names(model.task_)
        if self.question.recall is not None:
            self._report_recall(names)
        for column, count in zip(columns, self.counts.tolist(), strict=True):
            log.info("%s  %s%s", f"{count:>9,}", names[column], self._basis(column))

    def _report_recall(self, names: list[str]) -> None:
        question = self.question
        if scant := [names[column] for column, cut in question.cuts.items() if not cut.enough]:
            log.warning("warning: too few held-out examples to promise that recall for %s.", first_few(scant))
        every_class = question.model.task_.multiclass and len(question.columns) == len(names)
        log.info(
            "A recall of %g leaves %s of them to read%s. That recall is an estimate, which holds on average "
            "where the new messages are like the held-out examples that set the cut-offs.",
            question.recall,
            f"{self.to_read:,}",
            " for all classes together (--label names those that matter)" * every_class,
        )

    def _basis(self, column: int) -> str:
        if self.question.recall is None:
            return ""
        if not (cut := self.question.cuts.get(column)):
            return " (the model's own answers: no held-out example has this label)"
        origins = " and ".join(f"{count:,} in {about}" for about, count in cut.examples.items())
        return f" (from score {cut.score:.4g}, set by examples: {origins})"
