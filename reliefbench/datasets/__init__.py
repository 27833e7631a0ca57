"""Readers: each turns a dataset's source files into one table."""

from importlib import import_module

from reliefbench.datasets.prepared import Prepared
from reliefbench.frame.settings import Dataset

_READERS = {
    "mdrm": ("mdrm", "read"),
    "mdrm-2021": ("mdrm", "read_2021"),
    "mdrm-udacity": ("mdrm", "read_udacity"),
    "tweets": ("tweets", "read"),
    "floods": ("floods", "read"),
    "openi": ("openi", "read"),
    "medic": ("medic", "read"),
    "table": ("table", "read"),
}


def read_dataset(dataset: Dataset) -> Prepared:
    module, function = _READERS[dataset.reader]
    return getattr(import_module(f"reliefbench.datasets.{module}"), function)(dataset)
