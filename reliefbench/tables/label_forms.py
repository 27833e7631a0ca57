"""What a user's label cells hold: yes and no, classes or lists, and which of them hold no answer."""

import heapq
import re
from collections import Counter
from collections.abc import Sequence

from reliefbench.config.columns import Columns
from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import folded, is_no_answer, name_key, yes_no
from reliefbench.tables.columns import Column
from reliefbench.tables.labels import FEWEST_EXAMPLES
from reliefbench.tables.lists import MARKS, is_bracketed, is_vectors, items, paired_names, sole_name, split

MAX_CLASSES = 1000
# Below this share of yes and no, a column's other words are classes and not slips.
_YES_NO_SHARE = 0.8
_CELLS_WEIGHED = 5000
_SELDOM_IN_NAMES = (";", "|")
_OFTEN_IN_NAMES = ("&", "space")


def form_of(columns: Sequence[Column], settings: Columns) -> dict[str, str]:
    """Work out the `form` of the label columns and the `separator` of lists, unless the settings say."""
    stated = settings.model_fields_set
    if "separator" in stated:
        return {} if "form" in stated else {"form": "lists"}
    if "form" in stated and settings.form != "lists":
        return {}
    if settings.positive is not None or settings.class_folders:
        return {"form": "classes"}

    for column in columns:
        # Labels recur, and messages or ids that were named by mistake do not.
        if len(column.counts) > 0.9 * len(column.cells) and not _has_bracketed_lists(column):
            require_few_classes(column, len(column.counts))
        if "form" not in stated and _words(column) == {"-1", "0", "1"} and not settings.keep_classes:
            column.refuse(
                column.each(folded) == "-1",
                f"which could be a class or mean that the row is not labelled. For a class, add "
                f"{option('form', 'classes')}. Otherwise add {option('form', 'yes-no')} "
                f"{option('empty_labels', 'skip')}.",
            )
    as_classes = settings.model_copy(update={"form": "classes"})
    columns = [without_no_answers(column, as_classes) for column in columns]
    if "form" not in stated and _are_yes_no(columns):
        return {"form": "yes-no"}
    for column in columns:
        separator = MARKS[0] if _has_bracketed_lists(column) or is_vectors(column) else _separator_of(column)
        if separator and ("form" in stated or not _never_lists_two(column, separator)):
            _announce_lists(column, separator)
            return {"form": "lists", "separator": separator}
    if "form" in stated:
        return {"separator": MARKS[0]}
    if len(columns) == 1:
        _suggest_positive(columns[0])
    return {"form": "classes"}


