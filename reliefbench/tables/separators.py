"""Whether a column holds lists of labels, and which mark separates them."""

import heapq
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from reliefbench.errors import log, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import folded
from reliefbench.tables.columns import Column
from reliefbench.tables.lists import is_bracketed, is_vectors, items, paired_names, split

# The likeliest come first. Names of classes seldom hold the first two, and often hold the last two.
MARKS = (";", "|", ",", "#", "newline", "\uff1b", "\uff0c", "\u3001", "\u060c", "/", "+", "&", "space")
_STRONG_MARKS = MARKS[:2]
_WEAK_MARKS = MARKS[-2:]
_CELLS_WEIGHED = 5000


@dataclass(frozen=True)
class _Evidence:
    """What cutting the cells at one mark shows."""

    mark: str
    cut: set[str]  # the cells that fall into several pieces
    partly_known: set[str]  # those of them with a piece that is a whole cell elsewhere
    wholly_known: set[str]  # those of them whose pieces are all whole cells elsewhere
    pieces_recur: bool  # in other combinations, as labels do and the words of a name do not

    def is_conclusive(self) -> bool:
        if self.mark in _STRONG_MARKS and (self.partly_known or self.pieces_recur):
            return True
        return len(self.wholly_known) > 1 and 2 * len(self.partly_known) > len(self.cut)

    def doubtful_cells(self) -> set[str]:
        if self.mark in _WEAK_MARKS:
            return self.wholly_known
        if self.pieces_recur or self.mark in _STRONG_MARKS:
            return self.cut
        return self.partly_known


def has_bracketed_lists(column: Column) -> bool:
    """Say whether the column's brackets are those of lists. One class such as [other] makes none."""
    cells = [cell for cell in column.counts if folded(cell)]
    bracketed = list(filter(is_bracketed, cells))
    if not bracketed:
        return False
    return len(bracketed) == len(cells) or any(re.search("[\"',]", cell) for cell in bracketed)


def separator_of(column: Column) -> str | None:
    """Return the mark between the labels, or None for classes. Stop where the cells leave it in doubt."""
    if has_bracketed_lists(column) or is_vectors(column):
        return MARKS[0]
    endings = column.tally(lambda cell: [cell.rstrip()[-1:]])
    for mark in (*_STRONG_MARKS, ","):  # Ushahidi and Microsoft Forms end every list with their mark
        if 2 * endings[mark] > endings.total():
            return _used_throughout(column, mark)

    frequent = heapq.nlargest(_CELLS_WEIGHED, column.counts, key=lambda cell: column.counts[cell])
    cells = {cell for cell in frequent if folded(cell) and not folded(cell).isdigit()}
    cells |= {folded(cell) for cell in frequent if folded(cell).isdigit()}  # 1,0 is the number 1
    marks = [mark for mark in MARKS if any(len(split(cell.strip(), mark)) > 1 for cell in cells)]
    for mark in marks:
        if paired_names(items(cell, mark) for cell in cells):
            return _used_throughout(column, mark)

    for evidence in sorted((_evidence(cells, mark) for mark in marks), key=_strongest_first):
        if evidence.is_conclusive():
            return _used_throughout(column, evidence.mark)
        choice = f"Add {option('form', 'classes')}, or for lists {option('separator', typed(evidence.mark))}."
        column.refuse_any(evidence.doubtful_cells(), f"which could be one class or a list. {choice}")
        if evidence.pieces_recur:
            example = quoted(min(evidence.cut))
            log.warning(
                "warning: %s is read as classes, but %s looks like a list. %s", column, example, choice
            )
    return None


def typed(mark: str) -> str:
    """Return a mark as it is typed after --separator."""
    return mark if mark.isalpha() else f'"{mark}"'


def _pieces(cell: str, mark: str) -> frozenset[str]:
    return frozenset(map(folded, items(cell, mark)))


def _evidence(cells: Collection[str], mark: str) -> _Evidence:
    pieces = {cell: _pieces(cell, mark) for cell in cells}
    cut = {cell for cell in cells if len(pieces[cell]) > 1}
    whole_cells = {piece for cell in cells if cell not in cut for piece in pieces[cell]}
    combinations = Counter(piece for combination in set(pieces.values()) for piece in combination)
    recurring = sum(count > 1 for count in combinations.values())
    return _Evidence(
        mark,
        cut,
        partly_known={cell for cell in cut if pieces[cell] & whole_cells},
        wholly_known={cell for cell in cut if pieces[cell] <= whole_cells},
        pieces_recur=len(cut) > 2 and recurring >= 0.8 * len(combinations),
    )


def _strongest_first(evidence: _Evidence) -> tuple[int, bool, int]:
    return -len(evidence.wholly_known), evidence.mark in _WEAK_MARKS, -len(evidence.partly_known)


def _used_throughout(column: Column, mark: str) -> str:
    """Return the mark, unless some rows put another one between the same labels."""
    lists = {cell: _pieces(cell, mark) for cell in column.counts}
    labels = frozenset().union(*lists.values())
    for other in (*_STRONG_MARKS, ",", "#"):
        pieces = {label: _pieces(label, other) for label in labels}
        uncut = {label for label in labels if len(pieces[label]) > 1 and pieces[label] <= labels}
        column.refuse_any(
            (cell for cell, names in lists.items() if names & uncut),
            f"where other rows have {typed(mark)} between their labels. Use one mark throughout, "
            f"or name the right one with {option('separator')}.",
        )
    return mark
