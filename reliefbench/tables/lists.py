"""Cells that hold several labels: what stands between them, and which labels they are."""

import heapq
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

from reliefbench.errors import log, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import YES_NO, folded
from reliefbench.tables.columns import Column

# In the order of their likelihood. Names of classes seldom hold the first two, and often the last two.
MARKS = (";", "|", ",", "#", "newline", "\uff1b", "\uff0c", "\u3001", "\u060c", "/", "+", "&", "space")
_SURE, _WEAK = MARKS[:2], MARKS[-2:]
_CELLS_WEIGHED = 5000
_STRAYS = " ;,|"
# JSON, Python, NumPy, R and PostgreSQL. Round brackets are a list only round quotations, numbers or nothing.
_BRACKETED = re.compile(r"""\[(.*)\]|\{(.*)\}|(?:c|set)?\(((?:\s*["'].*|[\d\s.]+,[\d\s.,]*)?)\)""", re.DOTALL)
_NAMED_LIST = re.compile(r"\s*'\w+':\s*\[(.*)\]\s*", re.DOTALL)  # as in Python's {'choices': [...]}
_ITEM = re.compile(r""""([^"]*)"|'([^']*)'|([^,\s][^,]*)""")
_PAIR = re.compile(r"(.+?) ?[-:=] ?(\d|yes|no|true|false)")
_VECTOR = re.compile(r"\W*(?:[01](?:\.0*)?|true|false)(?:[\s,;|]+(?:[01](?:\.0*)?|true|false))+\W*")

# Each label that a cell names: 1, 0, or None where it says neither.
Labels = dict[str, int | None]


def is_bracketed(cell: str) -> bool:
    return bool(_BRACKETED.fullmatch(cell.strip()))


def items(cell: str, separator: str) -> list[str]:
    """The folded items of a list. Brackets settle where they end, whatever the separator."""
    if inside := _BRACKETED.fullmatch(cell := cell.strip()):
        parts = _bracketed(cell, "".join(inside.groups("")))
    else:
        parts = [folded(part).strip(_STRAYS) for part in _split(cell, separator)]
    return list(filter(None, map(folded, parts)))


def labels_in(column: Column, separator: str) -> dict[str, Labels]:
    """The labels of each distinct cell. Where most cells pair the same names with values, those count."""
    if is_vectors(column):
        column.refuse_any(
            filter(folded, column.counts),
            "which gives the labels no name. List their names, or give each a column of its own.",
        )
    lists = {cell: items(cell, separator) for cell in column.counts}
    if not (usual := _paired_names(lists.values())):
        return {cell: dict.fromkeys(some, 1) for cell, some in lists.items()}
    pairs = {cell: [_PAIR.fullmatch(item) for item in some] for cell, some in lists.items()}
    column.refuse_any(
        (cell for cell, some in pairs.items() if not all(some)),
        "expected each label with its value, as in water-1. Correct the cell.",
    )
    return {
        cell: dict.fromkeys(usual) | {p[1]: YES_NO.get(p[2]) for p in pairs[cell] if p} if some else {}
        for cell, some in lists.items()
    }


def flags(column: Column, lists: dict[str, Labels], label: str) -> pd.Series:
    """Whether each row has the label."""
    return column.each(lambda cell: lists[cell].get(label, 0), "Int8")


def is_vectors(column: Column) -> bool:
    """Whether every cell is the same number of noughts and ones, as [1, 0, 0] is."""
    cells = set(filter(None, map(folded, column.counts)))
    if not all(map(_VECTOR.fullmatch, cells)):
        return False
    return len({len(re.findall(r"[\w.]+", cell)) for cell in cells}) == 1


