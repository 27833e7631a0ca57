import csv
import json
import os
import re
import shutil

import pytest

from reliefbench.config.params import load_params
from reliefbench.report.formats import Table, as_latex, as_markdown
from reliefbench.report.published import published_table
from reliefbench.report.readme import with_results
from reliefbench.workspace.sample.texts import delimited
from tests.workspaces import ROOT, new_workspace

SCRIPT = "<script>document.title='ran'</script>"
CLASSES = [SCRIPT, "=1+1", "a_b & 5%"]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A study whose labels, groups and messages look like markup and formulas."""
    workspace = new_workspace(tmp_path_factory.mktemp("report") / "awkward", "--empty")
    rows = [
        [f"{SCRIPT} <img src=x> word{(i + (i % 7 == 0)) % 3}", CLASSES[i % 3], CLASSES[i // 20]]
        for i in range(60)
    ]
    (workspace / "m.csv").write_bytes(delimited([["text", "=kind", "event"], *rows]))
    workspace.run("reliefbench add m.csv --name m --text text --label =kind --group event --form classes")
    workspace.repro()
    return workspace


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    for argument in [
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        *quiet,
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def visit(browser, workspace):
    url = (workspace / "reports/index.html").as_uri()
    browser.get(url)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert {one["request"]["url"] for one in sent if one["documentURL"] == url} - {"data:,"} == {url}
    assert browser.get_log("browser") == []
    return browser.find_element("tag name", "body").text


def test_the_report_opens_alone_and_fits_a_phone(browser, built):
    text = visit(browser, built)
    assert browser.find_element("class name", "caption").text == "Models on the test part"
    assert "Published" not in text
    assert "This report holds synthetic data" in text
    assert "Models on the test part, in percent" in text
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride",
        {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False},
    )
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 375


def test_markup_in_a_message_or_label_shows_as_text(browser, awkward):
    assert f"{SCRIPT} <img src=x> word" in visit(browser, awkward)
    assert browser.find_elements("css selector", "script, img") == []
    assert browser.title == "reliefbench report"


def test_labels_stay_text_in_csv_and_latex(awkward):
    cells = [
        cell
        for text in awkward.contents("reports/tables/*.csv").values()
        for row in csv.reader(text.decode().splitlines())
        for cell in row
    ]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith("=")]
    assert r"a\_b \& 5\% & 20 &" in (awkward / "reports/tables/m-held-out.tex").read_text()


def test_markdown_and_latex_escape_their_own_syntax():
    table = Table("t", "T", ["a|b", "n"], [["[x](y) <b> \\input{z}\nnext", "-0.5"]])
    assert "| a\\|b | n |\n| --- | --: |\n| \\[x\\](y) \\<b\\> \\\\input{z} next | -0.5 |" in as_markdown(
        table
    )
    assert r"\textbackslash{}input\{z\} next & -0.5 \\" in as_latex(table)


@pytest.mark.parametrize(
    ("study", "model", "test", "verdict"),
    [
        ("mdrm-66-33", "svc", {"micro_precision": 0.85}, "reproduced"),
        ("mdrm-66-33", "svc", {"micro_precision": 0.8099}, "not reproduced"),
        ("mdrm-66-33", "svc", {}, "not run: make"),
        ("floods-severity", "bow-nb", {"precision": 0.68}, "not comparable"),
    ],
)
def test_the_verdict_follows_one_rule(study, model, test, verdict):
    (row,) = (
        row for row in published_table({(study, model): {"test": test}}).rows if row[:2] == [study, model]
    )
    assert re.fullmatch(rf"{verdict} \(\d\)", row[-1])


def test_the_readme_shows_the_metric_files(monkeypatch):
    monkeypatch.chdir(ROOT)
    readme = (ROOT / "README.md").read_text()
    assert with_results(readme, load_params()) == readme, "run: reliefbench results --readme"
