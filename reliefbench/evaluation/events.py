"""The headline on each event of the test part, whatever the protocol."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from reliefbench.evaluation.units import is_positive
from reliefbench.metrics import headlines, outcomes
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

Rows = list[dict[str, Any]]
# A metric file must stay readable in `dvc metrics diff`. The summary lists every event.
MOST_LISTED = 30


def event_scores(experiment: Experiment, result: Result) -> Rows:
    if experiment.events is None:
        return []
    test = experiment.scored[experiment.scored["section"] == "test"]
    events = experiment.events[test["row"]]
    return [{"event": name} | row for name, row in scores_by(events, experiment, result, test)]


def scores_by(
    names: np.ndarray, experiment: Experiment, result: Result, rows: pd.DataFrame
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The headline of the scored rows of each name, as a mean over seeds. With no positive there is none."""
    task, truth = experiment.task, experiment.codes[rows["row"]]
    places = dict(sorted(rows.groupby(names).indices.items()))
    figures = []
    for one in result.each_seed:
        found = outcomes(task, truth, one.codes[rows.index])
        counts = np.stack([found[some].sum(axis=0) for some in places.values()])
        figures.append(headlines(task, counts, experiment.metric, seen_only=len(places) > 1)[:, 0])
    positive = is_positive(experiment)[rows["row"]]
    for (name, some), figure in zip(places.items(), np.mean(figures, axis=0).tolist(), strict=True):
        count = int(positive[some].sum())
        yield str(name), {"examples": len(some), "positives": count, "score": figure if count else None}


def worst_event(events: Rows) -> str | None:
    """Of those with the lowest score, the one with the most positives."""
    scored = [row for row in events if row["score"] is not None]
    return min(scored, key=lambda row: (row["score"], -row["positives"]))["event"] if scored else None


def event_figures(events: Rows, metric: str) -> dict[str, Any]:
    """The section `events` of a metric file. It holds numbers alone, so an event's name is a key."""
    scores = {row["event"]: row["score"] for row in events if row["score"] is not None}
    if (worst := worst_event(events)) is None:
        return {}
    figures = {
        "count": len(events),
        "left_out": len(events) - len(scores),
        "worst": {worst: scores[worst]},
        f"{metric}_mean": float(np.mean(list(scores.values()))),
        f"{metric}_worst": scores[worst],
    }
    return figures | ({metric: scores} if len(events) <= MOST_LISTED else {})
