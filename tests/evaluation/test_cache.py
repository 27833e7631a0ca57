"""`evaluate` scores again only the runs that changed, and writes the same bytes either way."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from reliefbench.runs.result import Result
from reliefbench.runs.run_files import read_result, write_result
from reliefbench.store import paths
from reliefbench.studies.audit import audit
from reliefbench.studies.study_files import write_audit, write_experiment, write_slices
from stages import evaluate
from tests.examples import text_experiment

EXPERIMENT = text_experiment("multilabel", 60)


def write_run(model, noise, seed=0):
    truth = EXPERIMENT.codes[EXPERIMENT.scored["row"]]
    scores = (truth + np.random.default_rng(seed).normal(0, noise, truth.shape)).clip(0, 1)
    write_result("s", model, EXPERIMENT, Result((scores > 0.5).astype(np.int16), scores, True))


def outputs():
    files = [
        paths.summary("s"),
        paths.details("s"),
        *Path("metrics/s").iterdir(),
        *paths.plots("s").iterdir(),
    ]
    return {file: file.read_bytes() for file in files}


@pytest.fixture
def runs_read(tmp_path, monkeypatch):
    """A function that evaluates a study of three runs, and returns the models that had to be read."""
    shutil.copytree(paths.TEMPLATE / "stages", tmp_path / "stages")
    monkeypatch.chdir(tmp_path)
    write_experiment("s", EXPERIMENT, {}, thinned=False, grouped=False)
    write_slices("s", EXPERIMENT, EXPERIMENT.examples[["id"]])
    write_audit("s", EXPERIMENT, *audit(EXPERIMENT))
    for model, noise in {"best": 0.1, "fair": 0.4, "poor": 0.9}.items():
        write_run(model, noise)

    def evaluate_study():
        models = set()

        def recording(study, model, *arguments):
            models.add(model)
            return read_result(study, model, *arguments)

        monkeypatch.setattr(evaluate, "read_result", recording)
        evaluate.main(SimpleNamespace(models_of=lambda study: ["best", "fair", "poor"]), "s")
        return models

    assert evaluate_study() == {"best", "fair", "poor"}
    return evaluate_study


@pytest.mark.slow
def test_only_a_changed_run_is_scored_again_and_the_bytes_are_the_same(runs_read):
    before = outputs()
    assert runs_read() == set()
    assert outputs() == before

    write_run("poor", 0.9, seed=1)
    assert runs_read() == {"poor", "best"}  # the best is its rival in a paired test
    cached = outputs()
    shutil.rmtree(paths.SCRATCH)
    assert len(runs_read()) == 3
    assert outputs() == cached != before


@pytest.mark.slow
def test_other_code_another_audit_or_a_damaged_cache_has_every_run_scored_again(runs_read):
    with Path("stages/evaluate.py").open("a") as stage:
        stage.write("CHANGED = True\n")
    assert len(runs_read()) == 3

    duplicates, findings = audit(EXPERIMENT)
    write_audit("s", EXPERIMENT, duplicates.assign(twin="near"), findings)
    assert len(runs_read()) == 3

    (paths.SCRATCH / "evaluate/s.json").write_text('{"run')
    assert len(runs_read()) == 3
