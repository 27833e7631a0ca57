"""From cells to the labels of a task that is known: a sheet that people filled in."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.tables.cells import folded, is_unsure, name_key, tidy, unguarded, yes_no
from reliefbench.tables.columns import Column, read_columns, usual_spellings
from reliefbench.tables.lists import MARKS, Labels, flags, items, labels_in, refuse_nested, sole_name
from reliefbench.tables.reviews import rejections
from reliefbench.tables.table import Table
from reliefbench.tasks import Task

FEWEST_EXAMPLES = 3  # one each for the training, validation and test set
_MOST_MISTAKES_SHOWN = 30
_CELLS_SAMPLED = 200
# The columns of our own tables. A label of such a name gains a suffix.
_RESERVED = {"id", "text", "image", "digest", "split", "group", "date", "genre", "partition", "part"}
_RESERVED |= {"source_id", "source_group"}

# A sheet's wrong cells are gathered, so that one run reports them all: the column, the cells and the problem.
_Mistakes = list[tuple[Column, list[str], str]]


def target_name(name: str) -> str:
    """Return the name under which a label is stored: `date` becomes `date_label`."""
    return f"{name}_label" if name in _RESERVED else name


def words_of(name: str) -> list[str]:
    """Split a column's name into its folded words."""
    return [word for word in re.split(r"[\s_:./()-]+", folded(name)) if word]


def column_named(table: Table, name: str) -> str | None:
    """Find the column of that name, or else the only one with the same words: Picked As for picked_as."""
    if table.has(name):
        return name
    alike = [
        other
        for other in table.header
        if words_of(other) == words_of(name) or name_key(other) == name_key(name)
    ]
    return alike[0] if len(alike) == 1 else None


def read_answers(
    table: Table,
    task: Task,
    *,
    new_classes: bool = False,
    lists: Sequence[str] = (),
    prefix: str = "",
) -> pd.DataFrame:
    """Read the labels that a table gives for a task, and report all of its wrong cells in one error.

    The result has a column for each target, and is indexed by file and row. It holds 0 or 1, or the class as
    the task spells it. An answer is missing where the cell is empty or says "n/a", "?" or "not sure", and in
    a row that its labeller rejected.

    Each target has a column, whose name may start with `prefix`. Yes/no labels may instead be listed in one
    column, which is sought among `lists`, or else among all. `new_classes` accepts classes that the task
    lacks, unless they look like misspellings.
    """
    columns, separator = _label_columns(table, task, lists, prefix)
    mistakes: _Mistakes = []
    answers = {}
    if separator:
        answers = _from_lists(columns[task.targets[0]], separator, task.targets, mistakes)
    elif task.multiclass:
        for target, column in columns.items():
            answers[target] = _classes(column, task.classes[target], new_classes, mistakes)
    else:
        answers = {target: _yes_no(column, target, mistakes) for target, column in columns.items()}

    shown = mistakes[:_MOST_MISTAKES_SHOWN]
    lines = [column.complaint(column.cells.isin(cells), problem) for column, cells, problem in shown]
    if len(mistakes) > len(shown):
        lines.append(f"There are {len(mistakes) - len(shown):,} more wrong values.")
    if lines:
        raise ReliefbenchError("\n".join(lines))

    result = pd.DataFrame(answers).reindex(columns=task.targets).astype("str" if task.multiclass else "Int8")
    result.loc[_rejected(table, columns, len(result))] = None
    return result


def read_unsure(table: Table, task: Task, *, lists: Sequence[str] = ()) -> pd.DataFrame:
    """Mark the cells of `read_answers` that are missing on purpose, and so must never be read as no.

    Those say "?", "n/a" or "not sure", or lie in a row that its labeller rejected.
    """

    def says_unsure(cell: str) -> bool:
        return bool(sole_name(cell)) and is_unsure(unguarded(cell))

    columns, _ = _label_columns(table, task, lists)
    marks = {target: column.each(says_unsure, bool) for target, column in columns.items()}
    unsure = pd.DataFrame(marks).reindex(columns=task.targets, fill_value=False)
    unsure.loc[_rejected(table, columns, len(unsure))] = True
    return unsure


