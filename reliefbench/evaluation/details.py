"""What lies behind a run's headline. The test rows of all partitions are taken together."""

from typing import Any

import numpy as np
import pandas as pd

from reliefbench.metrics import headlines, outcomes, per_column, ranking
from reliefbench.runs.result import Result
from reliefbench.studies import MAIN, Experiment
from reliefbench.tasks import UNLABELLED

Rows = list[dict[str, Any]]
CURVE_POINTS = 50
CALIBRATION_BINS = 10
MISTAKES = 10
_SHOWN_CHARACTERS = 400


class Details:
    def __init__(self, experiment: Experiment, result: Result) -> None:
        self._experiment, self._task, self._probabilities = experiment, experiment.task, result.probabilities
        self._test = experiment.scored[experiment.scored["section"] == "test"]
        self._truth, self._said = experiment.codes[self._test["row"]], result.codes[self._test.index]
        self._scores = None if result.scores is None else result.scores[self._test.index]
        self._outcomes = outcomes(self._task, self._truth, self._said)

    def labels(self) -> Rows:
        table = pd.DataFrame({"label": self._task.columns, **per_column(self._outcomes.sum(axis=0))})
        return table.round(4).to_dict("records")

    def precision_recall(self) -> Rows:
        """One curve for all labels' cells together, thinned to evenly spaced recalls."""
        actual, scores = self._cells()
        if not actual.any():
            return []
        hits, alarms = ranking(actual, scores)
        kept = np.unique(np.searchsorted(hits, np.linspace(1, hits[-1], CURVE_POINTS)))
        table = pd.DataFrame({"recall": hits / hits[-1], "precision": hits / (hits + alarms)})
        return table.iloc[kept].round(4).to_dict("records")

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
            rows += [
                {"target": target, "actual": classes[actual], "predicted": classes[predicted], "count": count}
                for actual, predicted, count in zip(
                    *divmod(cells, len(classes)), counts.tolist(), strict=True
                )
            ]
        return rows

    def held_out(self) -> Rows:
        """The headline for each held-out group or, under other protocols, for each test partition."""
        experiment = self._experiment
        by_group = experiment.groups is not None and not len(experiment.rows(MAIN, "test"))
        names = experiment.examples["group"].iloc[self._test["row"]] if by_group else self._test["partition"]
        return [
            {"held_out": name, "examples": len(places), "score": round(self._headline(places), 4)}
            for name, places in sorted(names.groupby(names.to_numpy()).indices.items())
        ]

    def without_twins(self, twins: pd.DataFrame) -> float | None:
        """The headline on the test examples with no twin in training, as a mean over partitions."""
        fresh = (twins["twin"] == "none").to_numpy()[self._test.index]
        parts = [places[fresh[places]] for places in self._test.groupby("partition").indices.values()]
        figures = [self._headline(places) for places in parts if len(places)]
        return round(float(np.mean(figures)), 4) if figures else None

    def calibration(self) -> Rows:
        """For each tenth of the probability scale, how often the answer was yes."""
        if not self._probabilities:
            return []
        actual, scores = self._cells()
        bins = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
        sizes, said, seen = (np.bincount(bins, weights) for weights in (None, scores, actual))
        return [
            {"probability": round(said[i] / size, 4), "observed": round(seen[i] / size, 4), "count": size}
            for i, size in enumerate(sizes.tolist())
            if size
        ]

    def mistakes(self) -> Rows:
        """The wrong answers that the model was surest of, one for each example at most."""
        task, scores = self._task, self._scores
        if scores is None:
            return []
        if task.multiclass:
            scores = np.take_along_axis(
                scores, self._said + np.array([span.start for span in task.spans()]), 1
            )
            sureness = scores
        else:
            sureness = np.where(self._said == 1, 1, -1) * (scores - 0.5 * self._probabilities)
        sureness = np.where((self._truth != self._said) & (self._truth != UNLABELLED), sureness, -np.inf)
        worst, rows = sureness.max(axis=1), []
        for place in np.argsort(-worst, kind="stable")[: min(MISTAKES, np.isfinite(worst).sum())]:
            position = int(sureness[place].argmax())
            names = task.classes.get(task.targets[position], ["no", "yes"])
            example = self._experiment.examples.iloc[self._test["row"].iloc[place]]
            rows.append(
                {
                    "id": example["id"],
                    "input": example[task.input][:_SHOWN_CHARACTERS],
                    "label": task.targets[position],
                    "actual": names[self._truth[place, position]],
                    "predicted": names[self._said[place, position]],
                    "score": round(float(scores[place, position]), 3),
                }
            )
        return rows

    def _headline(self, places: np.ndarray) -> float:
        return float(headlines(self._task, self._outcomes[places].sum(axis=0), self._experiment.metric)[0])

    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        if self._scores is None:
            return np.empty(0, bool), np.empty(0)
        labelled = self._task.labelled(self._truth)
        return self._task.indicators(self._truth)[labelled], self._scores[labelled]
