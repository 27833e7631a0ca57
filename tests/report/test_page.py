import json
import re
from random import Random
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import pytest

from reliefbench.config.params import load_params
from reliefbench.report.descriptions import about
from reliefbench.report.study import StudyTables
from tests.report.conftest import EVENTS, SCRIPT, build, own_study
from tests.workspaces import ROOT


@pytest.fixture
def page(browser, everything):
    """The report, which must have asked for nothing else and logged no error."""
    url = (everything / "reports/index.html").as_uri()
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.get(url)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert {one["request"]["url"] for one in sent if one["documentURL"] == url} - {"data:,"} == {url}
    assert browser.get_log("browser") == []
    return browser


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(one => one.textContent)"
    return page.execute_script(script, selector)


def test_the_report_shows_medic_curves_and_events(page, everything):
    text = page.find_element("tag name", "body").text
    assert "This report holds synthetic data" in text
    assert "Models on the test part, in percent" in text
    assert "Learning curves of micro_f1" in text
    assert texts(page, "[aria-label='m: weighted_f1 of each event'] tbody th") == sorted(EVENTS)
    assert re.search("The worst event for lr.*: south", text)
    assert "resample the test part's 7 events" in text
    forest = json.loads((everything / "data/summaries/m.json").read_text())["runs"]["forest"]["figures"][
        "test"
    ]
    assert "{weighted_f1:.3f} ± {weighted_f1_sd:.3f}".format(**forest) in text


def test_a_replay_is_drawn_and_tabled(page, everything):
    points = json.loads((everything / "data/summaries/replays/loop.json").read_text())["points"]
    legend = texts(page, "#study-r svg[aria-label$='as labels are added'] text")
    assert {point["method"] for point in points} < set(legend)
    cells = filter(None, texts(page, "#study-r [aria-label$='new labels an event'] td"))
    assert [cell.split()[0] for cell in cells] == [f"{point['score']:.3f}" for point in points]


def test_a_recall_is_rounded_once(page):
    rows = page.execute_script(
        "return [...document.querySelectorAll('[aria-label*=\"each label under\"] tbody tr')]"
        ".map(row => [...row.cells].map(cell => cell.textContent))"
    )
    assert len(rows) > 50
    for _, support, missed, _, _, recall, _ in rows:
        exact = (int(support) - int(missed)) / max(int(support), 1)
        assert recall in (f"{exact:.3f}", f"{100 * exact:.1f}")


def test_a_workspace_names_no_paper_that_it_does_not_use(everything):
    printed = everything.run("reliefbench results && reliefbench cite").output
    for text in (printed, (everything / "reports/index.html").read_text()):
        assert not re.search("Published|Ponce|Ranti|Alam|Munro", text)
    assert re.search("The worst event for lr.*: south", printed)


def test_a_validation_figure_that_set_thresholds_is_marked(page, everything):
    assert texts(page, "#study-synthetic-openi [data-name=validation]")[0].endswith("‡")
    assert "‡" not in "".join(texts(page, "#study-synthetic-mdrm-official [data-name=validation]"))
    for file in everything.contents("reports/tables/synthetic-openi.*").values():
        assert b"Optimistic" in file


def test_markup_in_a_message_or_label_shows_as_text(page):
    mistake = texts(page, "#study-m .mistakes li")[0]
    assert mistake.startswith(f"{SCRIPT} <img src=x> word")
    assert "… (cut short)" in mistake
    assert len(texts(page, "script, img")) == 1
    assert page.title == "reliefbench report"
    assert "\u200b" not in "".join(texts(page, "th"))


def test_mistakes_are_shown_by_label(page):
    labels = texts(page, "#study-m .by-label details summary")
    assert "=kind:a_b & 5%" in labels
    assert {"Missed", "False alarms"} == set(texts(page, "#study-m .by-label .caption"))


def test_a_label_table_sorts_either_way(page):
    table = "[aria-label='synthetic-openi (synthetic data): F1 of each label']"

    def supports():
        return [int(one) for one in texts(page, f"{table} tbody td:nth-child(2)")]

    before = supports()
    assert before not in (sorted(before), sorted(before, reverse=True))
    for reverse in (False, True):
        page.find_element("css selector", f"{table} thead th:nth-child(2) button").click()
        assert supports() == sorted(before, reverse=reverse)


