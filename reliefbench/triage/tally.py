"""The counts and warnings with which `predict` ends."""

from pathlib import Path

import numpy as np

from reliefbench.errors import first_few, log
from reliefbench.models.card import card_of
from reliefbench.triage.answers import Answers, Question
from reliefbench.triage.cutoffs import short_names

_MANY_UNKNOWN = 0.2


class Tally:
    def __init__(self, question: Question) -> None:
        self.question, self.counts = question, np.zeros(len(question.columns), int)
        self.rows = self.to_read = self.checked = self.unknown = 0

    def add(self, answers: Answers) -> None:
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
