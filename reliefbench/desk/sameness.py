"""The one rule for whether two rows with the same text are one message, for uploads and posts alike.

Losing a message is worse than showing one twice. So two rows are the same only if nothing in them disagrees
that could say who, when or where. Cells are compared as a spreadsheet would leave them.
"""

import datetime
import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Context, Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from reliefbench.desk.columns import NUMERIC_DATE, Fields, column_key, from_serial, phone_digits, role_of
from reliefbench.tables.cells import YES_NO, folded

Verdict = Literal["same", "unsure", "other"]

_WHO_WHEN_WHERE = {"sender", "time", "day", "place"}
_KOBO_COLUMN = re.compile(r"(?:.*[./]|_submission_)?(_id|_uuid|_submission_time|rootUuid)")
_NUMBER = re.compile(r"[+-]?\d{1,30}([.,]\d{1,30})?(e[+-]?\d\d?)?")
_CLOCK = re.compile(
    r"(上午|下午)? ?(\d\d?)(?:[:.]| ?h ?)(\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?(?: ?([ap])\.? ?m\b\.?)?"
)
_ZONE = re.compile(r" ?(?:z|utc|([+-])(\d\d):?(\d\d)?)")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAMED_MONTH = re.compile(rf"^(\d\d?)[ -]({'|'.join(_MONTHS)})[a-z]*[ -](?:20)?(\d\d)\b")
_HOURS_FROM_UTC = [*range(-12, 15), -3.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5]
_DAY = 86_400


class Value(NamedTuple):
    """A filled cell. `forms` are what it may mean, and `rounded` what another program may make of that.

    The role "time" is a date with its time of day, which few messages share. Either alone is a "day".
    """

    role: str
    forms: frozenset[str]
    rounded: frozenset[str] = frozenset()

    def agrees_with(self, other: "Value") -> bool:
        return bool(self.forms & other.forms or self.forms & other.rounded or self.rounded & other.forms)


Values = dict[str, Value]


def values_of(fields: Fields, row_numbers: Collection[str] = ()) -> Values:
    """A row's filled cells, by a key for their column. The columns of `row_numbers` only count the rows."""
    values = {}
    for name, cell in fields.items():
        if cell.strip():
            key, role = _key_and_role(name)
            if name in row_numbers:
                role = "row id" if role == "id" else "changing"
            value = value_of(cell)
            is_time = value.role in ("time", "day") and role != "changing"
            values[key] = value._replace(role=role) if role and not is_time else value
    return values


def verdict(ours: Values, theirs: Values, *, is_posted: bool = False, is_erased: bool = False) -> Verdict:
    """Whether a new row is a stored one that has its text.

    Examples
    --------
    >>> stored = values_of({"phone": "05550102", "date": "2026-03-14 08:15:22"})
    >>> verdict(values_of({"Phone": "5550102", "Date": "3/14/2026 8:15"}), stored)
    'same'
    >>> verdict(values_of({"phone": "05550104"}), stored)
    'other'
    """
    agreeing = {key for key in ours.keys() & theirs.keys() if ours[key].agrees_with(theirs[key])}
    # An edit in KoboToolbox may change any answer, and keeps `_id` and one of the others.
    if "kobo _id" in agreeing and sum(key.startswith("kobo ") for key in agreeing) > 1:
        return "same"
    agreed = {ours[key].role or theirs[key].role for key in agreeing}
    differing = {ours[key].role or theirs[key].role for key in (ours.keys() & theirs.keys()) - agreeing}
    if differing & {"id", *_WHO_WHEN_WHERE}:
        return "other"

    only_ours = [value for key, value in ours.items() if key not in theirs]
    only_theirs = [value for key, value in theirs.items() if key not in ours]
    for value in [value for value in only_ours if value.role in ("id", *_WHO_WHEN_WHERE)]:
        renamed = [other for other in only_theirs if other.role == value.role and other.agrees_with(value)]
        if renamed:
            agreed.add(value.role)
            only_ours.remove(value)
            only_theirs.remove(renamed[0])

    # No one could be asked about an erased row, and this doubt is too small to bring it back.
    if is_erased and len(agreed & {"id", "sender", "time"}) > 1:
        return "same"
    is_identified = "time" in agreed and bool(agreed & {"id", "sender"})
    unpaired_roles = {value.role for value in only_ours} & {value.role for value in only_theirs}
    doubts = [
        "" in differing,  # a column whose name tells us nothing may name a person or a place
        "changing" in differing and not agreed & {"id", "sender", "time"},
        "row id" in differing and "time" not in agreed,
        only_ours and only_theirs and (not is_identified or unpaired_roles & _WHO_WHEN_WHERE),
        (only_ours or only_theirs) and not agreed,
        is_posted and not agreed & {"id", "time"},  # a file repeats old rows, but a post is most often new
    ]
    return "unsure" if any(doubts) else "same"


