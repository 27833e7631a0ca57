"""Which of an inbox's columns say who sent a message, when and from where.

A header may be in any language, so its name is only a hint, and the team can choose other columns.
"""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from reliefbench.tables.cells import folded, name_key, tidy
from reliefbench.tables.dates import read_times

Fields = Mapping[str, str]

# As `plain_key` spells them. Within a role, an earlier pattern is the better hint.
_HINTS = {
    "id": [r"uuid|(message|msg|sms)?s?id|instanceid"],
    # These may differ between two exports of one message.
    "changing": [
        r"index|row|no|#|(validation)?status|tags?|labels?|read|assigned.*"
        r"|(last|date)?(updated|modified|exported).*|(predicted|score).*"
    ],
    "sender": [
        r"(tele)?phone(number)?|tel(efon[oe]?)?|mobile|msisdn|urn(value)?",
        r"from|sender|expediteur|remitente|contact|author|user(name)?",
    ],
    "time": [
        r"(submission|incident|sent|received|creat(ed|ion))(at|on)?(date|time)*"
        r"|(date|time)+(stamp|sent|received)?|today|day|fecha|horodateur"
    ],
    "place": [
        r"place|district|commune|village|town|city|camp|quartier|lieu|lugar|barrio",
        r"(?!geo).*(place|location|district|commune|village|town|city|lieu|lugar).*|camp(name|id|\d.*)",
        r".*(address|adresse|direccion).*",
    ],
}
NUMERIC_DATE = re.compile(r"(\d{4}|\d\d?)[/.-] ?(\d\d?)[/.-] ?(\d{4}|\d\d?)(?!\d)")
_PHONE = re.compile(r"([a-z]+:)?\+?(([ ()\u2010-\u2015-]*\d){7,15}|\d{2,4}(\.\d{2,4}){2,5})(@[a-z.]+)?")
# A spreadsheet leaves #ERROR! of a number that starts with a plus, and 5.09e+11 of a long one.
_NOBODY = re.compile(
    r"[-?.]*|0|n/?a|nan|none|null|#\D*|[\d.,]+e\+\d+|nocallerid"
    r"|(num(ero|ber))?(unknown|anon[iy]m\w*|inconnue?|descon(ocid|hecid)[oa]|priv(ate|e|ado)|withheld|masque"
    r"|hidden|oculto)(number)?"
)
_ROWS_SAMPLED = 200


class Roles(NamedTuple):
    """The columns of a source that name the sender, the time and the place, or "" where none does.

    `order` is "day-first" or "month-first", for dates that do not show it.
    """

    sender: str = ""
    time: str = ""
    place: str = ""
    order: str = ""


class Origin(NamedTuple):
    """Who sent a row, when and from where.

    `time` is as it was written, in ISO's form and with no zone. It is "" if the cell names no day, and None
    if the source has no column of times.
    """

    sender: str = ""
    time: str | None = None
    place: str = ""


column_key = lru_cache(maxsize=4096)(name_key)


def plain_key(name: str) -> str:
    """What the spellings of a name have in common, with or without their accents.

    >>> plain_key("Léogâne") == plain_key("LEOGANE") == plain_key("Leo-gane")
    True
    """
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name_key(name)))


def role_of(name: str) -> str:
    """What a column's name hints at: "id", "changing", "sender", "time", "place" or, for any other, "".

    >>> role_of("_submission_time"), role_of("Téléphone"), role_of("Age")
    ('time', 'sender', '')
    """
    return _hint(name)[0]


def first_with_role(role: str, names: Sequence[str]) -> str:
    hinted = [name for name in names if role_of(name) == role]
    return min(hinted, key=lambda name: _hint(name)[1], default="")


def phone_digits(cell: str) -> str:
    """The digits that a spreadsheet would leave of a phone number, or "" if the cell is none."""
    if not _PHONE.fullmatch(cell) or NUMERIC_DATE.fullmatch(cell):
        return ""
    return str(int(re.sub(r"\D", "", cell)))


