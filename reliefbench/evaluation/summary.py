"""All that the plots and the report say about a study's runs."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import pandas as pd

from reliefbench.errors import first_few
from reliefbench.evaluation.details import LARGEST_MATRIX, Details
from reliefbench.evaluation.events import event_scores
from reliefbench.evaluation.metric_files import all_scores
from reliefbench.evaluation.mistakes import Mistakes
from reliefbench.evaluation.paired_tests import Judgement, Pair, PairedTest, judge_tests, without_scores
from reliefbench.evaluation.slices import Slices
from reliefbench.evaluation.stored_scores import rounded
from reliefbench.evaluation.units import Units, units_of
from reliefbench.runs.result import Result
from reliefbench.studies import MAIN, Experiment

# Fewer than `compare` takes, since every change of a run brings its test again.
_SWAPS = 2000
# Gives the JSON value that is kept under a key, or else computes it and may keep it.
Recall = Callable[[str, Callable[[], Any]], Any]


@dataclass(frozen=True)
class StoredRun:
    """A run that is read only if it must be scored. `key` changes whenever its scores could."""

    key: str
    read: Callable[[], Result]


def summarise_study(
    experiment: Experiment,
    runs: Mapping[str, StoredRun],
    duplicates: pd.DataFrame,
    recall: Recall = lambda key, compute: compute(),
    slices: Slices | None = None,
) -> dict[str, Any]:
    """Score each run, and test each against the best. `duplicates` is the table of the study's audit.

    Only the runs that have changed are scored and tested again, and one run's scores are in memory at a time.
    """
    units = units_of(experiment)
    labels_of: dict[str, Result] = {}

    def summarise(model: str) -> dict[str, Any]:
        result = runs[model].read()
        labels_of[model] = without_scores(result)
        return _summarise_run(experiment, result, duplicates, slices)

    def test(*models: str) -> dict[str, Any] | None:
        for model in set(models) - labels_of.keys():
            labels_of[model] = without_scores(runs[model].read())
        pair = Pair(experiment, [labels_of[model] for model in models], units)
        return None if pair.same else asdict(pair.test(_SWAPS, comparisons=len(runs) - 1))

    summaries = {model: recall(f"run {run.key}", partial(summarise, model)) for model, run in runs.items()}
    best = max(summaries, key=lambda model: summaries[model]["figures"]["test"][experiment.metric])
    tests = {
        model: recall(f"pair {runs[best].key} {run.key} of {len(runs)}", partial(test, best, model))
        for model, run in runs.items()
        if model != best
    }
    rivals = _verdicts(tests, units)

    classes = experiment.task.classes
    absent = [row["label"] for row in summaries[best]["labels"] if not row["support"]]
    return {
        "task": asdict(experiment.task),
        "counts": experiment.counts,
        "saved_group": experiment.trained_on.get(MAIN),
        "resampling": {"note": units.note},
        "caveats": _caveats(experiment, units, absent),
        "caveats_by_metric": _caveats_by_metric(experiment, absent),
        "confusion_cut": [target for target in classes if len(classes[target]) > LARGEST_MATRIX],
        "best": best,
        "runs": {model: run | {"against_best": rivals.get(model)} for model, run in summaries.items()},
    }


def _summarise_run(
    experiment: Experiment, result: Result, duplicates: pd.DataFrame, slices: Slices | None
) -> dict[str, Any]:
    """All that can be said of one run without the others. `figures` is `metrics` before rounding."""
    details = Details(experiment, result)
    mistakes = Mistakes(experiment, result)
    scores = all_scores(experiment, result, slices=slices)
    return {
        "metrics": rounded(scores),
        "figures": scores,
        "notes": result.notes,
        "without_twins": details.score_without_duplicates(duplicates),
        "events": [{"event": name} | one._asdict() for name, one in event_scores(experiment, result).items()],
        "labels": details.labels(),
        "precision_recall": details.precision_recall(),
        "confusion": details.confusion(),
        "held_out": details.held_out(),
        "calibration": details.calibration(),
        "mistakes": mistakes.surest(),
        "mistakes_by_label": mistakes.by_label(),
    }


def _verdicts(tests: dict[str, dict[str, Any] | None], units: Units) -> dict[str, dict[str, Any]]:
    """A run with the same test predictions as the best has no test."""
    tested = {model: PairedTest(**fields) for model, fields in tests.items() if fields}
    judgements = dict(zip(tested, judge_tests(list(tested.values()), [units] * len(tested)), strict=True))
    verdicts = {}
    for model in tests:
        judgement = judgements.get(model, Judgement(1.0, 1.0, "same predictions"))
        verdicts[model] = asdict(judgement) | {
            "difference": tested[model].difference if model in tested else 0.0,
            "worse": judgement.verdict.startswith("worse"),
        }
    return verdicts


def _caveats(experiment: Experiment, units: Units, absent: list[str]) -> list[str]:
    """What a reader must know of all the scores. The labels that are `absent` have no positive to test."""
    if absent == experiment.task.columns:
        return ["The test set has no positive, so F1 is 0 for every model and tells nothing."]
    left_out = experiment.section("test").drop(units.rows.index)
    if left_out.empty:
        return []
    names = sorted(set(experiment.held_out_names(left_out)))
    return [f"With no positive, these have no F1 and are left out of the mean: {first_few(names)}."]


def _caveats_by_metric(experiment: Experiment, absent: list[str]) -> dict[str, str]:
    """What a reader must know of one metric alone."""
    task = experiment.task
    is_one_set = experiment.section("test")["pool"].nunique() == 1
    if task.kind == "multilabel" and is_one_set and 0 < len(absent) < len(task.targets):
        caveat = f"With no positive in the test set, these count as 0 in macro F1: {first_few(absent)}."
        return {"macro_f1": caveat}
    return {}
