"""Readers: each turns a dataset's source files into one table."""

from importlib import import_module
from typing import TYPE_CHECKING

from reliefbench.config.datasets import Dataset

if TYPE_CHECKING:  # `check` imports this module, and has no need of pandas
    from reliefbench.datasets.prepared import Prepared

# Each reader's module in this folder, and its function there.
READERS = {
    "mdrm": ("mdrm", "read"),
    "mdrm-sent": ("mdrm", "read_sent"),
    "mdrm-translated": ("mdrm", "read_translated"),
    "mdrm-2021": ("mdrm", "read_2021"),
    "mdrm-udacity": ("mdrm", "read_udacity"),
    "tweets": ("tweets", "read"),
    "floods": ("floods", "read"),
    "openi": ("openi", "read"),
    "crisislex": ("crisislex", "read"),
    "humaid": ("humaid", "read"),
    "idrisi": ("idrisi", "read"),
    "medic": ("medic", "read"),
    "table": ("table", "read"),
}


def read_dataset(dataset: Dataset) -> "Prepared":
    """Read a dataset with the reader that its entry names. Only that reader's module is imported."""
    module = import_module(reader_module(dataset))
    _, function_name = _reader_of(dataset)
    read = getattr(module, function_name)
    return read(dataset)


def reader_module(dataset: Dataset) -> str:
    module_name, _ = _reader_of(dataset)
    return f"{__name__}.{module_name}"


def _reader_of(dataset: Dataset) -> tuple[str, str]:
    return ("prepared", "read") if dataset.prepared else READERS[dataset.reader]
