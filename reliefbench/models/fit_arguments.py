"""Inputs and labels as Python programs give them to `fit`, and predictions in the same form."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reliefbench.errors import ReliefbenchError, first_few, quoted
from reliefbench.tasks import UNLABELLED, Task


def as_inputs(inputs: Any) -> Any:
    """Texts or paths as an array of strings, in which a missing one is empty, or rows of features."""
    if isinstance(inputs, str):
        raise ReliefbenchError("Expected a list of texts or paths, and found one string. Put it in a list.")
    if getattr(inputs, "ndim", 1) == 2:
        rows = sparse.csr_array(inputs) if sparse.issparse(inputs) else np.asarray(inputs)
        if rows.shape[1] != 1 or rows.dtype.kind not in "OU":
            return rows
        inputs = rows[:, 0]
    items = pd.Series(list(inputs), dtype=object)
    return np.array([str(item) for item in items.mask(items.isna(), "")], dtype=object)


def as_table(labels: Any, examples: int) -> pd.DataFrame:
    """A column of plain values per target. None, NaN and the empty string are all "not labelled"."""
    cells = np.array(labels, dtype=object)
    if cells.ndim not in (1, 2) or not all(map(pd.api.types.is_scalar, cells.flat)):
        raise ReliefbenchError(
            "Expected one label per example, or a table with a column per target. Lists of labels become "
            "columns of 0 and 1 with scikit-learn's MultiLabelBinarizer."
        )
    if len(cells) != examples:
        raise ReliefbenchError(f"There are {examples:,} examples and {len(cells):,} rows of labels.")
    table = pd.DataFrame(cells, dtype=object)
    if isinstance(labels, pd.DataFrame):
        table.columns = labels.columns
    elif cells.ndim == 1:
        table.columns = [str(getattr(labels, "name", None) or "label")]
    else:
        table = table.add_prefix("label_")
    return table.mask(table.isna() | (table == ""))


def task_of(table: pd.DataFrame) -> tuple[Task, list[np.ndarray]]:
    """The task that labels pose, and each target's classes as they were given. 0 and 1 mean no and yes."""
    classes = [_classes(target, column.dropna()) for target, column in table.items()]
    if all(set(values.tolist()) <= {0, 1} for values in classes):
        task = Task("binary" if len(classes) == 1 else "multilabel", list(table.columns))
        return task, [np.array([0, 1], values.dtype) for values in classes]
    names = {target: list(map(str, values)) for target, values in zip(table.columns, classes, strict=True)}
    return Task("multiclass", list(names), names), classes


def _classes(target: Any, column: pd.Series) -> np.ndarray:
    values = set(column)
    if not all(isinstance(value, str) for value in values) and (
        odd := [value for value in values if not pd.api.types.is_number(value) or value % 1]
    ):
        raise ReliefbenchError(
            f"{quoted(target)} holds {first_few(sorted(map(repr, odd)))}. "
            "A target's classes are all strings or all whole numbers."
        )
    classes = np.array(sorted(values))
    return classes.astype(int) if classes.dtype.kind == "f" else classes


def classes_of(task: Task) -> list[np.ndarray]:
    return [np.array(task.classes[target] if task.multiclass else [0, 1]) for target in task.targets]


def codes_of(table: pd.DataFrame, task: Task, classes: list[np.ndarray]) -> np.ndarray:
    if absent := [target for target in task.targets if target not in table]:
        raise ReliefbenchError(f"The labels have no column {first_few(map(quoted, absent))}.")
    codes = []
    for target, values in zip(task.targets, classes, strict=True):
        code_of = {value: code for code, value in enumerate(values.tolist())}
        if strays := set(table[target].dropna()) - set(code_of):
            raise ReliefbenchError(
                f"{quoted(target)} holds {first_few(sorted(map(repr, strays)))}, and its classes in this "
                f"task are {first_few(map(repr, code_of))}. Write None where an example has no label."
            )
        codes.append([code_of.get(value, UNLABELLED) for value in table[target]])
    return np.array(codes, np.int16).T.copy()
