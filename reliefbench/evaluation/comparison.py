"""Setting runs side by side, with paired intervals and corrected p-values."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reliefbench.config.runs import External, Run
from reliefbench.errors import ReliefbenchError, first_few, nearest, quoted
from reliefbench.evaluation.paired_tests import LEVEL, Pair, judge
from reliefbench.evaluation.revisions import OutOfReach, Revision
from reliefbench.evaluation.run_settings import Differences, differences, run_of, settings_of, variants_of
from reliefbench.evaluation.sections import Part, nothing_to_choose_on, require_part, section_for, sections_of
from reliefbench.evaluation.stored_scores import MetricFile
from reliefbench.evaluation.units import resampler_of, units_of
from reliefbench.metrics import score
from reliefbench.metrics.intervals import SWAPS
from reliefbench.store import paths
from reliefbench.studies import Experiment
from reliefbench.tasks import HEADLINES, Task

_MAIN_METRICS = [metric for metrics in HEADLINES.values() for metric in metrics]
# A metric file has four decimals.
_ROUNDING = 1e-4
_SETS = {"test": "test sets", "validation": "validation sets", "cv": "folds"}


@dataclass
class Comparison:
    """One row of `reliefbench compare`.

    `difference` is the second score less the first, and `low` and `high` are its interval. The interval
    and the p-values need both sides' predictions. Without those, `reason` says why there was no test.
    `resampled` names the unit of the test, and `resampling` explains it in a sentence.

    `part` is the section of the metric files that the scores are from: `test`, `validation` or `cv`.
    `second_name` names the second side, which is a revision or a model. `optimistic` lists the sides, as
    "first" and "second", whose model made choices on these very rows. `stale` lists those whose scores may
    not be from their `settings`. `unanswered` has the share that a side's outside answers left out.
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
    part: str = "test"
    second_name: str = ""
    settings: Differences = field(default_factory=dict)
    optimistic: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    unanswered: dict[str, float] = field(default_factory=dict)

    @property
    def regressed(self) -> bool:
        """So that nothing missing can pass a CI job, a run that is gone counts, as does an untested fall."""
        if self.verdict == "not tested":
            return self.second is None or (self.difference or 0) < 0
        return self.verdict.startswith("worse")


@dataclass(frozen=True)
class _Side:
    """One run in one revision, and the section of its metric file that is compared."""

    revision: Revision
    study: str
    model: str
    section: str

    @property
    def metric_file(self) -> MetricFile:
        """It is empty if the revision lacks the run."""
        return self.revision.metrics.get((self.study, self.model), {})

    @property
    def scores(self) -> dict[str, Any]:
        return self.metric_file.get(self.section, {})

    @property
    def main_metric(self) -> str:
        """A metric file does not name its main metric, but no other has an interval."""
        keys = self.metric_file.get("test", {}).keys()
        with_interval = [metric for metric in _MAIN_METRICS if f"{metric}_low" in keys]
        present = [metric for metric in _MAIN_METRICS if metric in keys]
        return next(iter(with_interval or present), "")

    @property
    def run(self) -> Run | External | None:
        """Its entry in params.yaml."""
        params = self.revision.params
        if params is None or self.model not in params.models_of(self.study):
            return None
        return run_of(params, self.study, self.model)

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
        return self.revision.result(self.study, self.model).codes_by_seed

    @property
    def rows(self) -> pd.DataFrame:
        """The section's rows of `scored`, in an order that every revision shares."""
        return self.experiment.section(self.section).sort_values(["pool", "id"])


class _Unpaired(Exception):
    """Why two runs' predictions cannot be set side by side."""


