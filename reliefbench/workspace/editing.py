"""Changing params.yaml line by line, so that its comments, order and spacing stay as they are."""

import io
import re
from collections import defaultdict
from typing import Any

from ruamel.yaml import YAML

from reliefbench.frame.errors import ReliefbenchError
from reliefbench.frame.params import parse_yaml

# A section and the name of an entry in it.
Key = tuple[str, str]
Lines = list[str]


def dumped(name: str, entry: Any) -> Lines:
    """An entry as the lines that say it, not indented."""
    yaml = YAML()
    yaml.default_flow_style, yaml.width = None, 1000
    yaml.dump({name: entry}, text := io.StringIO())
    return text.getvalue().rstrip("\n").split("\n")


class ParamsText:
    def __init__(self, text: str) -> None:
        self.content = parse_yaml(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._lines = text.split(self._newline)
        self._tree = YAML().load(text)
        self._spans: dict[Key, tuple[int, int, int]] = {}
        tops = [self._tree.lc.key(section)[0] for section in self._tree]
        for section, bottom in zip(self._tree, [*tops[1:], len(self._lines)], strict=True):
            entries = self._tree[section]
            if entries and isinstance(self.content[section], dict):
                places = [entries.lc.key(name) for name in entries]
                ends = [*(line for line, _ in places[1:]), bottom]
                for name, (start, indent), end in zip(entries, places, ends, strict=True):
                    while re.fullmatch(r"\s*(#.*)?", self._lines[end - 1]):
                        end -= 1
                    self._spans[section, name] = start, end, indent

    def entries(self) -> dict[Key, Lines]:
        """The lines of each entry, without the section's indent."""
        return {
            key: [line.removeprefix(" " * indent) for line in self._lines[start:end]]
            for key, (start, end, indent) in self._spans.items()
        }

    def changed(self, changes: dict[Key, Lines]) -> str:
        """The text with these entries replaced, taken out (no lines) or added at the end of their section."""
        lines: list[Lines] = [[line] for line in self._lines]
        by_section = defaultdict(list)
        for key in changes:
            by_section[key[0]].append(key)
        for section, keys in by_section.items():
            spans = {key: span for key, span in self._spans.items() if key[0] == section}
            top = self._tree.lc.key(section)[0]
            if spans and self._tree[section].fa.flow_style():
                raise ReliefbenchError(
                    f"params.yaml, {section}: write it without braces, with an entry on each line."
                )
            _, bottom, indent = max(spans.values(), default=(top, top + 1, 2))
            for key in sorted(keys, key=lambda key: key not in spans):
                indented = [" " * indent + line if line else "" for line in changes[key]]
                if key in spans:
                    start, end, _ = spans[key]
                    lines[start:end] = [indented, *([] for _ in range(start + 1, end))]
                else:
                    lines[bottom - 1] += indented
            if not any(changes.get(key, True) for key in [*spans, *keys]):
                lines[top][0] = re.sub(r":( \{\})?", ": {}", lines[top][0], count=1)
            elif not spans:
                lines[top][0] = re.sub(r": *\{ *\}", ":", lines[top][0], count=1)
        return self._newline.join(line for some in lines for line in some)
