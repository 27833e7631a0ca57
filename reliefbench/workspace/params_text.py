"""Changing params.yaml line by line, so that its comments, order and spacing stay as they are."""

import fcntl
import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ruamel.yaml import YAML

from reliefbench.config.params import Params, parse_yaml
from reliefbench.errors import ReliefbenchError

# A section and the name of an entry in it.
Key = tuple[str, str]
Lines = list[str]


@contextmanager
def editing_params() -> Iterator[None]:
    """Hold this from reading params.yaml to writing it, so that of two commands at once neither is lost.

    The lock is on the workspace's folder, and ends with its process.
    """
    folder = os.open(".", os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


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

    def only(self, *sections: str) -> str:
        """The text's opening comment, and these sections with their own."""
        starts = [self._start(section) for section in self._tree]
        spans = zip(self._tree, starts, [*starts[1:], len(self._lines)], strict=True)
        kept = [
            line for section, start, end in spans if section in sections for line in self._lines[start:end]
        ]
        return self._newline.join([*self._lines[: starts[0]], *kept])

    def without_empty_sections(self) -> str:
        """A heading that has a comment on its line stays."""
        return self._newline.join(line for line in self._lines if not re.fullmatch(r"\w+: *\{ *\} *", line))

    def _start(self, section: str) -> int:
        """The line of a section's heading, or of the comment right above it."""
        line = self._tree.lc.key(section)[0]
        while line and self._lines[line - 1].startswith("#"):
            line -= 1
        return line

    def _with_section(self, section: str) -> "ParamsText":
        order, lines = list(Params.model_fields), list(self._lines)
        if later := [name for name in self._tree if name in order[order.index(section) :]]:
            lines[self._start(later[0]) : self._start(later[0])] = [f"{section}: {{}}", ""]
        else:
            lines += [*[""] * bool(lines[-1]), f"{section}: {{}}", ""]
        return ParamsText(self._newline.join(lines))

    def changed(self, changes: dict[Key, Lines]) -> str:
        """The text with these entries replaced, taken out (no lines but comments) or added.

        A section comes with its first entry. It goes with its last, unless it has comments or the file lists
        its empty sections.
        """
        if missing := [section for section, _ in changes if section not in self._tree]:
            return self._with_section(missing[0]).changed(changes)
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
            left = [line for key in [*spans, *keys] for line in changes.get(key, [key[1]])]
            if any(not line.startswith("#") for line in left):
                lines[top][0] = re.sub(r": *\{ *\}", ":", lines[top][0], count=1)
            elif {} in self.content.values() or any(
                "#" in line for some in lines[self._start(section) : bottom] for line in some
            ):
                lines[top][0] = re.sub(r":( \{\})?", ": {}", lines[top][0], count=1)
            else:
                lines[top] = []
                if self._lines[bottom : bottom + 1] == [""]:
                    lines[bottom] = []
        return self._newline.join(line for some in lines for line in some)
