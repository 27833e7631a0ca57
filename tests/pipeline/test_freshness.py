"""Results that `dvc repro` has not caught up with are known to be stale."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from reliefbench import ReliefbenchError
from reliefbench.cli import app
from reliefbench.config.params import load_params
from reliefbench.evaluation.revisions import Revision
from reliefbench.pipeline.digests import md5_on_disk
from reliefbench.pipeline.freshness import stale_runs, stale_runs_in
from tests.workspaces import Workspace

pytestmark = pytest.mark.slow
BOTH = {("needs", "majority"), ("needs", "nb")}
OWN_MODEL = "from sklearn.naive_bayes import MultinomialNB\n\n\nclass Mine(MultinomialNB):\n    pass\n"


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


@pytest.fixture(scope="module")
def two_branches(small_built, tmp_path_factory):
    """On main, with the files of a branch that has a class of its own and another split."""
    workspace = small_built.copy(tmp_path_factory.mktemp("branches") / "small")
    workspace.run("git switch --quiet --create other")
    (workspace / "mine.py").write_text(OWN_MODEL)
    workspace.edit("kind: multinomial-nb, alpha: 1", "kind: mine.Mine")
    workspace.edit("test: 0.5", "test: 0.4")
    workspace.repro()
    workspace.commit()
    workspace.run("git switch --quiet main")
    return workspace


@pytest.fixture
def switched(two_branches, tmp_path, monkeypatch):
    workspace = two_branches.copy(tmp_path / "switched")
    monkeypatch.chdir(workspace.path)
    return workspace


def command(line):
    """The output of a command that is run in this process, or its error."""
    result = CliRunner().invoke(app, line.split())
    assert isinstance(result.exception, ReliefbenchError | None), result.exception
    return f"error: {result.exception}" if result.exception else result.stdout


def test_after_a_change_of_branch_no_command_uses_the_other_branchs_files(switched):
    for line in (
        "predict needs nb inputs/needs.csv --output a.csv",
        "suggest needs nb inputs/needs.csv --output b.csv",
        "adapt needs nb inputs/needs.csv --output c.zip",
        "describe needs nb",
        "export needs",
        "audit needs --output d.xlsx",
        "compare other",
        "bundle --output e.zip",
    ):
        assert re.match(r"(?s)error: .*`dvc checkout`", command(line)), line
    assert re.search("The report is out of date.*`dvc checkout`", command("results"))
    assert "(stale)" not in command("results")

    switched.run("dvc checkout")
    assert "The full report" in command("results")
    assert "error" not in command("describe needs nb") + command("compare other") + command("export needs")


def test_a_model_is_stale_once_its_own_class_is_edited(switched):
    switched.run("git switch --quiet other")
    describe = "reliefbench describe needs nb --trust mine.Mine"
    switched.run(describe)
    switched.edit("pass", "LIMIT = 1", "mine.py")
    refusal = switched.refusal(describe)
    assert "settings or code changed. Run `dvc repro train@needs-nb`" in refusal
    assert "models/needs/nb.zip" in refusal
    assert "error" not in command("describe needs majority")

    assert stale_runs_in(Revision("other")) == {}
    switched.commit()
    assert ("needs", "nb") in stale_runs_in(Revision("other"))


def test_a_commit_of_a_run_that_was_checked_and_not_trained_is_stale(small):
    small.edit("alpha: 1", "alpha: 2")
    small.repro("check")
    small.commit()
    assert stale_runs_in(Revision("HEAD")).keys() == {("needs", "nb")}
    assert stale_runs_in(Revision("HEAD~")) == {}


def test_a_folders_checksum_is_dvcs(unbuilt):
    for name in ("a.csv", ".hidden", "b/c.csv", "b/c.partial", "__pycache__/d.pyc", "b/private.txt"):
        (unbuilt / "inputs/all" / name).parent.mkdir(parents=True, exist_ok=True)
        (unbuilt / "inputs/all" / name).write_text(name)
    (unbuilt / "inputs/.dvcignore").write_text("all/b/*.txt\n")
    unbuilt.run("dvc add inputs/all")
    assert f"md5: {md5_on_disk(Path('inputs/all'))}" in (unbuilt / "inputs/all.dvc").read_text()


def test_an_audit_of_images_refuses_features_that_were_replaced(sample):
    (features,) = sample.path.glob("data/features/*.parquet")
    features.write_bytes((sample / "data/prepared/synthetic-medic.parquet").read_bytes())
    refusal = sample.refusal("reliefbench audit synthetic-medic --output audit.xlsx")
    assert "`dvc repro features@" in refusal
