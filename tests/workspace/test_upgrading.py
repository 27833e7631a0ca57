import json
import shutil

import pandas as pd
import pytest

from reliefbench import ReliefbenchError, __version__
from reliefbench.workspace import upgrade as upgrading
from reliefbench.workspace.layout import digest, init
from tests.released import assert_same_figures, unpack
from tests.workspaces import Workspace

TRUST = "--trust reliefbench.models.keywords.Keywords"
EVERYTHING = ("*", "[!.]*/**/*", ".watched/own/*")


@pytest.fixture
def old(tmp_path):
    """Made and built by release 0.1, with an edited stage, a stage of its own and a model of its own."""
    workspace = Workspace(unpack("workspace", tmp_path))
    workspace.run("git init --quiet --initial-branch=main")
    return workspace


def test_an_old_workspace_is_upgraded_with_its_edits_metrics_and_models(old, tmp_path):
    before = old.contents(*EVERYTHING)
    said = old.run("reliefbench upgrade --dry-run").stdout
    assert old.contents(*EVERYTHING) == before
    assert "your stages/train.py, as set-aside/0.1.0/stages/train.py" in said
    assert "runs every stage once" in said
    shutil.copytree(old / "metrics", tmp_path / "metrics")

    old.run("reliefbench upgrade")
    assert (old / "set-aside/0.1.0/stages/train.py").read_bytes() == before["stages/train.py"]
    assert list(old.contents("reliefbench/**/*")) == ["reliefbench/models/keywords.py"]
    assert "{}" not in (params := (old / "params.yaml").read_text())
    assert "# ours" in params
    for model in ("keywords", "both"):
        old.run(f"reliefbench predict needs {model} inputs/inbox.csv {TRUST} --output now.csv")
        assert pd.read_csv(old / "now.csv").equals(pd.read_csv(old / f"labelled/{model}.csv"))

    (old / "count.txt").unlink()
    assert {"count", "train@needs-keywords"} <= old.repro()
    assert (old / "count.txt").read_text() == "240"
    assert_same_figures(tmp_path / "metrics", old / "metrics")
    assert "up to date" in old.run("dvc status").stdout
    assert "already" in old.run("reliefbench upgrade").stdout


def test_until_it_is_upgraded_an_old_workspace_runs_its_own_copy(old):
    old.run("reliefbench add inputs/messages.csv --name events --text message --label event")
    assert "Our own line" in old.run("dvc repro train@events-majority").output
    assert "keywords" in old.run("reliefbench results").stdout


def test_a_killed_upgrade_can_be_run_again(old, monkeypatch):
    monkeypatch.chdir(old.path)
    whole = old.copy(old.path.with_name("whole"))
    cut = upgrading.plan()
    with monkeypatch.context() as patch:
        patch.setattr(upgrading, "record", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            cut.apply()
    upgrading.plan().apply()
    monkeypatch.chdir(whole.path)
    upgrading.plan().apply()
    assert old.contents(*EVERYTHING) == whole.contents(*EVERYTHING)


def test_an_edit_to_the_old_library_is_set_aside_and_ignored_files_stay_ignored(old, monkeypatch):
    monkeypatch.chdir(old.path)
    old.edit("SEED = 42", "SEED = 43", "reliefbench/models/per_target.py")
    old.edit("/.venv\n", "/.venv\n/private\n", ".dvcignore")
    upgrading.plan().apply()
    assert "SEED = 43" in (old / "set-aside/0.1.0/reliefbench/models/per_target.py").read_text()
    assert {"/private", "/set-aside"} <= set((old / ".dvcignore").read_text().splitlines())
    assert "/count.txt" in (old / ".gitignore").read_text()


def test_an_own_module_that_the_library_would_hide_stops_the_upgrade(old, monkeypatch):
    monkeypatch.chdir(old.path)
    (old / "reliefbench/models/kinds.py").write_text("MINE = 1\n")
    with pytest.raises(ReliefbenchError, match=r"reliefbench/models/kinds\.py\. Rename yours"):
        upgrading.plan()


def as_release(workspace, release, **files):
    """Make a workspace look as another release would have written it."""
    manifest = json.loads((workspace / "reliefbench.json").read_text())
    for name, content in files.items():
        (workspace / name).write_bytes(content)
        manifest["files"][name] = digest(content)
    (workspace / "reliefbench.json").write_text(json.dumps(manifest | {"release": release}))


def test_under_another_release_a_stage_stops_and_upgrade_says_what_will_rerun(sample):
    earlier = (sample / "stages/audit.py").read_bytes() + b"print('earlier')\n"
    as_release(sample, "0.1.9", **{"stages/audit.py": earlier})
    sample.edit("def main", "# mine\ndef main", "stages/split.py")
    for command in ("dvc repro", "reliefbench enable curves"):
        said = sample.refusal(command)
        assert f"on reliefbench 0.1.9, and {__version__} is installed" in said
        assert "`make install`" in said
        assert "`reliefbench upgrade`" in said
    (sample / "data/stamps/audit/synthetic-floods").write_text("{}")
    said = sample.run("reliefbench upgrade").stdout
    assert "keep: your stages/split.py" in said
    assert "These rerun, and what their results change: audit (1)." in said
    assert b"earlier" not in (sample / "stages/audit.py").read_bytes()
    assert sample.repro() == {"check"}


def test_a_later_workspace_and_a_folder_that_is_none_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ReliefbenchError, match="no workspace to upgrade"):
        upgrading.plan()
    init(tmp_path, empty=True)
    as_release(tmp_path, "99.0")
    with pytest.raises(ReliefbenchError, match="later than the installed"):
        upgrading.plan()


def test_a_new_workspace_holds_no_library_and_only_the_sections_in_use(tmp_path):
    init(tmp_path, empty=True)
    assert not (tmp_path / "reliefbench").exists()
    sections = [line for line in (tmp_path / "params.yaml").read_text().splitlines() if line[:1].isalpha()]
    assert sections == ["models:", "runtime:"]
    files = json.loads((tmp_path / "reliefbench.json").read_text())["files"]
    assert {"dvc.yaml", "README.md", "stages/train.py"} <= files.keys()
    assert files == {name: digest((tmp_path / name).read_bytes()) for name in files}
