"""The pipeline, with real Git and DVC on the sample."""

import json
import re
import shutil
import sys
from pathlib import Path

import pandas as pd

from tests.servers import free_port
from tests.workspaces import Workspace, new_workspace

STUDY = "synthetic-mdrm-official"


def numbers(content):
    for key, value in content.items():
        yield from numbers(value) if isinstance(value, dict) else [(key, value)]


def test_a_second_repro_runs_nothing_and_metric_files_are_plain_numbers(sample):
    assert sample.repro() == set()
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


def test_experiments_run_and_show(sample):
    sample.run("dvc exp run --name weak -S models.svc.estimator.C=0.01")
    shown = sample.run("dvc exp show --csv").stdout
    (sample / "shown.csv").write_text(shown)
    table = pd.read_csv(sample / "shown.csv").set_index("Experiment")
    assert table.loc["weak", "models.svc.estimator.C"] == 0.01
    assert table.loc["weak", f"metrics/{STUDY}/svc.json:test.micro_f1"] < 0.8
    sample.run("reliefbench enable curves && reliefbench enable head-ct && reliefbench disable head-ct")


def test_what_is_taken_out_of_params_leaves_nothing_behind(sample):
    sample.edit(f"  {STUDY}-lr: {{study: {STUDY}, model: lr}}\n", "")
    assert sample.repro() == {"check", f"evaluate@{STUDY}", "report"}
    assert not sample.contents("**/lr.json", "data/**/lr.parquet", "models/*/lr.zip")
    text = re.sub(
        r"  synthetic-floods:\n    dataset.*?42}\n|  synthetic-floods-bow-nb[^\n]*\n",
        "",
        (sample / "params.yaml").read_text(),
        flags=re.S,
    )
    (sample / "params.yaml").write_text(text)
    assert sample.repro() == {"check", "report"}
    assert not (sample / "metrics/synthetic-floods").exists()
    assert not re.search(f"evaluate@synthetic-floods|{STUDY}-lr", (sample / "dvc.lock").read_text())
    assert sample.run("dvc metrics show").stderr == ""


def test_check_deletes_no_file_that_the_pipeline_did_not_write(sample):
    mine = [
        f"models/{STUDY}/my.zip",
        "metrics/notes/x.json",
        "data/prepared/mine.parquet",
        "reports/plots/x/a",
    ]
    for name in mine:
        (sample / name).parent.mkdir(exist_ok=True)
        (sample / name).write_text("mine")
    # What was an output is now a source.
    sample.edit("  synthetic-openi: {reader: openi, path: data/raw/synthetic-openi,", "  #")
    sample.edit("dataset: synthetic-openi", "dataset: kept")
    source = "data/prepared/synthetic-openi.parquet"
    sample.set(datasets={"kept": {"reader": "table", "path": source, "columns": {"text": "text"}}})
    sample.set(runs={f"{STUDY}-lr": {"study": STUDY, "model": "linear-svc"}})
    (sample / "data/owned.json").unlink()  # as in a clone that has only pulled
    sample.run("python -m stages.check")
    assert set(sample.contents(*mine, source)) == {*mine, source}
    assert not sample.contents(f"*/{STUDY}/lr.*", f"data/*/{STUDY}/lr.*")


def test_a_second_clone_needs_only_dvc_pull(sample, tmp_path):
    sample.run(f"dvc remote add --default store {tmp_path / 'store'} && dvc push")
    sample.commit()
    sample.run(f"git clone --quiet . {tmp_path / 'clone'}")
    clone = Workspace(tmp_path / "clone")
    clone.run("dvc pull")
    assert clone.repro() == set()
    assert clone.contents("models/*/*", "reports/index.html") == sample.contents(
        "models/*/*", "reports/index.html"
    )


def test_a_download_survives_force(sample):
    shutil.rmtree(sample / "sample")
    before = sample.contents("data/raw/*/*")
    assert len(sample.repro("--force --single-item download")) == 5
    assert sample.contents("data/raw/*/*") == before


def test_a_wrong_setting_stops_before_any_run(sample):
    sample.edit("kind: lr, C: 1}", "kind: lr, C: 2}")
    sample.edit("smooth_C", "smoth_C")
    assert 'models.tuned.estimator.smoth_C: unknown key. Did you mean "smooth_C"?' in sample.refusal(
        "dvc repro"
    )
    assert sample.run("git status --porcelain").output == " M params.yaml\n"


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
        "1 run(s) have the same test predictions"
        in sample.run(f"reliefbench compare --study {STUDY} --models svc theirs").stdout
    )
    assert sample.metrics("ours", "linear-svc")["test"]["micro_f1"] > 0.8
    assert "Learning curves of subset_accuracy" in (sample / "reports/index.html").read_text()


def test_with_no_source_in_reach_make_says_so_and_builds_the_sample(tmp_path):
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
    output = workspace.run("make").output
    assert re.search(r"(?s)Could not get disaster_response.*RELIEFBENCH_MIRROR", output)
    assert "NO real result was built" in output
    assert "synthetic-openi" in output
    assert not workspace.contents("metrics/**/*")
