import csv
import io

import pandas as pd
import pytest

pytestmark = pytest.mark.slow


def test_slices_and_outside_answers_retrain_nothing(small):
    table = pd.read_csv(small / "inputs/needs.csv")
    table.assign(Language=["Creole", "French"] * 30).to_csv(small / "inputs/needs.csv", index=False)
    small.edit("labels: [water]", "labels: [water], slices: [Language]")
    small.edit("test: 0.5}", "test: 0.5}, slices: [language, length]")
    assert "out of date" in small.refusal("reliefbench export needs")
    before = small.metrics("needs", "nb")
    stages = small.repro("split@needs")

    small.run("reliefbench export needs")
    answers = pd.read_csv(small / "needs-test.csv")
    assert (list(answers), len(answers)) == (["id", "text"], 30)
    answers["answer"] = answers["text"].str.contains("water").map({True: "**Yes.**", False: "No"})
    answers.loc[:2, "answer"] = "I cannot help with that."
    answers.to_csv(small / "inputs/answers.csv", index=False)
    entry = {"study": "needs", "model": "llm", "file": "inputs/answers.csv", "unanswered": "wrong"}
    small.set(
        externals={"needs-llm": entry | {"answered_by": "model-7", "prompt": "Is <b>water</b> needed?"}}
    )
    stages |= small.repro()
    assert stages == {
        "check",
        "prepare@needs",
        "split@needs",
        "external@needs-llm",
        "evaluate@needs",
        "report",
    }

    after = small.metrics("needs", "nb")
    assert after == before | {"slices": after["slices"]}
    llm = small.metrics("needs", "llm")["test"]
    assert (llm["unanswered_rate"], llm["accuracy"], llm["precision"]) == (0.1, 0.9, 1)
    page = (small / "reports/index.html").read_text()
    for shown in ("model-7", "10.0%", "(unanswered)", "F1 by language"):
        assert shown in page
    assert "Is &lt;b&gt;water&lt;/b&gt; needed?" in (small / "reports/quotations/needs.html").read_text()
    rows = csv.DictReader(io.StringIO(small.run("reliefbench results --slices --format csv").stdout))
    sizes = {row["slice"]: int(row["examples"]) for row in rows if row["column"] == "language"}
    assert (sorted(sizes), sum(sizes.values())) == (["Creole", "French"], 30)