def compare_revisions(
    first: Revision, *others: Revision, study: str | None = None, part: Part = "test"
) -> list[Comparison]:
    """Compare each run of the `first` revision with itself in each of the `others`.

    Parameters
    ----------
    first, others
        For example, `compare_revisions(Revision("main"), Revision())` sets main against the working tree.
    study
        The only study to compare.
    part
        `test`, or `validation`, which is the folds where a study has no validation set.

    Returns
    -------
    A row for each run and each of the others. The p-values are corrected for all the rows together.
    """
    revisions = [first, *others]
    runs = sorted({run for revision in revisions for run in revision.metrics})
    if study is not None:
        _require("study", study, [name for name, _ in runs])
        require_part(part, study, revisions)
        runs = [(name, model) for name, model in runs if name == study]
    pairs = []
    for name, model in runs:
        section = section_for(part, name, revisions)
        sides = [_Side(revision, name, model, section) for revision in revisions]
        pairs += [(sides[0], side) for side in sides[1:] if sides[0].metric_file or side.metric_file]
    return _compare_all(pairs)


def compare_models(
    revision: Revision, study: str, models: Sequence[str] = (), part: Part = "test"
) -> list[Comparison]:
    """Compare the first of a study's `models` with each of the others.

    With none named, compare every pair that has scores for `part`, with the better one second.
    """
    _require("study", study, [name for name, _ in revision.metrics])
    require_part(part, study, [revision])
    section = section_for(part, study, [revision])
    sides = {
        model: _Side(revision, study, model, section) for name, model in revision.metrics if name == study
    }
    for model in models:
        _require(f"run on {study} of the model", model, list(sides))
    if models:
        return _compare_all([(sides[models[0]], sides[model]) for model in models[1:]])
    scored = [side for side in sides.values() if side.scores]
    if len(scored) < 2:
        raise ReliefbenchError(f"{study} has one run to score, so there is no pair to compare. Add a model.")
    ranked = sorted(scored, key=lambda side: -side.scores.get(side.main_metric, 0))
    return _compare_all([(worse, better) for better, worse in combinations(ranked, 2)])


def variants_to_compare(revision: Revision, study: str, model: str) -> list[str]:
    """The names of a model's run on a study and of its variants there, with the model's own first."""
    params = revision.params
    if params is None:
        raise ReliefbenchError(f"{revision.name} has no valid params.yaml. `dvc repro` says what is wrong.")
    _require("study", study, [name for name, _ in revision.metrics])
    if model not in params.models:
        raise ReliefbenchError(f"params.yaml has no model {quoted(model)}. {nearest(model, params.models)}")
    names = variants_of(params, study, model)
    if len(names) < 2:
        raise ReliefbenchError(
            f"{study} has {len(names)} run(s) of the model {model}, so there is nothing to compare. "
            f"Add a run such as {{study: {study}, model: {model}-2, variant_of: {model}, settings: ...}}."
        )
    unbuilt = [name for name in names if (study, name) not in revision.metrics]
    if unbuilt:
        raise ReliefbenchError(f"{study} has no results yet for {first_few(unbuilt)}. Run `dvc repro`.")
    return sorted(names, key=lambda name: name != model)


