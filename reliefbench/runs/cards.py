"""Saving a run's model, with the card that lets its file stand alone."""

import numpy as np
import pandas as pd

from reliefbench.config.params import Params
from reliefbench.config.runs import Run
from reliefbench.metrics import score
from reliefbench.models.card import Card, HeldOut, digests
from reliefbench.models.classifier import Classifier
from reliefbench.models.model_file import save_model
from reliefbench.runs.result import Result
from reliefbench.store import paths
from reliefbench.studies import MAIN, Experiment

_SCORES_KEPT = 400_000
_FOLDS = "the held-out folds, pooled"


def save_run(params: Params, run: Run, model: Classifier, experiment: Experiment, result: Result) -> None:
    sources = params.sources_of(params.studies[run.study].dataset)
    columns = [source.columns for source in sources if source.columns]
    task, train, parts = experiment.task, experiment.rows(MAIN, "train"), _scored_parts(experiment)
    positives = task.indicators(experiment.codes[train]).sum(axis=0).tolist()
    model.card_ = Card(
        name=f"{run.model}, trained on {run.study}",
        data=[source.model_dump(include={"about", "licence", "citation", "synthetic"}) for source in sources],
        input_columns=[str(one.text or one.image) for one in columns],
        label_columns=[label for one in columns for label in one.labels or ()],
        examples=len(train),
        positives=dict(zip(task.columns, positives, strict=True)),
        metric=experiment.metric,
        figures=[_figure(experiment, result, *part) for part in parts.items()],
        held_out=_held_out(experiment, result, parts),
        seen=np.unique(digests(experiment.inputs[train] if task.input == "text" else [])),
    )
    save_model(model, paths.model(run.study, run.model))


def _scored_parts(experiment: Experiment) -> dict[str, pd.DataFrame]:
    scored = experiment.scored
    main, tests = scored[scored["partition"] == MAIN], scored[scored["part"] == "test"]
    in_folds = tests["section"] == ("cv" if len(experiment.rows(MAIN, "test")) else "test")
    parts = {
        "the validation part": main[main["part"] == "validation"],
        _FOLDS: tests[in_folds],
        "the test part": main[main["part"] == "test"],
    }
    return {name: rows for name, rows in parts.items() if len(rows)}


def _figure(experiment: Experiment, result: Result, name: str, rows: pd.DataFrame) -> str:
    figure = score(
        experiment.task, experiment.codes[rows["row"]], result.codes[rows.index], experiment.metric
    )
    flattered = "validation" in name and result.chose_on_validation
    return (
        f"{experiment.metric} {figure:.3f} on {name} ({len(rows):,} examples"
        f"{', on which it made choices' * flattered})"
    )


def _held_out(experiment: Experiment, result: Result, parts: dict[str, pd.DataFrame]) -> list[HeldOut]:
    """The scores from which cut-offs may be set. Those of a fixed test part are never among them."""
    most = max(1000, _SCORES_KEPT // len(experiment.task.columns))
    for name, rows in parts.items():
        if name != "the test part" and result.scores is not None:
            kept = rows.sample(min(most, len(rows)), random_state=42)
            about = f"{name.removesuffix(', pooled')} of the training data"
            return [HeldOut(about, experiment.codes[kept["row"]], result.scores[kept.index])]
    return []
