"""Matching an outside model's answers, as a language model writes them, to a task's labels.

The dress of an answer is ignored: its case, spacing, quotation marks, Markdown and final punctuation.
A sentence is never searched for a label, since "this is not about water" would then be a guess of water.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping

from reliefbench.errors import SettingError, nearest, quoted
from reliefbench.runs.final_answers import final_answer
from reliefbench.tables.cells import as_text, folded, name_key, unguarded, yes_no
from reliefbench.tables.labels import target_name
from reliefbench.tables.lists import is_bracketed, is_nested, items, split
from reliefbench.tasks import UNLABELLED, Task

# What a model, or the script around it, calls its answer: in a column's name, a JSON field or a prefix.
ANSWER_WORDS = ("answer", "prediction", "predicted", "response", "output", "completion", "reply")
_LABEL_WORDS = ("label", "labels", "class", "classes", "category", "categories", "classification")
_NO_LABEL = ("none", "no", "nothing", "nolabel", "nolabels", "noneoftheabove", "noneofthese")
# From the mark that a label's own name is least likely to hold.
_SEPARATORS = ("newline", *";\uff1b|,\uff0c\u3001\u060c#", " and ", *"/+&", "space")
_FENCE = re.compile(r"```(?:\w*\n)?(.*?)```", re.DOTALL)
_BULLET = re.compile(r"^(?:[-+>]|\d+[.)])\s+")
_NEGATION = re.compile(r"^(?:not|non|no)[ _-]")
_PAIR = re.compile(r"(.+?)\s*[-:=]\s*([^-:=]+)")
_BRACKETS = "()[]{}"
# No answer that is a list of labels is longer. A longer one is prose, and is not taken apart.
_LONGEST_ANSWER = 20_000

Aliases = Mapping[int | str | bool, int | str | bool]


def undressed(answer: str) -> str:
    """An answer without the marks around it. A minus sign, and brackets, may belong to a name.

    >>> undressed('- **"Medical help".**'), undressed("A-")
    ('Medical help', 'A-')
    """
    marks = {mark for mark in answer if mark.isspace() or unicodedata.category(mark).startswith("P")}
    outer_marks = "".join(marks - set(f"-{_BRACKETS}")) + "`"
    return _BULLET.sub("", answer.strip()).strip(outer_marks)


class _Names:
    """Names with their values. Of two that differ only by a mark, the one that is spelt alike is found."""

    def __init__(self, values: Iterable[tuple[str, int]]) -> None:
        self._exact: dict[str, int] = {}
        self._by_key: dict[str, int] = {}
        for name, value in values:
            self._exact[name.strip()] = value
            self._by_key[name_key(name)] = value
        for name, value in self._exact.items():
            self._by_key.setdefault(name_key(undressed(name)), value)
        self._by_key.pop("", None)

    def find(self, answer: str) -> int | None:
        if answer.strip() in self._exact:
            return self._exact[answer.strip()]
        return self._by_key.get(name_key(answer), self._by_key.get(name_key(undressed(answer))))


class AnswerMatcher:
    """Turns cells into codes. An answer that matches nothing gets UNLABELLED.

    Parameters
    ----------
    task
        What is predicted.
    aliases
        Further answers, each with what it stands for: a class, a label, yes, no or none.
    extract
        A regular expression that finds the answer in a reply. See `final_answer`.

    Examples
    --------
    >>> matcher = AnswerMatcher(Task("multilabel", ["food", "water"]), {"thirst": "water"})
    >>> matcher.listed("**Food** and thirst."), matcher.listed("None."), matcher.listed("I cannot help.")
    ([1, 1], [0, 0], [-1, -1])
    """

    def __init__(self, task: Task, aliases: Aliases, extract: str | None = None) -> None:
        self._task = task
        self._extract = re.compile(extract) if extract else None
        self._labels = _Names((target, position) for position, target in enumerate(task.targets))
        self._classes = {
            target: _Names((name, code) for code, name in enumerate(names))
            for target, names in task.classes.items()
        }
        self._answer_keys = {*ANSWER_WORDS, *_LABEL_WORDS}
        self._meanings = [as_text(meaning) for meaning in aliases.values()]
        self._aliases = _Names((as_text(alias), position) for position, alias in enumerate(aliases))
        for alias, meaning in zip(aliases, self._meanings, strict=True):
            self._require_known(as_text(alias), meaning)

    def code(self, cell: str, target: str) -> int:
        """The code of a cell that answers for one target: a class, or yes or no."""
        code = self._code(cell, target)
        return self._code(final_answer(cell, self._extract), target) if code == UNLABELLED else code

    def listed(self, cell: str) -> list[int]:
        """The code of each yes/no label, from a cell that lists them. One unknown item spoils the list."""
        codes = self._listed(cell)
        return self._listed(final_answer(cell, self._extract)) if UNLABELLED in codes else codes

    def _code(self, cell: str, target: str) -> int:
        match = self._class if self._task.multiclass else self._flag
        code = match(self._meaning(cell), target)
        if code is not None:
            return code
        answer = self._payload(cell, target)
        code = match(self._meaning(answer), target)
        if code is not None:
            return code
        listed = self._items(answer) if is_bracketed(answer) else []
        codes = {match(self._meaning(item), target) for item in listed}
        sole_code = codes.pop() if len(codes) == 1 else None
        return UNLABELLED if sole_code is None else sole_code

    def _listed(self, cell: str) -> list[int]:
        count = len(self._task.targets)
        if count == 1:
            code = self._code(cell, self._task.targets[0])
            if code != UNLABELLED:
                return [code]
        flags = self._flags(self._payload(cell, ""), _SEPARATORS)
        if flags is None:
            return [UNLABELLED] * count
        return [flags.get(position, 0) for position in range(count)]

    def _require_known(self, alias: str, meaning: str) -> None:
        task = self._task
        if task.multiclass:
            known = [name for names in task.classes.values() for name in names]
            is_known = any(self._class(meaning, target) is not None for target in task.targets)
        else:
            known = [*task.targets, "yes", "no", "none"]
            is_known = any(self._flag(meaning, target) is not None for target in task.targets)
        if not is_known:
            problem = f"the study has no label {quoted(meaning)}. {nearest(meaning, known)}"
            raise SettingError(f"aliases.{alias}", problem)

    def _meaning(self, answer: str) -> str:
        position = self._aliases.find(answer)
        return answer if position is None else self._meanings[position]

    def _class(self, answer: str, target: str) -> int | None:
        code = self._classes[target].find(answer)
        if code is not None:
            return code
        flags = [yes_no(name) for name in self._task.classes[target]]
        flag = yes_no(undressed(answer))
        return flags.index(flag) if set(flags) == {0, 1} and len(flags) == 2 and flag is not None else None

    def _flag(self, answer: str, target: str) -> int | None:
        """Yes, no, the label's own name for yes, or that name after "not"."""
        answer = undressed(answer)
        position = self._task.targets.index(target)
        if yes_no(answer) is not None:
            return yes_no(answer)
        if self._label(answer) == position:
            return 1
        is_negated = self._label(_NEGATION.sub("", folded(answer))) == position
        return 0 if is_negated or name_key(answer) in _NO_LABEL else None

    def _label(self, answer: str) -> int | None:
        position = self._labels.find(answer)
        return self._labels.find(target_name(folded(undressed(answer)))) if position is None else position

    def _payload(self, cell: str, target: str) -> str:
        """The answer itself, out of a block of code, a JSON field or a line such as "Label: water"."""
        answer = unguarded(cell).strip()
        if len(answer) > _LONGEST_ANSWER:
            return ""
        fenced = _FENCE.fullmatch(answer)
        if fenced:
            answer = fenced[1].strip()
        fields = {name_key(name): value for name, value in _json_fields(answer).items()}
        if target and name_key(target) in fields:
            return as_text(fields[name_key(target)])
        answers = [value for key, value in fields.items() if self._names_the_answer(key)]
        if len(answers) == 1:
            return as_text(answers[0])
        prefix, _, rest = answer.partition(":")
        key = name_key(undressed(prefix))
        if rest and not fields and (self._names_the_answer(key) or (target and key == name_key(target))):
            return rest.lstrip("*_").strip()
        return answer

    def _names_the_answer(self, key: str) -> bool:
        return key in self._answer_keys and self._labels.find(key) is None

    def _items(self, answer: str) -> list[str]:
        return [answer] if is_nested(answer) else items(answer, ";")

    def _flags(self, answer: str, separators: tuple[str, ...]) -> dict[int, int] | None:
        """The labels that a list or one of its items names, by position. None if any item is unknown."""
        meaning = self._meaning(answer)
        bare = undressed(meaning)
        position = self._label(meaning)
        if position is not None:
            return {position: 1}
        is_whole_answer = separators == _SEPARATORS
        if name_key(bare) in _NO_LABEL and (is_whole_answer or meaning != answer):
            return {}
        pair = _PAIR.fullmatch(bare)
        if pair:
            position = self._label(self._meaning(pair[1]))
            flag = yes_no(undressed(pair[2]))
            if position is not None and flag is not None:
                return {position: flag}
        if not separators or not bare:
            return None

        if is_whole_answer and is_bracketed(bare):
            pieces = self._items(bare)
            if len(pieces) == 1 and name_key(pieces[0]) in _NO_LABEL:
                return {}
        else:
            pieces = split(answer, separators[0])
        flags: dict[int, int] = {}
        for piece in filter(undressed, pieces):
            named = self._flags(piece.strip().removeprefix("and "), separators[1:])
            if named is None:
                return None
            flags |= named
        return flags


def _json_fields(answer: str) -> dict[str, object]:
    """The fields of a JSON object. Any other answer has none."""
    if not answer.startswith("{"):
        return {}
    try:
        return json.loads(answer)
    except (ValueError, RecursionError):
        return {}
