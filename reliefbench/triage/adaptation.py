"""Adapting a model to new labels, with an estimate of what that did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.card import Card, HeldOut, card_of, majority_score
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.codebooks.adapted import Adapted
from reliefbench.models.codebooks.familiarity import familiarity_floor
from reliefbench.models.features.corpus import Corpus, as_strings
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.models.model_file import checksum, save_model
from reliefbench.store.files import sha256
from reliefbench.tables.outputs import require_replaceable, writing_output
from reliefbench.tables.sources import Source
from reliefbench.tasks import UNLABELLED, Task
from reliefbench.triage.background import background_for
from reliefbench.triage.cached_model import CachedModel
from reliefbench.triage.estimates import Estimate, estimate
from reliefbench.triage.harm import harm_on_new_rows, harm_on_old_data
from reliefbench.triage.inbox import ModelOrPath, opened
from reliefbench.triage.labelled_examples import AT_RANDOM, PICKED, LabelledExamples
from reliefbench.triage.photos import input_digests
from reliefbench.triage.sheets import read_sheets, sheet_files

_FOLDS = 5


@dataclass(frozen=True)
class Adaptation:
    """The result of `adapt`.

    Attributes
    ----------
    model : The adapted model.
    estimate : How good it is, and whether to use it or label more.
    """

    model: Adapted
    estimate: Estimate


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
    """Correct a model with newly labelled messages.

    Parameters
    ----------
    model : A fitted model, or the path of its file.
    sheets : One or more tables of messages and labels, such as those that `suggest` wrote, or folders.
    output : The .zip file in which to save the new model, if any.
    column : The column of messages, if it has an unusual name.
    encoding : The encoding of text files.
    sheet : The worksheet to read in a workbook.
    empty_labels : Whether an empty yes/no cell is not labelled (`skip`) or a no (`none`).
        By default the sheet decides.
    force : Replace the output even if reliefbench did not write it, or someone has changed it.
    trust : Types from outside scikit-learn that the model's file may hold.

    Returns
    -------
    The new model as `model`, and how good it is as `estimate`.

    Examples
    --------
    >>> model = reliefbench.start([reliefbench.Code("water", words="water")], words_only=True)
    >>> pd.DataFrame({"text": ["Nou bezwen dlo", "Mesi"], "water": ["yes", "no"]}).to_csv("labels.csv")
    >>> done = adapt(model, "labels.csv", "adapted.zip")
    >>> done.model.predict(["Nou bezwen dlo"])["water"].tolist(), done.estimate.advice
    ([1], 'label more')
    """
    parent = opened(model, trust)
    paths = [Path(sheets)] if isinstance(sheets, str | Path) else [Path(path) for path in sheets]
    files = sheet_files(paths)
    inputs = files if isinstance(model, Classifier) else [Path(model), *files]
    if output:
        if Path(output).suffix.lower() != ".zip":
            raise ReliefbenchError(f"{output}: the name of a model's file must end in .zip.")
        require_replaceable(Path(output), inputs=inputs, force=force)

    sources = [Source(path, encoding, sheet) for path in paths]
    examples = read_sheets(parent, sources, column, empty_labels)
    done = adapt_to(parent, examples)
    origin = {
        "parent": checksum(model) if isinstance(model, Classifier) else sha256(Path(model)),
        "sheets": sorted({sha256(file) for file in files}),
        "labels": len(examples),
    }
    card = card_of(done.model)
    done.model.card_ = replace(card, adaptations=[*card.adaptations, origin])

    summary = f"Learnt from {len(examples):,} labelled rows"
    if output:
        with writing_output(Path(output), inputs=inputs, force=force) as draft:
            save_model(done.model, draft)
        summary += f", and wrote {output}"
    log.info("%s.", summary)
    hand_picked_rows = examples.hand_picked().all(axis=1).sum()
    if hand_picked_rows:
        log.info(
            "%s of them may have been picked for their labels, as when only the urgent messages are "
            "labelled. They teach the model what such messages say, but not how common each label is. "
            "They teach most if their file also holds the inbox's other messages. "
            'If you labelled every row of a fair sample, write "%s" for those rows in a column %s.',
            f"{hand_picked_rows:,}",
            AT_RANDOM,
            PICKED,
        )
    if done.estimate.harm:
        log.warning("warning: %s", done.estimate.harm)
    return done


def adapt_to(parent: Classifier, examples: LabelledExamples, *, find_plateaus: bool = True) -> Adaptation:
    """Correct a model with labels that are in memory. It writes and logs nothing."""
    training_data = examples.training_data
    texts = training_data.inputs
    task = training_data.task
    hand_picked = examples.hand_picked()
    fits = Fits(parent, examples)
    model = fits.learn(np.arange(len(examples)))

    # Whatever the folds, a row that the old model has learnt from is not held out.
    digests = input_digests(parent, texts)
    test_data = examples.test_data()
    is_new = ~np.isin(digests, card_of(parent).seen) & (test_data.codes != UNLABELLED).any(axis=1)
    # Rows with one wording share a fold, and a single fold would leave nothing to learn from.
    folds = pd.factorize(digests)[0] % _FOLDS
    is_new &= folds.any()
    is_fair = is_new & ~hand_picked.all(axis=1)
    is_random = is_fair & (examples.picked_as == AT_RANDOM)
    before = _with_new_labels(task, fits.parent.label(texts)[0], 0)
    held_out = fits.cross_fit(folds, is_new)
    result = estimate(test_data.rows(is_random), before[is_random], held_out.codes[is_random])
    if find_plateaus and result.could_show_a_gain:
        halved = fits.cross_fit(folds, is_random, step=2)
        result = result.with_plateaus(test_data.rows(is_random), halved.codes[is_random])
    model.parent = parent
    if task.input == "text":
        model.remember(texts, training_data.codes)

    compared = is_random if result.after else is_new
    harm = harm_on_new_rows(test_data.rows(compared), before[compared], held_out.codes[compared])
    result = replace(result, harm=harm or harm_on_old_data(model, training_data), reworded=examples.reworded)

    card = _card_after_learning(model, training_data, digests)
    sheets = HeldOut("the sheets", test_data.codes[is_fair], held_out.scores[is_fair], from_inbox=True)
    is_picked = is_new & ~is_fair
    picked = HeldOut(
        "hand-picked rows", test_data.codes[is_picked], held_out.scores[is_picked], hand_picked=True
    )
    card = replace(card, held_out=[rows for rows in (sheets, *card.held_out, picked) if len(rows.codes)])
    if result.after:
        sentence = f"{result.metric} {result.after} on {result.rows:,} random rows of the sheets"
        card = replace(
            card,
            score_sentences=[*card.score_sentences, sentence],
            score=result.after.score,
            score_origin="sheets",
            majority_score=majority_score(model.task_, test_data.codes[is_random], result.metric),
            familiarity_floor=held_out.familiarity_floor,
        )
    model.card_ = card
    return Adaptation(model, result)


@dataclass(frozen=True)
class _CrossFit:
    """Each row's codes and scores from a correction that was fitted without it."""

    codes: np.ndarray
    scores: np.ndarray
    familiarity_floor: float | None


