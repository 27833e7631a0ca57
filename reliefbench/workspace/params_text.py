"""Changing params.yaml line by line, so that its comments, order and spacing stay as they are."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from reliefbench.config.params import Params, parse_yaml
from reliefbench.errors import ReliefbenchError
from reliefbench.pipeline.manifest import require_release
from reliefbench.store.files import locked
from reliefbench.workspace.migration import require_todays_format

# A section and the name of an entry in it.
Key = tuple[str, str]
Lines = list[str]


@contextmanager
def editing_params() -> Iterator[None]:
    """Hold this from reading params.yaml to writing it, so that of two commands at once neither is lost.

    It refuses a workspace of another release, whose stages might not be able to read what is written.
    """
    with locked(Path()):
        require_todays_format()
        require_release()
        yield


def dumped(name: str, entry: Any) -> Lines:
    """An entry as lines of YAML, not indented.

    Examples
    --------
    >>> dumped("tweets-lr", {"study": "tweets", "model": "lr"})
    ['tweets-lr: {study: tweets, model: lr}']
    """
    yaml = YAML()
    yaml.default_flow_style = None
    yaml.width = 1000
    text = io.StringIO()
    yaml.dump({name: entry}, text)
    return text.getvalue().rstrip("\n").split("\n")


class _Span(NamedTuple):
    """The lines of an entry, from `start` up to `end`, and the column in which its name begins."""

    start: int
    end: int
    indent: int


class ParamsText:
    """The text of a params.yaml, its `content`, which is not validated, and where each entry lies."""

    def __init__(self, text: str) -> None:
        self.content = parse_yaml(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._lines = text.split(self._newline)
        self._tree = YAML().load(text)
        self._spans: dict[Key, _Span] = {}
        headings = [self._heading(section) for section in self._tree]
        for section, end in zip(self._tree, [*headings[1:], len(self._lines)], strict=True):
            if self._tree[section] and isinstance(self.content[section], dict):
                self._find_entries(section, end)

    def entries(self) -> dict[Key, Lines]:
        """The lines of each entry, without the section's indent."""
        return {
            key: [line.removeprefix(" " * span.indent) for line in self._lines[span.start : span.end]]
            for key, span in self._spans.items()
        }

    def only(self, *sections: str) -> str:
        """The text's opening comment, and these sections with their own comments."""
        starts = [self._start(section) for section in self._tree]
        ends = [*starts[1:], len(self._lines)]
        kept = self._lines[: starts[0]]
        for section, start, end in zip(self._tree, starts, ends, strict=True):
            if section in sections:
                kept += self._lines[start:end]
        return self._newline.join(kept)

    def changed(self, changes: dict[Key, Lines]) -> str:
        """The text with new lines for some entries. No lines, or only comments, take an entry out.

        A section comes with its first entry. It goes with its last, unless it has comments or the file lists
        its empty sections.
        """
        for section, _ in changes:
            if section not in self._tree:
                return self._with_section(section).changed(changes)
        # What each line becomes. So the spans hold while sections grow and shrink.
        replacements = [[line] for line in self._lines]
        for section in dict.fromkeys(section for section, _ in changes):
            in_section = {key: lines for key, lines in changes.items() if key[0] == section}
            self._change_section(section, in_section, replacements)
        return self._newline.join(line for lines in replacements for line in lines)

    def _find_entries(self, section: str, section_end: int) -> None:
        entries = self._tree[section]
        positions = [entries.lc.key(name) for name in entries]
        ends = [*(line for line, _ in positions[1:]), section_end]
        for name, (start, indent), end in zip(entries, positions, ends, strict=True):
            while re.fullmatch(r"\s*(#.*)?", self._lines[end - 1]):
                end -= 1
            self._spans[section, name] = _Span(start, end, indent)

    def _heading(self, section: str) -> int:
        return self._tree.lc.key(section)[0]

    def _start(self, section: str) -> int:
        """The line of a section's heading, or of the comment right above it."""
        line = self._heading(section)
        while line and self._lines[line - 1].startswith("#"):
            line -= 1
        return line

    def _with_section(self, section: str) -> "ParamsText":
        order = list(Params.model_fields)
        later = [name for name in self._tree if name in order[order.index(section) :]]
        lines = list(self._lines)
        if not later and lines[-1]:
            lines.append("")
        position = self._start(later[0]) if later else len(lines)
        lines[position:position] = [f"{section}: {{}}", ""]
        return ParamsText(self._newline.join(lines))

    def _change_section(self, section: str, changes: dict[Key, Lines], replacements: list[Lines]) -> None:
        spans = {key: span for key, span in self._spans.items() if key[0] == section}
        if spans and self._tree[section].fa.flow_style():
            raise ReliefbenchError(
                f"params.yaml, {section}: write it without braces, with an entry on each line."
            )
        heading = self._heading(section)
        last = max(spans.values(), default=_Span(heading, heading + 1, indent=2))
        added = []
        for key, lines in changes.items():
            indented = [" " * last.indent + line if line else "" for line in lines]
            if key in spans:
                for number in range(spans[key].start, spans[key].end):
                    replacements[number] = []
                replacements[spans[key].start] = indented
            else:
                added += indented
        replacements[last.end - 1] += added

        has_new_lines = any(not line.startswith("#") for lines in changes.values() for line in lines)
        if has_new_lines or spans.keys() - changes.keys():
            replacements[heading][0] = re.sub(r": *\{ *\}", ":", replacements[heading][0], count=1)
        else:
            self._empty_section(section, last.end, replacements)

    def _empty_section(self, section: str, end: int, replacements: list[Lines]) -> None:
        heading = self._heading(section)
        has_comments = any(
            "#" in line for lines in replacements[self._start(section) : end] for line in lines
        )
        if has_comments or {} in self.content.values():
            replacements[heading][0] = re.sub(r":( \{\})?", ": {}", replacements[heading][0], count=1)
            return
        replacements[heading] = []
        if self._lines[end : end + 1] == [""]:
            replacements[end] = []
