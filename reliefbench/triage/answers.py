"""Scoring and ordering messages. It works on arrays, and reads no file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.codebook import codebook_of
from reliefbench.models.codebooks.entries import MAY_BE_SENSITIVE
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.batches import label_in_batches
from reliefbench.triage.coverage import coverage_of
from reliefbench.triage.cutoffs import CutOff, chosen_columns, cut_offs, flags, short_names
from reliefbench.triage.explanations import explanations
from reliefbench.triage.urgency import need_of, signals_of, urgency

# What the names of the added columns start with.
PREDICTED = "predicted_"
SCORE = "score_"
FLAGGED = "flagged_"
CUT_OFF = "cut_off_"
EXPLANATION = "explanation"
THREAT_TO_LIFE = "possible_threat_to_life"
NOT_UNDERSTOOD = "not_understood"
URGENCY_COLUMNS = ("urgency_score", THREAT_TO_LIFE, NOT_UNDERSTOOD)


class Answers(NamedTuple):
    """What a model says about some messages.

    Attributes
    ----------
    table : The columns that `predict` adds, with a row for each message.
    flagged : For each message and each of the model's columns, whether the message is flagged for it.
    priority : The number by which to sort each message.
    may_be_sensitive : Whether each message must be left out of a copy for sharing.
    familiarity : For a sample of the messages, how much of each the model can read.
    """

    table: pd.DataFrame
    flagged: np.ndarray
    priority: np.ndarray
    may_be_sensitive: np.ndarray
    familiarity: np.ndarray


class Predictor:
    """What is asked of a model, in the terms of `predict`. Call it with one batch after another."""

    def __init__(
        self,
        model: Classifier,
        recall: float | None = None,
        explain: bool = False,
        labels: Sequence[str] = (),
    ) -> None:
        if explain:
            require_text(model, "--explain")
        self.model = model
        self.recall = recall
        self.explain = explain
        self.labels = [labels] if isinstance(labels, str) else list(labels)
        self.columns = chosen_columns(model.task_, self.labels)
        self.entries = codebook_of(model) or []
        self.priorities = np.array([code.priority for code in self.entries])
        self.cuts: dict[int, CutOff] = {}
        if recall is not None:
            self.cuts = cut_offs(model, recall, self.columns)

    def __call__(self, messages: Iterable[str]) -> Answers:
        inputs = as_inputs(messages)
        task = self.model.task_
        codes, scores = label_in_batches(self.model, inputs)
        flagged = flags(task, codes, scores, self.cuts)
        tables = [
            task.decode(codes if task.multiclass else flagged).add_prefix(PREDICTED),
            pd.DataFrame(scores, columns=task.columns).add_prefix(SCORE),
        ]
        if task.multiclass and self.recall is not None:  # a message may pass the cut-offs of several classes
            passed = pd.DataFrame(flagged.astype(np.int8), columns=task.columns)
            tables.append(passed.iloc[:, self.columns].add_prefix(FLAGGED))

        priority = scores[:, self.columns].max(axis=1)
        is_threat = may_be_sensitive = np.zeros(len(inputs), bool)
        if self.entries:
            signals = signals_of(self.model, inputs)
            priority, is_threat, not_understood = urgency(
                flagged, scores, self.priorities, signals, task.multiclass
            )
            values = [priority, is_threat.astype(np.int8), not_understood.astype(np.int8)]
            tables.append(pd.DataFrame(dict(zip(URGENCY_COLUMNS, values, strict=True))))
            may_have = flagged | (scores >= MAY_BE_SENSITIVE) | not_understood[:, None]
            may_be_sensitive = may_have[:, [code.sensitive for code in self.entries]].any(axis=1)
        if self.entries and self.labels:
            asked = self.columns
            need = need_of(flagged[:, asked], scores[:, asked], self.priorities[asked])
            priority = flagged[:, asked].any(axis=1) + need / (1 + need)
        if self.explain:
            words = explanations(self.model, inputs, self._to_explain(codes, flagged), is_threat)
            tables.append(pd.DataFrame({EXPLANATION: words}, dtype="str"))
        table = pd.concat(tables, axis=1)
        return Answers(table, flagged, priority, may_be_sensitive, coverage_of(self.model, inputs))

    def require_order(self) -> None:
        """Stop unless the priorities mean something: a sure "sympathy" is no more urgent for being sure."""
        task = self.model.task_
        if task.multiclass and not self.labels and len(set(self.priorities)) < 2:
            raise ReliefbenchError(
                "--sort needs --label with this model, because it does not know which of its classes are "
                "urgent. Add --label NAME for each class that should come first. "
                f"The classes are {', '.join(map(quoted, short_names(task)))}."
            )

    def _to_explain(self, codes: np.ndarray, flagged: np.ndarray) -> np.ndarray:
        """For each message and column: 1 to explain a yes, -1 to explain a no, or 0."""
        task = self.model.task_
        if task.kind == "binary":
            return np.where(flagged, 1, -1)
        is_asked = np.isin(np.arange(len(task.columns)), self.columns)
        if task.multiclass and is_asked.all():
            return task.indicators(codes).astype(int)
        return (flagged & is_asked).astype(int)


def require_text(model: Classifier, command: str) -> None:
    """Stop if the model reads images, since `command` needs words."""
    if model.task_.input != "text":
        raise ReliefbenchError(f"{command} works on the words of messages, and this model reads images.")
