"""Finding a codebook's words in messages, in any script.

A message and a stem are both reduced to a plain spelling, with one space around each word. A letter of a
script without spaces counts as a word. So a stem matches wherever a word starts with it. Arrow does the
searching, in a time that does not grow with the number of stems.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reliefbench.models.features.scripts import UNSPACED, marks, standard

# A comma or a slash between two digits belongs to a number, as in "1,000 people".
_SEPARATOR = re.compile(r"[;|\n\r\t\u060c\u061b\u3001\uff0c\uff1b\u1363\u1364]|(?<!\d)[,/]|[,/](?!\d)")
_THOUSANDS_SEPARATOR = re.compile(r"[,.\u066c](?<=\d.)(?=\d{3}(?!\d))")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_QUOTATION_MARKS = '"\u201c\u201d\u201e\u00ab\u00bb'
_LINK_OR_MENTION = re.compile(r"https?://\S+|www\.\S+|(?<!\w)@\w+")
_HASHTAG = re.compile(r"#\w+")
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The marks that people leave out: accents, and the vowel signs of Hebrew and Arabic. Hindi's are spelling.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u093c]")
_PLAIN_LETTERS = str.maketrans(
    {"\u0153": "oe", "\u00e6": "ae", "\u02bc": "'"}
    | dict(zip("\u0131\u00f8\u0142\u0111\u0253\u0257\u0199\u025b\u0254", "ioldbdkeo", strict=True))
    # Arabic's alef wasla, alef maqsura and teh marbuta, and Persian's yeh and kaf.
    | dict(zip("\u0671\u0649\u0629\u06cc\u06a9", "\u0627\u064a\u0647\u064a\u0643", strict=True))
    # Hebrew's final letters.
    | dict(zip("\u05da\u05dd\u05df\u05e3\u05e5", "\u05db\u05de\u05e0\u05e4\u05e6", strict=True))
)
_UNSPACED = UNSPACED.replace("\uac00-\ud7a3", "")  # Korean has spaces, so its stems start at one
_EMOJI = "\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_ASCII_WORD = re.compile("[a-z]+|[0-9]+")
_ANY_LETTERS = "[^ ]*"
_STAND_IN = "\U00010000"  # a letter of Linear B, which keeps an asterisk's place while punctuation is removed
_LOOSE_ASTERISKS = re.compile(r"^ \*+ | \*+ $")
_SHORT = 3  # letters
_ALPHABETIC = re.compile("[a-z\u00df-\u052f]+")  # Latin, Greek and Cyrillic

_ARABIC = re.compile("[\u0620-\u064a]")
_ARABIC_ARTICLE = "ال"
_ARABIC_PREFIXES = "[وف]?(?:لل|[بكل]?(?:ال)?)"  # and, so; for the; with, like, for; the
_ARABIC_ENDINGS = "(?:ا|ات|ان|ون|ين|وا|ت)?(?:ه|ها|هم|هن|نا|ي|ك|كم)?"  # noqa: RUF001 (plurals, then owners)
_ARABIC_FEMININE = "ة"
_HEBREW = re.compile("[\u05d0-\u05ea]")
_HEBREW_PREFIXES = "ו?ש?[בכלמ]?ה?"  # noqa: RUF001 (and; that; in, like, to, from; the)


def split_words(cell: str) -> list[str]:
    """The distinct stems in a cell, which people separate by semicolons, commas, slashes or new lines.

    >>> split_words("water; drinking  water,eau;")
    ['water', 'drinking water', 'eau']
    """
    stems = (" ".join(piece.split()) for piece in _SEPARATOR.split(cell))
    return list(dict.fromkeys(filter(None, stems)))


def plain_spellings(texts: Iterable[str]) -> pa.Array:
    """Each text without case, accents, punctuation and links, and with a space around each word.

    >>> plain_spellings(["Pas d'EAU à Léogâne!"]).to_pylist()
    [' pas d eau a leogane ']
    """
    return pa.array([_plain_spelling(text) for text in texts], pa.large_string())


def plain_letters(text: str) -> str:
    """A text without case, accents and the variants of letters and digits. Its punctuation stays.

    >>> plain_letters("Léogâne, ٣!")
    'leogane, 3!'
    """
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFD", standard(text).casefold())
    letters = unicodedata.normalize("NFC", _ACCENT.sub("", decomposed)).translate(_PLAIN_LETTERS)
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), letters)


class Stems:
    """The words of one label.

    A stem matches the start of a word. In quotation marks it matches only the whole word, and `*` stands
    for any letters. In a phrase, the shorter a word is, the shorter its ending must be.
    Stems that have no letter, digit or emoji are passed over.

    Examples
    --------
    >>> texts = plain_spellings(["L'eau manque", "Merci beaucoup", "Kein Trinkwasser"])
    >>> Stems(["eau", "*wasser"]).counts(texts).tolist()
    [1, 0, 1]
    """

    def __init__(self, stems: Sequence[str]) -> None:
        self.patterns = {}
        for stem in stems:
            spelling = _plain_spelling(stem.replace("*", _STAND_IN)).replace(_STAND_IN, "*")
            spelling = _LOOSE_ASTERISKS.sub(" ", spelling)
            if spelling.strip("* "):
                self.patterns[stem] = _pattern(stem, spelling.split())

    def counts(self, spellings: pa.Array) -> np.ndarray:
        """How many times the stems occur in each text of `plain_spellings`."""
        if not self.patterns:
            return np.zeros(len(spellings), int)
        return pc.count_substring_regex(spellings, "|".join(self.patterns.values())).to_numpy()

    def found(self, spellings: pa.Array) -> list[list[str]]:
        """For each text of `plain_spellings`, the stems that occur in it, as the codebook spells them."""
        found: list[list[str]] = [[] for _ in range(len(spellings))]
        for stem, pattern in self.patterns.items():
            occurs = pc.match_substring_regex(spellings, pattern).to_numpy(zero_copy_only=False)
            for row in np.flatnonzero(occurs):
                found[row].append(stem.strip(_QUOTATION_MARKS))
        return found


def _plain_spelling(text: str) -> str:
    text = _LINK_OR_MENTION.sub(" ", text)
    text = _HASHTAG.sub(lambda hashtag: _INNER_CAPITAL.sub(" ", hashtag[0]), text)
    letters = _THOUSANDS_SEPARATOR.sub("", plain_letters(text))
    word = _ASCII_WORD if letters.isascii() else _word()
    return " ".join(["", *word.findall(letters), ""])


@cache
def _word() -> re.Pattern[str]:
    """A run of letters with their marks, a letter of a script without spaces, a number, or an emoji."""
    letters = rf"[^\W\d_{_UNSPACED}]+"
    return re.compile(rf"{letters}(?:[{marks()}]|{letters})*|[^\W\d_][{marks()}]*|\d+|[{_EMOJI}]")


def _pattern(stem: str, words: list[str]) -> str:
    """The regular expression of a stem or a phrase. Its words, in plain spelling, have nothing to escape."""
    is_exact = stem.startswith(tuple(_QUOTATION_MARKS)) and stem.endswith(tuple(_QUOTATION_MARKS))
    ends_in_feminine = stem.rstrip("*").endswith(_ARABIC_FEMININE)
    pattern = ""
    for position, word in enumerate(words, 1):
        is_last = position == len(words)
        is_whole = is_exact or word.isdigit() or (len(word) <= _SHORT and not is_last)  # "no" in "no food"
        if _ARABIC.match(word):
            word = _arabic(word, is_whole, is_feminine=is_last and ends_in_feminine)
        elif _HEBREW.match(word):
            word = _HEBREW_PREFIXES + (word if is_whole else f"{word}*")
        elif len(words) > 1 and _ALPHABETIC.fullmatch(word) and not is_whole:
            word += _ending_in_a_phrase(word)
        elif not is_whole:
            word += "*"
        pattern += f" {word}"
    # A pattern that ends in the space after its word would hide the start of the next word.
    pattern = pattern.rstrip("*") if pattern.endswith("*") else f"{pattern} "
    return re.sub(r"\*+", _ANY_LETTERS, pattern)


def _ending_in_a_phrase(word: str) -> str:
    """A short word is meant whole, so "a fire" is not in "a Firenze". A longer one may be a stem."""
    letters = 2 * (len(word) - _SHORT)
    return f"[^ ]{{0,{letters}}}" if letters > 0 else "s?"


def _arabic(word: str, is_whole: bool, is_feminine: bool) -> str:
    """Arabic joins "and", "the" and "for" to a word. Three letters start too many words to be a stem."""
    if word.startswith(_ARABIC_ARTICLE) and len(word) >= len(_ARABIC_ARTICLE) + _SHORT:
        word = word.removeprefix(_ARABIC_ARTICLE)
    if is_whole:
        return _ARABIC_PREFIXES + word
    ending = _ARABIC_ENDINGS if len(word) <= _SHORT and not word.endswith("*") else "*"
    if is_feminine:  # whose last letter changes in the plural and before "our"
        word = f"{word[:-1]}(?:{word[-1]}|ت|ات)"
    return _ARABIC_PREFIXES + word + ending
