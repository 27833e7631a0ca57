"""Finding the stored message, if any, that each new row is.

A stored message accounts for one row of a file, so two people who sent the same words stay two.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Literal, NamedTuple

from reliefbench.desk.database import Database, Message, as_json
from reliefbench.desk.holdings import Record, adds_details
from reliefbench.desk.sameness import Value, Values, Verdict, fingerprint, short_hash, values_of, verdict
from reliefbench.duplicates import text_digest

# Thousands of people may send "help". A row that is not found among the likeliest of them is added.
_MOST_COMPARED = 50
_MOST_COPIES_FOR_A_POST = 200


class Match(NamedTuple):
    """What a new row is.

    Attributes
    ----------
    kind : "back" is a message that was taken back, and "changed" a known one with new details.
    message : The id of the stored message. For "unsure", that of the one which it may be.
    row : The id of the stored row that has exactly its cells.
    """

    kind: Literal["new", "back", "known", "changed", "unsure", "erased"]
    message: int = 0
    row: int = 0


def matches_of(
    database: Database,
    records: Sequence[Record],
    row_numbers: Collection[str] = (),
    *,
    is_posted: bool = False,
) -> list[Match]:
    """What each record is. The columns of `row_numbers` only count the file's rows."""
    digests = [text_digest(record.text) for record in records]
    matches = [Match("new")] * len(records)
    copies: dict[int, dict[int, None]] = defaultdict(dict)  # the messages of each text that are unmatched
    identical = defaultdict(list)
    query = (
        "SELECT digest, message, rows.id, rows.fields, is_held FROM messages JOIN rows "
        "ON message = messages.id WHERE digest IN ? ORDER BY state DESC, message DESC"
    )
    for digest, message, row, fields, is_held in database.query_each(query, digests):
        copies[digest][message] = None
        identical[digest, fields].append((message, row, is_held))

    unheld = []
    waiting = defaultdict(list)
    erased = _fingerprints(database)
    for position, (record, digest) in enumerate(zip(records, digests, strict=True)):
        rows = identical.get((digest, as_json(record.fields)), []) if digest in copies else []
        while rows and rows[-1][0] not in copies[digest]:
            rows.pop()
        if rows:
            message, row, is_held = rows.pop()
            del copies[digest][message]
            matches[position] = Match("known", message, row)
            if not is_held:
                unheld.append(position)
        elif digest in copies or (erased and short_hash(str(digest)) in erased):
            waiting[digest].append(position)

    most = _MOST_COPIES_FOR_A_POST if is_posted else None
    candidates = {digest: sorted(copies[digest], reverse=True)[:most] for digest in waiting}
    stored = database.messages(chain(*candidates.values(), (matches[each].message for each in unheld)))
    for digest, positions in waiting.items():
        rows_here = {position: values_of(records[position].fields, row_numbers) for position in positions}
        prints = erased.get(short_hash(str(digest)), [])
        others = [stored[number] for number in reversed(candidates[digest])]
        for position, match in _matches_of_a_text(digest, rows_here, others, prints, is_posted):
            if match.kind == "known":  # at once, while the values of its cells are still cached
                match = as_known(match, records[position], stored, row_numbers)
            matches[position] = match

    for position in unheld:
        matches[position] = as_known(matches[position], records[position], stored, row_numbers)
    return matches


def as_known(match: Match, record: Record, stored: dict[int, Message], row_numbers: Collection[str]) -> Match:
    """Say whether a row that is a stored message brings it back, brings new details, or neither."""
    message = stored[match.message]
    if not message.is_present:
        return match._replace(kind="back")
    is_changed = adds_details(message.fields, record.without(row_numbers).fields)
    origins = zip(record.origin, (message.sender, message.time, message.place), strict=True)
    adds_origin = any(new and not old for new, old in origins)
    return match._replace(kind="changed" if is_changed or adds_origin else "known")


def _matches_of_a_text(
    digest: int,
    rows: dict[int, Values],
    messages: list[Message],
    fingerprints: list[tuple[int, Values]],
    is_posted: bool,
) -> Iterator[tuple[int, Match]]:
    """The erased come first, or an erased row could return as the new details of another's message."""
    erased = _Candidates(fingerprints, partial(verdict, is_posted=is_posted, is_erased=True))
    messages.sort(key=lambda message: not message.is_present)
    copies = [(message.id, values_of(message.fields)) for message in messages]
    stored = _Candidates(copies, partial(verdict, is_posted=is_posted))
    unmatched = []
    for position, values in rows.items():
        if fingerprints and (number := erased.take(fingerprint(values, digest), "same")):
            yield position, Match("erased", number)
        elif number := stored.take(values, "same"):
            yield position, Match("known", number)
        else:
            unmatched.append(position)
    stored.taken.update(message.id for message in messages if not message.is_present)
    for position in unmatched:
        if number := stored.take(rows[position], "unsure"):
            yield position, Match("unsure", number)


class _Candidates:
    """The stored messages with one text, each of which can be taken once."""

    def __init__(
        self, messages: list[tuple[int, Values]], compare: Callable[[Values, Values], Verdict]
    ) -> None:
        self.taken: set[int] = set()
        self._messages = messages
        self._compare = compare
        self._by_form = defaultdict(list)
        for message in messages if len(messages) > _MOST_COMPARED else ():
            for form in _forms(message[1]):
                self._by_form[form].append(message)

    def take(self, values: Values, wanted: Verdict) -> int:
        """The id of a message on which the verdict is the wanted one, or 0."""
        forms = _forms(values) if self._by_form else ()
        rarest_first = sorted((self._by_form.get(form, []) for form in forms), key=len)
        free = (message for message in chain(*rarest_first, self._messages) if message[0] not in self.taken)
        for number, theirs in islice(free, _MOST_COMPARED):
            if self._compare(values, theirs) == wanted:
                self.taken.add(number)
                return number
        return 0


def _forms(values: Values) -> Iterable[str]:
    return {form for value in values.values() for form in value.forms | value.rounded}


def _fingerprints(database: Database) -> dict[str, list[tuple[int, Values]]]:
    """What is left of the erased rows, by a hash of their text."""
    by_text = defaultdict(list)
    for text, message, cells in database.query("SELECT text, message, cells FROM fingerprints"):
        values = {
            key: Value(role, *map(frozenset, forms)) for key, (role, *forms) in json.loads(cells).items()
        }
        by_text[text].append((message, values))
    return by_text