def _require(what: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise ReliefbenchError(f"The metric files have no {what} {quoted(name)}. {nearest(name, known)}")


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
    has_same_files = first.checksums == second.checksums and None not in first.checksums
    if has_same_files and first.metric_file and second.metric_file and first.scores == second.scores:
        return replace(row, verdict="unchanged"), None
    if not (first.scores and second.scores):
        return replace(row, reason=_why_no_scores(first, second)), None
    try:
        pair = _pair(first, second)
    except OutOfReach as cause:
        doubt = f", and the {_SETS[row.part]} may differ"
        if first.study_checksums == second.study_checksums:
            doubt = ""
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
    return replace(row, resampled=pair.units.name, resampling=pair.units.note + _overlap_note(second)), pair


def _overlap_note(side: _Side) -> str:
    """With repeats, and in a matrix, one partition's validation examples are in another's test set."""
    if side.section == "test":
        return ""
    ids = side.rows["id"].drop_duplicates()
    tested = int(ids.isin(side.experiment.section("test")["id"]).sum())
    if not tested:
        return ""
    return (
        f" Of these {len(ids):,} examples, {tested:,} are in the test set of another partition, so a choice "
        "that is made on them can flatter the test score."
    )


def _from_metric_files(first: _Side, second: _Side) -> Comparison:
    metric = second.main_metric or first.main_metric
    sides = {"first": first, "second": second}
    row = Comparison(
        first.study,
        first.model,
        metric,
        first.scores.get(metric),
        second.scores.get(metric),
        part=first.section,
        second_name=second.revision.name,
        settings=_differing_settings(first, second),
        optimistic=[name for name, side in sides.items() if "used_for_tuning" in side.scores],
        stale=[name for name, side in sides.items() if side.revision.is_stale(side.study, side.model)],
    )
    for name, side in sides.items():
        if side.scores.get("unanswered_rate"):
            row.unanswered[name] = side.scores["unanswered_rate"]
    if first.model != second.model:
        row.model = f"{first.model} to {second.model}"
        row.second_name = second.model
    if row.first is not None and row.second is not None:
        row.difference = round(row.second - row.first, 4)
    return row


def _differing_settings(first: _Side, second: _Side) -> Differences:
    """Two unrelated models differ in nearly every setting, so only variants of one are looked at."""
    if not (first.run and second.run and first.revision.params and second.revision.params):
        return {}
    entries = {run.model_entry if isinstance(run, Run) else run.model for run in (first.run, second.run)}
    if first.model != second.model and len(entries) > 1:
        return {}
    return differences(
        settings_of(first.revision.params, first.study, first.model),
        settings_of(second.revision.params, second.study, second.model),
    )


def _why_no_scores(first: _Side, second: _Side) -> str:
    if not (first.metric_file and second.metric_file):
        holder = first if first.metric_file else second
        return f"only {holder.revision.name} has this run"
    side = second if first.scores else first
    sections = sections_of(side.revision, side.study)
    if side.section in sections:
        return f"the predictions of {side.model} are for the test set alone"
    if sections:
        return f"one side has a validation set for {side.study}, and the other has only folds"
    return nothing_to_choose_on(side.revision, side.study, in_each_revision=True).removesuffix(".")


def _pair(first: _Side, second: _Side) -> Pair:
    """Both sides' predictions, in the rows and the codes of the second."""
    is_same_task = first.experiment.task.kind == second.experiment.task.kind
    if not (is_same_task and _scored_examples(first).equals(_scored_examples(second))):
        raise _Unpaired(f"the {_SETS[first.section]} differ, so the two scores are not paired")
    for side in (first, second):
        if not _matches_its_metric_file(side):
            raise _Unpaired(
                f"{side.revision.name}'s predictions do not give its metric file: run `dvc repro`"
            )
    experiment = _shared(first.experiment, second.experiment)
    first_codes = _recoded(first.predictions, first.experiment.task, experiment.task)
    second_codes = _recoded(second.predictions, second.experiment.task, experiment.task)
    reordered = np.zeros((len(first_codes), *second_codes.shape[1:]), first_codes.dtype)
    reordered[:, second.rows.index] = first_codes[:, first.rows.index]
    return Pair(experiment, [reordered, second_codes], units_of(experiment, second.section))


def _scored_examples(side: _Side) -> pd.DataFrame:
    """All that must be equal for two sides to be scored on the same set."""
    rows = side.rows
    task = side.experiment.task
    examples = side.experiment.examples[["id", task.input, *task.targets]].iloc[rows["row"]]
    return examples.set_axis(pd.Index(rows["pool"]))


def _matches_its_metric_file(side: _Side) -> bool:
    experiment = side.experiment
    predictions = side.predictions
    recorded = side.scores.get(experiment.metric, np.nan)
    computed = resampler_of(experiment, [predictions], units_of(experiment, side.section)).scores()[0, 0]
    if abs(computed - recorded) <= _ROUNDING:
        return True
    # A commit from release 0.1 has the plain mean over partitions, where one with no positive counts as 0.
    by_partition = [
        score(experiment.task, experiment.codes[rows["row"]], predictions[0][rows.index], experiment.metric)
        for _, rows in experiment.section(side.section).groupby("partition")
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
