"""The pull-request workflow's script, on a local repository with a merge ref as GitHub makes one."""

import re

import pytest

from tests.examples import text_table
from tests.workspaces import ROOT, Workspace

SCRIPT = ROOT / ".github/compare.sh"
LABEL = "</script><script>alert(1)</script>"


@pytest.mark.slow
def test_the_script_builds_both_sides_and_fails_on_a_worse_run(empty, tmp_path):
    table = text_table("multiclass")[0]
    table.replace(table["need"][0], LABEL).to_csv(empty / "needs.csv", index=False)
    columns = {"text": "text", "labels": ["need"], "form": "classes"}
    empty.set(
        datasets={"d": {"reader": "table", "path": "needs.csv", "columns": columns}},
        studies={"s": {"dataset": "d", "task": "multiclass", "protocol": {"kind": "holdout"}}},
        runs={"s-lr": {"study": "s", "model": "lr"}},
    )
    empty.commit()
    empty.run("git switch --quiet --create weak")
    empty.set(runs={"s-lr": {"study": "s", "model": "lr", "settings": {"features": {"max_features": 2}}}})
    empty.commit()
    empty.run("git switch --quiet --detach main && git merge --quiet --no-ff --no-edit weak")
    empty.run("git update-ref refs/pull/1/merge HEAD && git switch --quiet main")

    # What actions/checkout does, at the depth that the workflow asks for.
    depth = re.search(r"fetch-depth: (\d+)", (ROOT / ".github/workflows/compare.yml").read_text())[1]
    (tmp_path / "runner/.venv").mkdir(parents=True)
    runner, fetch = Workspace(tmp_path / "runner"), f"git fetch --quiet file://{empty.path} refs/pull/1/merge"
    runner.run(f"git init --quiet && {fetch} --depth=1 && git checkout --quiet FETCH_HEAD")
    assert "Check out refs/pull/N/merge" in runner.refusal(str(SCRIPT))
    runner.run(f"{fetch} --depth={depth} && touch .venv/.pinned")  # the tests' own environment is on PATH

    done = runner.run(str(SCRIPT), ok=False)
    assert re.match(r"\*\*workspace against base-\w+, on the test set\*\*\n", done.stdout), done.output
    assert re.search(r"\| S \| Logistic regression \|.* worse \| max_features: not set to 2 \|", done.stdout)
    assert "A run got worse" in done.stderr

    runner.run("dvc plots show")
    page = (runner / "dvc_plots/index.html").read_text()
    assert "alert(1)" in page
    assert "<script>alert" not in page
