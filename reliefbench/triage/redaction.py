"""Masking phone numbers, e-mail addresses and handles in what is to be shared. Names are not found."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from phonenumbers import Leniency, PhoneNumberMatcher

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.tables.cells import as_text, folded

if TYPE_CHECKING:
    from reliefbench.triage.inbox import Inbox, Rows

CAUTION = (
    "Phone numbers, e-mail addresses and handles are masked. Names and street addresses cannot be found, "
    "so read the file before you share it."
)
_FEWEST_DIGITS = 7

_EMAIL = re.compile(r"(?<![\w.+%'-])[\w.+%'-]+(?:[@\uff20]| @ )[\w-]+(?:\.[\w-]+)+")
_HANDLE = re.compile(
    r"[@\uff20]\w+(?:[.-]\w+)*"
    r"|(?:https?://)?\b(?:www\.|m\.)?"
    r"(?:(?:twitter|x|facebook|fb|instagram|tiktok|linkedin|whatsapp)\.com|(?:t|m|wa|fb|signal)\.me)/\S+",
    re.IGNORECASE,
)
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_YEAR = r"(?:19|20)\d\d"
_CLOCK = r"(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:[ ]?[-+]\d\d:?\d\d(?!\d))?)?"
# Long numbers that responders need, and that no one would write a phone number as.
_DATE_OR_COORDINATE = re.compile(
    rf"""(?<![\d+])(?<!\d[-./])(
        {_YEAR}[-./]{_DAY}[-./]{_DAY}{_CLOCK}
      | (?:{_DAY}[-./]{_DAY}[-./]{_YEAR}|{_DAY}/{_DAY}/\d\d){_CLOCK}
      | (?:1[0-7]\d|[1-9]?\d)\.\d{{5,7}}
    )(?![-./]?\d)""",
    re.VERBOSE,
)
# Right-to-left text puts invisible marks between the groups of a number.
_DIGITS = re.compile(r"\+?\(?\d(?:[-\s./()_\u200b-\u200f\u2010-\u2015\u202a-\u202e\u2066-\u2069]{0,3}\d)+")


def redact(text: str) -> str:
    """Mask the phone numbers, e-mail addresses and handles in a text.

    A local number does not say which country it is from, so every number of seven digits or more is
    masked, in any script. Dates and coordinates are kept.

    >>> redact("Call 3712 3456 or @ana_p before 2026-03-01. We are 12.")
    'Call [phone] or [handle] before 2026-03-01. We are 12.'
    """
    text = _HANDLE.sub("[handle]", _EMAIL.sub("[e-mail]", text))
    pieces = _DATE_OR_COORDINATE.split(text)
    pieces[::2] = [_without_phone_numbers(piece) for piece in pieces[::2]]
    return "".join(pieces)


def kept_positions(header: Sequence[str], names: Sequence[str], source: object) -> list[int]:
    """The positions in a header of the columns with these names, in any letter case."""
    known = set(map(folded, header))
    for name in names:
        if folded(name) not in known:
            raise ReliefbenchError(f"{source} has no column {quoted(name)} to keep. {nearest(name, header)}")
    wanted = set(map(folded, names))
    return [position for position, name in enumerate(header) if folded(name) in wanted]


def redacted(inbox: "Inbox", keep: Sequence[str] = ()) -> "Inbox":
    """An inbox with only its messages and the columns to `keep`, all of them masked.

    The model still reads each message as it was written.
    """
    message_column = inbox.input_columns[0]
    positions = kept_positions(inbox.header, keep, inbox.source)
    positions = [place for place in positions if folded(inbox.header[place]) != folded(message_column)]

    def chunks() -> Iterator["Rows"]:
        for rows in inbox.chunks:
            columns = [rows.inputs, *(rows.columns[position] for position in positions)]
            yield rows._replace(columns=[[redact(as_text(cell)) for cell in cells] for cells in columns])

    header = [message_column, *(inbox.header[position] for position in positions)]
    return replace(inbox, header=header, input_columns=[message_column], types=[], chunks=chunks())


def _without_phone_numbers(text: str) -> str:
    if "+" in text:  # only a number that names its country can be checked against that country's plan
        for match in reversed(list(PhoneNumberMatcher(text, None, Leniency.POSSIBLE))):
            text = f"{text[: match.start]}[phone]{text[match.end :]}"
    return _DIGITS.sub(_masked_if_long, text)


def _masked_if_long(number: re.Match[str]) -> str:
    is_long = sum(map(str.isdecimal, number[0])) >= _FEWEST_DIGITS
    return "[phone]" if is_long else number[0]
