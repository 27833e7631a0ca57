"""The columns in which a labelling tool records who labelled a row, and whether they rejected it."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from reliefbench.tables.cells import name_key, yes_no
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.table import Table

# All of these are spelt as `name_key` gives them.
_LABELLER = re.compile(r"(annotator|labell?er|coder|rater)(id|name|email)?|workerid|completedby")
_VERDICT = re.compile(r"answer|.*(status|reviewstate|verdict|decision)")
_FLAG = re.compile(r"wascancell?ed|(is|was)?(skipped|discarded|rejected)")
_ACCEPTED = {"accept", "accepted", "approved", "submitted", "completed", "validated", "done", "labeled"}
_ACCEPTED |= {"labelled", "annotated", "pending", "draft", "default", "edited", "onhold", "hasissues", ""}
_SKIPPED = {"ignore", "ignored", "skip", "skipped", "discard", "discarded"}
_REJECTED = {"reject", "rejected", "notapproved"}


def names_labellers(table: Table) -> bool:
    """Say whether the table has a column that tells its labellers apart, such as `annotator`."""
    return any(_LABELLER.fullmatch(name_key(name)) for name in table.header)


def review_columns(table: Table) -> list[str]:
    """Return the columns whose names suggest that they mark rows as rejected or skipped."""
    keys = [name_key(name) for name in table.header]
    return [
        name
        for name, key in zip(table.header, keys, strict=True)
        if keys.count(key) == 1 and (_VERDICT.fullmatch(key) or _FLAG.fullmatch(key))
    ]


def rejections(table: Table, label_columns: Collection[str]) -> Iterator[tuple[Column, np.ndarray, bool]]:
    """Yield each review column, the rows that it marks as rejected or skipped, and whether that is doubtful.

    "status: rejected" may describe the request in the message, and so may any column that has other words
    than a labelling tool's. In one of the `label_columns`, "reject" is a label.
    """
    names = review_columns(table)
    for column in read_columns([table], names).values() if names else ():
        is_label = name_key(column.name) in map(name_key, label_columns)
        yield column, *_rejected_rows(column, is_label)


def _rejected_rows(column: Column, is_label: bool) -> tuple[np.ndarray, bool]:
    name = name_key(column.name)
    if _FLAG.fullmatch(name):
        marked = column.each(lambda cell: not is_label and yes_no(cell) == 1, bool)
        return marked.to_numpy(), "rejected" in name
    # KoboToolbox writes the column's name before each value: validation_status_approved.
    words = column.each(lambda cell: name_key(cell).removeprefix(name).rstrip("."))
    has_other_words = not words.isin(_ACCEPTED | _SKIPPED | _REJECTED).all()
    if is_label:
        return words.isin(_SKIPPED).to_numpy() & (not has_other_words), False
    marked = words.isin(_SKIPPED | _REJECTED).to_numpy()
    may_be_about_the_request = name != "answer" and bool(words.isin(_REJECTED).any())
    return marked, has_other_words or may_be_about_the_request
