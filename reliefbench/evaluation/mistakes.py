"""The wrong answers that a model was surest of: over all, and for each label."""

from typing import Any

import numpy as np

from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import UNLABELLED

MISTAKES = 10
PER_LABEL = 3
MOST_LABELS = 40
_SHOWN_CHARACTERS = 400


class Mistakes:
    def __init__(self, experiment: Experiment, result: Result) -> None:
        self._experiment, self._task = experiment, experiment.task
        # Repeats score an example several times, and it should be shown once.
        test = experiment.scored[experiment.scored["section"] == "test"].drop_duplicates("row")
        self._rows, self._ids = test["row"].to_numpy(), test["id"].tolist()
        self._truth, self._said = experiment.codes[self._rows], result.codes[test.index]
        self._wrong = (self._truth != self._said) & (self._truth != UNLABELLED)
        self._scores = None if result.scores is None else result.scores[test.index]
        if self._scores is None:
            self._sureness = np.zeros(self._wrong.shape)
        elif self._task.multiclass:
            starts = np.array([span.start for span in self._task.spans()])
            self._scores = self._sureness = np.take_along_axis(self._scores, self._said + starts, 1)
        else:
            self._sureness = np.where(self._said == 1, 1, -1) * (self._scores - 0.5 * result.probabilities)

    def surest(self) -> list[dict[str, Any]]:
        """One for each example at most."""
        if self._scores is None:
            return []
        sureness = np.where(self._wrong, self._sureness, -np.inf)
        places = _first(self._wrong.any(axis=1), sureness.max(axis=1), MISTAKES)
        return [self._row(place, int(sureness[place].argmax())) for place in places]

    def by_label(self) -> list[dict[str, Any]]:
        """Of the labels or classes with the most mistakes."""
        task, columns = self._task, self._task.columns
        positions = np.repeat(np.arange(len(task.targets)), task.sizes if task.multiclass else 1).tolist()
        kinds = {
            kind: task.indicators(codes) & self._wrong[:, positions]
            for kind, codes in (("missed", self._truth), ("false_alarms", self._said))
        }
        counts = np.sum([cells.sum(axis=0) for cells in kinds.values()], axis=0)
        return [
            {"label": columns[column]}
            | {kind: self._some(cells[:, column], positions[column]) for kind, cells in kinds.items()}
            for column in np.sort(_first(counts > 0, counts, MOST_LABELS))
        ]

    def _some(self, among: np.ndarray, position: int) -> list[dict[str, Any]]:
        return [self._row(place, position) for place in _first(among, self._sureness[:, position], PER_LABEL)]

    def _row(self, place: int, position: int) -> dict[str, Any]:
        target, whole = self._task.targets[position], self._experiment.inputs[self._rows[place]]
        names, cut = self._task.classes.get(target, ["no", "yes"]), len(whole) > _SHOWN_CHARACTERS
        return {
            "id": self._ids[place],
            "input": whole[:_SHOWN_CHARACTERS] + "\N{HORIZONTAL ELLIPSIS}" * cut,
            "cut": cut,
            "label": target,
            "actual": names[self._truth[place, position]],
            "predicted": names[self._said[place, position]],
            "score": None if self._scores is None else float(self._scores[place, position]),
        }


def _first(among: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest values among some."""
    places = np.flatnonzero(among)
    return places[np.argsort(-values[places], kind="stable")[:count]]