def _label_columns(
    table: Table, task: Task, lists: Sequence[str], prefix: str = ""
) -> tuple[dict[str, Column], str | None]:
    """The column of each target that has one, and the separator if they all share a column of lists."""
    named = {target: column_named(table, prefix + target) for target in task.targets}
    names = {target: name for target, name in named.items() if name}
    if not names:
        listed = None if task.multiclass else _column_of_lists(table, task.targets, lists)
        if listed:
            return dict.fromkeys(task.targets, listed[0]), listed[1]
        table.position(prefix + task.targets[0])  # this names the column that is missing
    columns = read_columns([table], list(names.values()))
    return {target: columns[name] for target, name in names.items()}, None


def _rejected(table: Table, label_columns: dict[str, Column], row_count: int) -> np.ndarray:
    """A sheet is a team's inbox, where "status: rejected" is about the request, so only sure marks count."""
    rejected = np.zeros(row_count, bool)
    for _, marked, is_doubtful in rejections(table, [column.name for column in label_columns.values()]):
        if not is_doubtful:
            rejected |= marked
    return rejected


def _yes_no(column: Column, target: str, mistakes: _Mistakes) -> pd.Series:
    """The label's own name means yes. If the column then has no yes or no, its one other word means no."""
    values: dict[str, int | None] = {}
    unknown: dict[str, list[str]] = {}
    # Unless other cells say no, a dash or -1 may be how this labeller says it.
    may_mean_no = set() if 0 in map(yes_no, column.counts) else {"-", "--", "-1"}
    for cell in column.counts:
        word = sole_name(unguarded(cell))
        if word is not None and yes_no(word) is not None:
            values[cell] = yes_no(word)
        elif word is not None and name_key(word) == name_key(target):
            values[cell] = 1
        elif word is None or not is_unsure(word) or name_key(word) in may_mean_no:
            unknown.setdefault(name_key(cell), []).append(cell)

    names_the_label = bool(values) and all(yes_no(sole_name(cell)) is None for cell in values)
    if names_the_label and len(unknown) == 1 and "" not in unknown:
        values |= dict.fromkeys(unknown.popitem()[1], 0)
    for cells in unknown.values():
        mistakes.append((column, cells, "expected yes or no, 1 or 0. Correct the cell."))
    return column.each(values.get, "Int8")


def _classes(column: Column, classes: Sequence[str], new_classes: bool, mistakes: _Mistakes) -> pd.Series:
    refuse_nested(column)
    find_class = _class_finder(classes)
    values: dict[str, str | None] = {}
    unknown: dict[str, list[str]] = {}
    typed_names: Counter[str] = Counter()
    for cell, count in column.counts.items():
        name = sole_name(unguarded(tidy(cell)))
        if name is None:
            name = tidy(cell)
        values[cell] = find_class(cell) or find_class(name)
        if values[cell] is None and not is_unsure(name):
            unknown.setdefault(name_key(name), []).append(cell)
            typed_names[name] += count

    spellings = usual_spellings(typed_names)
    for key, cells in unknown.items():
        name = spellings[key]
        problem = f"expected one of {first_few(classes)}."
        if _is_several(name, classes):
            mistakes.append((column, cells, f"{problem} A message can have only one class here."))
            continue
        likely = _likely(name, classes)
        if likely:
            problem += f" Did you mean {quoted(likely)}?"
        if not new_classes:
            mistakes.append((column, cells, problem))
        elif likely and sum(column.counts[cell] for cell in cells) < FEWEST_EXAMPLES:
            mistakes.append(
                (column, cells, f"{problem} If it is a new class, give it {FEWEST_EXAMPLES} rows.")
            )
        else:
            values |= dict.fromkeys(cells, name)
            if likely:
                log.warning(
                    "warning: %s: %s is read as a new class, not as %s.", column, quoted(name), quoted(likely)
                )
    return column.each(values.get, "str")


