"""Setting runs side by side, with paired intervals and corrected p-values."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, nearest, quoted
from reliefbench.evaluation.metric_files import scores_of_rows
from reliefbench.evaluation.paired_tests import Difference, Pair, judge, without_scores
from reliefbench.evaluation.revisions import OutOfReach, Revision
from reliefbench.evaluation.run_settings import Differences, differing_settings, variants_of
from reliefbench.evaluation.sections import Part, nothing_to_choose_on, require_part, section_for, sections_of
from reliefbench.evaluation.stored_scores import MetricFile, by_metric, rounded, sign_of
from reliefbench.evaluation.units import units_of
from reliefbench.runs.result import Result
from reliefbench.store import paths
from reliefbench.studies import Experiment
from reliefbench.tasks import HEADLINES, Task

_MAIN_METRICS = [metric for metrics in HEADLINES.values() for metric in metrics]
# A metric file has four decimals.
_ROUNDING = 1e-4
_SETS = {"test": "test sets", "validation": "validation sets", "cv": "folds"}


@dataclass(kw_only=True)
class Comparison(Difference):
    """One row of `reliefbench compare`.

    The interval and the p-values need both sides' predictions. Without those, `reason` says why there was
    no test. `part` is the section of the metric files that the scores are from: `test`, `validation` or `cv`.
    `second_name` names the second side, which is a revision or a model. `optimistic` lists the sides, as
    "first" and "second", whose model made choices on these very rows. `stale` lists those whose scores may
    not be from their `settings`. `unanswered` has the share that a side's outside answers left out.
    """

    study: str
    model: str
    reason: str = ""
    part: str = "test"
    second_name: str = ""
    settings: Differences = field(default_factory=dict)
    optimistic: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    unanswered: dict[str, float] = field(default_factory=dict)

    @property
    def regressed(self) -> bool:
        """A fall passes a CI job only if a test finds it within noise. A run that is gone never does."""
        if self.verdict in ("within noise", "unchanged"):
            return False
        fell = sign_of(self.metric) * (self.difference or 0) < 0
        return fell or self.second is None or self.verdict.startswith("worse")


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
    def metrics(self) -> Collection[str]:
        """The test set has them all, where the validation set records only the main one."""
        return by_metric(self.metric_file.get("test", {}))

    @property
    def main_metric(self) -> str:
        """A metric file does not name its main metric, but no other has an interval."""
        keys = self.metric_file.get("test", {}).keys()
        with_interval = [metric for metric in _MAIN_METRICS if f"{metric}_low" in keys]
        present = [metric for metric in _MAIN_METRICS if metric in keys]
        return next(iter(with_interval or present), "")

    @property
    def study_checksums(self) -> list[str | None]:
        return self.revision.checksums(paths.examples(self.study), paths.splits(self.study))

    @property
    def experiment(self) -> Experiment:
        return self.revision.experiment(self.study)

    @property
    def result(self) -> Result:
        return self.revision.result(self.study, self.model)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The section's rows of `scored`, in an order that every revision shares."""
        return self.experiment.section(self.section).sort_values(["pool", "id"])

    def checksums(self, *, with_scores: bool) -> list[str | None]:
        """Two runs that predict the same labels may still rank the examples differently."""
        outputs = [paths.predictions, paths.scores] if with_scores else [paths.predictions]
        files = [output(self.study, self.model) for output in outputs]
        return self.study_checksums + self.revision.checksums(*files)

    def score(self, metric: str) -> float | None:
        """The score that the metric file records."""
        return by_metric(self.scores).get(metric)

    @cached_property
    def gives_its_metric_file(self) -> bool:
        """A mean F1 over several sets hangs on the labels that each lacks, so there errors are counted."""
        rows = self.experiment.section(self.section)
        computed = scores_of_rows(self.experiment, without_scores(self.result), rows)
        checked = [self.experiment.metric] if rows["pool"].nunique() == 1 else ["accuracy", "hamming_loss"]
        recorded = by_metric(self.scores)
        return all(abs(computed[key] - recorded[key]) <= _ROUNDING for key in checked if key in recorded)


class _Unpaired(Exception):
    """Why two runs' predictions cannot be set side by side."""


