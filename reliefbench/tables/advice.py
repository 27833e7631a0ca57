"""Naming a setting as its user would write it: as a command's option, or as a key of params.yaml."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_entry: ContextVar[str | None] = ContextVar("entry", default=None)


@contextmanager
def settings_under(entry: str) -> Iterator[None]:
    """While files are read for this entry of params.yaml, messages name its keys."""
    token = _entry.set(entry)
    try:
        yield
    finally:
        _entry.reset(token)


def option(key: str, value: str = "") -> str:
    """A setting, with its value if one is given, in the words that a message should use.

    >>> option("empty_labels", "skip")
    '--empty-labels skip'
    """
    entry = _entry.get()
    if entry:
        setting = f"{key}: {value}" if value else key
        return f"`{entry}.{setting}` in params.yaml"
    flag = "label" if key == "labels" else key.replace("_", "-")
    return f"--{flag} {value}".strip()
