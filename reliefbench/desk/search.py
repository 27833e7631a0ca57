"""Finding messages by their words, their other columns and their notes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reliefbench.desk.history import History

_MESSAGES_AT_ONCE = 5_000
_MOST_PIECES = 200
_MOST_WORDS = 10


class SearchIndex:
    """Every message as plain letters, without case and accents. It is for one thread at a time.

    Attributes
    ----------
    columns : The names of the messages' other columns, in the order in which they first appeared.
    """

    def __init__(self, history: History) -> None:
        self.history = history
        self.columns: dict[str, None] = {}
        self._pieces: list[pa.Array] = []
        self._count = 0

    def catch_up(self) -> None:
        """Read the messages that the history has, and this index has not."""
        while self._count < len(self.history.digests):
            count = min(len(self.history.digests) - self._count, _MESSAGES_AT_ONCE)
            messages = self.history.database.messages_after(self._count, count)
            for message in messages:
                self.columns.update(dict.fromkeys(message.fields))
            self._pieces.append(_plain([" ".join([each.text, *each.fields.values()]) for each in messages]))
            self._count += count
        if len(self._pieces) > _MOST_PIECES:
            self._pieces = [pa.concat_arrays(self._pieces)]

    def matching(self, query: str) -> np.ndarray:
        """Whether each message has all the words of a query, or has a note with all of them."""
        self.catch_up()
        words = _plain([query])[0].as_py().split()[:_MOST_WORDS]
        is_match = _has_all(pa.chunked_array(self._pieces, pa.large_string()), words)
        history = self.history
        notes = [change for change in history.changes if change.kind == "note"]
        for number in np.flatnonzero(_has_all(_plain([note.value for note in notes]), words)):
            if not history.is_undone(notes[number]):
                is_match[np.array(notes[number].messages) - 1] = True
        return is_match


def _plain(texts: list[str]) -> pa.Array:
    decomposed = pc.utf8_normalize(pa.array(texts, pa.large_string()), "NFKD")
    # The accents of Latin, Greek and Cyrillic, and Arabic's vowel signs and stretching stroke.
    marks = r"[\x{0300}-\x{036f}\x{064b}-\x{0655}\x{0640}\p{Cf}]"
    return pc.replace_substring_regex(pc.utf8_lower(decomposed), marks, "")


def _has_all(texts: pa.Array | pa.ChunkedArray, words: list[str]) -> np.ndarray:
    has_all = np.ones(len(texts), bool)
    for word in words:
        has_all &= np.asarray(pc.match_substring_regex(texts, _literal(word)), bool)
    return has_all


def _literal(word: str) -> str:
    """A pattern for exactly this word. Arrow's patterns are several times as fast as its plain search."""
    return "".join(rf"\x{{{ord(letter):x}}}" for letter in word)
