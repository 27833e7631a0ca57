"""What a person can do to the codebook. Each edit is merged with those that others have saved meanwhile."""

from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from reliefbench.desk.codebooks import Codebook, Label
from reliefbench.desk.edits import Submission
from reliefbench.desk.history import History
from reliefbench.errors import ReliefbenchError
from reliefbench.models.codebooks.entries import split_lines
from reliefbench.models.codebooks.stems import split_words
from reliefbench.tables.cells import name_key, tidy

_LISTS = ("words", "examples", "counter_examples")
_WORDING = ("name", "description", *_LISTS)
_FIELDS = (*_WORDING, "priority", "sensitive", "groups")
_NOT_OURS = "These are not this desk's labels. Load the page again."


class _EditedLabel(BaseModel):
    """A new label has no key. A field that is left out stays as it is."""

    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)
    key: str = ""
    name: str = Field("", max_length=200)
    description: str = Field("", max_length=1_000)
    words: str = Field("", max_length=100_000)
    examples: str = Field("", max_length=100_000)
    counter_examples: str = Field("", max_length=100_000)
    priority: float = Field(0, ge=-1_000, le=1_000)
    sensitive: bool = False
    groups: str = Field("", max_length=1_000)

    def changed_fields(self) -> dict[str, Any]:
        fields = self.model_dump() | {
            "name": tidy(self.name),
            "words": tuple(split_words(self.words)),
            "examples": tuple(split_lines(self.examples)),
            "counter_examples": tuple(split_lines(self.counter_examples)),
            "groups": tuple(filter(None, map(tidy, self.groups.split(" / ")))),
        }
        return {name: fields[name] for name in self.model_fields_set - {"key"}}


class CodebookEdit(Submission):
    """All the labels that a person wants, or else the edit to `undo`.

    `loaded` is what `seen` was when the page was loaded. Where someone else has changed the same thing since,
    the person is shown that first. Their own edit then holds, unless they say `keep_theirs`.
    """

    labels: list[_EditedLabel] = Field([])
    undo: int | None = Field(None, ge=2)
    loaded: int | None = Field(None, ge=1)
    keep_theirs: bool = False


class Difference(NamedTuple):
    """Two values of one of a label's fields. The field "label" says whether it is in the codebook at all."""

    label: str
    field: str
    first: Any
    second: Any


class CodebookConflict(ReliefbenchError):
    """Someone else has changed the same things, by the change `seen`. Each clash has their value first."""

    def __init__(self, clashes: list[Difference], seen: int) -> None:
        super().__init__("Someone else has changed the same labels since you loaded the codebook.")
        self.clashes = clashes
        self.seen = seen


def checked_codebook(edit: CodebookEdit, history: History) -> Codebook:
    """The current codebook with a person's edit, if that may be made."""
    if edit.undo is None:
        base = codebook_at(history, edit.loaded or edit.seen)
        mine = _wanted_labels(edit, base, history)
    else:
        base = codebook_at(history, edit.undo)
        mine = codebook_at(history, edit.undo - 1).by_key

    labels = []
    clashes = []
    theirs = history.codebook.by_key
    for key in dict.fromkeys([*(label.key for label in history.every_label), *mine]):
        label, its_clashes = _merged(base.by_key.get(key), theirs.get(key), mine.get(key), edit.keep_theirs)
        labels += [label] if label else []
        clashes += its_clashes
    if clashes and history.codebook_change.id > edit.seen and not edit.keep_theirs:
        raise CodebookConflict(clashes, history.codebook_change.id)
    if not labels:
        raise ReliefbenchError("The codebook needs at least one label. Add one.")
    return replace(history.codebook, labels=tuple(labels))


def codebook_at(history: History, change: int) -> Codebook:
    """The version that held once the change with this id was made."""
    edits = sum(each.kind == "codebook" for each in history.changes[1:change])
    return history.codebooks[edits]


def differences(before: Codebook, after: Codebook) -> list[Difference]:
    """What an edit changed. Of a list, the values are the items that went and those that came."""
    found = []
    for key, label in (before.by_key | after.by_key).items():
        if key not in before.by_key or key not in after.by_key:
            found.append(Difference(label.name, "label", key in before.by_key, key in after.by_key))
            continue
        for field in _FIELDS:
            old, new = getattr(before.by_key[key], field), getattr(label, field)
            if field in _LISTS:
                old, new = _without(old, new), _without(new, old)
            if old != new:
                found.append(Difference(label.name, field, old, new))
    return found


def _wanted_labels(edit: CodebookEdit, base: Codebook, history: History) -> dict[str, Label]:
    known = {label.key: label for label in history.every_label} | base.by_key
    keys = [label.key for label in edit.labels if label.key]
    if len(set(keys)) < len(keys) or not set(keys) <= set(known):
        raise ReliefbenchError(_NOT_OURS)
    # A new label with the name of a removed one is that label, with its words and people's answers.
    spare_keys = {name_key(label.name): key for key, label in known.items() if key not in keys}
    wanted: dict[str, Label] = {}
    for label in edit.labels:
        fields = label.changed_fields()
        key = (
            label.key
            or spare_keys.pop(name_key(label.name), "")
            or _unused_key(label.name, {*known, *wanted})
        )
        if not base.has_words:
            fields = {name: value for name, value in fields.items() if name not in _WORDING}
        new_label = Label(key, "", base.labels[0].target, priority=1)
        wanted[key] = replace(known.get(key, new_label), **fields)
    if not base.has_words and wanted.keys() != base.by_key.keys():
        raise ReliefbenchError(_NOT_OURS)
    return wanted


def _merged(
    base: Label | None, theirs: Label | None, mine: Label | None, keep_theirs: bool
) -> tuple[Label | None, list[Difference]]:
    """A label with both people's changes, and where those clash. None is a label that is not there."""
    if mine in (base, theirs):
        return theirs, []
    if theirs == base:
        return mine, []
    if theirs is None or mine is None:
        name = next(label.name for label in (theirs, mine) if label)
        return theirs if keep_theirs else mine, [Difference(name, "label", bool(theirs), bool(mine))]

    base = base or Label(theirs.key, theirs.name)  # both have added it
    fields: dict[str, Any] = {}
    clashes = []
    for field in _FIELDS:
        old, their_value, my_value = (getattr(label, field) for label in (base, theirs, mine))
        if field in _LISTS:
            kept = _without(their_value, _without(old, my_value))
            fields[field] = kept + _without(my_value, old + their_value)
        elif my_value not in (old, their_value):
            is_clash = their_value != old
            fields[field] = their_value if is_clash and keep_theirs else my_value
            if is_clash:
                clashes.append(Difference(theirs.name, field, their_value, my_value))
    return replace(theirs, **fields), clashes


def _without(items: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    unwanted = set(others)
    return tuple(item for item in items if item not in unwanted)


def _unused_key(name: str, used_keys: set[str]) -> str:
    key = tidy(name)
    while key in used_keys:
        key += "+"
    return key
