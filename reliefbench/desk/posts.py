"""Messages that a form or a chatbot posts.

Such a service does not send a refused record again, so whatever can be a message is stored.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reliefbench.desk import holdings
from reliefbench.desk.columns import first_with_role, guess_roles, origins_of, role_of
from reliefbench.desk.database import Database
from reliefbench.desk.holdings import Record
from reliefbench.desk.matching import Match, matches_of
from reliefbench.desk.sameness import values_of
from reliefbench.desk.sources import roles_of_posts
from reliefbench.desk.uploaded_files import USUAL_TEXT_COLUMNS, flat
from reliefbench.errors import ReliefbenchError, first_few, quoted
from reliefbench.tables.cells import folded
from reliefbench.tables.sources import MAX_CHARACTERS, Cell
from reliefbench.tables.structure import flattened, parsed

MOST_RECORDS = 500
_FEWEST_WORDS = 3


class Post(NamedTuple):
    """A posted record. It holds several messages if a form repeats its question."""

    id: str | None
    records: list[Record]
    warning: str = ""


def read_posts(content: Cell, named: Sequence[str], likely: Sequence[str]) -> list[Post]:
    """The posts in a request's JSON. The text is in a `named` field or, if none is, in a `likely` one."""
    items = content if isinstance(content, list) else [content]
    if len(items) > MOST_RECORDS:
        raise ReliefbenchError(f"Found {len(items):,} records, over the limit of {MOST_RECORDS} a request.")
    return [_post(item, named, likely, f"Record {number}") for number, item in enumerate(items, 1)]


def add_posted(database: Database, records: Sequence[Record], poster: str) -> list[Match]:
    """Store records, all or none. Say what each was, with the id that it has now."""
    with database.writing():
        roles = roles_of_posts(database).get(poster)
        matches = []
        for record in records:
            (origin,), _ = origins_of([record.fields], roles or guess_roles([record.fields]))
            matches.append(_add(database, record._replace(origin=origin), poster))
    return matches


def _add(database: Database, record: Record, poster: str) -> Match:
    # With nothing to tell a retry by, the same words again are another message.
    can_be_known = any(value.role in ("id", "time") for value in values_of(record.fields).values())
    match = matches_of(database, [record], is_posted=True)[0] if can_be_known else Match("new")
    if match.kind in ("new", "unsure"):
        (number,), _ = holdings.add_messages(database, [record], poster, poster)
        return Match("new", number)
    if match.kind != "erased":
        holdings.add_rows(database, {match.message: record}, poster)
    if match.kind in ("changed", "back"):
        database.add_change(poster, "details", [match.message], None)
    return match


def _post(item: Cell, named: Sequence[str], likely: Sequence[str], place: str) -> Post:
    if not isinstance(item, dict):
        raise ReliefbenchError(
            f'{place}: found {quoted(item)}, expected an object such as {{"text": "..."}}.'
        )
    names = named or [*likely, *USUAL_TEXT_COLUMNS]
    fields = flat(item)
    prefix = "".join(f"{name}." for name in item)
    if len(item) == 1 and all(name.startswith(prefix) for name in fields) and not _named(item, names):
        # KoboToolbox can put a wrapper around the submission.
        names = [name.removeprefix(prefix) for name in names]
        fields = {name.removeprefix(prefix): cell for name, cell in fields.items()}
    posted_id = fields.get("_uuid") or fields.get(first_with_role("id", list(fields))) or None
    records = _records(fields, names)
    if records:
        return Post(posted_id, records)

    missing = f"no field {' or '.join(map(quoted, dict.fromkeys(names)))}"
    advice = "Name the right one by adding ?text=FIELD to the address."
    unnamed = [name for name in fields if not role_of(name) and parsed(fields[name]) == fields[name]]
    wordiest = max(unnamed, key=lambda name: len(fields[name].split()), default=None)
    if wordiest and not named and len(fields[wordiest].split()) >= _FEWEST_WORDS:
        warning = f"The record has {missing}, so its text was taken from {quoted(wordiest)}. {advice}"
        return Post(posted_id, _records(fields, [wordiest]), warning)
    if not any(cell.strip() for cell in fields.values()):
        raise ReliefbenchError(f"{place} is empty, so nothing was stored.")
    names_here = first_few(map(quoted, fields))
    warning = f"The record has {missing}, and was stored with no text. Its fields are {names_here}."
    return Post(posted_id, [Record("", fields)], f"{warning} {advice}")


def _records(fields: dict[str, str], names: Sequence[str]) -> list[Record]:
    """The messages in a record's named fields, or in those of each answer to a repeated question."""
    columns = _named(fields, names)
    for column in columns:
        pieces = parsed(fields[column])
        text = (flattened(pieces) if isinstance(pieces, list) else None) or fields[column]
        if text.strip():
            others = {name: cell for name, cell in fields.items() if name != column}
            if len(text) > MAX_CHARACTERS:
                others[f"{column} (continued)"] = text[MAX_CHARACTERS:]
            return [Record(text[:MAX_CHARACTERS], others)]

    for group, cell in fields.items():
        answers = parsed(cell)
        if isinstance(answers, list) and all(isinstance(answer, dict) for answer in answers):
            shared = {name: other for name, other in fields.items() if name != group}
            repeats = [_records(flat(answer), names) for answer in answers]
            if any(repeats):
                repeats = [
                    found or [Record("", flat(answer))]
                    for found, answer in zip(repeats, answers, strict=True)
                ]
                return [Record(each.text, shared | each.fields) for found in repeats for each in found]
    return (
        [Record("", {name: cell for name, cell in fields.items() if name not in columns})] if columns else []
    )


def _named(fields: dict[str, Cell], names: Sequence[str]) -> list[str]:
    """The fields with these names. KoboToolbox puts a question's group first, as in report/message."""
    by_last_part = {folded(re.split(r"[./]", name)[-1]): name for name in reversed(fields)}
    by_name = by_last_part | {folded(name): name for name in fields}
    return [by_name[folded(name)] for name in names if folded(name) in by_name]
