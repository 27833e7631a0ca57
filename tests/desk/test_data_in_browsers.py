"""The screens Add, Summary and Export, and erasure, in a real browser."""

import base64
import re

import pytest

from tests.desk.desks import as_csv, csv_rows, eventually, invented
from tests.desk.files import added, table, texts, workbook

pytestmark = pytest.mark.slow


@pytest.fixture(params=["laptop", "phone"])
def browser(request, url):
    browser = request.getfixturevalue(request.param)
    browser.sign_in(url, "Ana")
    return browser


def choose_file(browser, path, content):
    path.write_bytes(content)
    browser.find("[type=file]").send_keys(str(path))


def choose(browser, name, value):
    from selenium.webdriver.support.select import Select

    eventually(lambda: browser.run("return !document.querySelector('[inert]')"))
    Select(browser.find(f"[name='{name}']")).select_by_value(value)


def test_a_wrong_file_is_seen_taken_back_and_decides_nothing_for_the_next(desk, browser, tmp_path):
    browser.go_to("Add")
    choose_file(browser, tmp_path / "staff.csv", "name,place\nZoé,Jacmel\n".encode("cp1252"))
    browser.sees("Choose its encoding", "#result")
    choose(browser, "encoding", "cp1252")
    browser.sees("Which column holds the messages?")
    choose(browser, "0.text", "place")
    browser.sees("1 new", "#counts")
    assert texts(desk.clinic) == []
    browser.tap("#preview button", times=2)
    browser.sees("staff.csv: added 1 new message.", "#result")
    browser.tap(".upload button", times=2)
    browser.sees("staff.csv was taken back", "#sources")
    assert texts(desk.clinic) == []

    choose_file(browser, tmp_path / "inbox.csv", table("place,message,date | Jacmel,Nou bloké,03/04/2026"))
    browser.sees("Nou bloké", "#preview")
    browser.tap("#preview button")
    assert browser.run("return document.activeElement.name") == "0.order"
    choose(browser, "0.order", "day-first")
    assert not (browser.is_phone and browser.is_too_wide())
    eventually(lambda: browser.run("return !document.querySelector('[inert]')"))
    browser.tap("#preview button")
    browser.sees("inbox.csv", "#sources")
    assert texts(desk.clinic) == ["Nou bloké"]
    assert "2026-04-03" in desk.clinic.get("/summary/day.csv").text


def test_the_page_asks_about_a_second_sheet_and_about_rows_in_doubt(desk, url, laptop, tmp_path):
    added(desk.clinic, "id,text,suivi | 88,Help,appel")
    laptop.sign_in(url, "Ana")
    laptop.go_to("Add")
    sheets = {"SMS": [["id", "text", "suivi"], [88, "Help", "visite"]], "Radio": [["Ford", "Trapped"]]}
    choose_file(laptop, tmp_path / "week.xlsx", workbook(**sheets))
    laptop.sees("may or may not be the same message: 1")
    laptop.tap("[name=unsure][value=known]")
    laptop.sees("1 here already, with new details", "#counts")
    choose(laptop, "1.has_header", "false")
    eventually(lambda: laptop.run("""return document.querySelector("[value='column 2']")"""))
    choose(laptop, "1.text", "column 2")
    laptop.sees("1 new", "#counts")
    laptop.tap("#preview button")
    laptop.sees("week.xlsx", "#sources")
    assert texts(desk.clinic) == ["Help", "Trapped"]


def test_the_summary_can_be_read_on_a_phone_and_prints_on_a_page(desk, url, phone):
    messages = invented(300, ["water", "food", "trapped"])
    rows = [[text, f"2026-03-{row % 28 + 1:02}", f"Camp {row % 40}"] for row, text in enumerate(messages)]
    added(desk.clinic, as_csv(["text", "date", "place"], *rows))
    desk.settle()
    phone.sign_in(url, "Ana")
    phone.go_to("Summary")
    phone.sees("Urgent messages that are still open: 100.")
    assert not phone.is_too_wide()
    sizes = "return [...document.querySelectorAll('main *')].map((each) => getComputedStyle(each).fontSize)"
    assert min(float(size.removesuffix("px")) for size in phone.run(sizes)) >= 11
    printed = base64.b64decode(phone.driver.execute_cdp_cmd("Page.printToPDF", {})["data"])
    assert len(re.findall(rb"/Type /Page\b", printed)) == 1


def test_exports_download_and_say_that_sorting_is_not_finished(desk, url, laptop, tmp_path):
    added(desk.clinic, "text | We need water")
    laptop.sign_in(url, "Ana")
    laptop.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path / "saved"))
    laptop.go_to("Export")
    laptop.tap("[data-export=messages] [value=csv]")
    laptop.sees("Sorting is not finished", "[data-export=messages]")
    (file,) = eventually(lambda: list(tmp_path.glob("saved/flood-messages-*.csv")))
    assert csv_rows(file.read_bytes())[0]["text"] == "We need water"
    laptop.tap("[data-export=backup] button")
    eventually(lambda: list(tmp_path.glob("saved/flood-backup-*.db")))


def test_a_sender_is_erased_after_a_question(desk, browser, url):
    added(desk.clinic, "text,phone | Trapped,5550001 | By the mill,5550001 | Hello,5550002")
    browser.driver.get(url.partition("?")[0] + "messages/1")
    browser.tap("a[href^='/erase']")
    browser.sees("By the mill", "#erase")
    assert len(texts(desk.clinic)) == 3
    browser.lose_next_answer()
    browser.tap("[data-sender]")
    browser.tap(".failure .primary")
    browser.sees("erased already", "h1")
    browser.sees("Earlier exports and backups still hold")
    assert texts(desk.clinic) == ["Hello"]
