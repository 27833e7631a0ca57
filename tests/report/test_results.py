import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from reliefbench.cli import app
from reliefbench.config.params import load_params
from reliefbench.errors import ReliefbenchError
from reliefbench.evaluation.stored_scores import read_metrics
from reliefbench.report.names import model_name
from reliefbench.report.published import reproductions
from reliefbench.report.readme import updated_pages
from reliefbench.report.result_files import from_metric_files
from reliefbench.store.files import read_json, write_json
from reliefbench.workspace.presets import enable
from tests.workspaces import ROOT, Workspace

pytestmark = pytest.mark.usefixtures("current")

OWN = {"reader": "table", "path": "m.csv", "columns": {"text": "text"}, "citation": "R&D_unit, 100% {ours"}


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False).stdout


def published_row(study, model):
    studies = from_metric_files(load_params())
    (row,) = (
        row for row in reproductions(studies) if (row.study.name, row.published.model) == (study, model)
    )
    return row


def verdict(study, model):
    return published_row(study, model).verdict


def with_scores(study, model, **test):
    file = Path(f"metrics/{study}/{model}.json")
    content = read_json(file)
    content["test"] |= test
    write_json(file, content)
    return content


@pytest.mark.parametrize(("ours", "expected"), [(0.85, "reproduced"), (0.8099, "not reproduced")])
def test_the_verdict_follows_one_rule(project, ours, expected):
    with_scores("mdrm-66-33", "svc", micro_precision=ours)
    assert verdict("mdrm-66-33", "svc") == expected


def test_some_scores_get_no_verdict(project):
    with_scores("floods-severity", "bow-nb", precision=0.68)
    assert verdict("floods-severity", "bow-nb") == "not comparable"
    assert verdict("floods-severity", "distilbert") == "not run: make deep"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("test: 0.33", "test: 0.1", "studies.mdrm-66-33.protocol.test"),
        ("drop: {related: [2]}", "drop: {related: [2], genre: [social]}", "studies.mdrm-66-33.drop.genre"),
        ("[related, request, offer,", "[related,", "studies.mdrm-66-33.targets"),
        ("path: data/raw/mdrm", "path: inputs/mine", "the files of datasets.mdrm"),
        ("7ca5e54492d0002c", "0ca5e54492d0002c", "the files of datasets.mdrm"),
        ("reader: mdrm", "reader: mdrm-2021", "studies.mdrm-66-33.dataset"),
        ("C: 1, gamma: 1", "C: 1, gamma: 2", "svc.estimator.gamma"),
    ],
)
def test_a_changed_run_is_no_reproduction(project, old, new, cause):
    Workspace(project).edit(old, new)
    assert verdict("mdrm-66-33", "svc") == "not comparable"
    assert f"differs from the paper's in {cause}." in published_row("mdrm-66-33", "svc").reason


def test_a_change_that_cannot_move_the_score_keeps_the_verdict(project):
    Workspace(project).edit("folds: 5", "folds: 0")
    assert verdict("mdrm-66-33", "svc") == "reproduced"


def test_no_score_is_rounded_twice(project):
    for file in Path("metrics/floods-severity").iterdir():
        if file.stem != "tuned":
            file.unlink()
    with_scores("floods-severity", "tuned", recall=round(61 / 65, 4))
    metrics = read_metrics("floods-severity", "tuned")
    command = "results --study floods-severity --metric recall"
    assert " 0.9385\n" in run(command)
    tuned = {"metrics": metrics, "figures": {"test": metrics["test"] | {"recall": 61 / 65}}}
    write_json(Path("data/summaries/floods-severity.json"), {"runs": {"tuned": tuned}})
    assert " 0.938\n" in run(command)
    with_scores("floods-severity", "tuned", recall=0.5)  # the summary is now of other results
    assert " 0.500\n" in run(command)


@pytest.mark.slow
def test_a_papers_table_has_the_best_in_bold_and_marks_its_equals(everything, monkeypatch):
    monkeypatch.chdir(everything.path)
    for name in ("m", "synthetic-mdrm-official"):
        summary = read_json(Path(f"data/summaries/{name}.json"))
        text = run(f"results --format latex --study {name}")
        assert rf"\label{{tab:{name}}}" in text
        for model, entry in summary["runs"].items():
            start = f"{model_name(load_params(), model)} &"
            (line,) = (line for line in text.splitlines() if line.startswith(start))
            against = entry["against_best"] or {"difference": 0}
            assert (r"\textbf" in line) == (against["difference"] == 0)
            assert (r"\dagger" in line) == (
                against["difference"] != 0 and against["verdict"] == "within noise"
            )
            assert (r"$\pm$" in line) == (model == "forest")


def test_csv_has_a_row_for_each_score_of_the_metric_files(project):
    rows = list(csv.DictReader(run("results --format csv --metric hamming_loss").splitlines()))
    assert {row["study"] for row in rows} == {"mdrm-official", "mdrm-66-33", "openi-findings"}
    for row in rows:
        content = json.loads(Path(f"metrics/{row['study']}/{row['model']}.json").read_text())
        assert float(row["value"]) == content["test"]["hamming_loss"]
        lowest = min(float(one["value"]) for one in rows if one["study"] == row["study"])
        assert (row["best"] == "yes") == (float(row["value"]) == lowest)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("results --study mdrm-oficial", 'Did you mean "mdrm-official"'),
        ("results --metric macro-f1", 'Did you mean "macro_f1"'),
        ("results --study mdrm-official --study mdrm-medical --metric f1", "mdrm-official has none of these"),
        ("cite --study floods", "There is no study"),
    ],
)
def test_a_wrong_choice_is_named(project, command, message):
    with pytest.raises(ReliefbenchError, match=message):
        run(command)


