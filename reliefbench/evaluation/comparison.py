"""Setting runs side by side, with paired intervals and corrected p-values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.evaluation.paired_tests import LEVEL, Pair, judge
from reliefbench.evaluation.revisions import OutOfReach, Revision
from reliefbench.evaluation.units import resampler_of, units_of
from reliefbench.metrics import score
from reliefbench.metrics.intervals import SWAPS
from reliefbench.store import paths
from reliefbench.studies import Experiment
from reliefbench.tasks import HEADLINES, Task

Side = tuple[Revision, str]


@dataclass
class Comparison:
    """`difference` is the second less the first. Its interval and p-values need both sides' predictions."""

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


class _Unpaired(Exception):
    """Why two runs' predictions cannot be set side by side."""


def compare_revisions(first: Revision, second: Revision, study: str | None = None) -> list[Comparison]:
    runs = sorted(first.metrics.keys() | second.metrics.keys())
    _require("study", study, [name for name, _ in runs])
    return _judged(
        [_compare(name, (first, model), (second, model)) for name, model in runs if study in (None, name)]
    )


def compare_models(revision: Revision, study: str, models: Sequence[str] = ()) -> list[Comparison]:
    """Two models or, with none named, every pair: from the best model down, which comes second."""
    _require("study", study, [name for name, _ in revision.metrics])
    tests = {model: file.get("test", {}) for (name, model), file in revision.metrics.items() if name == study}
    for model in models:
        _require(f"run on {study} of the model", model, list(tests))
    ranked = sorted(tests, key=lambda model: -tests[model].get(_headline(tests[model]), 0))
    if not (pairs := [models] if models else [pair[::-1] for pair in combinations(ranked, 2)]):
        raise ReliefbenchError(f"{study} has one run, so there is no pair to compare. Add another model.")
    return _judged([_compare(study, (revision, first), (revision, second)) for first, second in pairs])


def _require(what: str, name: str | None, known: list[str]) -> None:
    if name is not None and name not in known:
        raise ReliefbenchError(f"The metric files have no {what} {quoted(name)}. {nearest(name, known)}")


def _headline(test: dict[str, Any]) -> str:
    names = [name for kind in HEADLINES.values() for name in kind]
    return next((n for n in names if f"{n}_low" in test), None) or next(filter(test.__contains__, names), "")


def _compare(study: str, *sides: Side) -> tuple[Comparison, Pair | None]:
    tests = [revision.metrics.get((study, model), {}).get("test", {}) for revision, model in sides]
    metric = _headline(tests[1]) or _headline(tests[0])
    first, second = (test.get(metric) for test in tests)
    row = Comparison(study, " to ".join(dict.fromkeys(model for _, model in sides)), metric, first, second)
    if not all(tests):
        row.reason = f"only {sides[not tests[0]][0].name} has this run"
        return row, None
    if first is not None and second is not None:
        row.difference = round(second - first, 4)
    recorded = [_recorded(study, side) for side in sides]
    if tests[0] == tests[1] and recorded[0] == recorded[1] and None not in recorded[0]:
        return replace(row, verdict="unchanged"), None
    try:
        pair = _pair(study, sides, tests)
    except OutOfReach as cause:
        doubt = "" if recorded[0][:2] == recorded[1][:2] else ", and the test parts may differ"
        return replace(row, reason=f"{cause}{doubt}"), None
    except _Unpaired as cause:
        return replace(row, reason=str(cause)), None
    # The first side is scored as the second is, whichever headline or release wrote its metric file.
    row.first, row.second, row.difference = (round(x, 4) for x in (pair.first, pair.second, pair.difference))
    if pair.same:
        return replace(row, verdict="unchanged"), None
    row.low, row.high = (end and round(end, 4) for end in pair.interval() or (None, None))
    return replace(row, resampled=pair.units.name, resampling=pair.units.note), pair


def _recorded(study: str, side: Side) -> list[str | None]:
    """The checksums in dvc.lock of the study's two tables, and of the run's predictions."""
    revision, model = side
    return revision.checksums(paths.examples(study), paths.splits(study), paths.predictions(study, model))


def _pair(study: str, sides: Sequence[Side], tests: list[dict[str, Any]]) -> Pair:
    experiments = [revision.experiment(study) for revision, _ in sides]
    tasks, (places, own_places) = [one.task for one in experiments], map(_test_places, experiments)
    examples, own_examples = map(_test_part, experiments)
    if tasks[0].kind != tasks[1].kind or not examples.equals(own_examples):
        raise _Unpaired("the test parts differ, so the two figures are not paired")
    predictions = [revision.predictions_by_seed(study, model) for revision, model in sides]
    for (revision, _), experiment, own, test in zip(sides, experiments, predictions, tests, strict=True):
        if not _gives(experiment, own, test.get(experiment.metric, np.nan)):
            raise _Unpaired(
                f"{revision.name}'s predictions do not give its metric file: "
                "run `dvc repro` or `dvc checkout`"
            )
    experiment = _shared(*experiments)
    first, second = (
        _recoded(own, task, experiment.task) for own, task in zip(predictions, tasks, strict=True)
    )
    moved = np.zeros((len(first), *second.shape[1:]), first.dtype)
    moved[:, own_places] = first[:, places]
    return Pair(experiment, [moved, second], units_of(experiment))


def _test_places(experiment: Experiment) -> np.ndarray:
    """Where the test rows are among the scored ones, in an order that every revision shares."""
    test = experiment.scored[experiment.scored["section"] == "test"]
    return test.sort_values(["pool", "id"]).index.to_numpy()


def _test_part(experiment: Experiment) -> Any:
    scored, task = experiment.scored.loc[_test_places(experiment)], experiment.task
    examples = experiment.examples.iloc[scored["row"]].assign(partition=scored["pool"].to_numpy())
    return examples[["id", "partition", task.input, *task.targets]].reset_index(drop=True)


def _gives(experiment: Experiment, predictions: np.ndarray, figure: float) -> bool:
    """Whether a metric file's headline comes from these predictions."""
    if abs(resampler_of(experiment, [predictions], units_of(experiment)).scores()[0, 0] - figure) <= 1e-4:
        return True
    # Release 0.1 wrote the plain mean over partitions, in which a part or label with no positive is 0.
    parts = experiment.scored[experiment.scored["section"] == "test"].groupby("partition")
    plain = [
        score(experiment.task, experiment.codes[rows["row"]], predictions[0][rows.index], experiment.metric)
        for _, rows in parts
    ]
    return bool(abs(np.mean(plain) - figure) <= 1e-4)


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
    return (
        predictions if task == shared else np.stack([shared.encode(task.decode(one)) for one in predictions])
    )


def _judged(compared: list[tuple[Comparison, Pair | None]]) -> list[Comparison]:
    pairs = [pair for _, pair in compared if pair]
    # Enough swaps for the least p to stay well under the level once it is corrected.
    judgements = iter(judge(pairs, max(SWAPS, int(5 * len(pairs) / LEVEL))))
    return [replace(row, **vars(next(judgements))) if pair else row for row, pair in compared]
