"""Dates as people and forms write them."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import ascii_digits, tidy
from reliefbench.tables.columns import Column

_NUMERIC = re.compile(r"(?<![\d:])(\d{1,4})[/.-] ?(\d\d?)[/.-] ?(\d{1,4})(?![\d:])")
_CLOCK = re.compile(r"(?<![\d:.])(\d\d?)(?:[:.]| ?H ?)(\d\d)(?:[:.](\d\d))?(?!\d)")
_AFTERNOON = re.compile(r"(?<![A-Z])(P\.? ?M|CH|ÖS)\b|下午|晚上|午後|오후|\bم\b")
_MORNING = re.compile(r"(?<![A-Z])(A\.? ?M|SA|ÖÖ)\b|上午|凌晨|午前|오전|\bص\b")
_OFFSET = re.compile(r"\s*(?:GMT|UTC) ?([-+\u2212]) ?(\d\d??)(?::?(\d\d))?(?!\d)(?: \(.*\))?")
_ZONE = re.compile(r"(?<![A-Z])(?!SAT|OCT|SEPT)(?:[A-Z]{2,4}T|MSK|WIB|WITA)\b")
_ZONE_SETTING = re.compile(r"\s*([A-Za-z]+)\s*=\s*([-+])(\d\d?)(?::(\d\d))?\s*")
# Only letters that mean one thing. PST is also the Philippines' time, CST China's, MST Malaysia's,
# CDT Cuba's, and IST, BST and AST each mean three zones.
_HOURS_FROM_UTC = {
    **{"EST": -5, "EDT": -4, "MDT": -6, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10},
    **{"GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5, "WIB": 7, "ICT": 7, "PHT": 8, "SGT": 8},
    **{"HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}


def read_dates(column: Column, order: str | None, time_zones: str | None = None) -> pd.Series:
    """Read a column of dates, and return them in UTC.

    Without `order`, the other dates must show how to read 03/04/2026. `time_zones` gives the offsets of
    zones whose letters are ambiguous, as in "PST=+08:00,IST=+05:30".
    """
    offsets = _zone_offsets(time_zones)
    texts = {cell: _with_offset(_plain(cell), offsets) for cell in column.counts}
    day_first = _is_day_first(texts.values(), order)
    if day_first is None:
        column.refuse_any(
            (cell for cell, text in texts.items() if len(set(_day_and_month(text))) == 2),
            f"which could have the day or the month first. Add {option('date_order', 'day-first')}, "
            "or month-first.",
        )
    for cell, text in texts.items():
        zone = _ZONE.search(text)
        if zone and ":" in text:
            setting = option("time_zones", f"{zone[0]}=+08:00")
            column.refuse_any(
                [cell],
                f"in which {zone[0]} does not name one time zone for certain. Give its offset from UTC, "
                f"for example with {setting}.",
            )
    plain = column.each(lambda cell: _year_first(texts[cell], bool(day_first)))
    dates = pd.to_datetime(plain, format="mixed", utc=True, errors="coerce")
    column.refuse(
        dates.isna(),
        "expected a date such as 2026-03-31 or, with a time and its zone, 2026-03-31 09:00 +05:30. "
        "Correct the cell.",
    )
    return dates.dt.tz_localize(None).astype("datetime64[us]")


def read_times(cells: Sequence[str], order: str | None = None) -> list[str] | None:
    """The day and time that each cell of one file names, as far as it does, or "" where it names no day.

    A time is taken as it is written, and its zone is ignored. The result is None if the dates could have
    the day or the month first, and `order` does not say which.

    >>> read_times(["31/3/26, 9:05 PM", "1 April 2026", "soon"]), read_times(["3/4/26"])
    (['2026-03-31T21:05', '2026-04-01', ''], None)
    """
    texts = list(map(_plain, cells))
    day_first = _is_day_first(texts, order)
    if day_first is None:
        return None
    dates = pd.Series([_year_first(_without_time(text), day_first) for text in texts], dtype=object)
    days = pd.to_datetime(dates, format="mixed", utc=True, errors="coerce").dt.strftime("%Y-%m-%d").fillna("")
    return [day + _time_of_day(text) if day else "" for day, text in zip(days, texts, strict=True)]


def _without_time(cell: str) -> str:
    """A date without its time of day and its zone. Twitter puts the year after those."""
    date = _NUMERIC.search(cell)
    return date[0] if date else re.sub(r"[T, ]*(AT )?\d\d?:\d\d.*?( \d{4}$|$)", r"\2", cell)


def _plain(cell: str) -> str:
    return ascii_digits(tidy(cell)).upper()


def _time_of_day(text: str) -> str:
    clock = _CLOCK.search(_NUMERIC.sub(" ", text, count=1))
    if not clock:
        return ""
    hour = int(clock[1])
    if _AFTERNOON.search(text):
        hour = hour % 12 + 12
    elif _MORNING.search(text):
        hour %= 12
    if hour > 23 or int(clock[2]) > 59:
        return ""
    return "T" + ":".join(filter(None, [f"{hour:02}", clock[2], clock[3]]))


def _day_and_month(text: str) -> tuple[int, ...]:
    """The first two numbers of a date that ends in its year."""
    date = _NUMERIC.search(text)
    return (int(date[1]), int(date[2])) if date and len(date[1]) <= 2 else ()


def _is_day_first(texts: Iterable[str], order: str | None) -> bool | None:
    """Whether the day comes first, or None if that matters and does not show. A number over 12 is a day."""
    if order:
        return order == "day-first"
    numbers = set(filter(None, map(_day_and_month, texts)))
    day_first = any(first > 12 for first, _ in numbers)
    month_first = any(second > 12 for _, second in numbers)
    if day_first == month_first and any(first != second for first, second in numbers):
        return None
    return day_first


def _zone_offsets(time_zones: str | None) -> dict[str, str]:
    offsets = {zone: f"{hours:+03}:00" for zone, hours in _HOURS_FROM_UTC.items()}
    for setting in time_zones.split(",") if time_zones else ():
        match = _ZONE_SETTING.fullmatch(setting)
        if not match or int(match[3]) > 14:
            raise ReliefbenchError(
                f"{option('time_zones')}: found {quoted(setting)}, expected a zone and its offset from UTC, "
                "such as PST=+08:00. Put commas between several."
            )
        zone, sign, hours, minutes = match.groups("00")
        offsets[zone.upper()] = f"{sign}{hours:0>2}:{minutes}"
    return offsets


def _with_offset(text: str, offsets: dict[str, str]) -> str:
    """The parser takes GMT+3 for three hours behind, as POSIX does, and knows no zone by its letters."""
    if ":" not in text:
        return text

    def plain_offset(match: re.Match[str]) -> str:
        sign, hours, minutes = match.groups("00")
        return f" {'+' if sign == '+' else '-'}{hours:0>2}:{minutes}"

    text = _OFFSET.sub(plain_offset, text)
    text = re.sub(r"([-+]\d\d:?\d\d) \([A-Z]+\)$", r"\1", text)  # mail repeats the zone: -0800 (PST)
    return re.sub(rf"\(?({_ZONE.pattern})\)?", lambda match: offsets.get(match[1], match[0]), text)


def _year_first(text: str, day_first: bool) -> str | None:
    date = _NUMERIC.search(text)
    if date:
        first, second, third = date.groups()
        if len(first) == 4:
            year, month, day = first, second, third
        else:
            year, month, day = (third, second, first) if day_first else (third, first, second)
        if len(year) == 2:
            year = f"19{year}" if year > "68" else f"20{year}"
        if len(year) != 4 or int(month) > 12:
            return None
        return f"{text[: date.start()]}{year}-{month:0>2}-{day:0>2}{text[date.end() :]}"
    # Given less than a day, a month and a year, the parser would make up the rest.
    has_three_fields = len(re.findall(r"\d+|[^\W\d]{3,}", text)) >= 3
    has_year = re.search(r"(?<!\d)\d{4}(?!\d)", text)
    return text if (has_three_fields and has_year) or re.fullmatch(r"\d{8}", text) else None
