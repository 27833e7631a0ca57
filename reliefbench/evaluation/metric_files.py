"""The content of a metric file."""

from typing import Any

import numpy as np
import pandas as pd

from reliefbench.evaluation.bootstrap import Resampler
from reliefbench.evaluation.events import event_figures, event_scores
from reliefbench.evaluation.units import units_of, with_positives
from reliefbench.metrics import label_metrics, ranking_metrics
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import UNLABELLED

# A figure's place in its section: a metric, or a multiclass target and a metric.
Figures = dict[tuple[str, ...], float]
_NEED_NO_POSITIVE = ("accuracy", "hamming_loss", "subset_accuracy")


def metric_file(experiment: Experiment, result: Result, *, intervals: bool = True) -> dict[str, Any]:
    return rounded(all_figures(experiment, result, intervals=intervals))


def rounded(content: Any) -> Any:
    if isinstance(content, dict):
        return {key: rounded(value) for key, value in content.items()}
    return round(content, 4) if isinstance(content, float) else content


def all_figures(experiment: Experiment, result: Result, *, intervals: bool = True) -> dict[str, Any]:
    """A metric file before it is rounded."""
    content = {}
    for section, rows in experiment.scored.groupby("section"):
        # Outside predictions may cover the test part alone.
        if (result.codes[rows.index] == UNLABELLED).any():
            continue
        figures = _section(experiment, result, str(section), rows)
        if section == "validation" and result.chose_on_validation:
            figures["used_for_tuning",] = 1
        if section == "test" and result.others:
            figures["seed_count",] = len(result.each_seed)
        if section == "test" and intervals:
            figures |= _intervals(experiment, result)
        content[str(section)] = _nested(figures)
    if events := event_figures(event_scores(experiment, result), experiment.metric):
        content["events"] = events
    return content


def figures_of(experiment: Experiment, result: Result, rows: pd.DataFrame, *, whole: bool = True) -> Figures:
    """Every figure for some of the scored rows, taken as one set.

    Rows that are not a `whole` section may well lack a label, which then does not count against the model.
    """
    task, headline, truth = experiment.task, experiment.metric, experiment.codes[rows["row"]]
    found = label_metrics(task, truth, result.codes[rows.index], seen_only=not whole)
    if task.multiclass:
        mean = {(headline,): float(np.mean([each[headline] for each in found.values()]))}
        return mean | {
            (target, name): value for target, each in found.items() for name, value in each.items()
        }
    if result.scores is not None:
        found |= ranking_metrics(truth, result.scores[rows.index], headline)
    return {(name,): value for name, value in found.items()}


def _section(experiment: Experiment, result: Result, section: str, rows: pd.DataFrame) -> Figures:
    """The means over the seeds and the partitions, and how the headline varies."""
    headline, parts = experiment.metric, dict(list(rows.groupby("partition")))
    counted = set(with_positives(experiment, rows)["partition"].unique())
    values: dict[tuple[str, ...], dict[str, list[float]]] = {}
    for name, part in parts.items():
        for one in result.each_seed:
            for key, value in figures_of(experiment, one, part, whole=len(parts) == 1).items():
                if name in counted or key[-1] in _NEED_NO_POSITIVE:
                    values.setdefault(key, {}).setdefault(name, []).append(value)
    figures: Figures = {}
    for key, by_partition in values.items():
        table, leads = np.array(list(by_partition.values())), key[-1] == headline
        if leads or section != "validation":
            figures[key] = float(table.mean())
        varying = table.mean(axis=1 if section == "cv" else 0)  # over the folds, or else over the seeds
        if leads and len(varying) > 1:
            figures[*key[:-1], f"{headline}_sd"] = float(varying.std(ddof=1))
    if len(counted) < len(parts):
        figures["parts_left_out",] = len(parts) - len(counted)
    if len(parts) > 1 and (section == "test" or len(counted) < len(parts)):
        pooled = [figures_of(experiment, Result(one.codes), rows)[headline,] for one in result.each_seed]
        figures[f"{headline}_pooled",] = float(np.mean(pooled))
    return figures


def _intervals(experiment: Experiment, result: Result) -> Figures:
    units = units_of(experiment)
    blind = result.scores is not None and not np.ptp(result.scores[units.rows.index], axis=0).any()
    ends = Resampler(experiment, [result.codes_by_seed], units).ends(blind=blind)
    places = [(), *((target,) for target in experiment.task.targets if experiment.task.multiclass)]
    figures: Figures = {
        (*place, f"{experiment.metric}_{end}"): float(value)
        for end, values in zip(("low", "high"), ends, strict=True)
        for place, value in zip(places, values, strict=True)
        if not np.isnan(value)
    }
    if experiment.groups is not None or experiment.events is not None:
        figures[f"resampled_{units.name}",] = units.count
    if units.too_few:
        figures["too_few_groups",] = 1
    return figures


def _nested(figures: Figures) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for (*target, name), value in sorted(figures.items()):
        (content.setdefault(target[0], {}) if target else content)[name] = value
    return content
