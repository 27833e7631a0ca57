"""A desk's labels. Each has a key that never changes, so people's answers outlive edits of the codebook."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from reliefbench.errors import ReliefbenchError
from reliefbench.models.codebooks.entries import Code
from reliefbench.tables.cells import name_key, tidy


@dataclass(frozen=True)
class Label:
    """A yes/no label or, if it has a `target`, one of the classes of which a message has one."""

    key: str
    name: str
    target: str = ""
    description: str = ""
    words: tuple[str, ...] = ()
    priority: float = 0
    examples: tuple[str, ...] = ()
    counter_examples: tuple[str, ...] = ()
    sensitive: bool = False
    groups: tuple[str, ...] = ()

    @classmethod
    def of(cls, code: Code, target: str = "") -> Self:
        """The label of a codebook's entry. Its name is its key."""
        fields = asdict(code)
        name = fields.pop("label")
        fields["description"] = " ".join(code.description.split())  # as the page's form will send it back
        return cls(name, name, target, **fields)

    def code(self) -> Code:
        fields = {name: value for name, value in vars(self).items() if name not in ("key", "name", "target")}
        return Code(self.name, **fields)

    @property
    def wording(self) -> tuple[object, ...]:
        """What a model finds the label's messages by."""
        return self.description, self.words, self.examples, self.counter_examples


@dataclass(frozen=True)
class Codebook:
    """The labels at one time.

    Attributes
    ----------
    labels : In the order in which they are shown.
    has_words : Whether a model can be made from them. Of a trained model only the priorities can be edited.
    """

    labels: tuple[Label, ...]
    has_words: bool

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        labels = []
        for fields in value["labels"]:
            lists = {name: tuple(items) for name, items in fields.items() if isinstance(items, list)}
            labels.append(Label(**fields | lists))
        return cls(tuple(labels), value["has_words"])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def keys(self) -> list[str]:
        return [label.key for label in self.labels]

    @property
    def targets(self) -> list[str]:
        """The targets that the classes belong to. Yes/no labels have none."""
        return list(dict.fromkeys(label.target for label in self.labels if label.target))

    @property
    def by_priority(self) -> list[Label]:
        return sorted(self.labels, key=lambda label: -label.priority)

    def makes_the_same_model_as(self, other: "Codebook") -> bool:
        """Whether the two have the same labels, with the same names and wording."""
        ours = [(label.key, label.name, label.wording) for label in self.labels]
        return ours == [(label.key, label.name, label.wording) for label in other.labels]

    def scores_like(self, other: "Codebook") -> bool:
        """Whether the two give a message the same scores. Priorities decide between classes that both fit."""
        has_same_priorities = [label.priority for label in self.labels] == [
            label.priority for label in other.labels
        ]
        priorities_count = self.has_words and bool(self.targets)
        return self.makes_the_same_model_as(other) and (has_same_priorities or not priorities_count)

    def reworded_since(self, earlier: "Codebook") -> list[Label]:
        """The labels that are new, or whose wording has changed."""
        wordings = {label.key: label.wording for label in earlier.labels}
        return [label for label in self.labels if label.wording != wordings.get(label.key)]

    def edited(self, labels: Sequence[Label], earlier: Iterable[Label]) -> Self:
        """The codebook with these labels, of which the new ones have no key yet.

        A new label that has the name of a removed one, among the `earlier` labels, gets its answers back.
        """
        kept_keys = [label.key for label in labels if label.key]
        if len(set(kept_keys)) < len(kept_keys) or not set(kept_keys) <= set(self.keys):
            raise ReliefbenchError("These are not this desk's labels. Load the page again.")
        if not self.has_words:
            priorities = {label.key: label.priority for label in labels}
            updated = [replace(old, priority=priorities.get(old.key, old.priority)) for old in self.labels]
            return replace(self, labels=tuple(updated))

        if not labels:
            raise ReliefbenchError("The codebook needs at least one label. Add one.")
        earlier = list(earlier)
        used_keys = {label.key for label in earlier}
        removed = {name_key(label.name): label.key for label in earlier if label.key not in kept_keys}
        updated = []
        for label in labels:
            key = label.key or removed.get(name_key(label.name)) or _unused_key(label.name, used_keys)
            used_keys.add(key)
            updated.append(replace(label, key=key, name=tidy(label.name), target=self.labels[0].target))
        return replace(self, labels=tuple(updated))


def _unused_key(name: str, used_keys: set[str]) -> str:
    key = tidy(name)
    while key in used_keys:
        key += "+"
    return key
