"""The main metric on each slice of the test set, with its size and its interval."""

from functools import cached_property

import numpy as np
import pandas as pd

from reliefbench.evaluation.units import Units, is_positive, units_among
from reliefbench.metrics.intervals import Resampler
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

SliceScores = dict[str, float]


class Slices:
    """A study's slices, which serve all of its runs. `table` is what `studies.slices.slices_of` gave."""

    def __init__(self, experiment: Experiment, table: pd.DataFrame) -> None:
        self._experiment = experiment
        self._table = table.drop(columns="id")

    def section(self, result: Result) -> dict[str, dict[str, SliceScores]]:
        """The section `slices` of a run's metric file. It is empty if the study has no slices."""
        return {
            column: {name: self._scores(units, result) for name, units in slices.items()}
            for column, slices in self._units.items()
        }

    @cached_property
    def _units(self) -> dict[str, dict[str, Units]]:
        """A slice has the rows of all test partitions together, and resamples what the whole study would."""
        test = self._experiment.section("test")
        units = {}
        for column, names in self._table.items():
            slices = test.groupby(names.to_numpy()[test["row"]])
            units[str(column)] = {str(name): units_among(self._experiment, rows) for name, rows in slices}
        return units

    def _scores(self, units: Units, result: Result) -> SliceScores:
        """With no positive there is no F1, so such a slice has only its counts."""
        experiment = self._experiment
        metric = experiment.metric
        examples = units.rows["row"].unique()
        truth = experiment.codes[units.rows["row"]]
        predicted = result.codes_by_seed[:, units.rows.index]
        scores: SliceScores = {
            "examples": len(examples),
            "positives": int(is_positive(experiment)[examples].sum()),
        }
        if result.may_be_unanswered:
            scores["unanswered_rate"] = result.unanswered_rate(units.rows.index, truth)
        if not scores["positives"]:
            return scores

        resampler = Resampler(experiment.task, metric, truth, [predicted], units.numbers, seen_only=True)
        scores[metric] = float(resampler.scores()[0, 0])
        # One example, or the copies of one, could have scored anything.
        low, high = resampler.score_interval()[:, 0].tolist() if units.count > 1 else (0.0, 1.0)
        if not np.isnan(low):
            scores |= {f"{metric}_low": low, f"{metric}_high": high}
        if units.too_few and units.name != "examples":
            scores["too_few_groups"] = 1
        return scores
