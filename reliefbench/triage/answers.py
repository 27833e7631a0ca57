"""The columns that a model adds to a batch of inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reliefbench.models.classifier import Classifier
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.cutoffs import CutOff, chosen_columns, cut_offs, flags
from reliefbench.triage.explanations import explanations
from reliefbench.triage.inbox import require_text

_CHECKED_FOR_TERMS = 300  # rows of a chunk, since the check counts their words again


@dataclass(frozen=True)
class Answers:
    """`flagged` and `priority` are about the chosen labels. `unknown` has an entry for some of the rows."""

    table: pd.DataFrame
    flagged: np.ndarray
    priority: np.ndarray
    unknown: np.ndarray


class Question:
    """What is asked of a model, ready to be put to one batch of inputs after another."""

    def __init__(self, model: Classifier, recall: float | None, explain: bool, labels: Sequence[str]) -> None:
        if explain:
            require_text(model, "--explain")
        self.model, self.recall, self.explain = model, recall, explain
        self.columns = chosen_columns(model.task_, [labels] if isinstance(labels, str) else labels)
        self.cuts: dict[int, CutOff] = {} if recall is None else cut_offs(model, recall, self.columns)

    def __call__(self, given: Iterable[str]) -> Answers:
        inputs, task = as_inputs(given), self.model.task_
        codes, scores = self.model.label(inputs)
        flagged = flags(task, codes, scores, self.cuts)
        tables = [
            task.decode(codes if task.multiclass else flagged).add_prefix("predicted_"),
            pd.DataFrame(scores, columns=task.columns).add_prefix("score_"),
        ]
        if task.multiclass and self.recall is not None:  # a message may pass the cut-offs of several classes
            passed = pd.DataFrame(flagged.astype(np.int8), columns=task.columns).iloc[:, self.columns]
            tables.append(passed.add_prefix("flagged_"))
        if self.explain:
            words = explanations(self.model, inputs, self._to_explain(codes, flagged))
            tables.append(pd.DataFrame({"explanation": words}, dtype="str"))
        some = inputs[:: len(inputs) // _CHECKED_FOR_TERMS + 1]
        unknown = self.model.unknown(some) if len(some) and task.input == "text" else None
        return Answers(
            pd.concat(tables, axis=1),
            flagged[:, self.columns],
            scores[:, self.columns].max(axis=1),
            np.empty(0, bool) if unknown is None else unknown,
        )

    def _to_explain(self, codes: np.ndarray, flagged: np.ndarray) -> np.ndarray:
        task = self.model.task_
        if task.kind == "binary":
            return np.where(flagged, 1, -1)
        chosen = np.isin(np.arange(len(task.columns)), self.columns)
        return ((task.indicators(codes) if task.multiclass and chosen.all() else flagged) & chosen).astype(
            int
        )
