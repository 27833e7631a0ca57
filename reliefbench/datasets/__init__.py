"""Readers: each turns a dataset's source files into one table.

The reader `mdrm` is the function `read` of the module `mdrm`, and `mdrm-sent` is its function `read_sent`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from reliefbench.config.datasets import Dataset

if TYPE_CHECKING:  # `check` imports this module, and has no need of pandas
    from reliefbench.datasets.prepared import Prepared


def read_dataset(dataset: Dataset) -> "Prepared":
    """Read a dataset with the reader that its entry names. Only that reader's module is imported."""
    module = import_module(reader_module(dataset))
    _, _, variant = dataset.reader.partition("-")
    if variant and not dataset.prepared:
        return getattr(module, f"read_{variant}")(dataset)
    return module.read(dataset)


def reader_module(dataset: Dataset) -> str:
    name = "prepared" if dataset.prepared else dataset.reader.partition("-")[0]
    return f"{__name__}.{name}"
