"""The report in a real browser, with only the folder reports/ served."""

import json
import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag
from urllib.request import ProxyHandler, build_opener

import pytest

from reliefbench.config.params import load_params
from reliefbench.report.page import Report
from reliefbench.store.files import read_json, write_bytes
from tests.report.conftest import EVENTS
from tests.report.summaries import SCRIPT, run_summary, study_summary

pytestmark = pytest.mark.slow


@contextmanager
def serving(folder):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    with server:
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def site(everything):
    with serving(everything / "reports") as address:
        yield address


@pytest.fixture
def page(browser, site):
    """The report, which must have asked for nothing else and logged no error."""
    url = f"{site}index.html"
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.get("about:blank")
    browser.get(url)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    asked = {request["request"]["url"] for request in sent if request["documentURL"] == url}
    assert {address for address in asked if not address.startswith("data:")} == {url}
    assert browser.get_log("browser") == []
    return browser


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)"
    return page.execute_script(script, selector)


def resize(page, width):
    screen = {"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def test_every_link_leads_somewhere_and_every_file_is_linked(page, site, everything):
    fetch = build_opener(ProxyHandler({})).open
    waiting = [f"{site}index.html"]
    ids_by_page = {}
    links = set()
    while waiting:
        address = waiting.pop()
        page.get(address)
        ids_by_page[address] = page.execute_script(
            "return [...document.querySelectorAll('[id]')].map(e => e.id)"
        )
        assert page.execute_script("return [...document.images].every(image => image.naturalWidth > 0)")
        links.update(page.execute_script("return [...document.links].map(link => link.href)"))
        pages = {urldefrag(link).url for link in links if link.startswith(site) and ".html" in link}
        waiting = sorted(pages - ids_by_page.keys())

    assert all(link.startswith(site) for link in links)  # the sample cites no source
    for address, fragment in map(urldefrag, links):
        with fetch(address) as answer:
            assert answer.read()
        assert not fragment or fragment in ids_by_page[address]

    linked = {f"reports/{unquote(urldefrag(link).url.removeprefix(site))}" for link in links}
    files = everything.contents("reports/tables/*", "reports/figures/*", "reports/quotations/*")
    # The page leaves out a table that repeats another.
    repeats = ("-held-out", "floods-labels", "tweets-labels")
    assert {name for name in files if not Path(name).stem.endswith(repeats)} <= linked


def test_the_report_shows_medic_curves_and_events(page, everything):
    text = page.find_element("tag name", "body").text
    assert "This report holds synthetic data" in text
    assert "Models on the test set, in percent" in text
    assert "Learning curves: Micro F1" in text
    assert texts(page, "[aria-label='M: Weighted F1 of each event'] tbody th") == sorted(EVENTS)
    assert "The worst event is south for" in text
    forest = read_json(everything / "data/summaries/m.json")["runs"]["forest"]["figures"]["test"]
    assert "{weighted_f1:.3f} ± {weighted_f1_sd:.3f}".format(**forest) in text


def test_a_replay_is_drawn_and_tabled(page, everything):
    points = read_json(everything / "data/summaries/replays/loop.json")["points"]
    plot = (everything / "reports/figures/loop.replay.svg").read_text()
    assert all(point["method"] in plot for point in points)
    cells = filter(None, texts(page, "#study-r [aria-label$='new labels for each event'] td"))
    assert [cell.split()[0] for cell in cells] == [f"{point['score']:.3f}" for point in points]


def test_a_recall_is_rounded_once(page):
    rows = page.execute_script(
        "return [...document.querySelectorAll('[aria-label*=\"Each label under\"] tbody tr')]"
        ".map(row => [...row.cells].map(cell => cell.textContent))"
    )
    assert len(rows) > 50
    for _, support, missed, _, _, recall, _ in rows:
        exact = (int(support) - int(missed)) / max(int(support), 1)
        assert recall in (f"{exact:.3f}", f"{100 * exact:.1f}")


def test_a_validation_score_that_set_thresholds_is_marked(page, everything):
    assert "‡" in "".join(texts(page, "#study-synthetic-openi [data-name=Validation]"))
    assert "‡" not in "".join(texts(page, "#study-synthetic-mdrm-official [data-name=Validation]"))
    for file in everything.contents("reports/tables/synthetic-openi.*").values():
        assert b"Optimistic" in file


def test_markup_in_a_message_or_label_shows_as_text(page, site):
    assert SCRIPT in texts(page, "#study-m th")
    assert len(texts(page, "script")) == 1
    assert page.title == "reliefbench report"
    page.get(f"{site}quotations/m.html")
    mistake = texts(page, ".mistakes li")[0]
    assert mistake.startswith(f"{SCRIPT} <img src=x> word")
    assert "… (cut short)" in mistake
    assert len(texts(page, "script, img")) == 1
    assert "=kind:a_b & 5%" in texts(page, "summary")
    assert set(texts(page, "details .caption")) == {"Missed", "False alarms"}


def test_a_label_table_sorts_either_way(page):
    table = "#study-synthetic-openi [aria-label$='F1 of each label']"

    def supports():
        return [int(text) for text in texts(page, f"{table} tbody td:nth-child(2)")]

    before = supports()
    assert before not in (sorted(before), sorted(before, reverse=True))
    for reverse in (False, True):
        page.find_element("css selector", f"{table} thead th:nth-child(2) button").click()
        assert supports() == sorted(before, reverse=reverse)


@pytest.mark.parametrize("width", [375, 768, 1300])
def test_the_page_fits_the_screen_and_its_menu_stays_in_view(page, width):
    resize(page, width)
    page.execute_script("for (const details of document.querySelectorAll('details')) details.open = true")
    assert page.execute_script("return document.documentElement.scrollWidth") <= width
    page.execute_script("document.querySelector('nav a[href=\"#study-m\"]').click()")
    assert page.execute_script("return scrollY") > 700
    on_top = "return document.elementFromPoint(...arguments).closest('nav, section').id || 'menu'"
    assert page.execute_script(on_top, 30, 20) == "menu"
    heading = page.execute_script("return document.querySelector('#study-m h2').getBoundingClientRect()")
    assert page.execute_script(on_top, heading["x"] + 5, heading["y"] + 5) == "study-m"


def test_no_word_of_a_label_is_broken_on_a_phone(page):
    resize(page, 375)
    page.execute_script("for (const details of document.querySelectorAll('details')) details.open = true")
    lines_of_words = """
        return [...document.querySelectorAll('tbody th')].flatMap(cell => [...cell.childNodes])
          .filter(node => node.nodeType === Node.TEXT_NODE && /^\\w+$/.test(node.data))
          .map(node => {
            const range = new Range();
            range.selectNode(node);
            return range.getClientRects().length;
          });
    """
    assert set(page.execute_script(lines_of_words)) == {1}


@pytest.mark.parametrize("width", [375, 768])
def test_the_verdicts_are_in_view(browser, project, width):
    params = load_params()
    runs = {model: run_summary(0.5) for model in ("svc", "bernoulli-nb", "multinomial-nb")}
    for model, run in runs.items():
        run["metrics"] = run["figures"] = read_json(project / f"metrics/mdrm-official/{model}.json")
    for file, content in Report(params, {"mdrm-official": study_summary(runs)}, {}, {}, {}).files().items():
        write_bytes(file, content)
    resize(browser, width)
    with serving(project / "reports") as address:
        browser.get(address)
    assert "reproduce 2 of 3 comparable published scores" in texts(browser, "#summary")[0]
    assert "stronger results" in texts(browser, "#summary")[0]
    edges = "return [...document.querySelectorAll('.good, .bad')].map(e => e.getBoundingClientRect().right)"
    assert [edge < width for edge in browser.execute_script(edges)] == [True] * 3


def test_the_page_has_a_dark_theme(page):
    for theme, is_bright in (("dark", False), ("light", True)):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        colour = page.execute_script("return getComputedStyle(document.body).backgroundColor")
        assert (int(re.findall(r"\d+", colour)[0]) > 128) == is_bright