def sender_key(sender: str) -> str:
    """What the spellings of one sender have in common, or "" for a cell that many people may share.

    >>> sender_key("tel:+15555550100") == sender_key("1 (555) 555-0100")
    True
    """
    key = phone_digits(folded(sender)) or name_key(sender)
    return "" if _NOBODY.fullmatch(plain_key(key)) else key


def unless_it_names(erased_senders: Iterable[str], name: str) -> str:
    """The name under which a file or a sheet is kept. A chat's export is named after the other person."""
    for sender in erased_senders:
        number = r"\D*".join(phone_digits(folded(sender)))
        if re.search(number or rf"(?<![^\W_]){re.escape(sender)}(?![^\W_])", name, re.IGNORECASE):
            return "(erased)"
    return name


def guess_roles(rows: Sequence[Fields]) -> Roles:
    """The likeliest columns, by their names or else by what they hold."""
    cells: dict[str, list[str]] = {}
    for row in rows[:: max(1, len(rows) // _ROWS_SAMPLED)]:
        for name, cell in row.items():
            if cell.strip():
                cells.setdefault(name, []).append(folded(cell))
    names = list(cells)
    unnamed = [name for name in names if not role_of(name) and "id" not in name.lower()]
    phones = [name for name in unnamed if fmean(bool(phone_digits(cell)) for cell in cells[name]) > 0.5]
    dated = [name for name in names if NUMERIC_DATE.match(cells[name][0]) and role_of(name) != "changing"]
    dates = [name for name in dated if not phone_digits(cells[name][0])]
    return Roles(
        sender=first_with_role("sender", names) or next(iter(phones), ""),
        time=first_with_role("time", dates) or first_with_role("time", names) or next(iter(dates), ""),
        place=first_with_role("place", names),
    )


def from_serial(cell: str) -> str:
    """A date that has lost its format is a count of days. Return it in ISO's form, or "" for other cells."""
    if not re.fullmatch(r"4\d{4}([.,]\d+)?", cell):  # from 2009 to 2036
        return ""
    seconds = round(float(cell.replace(",", ".")) * 86_400)
    time = datetime.datetime(1899, 12, 30) + datetime.timedelta(seconds=seconds)
    return time.isoformat(" ").removesuffix(" 00:00:00")


def origins_of(rows: Sequence[Fields], roles: Roles) -> tuple[list[Origin], bool]:
    """The origin of each row of one file, and whether its dates could have the day or the month first."""
    cells = [row.get(roles.time, "") for row in rows]
    times = _times(cells, None)
    is_ambiguous = times is None
    if is_ambiguous and roles.order:
        times = _times(cells, roles.order)
    origins = [
        Origin(row.get(roles.sender, "").strip(), time if roles.time else None, tidy(row.get(roles.place)))
        for row, time in zip(rows, times or [""] * len(rows), strict=True)
    ]
    return origins, is_ambiguous


@lru_cache(maxsize=4096)
def _hint(name: str) -> tuple[str, int]:
    """KoboToolbox puts a question's group before its name, and a field may lie inside an object."""
    key = plain_key(re.split(r"[./]", name.rstrip("./"))[-1])
    is_nested = bool(re.search(r"[./].", name))
    for role, patterns in _HINTS.items():
        for rank, pattern in enumerate(patterns):
            # A nested id is most often that of a form or a contact, and not of the message.
            if re.fullmatch(pattern, key) and not (role == "id" and is_nested):
                return role, rank
    return "", 0


def _times(cells: list[str], order: str | None) -> list[str] | None:
    """Each cell's day and time of day, or None if the order of days and months is not known."""
    times = {cell: _iso_time(from_serial(cell) or cell) for cell in cells}  # far quicker than `read_times`
    others = [cell for cell, time in times.items() if cell and not time]
    other_times = read_times(others, order) if others else []
    if other_times is None:
        return None
    times |= zip(others, other_times, strict=True)
    return [times[cell] for cell in cells]


def _iso_time(cell: str) -> str:
    try:
        time = datetime.datetime.fromisoformat(cell).replace(tzinfo=None).isoformat(timespec="seconds")
    except ValueError:
        return ""
    return time if ":" in cell else time[:10]
