"""A study's scores as Git keeps them: a metric file for each run, and one file of details.

DVC prints every key of a metric file, so that holds only the point scores. The details have the rest.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from reliefbench.errors import ReliefbenchError
from reliefbench.store import paths
from reliefbench.store.files import read_json, write_json

# A run's scores by section, such as `test`. A section holds numbers, or mappings of numbers.
MetricFile = dict[str, dict[str, Any]]

_LOWER_IS_BETTER = ("hamming_loss", "calibration_error", "unanswered_rate")
_WHOLE_SETS = ("test", "validation", "cv", "own_group")
_NOT_SCORES = ("_low", "_high", "_sd", "seed_count", "parts_left_out", "too_few_groups", "used_for_tuning")


def is_score(key: str) -> bool:
    """Whether a key of a section is a score, and not a bound, a spread or a count.

    >>> is_score("macro_f1"), is_score("macro_f1_low")
    (True, False)
    """
    return not (key.endswith(_NOT_SCORES) or key.startswith("resampled_"))


def by_metric(section: dict[str, Any]) -> dict[str, float]:
    """A section's scores, by the names that `--metric` takes. Over multiclass targets that is their mean.

    >>> by_metric({"need": {"accuracy": 0.5}, "place": {"accuracy": 1.0, "accuracy_low": 0.9}})
    {'accuracy': 0.75, 'need.accuracy': 0.5, 'place.accuracy': 1.0}
    """
    scores = {key: value for key, value in section.items() if not isinstance(value, dict)}
    of_targets = defaultdict(list)
    for target in section.keys() - scores.keys():
        for metric, value in section[target].items():
            scores[f"{target}.{metric}"] = value
            of_targets[metric].append(value)
    scores = {metric: fmean(values) for metric, values in of_targets.items()} | scores
    return {metric: scores[metric] for metric in sorted(scores) if is_score(metric)}


def sign_of(metric: str) -> int:
    """1 if a higher score is better, and -1 if a lower one is."""
    return -1 if metric.endswith(_LOWER_IS_BETTER) else 1


def rounded(content: Any) -> Any:
    """Nested scores to four decimals."""
    if isinstance(content, dict):
        return {key: rounded(value) for key, value in content.items()}
    return round(content, 4) if isinstance(content, float) else content


def write_scores(study: str, summary: dict[str, Any]) -> None:
    """Write the metric files and the details of a study, from its summary."""
    details: dict[str, Any] = {
        "best": summary["best"],
        "near_duplicates": summary["audit"]["twins"].get("test"),
        "against_best": {},
        "runs": {},
    }
    for model, run in summary["runs"].items():
        points = _point_scores(run["metrics"])
        write_json(paths.metrics(study, model), points, sort_keys=True)
        details["runs"][model] = _without(run["metrics"], points)
        if run["against_best"]:
            details["against_best"][model] = rounded(run["against_best"])
    write_json(paths.details(study), details, sort_keys=True)


def read_scores(study: str, models: Iterable[str], folder: Path = paths.METRICS) -> dict[str, Any]:
    """Read what `write_scores` wrote, in the shape of a summary: `["runs"][model]["metrics"]["test"]`.

    A model with no metric file is left out. A metric file that holds all of its run's scores needs no
    details.
    """
    details_file = folder / paths.details(study).name
    details = read_result_file(details_file) if details_file.exists() else {}
    rest = details.pop("runs", {})
    tests = details.pop("against_best", {})
    runs = {}
    for model in models:
        file = folder / paths.metrics(study, model).relative_to(paths.METRICS)
        if file.exists():
            metrics = _merged(rest.get(model, {}), read_result_file(file))
            runs[model] = {"metrics": metrics, "against_best": tests.get(model)}
    return details | {"runs": runs}


def read_metrics(study: str, model: str, folder: Path = paths.METRICS) -> MetricFile:
    """All of one run's scores, from its metric file and its study's details."""
    runs = read_scores(study, [model], folder)["runs"]
    if model not in runs:
        raise ReliefbenchError(f"{folder / study} has no metric file for {model}.")
    return runs[model]["metrics"]


def read_result_file(path: Path) -> dict[str, Any]:
    """A JSON file that the stage `evaluate` wrote."""
    try:
        return read_json(path)
    except ValueError as error:
        raise ReliefbenchError(f"{path} is not valid JSON: {error}. `dvc repro` writes it again.") from None


def _point_scores(scores: MetricFile) -> MetricFile:
    return {name: _points_of(section) for name, section in scores.items() if name in _WHOLE_SETS}


def _points_of(section: dict[str, Any]) -> dict[str, Any]:
    targets = {key: own for key, own in section.items() if isinstance(own, dict)}
    points = {key: value for key, value in section.items() if key not in targets and is_score(key)}
    # Few papers print it, and it would add a row for every run that a change touches.
    points.pop("calibration_error", None)
    for target, own in targets.items():
        own_points = _points_of(own)
        if len(targets) == 1:  # the mean over one target is that target's score again
            own_points = _without(own_points, points)
        if own_points:
            points[target] = own_points
    return points


def _without(whole: dict[str, Any], part: dict[str, Any]) -> dict[str, Any]:
    rest = {}
    for key, value in whole.items():
        if key not in part:
            rest[key] = value
        elif isinstance(value, dict) and value != part[key]:
            rest[key] = _without(value, part[key])
    return rest


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    merged = first | second
    for key in first.keys() & second.keys():
        if isinstance(merged[key], dict):
            merged[key] = _merged(first[key], second[key])
    return dict(sorted(merged.items()))
