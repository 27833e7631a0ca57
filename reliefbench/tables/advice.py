"""Naming a setting as its user would write it: as a command's option, or as a key of params.yaml."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from reliefbench.errors import ReliefbenchError

_entry: ContextVar[str | None] = ContextVar("entry", default=None)


class NeedsSetting(ReliefbenchError):
    """A file cannot be read until its user says how. The desk asks for that in its own words.

    Attributes:
        problem: What is wrong, in words that name no option.
        way_out: What to do about it on the command line, or in params.yaml.
        setting: "encoding", "sheet" or "text".
        choices: The likely values of that setting.
    """

    def __init__(self, problem: str, way_out: str, setting: str = "text", choices: Sequence[str] = ()):
        super().__init__(problem, way_out, setting, choices)
        self.problem = problem
        self.way_out = way_out
        self.setting = setting
        self.choices = list(choices)

    def __str__(self) -> str:
        return f"{self.problem} {self.way_out}".strip()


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
