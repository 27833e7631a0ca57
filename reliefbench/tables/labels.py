"""From cells to the labels of a task that is known: a sheet that people filled in, or outside predictions."""

import difflib
import re
from collections.abc import Collection, Sequence

import pandas as pd

from reliefbench.errors import first_few, log, quoted
from reliefbench.tables.cells import YES_NO, folded, unguarded
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.lists import MARKS, flags, is_bracketed, items, labels_in
from reliefbench.tables.table import Table
from reliefbench.tasks import Task

FEWEST_EXAMPLES = 3  # one for each part
# The columns of our own tables. A label of such a name gains a suffix.
_RESERVED = {"id", "text", "image", "digest", "split", "group", "date", "genre", "partition", "part"}
_RESERVED |= {"source_id", "source_group"}


def target_name(name: str) -> str:
    return f"{name}_label" if name in _RESERVED else name


def column_named(table: Table, name: str) -> str | None:
    """The column of that name, or else the only one with the same words: Score Urgent for score_urgent."""
    if table.has(name):
        return name
    alike = [other for other in table.header if words_of(other) == words_of(name)]
    return alike[0] if len(alike) == 1 else None


def read_answers(
    table: Table,
    task: Task,
    *,
    required: bool = False,
    new_classes: bool = False,
    lists: Sequence[str] = (),
    prefix: str = "",
) -> pd.DataFrame:
    """A column for each target, by file and row: 0 or 1, or the class as the task spells it.

    An empty cell is missing, unless answers are `required`. Yes/no labels may stand as lists in one column,
    which is looked for among `lists`, or else among all.
    """
    names = {target: column_named(table, prefix + target) for target in task.targets}
    if not any(names.values()) and not task.multiclass and (found := _listed(table, task.targets, lists)):
        return _from_lists(*found, task.targets, required)
    if required or not any(names.values()):  # reading then names the one that is missing
        names = {target: name or prefix + target for target, name in names.items()}
    columns = read_columns([table], [name for name in names.values() if name])
    answers = {
        target: _classes(columns[name], task.classes[target], required, new_classes)
        if task.multiclass
        else _yes_no(columns[name], target, required)
        for target, name in names.items()
        if name
    }
    return pd.DataFrame(answers).reindex(columns=task.targets).astype("str" if task.multiclass else "Int8")


def words_of(name: str) -> list[str]:
    return [word for word in re.split(r"[\s_:./()-]+", folded(name)) if word]


def _yes_no(column: Column, target: str, required: bool) -> pd.Series:
    """The label's own name says yes. With just one other word in the column, that one says no."""
    words = column.tally(lambda cell: [folded(cell)])
    known: dict[str, int | None] = {folded(target): 1, **YES_NO} | ({} if required else {"": None})
    if folded(target) in words and (others := [word for word, _ in words.most_common() if word not in known]):
        known |= {others[0]: 0} if YES_NO.keys().isdisjoint(words) else {}
    return column.meanings(known, "expected yes or no, 1 or 0. Correct the cell.", "Int8")


def _classes(column: Column, classes: Sequence[str], required: bool, new_classes: bool) -> pd.Series:
    known: dict[str, str | None] = {folded(name): name for name in classes}
    if known.keys() == {"no", "yes"}:
        known |= {word: known["yes" if value else "no"] for word, value in YES_NO.items()}

    def said(cell: str) -> str:
        if (word := folded(cell)) not in known and is_bracketed(cell) and len(inside := items(cell, ";")) < 2:
            return "".join(inside)
        return word if word in known else unguarded(word)

    if required:
        column.refuse_any(
            (cell for cell in column.counts if not said(cell)), f"expected {first_few(classes)}."
        )
    spelling = {said(name): unguarded(name) for name in column.names().dropna().unique()}
    for word, count in column.tally(lambda cell: [said(cell)]).items():
        if word in known:
            continue
        likely = _likely(word, classes)
        several = any(len(some := items(word, mark)) > 1 and known.keys() >= set(some) for mark in MARKS)
        if several or not new_classes or (likely and count < FEWEST_EXAMPLES):
            column.refuse_any(
                (cell for cell in column.counts if said(cell) == word),
                f"expected one of {first_few(classes)}."
                + f" Did you mean {quoted(likely)}?" * bool(likely and not several)
                + f" A new class so like it needs {FEWEST_EXAMPLES} rows." * (new_classes and not several),
            )
        if likely:
            log.warning(
                "warning: %s: %s is taken for a new class, not for %s.", column, quoted(word), quoted(likely)
            )
        known[word] = spelling.get(word, word)
    return column.each(lambda cell: known.get(said(cell)), "str")


def _likely(word: str, names: Collection[str]) -> str | None:
    spelt = {folded(name): name for name in names}
    return next((spelt[close] for close in difflib.get_close_matches(word, spelt, 1, 0.75)), None)


def _listed(table: Table, targets: Sequence[str], names: Sequence[str]) -> tuple[Column, str] | None:
    """The one column, and its separator, in which most of what stands is the targets' names."""
    known, found = set(map(folded, targets)), []
    names = list(filter(table.has, names)) or [
        n for n in table.header if table.header.count(n) == 1 and n.strip()
    ]
    for column in read_columns([table], names).values():
        sample, shares = [cell for cell in column.counts if cell.strip()][:200], {}
        for mark in MARKS:
            some = [item for cell in sample for item in items(cell, mark)]
            hits = sum(not known.isdisjoint({target_name(i), re.sub(r" ?[-:=] ?\w+$", "", i)}) for i in some)
            shares[mark] = hits / len(some) if some else 0
        if shares[mark := max(shares, key=shares.__getitem__)] >= 0.5:
            found.append((column, mark))
    return found[0] if len(found) == 1 else None


def _from_lists(column: Column, separator: str, targets: Sequence[str], required: bool) -> pd.DataFrame:
    keys = list(map(folded, targets))
    lists = {
        cell: {target_name(unguarded(label)): value for label, value in labels.items()}
        for cell, labels in labels_in(column, separator).items()
    }
    unknown = [label for labels in lists.values() for label in labels if label not in keys and labels[label]]
    if len(targets) == 1 and len(set(unknown)) == 1:  # the other of two classes
        unknown = []
    for label in unknown[:1]:
        likely = _likely(label, targets)
        column.refuse_any(
            (cell for cell, labels in lists.items() if label in labels),
            f"with the label {quoted(label)}, expected {first_few(targets)}."
            + f" Did you mean {quoted(likely)}?" * bool(likely),
        )
    answers = pd.DataFrame({target: flags(column, lists, folded(target)) for target in targets})
    if not required:
        return answers.mask(column.each(lambda cell: not lists[cell], bool), axis=0)
    column.refuse(answers.isna().any(axis=1), "expected 0 or 1 for each label.")
    return answers
