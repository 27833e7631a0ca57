"""The files that `dvc plots` draws."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from reliefbench.store.files import write_json


def write_plot(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """Write a plot's rows as JSON, with numbers to four decimals."""
    write_json(path, [{key: _cell(value) for key, value in row.items()} for row in rows])


def _cell(value: object) -> object:
    # DVC pastes these strings into a script in its page unescaped, and undoes any escape of JSON's.
    if isinstance(value, str):
        return value.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}")
    return round(value, 4) if isinstance(value, float) else value