class Fits:
    """Corrections to one model from some of the examples. They share the work on each text."""

    def __init__(self, parent: Classifier, examples: LabelledExamples) -> None:
        data = examples.training_data
        hand_picked = examples.hand_picked()
        background = {}
        if data.task.input == "text" and hand_picked.all(axis=1).any():
            background = background_for(parent, data.inputs, examples.inbox)
        inputs = as_inputs([*data.inputs, *background])
        more_rows = [(0, len(background)), (0, 0)]
        self.parent = parent if isinstance(parent, CachedModel) else CachedModel(parent)
        self.parent.read_as(background)
        self._background_rows = np.arange(len(examples), len(inputs))
        self._hand_picked = np.pad(hand_picked, more_rows)
        self._data = replace(
            data,
            inputs=Corpus(inputs) if data.task.input == "text" else inputs,
            codes=np.pad(data.codes, more_rows, constant_values=UNLABELLED),
        )

    def learn(self, rows: np.ndarray) -> Adapted:
        rows = np.append(rows, self._background_rows)
        return Adapted(self.parent).learn(self._data.rows(rows), hand_picked=self._hand_picked[rows])

    def cross_fit(self, folds: np.ndarray, wanted: np.ndarray, step: int = 1) -> _CrossFit:
        """Only the `wanted` rows are scored, and with a `step` of 2 only every second row is learnt from.

        The familiarity is that of the first fold, which is enough.
        """
        task = self._data.task
        codes = np.zeros((len(folds), len(task.targets)), np.int16)
        scores = np.zeros((len(folds), len(task.columns)))
        floor = None
        for fold in np.unique(folds[wanted]):
            held_out = np.flatnonzero((folds == fold) & wanted)
            model = self.learn(np.flatnonzero(folds != fold)[::step])
            inputs = self._data.inputs[held_out]
            codes[held_out], scores[held_out] = model.label(inputs)
            if floor is None:
                floor = familiarity_floor(model, as_strings(inputs))
        return _CrossFit(codes, scores, floor)


def _with_new_labels(task: Task, old_codes: np.ndarray, code: int) -> np.ndarray:
    """The old model's codes, with this code for each yes/no label that the sheets brought."""
    new_labels = len(task.targets) - old_codes.shape[1]
    return np.pad(old_codes, [(0, 0), (0, new_labels)], constant_values=code)


def _card_after_learning(model: Adapted, training_data: TrainingData, digests: np.ndarray) -> Card:
    """The parent's card with the new examples counted, and its held-out scores on the new model's scale."""
    old = card_of(model.parent)
    task = training_data.task
    new_positives = task.indicators(training_data.codes).sum(axis=0).tolist()
    prefix = "before adapting: "
    return replace(
        old,
        examples=old.examples + len(training_data.codes),
        positives={
            name: old.positives.get(name, 0) + count
            for name, count in zip(task.columns, new_positives, strict=True)
        },
        metric=training_data.metric,
        score_sentences=[prefix + sentence.removeprefix(prefix) for sentence in old.score_sentences],
        held_out=[
            replace(
                rows,
                codes=_with_new_labels(task, rows.codes, UNLABELLED),
                scores=model.carried_over(rows.scores),
            )
            for rows in old.held_out
        ],
        seen=np.union1d(old.seen, digests),
    )
