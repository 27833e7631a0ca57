"""Adapting a model to new labels, with an estimate of what that did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from reliefbench.errors import log
from reliefbench.models.adapted import Adapted
from reliefbench.models.card import HeldOut, card_of, digests
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.model_file import checksum, save_model
from reliefbench.store.files import sha256
from reliefbench.tables.sources import Source
from reliefbench.triage.estimates import Estimate, estimate
from reliefbench.triage.inbox import ModelOrPath, opened, require_text
from reliefbench.triage.outputs import require_place_for_model
from reliefbench.triage.sheets import read_sheets

_FOLDS = 5


@dataclass(frozen=True)
class Adaptation:
    """A new model, and what its random rows say of it."""

    model: Adapted
    estimate: Estimate


class Remembering(Classifier):
    """A model that has labelled these texts once, for the many fits that ask about some of them."""

    def __init__(self, model: Classifier, texts: np.ndarray) -> None:
        self.model, self._rows = model, {text: row for row, text in enumerate(texts)}
        self.task_, self.notes_, self.probabilities_ = model.task_, model.notes_, model.probabilities_
        self.card_, self._answers = model.card_, model.label(texts)

    def label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        rows = [self._rows[text] for text in inputs]
        return self._answers[0][rows], self._answers[1][rows]


def adapt(
    model: ModelOrPath,
    sheets: str | Path | Sequence[str | Path],
    output: str | Path | None = None,
    *,
    column: str | Sequence[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    empty_labels: Literal["skip", "none"] | None = None,
    force: bool = False,
    trust: Sequence[str] = (),
) -> Adaptation:
    """Correct a model with the labels on some sheets, and save it as `output` if that is named.

    `empty_labels` says whether an empty yes/no cell is not labelled, or a no. Without it the sheet decides.
    """
    parent = opened(model, trust)
    require_text(parent, "adapt")
    files = [Path(one) for one in ([sheets] if isinstance(sheets, str | Path) else sheets)]
    if output:
        require_place_for_model(
            Path(output), files if isinstance(model, Classifier) else [Path(model), *files], force
        )
    training_data, at_random = read_sheets(
        parent, [Source(file, encoding, sheet) for file in files], column, empty_labels
    )
    done = adapt_to(Remembering(parent, training_data.inputs), training_data, at_random)
    origin = {
        "parent": checksum(model) if isinstance(model, Classifier) else sha256(Path(model)),
        "sheets": sorted(set(map(sha256, files))),
        "labels": len(training_data.codes),
    }
    card = card_of(done.model)
    done.model.parent, done.model.card_ = parent, replace(card, adaptations=[*card.adaptations, origin])
    if output:
        save_model(done.model, output)
    log.info(
        "Learnt from %s labelled rows%s.",
        f"{len(training_data.codes):,}",
        f", and wrote {output}" * bool(output),
    )
    return done


def adapt_to(parent: Classifier, training_data: TrainingData, at_random: np.ndarray) -> Adaptation:
    """`at_random` marks the training data's rows that were drawn at random."""
    task, old, keys = training_data.task, card_of(parent), digests(training_data.inputs)
    model = Adapted(parent).learn(training_data)
    # Whatever the folds, a row that the old model has learnt from is not held out.
    fresh = ~np.isin(keys, old.seen) & (len(keys) > 1)
    codes, scores = _cross_fitted(parent, training_data) if fresh.any() else model.label(training_data.inputs)
    rows = fresh & at_random
    found = estimate(training_data.rows(rows), parent.label(training_data.inputs[rows])[0], codes[rows])
    figures = [f"before adapting: {figure.removeprefix('before adapting: ')}" for figure in old.figures]
    if found.after:
        figures.append(f"{training_data.metric} {found.after} on {found.rows:,} random rows of the sheets")
    added = task.indicators(training_data.codes).sum(axis=0).tolist()
    own = [HeldOut("the sheets", training_data.codes[fresh], scores[fresh])] if fresh.any() else []
    model.card_ = replace(
        old,
        examples=old.examples + len(keys),
        positives={name: old.positives.get(name, 0) + n for name, n in zip(task.columns, added, strict=True)},
        metric=training_data.metric,
        figures=figures,
        held_out=own + [replace(one, scores=model.carried_over(one.scores)) for one in old.held_out],
        seen=np.union1d(old.seen, keys),
    )
    return Adaptation(model, found)


def _cross_fitted(parent: Classifier, training_data: TrainingData) -> tuple[np.ndarray, np.ndarray]:
    """Each row's labels and scores from a correction that was fitted without it."""
    codes, scores = (
        np.empty_like(training_data.codes),
        np.empty((len(training_data.codes), len(training_data.task.columns))),
    )
    fold_of = np.arange(len(codes)) % _FOLDS
    for fold in np.unique(fold_of):
        held = fold_of == fold
        model = Adapted(parent).learn(training_data.rows(np.flatnonzero(~held)))
        codes[held], scores[held] = model.label(training_data.inputs[held])
    return codes, scores