def test_events_and_published_marks_need_only_the_metric_files(project):
    Path("params.yaml").write_text(enable(Path("params.yaml").read_text(), "events"))
    events = {"count": 3, "left_out": 1, "worst": {"fire": 0.4}, "macro_f1": {"fire": 0.4, "flood": 0.6}}
    test = {"macro_f1": 0.55, "macro_f1_sd": 0.01, "seed_count": 5}
    write_json(Path("metrics/crisislex-later-events/lr.json"), {"test": test, "events": events})
    printed = run("results")
    assert re.search(r"fire +0.400\nflood +0.600", printed)
    assert "The worst event is fire for Logistic regression.\n1 event(s) have no positive" in printed
    assert "beside published ones, which are not strictly comparable" in printed
    assert re.search(r"their best +Seeberger et al. 2025 +0.563 *\nlr +ours +0.550 ± 0.010", printed)


def test_cite_gives_only_what_the_studies_use(project):
    assert re.findall(r"@\w+\{(.*),", run("cite --study mdrm-medical")) == [
        "ponce-lopez2022",
        "munro2012",
        "reliefbench",
    ]
    Workspace(project).set(datasets={"mdrm": OWN})
    assert re.findall(r"@\w+\{(.*),", run("cite --study mdrm-medical")) == ["data-mdrm", "reliefbench"]
    assert "mdrm-66-33" not in run("results").partition("Main metrics")[0]


@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs bibtex on PATH")
def test_bibtex_reads_every_entry(project):
    Workspace(project).set(datasets={"tweets": OWN})
    Path("all.bib").write_text(entries := run("cite"))
    Path("paper.aux").write_text("\\citation{*}\n\\bibstyle{plain}\n\\bibdata{all}\n")
    assert (
        "Warning"
        not in subprocess.run(["bibtex", "paper"], check=True, capture_output=True, text=True).stdout
    )
    assert Path("paper.bbl").read_text().count(r"\bibitem") == entries.count("@")


def test_brief_results_are_one_short_table(project):
    lines = run("results --brief").splitlines()
    assert len([line for line in lines if line.startswith("---")]) == 1
    assert len(lines) <= 21
    assert re.search(r"mdrm-medical +svc +f1 +0\.793 +0\.684", "\n".join(lines))


@pytest.mark.parametrize("is_doubtful", [True, False])
def test_the_marks_on_a_best_score_come_from_the_audit_and_the_paired_test(project, is_doubtful):
    for file in Path("metrics").glob("*.details.json"):
        file.unlink()
    details = {
        "near_duplicates": {"examples": 100, "near": 5 if is_doubtful else 4},
        "against_best": {"majority": {"worse": not is_doubtful}},
    }
    write_json(Path("metrics/mdrm-medical.details.json"), details)
    printed = run("results --brief")
    assert bool(re.search(r"mdrm-medical +svc +f1 +0\.793 \(a\)\(b\)", printed)) == is_doubtful
    assert ("near-duplicate" in printed, "Within noise of the baseline" in printed) == (is_doubtful,) * 2


def test_a_table_with_intervals_names_their_method(project):
    text = run("results --format markdown --study openi-findings")
    assert "expanded percentile bootstrap" in text and "Bayesian bootstrap" in text


def test_search_keywords_are_not_called_events(project):
    assert not re.search("event|%20", run("results") + run("results --brief"))


def test_the_readme_gets_the_published_scores_and_medic_and_the_docs_the_rest(project):
    markers = "Before.\n<!-- results -->\nold\n<!-- /results -->\nAfter.\n"
    for page in ("README.md", "docs/researchers/scores.md"):
        Path(page).parent.mkdir(exist_ok=True)
        Path(page).write_text(markers)
    shutil.rmtree("docs/results/mdrm-medical")
    run("results --readme")

    readme = Path("README.md").read_text()
    assert readme.startswith("Before.\n") and readme.endswith("After.\n") and "old" not in readme
    assert "| Messages, 66/33 split | SVC | Micro precision | 0.83 | 0.828 | reproduced (a) |" in readme
    assert "not comparable" not in readme
    sign = re.search(r"\| MEDIC images \(a subset\) \|.* \| 0\.791 (\(\w\)) \|", readme)[1]
    assert f"\n{sign} A subset of MEDIC" in readme

    scores = Path("docs/researchers/scores.md").read_text()
    assert re.search(r"\| Medical or other aid \| [\d./ ]+ \| [\d./ ]+ \| not run \|", scores)
    kept = read_json(Path("docs/results/floods-severity/distilbert.json"))["test"]
    shown = re.search(r"\| Flood severity (\| [\d./ ]+ ){2}\| (.*) / (.*) / (.*) \|", scores).groups()[1:]
    assert list(map(float, shown)) == pytest.approx([kept["precision"], kept["recall"], kept["f1"]], abs=5e-4)


def test_the_readme_and_the_docs_show_the_metric_files(monkeypatch):
    monkeypatch.chdir(ROOT)
    pages = updated_pages(from_metric_files(load_params()))
    assert len(pages) == 2
    for page, text in pages.items():
        assert page.read_text() == text, "run: reliefbench results --readme"
