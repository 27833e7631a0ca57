"""The loop of branch, change, repro and compare, with real Git and DVC on the sample."""

import json
import re
import shutil

import pytest

pytestmark = pytest.mark.slow

STUDY = "synthetic-mdrm-official"


def test_a_changed_model_reruns_only_its_runs_and_the_diffs_show_it(sample, tmp_path):
    sample.run("git switch --quiet --create weak")
    sample.edit("kind: lr, C: 1}", "kind: lr, C: 0.01}")
    assert sample.repro() == {"check", f"train@{STUDY}-lr", f"evaluate@{STUDY}", "report"}
    diff = sample.run("dvc metrics diff main")
    assert diff.stderr == ""
    assert set(re.findall(r"metrics/\S+", diff.stdout)) == {f"metrics/{STUDY}/lr.json"}
    assert not re.search("_low|_high|_sd|slices", diff.stdout + sample.run("dvc metrics show").stdout)
    assert re.search(r"test\.micro_f1 +0\.\d+ +0\.\d+ +-0\.\d+", diff.stdout)
    assert re.search(r"models\.lr\.estimator\.C +1 +0\.01", sample.run("dvc params diff main").stdout)
    plots = sample.run("dvc plots diff main --json")
    assert plots.stderr == ""
    labels = json.loads(plots.stdout)["data"][f"reports/plots/{STUDY}/labels.json"][0]["content"]
    assert {row["rev"] for row in labels["data"]["values"]} == {"main", "workspace"}

    sample.commit()
    (row,) = (
        r
        for r in json.loads(sample.run("reliefbench compare main weak --format json").stdout)["comparisons"]
        if r["verdict"] != "unchanged"
    )
    assert (row["model"], row["verdict"]) == ("lr", "worse")
    assert row["low"] < row["difference"] < row["high"] < 0 < row["corrected_p_value"] < 0.01
    assert "| worse |" in sample.refusal("reliefbench compare main --format markdown --fail-on-regression")
    assert re.search(
        r"roc_auc .* (worse|better|within noise)",
        sample.run("reliefbench compare main --metric roc_auc").stdout,
    )
    assert "better" in sample.run("reliefbench compare weak main --fail-on-regression").stdout

    sample.run(f"dvc remote add --local --default store {tmp_path / 'store'} && dvc push --all-branches")
    shutil.rmtree(sample / ".dvc/cache")
    assert "worse" in sample.run("reliefbench compare main").stdout
    shutil.rmtree(tmp_path / "store")
    shutil.rmtree(sample / ".dvc/cache", ignore_errors=True)
    (bare,) = (
        r
        for r in json.loads(sample.run("reliefbench compare main --format json").stdout)["comparisons"]
        if r["verdict"] != "unchanged"
    )
    assert (bare["difference"], bare["p_value"], bare["verdict"]) == (row["difference"], None, "not tested")
    assert "main's predictions are in neither the DVC cache nor a remote" in bare["reason"]
    assert sample.run("git status --porcelain").output == ""


def test_compare_works_below_a_repositorys_root_and_takes_an_experiments_name(built, tmp_path):
    nested = built.copy(tmp_path / "thesis/bench")
    shutil.rmtree(nested / ".git")
    nested.run("git -C .. init --quiet --initial-branch=main")
    nested.commit()
    nested.run("dvc exp run --name weak --set-param models.lr.estimator.C=0.01")
    shutil.rmtree(nested / "data/predictions")
    rows = json.loads(nested.run("reliefbench compare main weak --format json").stdout)["comparisons"]
    assert [(r["model"], r["verdict"]) for r in rows if r["verdict"] != "unchanged"] == [("lr", "worse")]


def test_a_run_that_is_gone_fails_the_check_for_regressions(sample):
    (sample / f"metrics/{STUDY}/lr.json").unlink()
    output = sample.refusal("reliefbench compare main --fail-on-regression")
    assert "only main has this run" in output
    assert f"is gone: {STUDY}/lr." in output
    sample.run("git switch --quiet --create fewer")
    sample.commit()
    sample.run("reliefbench compare fewer main --fail-on-regression")  # a new run is no regression


def test_compare_sets_two_models_side_by_side_and_will_not_pair_other_test_parts(sample):
    assert "better" in sample.run(f"reliefbench compare --study {STUDY} --models majority svc").stdout
    pairs = json.loads(sample.run(f"reliefbench compare --study {STUDY} --format json").stdout)["comparisons"]
    assert [row["model"] for row in pairs] == ["svc to lr", "majority to lr", "majority to svc"]
    assert pairs[1]["corrected_p_value"] == 3 * pairs[1]["p_value"]
    sample.edit("test: 0.33, folds: 5, seed: 42", "test: 0.33, folds: 5, seed: 1")
    sample.repro()
    assert "the test sets differ" in sample.run("reliefbench compare main").stdout
    assert 'no revision "mian"' in sample.refusal("reliefbench compare mian")
