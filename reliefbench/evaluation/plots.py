"""The files that `dvc plots` draws."""

from pathlib import Path
from typing import Any

from reliefbench.store.files import write_json


def write_plot(path: Path, rows: list[dict[str, Any]]) -> None:
    write_json(path, [{key: _cell(value) for key, value in row.items()} for row in rows])


def _cell(value: Any) -> Any:
    # DVC pastes these strings into a script in its page unescaped, and undoes any escape of JSON's.
    if isinstance(value, str):
        return value.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}")
    return round(value, 4) if isinstance(value, float) else value
