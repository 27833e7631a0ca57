"""Dates as people and forms write them."""

import re

import pandas as pd

from reliefbench.tables.advice import option
from reliefbench.tables.cells import tidy
from reliefbench.tables.columns import Column

_NUMERIC = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})(?!\d)(.*)")
_OFFSET = re.compile(r"\s*(?:GMT|UTC) ?([-+\u2212]) ?(\d\d??)(?::?(\d\d))?(?!\d)(?: \(.*\))?", re.IGNORECASE)
_ZONE = re.compile(r"(?<![A-Za-z(])(?:[A-Z]{2,4}T|MSK|WIB)\b")
# North America's as mail defines them, and others that mean one thing. IST, BST and AST each mean several.
_HOURS = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5, "WIB": 7},
    **{"ICT": 7, "PHT": 8, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13},
}


def read_dates(column: Column, order: str | None) -> pd.Series:
    """Dates in UTC. Whether 03/04 has the day first follows from the other dates, or from `order`."""
    parts = column.each(lambda cell: _NUMERIC.fullmatch(tidy(cell)))
    first, second = (parts.map(lambda found, i=i: int(found[i]) if found else 0) for i in (1, 2))
    if order is None and (first > 12).any() == (second > 12).any():
        column.refuse(
            first != second,
            f"which could have the day or the month first. Add {option('date_order', 'day-first')}, "
            "or month-first.",
        )
    day_first = order == "day-first" if order else bool((first > 12).any())
    plain = column.each(lambda cell: _year_first(_with_offset(tidy(cell)), day_first))
    dates = pd.to_datetime(plain, format="mixed", utc=True, errors="coerce")
    column.refuse(
        dates.isna(),
        "expected a date such as 2026-03-31 or, with a time and its zone, 2026-03-31 09:00 +05:30. "
        "Correct the cell.",
    )
    return dates.dt.tz_localize(None).astype("datetime64[us]")


def _with_offset(text: str) -> str:
    """The parser takes GMT+3 for three hours behind, as POSIX does, and knows no zone by its letters."""
    if ":" not in text:
        return text
    text = _OFFSET.sub(lambda m: f" {'+' if m[1] == '+' else '-'}{m[2]:0>2}:{m[3] or '00'}", text)
    return _ZONE.sub(lambda m: f"{_HOURS[m[0]]:+03}:00" if m[0] in _HOURS else m[0], text)


def _year_first(text: str, day_first: bool) -> str | None:
    if found := _NUMERIC.fullmatch(text):
        month, day = (found[2], found[1]) if day_first else (found[1], found[2])
        year = found[3] if len(found[3]) == 4 else f"{19 if found[3] > '68' else 20}{found[3]}"
        return f"{year}-{month:0>2}-{day:0>2}{found[4]}" if int(month) <= 12 else None
    # Given less than a day, a month and a year, the parser would make up the rest.
    whole = len(re.findall(r"\d+|[^\W\d]{3,}", text)) >= 3 and re.search(r"(?<!\d)\d{4}(?!\d)", text)
    return text if whole or re.fullmatch(r"\d{8}", text) else None
