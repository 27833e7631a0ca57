"""What lies behind a run's headline. The test rows of all partitions are taken together."""

import numpy as np
import pandas as pd

from reliefbench.evaluation.events import scores_by
from reliefbench.metrics import outcomes, per_column, ranking
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import UNLABELLED

Rows = list[dict]
CURVE_POINTS = 50
CALIBRATION_BINS = 10
# Beyond this many classes a matrix cannot be read, and only its commonest confusions are kept.
LARGEST_MATRIX = 30
CONFUSIONS = 50


class Details:
    def __init__(self, experiment: Experiment, result: Result) -> None:
        self._experiment, self._task, self._result = experiment, experiment.task, result
        self._test = experiment.scored[experiment.scored["section"] == "test"]
        self._truth, self._said = experiment.codes[self._test["row"]], result.codes[self._test.index]
        self._scores = None if result.scores is None else result.scores[self._test.index]

    def labels(self) -> Rows:
        counts = outcomes(self._task, self._truth, self._said).sum(axis=0)
        columns = {"label": self._task.columns, **per_column(counts)}
        return pd.DataFrame(columns | {"missed": counts[2], "false_alarms": counts[1]}).to_dict("records")

    def precision_recall(self) -> Rows:
        """One curve for all labels' cells together, thinned to evenly spaced recalls."""
        actual, scores = self._cells()
        if not actual.any():
            return []
        hits, alarms = ranking(actual, scores)
        kept = np.unique(np.searchsorted(hits, np.linspace(1, hits[-1], CURVE_POINTS)))
        table = pd.DataFrame({"recall": hits / hits[-1], "precision": hits / (hits + alarms)})
        return table.iloc[kept].to_dict("records")

    def confusion(self) -> Rows:
        """A matrix for each multiclass target, or one for all yes/no labels together."""
        task = self._task
        if task.multiclass:
            matrices = [(target, task.classes[target], [i]) for i, target in enumerate(task.targets)]
        else:
            name = task.targets[0] if task.kind == "binary" else "all labels"
            matrices = [(name, ["no", "yes"], list(range(len(task.targets))))]
        rows = []
        for target, classes, columns in matrices:
            truth, said = self._truth[:, columns].astype(int), self._said[:, columns]
            cells, counts = np.unique((truth * len(classes) + said)[truth != UNLABELLED], return_counts=True)
            if len(classes) > LARGEST_MATRIX:
                wrong = np.flatnonzero(np.not_equal(*divmod(cells, len(classes))))
                kept = wrong[np.argsort(-counts[wrong], kind="stable")[:CONFUSIONS]]
                cells, counts = cells[kept], counts[kept]
            rows += [
                {"target": target, "actual": classes[actual], "predicted": classes[predicted], "count": count}
                for actual, predicted, count in zip(
                    *divmod(cells, len(classes)), counts.tolist(), strict=True
                )
            ]
        return rows

    def held_out(self) -> Rows:
        """The headline for each held-out event or, under other protocols, for each test partition."""
        experiment, test = self._experiment, self._test
        events = experiment.events if experiment.holds_out_events else None
        names = test["partition"].to_numpy() if events is None else events[test["row"]]
        return [
            {"held_out": name} | row._asdict()
            for name, row in scores_by(names, experiment, self._result, test).items()
        ]

    def without_twins(self, twins: pd.DataFrame) -> float | None:
        """The headline on the test examples with no twin in training, as a mean over partitions."""
        fresh = self._test[(twins["twin"] == "none").to_numpy()[self._test.index]]
        if fresh.empty:
            return None
        parts = scores_by(fresh["pool"].to_numpy(), self._experiment, self._result, fresh)
        figures = [row.score for row in parts.values() if row.score is not None]
        return float(np.mean(figures)) if figures else None

    def calibration(self) -> Rows:
        """For each tenth of the probability scale, how often the answer was yes."""
        if not self._result.probabilities:
            return []
        actual, scores = self._cells()
        bins = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
        sizes, said, seen = (np.bincount(bins, weights) for weights in (None, scores, actual))
        return [
            {"probability": said[i] / size, "observed": seen[i] / size, "count": size}
            for i, size in enumerate(sizes.tolist())
            if size
        ]

    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        if self._scores is None:
            return np.empty(0, bool), np.empty(0)
        labelled = self._task.labelled(self._truth)
        return self._task.indicators(self._truth)[labelled], self._scores[labelled]
