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

# \w leaves out accents that are typed apart, and the vowel signs of Arabic and of South and South-East Asia.
_LETTERS = r"\w\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0970-\u0eff\u1000-\u109f\u1780-\u17d3"
_EMAIL = re.compile(
    rf"(?<![{_LETTERS}.+%'-])[{_LETTERS}.+%'-]+(?:[@\uff20]| @ )[{_LETTERS}-]+(?:[.\uff0e][{_LETTERS}-]+)+"
)
_HANDLE = re.compile(
    rf"[@\uff20][{_LETTERS}]+(?:[.-][{_LETTERS}]+)*"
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
_BETWEEN_DIGITS = (
    r"-\s./()_\u00b7\u2010-\u2015\u2212"
    r"\u0640\u066b\u06d4"  # what Arabic and Urdu keyboards have for a dash or a dot
    r"\u30fb\u30fc\uff08\uff09\uff0d-\uff0f"  # and Chinese and Japanese ones
    r"\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"  # invisible, as in right-to-left text
    r"\ufe0f\u20e3"  # what makes a digit an emoji
)
_DIGITS = re.compile(rf"\+?\(?\d(?:[{_BETWEEN_DIGITS}]{{0,5}}\d)+")


def redact(text: str) -> str:
    """Mask the phone numbers, e-mail addresses and handles in a text.

    A local number does not say which country it is from, so every number of seven digits or more is
    masked, in any script. Dates and coordinates are kept.

    >>> redact("Call 3712 3456 or @ana_p before 2026-03-01. We are 12.")
    'Call [phone] or [handle] before 2026-03-01. We are 12.'
    """
    text = _HANDLE.sub("[handle]", _EMAIL.sub("[e-mail]", text))
    text = _without_international_numbers(text)  # first, since a part of one may look like a coordinate
    pieces = _DATE_OR_COORDINATE.split(text)
    pieces[::2] = [_DIGITS.sub(_masked_if_long, piece) for piece in pieces[::2]]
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


def _without_international_numbers(text: str) -> str:
    if "+" in text:  # only a number that names its country can be checked against that country's plan
        for match in reversed(list(PhoneNumberMatcher(text, None, Leniency.POSSIBLE))):
            text = f"{text[: match.start]}[phone]{text[match.end :]}"
    return text


def _masked_if_long(number: re.Match[str]) -> str:
    is_long = sum(map(str.isdecimal, number[0])) >= _FEWEST_DIGITS
    return "[phone]" if is_long else number[0]
