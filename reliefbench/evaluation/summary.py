"""All that the plots and the report say about a study's runs. Only `metrics` is rounded."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, TypedDict

import pandas as pd

from reliefbench.errors import first_few
from reliefbench.evaluation.details import LARGEST_MATRIX, Details, Rows
from reliefbench.evaluation.events import event_scores, worst_events
from reliefbench.evaluation.matrix import group_sizes
from reliefbench.evaluation.metric_files import all_scores
from reliefbench.evaluation.mistakes import LabelMistakes, Mistake, Mistakes
from reliefbench.evaluation.paired_tests import (
    Judgement,
    Pair,
    PairedTest,
    has_too_few_groups,
    judge_tests,
    without_scores,
)
from reliefbench.evaluation.slices import Slices
from reliefbench.evaluation.stored_scores import MetricFile, rounded
from reliefbench.evaluation.units import Units, units_of
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

# Fewer than `compare` takes, since every change of a run brings its test again.
_SWAPS = 2000
# Gives the JSON value that is kept under a key, or else computes it and may keep it.
Recall = Callable[[str, Callable[[], Any]], Any]


@dataclass(frozen=True)
class StoredRun:
    """A run that is read only if it must be scored. `key` changes whenever its scores could."""

    key: str
    read: Callable[[], Result]


class RunSummary(TypedDict):
    """One run's entry in a study's summary. `figures` is its metric file before rounding."""

    metrics: MetricFile
    figures: MetricFile
    notes: list[str]
    without_twins: float | None
    events: Rows
    worst_event: str | None
    labels: Rows
    precision_recall: Rows
    confusion: Rows
    held_out: Rows
    calibration: Rows
    mistakes: list[Mistake]
    mistakes_by_label: list[LabelMistakes]


def summarise_study(
    experiment: Experiment,
    runs: Mapping[str, StoredRun],
    duplicates: pd.DataFrame,
    recall: Recall = lambda key, compute: compute(),
    slices: Slices | None = None,
) -> dict[str, Any]:
    """Score each run, and test each against the best.

    Parameters
    ----------
    experiment
        The study.
    runs
        Its runs, by the name of their model. One run's scores are in memory at a time.
    duplicates
        The table of the study's audit.
    recall
        A cache, through which only the runs that have changed are scored and tested again.
    slices
        The study's slices, if it has any.

    Returns
    -------
    The content of data/summaries/STUDY.json, less the audit's findings.
    """
    units = units_of(experiment)
    scorer = _Scorer(experiment, runs, duplicates, units, recall, slices)
    summaries = {model: scorer.summary(model) for model in runs}
    best = max(summaries, key=lambda model: summaries[model]["figures"]["test"][experiment.metric])
    rivals = _against_best(best, [model for model in runs if model != best], scorer, units)

    classes = experiment.task.classes
    return {
        "task": asdict(experiment.task),
        "metric": experiment.metric,
        "counts": experiment.counts,
        "holds_out_events": experiment.holds_out_events,
        "matrix_groups": group_sizes(experiment),
        "resampling": {
            "unit": units.name,
            "count": units.count,
            "too_few": units.too_few,
            "note": units.note,
        },
        "caveats": list(_caveats(experiment, units, summaries)),
        "caveats_by_metric": _caveats_by_metric(experiment, summaries),
        "confusion_cut": [target for target in classes if len(classes[target]) > LARGEST_MATRIX],
        "best": best,
        "runs": {
            model: {**summary, "against_best": rivals.get(model)} for model, summary in summaries.items()
        },
    }


def summarise_run(
    experiment: Experiment, result: Result, duplicates: pd.DataFrame, slices: Slices | None = None
) -> RunSummary:
    """All that can be said of one run without looking at the others."""
    details = Details(experiment, result)
    mistakes = Mistakes(experiment, result)
    scores = all_scores(experiment, result, slices=slices)
    events = event_scores(experiment, result)
    worst = worst_events(events)
    return RunSummary(
        metrics=rounded(scores),
        figures=scores,
        notes=result.notes,
        without_twins=details.score_without_duplicates(duplicates),
        events=[{"event": name} | event._asdict() for name, event in events.items()],
        worst_event=worst[0] if len(worst) == 1 else None,
        labels=details.labels(),
        precision_recall=details.precision_recall(),
        confusion=details.confusion(),
        held_out=details.held_out(),
        calibration=details.calibration(),
        mistakes=mistakes.surest(),
        mistakes_by_label=mistakes.by_label(),
    )


def plot_rows(summaries: dict[str, dict[str, Any]], plot: str) -> Rows:
    """The rows of one of `paths.PLOTS` for all of a study's runs, each with its `model`."""
    return [{"model": model} | row for model, summary in summaries.items() for row in summary[plot]]


