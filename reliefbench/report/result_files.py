"""Reading a workspace's results, of which a fresh clone has only the metric files."""

from pathlib import Path
from typing import Any

from reliefbench.config.params import Params, parse_yaml, validated
from reliefbench.errors import ReliefbenchError
from reliefbench.report.scores import Scores
from reliefbench.store import paths
from reliefbench.store.files import read_json


def from_metric_files(params: Params) -> list[Scores]:
    studies = []
    for name in params.studies:
        files = {
            run.model: paths.metrics(name, run.model) for _, _, run in params.all_runs() if run.study == name
        }
        runs = {model: {"metrics": _read(file)} for model, file in files.items() if file.exists()}
        studies.append(Scores(params, name, {"runs": runs}))
    return studies


def with_summary(study: Scores) -> Scores:
    """The same with unrounded figures, notes and paired tests, unless those are of other results."""
    if not (file := paths.summary(study.name)).exists():
        return study
    summary = _read(file)
    if {model: {"metrics": run["metrics"]} for model, run in summary["runs"].items()} != study.runs:
        return study
    return Scores(
        study.params, study.name, summary | {"runs": {m: summary["runs"][m] for m in study.summary["runs"]}}
    )


def as_built(params: Params) -> Params | None:
    """The settings that the results came from, as dvc.lock has them. params.yaml may have moved on."""
    now, then = (params.model_dump(exclude_unset=True) for _ in range(2))
    try:
        for stage in parse_yaml(paths.LOCK.read_bytes()).get("stages", {}).values():
            for key, value in stage.get("params", {}).get(str(paths.PARAMS), {}).items():
                section, _, name = key.partition(".")
                if now.get(section, {}).get(name, value) != value:
                    then[section][name] = value
        return validated(Params, then)
    except (FileNotFoundError, ReliefbenchError):  # no lock yet, or one in the middle of a merge
        return None


def _read(file: Path) -> Any:
    try:
        return read_json(file)
    except ValueError as error:
        raise ReliefbenchError(f"{file} is not valid JSON: {error}. `dvc repro` writes it again.") from None
