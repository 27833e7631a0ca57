"""What lies behind a run's main score: its labels, its curves and its confusions."""

from typing import Any

import numpy as np
import pandas as pd

from reliefbench.evaluation.events import scores_by
from reliefbench.metrics import outcomes, per_column, ranking
from reliefbench.metrics.calibration import reliability, top_labels
from reliefbench.metrics.counts import FALSE_NEGATIVE, FALSE_POSITIVE
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import UNLABELLED

CURVE_POINTS = 50
# Beyond this many classes a matrix cannot be read, and only its commonest confusions are kept.
LARGEST_MATRIX = 30
CONFUSIONS = 50
UNANSWERED = "(unanswered)"

# A table as JSON holds it, and as a plot reads it.
Rows = list[dict[str, Any]]


class Details:
    """The tables behind one run's plots. The test rows of all partitions are taken together."""

    def __init__(self, experiment: Experiment, result: Result) -> None:
        self._experiment = experiment
        self._task = experiment.task
        self._result = result
        self._test = experiment.section("test")
        self._truth = experiment.codes[self._test["row"]]
        self._predicted = result.codes[self._test.index]

    def labels(self) -> Rows:
        """The precision, recall, F1, support and errors of each label or class."""
        counts = outcomes(self._task, self._truth, self._predicted).sum(axis=0)
        columns = {
            "label": self._task.columns,
            **per_column(counts),
            "missed": counts[FALSE_NEGATIVE],
            "false_alarms": counts[FALSE_POSITIVE],
        }
        return pd.DataFrame(columns).to_dict("records")

    def precision_recall(self) -> Rows:
        """One curve for all the labels' cells together, thinned to evenly spaced recalls."""
        is_true, scores = self._scored_cells()
        if not is_true.any():
            return []
        tp, fp = ranking(is_true, scores)
        curve = pd.DataFrame({"recall": tp / tp[-1], "precision": tp / (tp + fp)})
        points = np.unique(np.searchsorted(tp, np.linspace(1, tp[-1], CURVE_POINTS)))
        return curve.iloc[points].to_dict("records")

    def confusion(self) -> Rows:
        """The cells of a matrix for each multiclass target, or of one for all yes/no labels together."""
        task = self._task
        if not task.multiclass:
            name = task.targets[0] if task.kind == "binary" else "all labels"
            return _confusion(name, ["no", "yes"], self._truth, self._predicted)
        cells = []
        for i, target in enumerate(task.targets):
            cells += _confusion(target, task.classes[target], self._truth[:, i], self._predicted[:, i])
        return cells

    def held_out(self) -> Rows:
        """The main score of each held-out event or, under other protocols, of each test partition."""
        names = self._experiment.held_out_names(self._test)
        scores = scores_by(names, self._experiment, self._result, self._test)
        return [{"held_out": name} | group._asdict() for name, group in scores.items()]

    def score_without_duplicates(self, duplicates: pd.DataFrame) -> float | None:
        """The main score of the test examples for which the audit's table has no duplicate in training."""
        is_new = (duplicates["twin"] == "none").to_numpy()[self._test.index]
        rows = self._test[is_new]
        if rows.empty:
            return None
        pools = scores_by(rows["pool"].to_numpy(), self._experiment, self._result, rows)
        scores = [pool.score for pool in pools.values() if pool.score is not None]
        return float(np.mean(scores)) if scores else None

    def calibration(self) -> Rows:
        """How often a probability came true: that of a yes or, among classes, that of the likeliest."""
        if self._result.scores is None or not self._result.probabilities:
            return []
        if not self._task.multiclass:
            is_true, probabilities = self._scored_cells()
            return reliability(probabilities, is_true)
        confidence, is_right = top_labels(self._task, self._truth, self._result.scores[self._test.index])
        is_labelled = self._truth != UNLABELLED
        return reliability(confidence[is_labelled], is_right[is_labelled])

    def _scored_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """For each labelled pair of an example and a label or class, whether it holds, and its score."""
        if self._result.scores is None:
            return np.empty(0, bool), np.empty(0)
        is_labelled = self._task.labelled(self._truth)
        scores = self._result.scores[self._test.index]
        return self._task.indicators(self._truth)[is_labelled], scores[is_labelled]


def _confusion(target: str, classes: list[str], truth: np.ndarray, predicted: np.ndarray) -> Rows:
    is_labelled = truth != UNLABELLED
    answers = [*classes, UNANSWERED]
    answer_of = np.where(predicted == UNLABELLED, len(classes), predicted)
    cells = truth[is_labelled].astype(int) * len(answers) + answer_of[is_labelled]
    cells, counts = np.unique(cells, return_counts=True)
    actual_class, predicted_class = np.divmod(cells, len(answers))
    shown = np.arange(len(cells))
    if len(classes) > LARGEST_MATRIX:
        wrong = np.flatnonzero(actual_class != predicted_class)
        shown = wrong[np.argsort(-counts[wrong], kind="stable")[:CONFUSIONS]]
    return [
        {
            "target": target,
            "actual": classes[actual_class[i]],
            "predicted": answers[predicted_class[i]],
            "count": int(counts[i]),
        }
        for i in shown
    ]
