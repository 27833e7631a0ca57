"""A desk's labels. Each has a key that never changes, so people's answers outlive edits of the codebook."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from reliefbench.errors import ReliefbenchError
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
        labels = [Label(**label | {"words": tuple(label["words"])}) for label in value["labels"]]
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
        """Whether the two differ in nothing but priorities."""
        ours = [replace(label, priority=0) for label in self.labels]
        return ours == [replace(label, priority=0) for label in other.labels]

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
