"""The commands of docs/tutorial.md, run as they are written."""

import re
import shlex

import pandas as pd
import pytest

from tests.workspaces import ROOT, Workspace


@pytest.mark.slow
def test_the_tutorial_leads_from_a_table_to_a_sorted_inbox(tmp_path):
    home = Workspace(tmp_path / "équipe de secours")
    home.path.mkdir()
    commands = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    assert "leave-one-group-out" in home.run(f"bash -ec {shlex.quote(commands)}").output

    own = Workspace(home / "relief")
    labelled = pd.read_excel(own / "labelled.xlsx", engine="openpyxl", dtype={"Ticket": str})
    assert list(labelled["Ticket"]) == [f"{n:03}" for n in range(1, 9)]
    assert labelled.filter(like="predicted_").sum(axis=1).mean() > 0.7
    assert own.run("git add inputs && git ls-files inputs").stdout == "inputs/messages.csv.dvc\n"
    assert "Event C" in (own / "reports/tables/needs-held-out.csv").read_text()

    triaged = pd.read_excel(home / "day-one/sorted.xlsx", engine="openpyxl")
    assert triaged["predicted_water"][triaged["Message"].str.contains("dlo")].mean() > 0.85
    assert triaged["Message"][:50].str.contains("dlo").all()
