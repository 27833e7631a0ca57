"""What a cell says, whichever format it came from and however it was typed."""

import datetime
import json
import math
import re
import unicodedata

# In the six languages of the UN and in Portuguese, spelt as `folded` gives them.
_YES = "1 yes y true t x ✓ ✔ ☑ ✅ oui vrai sí si verdadero sim verdadeiro да истина 是 是的 对 對 有 نعم"
_NO = "0 no n false f ☐ non faux falso não nao нет ложь 否 不 不是 没有 沒有 لا كلا"
YES_NO = dict.fromkeys(_YES.split(), 1) | dict.fromkeys(_NO.split(), 0)

# What forms, R, pandas, Excel and databases write for a missing value. "None" is a common class.
_NO_ANSWER = {"", "n/a", "na", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "?"}
_EMPTY_LIST = re.compile(r"""[\[{]\s*(""|''|null|nan)?\s*[\]}]|(c|set)?\(\)""")
# What people type when they cannot tell, spelt as `name_key` gives it.
_UNSURE = re.compile(
    r"[?؟]+|-+|-1|(notsure|unsure|unclear|unknown|idk|(i)?(don'?t|donot)know|can'?ttell|skip(ped)?"
    r"|jenesaispas|pass[uû]re?|nsp|nos[eé]|n[aã]osei|незнаю|不确定|不知道|لا[أا]عرف)[?.]*"
)

_INVISIBLE = re.compile("[\u00ad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# These change how the letters around them are drawn, so a name keeps them, and only comparisons do not.
_SHAPING = re.compile("[\u034f\u0640\u200c\u200d\ufe00-\ufe0f]")
_GAP = re.compile(r"(?<!\d)[ _]|[ _](?!\d)")
# Not a minus sign, as in -1 or in the blood group A-.
_HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=\d)|(?<=.)-(?=\D)")
_ACCENT = re.compile("[\u0300-\u036f\u064b-\u0652]")
_WHOLE_NUMBER = re.compile(r"(-?\d+)([.,]0{1,2}|([.,]0+)?[eE]\+?0+)")
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?\s*")


def as_text(value: object) -> str:
    """Return a cell of any format as the text that a CSV file would hold."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime.date():
            return value.isoformat()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def tidy(value: object) -> str:
    """Return a name or a label without stray spaces and invisible marks, and 1.0 as 1."""
    text = " ".join(_INVISIBLE.sub("", as_text(value)).split())
    whole_number = _WHOLE_NUMBER.fullmatch(text)
    return whole_number[1] if whole_number else text


def ascii_digits(text: str) -> str:
    """Return a text of the same length, with the digits of every script as 0 to 9."""
    if text.isascii():
        return text
    return "".join(str(unicodedata.digit(letter)) if letter.isdigit() else letter for letter in text)


def lower_case(value: object) -> str:
    """Return a name tidied and in lower case, as a label is called in the results."""
    text = unicodedata.normalize("NFKC", as_text(value)).casefold()
    return tidy(text.replace("i\u0307", "i"))  # the Turkish dotted capital leaves its dot behind


def folded(value: object) -> str:
    """Return what two spellings have in common that differ by case, invisible marks or stray spaces.

    Turkish writes the dotless i as I in capitals, so the two small letters count as one.
    """
    text = lower_case(value)
    if text.isascii():
        return text
    return _SHAPING.sub("", text).replace("\u0131", "i").strip()


def name_key(value: object) -> str:
    """Return what all spellings of a class's or a column's name have in common.

    >>> name_key("Medical help") == name_key("medical_help") == name_key("MEDICAL-HELP")
    True
    >>> name_key("-1") == name_key("1")
    False
    """
    text = re.sub("[\u2010-\u2014\u2212]", "-", folded(value)).replace("\u2019", "'")
    text = _GAP.sub("", _HYPHEN.sub("", text))
    return re.sub("[ _]", "-", text)  # what is left separates two numbers, and 1 2 is not 12


def yes_no(cell: object) -> int | None:
    """Return 1 for a word that means yes, 0 for one that means no, and None for any other cell."""
    letters = unicodedata.normalize("NFD", folded(cell))
    return YES_NO.get(_ACCENT.sub("", letters))


def is_no_answer(cell: object) -> bool:
    """Say whether a cell is empty, or holds what a program writes for an empty one: n/a, NA, []."""
    text = folded(cell)
    return text in _NO_ANSWER or bool(_EMPTY_LIST.fullmatch(text))


def is_unsure(cell: object) -> bool:
    """Say whether a cell of a labelling sheet has no answer, or says that its labeller could not tell."""
    return is_no_answer(cell) or bool(_UNSURE.fullmatch(name_key(cell)))


def guarded(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would otherwise run as a formula."""
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def unguarded(text: str) -> str:
    """Take away the apostrophe that `guarded` added."""
    if text.startswith("'") and _FORMULA.match(text, 1):
        return text[1:]
    return text
