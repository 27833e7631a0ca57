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
from reliefbench.report.readme import with_results
from reliefbench.store.files import read_json, write_json
from reliefbench.workspace.presets import enable
from tests.workspaces import ROOT, Workspace

OWN = {"reader": "table", "path": "m.csv", "columns": {"text": "text"}, "citation": "R&D_unit, 100% {ours"}


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False).stdout


def verdict(study, model):
    """As `results` gives it, which the README must agree with."""
    printed = re.search(rf"^{study} +{model} .*  (\D+) \(\d+\)$", run("results --readme"), re.MULTILINE)[1]
    if not printed.startswith("not run"):
        assert re.search(rf"\| {study} \| {model} \|.*\| {printed} \(\d+\) \|", Path("README.md").read_text())
    return printed


def with_figures(study, model, **test):
    content = read_json(file := Path(f"metrics/{study}/{model}.json"))
    write_json(file, content := content | {"test": content["test"] | test})
    return content


@pytest.mark.parametrize(("ours", "expected"), [(0.85, "reproduced"), (0.8099, "not reproduced")])
def test_the_verdict_follows_one_rule(project, ours, expected):
    with_figures("mdrm-66-33", "svc", micro_precision=ours)
    assert verdict("mdrm-66-33", "svc") == expected


def test_some_figures_get_no_verdict(project):
    with_figures("floods-severity", "bow-nb", precision=0.68)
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
    assert f"differs from the paper's in {cause}." in (project / "README.md").read_text()


def test_a_change_that_cannot_move_the_figure_keeps_the_verdict(project):
    Workspace(project).edit("folds: 5", "folds: 0")
    assert verdict("mdrm-66-33", "svc") == "reproduced"


def test_results_of_settings_that_were_taken_back_are_no_reproduction(project):
    svc = load_params().models["svc"].model_dump(exclude_unset=True)
    svc["estimator"]["C"] = 9
    stage = {"params": {"params.yaml": {"models.svc": svc}}}
    write_json(project / "dvc.lock", {"stages": {"train@mdrm-66-33-svc": stage}})
    assert verdict("mdrm-66-33", "svc") == "not comparable"


def test_no_figure_is_rounded_twice(project):
    for file in Path("metrics/floods-severity").iterdir():
        if file.stem != "tuned":
            file.unlink()
    metrics = with_figures("floods-severity", "tuned", recall=round(61 / 65, 4))
    command = "results --study floods-severity --metric recall"
    assert " 0.9385\n" in run(command)
    tuned = {"metrics": metrics, "figures": {"test": metrics["test"] | {"recall": 61 / 65}}}
    write_json(Path("data/summaries/floods-severity.json"), {"runs": {"tuned": tuned}})
    assert " 0.938\n" in run(command)
    with_figures("floods-severity", "tuned", recall=0.5)  # the summary is now of other results
    assert " 0.500\n" in run(command)


def test_a_papers_table_has_the_best_in_bold_and_marks_its_equals(everything, monkeypatch):
    monkeypatch.chdir(everything.path)
    for name in ("m", "synthetic-mdrm-official"):
        summary = read_json(Path(f"data/summaries/{name}.json"))
        text = run(f"results --format latex --study {name}")
        assert rf"\label{{tab:{name}}}" in text
        for model, one in summary["runs"].items():
            (line,) = (line for line in text.splitlines() if line.startswith(f"{model} &"))
            against = one["against_best"] or {"difference": 0}
            assert (r"\textbf" in line) == (against["difference"] == 0)
            assert (r"\dagger" in line) == (against["difference"] != 0 and not against["worse"])
            assert (r"$\pm$" in line) == (model == "forest")


def test_csv_has_a_row_for_each_figure_of_the_metric_files(project):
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
    assert "The worst event for lr: fire.\n1 event(s) have no positive" in printed
    assert "beside published marks, which are not comparable" in printed
    assert re.search(r"their best +Seeberger et al. 2025 +0.563 *\nlr +ours +0.550 ± 0.010", printed)


def test_cite_gives_only_what_the_studies_use(project):
    assert re.findall(r"@\w+\{(.*),", run("cite --study mdrm-medical")) == [
        "ponce-lopez2022",
        "munro2012",
        "reliefbench",
    ]
    Workspace(project).set(datasets={"mdrm": OWN})
    assert re.findall(r"@\w+\{(.*),", run("cite --study mdrm-medical")) == ["data-mdrm", "reliefbench"]
    assert "mdrm-66-33" not in run("results").partition("Headlines")[0]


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


def test_the_readme_has_the_papers_binary_comparison(project):
    shutil.rmtree("docs/results/mdrm-medical")
    kept = read_json(Path("docs/results/floods-severity/distilbert.json"))["test"]
    text = with_results("<!-- results -->\n<!-- /results -->", load_params())
    assert re.search(r"\| mdrm-medical \| [\d./ ]+ \| [\d./ ]+ \| not run \|", text)
    shown = re.search(r"\| floods-severity (\| [\d./ ]+ ){2}\| (.*) / (.*) / (.*) \|", text).groups()[1:]
    assert list(map(float, shown)) == pytest.approx([kept["precision"], kept["recall"], kept["f1"]], abs=5e-4)


def test_the_readme_shows_the_metric_files(monkeypatch):
    monkeypatch.chdir(ROOT)
    readme = (ROOT / "README.md").read_text()
    assert with_results(readme, load_params()) == readme, "run: reliefbench results --readme"
