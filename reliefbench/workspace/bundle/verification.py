"""The check that a reviewer runs inside an unpacked bundle."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from reliefbench.config.params import Params, load_params
from reliefbench.errors import ReliefbenchError, log
from reliefbench.evaluation.metric_files import metric_file
from reliefbench.evaluation.slices import Slices
from reliefbench.evaluation.stored_scores import MetricFile, read_metrics
from reliefbench.evaluation.tolerance import LAST_DIGIT, Differences, beyond_tolerance, differences
from reliefbench.pipeline.manifest import require_release
from reliefbench.runs.run_files import read_result
from reliefbench.store import paths
from reliefbench.studies import Experiment
from reliefbench.studies.study_files import read_experiment
from reliefbench.workspace.bundle.submitted import (
    SUBMITTED,
    read_submitted,
    read_without_texts,
    runs_of,
)

_SHOWN_PROBLEMS = 20


def verify(*, rebuild: bool = True) -> str:
    """Check the bundle in the current folder. Return the verdict, or raise an error with the mismatches."""
    if not SUBMITTED.is_dir():
        raise ReliefbenchError("This is no bundle. Unpack what `reliefbench bundle` wrote, and go into it.")
    require_release()
    params = load_params()
    runs = runs_of(params)
    _require_none(list(_wrong_scores(params)), "The submitted scores do not follow from the predictions")
    recomputed = f"every score of {len(runs)} run(s) follows from the submitted predictions"
    if not (rebuild and paths.PIPELINE.exists()):
        return f"The results match: {recomputed}. No model was trained again."

    log.info("So far, %s. Training the models again.", recomputed)
    _rebuild()
    _require_none(list(_other_examples(params)), "The data gives other examples than were submitted")
    _require_none(list(_other_scores(params)), "The rebuilt scores differ by more than another CPU explains")
    same = sum(not differences(_submitted_scores(*run), _rebuilt_scores(*run), 0) for run in runs)
    verdict = f"The results match: {recomputed}. Trained again, {same} run(s) give the very same scores."
    if same < len(runs):
        verdict += f" The other {len(runs) - same} differ by no more than another CPU explains."
    return verdict


def _wrong_scores(params: Params) -> Iterator[str]:
    """The same predictions must give the same scores, but for the rounding of the last digit."""
    for file in sorted((SUBMITTED / paths.METRICS).glob("*/*.json")):
        if (file.parent.name, file.stem) not in runs_of(params):
            yield f"{file}: params.yaml has no such run"
    for study in params.studies:
        experiment = read_experiment(study, read=read_submitted)
        slices = Slices(experiment, read_submitted(paths.slices(study))[0])
        for model in params.models_of(study):
            result = read_result(study, model, experiment, read=read_submitted)
            scores = metric_file(experiment, result, slices=slices)
            log.info("%s/%s: %s %.4f", study, model, experiment.metric, scores["test"][experiment.metric])
            wrong = differences(_submitted_scores(study, model), scores, LAST_DIGIT)
            yield from _described(study, model, wrong, "recomputed")


def _rebuild() -> None:
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    environment = os.environ | {"PATH": programs}  # DVC runs whichever `python` comes first
    if subprocess.run([sys.executable, "-m", "dvc", "repro"], env=environment, check=False).returncode:
        raise ReliefbenchError(
            "The results could not be rebuilt, for the reason above. To check only that the scores follow "
            "from the predictions, run `reliefbench verify --scores-only`."
        )


def _other_examples(params: Params) -> Iterator[str]:
    for study in params.studies:
        for path in paths.study_tables(study):
            if not read_without_texts(path)[0].equals(read_submitted(path)[0]):
                yield f"{path} differs from {SUBMITTED / path}"


def _other_scores(params: Params) -> Iterator[str]:
    for study, model in runs_of(params):
        read_run = partial(_rebuilt_run, study, model)
        far = beyond_tolerance(_submitted_scores(study, model), _rebuilt_scores(study, model), read_run)
        yield from _described(study, model, far, "rebuilt")


def _rebuilt_run(study: str, model: str) -> tuple[Experiment, np.ndarray]:
    experiment = read_experiment(study)
    return experiment, read_result(study, model, experiment).codes


def _submitted_scores(study: str, model: str) -> MetricFile:
    return read_metrics(study, model, SUBMITTED / paths.METRICS)


def _rebuilt_scores(study: str, model: str) -> MetricFile:
    return read_metrics(study, model)


def _described(study: str, model: str, found: Differences, how: str) -> list[str]:
    return [f"{study}/{model}, {key}: {old} submitted, {new} {how}" for key, (old, new) in found.items()]


def _require_none(problems: list[str], cause: str) -> None:
    if problems:
        listing = "".join(f"\n  {problem}" for problem in problems[:_SHOWN_PROBLEMS])
        raise ReliefbenchError(f"The results do NOT match. {cause}, in {len(problems):,} place(s):{listing}")
