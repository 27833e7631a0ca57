"""Setting runs side by side, with paired intervals and corrected p-values."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.evaluation.paired_tests import LEVEL, Pair, judge
from reliefbench.evaluation.revisions import OutOfReach, Revision
from reliefbench.evaluation.units import resampler_of, units_of
from reliefbench.metrics import score
from reliefbench.metrics.intervals import SWAPS
from reliefbench.store import paths
from reliefbench.studies import Experiment
from reliefbench.tasks import HEADLINES, Task

_MAIN_METRICS = [metric for metrics in HEADLINES.values() for metric in metrics]
# A metric file has four decimals.
_ROUNDING = 1e-4


@dataclass
class Comparison:
    """One row of `reliefbench compare`.

    `difference` is the second score less the first, and `low` and `high` are its interval. The interval
    and the p-values need both sides' predictions. Without those, `reason` says why there was no test.
    `resampled` names the unit of the test, and `resampling` explains it in a sentence.
    """

    study: str
    model: str
    metric: str
    first: float | None
    second: float | None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    corrected_p_value: float | None = None
    verdict: str = "not tested"
    reason: str = ""
    resampled: str = ""
    resampling: str = ""
    narrow: bool = False

    @property
    def regressed(self) -> bool:
        """So that nothing missing can pass a CI job, a run that is gone counts, as does an untested fall."""
        if self.verdict == "not tested":
            return self.second is None or (self.difference or 0) < 0
        return self.verdict.startswith("worse")


@dataclass(frozen=True)
class _Side:
    """One run in one revision."""

    revision: Revision
    study: str
    model: str

    @property
    def test_scores(self) -> dict[str, Any]:
        """The section `test` of its metric file. It is empty if the revision lacks the run."""
        return self.revision.metrics.get((self.study, self.model), {}).get("test", {})

    @property
    def study_checksums(self) -> list[str | None]:
        return self.revision.checksums(paths.examples(self.study), paths.splits(self.study))

    @property
    def checksums(self) -> list[str | None]:
        return self.study_checksums + self.revision.checksums(paths.predictions(self.study, self.model))

    @property
    def experiment(self) -> Experiment:
        return self.revision.experiment(self.study)

    @property
    def predictions(self) -> np.ndarray:
        return self.revision.predictions_by_seed(self.study, self.model)


class _Unpaired(Exception):
    """Why two runs' predictions cannot be set side by side."""


def compare_revisions(first: Revision, second: Revision, study: str | None = None) -> list[Comparison]:
    """Compare each run of either revision with itself in the other, in all studies or in one.

    For example, `compare_revisions(Revision("main"), Revision())` sets main against the working tree.
    """
    runs = sorted(first.metrics.keys() | second.metrics.keys())
    if study is not None:
        _require("study", study, [name for name, _ in runs])
        runs = [(name, model) for name, model in runs if name == study]
    return _compare_all([(_Side(first, name, model), _Side(second, name, model)) for name, model in runs])


def compare_models(revision: Revision, study: str, models: Sequence[str] = ()) -> list[Comparison]:
    """Compare two `models` of a study. With none named, compare every pair, with the better one second."""
    _require("study", study, [name for name, _ in revision.metrics])
    sides = {model: _Side(revision, study, model) for name, model in revision.metrics if name == study}
    for model in models:
        _require(f"run on {study} of the model", model, list(sides))
    if models:
        return _compare_all([(sides[models[0]], sides[models[1]])])
    if len(sides) < 2:
        raise ReliefbenchError(f"{study} has one run, so there is no pair to compare. Add another model.")
    ranked = sorted(sides.values(), key=lambda side: -side.test_scores.get(_main_metric(side), 0))
    return _compare_all([(worse, better) for better, worse in combinations(ranked, 2)])


