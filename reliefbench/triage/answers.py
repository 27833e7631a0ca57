"""Scoring and ordering messages. It works on arrays, and reads no file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.codebook import codebook_of
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.batches import label_in_batches
from reliefbench.triage.coverage import coverage_of
from reliefbench.triage.cutoffs import CutOff, chosen_columns, cut_offs, flags, short_names
from reliefbench.triage.explanations import explanations
from reliefbench.triage.urgency import signals_of, urgency

# What the names of the added columns start with.
PREDICTED = "predicted_"
SCORE = "score_"
FLAGGED = "flagged_"
CUT_OFF = "cut_off_"
EXPLANATION = "explanation"
URGENCY_COLUMNS = ("urgency_score", "possible_threat_to_life", "not_understood")


@dataclass(frozen=True)
class Answers:
    """What a model says about some messages.

    Attributes
    ----------
    table : The columns that `predict` adds, with a row for each message.
    flagged : For each message and each label asked about, whether the message is flagged for it.
    priority : For each message, a number by which to sort. It is the highest score among the labels asked
        about or, where a codebook gives those priorities, the message's `urgency`.
    familiarity : For a sample of the messages, how much of each the model can read.
    """

    table: pd.DataFrame
    flagged: np.ndarray
    priority: np.ndarray
    familiarity: np.ndarray


class Predictor:
    """What is asked of a model. Call it with one batch of messages after another, to get their `Answers`.

    Parameters
    ----------
    model : A fitted model.
    recall : The share of each label's messages that the cut-offs should find, or None for the model's own.
    explain : Whether to add the words that weighed most.
    labels : The labels or classes that the cut-offs, the priority and the words are about. Default: all.

    Examples
    --------
    >>> answers = Predictor(model, labels=["water"])(["Tents, please", "We need water"])  # doctest: +SKIP
    >>> highest_first(answers.priority).tolist()  # doctest: +SKIP
    [1, 0]
    """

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
        self.priorities = [code.priority for code in codebook_of(model) or []]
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
        if self.explain:
            words = explanations(self.model, inputs, self._to_explain(codes, flagged))
            tables.append(pd.DataFrame({EXPLANATION: words}, dtype="str"))
        return Answers(
            table=pd.concat(tables, axis=1),
            flagged=flagged[:, self.columns],
            priority=self._priority(inputs, flagged[:, self.columns], scores[:, self.columns]),
            familiarity=coverage_of(self.model, inputs),
        )

    def require_order(self) -> None:
        """Stop unless the priorities mean something: a sure "sympathy" is no more urgent for being sure."""
        task = self.model.task_
        if task.multiclass and not self.labels and len(set(self.priorities)) < 2:
            raise ReliefbenchError(
                "--sort needs --label with this model, because it does not know which of its classes are "
                "urgent. Add --label NAME for each class that should come first. "
                f"The classes are {', '.join(map(quoted, short_names(task)))}."
            )

    def _priority(self, inputs: np.ndarray, flagged: np.ndarray, scores: np.ndarray) -> np.ndarray:
        if not self.priorities:
            return scores.max(axis=1)
        priorities = [self.priorities[column] for column in self.columns]
        return urgency(flagged, scores, priorities, signals_of(self.model, inputs)).score

    def _to_explain(self, codes: np.ndarray, flagged: np.ndarray) -> np.ndarray:
        """For each message and column: 1 to explain a yes, -1 to explain a no, or 0."""
        task = self.model.task_
        if task.kind == "binary":
            return np.where(flagged, 1, -1)
        is_asked = np.isin(np.arange(len(task.columns)), self.columns)
        if task.multiclass and is_asked.all():
            return task.indicators(codes).astype(int)
        return (flagged & is_asked).astype(int)


def highest_first(priority: np.ndarray) -> np.ndarray:
    """The positions of messages by falling priority. Equal ones keep their order.

    >>> highest_first(np.array([0.2, 0.9, 0.2])).tolist()
    [1, 0, 2]
    """
    return np.argsort(-priority, kind="stable")


def require_text(model: Classifier, command: str) -> None:
    """Stop if the model reads images, since `command` needs words."""
    if model.task_.input != "text":
        raise ReliefbenchError(f"{command} works on the words of messages, and this model reads images.")
