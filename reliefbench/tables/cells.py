"""What a cell says, whichever format it came from and however it was typed."""

import datetime
import json
import re
import unicodedata
from typing import Any

YES_NO = {
    **dict.fromkeys(["1", "yes", "y", "true", "t", "x"], 1),
    **dict.fromkeys(["0", "no", "n", "false", "f"], 0),
}
_WHOLE_NUMBER = re.compile(r"(-?\d+)([.,]0{1,2}|([.,]0+)?[eE]\+?0+)")
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?\s*")


def as_text(value: Any) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if value != value else str(int(value)) if value.is_integer() else str(value)
        case datetime.date():
            return value.isoformat()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def tidy(value: Any) -> str:
    """A name or a label without stray spaces, and 1.0 as 1."""
    text = " ".join(as_text(value).replace("\ufeff", "").split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text


def folded(value: Any) -> str:
    """What two spellings of one name have in common."""
    return tidy(unicodedata.normalize("NFKC", as_text(value)).casefold())


def guarded(text: str) -> str:
    """For a CSV file: an apostrophe before what a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text
