"""Predictions that were made elsewhere, keyed by the ids of a study's examples."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.config.runs import External
from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.runs.answer_matching import ANSWER_WORDS, AnswerMatcher, undressed
from reliefbench.runs.answer_rows import (
    HOW_TO_COUNT_AS_ERRORS,
    NO_ROW,
    answering_rows,
    require_whole_sections,
)
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tables.cells import is_no_answer, name_key, yes_no
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.labels import column_named, words_of
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tasks import UNLABELLED, Task

_SCORE_WORDS = {"score", "scores", "prob", "proba", "probability", "confidence", "logit"}
_KEY_COLUMNS = ("", "id", "partition", "part", "text", "image")
_LONGEST_CLASS_NAME = 3  # in words


def read_external(entry: External, experiment: Experiment) -> Result:
    """Read an entry's table, which has an `id`, the answers and, if it has them, scores.

    It must cover the whole test set, and the validation set and the folds wholly or not at all. Under
    `unanswered: wrong`, a missing row or an answer that matches no label gets UNLABELLED instead.
    Scores that all lie between 0 and 1 are taken for probabilities.
    """
    task = experiment.task
    path = Path(entry.file)
    may_be_unanswered = entry.unanswered == "wrong"
    table = Table(Source(path, entry.encoding, entry.sheet), ["id"])
    score_names = _score_columns(table, task)
    columns = read_columns([table], _key_columns(table, task) + score_names)
    rows = answering_rows(experiment, columns["id"], columns.get("partition"), columns.get(task.input))
    if not may_be_unanswered:
        require_whole_sections(str(path), experiment, rows)

    answers = _Answers(table, task, entry).codes()
    codes = np.where((rows == NO_ROW)[:, None], UNLABELLED, answers[rows]).astype(np.int16)
    test = experiment.section("test")
    if (codes[test.index] == UNLABELLED).all():
        raise ReliefbenchError(
            f"{path} answers no test example with one of the study's labels. If the answers are in another "
            "column, name it with `column`. If they use other words, list those under `aliases`."
        )
    missing = test["id"][rows[test.index] == NO_ROW].nunique()
    if missing:
        log.warning("warning: %s lacks %s of the test ids, which count as errors.", path, f"{missing:,}")

    notes = [f"Answered by {entry.answered_by}." if entry.answered_by else "Predicted elsewhere."]
    sections = experiment.scored["section"]
    is_covered = sections.isin(sections[rows != NO_ROW]).to_numpy()
    if score_names and (codes[is_covered] == UNLABELLED).any():
        log.warning("warning: %s: its scores are not read, as an unanswered example cannot be ranked.", path)
        score_names = []
    if not score_names:
        return Result(codes, notes=notes, may_be_unanswered=may_be_unanswered)
    scores = np.column_stack([_numbers(columns[name]) for name in score_names])[rows].astype(float)
    scores[rows == NO_ROW] = 0
    are_probabilities = bool(((scores >= 0) & (scores <= 1)).all())
    return Result(codes, scores, are_probabilities, notes, may_be_unanswered=may_be_unanswered)


def cells_read(entry: External, task: Task) -> pd.DataFrame:
    """The columns of an entry's table that `read_external` reads, as text, and no others."""
    table = Table(Source(Path(entry.file), entry.encoding, entry.sheet), ["id"])
    answer_names = _Answers(table, task, entry).column_names()
    columns = read_columns([table], [*_key_columns(table, task), *_score_columns(table, task), *answer_names])
    return pd.DataFrame({name: column.cells.array for name, column in columns.items()})


def _key_columns(table: Table, task: Task) -> list[str]:
    return [name for name in ("id", "partition", task.input) if table.has(name)]


