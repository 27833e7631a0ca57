"""Results that `dvc repro` has not caught up with are known to be stale."""

import pytest

from reliefbench.config.params import load_params
from reliefbench.pipeline.freshness import stale_runs
from tests.workspaces import Workspace

pytestmark = pytest.mark.slow
BOTH = {("needs", "majority"), ("needs", "nb")}


def stale():
    return stale_runs(load_params())


def test_a_changed_setting_makes_its_own_run_stale_until_it_is_undone(small):
    assert stale() == {}
    small.edit("alpha: 1", "alpha: 1.0")
    assert stale() == {("needs", "nb"): "its settings or code changed"}
    small.edit("alpha: 1.0}", "alpha: 1}  # a comment")
    assert stale() == {}


@pytest.mark.parametrize(
    ("old", "new", "file"),
    [
        ("test: 0.5", "test: 0.4", "params.yaml"),
        ("zone7,1", "zone7,0", "inputs/needs.csv"),
        ("def main", "SEED = 1\n\n\ndef main", "stages/audit.py"),
        ("def main", "SEED = 1\n\n\ndef main", "stages/evaluate.py"),
        ('"f1": ', '"f1": 1, "was": ', "metrics/needs/nb.json"),
        ("stages:", "<<<<<<< ours\nstages:", "dvc.lock"),
    ],
)
def test_a_change_to_what_the_runs_share_makes_them_all_stale(old, new, file, small):
    small.edit(old, new, file)
    assert stale().keys() == BOTH


def test_a_run_that_was_trained_again_and_not_scored_is_stale(small):
    small.edit("alpha: 1", "alpha: 500")
    assert small.repro("train@needs-nb") == {"check", "train@needs-nb"}
    assert ("needs", "nb") in stale()


def test_a_fresh_clone_is_current(small, tmp_path, monkeypatch):
    small.run(f"git clone --quiet . {tmp_path / 'clone'}")
    monkeypatch.chdir(tmp_path / "clone")
    assert stale() == {}
    Workspace(tmp_path / "clone").edit("alpha: 1", "alpha: 2")
    assert stale().keys() == {("needs", "nb")}


def test_one_and_one_point_zero_are_different_settings(small):
    small.edit("max_features: 50", "max_features: 50.0")
    assert "max_features" in small.refusal("dvc repro")
    assert stale().keys() == {("needs", "nb")}
    small.edit("max_features: 50.0", "max_features: 50")
    small.edit("alpha: 1", "alpha: 1.0")
    assert small.repro("train@needs-nb") == {"check", "train@needs-nb"}