def test_the_page_links_each_of_its_files(page, everything):
    links = page.execute_script("return [...document.links].map(one => one.href)")
    linked = {unquote(urlparse(link).path) for link in links if "#" not in link}
    files = everything.contents("reports/tables/*", "reports/figures/*", "metrics/*/*", "params.yaml")
    # The page leaves out a table that repeats another, and this workspace was built without DVC.
    repeats = ("-held-out", "floods-labels", "tweets-labels")
    wanted = {str(everything / name) for name in files if not name.rpartition(".")[0].endswith(repeats)}
    assert wanted <= linked <= {str(everything / name) for name in (*files, "dvc.lock")}


def test_the_page_fits_a_phone_and_has_a_dark_theme(page):
    phone = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.execute_script("for (const one of document.querySelectorAll('details')) one.open = true")
    assert page.execute_script("return document.documentElement.scrollWidth") <= 375
    assert page.execute_script("return document.querySelector('.cards').offsetWidth") <= 375
    for theme, bright in (("dark", False), ("light", True)):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        colour = page.execute_script("return getComputedStyle(document.body).backgroundColor")
        assert (int(re.findall(r"\d+", colour)[0]) > 128) == bright


def test_figures_are_files_and_the_same_each_time(everything):
    before = everything.contents("reports/index.html", "reports/tables/*", "reports/figures/*")
    assert b"/FontFile2" in before["reports/figures/synthetic-mdrm-official-curves-micro_f1.pdf"]
    drawing = ElementTree.fromstring(before["reports/figures/synthetic-mdrm-official-curves-micro_f1.svg"])
    assert "svc, held-out" in drawing.itertext()
    everything.run("python -m stages.report")
    assert everything.contents("reports/index.html", "reports/tables/*", "reports/figures/*") == before


def test_a_thousand_classes_make_a_small_report(empty):
    random = Random(0)
    rows = [
        [f"w{i % 1000 if random.random() < 0.5 else i} {'filler ' * 60}", f"class {i % 1000}", ""]
        for i in range(4000)
    ]
    own_study(empty, "many", rows, {"kind": "holdout", "test": 0.4}, ["majority", "multinomial-nb"])
    files = build(empty).contents("reports/**/*")
    assert sum(map(len, files.values())) < 5_000_000
    assert b"Commonest confusions" in files["reports/index.html"]


def test_studies_never_share_a_file(empty):
    rows = [[f"word{i % 2} n{i}", f"class {i % 2}", ""] for i in range(20)]
    for name in ("a", "a-labels", "published"):
        own_study(empty, name, rows, {"kind": "holdout"}, ["majority"])
    titles = {
        name: text.partition(b"\n")[0] for name, text in build(empty).contents("reports/tables/*.md").items()
    }
    assert titles["reports/tables/a.labels.md"] == b"**a: F1 of each label**"
    assert titles["reports/tables/a-labels.md"] == b"**a-labels: models on the test part**"
    assert titles["reports/tables/published.md"] == b"**published: models on the test part**"


def test_a_study_is_described_by_its_settings():
    task = {"kind": "binary", "targets": ["medical"], "input": "text"}
    text = about(StudyTables(load_params(ROOT / "params.yaml"), "mdrm-medical", {"task": task}))
    assert "yes where aid_related, medical_products, other_aid, hospitals or aid_centers is 1" in text
    assert "only the rows where related is 1" in text
    assert "follows Ponce-López and Spataru 2022" in text
    assert "not MDRM's label medical_help" in text


def test_the_audit_calls_no_row_kept_that_the_study_left_out():
    counts = {"kept: related is 2 (unsure)": 193, "kept, as 0: no impact": 3, "left out: related is 2": 188}
    audit = {"twins": {}, "no_positive": [], "repeats": {"examples": 9, "distinct": 9, "conflicting": 0}}
    study = StudyTables(load_params(ROOT / "params.yaml"), "mdrm-66-33", {"counts": counts, "audit": audit})
    assert study.findings()[1:] == [
        "Odd rows in the source, before the study chose its own: "
        "related is 2 (unsure) (193); no impact (3, as 0).",
        "Rows left out: related is 2 (188).",
    ]
