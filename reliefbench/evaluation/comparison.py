"""Setting runs side by side, with paired intervals and corrected p-values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.evaluation.bootstrap import Resampler, holm
from reliefbench.evaluation.revisions import OutOfReach, Revision
from reliefbench.store import paths
from reliefbench.studies import Experiment
from reliefbench.tasks import HEADLINES

LEVEL = 0.05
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

    @property
    def regressed(self) -> bool:
        """A fall that could not be tested counts too, so that a missing cache cannot pass a CI job."""
        return self.verdict == "worse" or (self.verdict == "not tested" and (self.difference or 0) < 0)


def compare_revisions(first: Revision, second: Revision, study: str | None = None) -> list[Comparison]:
    runs = sorted(first.metrics.keys() | second.metrics.keys())
    _require("study", study, [name for name, _ in runs])
    return _judged(
        [_compare(name, (first, model), (second, model)) for name, model in runs if study in (None, name)]
    )


def compare_models(revision: Revision, study: str, models: Sequence[str]) -> list[Comparison]:
    _require("study", study, [name for name, _ in revision.metrics])
    for model in models:
        _require(
            f"run on {study} of the model", model, [one for name, one in revision.metrics if name == study]
        )
    return _judged([_compare(study, (revision, models[0]), (revision, models[1]))])


def _require(what: str, name: str | None, known: list[str]) -> None:
    if name is not None and name not in known:
        raise ReliefbenchError(f"The metric files have no {what} {quoted(name)}. {nearest(name, known)}")


def _compare(study: str, *sides: Side) -> Comparison:
    tests = [revision.metrics.get((study, model), {}).get("test", {}) for revision, model in sides]
    names = [name for kind in HEADLINES.values() for name in kind]
    headlines = [
        next((n for n in names if f"{n}_low" in test), None) or next(filter(test.__contains__, names), "")
        for test in tests
    ]
    metric = headlines[1] or headlines[0]
    first, second = (test.get(metric) for test in tests)
    row = Comparison(study, " to ".join(dict.fromkeys(model for _, model in sides)), metric, first, second)
    if first is None or second is None:
        row.reason = f"only {sides[first is None][0].name} has this figure"
        return row
    row.difference = round(second - first, 4)
    recorded = [_recorded(study, side) for side in sides]
    if tests[0] == tests[1] and recorded[0] == recorded[1] and None not in recorded[0]:
        row.verdict = "unchanged"
        return row
    try:
        _pair(row, sides, tests)
    except OutOfReach as cause:
        row.reason = (
            f"{cause}{'' if recorded[0][:2] == recorded[1][:2] else ', and the test parts may differ'}"
        )
    return row


def _recorded(study: str, side: Side) -> list[str | None]:
    """The checksums in dvc.lock of the study's two tables, and of the run's predictions."""
    revision, model = side
    return revision.checksums(paths.examples(study), paths.splits(study), paths.predictions(study, model))


def _test_part(experiment: Experiment) -> Any:
    scored = experiment.scored[experiment.scored["section"] == "test"].sort_values(["partition", "id"])
    examples = experiment.examples.iloc[scored["row"]].assign(partition=scored["partition"].to_numpy())
    return scored.index, examples[
        ["id", "partition", experiment.task.input, *experiment.task.targets]
    ].reset_index(drop=True)


def _pair(row: Comparison, sides: Sequence[Side], tests: list[dict[str, Any]]) -> None:
    experiments = [revision.experiment(row.study) for revision, _ in sides]
    (places, examples), (own_places, own_examples) = map(_test_part, experiments)
    if experiments[0].task != experiments[1].task or not examples.equals(own_examples):
        row.reason = "the test parts differ, so the two figures are not paired"
        return
    first, second = (revision.predictions(row.study, model) for revision, model in sides)
    moved = second.copy()  # the first side's predictions, in the second side's order
    moved[own_places] = first[places]
    resampler = Resampler(experiments[1], [moved, second])
    for (revision, _), figure, test in zip(sides, resampler.figures()[:, 0], tests, strict=True):
        if abs(figure - test[row.metric]) > 1e-4:
            row.reason = (
                f"{revision.name}'s predictions do not give its metric file: "
                "run `dvc repro` or `dvc checkout`"
            )
            return
    if np.array_equal(moved, second):
        row.verdict = "unchanged"
        return
    ends = resampler.interval(np.diff(resampler.resampled(), axis=1)[:, 0])[:, 0]
    row.low, row.high = (None if np.isnan(end) else round(float(end), 4) for end in ends)
    row.p_value = resampler.p_value()


def _judged(rows: list[Comparison]) -> list[Comparison]:
    tested = [row for row in rows if row.p_value is not None]
    for row, corrected in zip(tested, holm([row.p_value or 0 for row in tested]), strict=True):
        row.corrected_p_value = corrected
        row.verdict = (
            "within noise" if corrected >= LEVEL else "better" if (row.difference or 0) > 0 else "worse"
        )
    return rows
