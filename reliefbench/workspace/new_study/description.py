"""What `add` prints of a study before it writes anything."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reliefbench.config.studies import Protocol
from reliefbench.studies import MAIN, PARTS, Experiment

MOST_EVENTS_LISTED = 50


def describe(experiment: Experiment, counts: dict[str, int], protocol: Protocol) -> Iterator[str]:
    task, events = experiment.task, experiment.events
    yield f"{len(experiment.examples):,} examples of {task.input}"
    yield from (f"{count:>9,}  {why}" for why, count in (counts | experiment.counts).items() if count)
    yield f"Task: {task.kind}, scored by {experiment.metric}"
    positives = task.indicators(experiment.codes).sum(axis=0)
    yield from (f"{count:>9,}  {label}" for label, count in zip(task.columns, positives, strict=True))
    rows = {part: rows for part in PARTS if len(rows := experiment.rows(MAIN, part))}
    if events is not None:
        yield from _events(events, rows)
    sizes = ", ".join(f"{len(some):,} {part}" for part, some in rows.items())
    if protocol.kind == "leave-one-group-out":
        sizes = f"{experiment.examples['group'].nunique():,} groups in {len(experiment.partitions) - 1} folds"
    yield f"Protocol: {protocol.kind} ({sizes})"


def _events(events: np.ndarray, rows: dict[str, np.ndarray]) -> Iterator[str]:
    """Each event with its parts, those that only train first."""
    sizes = pd.DataFrame({part: pd.Series(events[some]).value_counts() for part, some in rows.items()})
    sizes = sizes.fillna(0).astype(int).sort_index()
    sizes = sizes.iloc[(sizes.to_numpy() > 0).argmax(axis=1).argsort(kind="stable")]
    yield f"Events: {len(sizes):,}"
    for event, row in sizes[:MOST_EVENTS_LISTED].iterrows():
        there = row[row > 0]
        parts = (
            ", ".join(f"{size:,} {part}" for part, size in there.items())
            if len(there) > 1
            else there.index[0]
        )
        yield f"{row.sum():>9,}  {event}" + (f" ({parts})" if len(rows) > 1 else "")
    if len(rest := sizes[MOST_EVENTS_LISTED:]):
        yield f"{rest.to_numpy().sum():>9,}  in {len(rest):,} more"
