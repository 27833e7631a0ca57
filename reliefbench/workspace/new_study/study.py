"""The study that suits a user's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.tables.cells import folded
from reliefbench.tasks import HEADLINES

MOST_GROUPS_ONE_BY_ONE = 20
# The column that each protocol needs, and the options that give it. The first that fits is the default.
_NEEDS = {
    "official": ("split", "--split or --split-by-file"),
    "leave-one-group-out": ("group", "--group or --group-by-file"),
    "later-groups": ("group", "--group or --group-by-file"),
    "date": ("date", "--date"),
    "holdout": ("id", ""),
}


@dataclass(frozen=True)
class Wishes:
    """The options of `add` that shape the study."""

    protocol: str | None = None
    headline: str | None = None
    drop: Sequence[str] = ()
    deduplicate: bool = False


def study_entry(prepared: Prepared, wishes: Wishes, *, has_ids: bool) -> dict[str, Any]:
    labels, table = prepared.labels, prepared.table
    # MDRM's `related` has a third value, "unsure", which no yes/no target can hold.
    unsure = {
        name: [top] for name, top in prepared.highest.items() if name in table and table[name].eq(top).any()
    }
    task = "multiclass" if any(labels.values()) else "binary" if len(labels) == 1 else "multilabel"
    if wishes.headline not in (None, *HEADLINES[task]):
        raise ReliefbenchError(f"--headline: a {task} task is scored by {' or '.join(HEADLINES[task])}.")
    entry = {
        "task": task,
        "headline": wishes.headline,
        "drop": unsure | _drops(labels, wishes.drop),
        "deduplicate": wishes.deduplicate and "retweets",
        "protocol": _protocol(table, wishes.protocol, has_ids),
    }
    return {key: value for key, value in entry.items() if value}


def _drops(labels: dict[str, list[str] | None], unwanted: Sequence[str]) -> dict[str, list[str]]:
    known = [one for classes in labels.values() for one in classes or ()]
    for value in unwanted:
        if folded(value) not in map(folded, known):
            hint = nearest(value, known) if known else "The labels are yes/no."
            raise ReliefbenchError(f"--drop: there is no class {quoted(value)}. {hint}")
    keys = set(map(folded, unwanted))
    drops = {name: [one for one in classes or () if folded(one) in keys] for name, classes in labels.items()}
    return {name: classes for name, classes in drops.items() if classes}


def _protocol(table: pd.DataFrame, kind: str | None, has_ids: bool) -> dict[str, Any]:
    kind = kind or next(kind for kind, (column, _) in _NEEDS.items() if column in table)
    column, options = _NEEDS[kind]
    if column not in table:
        raise ReliefbenchError(f"--protocol {kind} needs {options}.")
    keys: dict[str, Any] = {}
    match kind:
        case "leave-one-group-out" if table["group"].nunique(dropna=False) > MOST_GROUPS_ONE_BY_ONE:
            keys = {"folds": 5, "by_hash": True, "seed": 42}
        case "later-groups":
            if not ("date" in table or has_ids):
                raise ReliefbenchError(
                    "--protocol later-groups puts the events in order by --date, or by an --id that grows "
                    "with time, as a tweet's does. Name one."
                )
            keys = {"order": "date" if "date" in table else "id", "test": 0.2, "validation": 0.2}
        case "date":
            keys = {"test": 0.2, "validation": 0.1}
        case "holdout":
            keys = {
                "test": 0.2,
                "validation": 0.1,
                "by_hash": True,
                "stratify": True,
                "together": "text",
                "seed": 42,
            }
    return {"kind": kind} | keys
