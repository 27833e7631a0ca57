"""All that the plots and the report say about a study's runs. Only `metrics` is rounded."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from reliefbench.errors import first_few
from reliefbench.evaluation.details import LARGEST_MATRIX, Details
from reliefbench.evaluation.events import event_scores, worst_events
from reliefbench.evaluation.metric_files import all_scores, rounded
from reliefbench.evaluation.mistakes import Mistakes
from reliefbench.evaluation.paired_tests import NARROW_VERDICTS, Judgement, Pair, judge
from reliefbench.evaluation.units import Units, units_of
from reliefbench.runs.result import Result
from reliefbench.store.paths import PLOTS
from reliefbench.studies import Experiment

# Fewer than `compare` takes, since every change of a run brings these tests again.
_SWAPS = 2000


def summarise_study(
    experiment: Experiment, results: Iterable[tuple[str, Result]], twins: pd.DataFrame
) -> dict[str, Any]:
    """`results` is read once, so that one run's scores are in memory at a time."""
    task, units, runs, predictions = experiment.task, units_of(experiment), {}, {}
    for model, result in results:
        runs[model], predictions[model] = summarise(experiment, result, twins), result.codes_by_seed
    best = max(runs, key=lambda model: runs[model]["figures"]["test"][experiment.metric])
    rivals = _against(best, experiment, predictions, units)
    narrow = any(rival["narrow"] for rival in rivals.values())
    return {
        "task": asdict(task),
        "metric": experiment.metric,
        "counts": experiment.counts,
        "holds_out_events": experiment.holds_out_events,
        "resampling": {
            "unit": units.name,
            "count": units.count,
            "too_few": units.too_few,
            "note": units.note,
        },
        "caveats": [*_caveats(experiment, units, runs), *[NARROW_VERDICTS] * narrow],
        "confusion_cut": [
            target for target, classes in task.classes.items() if len(classes) > LARGEST_MATRIX
        ],
        "best": best,
        "runs": {model: run | {"against_best": rivals.get(model)} for model, run in runs.items()},
    }


def summarise(experiment: Experiment, result: Result, twins: pd.DataFrame) -> dict[str, Any]:
    details, mistakes = Details(experiment, result), Mistakes(experiment, result)
    figures, events = all_scores(experiment, result), event_scores(experiment, result)
    worst = worst_events(events)
    bins = details.calibration()
    gaps = [abs(one["probability"] - one["observed"]) for one in bins]
    return {
        "metrics": rounded(figures),
        "figures": figures,
        "notes": result.notes,
        "without_twins": details.without_twins(twins),
        "events": [{"event": name} | event._asdict() for name, event in events.items()],
        "worst_event": worst[0] if len(worst) == 1 else None,
        **{name: getattr(details, name)() for name in PLOTS},
        "calibration": bins,
        "calibration_error": np.average(gaps, weights=[one["count"] for one in bins]) if bins else None,
        "mistakes": mistakes.surest(),
        "mistakes_by_label": mistakes.by_label(),
    }


def plot_rows(summaries: dict[str, dict[str, Any]], plot: str) -> list[dict[str, Any]]:
    return [{"model": model} | row for model, summary in summaries.items() for row in summary[plot]]


def _against(
    best: str, experiment: Experiment, predictions: dict[str, np.ndarray], units: Units
) -> dict[str, dict[str, Any]]:
    pairs = {
        model: Pair(experiment, [predictions[best], own], units)
        for model, own in predictions.items()
        if model != best
    }
    tested = {model: pair for model, pair in pairs.items() if not pair.same}
    judged = dict(zip(tested, judge(list(tested.values()), _SWAPS), strict=True))
    same = Judgement(1.0, 1.0, "same predictions")
    return {
        model: asdict(said := judged.get(model, same))
        | {"difference": pair.difference, "worse": said.verdict.startswith("worse")}
        for model, pair in pairs.items()
    }


def _caveats(experiment: Experiment, units: Units, runs: dict[str, dict[str, Any]]) -> Iterator[str]:
    """What a reader must know of the scores."""
    metric, any_run = experiment.metric, next(iter(runs.values()))
    test = experiment.scored[experiment.scored["section"] == "test"]
    absent = [row["label"] for row in any_run["labels"] if not row["support"]]
    if len(absent) == len(any_run["labels"]):
        yield f"The test part has no positive, so {metric} is 0 for every model and tells nothing."
    elif absent and experiment.task.kind == "multilabel" and test["pool"].nunique() == 1:
        yield f"With no positive in the test part, these count as 0 in macro_f1: {first_few(absent)}."
    if len(left_out := test.drop(units.rows.index)):
        events = experiment.events if experiment.holds_out_events else None
        names = left_out["partition"] if events is None else events[left_out["row"]]
        yield (
            f"With no positive, these have no {metric} and are left out of the mean: "
            f"{first_few(sorted(set(names)))}. The pooled figure counts their false alarms."
        )
    if seeded := [model for model, run in runs.items() if "seed_count" in run["figures"]["test"]]:
        yield (
            f"Scores are means over seeds for {', '.join(seeded)}. Their labels, curves and mistakes "
            "are those of the first seed, whose model is saved."
        )
