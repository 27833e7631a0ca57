"""From installing to a labelled inbox, outside the checkout."""

import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

from reliefbench.cli import app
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


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_installed_copy_runs_the_sample_and_the_tutorial(how, tmp_path, built):
    outside = installed(tmp_path, how)
    outside.run("reliefbench init sample --sample && cd sample && dvc repro")
    assert Workspace(outside / "sample").contents("metrics/*/*") == built.contents("metrics/*/*")

    home = Workspace(tmp_path / "équipe de secours", tmp_path / "env/bin")
    home.path.mkdir()
    commands = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    output = home.run(f"bash -ec {shlex.quote(commands)}").output
    assert "Protocol: leave-one-group-out (4 groups in 4 folds)" in output
    own = Workspace(home / "relief")
    labelled = pd.read_excel(own / "labelled.xlsx", engine="openpyxl", dtype={"Ticket": str})
    assert list(labelled["Ticket"]) == [f"{n:03}" for n in range(1, 9)]
    assert labelled.filter(like="predicted_").sum(axis=1).mean() > 0.7
    assert own.run("git add inputs && git ls-files inputs").stdout == "inputs/messages.csv.dvc\n"
    assert "Event C" in (own / "reports/tables/needs-held-out.csv").read_text()
    before, after = (float(re.search(rf"^{when} +([\d.]+)", output, re.M)[1]) for when in ("before", "after"))
    assert after > before + 0.1
    triaged = pd.read_excel(home / "day-one/sorted.xlsx", engine="openpyxl")
    assert triaged["predicted_water"][triaged["Message"].str.contains("dlo")].mean() > 0.85
    assert triaged["Message"][:50].str.contains("dlo").all()


def test_every_command_has_help_with_an_example(built):
    for command in app.registered_commands:
        name = command.callback.__name__
        assert re.search(f"Examples?: reliefbench {name}", built.run(f"reliefbench {name} --help").stdout)
    assert re.fullmatch(r"reliefbench \d+\.\d+\.\d+\n", built.run("reliefbench --version").stdout)
    assert "not an empty folder" in built.refusal("reliefbench init .")
