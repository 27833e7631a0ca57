"""JSON and JSON Lines, in which each row is an object that names its fields."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.cells import as_text
from reliefbench.tables.chats import telegram_chats, telegram_messages
from reliefbench.tables.sources import BrokenRecord, Cell, Reading, Records, Source
from reliefbench.tables.structure import MAX_DEPTH, FieldPath, Nested, field, field_paths, from_json, parsed

MAX_FIELDS = 16_384
_NEXT_PAGE = re.compile("next|has_?more", re.IGNORECASE)

JsonObject = dict[str, Cell]


def json_lines(source: Source) -> list[Reading]:
    """An object on each line. Some tools give the suffix .jsonl to one array."""
    if next(source.lines(), "").startswith("["):
        return json_document(source)
    return [_reading(source, lambda: _line_values(source))]


def json_document(source: Source) -> list[Reading]:
    """An array of objects, or an object that holds such arrays, as an API's answer does."""
    try:
        document = _decoded(source, "".join(source.lines()).strip() or "[]")
    except ValueError as error:
        if "Extra data" in str(error):  # some tools give the suffix .json to JSON Lines
            return [_reading(source, lambda: _line_values(source))]
        raise BrokenRecord(f"{source} is not JSON ({error}). Export it again if it is cut short.") from None
    chats = telegram_chats(document)
    if chats:
        messages, note = telegram_messages(source, chats)
        chat = _reading(source, lambda: messages)
        chat.notes.append(note)
        chat.is_chat = True
        return [chat]
    arrays = _arrays(document)
    found = [_reading(source, array.__iter__, name) for name, array in arrays.items()]
    if "" not in arrays and _has_next_page(document):
        for reading in found:
            reading.notes.append(
                f"warning: {source} is one page of a service's answer, and says that there are more pages. "
                "Only this page is read. Export all of the rows, or fetch the other pages too."
            )
    return found


def _has_next_page(document: JsonObject) -> bool:
    """Services call it next, next_page, links.next, nextPageToken or has_more."""
    paths = [path for path in field_paths(document, ()) if _NEXT_PAGE.search(path[-1])]
    return any(field(document, path) for path in paths)


def _arrays(document: Cell) -> dict[str, list[Cell]]:
    """The arrays of rows in a document, by their names."""
    if isinstance(document, list):
        return {"": document}
    if not isinstance(document, dict):
        return {"": [document]}
    lists = {name: value for name, value in document.items() if isinstance(value, list)}
    arrays = {name: value for name, value in lists.items() if value and isinstance(value[0], dict)}
    if arrays:
        return arrays
    is_by_column = lists == document and len(set(map(len, lists.values()))) == 1
    if is_by_column:
        return {"": [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]}
    return {"": [document]}


def _line_values(source: Source) -> Iterator[Cell]:
    for line in source.lines():
        try:
            yield _decoded(source, line.strip() or "{}")
        except ValueError:
            yield line.strip()


def _decoded(source: Source, text: str) -> Cell:
    try:
        value = from_json(text)
        if text.count("[") + text.count("{") <= MAX_DEPTH or _depth(value) <= MAX_DEPTH:
            return value
    except RecursionError:
        pass
    raise ReliefbenchError(f"{source} nests its values deeper than the limit of {MAX_DEPTH}. Flatten them.")


def _depth(value: Cell) -> int:
    if not isinstance(value, dict | list):
        return 0
    members = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_depth, members), default=0)


def _reading(source: Source, values: Callable[[], Iterable[Cell]], sheet: str = "") -> Reading:
    def objects() -> Iterator[JsonObject]:
        for number, value in enumerate(values(), 1):
            if not isinstance(value, dict):
                raise BrokenRecord(
                    f"{source}, row {number}: found {quoted(as_text(value))}, expected one JSON object, "
                    'such as {"text": "We need water"}. Correct it, or export the file again.'
                )
            if "annotations" in value:
                yield from _annotation_rows(value)
            else:
                yield value

    @cache
    def header() -> list[str]:
        columns: dict[str, None] = {}
        paths: dict[FieldPath, None] = {}
        for row in objects():
            columns |= dict.fromkeys(row)
            for name, cell in row.items():
                value = parsed(cell)
                if isinstance(value, dict):
                    paths |= dict.fromkeys(field_paths(value, (name,)))
        if len(columns) > MAX_FIELDS:
            raise BrokenRecord(
                f"{source} has {len(columns):,} fields, over the limit of {MAX_FIELDS:,}. "
                "Save it as an array with an object for each row."
            )
        return [*columns, *map(Nested.at, paths)]

    def records(notes: list[str]) -> Records:
        yield 0, header()
        columns = [name for name in header() if not isinstance(name, Nested)]
        for number, row in enumerate(objects(), 1):
            yield number, list(map(row.get, columns))

    return Reading(records, sheet)


def _annotation_rows(task: JsonObject) -> list[JsonObject]:
    """A task of Label Studio as its CSV export has it: a row for each annotation, a column for each question.

    Cancelled annotations do not count, and one that is marked as the ground truth overrules the others.
    """
    try:
        row = {**task, **task["data"]}
        annotations = [entry for entry in task["annotations"] if not entry.get("was_cancelled")]
        ground_truth = [entry for entry in annotations if entry.get("ground_truth")]
        return [row | _answers(annotation) for annotation in ground_truth or annotations] or [row]
    except (AttributeError, KeyError, TypeError):
        return [task]  # some other tool's annotations


def _answers(annotation: JsonObject) -> JsonObject:
    """Who made an annotation, and their choices for each question. A taxonomy's choice is a path."""
    annotator = annotation.get("completed_by")
    answers = {"annotator": annotator.get("id") if isinstance(annotator, dict) else annotator}
    choices: dict[str, set[Cell]] = {}
    for result in annotation["result"]:
        if "from_name" not in result:  # a relation between two other results
            continue
        value = result["value"].get(result["type"])
        for choice in value if isinstance(value, list) else [value]:
            name = "/".join(choice) if isinstance(choice, list) else choice
            choices.setdefault(str(result["from_name"]), set()).add(name)
    for question, names in choices.items():
        answers[question] = names.pop() if len(names) == 1 else sorted(names)
    return answers
