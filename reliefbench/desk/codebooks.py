"""A desk's labels. Each has a key that never changes, so people's answers outlive edits of the codebook."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

from reliefbench.models.codebooks.entries import Code, group_members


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
    has_words : Whether a model can be made from them. A trained model's names and wording are fixed.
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
    def priorities(self) -> list[float]:
        return [label.priority for label in self.labels]

    @cached_property
    def by_key(self) -> dict[str, Label]:
        return {label.key: label for label in self.labels}

    @property
    def targets(self) -> list[str]:
        """The targets that the classes belong to. Yes/no labels have none."""
        return list(dict.fromkeys(label.target for label in self.labels if label.target))

    @property
    def groups(self) -> dict[str, list[int]]:
        return group_members(label.groups for label in self.labels)

    @property
    def by_priority(self) -> list[Label]:
        return sorted(self.labels, key=lambda label: -label.priority)

    def makes_the_same_model_as(self, other: "Codebook") -> bool:
        """Whether the two have the same labels, with the same names and wording."""
        ours = [(label.key, label.name, label.wording) for label in self.labels]
        return ours == [(label.key, label.name, label.wording) for label in other.labels]

    def scores_like(self, other: "Codebook") -> bool:
        """Whether the two give a message the same scores. Priorities decide between classes that both fit."""
        has_same_priorities = self.priorities == other.priorities
        priorities_count = self.has_words and bool(self.targets)
        return self.makes_the_same_model_as(other) and (has_same_priorities or not priorities_count)

    def reworded_since(self, earlier: "Codebook") -> list[Label]:
        """The labels that are new, or whose wording has changed."""
        wordings = {label.key: label.wording for label in earlier.labels}
        return [label for label in self.labels if label.wording != wordings.get(label.key)]