def _require(what: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise ReliefbenchError(f"The metric files have no {what} {quoted(name)}. {nearest(name, known)}")


def _main_metric(side: _Side) -> str:
    """A metric file does not name its main metric, but no other has an interval."""
    scores = side.test_scores
    with_interval = [metric for metric in _MAIN_METRICS if f"{metric}_low" in scores]
    present = [metric for metric in _MAIN_METRICS if metric in scores]
    return next(iter(with_interval or present), "")


def _compare_all(sides: list[tuple[_Side, _Side]]) -> list[Comparison]:
    rows = []
    pairs = {}
    for position, (first, second) in enumerate(sides):
        row, pair = _compare(first, second)
        rows.append(row)
        if pair is not None:
            pairs[position] = pair
    # Enough swaps for the least p to stay well under the level once it is corrected.
    swaps = max(SWAPS, int(5 * len(pairs) / LEVEL))
    for position, judgement in zip(pairs, judge(list(pairs.values()), swaps), strict=True):
        rows[position] = replace(rows[position], **asdict(judgement))
    return rows


def _compare(first: _Side, second: _Side) -> tuple[Comparison, Pair | None]:
    """The row without its verdict, and the pair to test, if there is one."""
    row = _from_metric_files(first, second)
    if row.reason:
        return row, None
    has_same_files = first.checksums == second.checksums and None not in first.checksums
    if has_same_files and first.test_scores == second.test_scores:
        return replace(row, verdict="unchanged"), None
    try:
        pair = _pair(first, second)
    except OutOfReach as cause:
        doubt = "" if first.study_checksums == second.study_checksums else ", and the test sets may differ"
        return replace(row, reason=f"{cause}{doubt}"), None
    except _Unpaired as cause:
        return replace(row, reason=str(cause)), None

    # The first side is scored as the second is, whichever main metric or release its metric file has.
    row.first = round(pair.first, 4)
    row.second = round(pair.second, 4)
    row.difference = round(pair.difference, 4)
    if pair.same:
        return replace(row, verdict="unchanged"), None
    interval = pair.interval()
    if interval:
        row.low = round(interval[0], 4)
        row.high = round(interval[1], 4)
    return replace(row, resampled=pair.units.name, resampling=pair.units.note), pair


def _from_metric_files(first: _Side, second: _Side) -> Comparison:
    metric = _main_metric(second) or _main_metric(first)
    model = first.model if first.model == second.model else f"{first.model} to {second.model}"
    row = Comparison(
        first.study, model, metric, first.test_scores.get(metric), second.test_scores.get(metric)
    )
    if not (first.test_scores and second.test_scores):
        holder = first if first.test_scores else second
        row.reason = f"only {holder.revision.name} has this run"
    elif row.first is not None and row.second is not None:
        row.difference = round(row.second - row.first, 4)
    return row


def _pair(first: _Side, second: _Side) -> Pair:
    """Both sides' predictions, in the rows and the codes of the second."""
    is_same_task = first.experiment.task.kind == second.experiment.task.kind
    if not (is_same_task and _test_set(first.experiment).equals(_test_set(second.experiment))):
        raise _Unpaired("the test sets differ, so the two scores are not paired")
    for side in (first, second):
        if not _matches_its_metric_file(side):
            raise _Unpaired(
                f"{side.revision.name}'s predictions do not give its metric file: run `dvc repro`"
            )
    experiment = _shared(first.experiment, second.experiment)
    first_codes = _recoded(first.predictions, first.experiment.task, experiment.task)
    second_codes = _recoded(second.predictions, second.experiment.task, experiment.task)
    reordered = np.zeros((len(first_codes), *second_codes.shape[1:]), first_codes.dtype)
    reordered[:, _test_rows(second.experiment).index] = first_codes[:, _test_rows(first.experiment).index]
    return Pair(experiment, [reordered, second_codes], units_of(experiment))


def _test_rows(experiment: Experiment) -> pd.DataFrame:
    """The test rows of `scored`, in an order that every revision shares."""
    return experiment.section("test").sort_values(["pool", "id"])


def _test_set(experiment: Experiment) -> pd.DataFrame:
    """All that must be equal for two test sets to be the same."""
    rows = _test_rows(experiment)
    task = experiment.task
    examples = experiment.examples[["id", task.input, *task.targets]].iloc[rows["row"]]
    return examples.set_axis(pd.Index(rows["pool"]))


def _matches_its_metric_file(side: _Side) -> bool:
    experiment = side.experiment
    predictions = side.predictions
    recorded = side.test_scores.get(experiment.metric, np.nan)
    computed = resampler_of(experiment, [predictions], units_of(experiment)).scores()[0, 0]
    if abs(computed - recorded) <= _ROUNDING:
        return True
    # A commit from release 0.1 has the plain mean over partitions, where one with no positive counts as 0.
    by_partition = [
        score(experiment.task, experiment.codes[rows["row"]], predictions[0][rows.index], experiment.metric)
        for _, rows in experiment.section("test").groupby("partition")
    ]
    return bool(abs(np.mean(by_partition) - recorded) <= _ROUNDING)


def _shared(first: Experiment, second: Experiment) -> Experiment:
    """The second side's experiment, with any classes and events that only the first knows."""
    classes = {
        target: list(dict.fromkeys([*names, *first.task.classes[target]]))
        for target, names in second.task.classes.items()
    }
    examples = second.examples
    if second.events is None and first.events is not None:
        events = dict(zip(first.examples["id"], first.events, strict=True))
        examples = examples.assign(source_group=examples["id"].map(events))
    return replace(second, task=replace(second.task, classes=classes), examples=examples)


def _recoded(predictions: np.ndarray, task: Task, shared: Task) -> np.ndarray:
    if task == shared:
        return predictions
    return np.stack([shared.encode(task.decode(codes)) for codes in predictions])
