"""Readers: each turns a dataset's source files into one table."""

from importlib import import_module

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared

READERS = {
    "mdrm": ("mdrm", "read"),
    "mdrm-2021": ("mdrm", "read_2021"),
    "mdrm-udacity": ("mdrm", "read_udacity"),
    "tweets": ("tweets", "read"),
    "floods": ("floods", "read"),
    "openi": ("openi", "read"),
    "crisislex": ("crisislex", "read"),
    "humaid": ("humaid", "read"),
    "medic": ("medic", "read"),
    "table": ("table", "read"),
}


def read_dataset(dataset: Dataset) -> Prepared:
    return getattr(import_module(reader_module(dataset)), READERS[dataset.reader][1])(dataset)


def reader_module(dataset: Dataset) -> str:
    return f"{__name__}.{READERS[dataset.reader][0]}"
