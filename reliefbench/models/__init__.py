"""Every model: the contract that they share, their kinds, and their saved form."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    """`Model` is imported on first use, so that a network's stamp does not hold its code."""
    if name != "Model":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("reliefbench.models.model").Model
