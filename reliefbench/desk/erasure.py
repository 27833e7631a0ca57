"""Erasing messages for good. It is the one action that rewrites the past, and cannot be taken back."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial

from reliefbench.desk.columns import unless_it_names
from reliefbench.desk.database import ERASED, Change, Database, Message, as_json
from reliefbench.desk.message_index import MessageIndex
from reliefbench.desk.sameness import fingerprint, short_hash, values_of
from reliefbench.desk.uploads import counted
from reliefbench.duplicates import text_digest
from reliefbench.errors import ReliefbenchError, quoted

WHAT_REMAINS = (
    "Earlier exports and backups still hold what was erased, and so do the files and services that it came "
    "from. Delete it there too."
)


def chosen(database: Database, numbers: Sequence[int], sender: str | None) -> list[int]:
    """The ids of the messages with these numbers or from a sender, apart from those that are erased."""
    index = MessageIndex(database)
    for number in numbers:
        if not 1 <= number <= len(index):
            raise ReliefbenchError(f"{database.path} has no message {number}, so nothing was erased.")
    from_sender = index.sent_by(sender or "")
    if sender is not None and not from_sender:
        raise ReliefbenchError(
            f"{database.path} has no message from {quoted(sender)}, so nothing was erased. Write the sender "
            "as the desk shows it. The page Add says which column names the sender in each source."
        )
    return [number for number in dict.fromkeys([*numbers, *from_sender]) if not index.is_erased[number - 1]]


def erase(database: Database, ids: Sequence[int], who: str, trust: Sequence[str]) -> int:
    """Erase messages with their columns and notes, and all that was learnt or cached from them.

    What remains of each is a fingerprint, by which the same row in a later export is left out.
    Return how many there were, apart from those that were erased before. The change's value says whether
    the desk's first model had something to forget.
    """
    from reliefbench.desk.base_models import saved_model_without  # the web process never imports the models
    from reliefbench.models.encoders.vectors import forget_texts

    query = f"SELECT id FROM messages WHERE id IN ? AND state != {ERASED}"
    # The cache comes first: if the work is cut short, it must still be known which texts to forget.
    texts = [message.text for message in database.messages(ids).values() if message.text]
    forget_texts(texts)
    with database.writing():
        messages = database.messages(number for (number,) in database.query_each(query, ids))
        if not messages:
            return 0
        numbers = [[number] for number in messages]
        _keep_fingerprints(database, messages)
        database.execute("DELETE FROM rows WHERE message = ?", numbers)
        database.execute(
            "UPDATE messages SET source = '', digest = 0, text = '', fields = '{}', sender = '', "
            f"time = NULL, place = '', state = {ERASED}, revision = {database.extent()[1] + 1} WHERE id = ?",
            numbers,
        )
        _rewrite_changes(database, messages)
        _drop_examples(database, {message.digest for message in messages.values()})
        _rename_files(database, {message.sender for message in messages.values() if message.sender})
        database.execute("DELETE FROM files WHERE name = ?", [["scores"]])
        if model := saved_model_without(database, texts, trust):
            checksum = hashlib.sha256(database.file("model") or b"").digest()  # to know --model's file by
            database.execute("INSERT OR IGNORE INTO files VALUES ('model checksum', ?)", [[checksum]])
            database.put_file("model", model)
        database.add_change(who, "erase", list(messages), bool(model))
    database.compact()
    return len(messages)


def report_of(count: int) -> list[str]:
    return [f"Erased {counted(count, 'message')}." if count else "That was erased already.", WHAT_REMAINS]


def _keep_fingerprints(database: Database, messages: dict[int, Message]) -> None:
    rows = database.query_each("SELECT message, fields FROM rows WHERE message IN ?", messages)
    prints = []
    for number, fields in rows:
        digest = text_digest(messages[number].text)
        values = fingerprint(values_of(json.loads(fields)), digest)
        cells = {
            key: [role, sorted(forms), sorted(rounded)] for key, (role, forms, rounded) in values.items()
        }
        prints.append((short_hash(str(digest)), number, as_json(cells)))
    database.execute("INSERT INTO fingerprints VALUES (?, ?, ?)", prints)


def _rewrite_changes(database: Database, erased: dict[int, Message]) -> None:
    """Take the messages out of every change. Labels belong to a text, so they pass to a copy that is left."""
    query = "SELECT digest, min(id) FROM messages WHERE digest IN ? GROUP BY digest"
    copies = dict(database.query_each(query, (each.digest for each in erased.values() if each.text)))
    changes = database.changes_after(0)
    for change in changes:
        if change.kind == "erase" or erased.keys().isdisjoint(change.messages):
            continue
        left = [number for number in change.messages if number not in erased]
        original = changes[change.value - 1] if change.kind == "undo" else change
        digest = erased[change.messages[0]].digest if original.kind == "labels" else None
        if digest in copies:
            left = [copies[digest]]
        if left or change.kind == "upload":
            database.execute("UPDATE changes SET messages = ? WHERE id = ?", [(as_json(left), change.id)])
        else:
            blank = "who = '', kind = 'erased', messages = '[]', value = 'null', request = NULL"
            database.execute(f"UPDATE changes SET {blank} WHERE id = ?", [[change.id]])


def _drop_examples(database: Database, digests: set[int]) -> None:
    """People paste messages into the codebook, as examples of a label."""
    for change in database.changes_of_kind("codebook"):
        for label in change.value["labels"]:
            for key in label.keys() & {"examples", "counter_examples"}:
                label[key] = [text for text in label[key] if text_digest(text) not in digests]
        _set_value(database, change, change.value)


def _rename_files(database: Database, senders: set[str]) -> None:
    renamed = partial(unless_it_names, senders)
    for upload in database.changes_of_kind("upload"):
        file = upload.value["file"]
        if renamed(file) != file:
            database.execute("UPDATE messages SET source = ? WHERE source = ?", [(renamed(file), file)])
        sheets = [sheet | {"name": renamed(sheet["name"])} for sheet in upload.value["sheets"]]
        _set_value(database, upload, upload.value | {"file": renamed(file), "sheets": sheets})


def _set_value(database: Database, change: Change, value: object) -> None:
    database.execute("UPDATE changes SET value = ? WHERE id = ?", [(as_json(value), change.id)])
