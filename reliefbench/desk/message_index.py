"""The few facts about every message that lists and counts need, in arrays."""

from collections.abc import Callable

import numpy as np

from reliefbench.desk.columns import plain_key, sender_key
from reliefbench.desk.database import ERASED, PRESENT, Database

_MESSAGES_AT_ONCE = 5_000
_SELECT = """
SELECT iif(text = '', id, digest), state, text != '', sender, place, time, datetime(added, 'localtime')
FROM messages WHERE id IN ? ORDER BY id"""


class MessageIndex:
    """Arrays by position, which is a message's id less 1. It is for one thread at a time.

    Attributes
    ----------
    digests : The digest of each text. A message with no text has one of its own.
    is_present : Whether it is at the desk, and neither taken back nor erased.
    is_erased : Whether it was erased.
    has_text : False for a voice note, a photo or a location.
    senders : A number that a sender's messages share, or 0.
    times : When it was sent, as written. If that is not known, when it was added, by this computer's clock.
    added : When it was added, by this computer's clock.
    has_day : False if its source has a column of times, in which its own cell names no day.
    places : Its place, as a position in `place_names`. The first of those is "".
    revision : It grows whenever a message that was read before has changed.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self.digests = np.empty(0, np.int64)
        self.is_present = np.empty(0, bool)
        self.is_erased = np.empty(0, bool)
        self.has_text = np.empty(0, bool)
        self.senders = np.empty(0, np.int64)
        self.times = np.empty(0, "datetime64[s]")
        self.added = np.empty(0, "datetime64[s]")
        self.has_day = np.empty(0, bool)
        self.places = np.empty(0, np.int64)
        self.revision = 0
        self._senders = Numbering(sender_key)
        self._places = Numbering(plain_key)
        self.catch_up()

    def __len__(self) -> int:
        return len(self.digests)

    @property
    def place_names(self) -> list[str]:
        """The first spelling of each place."""
        return self._places.names

    def sent_by(self, sender: str) -> list[int]:
        """The ids of a sender's messages, however the sender is spelt."""
        number = self._senders.by_key.get(sender_key(sender))
        return (np.flatnonzero(self.senders == number) + 1).tolist() if number else []

    def catch_up(self) -> np.ndarray:
        """Read the new messages and those that have changed. Return the positions of the latter."""
        count, revision = self.database.extent()
        changed = []
        if revision > self.revision and len(self):
            query = "SELECT id FROM messages WHERE revision > ? AND id <= ?"
            changed = sorted(number for (number,) in self.database.query(query, self.revision, len(self)))
        ids = [*changed, *range(len(self) + 1, count + 1)]
        pieces = [
            self._read(ids[start : start + _MESSAGES_AT_ONCE])
            for start in range(0, len(ids), _MESSAGES_AT_ONCE)
        ]
        for name in pieces[0] if pieces else ():
            values = np.concatenate([piece[name] for piece in pieces])
            array = np.concatenate([getattr(self, name), values[len(changed) :]])
            array[np.array(changed, int) - 1] = values[: len(changed)]
            setattr(self, name, array)
        self.revision = revision
        return np.array(changed, int) - 1

    def _read(self, ids: list[int]) -> dict[str, np.ndarray]:
        rows = self.database.query_each(_SELECT, ids)
        digests, states, has_text, senders, places, times, added = zip(*rows, strict=True)
        return {
            "digests": np.array(digests, np.int64),
            "is_present": np.array(states) == PRESENT,
            "is_erased": np.array(states) == ERASED,
            "has_text": np.array(has_text, bool),
            "senders": np.array(list(map(self._senders.number_of, senders))),
            "times": np.array([sent or now for sent, now in zip(times, added, strict=True)], "datetime64[s]"),
            "added": np.array(added, "datetime64[s]"),
            "has_day": np.array([time != "" for time in times]),
            "places": np.array(list(map(self._places.number_of, places))),
        }


class Numbering:
    """Gives one number to all the spellings of a name, and 0 to the empty one."""

    def __init__(self, key: Callable[[str], str]) -> None:
        self.names = [""]
        self.by_key = {"": 0}
        self._by_spelling: dict[str, int] = {}
        self._key = key

    def number_of(self, name: str) -> int:
        if name not in self._by_spelling:
            number = self.by_key.setdefault(self._key(name), len(self.names))
            if number == len(self.names):
                self.names.append(name)
            self._by_spelling[name] = number
        return self._by_spelling[name]
