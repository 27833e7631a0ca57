"""Cells that hold several labels, and which labels those are."""

import json
import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from reliefbench.tables.cells import as_text, folded, is_no_answer, lower_case, name_key, tidy, yes_no
from reliefbench.tables.columns import Column, usual_spellings
from reliefbench.tables.sources import Cell
from reliefbench.tables.structure import parsed

# What may come between labels, the likeliest first.
MARKS = (";", "|", ",", "#", "newline", "\uff1b", "\uff0c", "\u3001", "\u060c", "/", "+", "&", "space")
_STRAY_MARKS = " ;,|"
# JSON, Python, NumPy, R and PostgreSQL. Round brackets are a list only round quotations, numbers or nothing.
_BRACKETED = re.compile(r"""\[(.*)\]|\{(.*)\}|(?:c|set)?\(((?:\s*["'].*|[\d\s.]+,[\d\s.,]*)?)\)""", re.DOTALL)
_QUOTATION = r""""(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'"""
_INNER_STRUCTURE = re.compile(r'(?:^|[,:])\s*(?:array\()?[\[{(]|""\s*:')
_ITEM = re.compile(rf"{_QUOTATION}|[^,\s][^,]*")
_PAIR = re.compile(r"(.+?) ?[-:=] ?(\w+)")
_VECTOR = re.compile(r"\W*(?:[01](?:\.0*)?|true|false)(?:[\s,;|]+(?:[01](?:\.0*)?|true|false))+\W*")

# Each label that a cell names: 1, 0, or None where it says neither.
Labels = dict[str, int | None]


def is_bracketed(cell: str) -> bool:
    """Say whether a cell is a list or an object as a program writes one: ["water"], {'food'}."""
    return bool(_BRACKETED.fullmatch(cell.strip()))


def is_nested(cell: str) -> bool:
    """Say whether a cell holds more structure than a list of names, or of names with their values."""
    if not is_bracketed(cell):
        return False
    value = _unwrapped(cell)
    if isinstance(value, dict):
        return not all(map(_pair, items(cell, ";")))
    if _INNER_STRUCTURE.search(re.sub(_QUOTATION, '""', value)):
        return True
    return any(parsed(item) is not item for item in items(cell, ";"))  # JSON inside JSON


def refuse_nested(column: Column) -> None:
    """Stop at a nested cell, since any of the values inside it could be the label."""
    nested = list(filter(is_nested, column.counts))
    way_out = (
        'Save the labels as plain names, such as water or ["water", "food"], with a row for each '
        "labeller's answer."
    )
    if nested and _is_object(nested[0]):
        way_out += f" Or name the field that holds the label, in the form {column.name}.FIELD."
    column.refuse_any(nested, f"which is nested: it holds more than the names of labels. {way_out}")


def items(cell: str, separator: str) -> list[str]:
    """Return the items of a list, tidied. Brackets settle where they end, whatever the separator.

    >>> items("Water; food;", ";"), items('{"choices": ["Water"]}', ";"), items('{"food": true}', ";")
    (['Water', 'food'], ['Water'], ['food=true'])
    """
    if not is_bracketed(cell):
        pieces = [tidy(piece).strip(_STRAY_MARKS) for piece in split(cell, separator)]
    elif isinstance(value := _unwrapped(cell), dict):
        pieces = [f"{name}={'null' if answer is None else tidy(answer)}" for name, answer in value.items()]
    else:
        pieces = [_unquoted(item) for item in _ITEM.findall(value)]
    return [tidy(piece) for piece in pieces if tidy(piece)]


def split(cell: str, separator: str) -> list[str]:
    """Cut a cell at each separator, but not inside round brackets: Shelter (tents, tarpaulins)."""
    mark = {"space": r"\s", "newline": r"\n"}.get(separator, re.escape(separator))
    return re.sub(rf"(\([^()]*\))|{mark}", lambda match: match[1] or "\0", cell).split("\0")