def fingerprint(values: Values, digest: int) -> Values:
    """Values that agree with the same ones as before, but from which the cells cannot be read."""

    def hashed(forms: frozenset[str]) -> frozenset[str]:
        return frozenset(short_hash(f"{digest} {form}") for form in forms)

    return {
        key: Value(role, hashed(forms), hashed(rounded)) for key, (role, forms, rounded) in values.items()
    }


def short_hash(text: str) -> str:
    """So short that very many texts share it."""
    return hashlib.blake2b(text.encode(), digest_size=3).hexdigest()


@lru_cache(maxsize=4096)
def value_of(cell: str) -> Value:
    """A cell, with the role that its shape suggests."""
    text = folded(cell)
    if moment := _moment(text):
        return moment
    digits = phone_digits(text)
    if not digits and not _NUMBER.fullmatch(text):
        truth = YES_NO.get(text, text) if len(text) > 1 else text  # a spreadsheet translates TRUE
        return Value("", frozenset([str(truth)]))
    number = Decimal(digits or text.replace(",", "."))
    # A spreadsheet keeps 15 digits and shows about 10. Of a long whole number it shows 3 or 6.
    lengths = (3, 6, 15) if abs(number) >= 10**11 else (9, 10, 15) if number % 1 else ()
    rounded = frozenset(str(Context(length, "ROUND_HALF_UP").normalize(number)) for length in lengths)
    forms = frozenset([str(Context(60).normalize(number))])
    if moment := _moment(from_serial(text)):
        return Value("", forms | moment.forms, rounded | moment.rounded)
    return Value("sender" if digits else "", forms, rounded)


@lru_cache(maxsize=4096)
def _key_and_role(name: str) -> tuple[str, str]:
    kobo = _KOBO_COLUMN.fullmatch(name)
    return (f"kobo {kobo[1]}", role_of(kobo[1])) if kobo else (column_key(name), role_of(name))


def _moment(text: str) -> Value | None:
    """A date, a time of day, or both. A form counts seconds, minutes or days, as precisely as the cell."""
    text = _NAMED_MONTH.sub(_in_digits, text)
    date = NUMERIC_DATE.match(text)
    if not date and ":" not in text:  # 8.15 alone is a number
        return None
    rest = text[date.end() :].lstrip("t, ") if date else text
    clock = _CLOCK.match(rest)
    zone = _ZONE.fullmatch(rest, clock.end()) if clock else None
    days = _days(*map(int, date.groups())) if date else [0]
    if not days or (rest and not zone and not _CLOCK.fullmatch(rest)):
        return None
    seconds = _seconds(clock) if clock else 0
    # A spreadsheet writes zeros for the seconds or the time that it has lost.
    units = [unit for unit in (1, 60, _DAY) if unit == _DAY or seconds % (60 if unit == 1 else _DAY)]
    moments = [day * _DAY + seconds for day in days]
    forms = {f"{moment // units[0]} of {units[0]}" for moment in moments}
    rounded = {f"{moment // unit} of {unit}" for moment in moments for unit in units[1:]}
    if zone:  # a service's export gives the same moment in the team's own time, with no zone
        offset = int(f"{zone[1]}1") * (3600 * int(zone[2]) + 60 * int(zone[3] or 0)) if zone[1] else 0
        utc = moments[0] - offset
        unit = min(units[0], 60)
        rounded |= forms | {f"{(utc + int(3600 * hours)) // unit} of {unit}" for hours in _HOURS_FROM_UTC}
        forms = {f"{utc} UTC"}
    return Value("time" if seconds and date else "day", frozenset(forms), frozenset(rounded))


def _in_digits(date: re.Match[str]) -> str:
    return f"20{date[3]}-{_MONTHS.index(date[2]) + 1}-{date[1]}"


def _seconds(clock: re.Match[str]) -> int:
    hours, minutes, seconds = (int(number or 0) for number in clock.group(2, 3, 4))
    if half_of_day := clock[1] or clock[5]:
        hours = hours % 12 + (12 if half_of_day in ("p", "下午") else 0)
    return 3600 * hours + 60 * minutes + seconds


@lru_cache(maxsize=4096)
def _days(first: int, second: int, third: int) -> list[int]:
    """The days that a date may mean. 3/4/26 has two."""
    year = third if third > 99 else 2000 + third
    readings = [(first, second, third)] if first > 99 else [(year, first, second), (year, second, first)]
    days = []
    for reading in readings:
        with suppress(ValueError):
            days.append(datetime.date(*reading).toordinal())
    return days
