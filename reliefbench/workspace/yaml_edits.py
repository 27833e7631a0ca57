"""Changing single values in a YAML text, and no other byte of it."""

import json
from collections.abc import Iterator

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

# The keys that lead to a value. The items of a list share the list's place.
Place = tuple[str, ...]


def scalars(text: str) -> Iterator[tuple[Place, ScalarNode]]:
    """Each plain value of a text, with its place."""
    for place, node in _nodes(text):
        if isinstance(node, ScalarNode):
            yield place, node


def with_replacements(text: str, replacements: dict[ScalarNode, str]) -> str:
    """The text with other words in some of its `scalars`. Their quotation marks and anchors stay."""
    for node in sorted(replacements, key=lambda node: node.start_mark.index, reverse=True):
        start = node.start_mark.index
        end = node.end_mark.index
        text = text[:start] + text[start:end].replace(node.value, replacements[node]) + text[end:]
    return text


def with_key(text: str, place: Place, key: str, value: str | bool) -> str:
    """The text with one more key in the mapping at a place. The value is a truth value or a plain word.

    Examples
    --------
    >>> with_key("columns: {text: message}", ("columns",), "ids", "rows")
    'columns: {text: message, ids: rows}'
    """
    mapping = next(node for found, node in _nodes(text) if found == place and isinstance(node, MappingNode))
    pair = f"{key}: {value if isinstance(value, str) else json.dumps(value)}"
    if mapping.flow_style:
        before = text[: mapping.end_mark.index - 1].rstrip()
        last_key = mapping.value[-1][0] if mapping.value else None
        if last_key and "#" in before[last_key.start_mark.index :]:  # a comment would swallow the pair
            start = last_key.start_mark.index
            return f"{text[:start]}{pair}, {text[start:]}"
        comma = "" if before.endswith(("{", ",")) else ","
        return f"{before}{comma} {pair}{text[len(before) :]}"
    # A last value may run over several lines, so the new key goes before the last key.
    mark = mapping.value[-1][0].start_mark
    newline = "\r\n" if "\r\n" in text else "\n"
    return f"{text[: mark.index]}{pair}{newline}{' ' * mark.column}{text[mark.index :]}"


def _nodes(text: str) -> Iterator[tuple[Place, Node]]:
    yield from _descendants((), YAML(typ="safe", pure=True).compose(text))


def _descendants(place: Place, node: Node) -> Iterator[tuple[Place, Node]]:
    yield place, node
    if isinstance(node, MappingNode):
        for key, value in node.value:
            is_merge = key.value == "<<"
            yield from _descendants(place if is_merge else (*place, key.value), value)
    elif isinstance(node, SequenceNode):
        for value in node.value:
            yield from _descendants(place, value)
