"""`upgrade`, on workspaces that earlier releases made and built."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from reliefbench import ReliefbenchError, __version__
from reliefbench.config.params import load_params
from reliefbench.pipeline.manifest import require_release
from reliefbench.workspace import upgrade
from reliefbench.workspace.layout import digest, init
from reliefbench.workspace.params_text import editing_params
from reliefbench.workspace.upgrade import apply, describe, plan_upgrade
from tests.released import assert_same_figures, unpack
from tests.workspaces import Workspace, small_workspace

EVERYTHING = ("*", "[!.]*/**/*", ".watched/*")
OWN_CLASS = {1: "own.models.keywords.Keywords", 2: "keywords.Keywords", 3: "keywords.Keywords"}


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Opens a released workspace, which has an edited stage, a stage of its own and a model of its own."""

    def open_workspace(format):
        workspace = Workspace(unpack("workspace", tmp_path, format))
        workspace.run("git init --quiet --initial-branch=main")
        monkeypatch.chdir(workspace.path)
        return workspace

    return open_workspace


def change_imports(workspace, format):
    """Own code that imports the library's inner modules must follow them. Public names stay."""
    if format == 1:
        keywords = "own/models/keywords.py"
        workspace.edit("reliefbench.frame.tasks", "reliefbench", keywords)
        workspace.edit("reliefbench.learning.classifier", "reliefbench", keywords)
    count = workspace / "stages/count.py"
    home = "from reliefbench.studies.study_files import read_experiment"
    count.write_text(re.sub(r"from \S+ import read_experiment", home, count.read_text()))


@pytest.mark.slow
@pytest.mark.parametrize("format", [1, 2, 3])
def test_a_released_workspace_keeps_its_edits_its_models_and_its_scores(format, released, tmp_path):
    old = released(format)
    train = (old / "stages/train.py").read_bytes()
    shutil.copytree(old / "metrics", tmp_path / "metrics")
    old.run("reliefbench upgrade")
    change_imports(old, format)
    assert train in old.contents("stages/train.py", "set-aside/*/stages/train.py").values()

    options = f"--trust {OWN_CLASS[format]} --output now.csv"
    old.run(f"reliefbench predict models/needs/both.zip inputs/inbox.csv {options}")
    then = pd.read_csv(old / "labelled/both.csv")
    pd.testing.assert_frame_equal(pd.read_csv(old / "now.csv")[then.columns], then)

    (old / "count.txt").unlink()
    assert {"count", "train@needs-keywords"} <= old.repro()
    assert (old / "count.txt").read_text() == "240"
    assert_same_figures(tmp_path / "metrics", old / "metrics")
    assert "up to date" in old.run("dvc status").stdout


@pytest.mark.slow
def test_own_modules_move_out_of_the_librarys_folder(released):
    old = released(1)
    keywords = (old / "reliefbench/models/keywords.py").read_bytes()
    before = old.contents(*EVERYTHING)
    plan = plan_upgrade()
    output = describe(plan)
    assert old.contents(*EVERYTHING) == before
    assert "your stages/train.py, as set-aside/0.1.0/stages/train.py" in output

    apply(plan)
    assert not (old / "reliefbench").exists()
    assert (old / "own/models/keywords.py").read_bytes() == keywords
    assert load_params().models["keywords"].estimator == {"kind": OWN_CLASS[1]}
    assert describe(plan_upgrade()) == f"This workspace is on reliefbench {__version__} already."


@pytest.mark.parametrize(
    ("format", "path"), [(1, "reliefbench.models.svc"), (2, "reliefbench.models.classical.svc")]
)
def test_what_params_used_to_imply_is_written_out(format, path, released):
    old = released(format)
    old.edit("kind: svc", f"kind: {path}.SharedKernelSVC")
    columns = "{text: message, labels: [needs]}"
    old.edit("datasets:\n", f"datasets:\n  more: {{reader: table, path: inputs, columns: {columns}}}\n")
    apply(plan_upgrade())
    params = load_params()
    assert params.models["svc"].estimator["kind"] == "svc"
    assert (params.datasets["more"].columns.ids, params.datasets["more"].columns.subfolders) == (
        "rows",
        False,
    )
    assert params.datasets["needs"].columns.ids == {1: "rows", 2: "hash"}[format]
    assert params.datasets["needs"].columns.empty_labels == "none"
    assert "# ours" in (old / "params.yaml").read_text()


