"""Failures that a user can fix, and the wording that their messages share."""

import difflib
import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

log = logging.getLogger("reliefbench")

SHOWN_CASES = 5


class ReliefbenchError(Exception):
    """A failure whose message names the cause and the way out. It is shown without a traceback."""


class SettingError(ReliefbenchError):
    """A wrong key inside a model's block. The caller knows where that block is in params.yaml."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"


def first_few(cases: Iterable[object]) -> str:
    """The first cases of a list, and the number of the others: `a, b, c, d, e and 3 more`."""
    words = [str(case) for case in cases]
    shown = ", ".join(words[:SHOWN_CASES])
    if len(words) <= SHOWN_CASES:
        return shown
    return f"{shown} and {len(words) - SHOWN_CASES:,} more"


def nearest(name: object, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name closest to a wrong one."""
    names = {known.casefold(): known for known in valid}
    if not names:
        return "None is defined."
    wrong = str(name).casefold()
    close = difflib.get_close_matches(wrong, names, n=1)
    if close:
        return f'Did you mean "{names[close[0]]}"?'
    ranked = difflib.get_close_matches(wrong, names, n=len(names), cutoff=0)
    return f"The nearest names are {first_few(names[known] for known in ranked)}."


def quoted(value: object) -> str:
    """A user's value as a message shows it: in quotation marks, on one line, and cut if it is long."""
    text = " ".join(str(value).splitlines())
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'


def require_extra(extra: str, needed_by: str) -> None:
    modules = {"deep": ("torch", "transformers"), "cluster": ("dask", "distributed")}[extra]
    if all(map(find_spec, modules)):
        return
    in_workspace = Path("requirements-extras.txt").exists()
    pins = "-c requirements.txt -c requirements-extras.txt " if in_workspace else ""
    raise ReliefbenchError(
        f"{needed_by} needs {' and '.join(modules)}. Install them with: pip install {pins}{' '.join(modules)}"
    )


@contextmanager
def plain_failures() -> Iterator[None]:
    """The edge of a program: log to standard error, and end on a known failure with its message."""
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    except ReliefbenchError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error}. No half-written file was kept: fix the cause and run it again.")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        log.removeHandler(handler)


def log_counts(title: str, counts: Mapping[str, int]) -> None:
    """Log a title, and under it each count that is not zero with its reason."""
    lines = [f"{count:>9,}  {reason}" for reason, count in counts.items() if count]
    log.info("%s", "\n".join([title, *lines]))