def compare_revisions(
    first: Revision, *others: Revision, study: str | None = None, part: Part = "test", metric: str = ""
) -> list[Comparison]:
    """Compare each run of the `first` revision with itself in each of the `others`.

    The `part` `validation` is the folds where a study has no validation set. Runs that lack the `metric`
    are left out. The p-values are corrected for all the rows together.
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
    if metric:
        _require("metric", metric, {known for pair in pairs for side in pair for known in side.metrics})
        pairs = [pair for pair in pairs if any(metric in side.metrics for side in pair)]
    return _compare_all(pairs, metric)


def compare_models(
    revision: Revision, study: str, models: Sequence[str] = (), part: Part = "test", metric: str = ""
) -> list[Comparison]:
    """Compare the first of a study's `models` with each of the others.

    With none named, compare every pair that has the `metric` for `part`, with the better one second.
    """
    _require("study", study, [name for name, _ in revision.metrics])
    require_part(part, study, [revision])
    section = section_for(part, study, [revision])
    sides = {
        model: _Side(revision, study, model, section) for name, model in revision.metrics if name == study
    }
    for model in models:
        _require(f"run on {study} of the model", model, sides)
    if metric:
        _require("metric", metric, {known for side in sides.values() for known in side.metrics})
    if models:
        return _compare_all([(sides[models[0]], sides[model]) for model in models[1:]], metric)
    scored = [side for side in sides.values() if side.scores and (metric or side.main_metric) in side.metrics]
    if len(scored) < 2:
        raise ReliefbenchError(f"{study} has one run to score, so there is no pair to compare. Add a model.")
    order = metric if scored[0].score(metric) is not None else scored[0].main_metric
    ranked = sorted(scored, key=lambda side: -sign_of(order) * (side.score(order) or 0))
    return _compare_all([(worse, better) for better, worse in combinations(ranked, 2)], metric)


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


def _require(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        advice = nearest(name, sorted(set(known)))
        raise ReliefbenchError(f"The metric files have no {what} {quoted(name)}. {advice}")


def _compare_all(sides: list[tuple[_Side, _Side]], metric: str) -> list[Comparison]:
    rows = [_from_metric_files(first, second, metric) for first, second in sides]
    pairs = {}
    for position, (first, second) in enumerate(sides):
        if _is_unchanged(first, second, rows[position].metric):
            rows[position].verdict = "unchanged"
            continue
        try:
            pairs[position] = _pair(first, second, rows[position].metric)
        except _Unpaired as cause:
            rows[position].reason = str(cause)
        except OutOfReach as cause:
            rows[position].reason = str(cause)
            if first.study_checksums != second.study_checksums:
                rows[position].reason += f", and the {_SETS[first.section]} may differ"
    # The first side is scored again as the second is, whichever main metric its metric file has.
    for position, difference in zip(pairs, judge(list(pairs.values())), strict=True):
        if difference.resampling:
            difference.resampling += _overlap_note(sides[position][1])
        rows[position] = replace(rows[position], **asdict(difference))
    return rows


def _is_unchanged(first: _Side, second: _Side, metric: str) -> bool:
    """Whether dvc.lock and the metric files say so, which spares reading the predictions."""
    main_metric = second.main_metric
    before, after = (side.checksums(with_scores=metric != main_metric) for side in (first, second))
    if before != after or None in before or not (first.metric_file and second.metric_file):
        return False
    return first.score(main_metric) == second.score(main_metric)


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


def _from_metric_files(first: _Side, second: _Side, metric: str) -> Comparison:
    metric = metric or second.main_metric or first.main_metric
    sides = {"first": first, "second": second}
    row = Comparison(
        metric,
        rounded(first.score(metric)),
        rounded(second.score(metric)),
        study=first.study,
        model=first.model,
        part=first.section,
        second_name=second.revision.name,
        optimistic=[name for name, side in sides.items() if "used_for_tuning" in side.scores],
        stale=[name for name, side in sides.items() if side.revision.is_stale(side.study, side.model)],
    )
    if first.revision.params and second.revision.params:
        runs = [(first.revision.params, first.model), (second.revision.params, second.model)]
        row.settings = differing_settings(first.study, *runs)
    for name, side in sides.items():
        if side.scores.get("unanswered_rate"):
            row.unanswered[name] = side.scores["unanswered_rate"]
    if first.model != second.model:
        row.model = f"{first.model} to {second.model}"
        row.second_name = second.model
    if row.first is not None and row.second is not None:
        row.difference = round(row.second - row.first, 4)
    return row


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


def _pair(first: _Side, second: _Side, metric: str) -> Pair:
    """Both sides' results, in the rows and the codes of the second."""
    if not (first.scores and second.scores):
        raise _Unpaired(_why_no_scores(first, second))
    experiment = second.experiment
    results = [first.result, second.result]
    if first.experiment is not experiment:
        is_same_task = first.experiment.task.kind == experiment.task.kind
        if not (is_same_task and _scored_examples(first).equals(_scored_examples(second))):
            raise _Unpaired(f"the {_SETS[first.section]} differ, so the two scores are not paired")
        experiment = _with_classes_of(first.experiment.task, experiment)
        first_rows = np.zeros(len(experiment.scored), int)
        first_rows[second.rows.index] = first.rows.index
        results = [
            _recoded(first.result, first_rows, first.experiment.task, experiment.task),
            _recoded(second.result, slice(None), second.experiment.task, experiment.task),
        ]
    for side in (first, second):
        if not side.gives_its_metric_file:
            name = side.revision.name
            raise _Unpaired(f"{name}'s predictions do not give its metric file: run `dvc repro`")
    pair = Pair(experiment, results, units_of(experiment, second.section, metric), metric)
    for side, score in ((first, pair.first), (second, pair.second)):
        if np.isnan(score):
            raise _Unpaired(f"{side.model} has no {metric} in {side.revision.name}")
    return pair


def _scored_examples(side: _Side) -> pd.DataFrame:
    """All that must be equal for two sides to be scored on the same set."""
    rows = side.rows
    task = side.experiment.task
    examples = side.experiment.examples[["id", task.input, *task.targets]].iloc[rows["row"]]
    return examples.set_axis(pd.Index(rows["pool"]))


def _with_classes_of(task: Task, experiment: Experiment) -> Experiment:
    """A model that was trained on other rows may answer with a class that this experiment lacks."""
    classes = {
        target: list(dict.fromkeys([*names, *task.classes[target]]))
        for target, names in experiment.task.classes.items()
    }
    if classes == experiment.task.classes:
        return experiment
    return replace(experiment, task=replace(experiment.task, classes=classes))


def _recoded(result: Result, rows: np.ndarray | slice, task: Task, shared: Task) -> Result:
    """Some rows of a result, with the codes and the columns of another task."""
    codes = result.codes[rows]
    scores = None if result.scores is None else result.scores[rows]
    if task != shared:
        codes = shared.encode(task.decode(codes))
    if task != shared and scores is not None:
        table = pd.DataFrame(scores, columns=task.columns)
        scores = table.reindex(columns=shared.columns, fill_value=0.0).to_numpy()
    others = tuple(_recoded(other, rows, task, shared) for other in result.others)
    return replace(result, codes=codes, scores=scores, others=others)
