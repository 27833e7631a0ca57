"""`evaluate` and `compare`: a model's scores on a study, and the paired test of two of them."""

from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier

from reliefbench import parallel
from reliefbench.api.estimators import Wrapped
from reliefbench.api.studies import LoadedStudy, load_study
from reliefbench.config.params import validated
from reliefbench.config.runs import External
from reliefbench.config.studies import Protocol
from reliefbench.errors import ReliefbenchError
from reliefbench.evaluation.metric_files import metric_file
from reliefbench.evaluation.paired_tests import Difference, compare_results
from reliefbench.evaluation.slices import Slices
from reliefbench.evaluation.stored_scores import MetricFile, read_scores
from reliefbench.models.classifier import Classifier
from reliefbench.models.model import Model
from reliefbench.pipeline.freshness import stale_runs
from reliefbench.report.formats import Table, as_markdown, as_plain
from reliefbench.report.published import marks_table, published_table
from reliefbench.report.score_tables import ranking_table
from reliefbench.report.scores import Scores
from reliefbench.runs.external import read_external
from reliefbench.runs.partition_fits import run_model
from reliefbench.runs.result import Result
from reliefbench.runs.run_files import result_tables
from reliefbench.runs.seeds import over_seeds, reseeded_estimator
from reliefbench.store import paths

