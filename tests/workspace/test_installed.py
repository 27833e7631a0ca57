"""The command line, and reliefbench as pip installs it, outside the checkout."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from typer.testing import CliRunner

from reliefbench import ReliefbenchError
from reliefbench.cli import app
from reliefbench.workspace.layout import init
from tests.desk.desks import Server
from tests.workspaces import ROOT, Workspace


def installed(tmp_path, how):
    """A new environment that holds reliefbench, and borrows only the packages that it depends on."""
    source = Workspace(tmp_path / "source")
    listed = subprocess.run(
        ["git", "ls-files", "-zco", "--exclude-standard"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    for name in (name for name in listed.stdout.split("\0") if (ROOT / name).is_file()):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes((ROOT / name).read_bytes())
    source.run("git init --quiet")
    source.commit()
    python = tmp_path / "env/bin/python"
    source.run(f"python -m venv --without-pip {tmp_path / 'env'}")
    next((tmp_path / "env").glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    if how == "wheel":
        source.run("python -m build --wheel --no-isolation")
    target = next((source / "dist").glob("*.whl")) if how == "wheel" else f"git+{source.path.as_uri()}"
    source.run(
        f"{python} -m pip install --ignore-installed --no-index --no-deps --no-build-isolation {target}"
    )
    (tmp_path / "env/bin/dvc").symlink_to(Path(sys.executable).with_name("dvc"))
    outside = Workspace(tmp_path, python.parent)
    assert (
        str(tmp_path / "env")
        in outside.run("python -c 'import reliefbench; print(reliefbench.__file__)'").stdout
    )
    return outside


@pytest.mark.slow
@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_installed_copy_runs_the_sample(how, tmp_path, built):
    outside = installed(tmp_path, how)
    outside.run("reliefbench init sample --sample")
    sample = Workspace(outside / "sample", tmp_path / "env/bin")
    sample.repro()
    assert sample.contents("metrics/*/*") == built.contents("metrics/*/*")

    sample.run(f"dvc remote add --default store {tmp_path / 'store'} && dvc push")
    sample.commit()
    outside.run("git clone --quiet sample 'équipe de secours'")
    clone = Workspace(outside / "équipe de secours", tmp_path / "env/bin")
    assert "up to date" in clone.run("dvc pull --quiet && dvc status").stdout


@pytest.mark.slow
def test_an_installed_copy_serves_a_desk_with_no_git_or_dvc(tmp_path, monkeypatch):
    installed(tmp_path, "wheel")
    monkeypatch.setenv("PATH", "")
    program = [tmp_path / "env/bin/reliefbench"]
    with Server(tmp_path / "flood.db", "--words-only", program=program, cwd=tmp_path) as server:
        clinic = server.person("Clinic")
        assert clinic.post("/api/messages", {"text": "We need water"}).json()["labels"] == ["water"]
        assert clinic.rows() == [["We need water"]]
        for file in (ROOT / "reliefbench/desk/static").iterdir():
            assert clinic.get(f"/static/{file.name}").content == file.read_bytes()
        server.stop()


@pytest.mark.parametrize("name", [command.callback.__name__ for command in app.registered_commands])
def test_every_command_has_help_with_an_example(name):
    output = CliRunner().invoke(app, [name, "--help"]).stdout
    assert re.search(f"Examples?: reliefbench {name}", output)


def test_the_version_is_printed():
    assert re.fullmatch(r"reliefbench \d+\.\d+\.\d+\n", CliRunner().invoke(app, ["--version"]).stdout)


def test_init_refuses_a_folder_that_holds_anything(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(ReliefbenchError, match="not an empty folder"):
        init(tmp_path)
