"""Finding messages by their words, their other columns and their notes."""

import re
from collections.abc import Callable

import numpy as np

from reliefbench.desk.database import Message
from reliefbench.desk.history import History
from reliefbench.models.codebooks.stems import plain_letters

_MESSAGES_AT_ONCE = 5_000
_MOST_WORDS = 10
# What people put between the digits of a phone number.
_GAP = r"[ ().-]{0,2}"
_PHONE_NUMBER = re.compile(rf"\+?\(?\d(?:{_GAP}\d){{6,}}")
_SHORT_NUMBER = re.compile(r"#?(\d{1,3})[,.]?")


class SearchIndex:
    """Every message in the codebook's plain letters. It is for one thread at a time.

    A message's first line has its text and its notes, and each of its other cells has a line.
    """

    def __init__(self, history: History) -> None:
        self.history = history
        self._lines: list[str] = []
        self._rewritten = 0

    def catch_up(self) -> None:
        """Read the messages that are new, or whose cells or notes have changed."""
        history = self.history
        new = range(len(self._lines), len(history.digests))
        stale = sorted({*history.rewritten[self._rewritten :], *new})
        lines = {}
        for start in range(0, len(stale), _MESSAGES_AT_ONCE):
            ids = [position + 1 for position in stale[start : start + _MESSAGES_AT_ONCE]]
            for message in history.database.messages(ids).values():
                lines[message.id - 1] = self._lines_of(message)
        self._lines += [""] * len(new)
        for position, text in lines.items():
            self._lines[position] = text
        self._rewritten = len(history.rewritten)

    def matching(self, query: str) -> np.ndarray:
        """Whether each message has all the words and numbers of a query."""
        self.catch_up()
        lines = self._lines
        found = list(range(len(lines)))
        plain = plain_letters(query)
        terms = _PHONE_NUMBER.sub(" ", plain).split()[:_MOST_WORDS]
        numbers = [number[1] for number in map(_SHORT_NUMBER.fullmatch, terms) if number]
        words = [term for term in terms if not _SHORT_NUMBER.fullmatch(term)]
        for term in words + numbers:
            found = [position for position in found if term in lines[position]]
        tests = [_beside_a_word(number, words) for number in numbers]
        tests += [_however_spaced(number) for number in _PHONE_NUMBER.findall(plain)[:_MOST_WORDS]]
        for test in tests:
            found = [position for position in found if test(lines[position])]
        is_match = np.zeros(len(lines), bool)
        is_match[found] = True
        return is_match

    def _lines_of(self, message: Message) -> str:
        notes = [note.value for note in self.history.notes_on([message.id])]
        cells = [" ".join([message.text, *notes]), *message.fields.values()]
        return plain_letters("\n".join(" ".join(cell.split()) for cell in cells))


def _beside_a_word(number: str, words: list[str]) -> Callable[[str], bool]:
    """Ids and dates are full of short numbers, so one counts only whole, and in the cell of a word.

    In a query with no word, it counts only in the text and the notes.
    """
    whole_number = re.compile(rf"{number}(?<!\d{number})(?!\d)")  # looking behind first is slow

    def test(lines: str) -> bool:
        if not words:
            return bool(whole_number.search(lines.partition("\n")[0]))
        cells = filter(whole_number.search, lines.split("\n")) if whole_number.search(lines) else ()
        return any(word in cell for cell in cells for word in words)

    return test


def _however_spaced(number: str) -> Callable[[str], bool]:
    pattern = re.compile(_GAP.join(filter(str.isdigit, number)))
    return lambda lines: bool(pattern.search(lines))
