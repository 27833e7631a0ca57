"""What `add` prints about a study before it writes anything."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reliefbench.config.studies import Protocol
from reliefbench.studies import MAIN, PARTS, Experiment

MOST_EVENTS_LISTED = 50

_TASKS = {
    "binary": "one yes or no for each example",
    "multiclass": "one class for each example",
    "multilabel": "any number of labels for each example",
}


def describe(experiment: Experiment, counts: dict[str, int], protocol: Protocol) -> Iterator[str]:
    """Yield the lines: the examples and what was left out, the labels, the events and the split."""
    task = experiment.task
    yield f"{len(experiment.examples):,} examples of {task.input}"
    for reason, count in (counts | experiment.counts).items():
        if count:
            yield _counted(count, reason)

    yield f"Task: {task.kind} ({_TASKS[task.kind]}), scored by {experiment.metric}"
    positives = task.indicators(experiment.codes).sum(axis=0)
    for label, count in zip(task.columns, positives, strict=True):
        yield _counted(count, label)

    splits = {split: experiment.rows(MAIN, split) for split in PARTS}
    splits = {split: rows for split, rows in splits.items() if len(rows)}
    if experiment.is_matrix:  # each event trains a model of its own, whatever its set in `main`
        splits = {"train": np.arange(len(experiment.examples))}
    if experiment.events is not None:
        yield from _events(experiment.events, splits)
    yield f"Protocol: {protocol.kind} ({_sizes(experiment, protocol, splits)})"


def describe_slices(slices: pd.DataFrame) -> Iterator[str]:
    """Yield the lines that count the examples in each slice."""
    for column, names in slices.drop(columns="id").items():
        yield f"Slices by {column}"
        for name, count in names.value_counts().items():
            yield _counted(count, str(name))


def _counted(count: int, what: str) -> str:
    return f"{count:>9,}  {what}"


def _sizes(experiment: Experiment, protocol: Protocol, splits: dict[str, np.ndarray]) -> str:
    folds = len(experiment.partitions) - 1
    if protocol.kind == "leave-one-group-out":
        return f"{experiment.examples['group'].nunique():,} groups in {folds} folds"
    if protocol.kind == "each-group":
        return (
            f"a fit for each of {folds + 1} groups; the saved model is that of {experiment.trained_on[MAIN]}"
        )
    if protocol.kind == "cross-validation":
        return f"scored in {folds} folds; the saved model learns from all {len(experiment.examples):,}"
    return ", ".join(f"{len(rows):,} {split}" for split, rows in splits.items())


def _events(events: np.ndarray, splits: dict[str, np.ndarray]) -> Iterator[str]:
    """List each event with its splits. The events that are trained on come first."""
    sizes = pd.DataFrame({split: pd.Series(events[rows]).value_counts() for split, rows in splits.items()})
    sizes = sizes.fillna(0).astype(int).sort_index()
    first_split = (sizes.to_numpy() > 0).argmax(axis=1)
    sizes = sizes.iloc[first_split.argsort(kind="stable")]

    yield f"Events: {len(sizes):,}"
    for event, row in sizes[:MOST_EVENTS_LISTED].iterrows():
        filled = row[row > 0]
        if len(splits) == 1:
            yield _counted(row.sum(), str(event))
        elif len(filled) == 1:
            yield _counted(row.sum(), f"{event} ({filled.index[0]})")
        else:
            shares = ", ".join(f"{size:,} {split}" for split, size in filled.items())
            yield _counted(row.sum(), f"{event} ({shares})")
    others = sizes[MOST_EVENTS_LISTED:]
    if len(others):
        yield _counted(others.to_numpy().sum(), f"in {len(others):,} more")
