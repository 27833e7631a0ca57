"""All of a run's scores, by the keys that docs/researchers/results.md describes."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from reliefbench.evaluation.events import event_scores, events_section, matrix_section
from reliefbench.evaluation.slices import Slices
from reliefbench.evaluation.stored_scores import MetricFile, by_metric, rounded
from reliefbench.evaluation.units import needs_positives, resampler_of, units_of, with_positives
from reliefbench.metrics import label_metrics, ranking_metrics, score
from reliefbench.metrics.calibration import calibration_errors
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

# A score's key in its section: a metric, or a multiclass target and a metric.
Key = tuple[str, ...]
Scores = dict[Key, float]


def metric_file(
    experiment: Experiment, result: Result, *, intervals: bool = True, slices: Slices | None = None
) -> MetricFile:
    """A run's scores to four decimals, as in `metric_file(experiment, result)["test"]["f1"]`."""
    return rounded(all_scores(experiment, result, intervals=intervals, slices=slices))


def all_scores(
    experiment: Experiment, result: Result, *, intervals: bool = True, slices: Slices | None = None
) -> MetricFile:
    """A metric file before it is rounded."""
    content = {}
    for section, rows in experiment.scored.groupby("section"):
        if not result.covers(rows.index):
            continue
        scores = _section_scores(experiment, result, rows)
        if section == "validation":  # it is for choosing, and the main metric does that
            scores = {key: value for key, value in scores.items() if _is_for_choosing(key, experiment.metric)}
        if section == "validation" and result.chose_on_validation:
            scores["used_for_tuning",] = 1
        if section == "test" and result.others:
            scores["seed_count",] = len(result.each_seed)
        if section == "test" and intervals:
            scores |= _intervals(experiment, result)
        content[str(section)] = _nested(scores)
    breakdowns: MetricFile = {
        "events": events_section(event_scores(experiment, result), experiment.metric),
        "matrix": matrix_section(experiment, result),
        "slices": slices.section(result) if slices else {},
    }
    return content | {name: section for name, section in breakdowns.items() if section}


def scores_of_rows(experiment: Experiment, result: Result, rows: pd.DataFrame) -> dict[str, float]:
    """A run's scores on some rows of one section of `experiment.scored`, as `by_metric` names them."""
    return by_metric(_nested(_section_scores(experiment, result, rows)))


def _is_for_choosing(key: Key, main_metric: str) -> bool:
    return key[-1].startswith(main_metric) or key[-1] in ("parts_left_out", "unanswered_rate")


def _section_scores(experiment: Experiment, result: Result, rows: pd.DataFrame) -> Scores:
    """The means over the seeds and the pools, and how the main metric varies."""
    section = rows["section"].iloc[0]
    main_metric = experiment.metric
    scores: Scores = {}
    for key, table in _by_pool_and_seed(experiment, result, rows).items():
        *target, metric = key
        scores[key] = float(table.mean())
        varying = table.mean(axis=1) if section == "cv" else table.mean(axis=0)  # the folds, or the seeds
        if metric == main_metric and len(varying) > 1:
            scores[*target, f"{main_metric}_sd"] = float(varying.std(ddof=1))

    pools = rows["pool"].nunique()
    left_out = pools - with_positives(experiment, rows)["pool"].nunique()
    if left_out:
        scores["parts_left_out",] = left_out
    truth = experiment.codes[rows["row"]]
    if pools > 1 and (section == "test" or left_out):
        by_seed = [
            score(experiment.task, truth, codes[rows.index], main_metric) for codes in result.codes_by_seed
        ]
        scores[f"{main_metric}_pooled",] = float(np.mean(by_seed))
    if result.may_be_unanswered:
        scores["unanswered_rate",] = result.unanswered_rate(rows.index, truth)
    return scores


def _by_pool_and_seed(experiment: Experiment, result: Result, rows: pd.DataFrame) -> dict[Key, np.ndarray]:
    """For each metric, a row for each pool in which it is defined, and a column for each seed."""
    pools = rows.groupby("pool")
    has_positives = set(with_positives(experiment, rows)["pool"].unique())
    tables = defaultdict(list)
    for pool, pool_rows in pools:
        # One of several pools may well lack a label, which then does not count against the model.
        by_seed = [_scores(experiment, seeded, pool_rows, len(pools) > 1) for seeded in result.each_seed]
        for key in by_seed[0]:
            if pool in has_positives or not needs_positives(key[-1]):
                tables[key].append([scores[key] for scores in by_seed])
    return {key: np.array(table) for key, table in tables.items()}


def _scores(experiment: Experiment, result: Result, rows: pd.DataFrame, seen_only: bool) -> Scores:
    """Every metric for one pool of scored rows."""
    truth = experiment.codes[rows["row"]]
    metrics = label_metrics(experiment.task, truth, result.codes[rows.index], seen_only=seen_only)
    errors = {}
    if result.scores is not None and result.probabilities:
        errors = calibration_errors(experiment.task, truth, result.scores[rows.index])
    scores: Scores = {}
    if errors:
        scores["calibration_error",] = float(np.mean(list(errors.values())))
    if not experiment.task.multiclass:
        metrics |= _areas(experiment, result, rows)
        return scores | {(name,): value for name, value in metrics.items()}
    scores[experiment.metric,] = float(np.mean([own[experiment.metric] for own in metrics.values()]))
    for target, own in metrics.items():
        scores |= {(target, name): value for name, value in own.items()}
        if errors:
            scores[target, "calibration_error"] = errors[target]
    return scores


def _areas(experiment: Experiment, result: Result, rows: pd.DataFrame) -> dict[str, float]:
    """Two fitted models' scores are not on one scale, so pooled folds are ranked one at a time."""
    if result.scores is None:
        return {}
    by_partition = [
        ranking_metrics(experiment.codes[own["row"]], result.scores[own.index], experiment.metric)
        for _, own in rows.groupby("partition")
    ]
    return pd.DataFrame(by_partition).mean().to_dict()


def _intervals(experiment: Experiment, result: Result) -> Scores:
    units = units_of(experiment)
    resampler = resampler_of(experiment, [result.codes_by_seed], units)
    ends = resampler.score_interval(constant=_ignores_its_input(experiment, result, units.rows))
    prefixes: list[Key] = [()]
    if experiment.task.multiclass:
        prefixes += [(target,) for target in experiment.task.targets]

    scores: Scores = {}
    for end, values in zip(("low", "high"), ends, strict=True):
        for prefix, value in zip(prefixes, values.tolist(), strict=True):
            if not np.isnan(value):
                scores[*prefix, f"{experiment.metric}_{end}"] = value
    if units.name != "examples" or experiment.groups is not None or experiment.events is not None:
        scores[f"resampled_{units.name}",] = units.count
    if units.too_few:
        scores["too_few_groups",] = 1
    return scores


def _ignores_its_input(experiment: Experiment, result: Result, rows: pd.DataFrame) -> bool:
    """Whether a run gives all the rows the same scores. Pooled folds may each have their own."""
    if result.scores is None:
        return False
    sets = [own for _, own in rows.groupby("partition")] if experiment.pools_folds else [rows]
    return not any(np.ptp(result.scores[own.index], axis=0).any() for own in sets)


def _nested(scores: Scores) -> dict[str, Any]:
    section: dict[str, Any] = {}
    for (*target, name), value in sorted(scores.items()):
        place = section.setdefault(target[0], {}) if target else section
        place[name] = value
    return section
