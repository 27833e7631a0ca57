"""The wrong answers that a model was surest of: over all, and for each label."""

from typing import TypedDict

import numpy as np

from reliefbench.evaluation.details import UNANSWERED
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import UNLABELLED

MISTAKES = 10
PER_LABEL = 3
MOST_LABELS = 40
_SHOWN_CHARACTERS = 400


class Mistake(TypedDict):
    """One wrong answer for the target `label`. `cut` says that `input` is only the start of a long text."""

    id: str
    input: str
    cut: bool
    label: str
    actual: str
    predicted: str
    score: float | None


class LabelMistakes(TypedDict):
    """The surest false negatives and false positives of one label or class."""

    label: str
    missed: list[Mistake]
    false_alarms: list[Mistake]


class Mistakes:
    """One run's wrong answers on the test set."""

    def __init__(self, experiment: Experiment, result: Result) -> None:
        self._task = experiment.task
        # Repeats score an example several times, and it should be shown once.
        test = experiment.section("test").drop_duplicates("row")
        self._ids = test["id"].tolist()
        self._inputs = experiment.inputs[test["row"]]
        # These arrays have a row for each example and a column for each target.
        self._truth = experiment.codes[test["row"]]
        self._predicted = result.codes[test.index]
        self._is_wrong = (self._truth != self._predicted) & (self._truth != UNLABELLED)
        self._scores = None
        self._confidence = np.zeros(self._truth.shape)
        if result.scores is None:
            return
        if self._task.multiclass:
            first_columns = np.array([span.start for span in self._task.spans()])
            self._scores = np.take_along_axis(result.scores[test.index], first_columns + self._predicted, 1)
            self._confidence = self._scores
        else:
            self._scores = result.scores[test.index]
            undecided = 0.5 if result.probabilities else 0.0
            self._confidence = np.where(self._predicted == 1, 1, -1) * (self._scores - undecided)

    def surest(self) -> list[Mistake]:
        """The surest mistakes, with at most one for each example. A run without scores has none."""
        if self._scores is None:
            return []
        confidence = np.where(self._is_wrong, self._confidence, -np.inf)
        examples = _highest(confidence.max(axis=1), self._is_wrong.any(axis=1), MISTAKES)
        return [self._mistake(example, int(confidence[example].argmax())) for example in examples]

    def by_label(self) -> list[LabelMistakes]:
        """A few mistakes for each of the labels or classes that have the most."""
        task = self._task
        names = task.columns
        target_of = np.repeat(np.arange(len(task.targets)), task.sizes if task.multiclass else 1).tolist()
        is_missed = task.indicators(self._truth) & self._is_wrong[:, target_of]
        is_false_alarm = task.indicators(self._predicted) & self._is_wrong[:, target_of]
        counts = is_missed.sum(axis=0) + is_false_alarm.sum(axis=0)
        return [
            LabelMistakes(
                label=names[column],
                missed=self._surest_among(is_missed[:, column], target_of[column]),
                false_alarms=self._surest_among(is_false_alarm[:, column], target_of[column]),
            )
            for column in np.sort(_highest(counts, counts > 0, MOST_LABELS))
        ]

    def _surest_among(self, is_candidate: np.ndarray, target: int) -> list[Mistake]:
        examples = _highest(self._confidence[:, target], is_candidate, PER_LABEL)
        return [self._mistake(example, target) for example in examples]

    def _mistake(self, example: int, target: int) -> Mistake:
        name = self._task.targets[target]
        classes = self._task.classes.get(name, ["no", "yes"])
        predicted = self._predicted[example, target]
        text = self._inputs[example]
        is_cut = len(text) > _SHOWN_CHARACTERS
        return Mistake(
            id=self._ids[example],
            input=text[:_SHOWN_CHARACTERS] + "\N{HORIZONTAL ELLIPSIS}" if is_cut else text,
            cut=is_cut,
            label=name,
            actual=classes[self._truth[example, target]],
            predicted=UNANSWERED if predicted == UNLABELLED else classes[predicted],
            score=None if self._scores is None else float(self._scores[example, target]),
        )


def _highest(values: np.ndarray, is_candidate: np.ndarray, count: int) -> np.ndarray:
    """The positions of the candidates with the highest values, from the highest down."""
    candidates = np.flatnonzero(is_candidate)
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]