def labels_in(column: Column, separator: str) -> dict[str, Labels]:
    """Return the labels of each distinct cell, each in lower case and in its most frequent spelling.

    Where most cells give the same names a value each, as in water-1;food-0, those values count.
    """
    refuse_nested(column)
    if is_vectors(column):
        column.refuse_any(
            filter(folded, column.counts),
            "which gives the labels no name. List their names, or give each a column of its own.",
        )
    lists = {cell: items(cell, separator) for cell in column.counts}
    usual_names = paired_names(lists.values())
    labels: dict[str, Labels] = {}
    for cell, names in lists.items():
        if not (usual_names or _is_object(cell)):
            labels[cell] = {lower_case(name): 1 for name in names}
            continue
        pairs = [pair for pair in map(_pair, names) if pair]
        if len(pairs) < len(names):
            column.refuse_any([cell], "expected each label with its value, as in water-1. Correct the cell.")
        labels[cell] = dict.fromkeys(usual_names) | dict(pairs) if pairs else {}
    spellings = usual_spellings(column.tally(lambda cell: labels[cell]))
    return {
        cell: {spellings[name_key(name)]: value for name, value in values.items()}
        for cell, values in labels.items()
    }


def flags(column: Column, lists: dict[str, Labels], label: str) -> pd.Series:
    """Say whether each row has the label."""
    return column.each(lambda cell: lists[cell].get(label, 0), "Int8")


def is_vectors(column: Column) -> bool:
    """Say whether every cell is the same number of zeros and ones, as [1, 0, 0] is."""
    cells = set(filter(None, map(folded, column.counts)))
    if not all(map(_VECTOR.fullmatch, cells)):
        return False
    return len({len(re.findall(r"[\w.]+", cell)) for cell in cells}) == 1


def sole_name(cell: str) -> str | None:
    """Return the one name in a cell, bare or in a list: water, "water;" or ["water"].

    The result is empty for an empty list, and None for a list of several or for an object.
    """
    if not is_bracketed(cell):
        return tidy(cell).rstrip(_STRAY_MARKS)
    names = items(cell, ";")
    if len(names) > 1 or _is_object(cell):
        return None
    return "".join(names)


def paired_names(lists: Iterable[list[str]]) -> frozenset[str]:
    """Return the names to which most lists give a value each, as in water-1;food-0, if some say no."""
    pair_lists = [[_pair(item) for item in names] for names in lists if names]
    if not any(pair and pair[1] == 0 for pairs in pair_lists for pair in pairs):
        return frozenset()
    name_sets = Counter(frozenset(pair[0] for pair in pairs if pair) for pairs in pair_lists if all(pairs))
    usual = max(name_sets, key=lambda names: (name_sets[names], len(names)), default=frozenset())
    if len(usual) > 1 and 2 * name_sets[usual] >= len(pair_lists):
        return usual
    return frozenset()


def _pair(item: str) -> tuple[str, int | None] | None:
    """Read water-1 or food=no as a name and its value. A value such as 2 or NA says neither yes nor no."""
    match = _PAIR.fullmatch(lower_case(item))
    if not match:
        return None
    name, word = match.groups()
    value = yes_no(word)
    if value is None and not (re.fullmatch(r"\d|none", word) or is_no_answer(word)):
        return None
    return name, value


def _unwrapped(cell: str) -> dict[str, Cell] | str:
    """The fields of an object, or the text between a list's brackets.

    An object of one field stands for that field's list or name: {"choices": ["water"]}.
    """
    fields = parsed(cell)
    if not isinstance(fields, dict):
        brackets = _BRACKETED.fullmatch(cell.strip())
        return "".join(brackets.groups("")) if brackets else ""
    value, *others = fields.values()
    if others or not isinstance(value, list | str) or yes_no(value) is not None:
        return fields
    return as_text(value if isinstance(value, list) else [value])[1:-1]


def _is_object(cell: str) -> bool:
    return isinstance(_unwrapped(cell), dict)


def _unquoted(item: str) -> str:
    if not re.fullmatch(_QUOTATION, item):
        return item
    try:
        text = json.loads(item)
    except ValueError:
        return item[1:-1].replace("\\'", "'")
    return text.encode(errors="replace").decode()  # an escape may have given half of a character