class _Answers:
    """The answers in a table. It has a column for each target, or one column for them all."""

    def __init__(self, table: Table, task: Task, entry: External) -> None:
        self._table = table
        self._task = task
        self._entry = entry
        self._matcher = AnswerMatcher(task, entry.aliases, entry.extract)
        self._stops = entry.unanswered == "stop"

    def codes(self) -> np.ndarray:
        """A row for each of the table's rows, and a column for each target."""
        task = self._task
        names = self.column_names()
        columns = read_columns([self._table], names)
        if len(names) == 1 and not task.multiclass:
            return self._matched(columns[names[0]], self._matcher.listed, task.targets)
        by_target = []
        for target, name in zip(task.targets, names * len(task.targets), strict=False):
            expected = task.classes.get(target, ["yes", "no"])
            by_target.append(self._matched(columns[name], partial(self._single, target), expected))
        return np.hstack(by_target)

    def _single(self, target: str, cell: str) -> list[int]:
        return [self._matcher.code(cell, target)]

    def column_names(self) -> list[str]:
        if self._entry.column:
            return [self._entry.column]
        table = self._table
        targets = self._task.targets
        others = [name for name in table.header if name_key(name) not in _KEY_COLUMNS]
        others = [name for name in others if _SCORE_WORDS.isdisjoint(words_of(name))]
        named = [name for name in others if set(ANSWER_WORDS).intersection(words_of(name))]
        # `predict` writes its answers beside the true labels, so its names come first.
        for prefix in ("predicted_", ""):
            names = [column_named(table, prefix + target) for target in targets]
            if not any(names):
                continue
            unread = [name for name in named if name not in names]
            if unread and not prefix:
                log.warning(
                    "warning: %s: the answers are read from %s. If those are the true labels, add "
                    "`column: %s` to the entry.",
                    table.source,
                    first_few(map(quoted, filter(None, names))),
                    unread[0],
                )
            return [name or prefix + target for name, target in zip(names, targets, strict=True)]
        candidates = named or others
        if len(candidates) > 1 and not self._task.multiclass:
            candidates = [name for name in candidates if self._lists_labels(name)]
        if len(candidates) != 1:
            raise ReliefbenchError(
                f'{table.source} has no column {quoted(targets[0])} or "answer". Its columns are '
                f"{first_few(map(quoted, table.header))}. Name the one that holds the answers with "
                "`column` in its entry under `externals`."
            )
        return candidates

    def _lists_labels(self, name: str) -> bool:
        """Whether most of a column's filled cells name a label. A column of flags may be anything."""
        cells = read_columns([self._table], [name])[name].counts
        filled = [cell for cell in cells if not is_no_answer(cell)][:200]
        hits = sum(yes_no(cell) is None and 1 in self._matcher.listed(cell) for cell in filled)
        return hits > 0 and 2 * hits >= len(filled)

    def _matched(self, column: Column, match: Callable[[str], list[int]], expected: list[str]) -> np.ndarray:
        codes = {cell: match(cell) for cell in column.counts}
        if self._stops and not self._task.multiclass:
            codes |= self._implied_negatives(column, codes)
        unmatched = Counter({cell: column.counts[cell] for cell in codes if UNLABELLED in codes[cell]})
        if unmatched and self._stops:
            choices = ["yes", "no"] if self._task.kind == "binary" else expected
            column.refuse_any(
                unmatched,
                f"expected {first_few(choices)}. If it means one of them, list it under `aliases`. If it "
                f"holds one, find that with `extract`. To count "
                f"such answers as errors, {HOW_TO_COUNT_AS_ERRORS}.",
            )
        if unmatched:
            log.warning(
                "warning: %s: %s answers match no label, and count as errors: %s. List any that do mean a "
                "label under `aliases`.",
                column,
                f"{unmatched.total():,}",
                first_few(f"{quoted(cell)} ({count:,})" for cell, count in unmatched.most_common()),
            )
        return np.array([codes[cell] for cell in column.cells.tolist()])

    def _implied_negatives(self, column: Column, codes: dict[str, list[int]]) -> dict[str, list[int]]:
        """Where no answer may be missing, some cells can only mean no.

        They are the empty cells of a column of lists, and the other of a binary task's two classes. Neither
        holds in a column that has another way to say no.
        """
        matched = [cell for cell in codes if UNLABELLED not in codes[cell]]
        width = len(next(iter(codes.values())))
        if any(1 not in codes[cell] or yes_no(undressed(cell)) is not None for cell in matched):
            return {}
        is_list = width > 1 or column.name not in self._own_columns()
        negatives = [cell for cell in codes if is_list and cell not in matched and is_no_answer(cell)]
        others = [cell for cell in codes if cell not in matched and not is_no_answer(cell)]
        is_one_class = len(set(map(name_key, others))) == 1 and len(others[0].split()) <= _LONGEST_CLASS_NAME
        if width == 1 and matched and is_one_class:
            negatives += others
        return dict.fromkeys(negatives, [0] * width)

    def _own_columns(self) -> list[str]:
        names = [prefix + target for prefix in ("predicted_", "") for target in self._task.targets]
        return [name for name in (column_named(self._table, name) for name in names) if name]


def _numbers(column: Column) -> pd.Series:
    numbers = pd.to_numeric(column.cells.str.replace(",", "."), errors="coerce")
    column.refuse(~np.isfinite(numbers), "expected a number.")
    return numbers


def _score_columns(table: Table, task: Task) -> list[str]:
    """A column for every score, or for none. One that looks like a score and is not read gets a warning."""
    wanted = [f"score_{name}" for name in task.columns]
    is_scored = any(column_named(table, name) for name in wanted)
    # A column that is missing keeps its wanted name, so that reading it gives the usual error.
    names = [column_named(table, name) or name for name in wanted] if is_scored else []

    label_names = [*task.targets, *(f"predicted_{target}" for target in task.targets)]
    known = [words_of(name) for name in names + label_names]
    score_like = [name for name in table.header if _SCORE_WORDS.intersection(words_of(name))]
    ignored = [name for name in score_like if words_of(name) not in known]
    if ignored:
        log.warning(
            "warning: %s: %s %s not read. Scores are read from %s.",
            table.source,
            first_few(map(quoted, ignored)),
            "are" if len(ignored) > 1 else "is",
            first_few(wanted),
        )
    return names
