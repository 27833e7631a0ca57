"""A workspace's results on disk, of which a fresh clone has only the metric files."""

from collections.abc import Collection
from dataclasses import replace

from reliefbench.config.params import Params
from reliefbench.evaluation.stored_scores import read_result_file, read_scores
from reliefbench.report.scores import Scores
from reliefbench.store import paths


def from_metric_files(params: Params, stale: Collection[tuple[str, str]] = ()) -> list[Scores]:
    """Each study's scores. `stale` has the study and the model of each run that is out of date."""
    studies = []
    for name in params.studies:
        models = [run.model for _, _, run in params.all_runs() if run.study == name]
        stored = read_scores(name, models)
        stale_models = frozenset(model for model in stored["runs"] if (name, model) in stale)
        studies.append(Scores(params, name, stored, stale=stale_models))
    return studies


def with_summary(study: Scores) -> Scores:
    """Add the study's unrounded scores, notes and paired tests, if its summary is of the same results."""
    file = paths.summary(study.name)
    if not file.exists():
        return study
    summary = read_result_file(file)
    summarised = {model: run["metrics"] for model, run in summary["runs"].items()}
    if summarised != {model: run["metrics"] for model, run in study.runs.items()}:
        return study
    runs = {model: summary["runs"][model] for model in study.summary["runs"]}
    return replace(study, summary=summary | {"runs": runs})
