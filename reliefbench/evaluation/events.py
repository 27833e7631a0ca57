"""The main metric on each event of the test set, whatever the protocol.

An event is one of the dataset's own groups. That is usually a disaster, but it may be a place or a
search keyword.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reliefbench.evaluation.units import is_positive
from reliefbench.metrics import main_scores, outcomes
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

# The files in Git must stay small. The summary lists every event.
MOST_LISTED = 30


class GroupScore(NamedTuple):
    """The main metric on some of the scored rows. With no positive among them there is no score."""

    examples: int
    positives: int
    score: float | None


def event_scores(experiment: Experiment, result: Result) -> dict[str, GroupScore]:
    """The score of each event in the test set. It is empty if the dataset has no groups."""
    if experiment.events is None:
        return {}
    test = experiment.section("test")
    return scores_by(experiment.events[test["row"]], experiment, result, test)


def scores_by(
    names: np.ndarray, experiment: Experiment, result: Result, rows: pd.DataFrame
) -> dict[str, GroupScore]:
    """Group some of `experiment.scored` by a name for each, and score each group as a mean over seeds."""
    task = experiment.task
    truth = experiment.codes[rows["row"]]
    groups = dict(sorted(rows.groupby(names).indices.items()))
    by_seed = []
    for seeded in result.each_seed:
        cells = outcomes(task, truth, seeded.codes[rows.index])
        counts = np.stack([cells[members].sum(axis=0) for members in groups.values()])
        by_seed.append(main_scores(task, counts, experiment.metric, seen_only=len(groups) > 1)[:, 0])

    has_label = is_positive(experiment)[rows["row"]]
    scores = {}
    for (name, members), score in zip(groups.items(), np.mean(by_seed, axis=0).tolist(), strict=True):
        positives = int(has_label[members].sum())
        scores[str(name)] = GroupScore(len(members), positives, score if positives else None)
    return scores


def events_section(events: dict[str, GroupScore], metric: str) -> dict[str, Any]:
    """The section `events` of a metric file. It holds numbers alone, so an event's name is a key."""
    scores = _defined_scores(events)
    if not scores:
        return {}
    section: dict[str, Any] = {
        "count": len(events),
        "left_out": len(events) - len(scores),
        f"{metric}_mean": float(np.mean(list(scores.values()))),
        f"{metric}_worst": min(scores.values()),
    }
    lowest = round(min(scores.values()), 4)
    worst = [name for name, score in scores.items() if round(score, 4) == lowest]
    if len(worst) == 1:
        section["worst"] = {worst[0]: scores[worst[0]]}
    else:
        section["tied_for_worst"] = len(worst)
    if len(events) <= MOST_LISTED:
        section[metric] = scores
    return section


def matrix_section(experiment: Experiment, result: Result) -> dict[str, dict[str, dict[str, float]]]:
    """The section `matrix` of a metric file, as in `section["f1"][trained_on][tested_on]`.

    A cell with no positive is left out. Under other protocols the section is empty.
    """
    if not experiment.is_matrix or experiment.events is None:
        return {}
    sections = [name for name in ("test", "own_group") if result.covers(experiment.section(name).index)]
    scored = experiment.scored
    grid = {}
    for partition, rows in scored[scored["section"].isin(sections)].groupby("partition"):
        cells = scores_by(experiment.events[rows["row"]], experiment, result, rows)
        grid[experiment.trained_on[str(partition)]] = _defined_scores(cells)
    return {experiment.metric: dict(sorted(grid.items()))}


def _defined_scores(events: dict[str, GroupScore]) -> dict[str, float]:
    return {name: event.score for name, event in events.items() if event.score is not None}
