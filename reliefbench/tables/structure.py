"""Cells that hold a list or an object: the names of their fields, and the message that is in them."""

import ast
import json
import re
from collections.abc import Iterator

from reliefbench.tables.sources import MAX_CHARACTERS, Cell

MAX_DEPTH = 50
# Without a quotation mark, brackets are just text, as in "[urgent]" and "[1]".
_LOOKS_NESTED = re.compile(r"""\s*[\[{][\s\[{]*["']""")
# An escaped backslash, a whole pair of surrogates, or the half of one that is left when an API cuts an emoji.
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_DECODER = json.JSONDecoder(strict=False)

FieldPath = tuple[str, ...]


class Nested(str):
    """The name of a field inside a column, such as data.text. In a header these follow the columns."""

    path: FieldPath

    @classmethod
    def at(cls, path: FieldPath) -> "Nested":
        name = cls(".".join(path))
        name.path = path
        return name


def from_json(text: str) -> Cell:
    """Decode JSON, with U+FFFD in place of half an emoji, which no file could store."""
    return _DECODER.decode(_without_half_characters(text))


def parsed(cell: Cell) -> Cell:
    """The list or object that a cell spells, in JSON or as pandas writes it. Other cells are unchanged.

    >>> parsed("{'text': 'help'}"), parsed("[urgent] help")
    ({'text': 'help'}, '[urgent] help')
    """
    if not isinstance(cell, str) or not _LOOKS_NESTED.match(cell) or len(cell) > MAX_CHARACTERS:
        return cell
    for decode in (_DECODER.decode, ast.literal_eval):
        try:
            value = decode(_without_half_characters(cell.strip()))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(value, list | dict):
            return value
    return cell


def field_paths(value: Cell, path: FieldPath) -> Iterator[FieldPath]:
    """The path of each field in an object, at any depth. A list is one cell, so it has no fields."""
    if isinstance(value, dict) and len(path) < MAX_DEPTH:
        for name, inner in value.items():
            yield (*path, str(name))
            yield from field_paths(inner, (*path, str(name)))


def field(cell: Cell, path: FieldPath) -> Cell:
    """The value at a path inside a cell, or None if there is none."""
    for name in path:
        holder = parsed(cell)
        cell = holder.get(name) if isinstance(holder, dict) else None
    return cell


def flattened(value: Cell) -> str | None:
    """The message in a list or an object, or None if it is not plain which part is the message.

    An object stands for its field `text`, and a list for its pieces with spaces between them. Pieces
    that have a `type` are the bold words and links of one text, and bring their own spaces.

    >>> flattened(["We need ", {"type": "bold", "text": "water"}])
    'We need water'
    """
    pieces = value if isinstance(value, list) else [value]
    texts = [piece.get("text") if isinstance(piece, dict) else piece for piece in pieces if piece]
    if not all(isinstance(text, str) for text in texts):
        return None
    is_formatted_text = any(isinstance(piece, dict) and "type" in piece for piece in pieces)
    separator = "" if is_formatted_text else " "
    return separator.join(map(str, texts))


def _without_half_characters(text: str) -> str:
    if "\\ud" not in text and "\\uD" not in text:
        return text
    return _ESCAPES.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
