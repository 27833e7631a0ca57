"""Masking long numbers, links, addresses and mentions in what is to be shared. Names are not found.

Nothing here tries to tell a phone number from an id or an amount: masking too much is the smaller harm.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.tables.cells import as_text, ascii_digits, folded
from reliefbench.tables.sources import Cell

if TYPE_CHECKING:
    from reliefbench.triage.inbox import Inbox, Rows

CAUTION = (
    "Long numbers, links, e-mail addresses and @mentions are masked, and a kept column's coordinates are "
    "rounded. Names and street addresses cannot be found, so read the file before you share it."
)
_FEWEST_DIGITS = 7
_DECIMALS_KEPT = 2  # a hundredth of a degree is about a kilometre

# \w leaves out accents that are typed apart, the vowel signs of Arabic and of South and South-East Asia,
# and the invisible marks of right-to-left text.
_LETTERS = r"\w\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0970-\u0eff\u1000-\u109f\u1780-\u17d3\u200b-\u200f"
_NAME = rf"[{_LETTERS}]++(?:[-.\uff0e][{_LETTERS}]+)*"
_AT = r"(?:[@\uff20\ufe6b]|[(\[]at[)\]])"
_DOMAIN = r"(?:[\w-]+\.)+(?:(?i:com|org|net|info|edu|gov|int|biz|app|xyz|site|online|link|page)|[a-z]{2})\b"
_LINK = re.compile(r"(?<![a-zA-Z@])(?:[a-zA-Z]+://|(?i:www)\.)\S+|(?<![\w@.-])(?:[\w-]+\.)+[^\W\d]{2,}/\S*")
_BARE_DOMAIN = re.compile(rf"(?<![\w.-])(?=[\w-]{{2}}){_DOMAIN}(?:[?#:]\S+)?")
# A word with a space before the @ is part of an address only if a domain follows: RT @ana is not one.
_ADDRESS = re.compile(
    rf"(?<![{_LETTERS}.+%'-])[{_LETTERS}.+%'-]++(?:{_AT}\s*{_NAME}|\s+{_AT}\s*{_DOMAIN}(?:\.\w+)*)"
)
# WhatsApp puts a whole name between two invisible marks.
_MENTION = re.compile(rf"{_AT}(?:[\u2066-\u2068][^\u2069\n]*\u2069?|~?{_NAME}|\s\w*_\w*)")

_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_YEAR = r"(?:19|20)\d\d"
_GAP = r"\u200f?[-./]"
_DAY_AND_MONTH = rf"(?:{_DAY}{_GAP}{_MONTH}|{_MONTH}{_GAP}{_DAY})"
_CLOCK = r"(?:[T,\u060c ]{1,2}\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:[ ]?[-+]\d\d:?\d\d(?!\d))?)"
_DATE = re.compile(
    rf"""(?<![\d+])(?<!\d[-./])(
        (?:{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY} | {_DAY_AND_MONTH}(?:{_GAP}{_YEAR}|/\d\d)){_CLOCK}?
      | (?:{_DAY_AND_MONTH}{_GAP}\d\d | {_YEAR}){_CLOCK}
      | {_YEAR}年{_MONTH}月{_DAY}日
    )(?![-./]?\d)""",
    re.VERBOSE,
)
# Between two digits may come anything but a word: punctuation, an O that is typed for a zero, or one letter.
_RUN_OF_DIGITS = re.compile(r"\+?\(?\d(?:(?:[\W_Oo]*+|[\W_]*+[^\W\d][\W_]*+)\d)+")
_CHINESE_DIGITS = str.maketrans("\u3007零一二三四五六七八九", "00123456789")
_COORDINATE = re.compile(r"(?<!\d)(?<!\d:)\d{1,3}[.,](?!20\d\d\b)\d{4}")  # not a second's fraction, or a year
# Six digits can point to a house: 1.23456, or 1°23'45".
_EXACT_PLACE = re.compile(r"\d\.\d{4}|\d°\s*\d+\D{1,2}\d")
_DECIMAL = re.compile(r"(?<![\d.°'])(?<!\d:)((?:1[0-7]\d|\d\d?)(?:\.\d+|,\d{4,}))(?!\.?\d)")


def redact(text: str) -> str:
    """Mask the links, e-mail addresses and mentions in a text, and each run of seven digits or more.

    The digits may be of any script, with any separators. A whole date is kept, and coordinates never are.

    >>> redact("Call 3712 3456 or @ana_p before 2026-03-01. We are 12.")
    'Call [number] or [handle] before 2026-03-01. We are 12.'
    """
    return _without_numbers(_without_addresses(text))


def redact_cell(cell: Cell) -> Cell:
    """Mask a cell of a kept column as `redact` does, but round its coordinates to about a kilometre.

    >>> redact_cell("18.539212, -72.335987"), redact_cell(18.539212), redact_cell(37123456), redact_cell(12)
    ('18.54, -72.34', 18.54, '[number]', 12)
    """
    if isinstance(cell, float) and abs(cell) <= 180:
        return round(cell, _DECIMALS_KEPT)
    text = _without_addresses(as_text(cell))
    has_coordinates = _COORDINATE.search(text) and not re.search(r"\+\d+ ", text)  # not +509 37.123456
    pieces = _DECIMAL.split(text) if has_coordinates else [text]
    pieces[::2] = map(_without_numbers, pieces[::2])
    pieces[1::2] = [f"{float(number.replace(',', '.')):.{_DECIMALS_KEPT}f}" for number in pieces[1::2]]
    masked = "".join(pieces)
    return cell if masked == as_text(cell) else masked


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
            kept = [list(map(redact_cell, rows.columns[position])) for position in positions]
            yield rows._replace(columns=[list(map(redact, rows.inputs)), *kept])

    header = [message_column, *(inbox.header[position] for position in positions)]
    return replace(inbox, header=header, input_columns=[message_column], types=[], chunks=chunks())


def _without_addresses(text: str) -> str:
    text = _LINK.sub("[link]", text)
    text = _ADDRESS.sub("[e-mail]", text)
    text = _MENTION.sub("[handle]", text)
    return _BARE_DOMAIN.sub("[link]", text)


def _without_numbers(text: str) -> str:
    """The runs are found in a copy of the same length, which has ASCII digits and no dates."""
    plain = ascii_digits(text).translate(_CHINESE_DIGITS)
    plain = _DATE.sub(lambda date: "x" * len(date[0]), plain)
    pieces = []
    end = 0
    for run in _RUN_OF_DIGITS.finditer(plain):
        is_long = len(re.findall(r"[\dOo]", run[0])) >= _FEWEST_DIGITS
        if is_long or _EXACT_PLACE.search(run[0]):
            pieces += [text[end : run.start()], "[number]"]
            end = run.end()
    return "".join([*pieces, text[end:]])