Predictions: TypeAlias = pd.DataFrame | pd.Series | np.ndarray | Sequence[Any] | Path | str


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found. It prints as a table, beside the study's baselines and published scores.

    Attributes
    ----------
    name : The model's name in that table.
    metrics : All that the pipeline would store, as in `metrics["test"]["f1"]` and `["test"]["f1_low"]`.
    predictions : A row for each scored example, with its `id`, `partition`, `part` and predicted labels.
    model : The model that was fitted on the partition `main`. It is None for ready predictions.
    """

    name: str
    study: LoadedStudy
    metrics: MetricFile
    predictions: pd.DataFrame
    model: Classifier | None
    result: Result

    def __repr__(self) -> str:
        return "\n".join(map(as_plain, self._tables()))

    def _repr_markdown_(self) -> str:
        return "\n".join(map(as_markdown, self._tables()))

    def _tables(self) -> list[Table]:
        baselines = _baselines(self.study)
        # No run's name holds a space, so this one takes no baseline's place.
        runs = baselines.summary["runs"] | {f"{self.name} (yours)": {"metrics": self.metrics}}
        # The stored tests are against the best baseline, which may be the best no longer.
        together = replace(
            baselines, summary={"runs": {name: {"metrics": run["metrics"]} for name, run in runs.items()}}
        )
        tables = [ranking_table(together), published_table([baselines]), marks_table(together)]
        return [table for table in tables if table.rows]


def evaluate(
    model: BaseEstimator | Predictions,
    study: str | LoadedStudy,
    *,
    name: str = "",
    seeds: int | list[int] | None = None,
    **reading: Any,
) -> Evaluation:
    """Score a model on a study, as the pipeline's stages would.

    Parameters
    ----------
    model : A scikit-learn classifier of texts, or a `Classifier`. A copy of it is fitted on each partition.
        Or ready predictions: an answer for each row of the study's `test`, in its order, or a table or a
        file with the column `id`.
    study : A study's name, or what `load_study` returned.
    name : What to call the model. By default that is its class.
    seeds : The number of seeds to fit it with, or a list of them. The scores are then their means.
    reading : For ready predictions, the keys of an entry under `externals`, such as `unanswered="wrong"`.

    Returns
    -------
    The scores as `metrics`, with the `predictions` and the fitted `model`.
    """
    if isinstance(study, str):
        study = load_study(study)
    if hasattr(model, "fit"):
        if reading:
            raise ReliefbenchError(
                f"evaluate takes no {min(reading)} with a model. That is for ready predictions."
            )
        fitted, result = _run(model, study, seeds)
        name = name or _name_of(model)
    else:
        if seeds is not None:
            raise ReliefbenchError("Ready predictions cannot be fitted again. Leave out `seeds`.")
        fitted, result = None, _read(model, study, reading)
        name = name or "predictions"
    experiment = study.experiment
    predictions, _, _ = result_tables(study.name, name, experiment, result, study.contracts)
    metrics = metric_file(experiment, result, slices=Slices(experiment, study.slices))
    return Evaluation(name, study, metrics, predictions, fitted, result)


def compare(
    first: Evaluation,
    second: Evaluation,
    metric: str | None = None,
    part: Literal["test", "validation"] = "test",
) -> Difference:
    """Test whether two results on one study differ by more than noise, as `reliefbench compare` does.

    Parameters
    ----------
    first, second : What `evaluate` returned.
    metric : The metric to test. By default it is the study's main one.
    part : The set to test on. Choose between models on `validation`.

    Returns
    -------
    Both scores, the `difference` of the second less the first with its 95% interval from `low` to `high`,
    the `p_value`, and the `verdict` on the second.
    """
    ours = first.study.experiment
    theirs = second.study.experiment
    if not (ours.examples.equals(theirs.examples) and ours.splits.equals(theirs.splits)):
        raise ReliefbenchError(
            f"These results, on {first.study.name} and {second.study.name}, are not of the same examples and "
            "splits. Evaluate both models on one study."
        )
    return compare_results(ours, first.result, second.result, metric, part)


def _run(
    estimator: BaseEstimator, study: LoadedStudy, seeds: int | list[int] | None
) -> tuple[Classifier, Result]:
    if isinstance(estimator, type) or not is_classifier(estimator):
        raise ReliefbenchError(
            f"Found {estimator}. Expected a classifier, as in make_pipeline(TfidfVectorizer(), LinearSVC())."
        )
    model = estimator if isinstance(estimator, Classifier) else Wrapped(estimator)
    inputs = study.corpus if getattr(model, "counts_terms", False) else study.experiment.inputs

    def fit(seeded: Classifier) -> tuple[Classifier, Result]:
        return run_model(lambda partition: clone(seeded), study.experiment, inputs)

    params = study.source.params
    protocol = params.studies[study.name].protocol
    if seeds is not None:
        protocol = validated(Protocol, protocol.model_dump(exclude_unset=True) | {"seeds": seeds})
    with parallel.using(params.runtime.jobs):
        return over_seeds(model, protocol.seeds, reseeded_estimator, fit, _name_of(estimator))


def _name_of(estimator: Any) -> str:
    if isinstance(estimator, Model):
        return estimator.estimator["kind"]
    last_step = estimator[-1] if hasattr(estimator, "steps") else estimator
    return type(last_step).__name__


def _read(predictions: Predictions, study: LoadedStudy, reading: dict[str, Any]) -> Result:
    """A table goes through a file, so that it is read by the rules of the stage `external`."""
    with TemporaryDirectory() as folder:
        if isinstance(predictions, str | Path):
            file = Path(predictions)
        else:
            file = Path(folder, "predictions.parquet")
            _with_ids(predictions, study).to_parquet(file, index=False)
        entry = {"study": study.name, "model": "predictions", "file": str(file), **reading}
        return read_external(validated(External, entry, "externals"), study.experiment)


def _with_ids(predictions: Predictions, study: LoadedStudy) -> pd.DataFrame:
    if isinstance(predictions, list | tuple):
        predictions = pd.Series(predictions) if _lists_labels(predictions) else np.array(predictions, object)
    table = pd.DataFrame(predictions)
    if "id" in table or table.index.name == "id":
        return table.reset_index(drop="id" in table)

    ids = study.test["id"]
    has_one_test_set = study.experiment.section("test")["partition"].nunique() == 1
    if not has_one_test_set or len(table) != len(ids):
        found = f"{len(ids):,} test examples" if has_one_test_set else "several test sets"
        raise ReliefbenchError(
            f"There are {len(table):,} predictions, and {study.name} has {found}. "
            "Give a table with the column `id`."
        )
    if table.index.sort_values().equals(ids.index):  # the rows of `test`, perhaps shuffled
        table = table.sort_index()
    if not set(study.targets) <= set(table):
        if table.shape[1] == 1:
            table.columns = ["answer"]
        elif isinstance(table.columns, pd.RangeIndex) and table.shape[1] == len(study.targets):
            table.columns = study.targets
    return table.assign(id=ids.to_numpy()).rename(columns=str).infer_objects()


def _lists_labels(answers: Sequence[Any]) -> bool:
    """Whether the answers are lists of labels' names, and not rows with a cell for each target."""
    lists = [answer for answer in answers if isinstance(answer, list | tuple)]
    return bool(lists) and all(isinstance(item, str) for answer in lists for item in answer)


def _baselines(study: LoadedStudy) -> Scores:
    """The stored scores of the study's runs. In a workspace, those that are out of date are marked."""
    source = study.source
    params = source.params
    stored = read_scores(study.name, params.models_of(study.name), source.pipeline / paths.METRICS)
    if source.is_built_in:
        return Scores(params, study.name, stored)
    with chdir(source.pipeline):
        stale = frozenset(model for name, model in stale_runs(params) if name == study.name)
    return Scores(params, study.name, stored, stale=stale)
