"""The pipeline, with real Git and DVC on the sample."""

import json
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.servers import free_port
from tests.workspaces import new_workspace

pytestmark = pytest.mark.slow
STUDY = "synthetic-mdrm-official"


def numbers(content):
    for key, value in content.items():
        yield from numbers(value) if isinstance(value, dict) else [(key, value)]


def test_a_second_repro_runs_nothing_and_metric_files_are_plain_numbers(sample):
    assert sample.repro() == set()
    assert "up to date" in sample.run("dvc status").stdout
    assert sample.run("git status --porcelain").output == ""
    files = sample.contents("metrics/*/*")
    assert len(files) == 8
    for content in files.values():
        assert content.decode() == json.dumps(json.loads(content), indent=2, sort_keys=True) + "\n"
        for key, number in numbers(json.loads(content)):
            is_count = key.startswith("resampled_") or key in ("count", "left_out", "parts_left_out")
            assert type(number) is int if is_count else 0 <= number == round(number, 4) <= 1
    assert (
        sample.metrics(STUDY, "svc")["test"]["micro_f1"]
        > 0.8
        > sample.metrics(STUDY, "majority")["test"]["micro_f1"]
    )
    assert sample.metrics("synthetic-medic", "pixels-lr")["test"]["informative"]["weighted_f1"] > 0.7
    assert sample.run("git grep -il 'a water tank' -- . ':!*.py' || true").output == ""


def test_experiments_run_and_show(small):
    small.run("dvc exp run --name weak -S models.nb.estimator.alpha=5000")
    (small / "shown.csv").write_text(small.run("dvc exp show --csv").stdout)
    table = pd.read_csv(small / "shown.csv").set_index("Experiment")
    assert table.loc["weak", "models.nb.estimator.alpha"] == 5000
    assert table.loc["weak", "metrics/needs/nb.json:test.f1"] < 0.9
    assert small.run("git ls-files .watched/library").stdout == ""
    small.run("reliefbench enable head-ct && reliefbench disable head-ct")  # DVC has rewritten params.yaml


def test_what_is_taken_out_of_params_leaves_nothing_behind(small):
    small.edit("  needs-nb: {study: needs, model: nb}\n", "")
    assert small.repro() == {"check", "evaluate@needs", "report"}
    assert not small.contents("*/needs/nb.*", "data/*/needs/nb.*")
    (small / "params.yaml").write_text("models: {}\n")
    assert small.repro() == {"check", "report"}
    assert not (small / "metrics/needs").exists()
    assert "@needs" not in (small / "dvc.lock").read_text()
    assert "up to date" in small.run("dvc status").stdout


def test_a_download_survives_force(sample):
    shutil.rmtree(sample / "sample")
    before = sample.contents("data/raw/*/*")
    stages = {"download@synthetic-mdrm", "download@synthetic-medic"}
    assert sample.repro(f"--force --single-item {' '.join(stages)}") == stages
    assert sample.contents("data/raw/*/*") == before


def test_a_wrong_setting_stops_before_any_run(small):
    small.edit("test: 0.5", "test: 0.4")
    small.edit("alpha", "alhpa")
    assert 'models.nb.estimator.alhpa: unknown key. Did you mean "alpha"?' in small.refusal("dvc repro")
    assert small.run("git status --porcelain").output == " M params.yaml\n"


def test_outside_predictions_a_transfer_and_a_curve_go_through_the_pipeline(sample):
    pd.read_parquet(sample / f"data/predictions/{STUDY}/svc.parquet").query("part == 'test'").drop(
        columns=["partition", "part"]
    ).to_csv(sample / "theirs.csv", index=False)
    sample.run(
        "reliefbench add sample/messages.csv --name ours --text message --label needs --train-on "
        "synthetic-mdrm"
    )
    sample.set(
        externals={"theirs": {"study": STUDY, "model": "theirs", "file": "theirs.csv"}},
        curves={"svc": {"run": f"{STUDY}-svc", "study": STUDY, "model": "svc"}},
    )
    sample.repro()
    theirs, ours = sample.metrics(STUDY, "theirs"), sample.metrics(STUDY, "svc")
    assert theirs == {
        "test": {
            name: value
            for name, value in ours["test"].items()
            if name not in ("roc_auc", "average_precision")
        }
    }
    assert (
        "1 run(s) have the same predictions"
        in sample.run(f"reliefbench compare --study {STUDY} --models svc theirs").stdout
    )
    assert sample.metrics("ours", "linear-svc")["test"]["micro_f1"] > 0.8
    assert "Learning curves: Subset accuracy" in (sample / "reports/index.html").read_text()


def test_with_no_source_in_reach_make_says_so_and_builds_the_sample(built, tmp_path):
    workspace = new_workspace(tmp_path / "offline")
    closed = f"http://127.0.0.1:{free_port()}"
    (workspace / "params.yaml").write_text(
        re.sub(r"https://[^\s,\]]+", closed, (workspace / "params.yaml").read_text())
    )
    (workspace / ".venv").mkdir()  # an environment that is set up already
    (workspace / ".venv/bin").symlink_to(Path(sys.executable).parent)
    (workspace / ".venv/.pinned").touch()
    (workspace / ".venv/pyvenv.cfg").symlink_to(Path(sys.prefix, "pyvenv.cfg"))
    (workspace / ".venv/lib").symlink_to(Path(sys.prefix, "lib"))
    built.copy(workspace / ".sample")  # as an earlier `make` left it
    output = workspace.run("make").output
    assert re.search(r"(?s)Could not get disaster_response.*RELIEFBENCH_MIRROR", output)
    assert "NO real result was built" in output
    assert "synthetic-openi" in output
    assert not workspace.contents("metrics/**/*")
