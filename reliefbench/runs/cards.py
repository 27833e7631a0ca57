"""Saving a run's model, with the card that lets its file stand alone."""

import numpy as np
import pandas as pd

from reliefbench.config.params import Params
from reliefbench.config.runs import Run
from reliefbench.duplicates import digests
from reliefbench.metrics import score
from reliefbench.models.card import Card, HeldOut, majority_score
from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.familiarity import familiarity_floor
from reliefbench.models.model_file import save_model
from reliefbench.runs.result import Result
from reliefbench.store import paths
from reliefbench.studies import MAIN, Experiment

_SCORES_KEPT = 400_000
_VALIDATION = "the validation set"
_FOLDS = "the held-out folds"
_TEST = "the test set"


def save_run(params: Params, run: Run, model: Classifier, experiment: Experiment, result: Result) -> None:
    """Give a run's fitted model its card, and write it under models/."""
    sources = params.sources_of(params.studies[run.study].dataset)
    source_columns = [source.columns for source in sources if source.columns]
    task = experiment.task
    train = experiment.rows(MAIN, "train")
    positives = task.indicators(experiment.codes[train]).sum(axis=0).tolist()
    splits = _scored_splits(experiment)
    last_split = list(splits.values())[-1]
    model.card_ = Card(
        name=f"{run.model}, trained on {run.study}",
        data=[source.model_dump(include={"about", "licence", "citation", "synthetic"}) for source in sources],
        input_columns=[str(columns.text or columns.image) for columns in source_columns],
        label_columns=[label for columns in source_columns for label in columns.labels or ()],
        examples=len(train),
        positives=dict(zip(task.columns, positives, strict=True)),
        metric=experiment.metric,
        score_sentences=[_score_sentence(experiment, result, name, rows) for name, rows in splits.items()],
        score=_score(experiment, result, last_split),
        majority_score=majority_score(task, experiment.codes[last_split["row"]], experiment.metric),
        familiarity_floor=_familiarity_floor(model, experiment),
        held_out=_held_out(experiment, result, splits),
        seen=np.unique(digests(experiment.inputs[train] if task.input == "text" else [])),
    )
    save_model(model, paths.model(run.study, run.model))


def _scored_splits(experiment: Experiment) -> dict[str, pd.DataFrame]:
    """The rows of `experiment.scored` in each split that the study has."""
    scored = experiment.scored
    main = scored[scored["partition"] == MAIN]
    tests = scored[scored["part"] == "test"]
    section_of_folds = "cv" if len(experiment.rows(MAIN, "test")) else "test"
    splits = {
        _VALIDATION: main[main["part"] == "validation"],
        _FOLDS: tests[tests["section"] == section_of_folds],
        _TEST: main[main["part"] == "test"],
    }
    return {name: rows for name, rows in splits.items() if len(rows)}


def _score(experiment: Experiment, result: Result, rows: pd.DataFrame) -> float:
    return score(experiment.task, experiment.codes[rows["row"]], result.codes[rows.index], experiment.metric)


def _score_sentence(experiment: Experiment, result: Result, name: str, rows: pd.DataFrame) -> str:
    details = f"{len(rows):,} examples"
    if name == _FOLDS:
        details += ", pooled"
    if name == _VALIDATION and result.chose_on_validation:
        details += ", on which it made choices"
    return f"{experiment.metric} {_score(experiment, result, rows):.3f} on {name} ({details})"


def _familiarity_floor(model: Classifier, experiment: Experiment) -> float | None:
    """It is measured on texts that the saved model has not learnt from, and decides no label."""
    for part in ("validation", "test"):
        rows = experiment.rows(MAIN, part)
        if len(rows):
            return familiarity_floor(model, experiment.inputs[rows])
    # The model has learnt from every row, so one fold is compared with the others.
    for partition in experiment.partitions:
        rows = experiment.rows(partition, "test")
        if len(rows):
            others = experiment.inputs[experiment.rows(partition, "train")]
            return familiarity_floor(model, experiment.inputs[rows], learnt_from=others)
    return None


def _held_out(experiment: Experiment, result: Result, splits: dict[str, pd.DataFrame]) -> list[HeldOut]:
    """The scores from which cut-offs may be set. Those of a fixed test set are never among them."""
    name = _VALIDATION if _VALIDATION in splits else _FOLDS
    if name not in splits or result.scores is None:
        return []
    most_rows = max(1000, _SCORES_KEPT // len(experiment.task.columns))
    kept = splits[name].sample(min(most_rows, len(splits[name])), random_state=42)
    events = None
    if experiment.events is not None and experiment.holds_out_events:
        events = pd.factorize(experiment.events[kept["row"]])[0].astype(np.int32)
    about = f"{name} of the training data"
    return [HeldOut(about, experiment.codes[kept["row"]], result.scores[kept.index], events)]