def require_few_classes(column: Column, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise ReliefbenchError(
            f"{column}: it has {classes:,} classes, over the limit of {MAX_CLASSES:,}. "
            f"Is it the label column? If it holds lists, name the mark between them: {option('separator')}."
        )


def without_no_answers(column: Column, settings: Columns) -> Column:
    """Empty the cells that stand for no answer, such as n/a, [] or Hugging Face's -1."""
    kept = set(map(name_key, settings.keep_classes or ()))
    if _minus_one_is_a_class(column, settings):
        kept.add("-1")

    def answer(cell: str) -> str:
        name = sole_name(cell)
        if name is None or name_key(name) in kept:
            return cell
        return "" if is_no_answer(name) or folded(name) == "-1" else cell

    return column.rewritten(answer)


def without_brackets(column: Column) -> Column:
    """Read each list of one name as that name, and stop at a longer list."""
    if not _has_bracketed_lists(column):
        return column.rewritten(lambda cell: cell.rstrip(" ;,|"))
    column.refuse_any(
        (cell for cell in column.counts if sole_name(cell) is None),
        f"expected one label. Correct the cell, or read the column with {option('form', 'lists')}.",
    )
    return column.rewritten(lambda cell: sole_name(cell) or "")


def _has_bracketed_lists(column: Column) -> bool:
    """One class such as [other] makes no list."""
    cells = list(filter(folded, column.counts))
    bracketed = list(filter(is_bracketed, cells))
    return 0 < len(bracketed) == len(cells) or any(re.search("[\"',]", cell) for cell in bracketed)


def _words(column: Column) -> set[str]:
    return {folded(sole_name(cell) or cell) for cell in column.counts if not is_no_answer(cell)}


def _minus_one_is_a_class(column: Column, settings: Columns) -> bool:
    """It is one in a pair such as -1 and 1, and in a scale around zero."""
    if settings.form == "yes-no":
        return False
    others = _words(column) - {"-1"}
    if others == {"0", "1"}:
        return settings.positive is None
    return others in ({"0"}, {"1"}) or any(re.fullmatch(r"[-+][\d.]+", word) for word in others)


def _are_yes_no(columns: Sequence[Column]) -> bool:
    """A few other words among yes and no are slips, which reading will then name."""
    for column in columns:
        words = column.tally(lambda cell: [folded(sole_name(cell) or cell)])
        yes_or_no = sum(count for word, count in words.items() if yes_no(word) is not None)
        if yes_or_no < _YES_NO_SHARE * words.total() or "-1" in words:
            return False
        are_numbered_classes = len(words) > 2 and all(map(str.isdigit, words))
        if len(columns) == 1 and are_numbered_classes and min(words.values()) >= FEWEST_EXAMPLES:
            return False
    return True


def _separator_of(column: Column) -> str | None:
    """Return the mark between the labels, or None for classes. Stop where the cells leave it in doubt.

    A mark separates labels if the pieces that it makes also appear alone in other cells.
    """
    endings = column.tally(lambda cell: [cell.rstrip()[-1:]])
    for mark in (*_SELDOM_IN_NAMES, ","):  # Ushahidi and Microsoft Forms end every list with their mark
        if 2 * endings[mark] > endings.total():
            return mark
    frequent = heapq.nlargest(_CELLS_WEIGHED, column.counts, key=lambda cell: column.counts[cell])
    cells = [cell for cell in frequent if not folded(cell).isdigit()]  # 1,0 is the number 1
    alone = {folded(sole_name(cell)) for cell in frequent}
    lists = {}
    for mark in MARKS:
        marked = [cell for cell in cells if len(split(cell.strip(), mark)) > 1]
        if marked and paired_names(items(cell, mark) for cell in cells):
            return mark
        lists[mark] = {cell: _pieces(cell, mark) for cell in marked if len(_pieces(cell, mark)) > 1}

    known = {mark: [cell for cell in cut if cut[cell] <= alone] for mark, cut in lists.items()}
    for mark in sorted(MARKS, key=lambda mark: -len(known[mark])):
        cut = lists[mark]
        partly_known = [cell for cell in cut if cut[cell] & alone]
        uses = Counter(piece for pieces in set(cut.values()) for piece in pieces)
        # Labels recur in other combinations, and the words of a name do not.
        pieces_recur = len(cut) > 2 and sum(count > 1 for count in uses.values()) >= 0.8 * len(uses)
        if mark in _SELDOM_IN_NAMES and (partly_known or pieces_recur):
            return mark
        if len(known[mark]) > 1 and 2 * len(partly_known) > len(cut):
            return mark
        doubtful = known[mark] if mark in _OFTEN_IN_NAMES else partly_known
        column.refuse_any(
            cut if pieces_recur or mark in _SELDOM_IN_NAMES else doubtful,
            f"which could be one class or a list. Add {option('form', 'classes')}, or for lists "
            f"{option('separator', _typed(mark))}.",
        )
    return None


def _pieces(cell: str, mark: str) -> frozenset[str]:
    return frozenset(map(folded, items(cell, mark)))


def _typed(mark: str) -> str:
    return mark if mark.isalpha() else f'"{mark}"'


def _never_lists_two(column: Column, separator: str) -> bool:
    """Such a column is one of classes. If it only ever names one label, that label is a yes or a no."""
    if any(sole_name(cell) is None or len(items(cell, separator)) > 1 for cell in column.counts):
        return False
    return len(set(map(name_key, _words(column)))) > 1 and not is_vectors(column)


def _announce_lists(column: Column, mark: str) -> None:
    """Say which mark was taken, or stop if some rows put another one between the same labels."""
    if _has_bracketed_lists(column):
        return
    lists = {cell: _pieces(cell, mark) for cell in column.counts}
    labels = frozenset().union(*lists.values())
    for other in (*_SELDOM_IN_NAMES, ",", "#"):
        pieces = {label: _pieces(label, other) for label in labels}
        uncut = {label for label in labels if len(pieces[label]) > 1 and pieces[label] <= labels}
        column.refuse_any(
            (cell for cell, names in lists.items() if names & uncut),
            f"where other rows have {_typed(mark)} between their labels. Use one mark throughout, "
            f"or name the right one with {option('separator')}.",
        )
    log.warning(
        "%s is read as lists, with %s between the labels. For classes, add %s.",
        column,
        _typed(mark),
        option("form", "classes"),
    )


def _suggest_positive(column: Column) -> None:
    sizes = without_brackets(column).names().value_counts()
    if len(sizes) == 2:
        log.info(
            "%s has two classes. If the model should find one of them, name that one, as in %s. "
            "It is then scored by how well it finds that class.",
            column,
            option("positive", quoted(sizes.index[-1])),
        )