def separator_of(column: Column) -> str | None:
    """The mark between the labels, or None for classes. Where the cells leave it in doubt, refuse."""
    usual = heapq.nlargest(_CELLS_WEIGHED, column.counts, column.counts.__getitem__)
    cells = {folded(cell) if folded(cell).isdigit() else cell for cell in usual if folded(cell)}  # 1,0 is 1
    listed = {cell for cell in cells if is_bracketed(cell)}
    # One class in square brackets, such as [other], makes no column of lists.
    plainly = listed == cells or any(re.search("[\"',]", cell) for cell in listed)
    if (listed and plainly) or is_vectors(column):
        return MARKS[0]
    endings = column.tally(lambda cell: [cell.rstrip()[-1:]])
    for mark in (*_SURE, ","):  # Ushahidi and Microsoft Forms end every list with their mark
        if 2 * endings[mark] > endings.total():
            return _announced(column, mark)
    marks = [mark for mark in MARKS if any(len(_split(cell.strip(), mark)) > 1 for cell in cells)]
    for mark in marks:
        if _paired_names(items(cell, mark) for cell in cells):
            return _announced(column, mark)
    signs = {mark: _signs(cells, mark) for mark in marks}
    for mark in sorted(marks, key=lambda mark: (-len(signs[mark][0]), mark in _WEAK, -len(signs[mark][1]))):
        whole, partly, several, recombined = signs[mark]
        if (len(whole) > 1 and 2 * len(partly) > len(several)) or (mark in _SURE and (partly or recombined)):
            return _announced(column, mark)
        doubtful = whole if mark in _WEAK else several if recombined or mark in _SURE else partly
        choice = f"Add {option('form', 'classes')}, or for lists {option('separator', _typed(mark))}."
        column.refuse_any(doubtful, f"which could be one class or a list. {choice}")
        if recombined:
            example = quoted(min(several))
            log.warning(
                "warning: %s is read as classes, but %s looks like a list. %s", column, example, choice
            )
    return None


def _paired_names(lists: Iterable[list[str]]) -> frozenset[str]:
    """The names to which most lists give a value each, as in water-1;food-0, if some of those say no."""
    pairs = [[_PAIR.fullmatch(item) for item in some] for some in lists if some]
    if all(YES_NO.get(pair[2]) != 0 for some in pairs for pair in some if pair):
        return frozenset()
    names = Counter(frozenset(pair[1] for pair in some if pair) for some in pairs if all(some))
    usual, times = max(names.items(), key=lambda entry: (entry[1], len(entry[0])), default=(frozenset(), 0))
    return usual if len(usual) > 1 and 2 * times >= len(pairs) else frozenset()


def _signs(cells: Collection[str], mark: str) -> tuple[set[str], set[str], set[str], bool]:
    """The cells whose pieces all stand alone elsewhere, those of which one does, and all of several pieces.

    Then whether the pieces recur in other company, as labels do and the words of a name do not.
    """
    pieces = {cell: set(items(cell, mark)) for cell in cells}
    alone = {piece for some in pieces.values() if len(some) == 1 for piece in some}
    several = {cell for cell, some in pieces.items() if len(some) > 1}
    company = Counter(piece for some in set(map(frozenset, pieces.values())) for piece in some)
    recombined = len(several) > 2 and sum(count > 1 for count in company.values()) >= 0.8 * len(company)
    whole = {cell for cell in several if pieces[cell] <= alone}
    return whole, {cell for cell in several if pieces[cell] & alone}, several, recombined


def _announced(column: Column, mark: str) -> str:
    lists = {cell: items(cell, mark) for cell in column.counts}
    labels = {label for some in lists.values() for label in some}
    for other in (*_SURE, ",", "#"):
        mixed = {label for label in labels if len(some := set(items(label, other))) > 1 and some <= labels}
        column.refuse_any(
            (cell for cell, some in lists.items() if not mixed.isdisjoint(some)),
            f"where other rows have {_typed(mark)} between their labels. Use one mark throughout, "
            f"or name the right one with {option('separator')}.",
        )
    way_out = f"For classes, add {option('form', 'classes')}."
    log.warning("%s is read as lists, with %s between the labels. %s", column, _typed(mark), way_out)
    return mark


def _typed(mark: str) -> str:
    return mark if mark.isalpha() else f'"{mark}"'


def _split(cell: str, separator: str) -> list[str]:
    """A mark inside round brackets is part of a name: Shelter (tents, tarpaulins)."""
    mark = {"space": r"\s", "newline": r"\n"}.get(separator, re.escape(separator))
    return re.sub(rf"(\([^()]*\))|{mark}", lambda found: found[1] or "\0", cell).split("\0")


def _bracketed(cell: str, inside: str) -> list[Any]:
    try:
        found = json.loads(cell)
    except (ValueError, RecursionError):
        if named := _NAMED_LIST.fullmatch(inside):
            inside = named[1]
        elif pairs := re.findall(r"'([^']*)':\s*([\w.]+)", inside):
            return [f"{name}={folded(value)}" for name, value in pairs]
        return ["".join(parts) for parts in _ITEM.findall(inside)]
    if isinstance(found, dict):
        if len(found) == 1 and isinstance(only := next(iter(found.values())), list | str):
            found = only if isinstance(only, list) else [only]
        else:
            found = [f"{name}={folded(value)}" for name, value in found.items()]
    # An escape may have given half of a character.
    return [folded(item).encode(errors="replace").decode() for item in found]
