import re
import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

from reliefbench import ReliefbenchError
from reliefbench.cli import app
from reliefbench.config.params import load_params
from reliefbench.datasets import read_dataset
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.slices import slices_of
from tests.examples import text_table
from tests.workspaces import SMALL_PARAMS, small_workspace

ADD = "add inbox.csv --name new --text text --label water"


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "params.yaml").write_text(SMALL_PARAMS)
    table, _ = text_table("binary", 200)
    table = table.assign(event=["flood", "quake", "storm", "fire"] * 50, Language=["fr"] * 120 + [""] * 80)
    table.to_csv("inbox.csv", index=False)


@pytest.mark.slow
def test_add_sets_up_a_matrix_with_slices_that_the_stages_can_build(tmp_path, monkeypatch):
    monkeypatch.chdir(small_workspace(tmp_path / "workspace").path)
    shutil.copy(tmp_path / "inbox.csv", "inbox.csv")
    options = "--group event --protocol each-group --slice language --slice length"
    output = CliRunner().invoke(app, f"{ADD} {options}", catch_exceptions=False).output
    assert "a fit for each of 4 groups" in output
    params = load_params()
    prepared = read_dataset(params.datasets["new"])
    experiment = experiment_of(prepared.table, prepared.labels, params.studies["new"])
    slices = slices_of(prepared.table, params.studies["new"], experiment)
    assert (len(experiment.partitions), list(slices)) == (4, ["id", "language", "length"])
    assert slices["language"].value_counts().to_dict() == {"fr": 120, "(empty)": 80}


@pytest.mark.parametrize("options", ["events --group-by-file", "inbox.csv --group event"])
def test_a_study_can_be_sliced_by_its_groups_wherever_they_come_from(options, tmp_path):
    (tmp_path / "events").mkdir()
    for event, rows in pd.read_csv("inbox.csv").groupby("event"):
        rows.to_csv(f"events/{event}.csv", index=False)
    command = f"add {options} --name new --text text --label water --slice group --dry-run"
    output = CliRunner().invoke(app, command, catch_exceptions=False).output
    assert re.search(r"50\s+quake", output.partition("Slices by group")[2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--protocol each-group", "needs --group"),
        ("--slice text", "holds the messages"),
        ("--slice langauge", 'no column "langauge"'),
    ],
)
def test_what_cannot_be_set_up_is_refused(options, message):
    with pytest.raises(ReliefbenchError, match=message):
        CliRunner().invoke(app, f"{ADD} {options}", catch_exceptions=False)
