"""What a study predicts, and how its labels turn into arrays and back.

Inside the library labels are *codes*: an integer array with a column per target. A yes/no
target holds 0 or 1, a multiclass target the position of its class, and either holds UNLABELLED
where the example has no label for it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # reading params.yaml imports this module, and should not wait for pandas
    import pandas as pd

UNLABELLED = -1
# The metrics that can be the main one for each kind of task. The first is the default.
HEADLINES = {
    "binary": ["f1"],
    "multilabel": ["micro_f1", "weighted_f1", "macro_f1"],
    "multiclass": ["weighted_f1", "macro_f1"],
}


@dataclass(frozen=True)
class Task:
    """What a model predicts.

    Parameters
    ----------
    kind : `binary` for one yes/no label, `multilabel` for several, or `multiclass`.
    targets : the names of the yes/no labels, or of the columns of classes.
    classes : each multiclass target's classes, in the order of their codes.
    input : `text` or `image`.

    Examples
    --------
    >>> task = Task("multiclass", ["need"], {"need": ["food", "water"]})
    >>> task.columns
    ['need:food', 'need:water']
    >>> task.decide(np.array([[0.2, 0.8]]), threshold=0.5).tolist()
    [[1]]
    """

    kind: str
    targets: list[str]
    classes: dict[str, list[str]] = field(default_factory=dict)
    input: str = "text"

    @property
    def multiclass(self) -> bool:
        return self.kind == "multiclass"

    @property
    def columns(self) -> list[str]:
        """The names of the scores: one per yes/no label, or one per class of each target."""
        if not self.multiclass:
            return self.targets
        return [f"{target}:{name}" for target in self.targets for name in self.classes[target]]

    @property
    def sizes(self) -> list[int]:
        """The number of classes of each target."""
        return [len(self.classes[target]) if self.multiclass else 2 for target in self.targets]

    def spans(self) -> Iterator[slice]:
        """Where each target's scores lie among `columns`."""
        start = 0
        for size in self.sizes:
            width = size if self.multiclass else 1
            yield slice(start, start + width)
            start += width

    def encode(self, labels: pd.DataFrame) -> np.ndarray:
        """The codes of a table with a column per target."""
        import pandas as pd

        if not self.multiclass:
            return labels[self.targets].fillna(UNLABELLED).to_numpy(np.int16)
        codes = [pd.Index(self.classes[target]).get_indexer(labels[target]) for target in self.targets]
        return np.column_stack(codes).astype(np.int16)

    def decode(self, codes: np.ndarray) -> pd.DataFrame:
        """Predicted codes as a table with a column per target: 0 and 1, or the classes' names.

        A cell is empty where its code is UNLABELLED.
        """
        import pandas as pd

        if not self.multiclass:
            flags = pd.DataFrame(codes.astype(np.int8), columns=self.targets)
            is_missing = codes == UNLABELLED
            return flags.astype("Int8").mask(is_missing) if is_missing.any() else flags
        columns = {}
        for position, target in enumerate(self.targets):
            class_names = np.array([*self.classes[target], None], dtype=object)  # UNLABELLED picks the last
            columns[target] = class_names[codes[:, position]]
        return pd.DataFrame(columns, dtype="str")

    def indicators(self, codes: np.ndarray) -> np.ndarray:
        """A boolean column for each of `columns`: whether the example has that label or class."""
        if not self.multiclass:
            return codes == 1
        return np.hstack([codes[:, [i]] == np.arange(size) for i, size in enumerate(self.sizes)])

    def labelled(self, codes: np.ndarray) -> np.ndarray:
        """A boolean column for each of `columns`: whether the example is labelled for its target."""
        return np.repeat(codes != UNLABELLED, self.sizes if self.multiclass else 1, axis=1)

    def as_shares(self, scores: np.ndarray) -> np.ndarray:
        """Each class's probability against the rest, scaled so that a target's classes sum to one."""
        if not self.multiclass:
            return scores
        shares = [scores[:, span] / scores[:, span].sum(axis=1, keepdims=True) for span in self.spans()]
        return np.hstack(shares)

    def decide(self, scores: np.ndarray, threshold: float | np.ndarray) -> np.ndarray:
        """Codes from scores: the best class of each target, or yes above the threshold."""
        if not self.multiclass:
            return (scores > threshold).astype(np.int16)
        return np.column_stack([scores[:, span].argmax(axis=1) for span in self.spans()]).astype(np.int16)