def test_the_settings_of_format_3_stay_as_they_are(released):
    old = released(3)
    before = old.contents("params.yaml", "keywords.py")
    apply(plan_upgrade())
    assert old.contents("params.yaml", "keywords.py") == before
    assert json.loads((old / "reliefbench.json").read_text())["format"] == 4


@pytest.mark.parametrize("format", [1, 2, 3])
@pytest.mark.slow
def test_a_killed_upgrade_can_be_run_again(format, released, monkeypatch):
    old = released(format)
    whole = old.copy(old.path.with_name("whole"))
    with monkeypatch.context() as patch:
        patch.setattr(upgrade, "write_manifest", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            apply(plan_upgrade())
    apply(plan_upgrade())
    monkeypatch.chdir(whole.path)
    apply(plan_upgrade())
    assert old.contents(*EVERYTHING) == whole.contents(*EVERYTHING)


def test_an_edit_to_the_old_library_is_set_aside_and_ignored_files_stay_ignored(released):
    old = released(1)
    old.edit("SEED = 42", "SEED = 43", "reliefbench/models/per_target.py")
    old.edit("/.venv\n", "/.venv\n/private\n", ".dvcignore")
    (old / "data/check/notes.txt").write_text("mine")
    apply(plan_upgrade())
    assert "SEED = 43" in (old / "set-aside/0.1.0/reliefbench/models/per_target.py").read_text()
    assert {"/private", "/set-aside"} <= set((old / ".dvcignore").read_text().splitlines())
    assert "/count.txt" in (old / ".gitignore").read_text()
    assert list(old.contents("data/check/*")) == ["data/check/notes.txt"]


def test_an_own_module_never_moves_onto_another_file(released):
    old = released(1)
    (old / "own/models").mkdir(parents=True)
    (old / "own/models/keywords.py").write_text("MINE = 1\n")
    with pytest.raises(ReliefbenchError, match="another file is there"):
        plan_upgrade()


@pytest.mark.parametrize("format", [1, 2, 3])
def test_params_of_another_release_are_not_edited(format, released):
    released(format)
    with pytest.raises(ReliefbenchError, match="`reliefbench upgrade`"), editing_params():
        pass


@pytest.mark.slow
def test_a_stage_of_the_last_release_says_how_to_upgrade(released):
    assert "`reliefbench upgrade`" in released(3).refusal("python -m stages.check")


def as_release(release, **files):
    """Make the workspace look as another release would have written it."""
    manifest = json.loads(Path("reliefbench.json").read_text())
    for name, content in files.items():
        Path(name).write_bytes(content)
        manifest["files"][name] = digest(content)
    Path("reliefbench.json").write_text(json.dumps(manifest | {"release": release}))


@pytest.mark.slow
def test_under_another_release_a_stage_stops_until_it_is_upgraded(tmp_path, monkeypatch):
    workspace = small_workspace(tmp_path)
    monkeypatch.chdir(tmp_path)
    as_release("0.3.9", **{"stages/audit.py": Path("stages/audit.py").read_bytes() + b"print('earlier')\n"})
    workspace.edit("def main", "# mine\ndef main", "stages/split.py")
    with pytest.raises(
        ReliefbenchError, match=r"on reliefbench 0\.3\.9.*`make install`.*`reliefbench upgrade`"
    ):
        require_release()
    plan = plan_upgrade()
    assert "keep: your stages/split.py" in describe(plan)
    apply(plan)
    assert "earlier" not in Path("stages/audit.py").read_text()
    require_release()


def test_another_dvc_project_is_no_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("dvc.yaml", "params.yaml", "Makefile", "stages/check.py", "reliefbench/__init__.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("stages: {}\n")
    with pytest.raises(ReliefbenchError, match="no workspace to upgrade"):
        plan_upgrade()


def test_a_workspace_of_a_later_release_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    init(tmp_path, empty=True)
    as_release("99.0")
    with pytest.raises(ReliefbenchError, match="later than the installed"):
        plan_upgrade()


def test_a_new_workspace_holds_no_library_and_only_the_sections_in_use(tmp_path):
    init(tmp_path, empty=True)
    assert not (tmp_path / "reliefbench").exists()
    sections = [line for line in (tmp_path / "params.yaml").read_text().splitlines() if line[:1].isalpha()]
    assert sections == ["models:", "runtime:"]
    files = json.loads((tmp_path / "reliefbench.json").read_text())["files"]
    assert {"dvc.yaml", "README.md", "stages/train.py"} <= files.keys()
    assert files == {name: digest((tmp_path / name).read_bytes()) for name in files}
