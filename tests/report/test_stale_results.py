"""`results` on metric files that the pipeline would build again."""

import csv

import pytest

from reliefbench.errors import ReliefbenchError
from tests.report.test_results import run


@pytest.fixture
def stale_svc(project, monkeypatch):
    stale = {("mdrm-66-33", "svc"): "its settings or code changed"}
    monkeypatch.setattr("reliefbench.pipeline.freshness.stale_runs", lambda params: stale)


@pytest.mark.parametrize(
    "options",
    ["", "--brief", "--study mdrm-66-33", "--metric macro_f1", "--format latex", "--format markdown"],
)
def test_every_table_says_that_a_result_is_out_of_date(stale_svc, options):
    assert "Out of date" in run(f"results {options}")


def test_only_the_stale_run_is_marked_and_it_gets_no_verdict(stale_svc):
    rows = csv.DictReader(run("results --format csv").splitlines())
    assert [(row["study"], row["model"]) for row in rows if "Out of date" in row["notes"]] == [
        ("mdrm-66-33", "svc")
    ]
    (line,) = (line for line in run("results").splitlines() if " 0.83 " in line)
    assert "out of date" in line
    assert "reproduce " not in run("results --brief")


def test_results_that_no_lock_vouches_for_stay_out_of_the_readme(project):
    before = (project / "README.md").read_bytes()
    with pytest.raises(ReliefbenchError, match=r"out of date.*dvc repro"):
        run("results --readme")
    assert (project / "README.md").read_bytes() == before
