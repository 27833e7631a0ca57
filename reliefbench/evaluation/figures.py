"""The content of a metric file."""

from typing import Any

import numpy as np
import pandas as pd

from reliefbench.evaluation.bootstrap import Resampler
from reliefbench.metrics import label_metrics, ranking_metrics
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import UNLABELLED

# A figure's place in its section: a metric, or a multiclass target and a metric.
Figures = dict[tuple[str, ...], float]


def metric_file(experiment: Experiment, result: Result, *, intervals: bool = True) -> dict[str, Any]:
    headline, content = experiment.metric, {}
    for section, rows in experiment.scored.groupby("section"):
        # Outside predictions may cover the test part alone.
        if (result.codes[rows.index] == UNLABELLED).any():
            continue
        each = [figures_of(experiment, result, part) for _, part in rows.groupby("partition")]
        figures: Figures = {}
        for key in {key for one in each for key in one}:
            values, leads = [one[key] for one in each if key in one], key[-1] == headline
            if leads or section != "validation":
                figures[key] = float(np.mean(values))
            if leads and section == "cv" and len(values) > 1:
                figures[*key[:-1], f"{headline}_sd"] = float(np.std(values, ddof=1))
        if section == "test" and intervals:
            figures |= _intervals(experiment, result)
        content[str(section)] = _nested(figures)
    return content


def figures_of(experiment: Experiment, result: Result, rows: pd.DataFrame) -> Figures:
    """Every figure for some of the scored rows, taken as one set."""
    task, headline, truth = experiment.task, experiment.metric, experiment.codes[rows["row"]]
    found = label_metrics(task, truth, result.codes[rows.index])
    if task.multiclass:
        mean = {(headline,): float(np.mean([each[headline] for each in found.values()]))}
        return mean | {
            (target, name): value for target, each in found.items() for name, value in each.items()
        }
    if result.scores is not None:
        found |= ranking_metrics(truth, result.scores[rows.index], headline)
    return {(name,): value for name, value in found.items()}


def _intervals(experiment: Experiment, result: Result) -> Figures:
    resampler = Resampler(experiment, [result.codes])
    ends = resampler.interval(resampler.resampled()[:, 0])
    places = [(), *((target,) for target in experiment.task.targets if experiment.task.multiclass)]
    return {
        (*place, f"{experiment.metric}_{end}"): value
        for end, values in zip(("low", "high"), ends, strict=True)
        for place, value in zip(places, values, strict=True)
        if not np.isnan(value)
    }


def _nested(figures: Figures) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for (*target, name), value in sorted(figures.items()):
        (content.setdefault(target[0], {}) if target else content)[name] = round(float(value), 4)
    return content