def _class_finder(classes: Sequence[str]) -> Callable[[str], str | None]:
    """Return a function that gives the class which a cell names, as the task spells it."""
    # The exact spelling comes first, in case two of the task's classes differ only by a hyphen.
    by_spelling = {tidy(name): name for name in classes}
    by_key = {name_key(name): name for name in classes}
    by_value = {yes_no(name): name for name in classes}
    if len(classes) != 2 or by_value.keys() != {0, 1}:
        by_value = {}

    def find(cell: str) -> str | None:
        return by_spelling.get(tidy(cell)) or by_key.get(name_key(cell)) or by_value.get(yes_no(cell))

    return find


def _is_several(name: str, classes: Sequence[str]) -> bool:
    if sole_name(name) is None:
        return True
    known = set(map(name_key, classes))
    lists = (items(name, mark) for mark in MARKS)
    return any(len(names) > 1 and known.issuperset(map(name_key, names)) for names in lists)


def _likely(name: str, known: Collection[str]) -> str | None:
    """Return the known name of which this one may be a misspelling."""
    spellings = {folded(other): other for other in known}
    close = difflib.get_close_matches(folded(name), spellings, n=1, cutoff=0.75)
    return spellings[close[0]] if close else None


def _target_key(label: str) -> str:
    return name_key(target_name(unguarded(folded(label))))


def _column_of_lists(table: Table, targets: Sequence[str], names: Sequence[str]) -> tuple[Column, str] | None:
    """Find the one column, and its separator, in which most items are the targets' names."""
    known = set(map(name_key, targets))
    candidates = list(filter(None, (column_named(table, name) for name in names)))
    if not candidates:
        candidates = [name for name in table.header if table.header.count(name) == 1 and name.strip()]

    def is_target(item: str) -> bool:
        without_value = re.sub(r" ?[-:=] ?\w+$", "", item)
        return _target_key(item) in known or _target_key(without_value) in known

    found = []
    for column in read_columns([table], candidates).values():
        sample = [cell for cell in column.counts if not is_unsure(cell)][:_CELLS_SAMPLED]
        shares = {}
        for mark in MARKS:
            hits = [is_target(item) for cell in sample for item in items(cell, mark)]
            shares[mark] = sum(hits) / max(len(hits), 1)
        best = max(MARKS, key=lambda mark: shares[mark])
        if shares[best] >= 0.5:
            found.append((column, best))
    return found[0] if len(found) == 1 else None


def _from_lists(
    column: Column, separator: str, targets: Sequence[str], mistakes: _Mistakes
) -> dict[str, pd.Series]:
    known = {name_key(target): target for target in targets}
    lists: dict[str, Labels] = {}
    unknown: dict[str, list[str]] = {}
    for cell, labels in labels_in(column, separator).items():
        lists[cell] = {}
        if _target_key(cell) not in known and is_unsure(cell):
            continue
        for label, value in labels.items():
            if _target_key(label) in known:
                lists[cell][known[_target_key(label)]] = value
            elif not is_unsure(label):
                lists[cell][label] = value
                if value:
                    unknown.setdefault(label, []).append(cell)

    if len(targets) == 1 and len(unknown) == 1:  # the other of two classes
        unknown = {}
    for label, cells in unknown.items():
        problem = f"with the label {quoted(label)}, expected {first_few(targets)}."
        likely = _likely(label, targets)
        mistakes.append((column, cells, f"{problem} Did you mean {quoted(likely)}?" if likely else problem))

    answers = {target: flags(column, lists, target) for target in targets}
    is_empty = column.each(lambda cell: not lists[cell], bool).to_numpy()
    return {target: values.mask(is_empty) for target, values in answers.items()}
