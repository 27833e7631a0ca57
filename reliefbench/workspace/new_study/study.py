"""The study that suits a user's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliefbench import duplicates
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import ReliefbenchError, log, nearest, quoted
from reliefbench.studies.examples import Labels
from reliefbench.tables.cells import folded, lower_case
from reliefbench.tasks import HEADLINES

MOST_GROUPS_ONE_BY_ONE = 20
# With fewer labelled rows, a tenth is too few to choose a threshold on, and a fifth too many to spare.
ENOUGH_FOR_A_HOLDOUT = 1000
FOLDS = 5
# Texts from a few templates chain into fewer groups of near-duplicates than this, which cannot be split.
FEWEST_GROUPS_TO_SPLIT = 20
# The search for near-duplicates would be most of the wait, and the stage `split` repeats it on all rows.
MOST_ROWS_SEARCHED = 100_000
# The column that a protocol needs, and the options that give it. The first that fits is the default.
_NEEDS = {
    "official": ("split", "--split or --split-by-file"),
    "leave-one-group-out": ("group", "--group or --group-by-file"),
    "later-groups": ("group", "--group or --group-by-file"),
    "each-group": ("group", "--group or --group-by-file"),
    "date": ("date", "--date"),
}


@dataclass(frozen=True)
class Wishes:
    """The options of `add` that shape the study."""

    protocol: str | None = None
    headline: str | None = None
    drop: Sequence[str] = ()
    deduplicate: bool = False
    slices: Sequence[str] = ()


def study_entry(prepared: Prepared, wishes: Wishes, *, has_ids: bool) -> dict[str, Any]:
    """The study's entry in params.yaml, less its `dataset`. `has_ids` says that the user named an id."""
    task = _task_kind(prepared.labels)
    if wishes.headline not in (None, *HEADLINES[task]):
        raise ReliefbenchError(f"--headline: a {task} task is scored by {' or '.join(HEADLINES[task])}.")
    drop = _unsure_answers(prepared) | _unwanted_classes(prepared.labels, wishes.drop)

    entry: dict[str, Any] = {"task": task}
    if wishes.headline:
        entry["headline"] = wishes.headline
    if drop:
        entry["drop"] = drop
    if wishes.deduplicate:
        entry["deduplicate"] = "retweets"
    entry["protocol"] = _protocol(prepared, drop, wishes.protocol, has_ids)
    if wishes.slices:
        entry["slices"] = list(dict.fromkeys(map(lower_case, wishes.slices)))
    return entry


def _task_kind(labels: Labels) -> str:
    if any(labels.values()):
        return "multiclass"
    return "binary" if len(labels) == 1 else "multilabel"


def _unsure_answers(prepared: Prepared) -> dict[str, list[Any]]:
    """MDRM's `related` has a third value, "unsure", which no yes/no target can hold."""
    table = prepared.table
    return {
        name: [value]
        for name, value in prepared.highest.items()
        if name in table and table[name].eq(value).any()
    }


def _unwanted_classes(labels: Labels, unwanted: Sequence[str]) -> dict[str, list[Any]]:
    """The classes that `--drop` names, under each target that has them."""
    known = [name for classes in labels.values() for name in classes or ()]
    for value in unwanted:
        if folded(value) not in map(folded, known):
            hint = nearest(value, known) if known else "The labels are yes/no."
            raise ReliefbenchError(f"--drop: there is no class {quoted(value)}. {hint}")
    keys = set(map(folded, unwanted))
    drops = {
        target: [name for name in classes or () if folded(name) in keys] for target, classes in labels.items()
    }
    return {target: classes for target, classes in drops.items() if classes}


def _protocol(
    prepared: Prepared, drop: dict[str, list[Any]], kind: str | None, has_ids: bool
) -> dict[str, Any]:
    table = prepared.table
    is_used = table[list(prepared.labels)].notna().any(axis=1)
    for column, values in drop.items():
        is_used &= ~table[column].isin(values)
    is_small = _is_small(table[is_used])
    kind = kind or _default_kind(table, is_small)
    if kind in _NEEDS and _NEEDS[kind][0] not in table:
        raise ReliefbenchError(f"--protocol {kind} needs {_NEEDS[kind][1]}.")

    protocol: dict[str, Any] = {"kind": kind}
    match kind:
        case "leave-one-group-out" if table["group"].nunique(dropna=False) > MOST_GROUPS_ONE_BY_ONE:
            protocol |= {"folds": FOLDS, "by_hash": True, "seed": 42}
        case "later-groups":
            protocol |= {"order": _order_of_events(table, has_ids), "test": 0.2, "validation": 0.2}
        case "date" if is_small:  # a model then chooses its threshold on folds of the training set
            protocol |= {"test": 0.2}
        case "date":
            protocol |= {"test": 0.2, "validation": 0.1}
        case "holdout":
            protocol |= {"test": 0.2, "validation": 0.1} | _random_split(table[is_used])
        case "each-group":
            protocol |= {"test": 0.2} | _random_split(table[is_used])
        case "cross-validation":
            protocol |= {"folds": FOLDS} | _random_split(table[is_used])
    return protocol


def _is_small(table: pd.DataFrame) -> bool:
    """Copies of a message teach and test no more than one of them does. The first rows usually settle it."""
    first_rows = table[: 10 * ENOUGH_FOR_A_HOLDOUT]
    return all(len(np.unique(_input_digests(rows))) < ENOUGH_FOR_A_HOLDOUT for rows in (first_rows, table))


def _input_digests(table: pd.DataFrame) -> np.ndarray:
    return table["digest"].to_numpy() if "image" in table else duplicates.digests(table["text"].tolist())


def _default_kind(table: pd.DataFrame, is_small: bool) -> str:
    for kind, (column, _) in _NEEDS.items():
        if column in table:
            return kind
    return "cross-validation" if is_small else "holdout"


def _order_of_events(table: pd.DataFrame, has_ids: bool) -> str:
    if "date" in table:
        return "date"
    if has_ids:
        return "id"
    raise ReliefbenchError(
        "--protocol later-groups puts the events in order by --date, or by an --id that grows "
        "with time, as a tweet's does. Name one."
    )


def _random_split(table: pd.DataFrame) -> dict[str, Any]:
    return {"by_hash": True, "stratify": True, "together": _kept_together(table), "seed": 42}


def _kept_together(table: pd.DataFrame) -> str:
    if "image" in table:
        return "text"
    table = table[:: len(table) // MOST_ROWS_SEARCHED + 1]
    groups = len(np.unique(duplicates.groups(table["text"].tolist())))
    if groups >= FEWEST_GROUPS_TO_SPLIT or 2 * groups >= len(np.unique(_input_digests(table))):
        return "near-duplicates"
    log.warning(
        "warning: the texts are so alike that they form only %s group(s) of near-duplicates, too few to "
        "split. Only identical texts are kept together, so the scores say little about other messages.",
        groups,
    )
    return "text"
