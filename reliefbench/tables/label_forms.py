"""What a user's label cells hold: yes and no, classes or lists, and which of them hold no answer."""

import re
from collections.abc import Sequence

from reliefbench.config.columns import Columns
from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import folded, is_no_answer, name_key, yes_no
from reliefbench.tables.columns import Column
from reliefbench.tables.labels import FEWEST_EXAMPLES
from reliefbench.tables.lists import is_vectors, items, sole_name
from reliefbench.tables.separators import MARKS, has_bracketed_lists, separator_of, typed

MAX_CLASSES = 1000
# Below this share of yes and no, a column's other words are classes and not slips.
_YES_NO_SHARE = 0.8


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
        _require_repeated_cells(column)
    if "form" not in stated and _minus_one_is_no_answer(columns, settings):
        settings = settings.model_copy(update={"form": "yes-no"})
    else:
        settings = settings.model_copy(update={"form": "classes"})
    columns = [without_no_answers(column, settings) for column in columns]
    if "form" not in stated and _are_yes_no(columns):
        return {"form": "yes-no"}
    for column in columns:
        separator = separator_of(column)
        if separator and ("form" in stated or not _never_lists_two(column, separator)):
            _announce_lists(column, separator)
            return {"form": "lists", "separator": separator}
    if "form" in stated:
        return {"separator": MARKS[0]}
    if len(columns) == 1:
        _suggest_positive(columns[0])
    return {"form": "classes"}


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
    if not has_bracketed_lists(column):
        return column.rewritten(lambda cell: cell.rstrip(" ;,|"))
    column.refuse_any(
        (cell for cell in column.counts if sole_name(cell) is None),
        f"expected one label. Correct the cell, or read the column with {option('form', 'lists')}.",
    )
    return column.rewritten(lambda cell: sole_name(cell) or "")


def _require_repeated_cells(column: Column) -> None:
    """Labels recur, and messages or ids that were named by mistake do not."""
    distinct = len(column.counts)
    if distinct > MAX_CLASSES and distinct > 0.9 * len(column.cells) and not has_bracketed_lists(column):
        raise ReliefbenchError(
            f"{column}: it has {distinct:,} classes, over the limit of {MAX_CLASSES:,}. "
            f"Is it the label column? If it holds lists, add {option('separator')}."
        )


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


def _minus_one_is_no_answer(columns: Sequence[Column], settings: Columns) -> bool:
    """Among 0 and 1, it is either a scale's lowest class or a row that nobody labelled. Ask which."""
    doubtful = [column for column in columns if _words(column) == {"-1", "0", "1"}]
    if not doubtful or "-1" in (settings.keep_classes or ()):
        return False
    has_empty_cells = any(is_no_answer(cell) for column in columns for cell in column.counts)
    if has_empty_cells or settings.empty_labels == "stop":  # otherwise the setting can only be about -1
        doubtful[0].refuse(
            doubtful[0].each(folded) == "-1",
            f"which could be a class or mean that the row is not labelled. For a class, add "
            f"{option('form', 'classes')}. Otherwise add {option('form', 'yes-no')} "
            f"{option('empty_labels', 'skip')}.",
        )
    return True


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


def _never_lists_two(column: Column, separator: str) -> bool:
    """Such a column is one of classes. If it only ever names one label, that label is a yes or a no."""
    if any(sole_name(cell) is None or len(items(cell, separator)) > 1 for cell in column.counts):
        return False
    return len(set(map(name_key, _words(column)))) > 1 and not is_vectors(column)


def _announce_lists(column: Column, separator: str) -> None:
    if not has_bracketed_lists(column):
        log.warning(
            "%s is read as lists, with %s between the labels. For classes, add %s.",
            column,
            typed(separator),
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
