"""Inputs and labels as Python programs give them to `fit`, and predictions in the same form."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from reliefbench.errors import ReliefbenchError, first_few, quoted
from reliefbench.tasks import UNLABELLED, Task


class DataError(ReliefbenchError, ValueError):
    """Inputs or labels that no model could take. scikit-learn's tools expect a ValueError for those."""


def as_inputs(inputs: Any) -> Any:
    """Texts or paths as an array of strings, in which a missing one is empty, or rows of features."""
    if isinstance(inputs, str):
        raise DataError("Expected a list of texts or paths, and found one string. Put it in a list.")
    if sparse.issparse(inputs):
        return check_array(sparse.csr_array(inputs), accept_sparse=True, ensure_min_samples=0)
    is_list_of_rows = isinstance(inputs, list) and bool(inputs) and pd.api.types.is_list_like(inputs[0])
    if is_list_of_rows or (hasattr(inputs, "__array__") and np.asarray(inputs).ndim == 2):
        cells = np.asarray(inputs)
        is_column_of_texts = cells.shape[1] == 1 and cells.dtype.kind in "OU"
        if not is_column_of_texts:
            return check_array(cells, ensure_min_samples=0)
        inputs = cells[:, 0]
    items = pd.Series(list(inputs), dtype=object)
    items = items.mask(items.isna(), "")
    return np.array([str(item) for item in items], dtype=object)


def as_table(labels: Any, examples: int) -> pd.DataFrame:
    """A column of plain values per target. None, NaN and the empty string are all "not labelled"."""
    cells = np.array(labels, dtype=object)
    if cells.ndim not in (1, 2) or not all(map(pd.api.types.is_scalar, cells.flat)):
        raise DataError(
            "Expected one label per example, or a table with a column per target. Lists of labels become "
            "columns of 0 and 1 with scikit-learn's MultiLabelBinarizer."
        )
    if len(cells) != examples:
        raise DataError(f"There are {examples:,} examples and {len(cells):,} rows of labels.")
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


def _classes(target: object, column: pd.Series) -> np.ndarray:
    values = set(column)
    are_strings = all(isinstance(value, str) for value in values)
    not_whole_numbers = [value for value in values if not isinstance(value, Real | np.bool_) or value % 1]
    if not are_strings and not_whole_numbers:
        raise DataError(
            f"{quoted(target)} holds {first_few(sorted(map(repr, not_whole_numbers)))}. "
            "A target's classes are all strings or all whole numbers."
        )
    classes = np.array(sorted(values))
    return classes.astype(int) if classes.dtype.kind == "f" else classes


def classes_of(task: Task) -> list[np.ndarray]:
    """Each target's classes, in the order of their codes."""
    if task.multiclass:
        return [np.array(task.classes[target]) for target in task.targets]
    return [np.array([0, 1]) for _ in task.targets]


def label_codes(table: pd.DataFrame, task: Task, classes: list[np.ndarray]) -> np.ndarray:
    """The labels as codes. A label that is not among its target's classes is refused."""
    absent_targets = [target for target in task.targets if target not in table]
    if absent_targets:
        raise DataError(f"The labels have no column {first_few(map(quoted, absent_targets))}.")
    codes = np.empty((len(table), len(task.targets)), np.int16)
    for position, target in enumerate(task.targets):
        code_of = {value: code for code, value in enumerate(classes[position].tolist())}
        unknown_labels = set(table[target].dropna()) - set(code_of)
        if unknown_labels:
            raise DataError(
                f"{quoted(target)} holds {first_few(sorted(map(repr, unknown_labels)))}, and its classes in "
                f"this task are {first_few(map(repr, code_of))}. Write None where an example has no label."
            )
        codes[:, position] = [code_of.get(value, UNLABELLED) for value in table[target]]
    return codes