class _Scorer:
    """The slow work on a study's runs, each piece of it done only if the cache lacks it."""

    def __init__(
        self,
        experiment: Experiment,
        runs: Mapping[str, StoredRun],
        duplicates: pd.DataFrame,
        units: Units,
        recall: Recall,
        slices: Slices | None,
    ) -> None:
        self._experiment = experiment
        self._runs = runs
        self._duplicates = duplicates
        self._units = units
        self._recall = recall
        self._slices = slices
        self._predictions: dict[str, Result] = {}

    def summary(self, model: str) -> RunSummary:
        def compute() -> RunSummary:
            return summarise_run(self._experiment, self._read(model), self._duplicates, self._slices)

        return self._recall(f"run {self._runs[model].key}", compute)

    def paired_test(self, first: str, second: str) -> PairedTest | None:
        """There is no test of two runs with the same test predictions."""
        by_example = has_too_few_groups(self._units, len(self._runs) - 1)
        key = f"pair {self._runs[first].key} {self._runs[second].key} {by_example}"
        fields = self._recall(key, partial(self._test, first, second, by_example))
        return PairedTest(**fields) if fields else None

    def _test(self, first: str, second: str, by_example: bool) -> dict[str, float | None]:
        for model in (first, second):
            if model not in self._predictions:
                self._read(model)
        pair = Pair(self._experiment, [self._predictions[first], self._predictions[second]], self._units)
        return {} if pair.same else asdict(pair.test(_SWAPS, also_by_example=by_example))

    def _read(self, model: str) -> Result:
        result = self._runs[model].read()
        self._predictions[model] = without_scores(result)
        return result


def _against_best(best: str, others: list[str], scorer: _Scorer, units: Units) -> dict[str, dict[str, Any]]:
    tests = {}
    for model in others:
        test = scorer.paired_test(best, model)
        if test is not None:
            tests[model] = test
    judgements = dict(zip(tests, judge_tests(list(tests.values()), [units] * len(tests)), strict=True))

    rivals = {}
    for model in others:
        judgement = judgements.get(model, Judgement(1.0, 1.0, "same predictions"))
        rivals[model] = asdict(judgement) | {
            "difference": tests[model].difference if model in tests else 0.0,
            "worse": judgement.verdict.startswith("worse"),
        }
    return rivals


def _caveats(experiment: Experiment, units: Units, runs: dict[str, RunSummary]) -> Iterator[str]:
    """What a reader must know of all the scores."""
    test = experiment.section("test")
    labels = next(iter(runs.values()))["labels"]
    if not any(row["support"] for row in labels):
        yield "The test set has no positive, so F1 is 0 for every model and tells nothing."

    left_out = test.drop(units.rows.index)
    if len(left_out):
        names = experiment.held_out_names(left_out)
        yield (
            "With no positive, these have no F1 and are left out of the mean: "
            f"{first_few(sorted(set(names)))}."
        )


def _caveats_by_metric(experiment: Experiment, runs: dict[str, RunSummary]) -> dict[str, str]:
    """What a reader must know of one metric alone."""
    labels = next(iter(runs.values()))["labels"]
    absent = [row["label"] for row in labels if not row["support"]]
    is_one_set = experiment.section("test")["pool"].nunique() == 1
    if experiment.task.kind == "multilabel" and is_one_set and 0 < len(absent) < len(labels):
        caveat = f"With no positive in the test set, these count as 0 in macro F1: {first_few(absent)}."
        return {"macro_f1": caveat}
    return {}
