"""The inbox in real browsers, with the taps, delays and colleagues that a shift brings."""

import pytest

from reliefbench.models.codebooks.entries import Code
from reliefbench.triage.first_model import start
from tests.desk.desks import Desk, as_csv, eventually, invented

pytestmark = pytest.mark.slow
ESCAPE = "\ue00c"
FIRST = '.entry[data-id="1"]'
SECOND = '.entry[data-id="2"]'


@pytest.fixture(params=["laptop", "phone"])
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def two_messages(desk):
    desk.clinic.send("We are trapped at the mill", "We need water")
    desk.settle()


def ids_shown(browser):
    return browser.run("return [...document.querySelectorAll('.entry')].map((each) => +each.dataset.id)")


def kinds_stored(desk):
    with desk.open_desk.reading() as state:
        return [change.kind for change in state.history.changes if change.who == "Ana"]


@pytest.mark.parametrize("seconds_between", [0.1, 0.9])
def test_a_double_tap_on_done_is_one_tap_and_the_counts_follow(
    desk, two_messages, url, browser, seconds_between
):
    browser.sign_in(url, "Ana")
    browser.tap(f"{FIRST} [data-action=done]", times=2, seconds_between=seconds_between)
    browser.sees("Done by Ana", FIRST)
    browser.sees("1 to do", ".lead")
    browser.pause()
    assert kinds_stored(desk) == ["done"]


@pytest.mark.parametrize(("pixels_apart", "stored"), [(0, []), (200, ["done"])])
def test_a_second_tap_does_nothing_on_the_next_page(desk, two_messages, url, laptop, pixels_apart, stored):
    laptop.sign_in(url, "Ana")
    link = laptop.find(".labels [href*=water]").rect
    place = (
        f"clientX: {link['x'] + link['width'] / 2 + pixels_apart}, clientY: {link['y'] + link['height'] / 2}"
    )
    # A driver waits for the page to settle, which a finger does not.
    second_tap = f"""addEventListener("DOMContentLoaded", () => document.querySelector("[data-action=done]")
        .dispatchEvent(new MouseEvent("click", {{ bubbles: true, detail: 1, {place} }})))"""
    script = laptop.command("Page.addScriptToEvaluateOnNewDocument", source=second_tap)
    laptop.tap(".labels [href*=water]")
    laptop.sees("water", ".labels [aria-current]")
    laptop.command("Page.removeScriptToEvaluateOnNewDocument", **script)
    laptop.pause()
    assert kinds_stored(desk) == stored


def test_a_slow_save_says_so_and_keeps_what_is_typed_meanwhile(desk, two_messages, url, browser):
    browser.sign_in(url, "Ana")
    browser.tap(f"{FIRST} [data-action=open]")
    browser.tap(f"{FIRST} textarea")
    browser.type("Boat sent.")
    browser.hold_saves()
    browser.tap(f"{FIRST} form .primary", times=2, seconds_between=0.7)
    eventually(lambda: browser.is_on_screen("#saving p"))
    browser.find(f"{FIRST} textarea").send_keys(" Four people")
    browser.tap(f"{FIRST} [value=food]")
    browser.hold_saves(False)

    browser.sees("Boat sent.", f"{FIRST} .note")
    assert browser.find(f"{FIRST} textarea").get_property("value") == "Four people"
    assert browser.find(f"{FIRST} [value=food]").is_selected()
    assert kinds_stored(desk) == ["note"]
    browser.tap(f"{FIRST} form .primary")
    browser.sees("by Ana", FIRST)
    assert desk.clinic.exported(1)["labels"] == "rescue; food"


def test_a_failed_save_keeps_the_note_and_a_retry_stores_it_once(desk, two_messages, url, browser):
    browser.sign_in(url, "Ana")
    browser.tap(f"{FIRST} [data-action=open]")
    browser.find(f"{FIRST} textarea").send_keys("Boat sent")
    browser.lose_next_answer()
    browser.tap(f"{FIRST} [data-action=done]")
    browser.sees("Not saved. The desk did not answer", ".failure")
    assert browser.find(f"{FIRST} textarea").get_property("value") == "Boat sent"
    browser.tap(".failure .primary")
    browser.sees("Done by Ana", FIRST)
    assert kinds_stored(desk) == ["note", "done"]


def test_a_conflict_is_asked_about_once_and_keeping_theirs_keeps_theirs(desk, two_messages, url, browser):
    browser.sign_in(url, "Ana")
    browser.tap(f"{FIRST} [data-action=open]")
    browser.tap(f"{FIRST} [value=food]")
    browser.find(f"{FIRST} textarea").send_keys("Hungry too")
    desk.depot.label(1, "water")
    browser.tap(f"{FIRST} [data-action=done]")
    browser.sees("Depot labelled it water", ".failure")
    browser.tap(".failure button:not(.primary)")
    browser.sees("by Depot", FIRST)
    assert not browser.find(f"{FIRST} [value=food]").is_selected()
    assert kinds_stored(desk) == []

    browser.tap(f"{FIRST} [value=rescue]")
    desk.depot.label(1, "food")
    browser.tap(f"{FIRST} [data-action=done]")
    browser.tap(".failure .primary")
    browser.sees("Done by Ana", FIRST)
    assert kinds_stored(desk) == ["labels", "note", "done"]
    assert desk.clinic.exported(1)["labels"] == "water; rescue"


def test_cancel_and_close_save_nothing(desk, two_messages, url, browser):
    browser.sign_in(url, "Ana")
    for way_out in (["[data-action=cancel]"], ["[data-action=close]", ".failure .primary"]):
        browser.tap(f"{FIRST} [data-action=open]")
        assert not browser.find(f"{FIRST} [value=food]").is_selected()
        browser.tap(f"{FIRST} [value=food]")
        for selector in way_out:
            browser.tap(selector)
        browser.find(f"{FIRST} [data-action=open]")
    assert kinds_stored(desk) == []


def test_after_the_key_o_letters_are_a_note_and_escape_closes(desk, two_messages, url, laptop):
    laptop.sign_in(url, "Ana")
    laptop.type("joduty team, ok")
    laptop.find(f"{FIRST} .choices")
    assert laptop.find(f"{FIRST} textarea").get_property("value") == "duty team, ok"
    laptop.type("\t\n")
    laptop.sees("duty team, ok", f"{FIRST} .note")
    laptop.pause()
    laptop.type("jo")
    laptop.find(f"{SECOND} .choices")
    laptop.pause()
    laptop.type(ESCAPE)
    laptop.find(f"{SECOND} [data-action=open]")
    laptop.pause()
    laptop.type("d")
    laptop.sees("Done by Ana", SECOND)
    laptop.type("u")
    laptop.find(f"{SECOND} [data-action=done]")
    assert kinds_stored(desk) == ["note", "done", "undo"]


@pytest.mark.parametrize("is_from_the_phone", [False, True])
def test_a_hand_over_between_two_people(desk, two_messages, url, laptop, phone, is_from_the_phone):
    ana, ben = (phone, laptop) if is_from_the_phone else (laptop, phone)
    ana.sign_in(url, "Ana")
    ben.sign_in(url, "Ben")

    # Both reach for the same message, and Ana is quicker.
    ben.hold_saves()
    ben.tap(f"{FIRST} [data-action=take]")
    ana.tap(f"{FIRST} [data-action=take]")
    ana.sees("You have it, since", FIRST)
    ben.hold_saves(False)
    ben.sees("Ana took it", ".failure")
    ben.tap(".failure button:not(.primary)")
    ben.sees("Ana has it, since", FIRST)

    ana.tap(f"{FIRST} [data-action=open]")
    ana.find(f"{FIRST} textarea").send_keys("The boat leaves at six")
    ana.find(f"{FIRST} [name=to]").send_keys("ben")
    ana.tap(f"{FIRST} [name='hand over']")
    ana.sees("has it, since", FIRST)
    ben.sees("You have it, since", FIRST)
    ben.sees("The boat leaves at six", FIRST)
    ben.sees("Mine 1", ".owners")
    ben.tap(".owners [href*=mine]")
    eventually(lambda: ids_shown(ben) == [1])

    ben.tap(f"{FIRST} [data-action=open]")
    ben.tap(f"{FIRST} [data-action='put back']")
    ana.find(f"{FIRST} [data-action=take]")
    ana.sees("Nobody's 2", ".owners")
    assert not phone.is_too_wide()


def test_paging_while_the_order_changes_and_something_urgent_arrives(desk, url, browser):
    numbers = desk.clinic.send(*invented(70, ["water", "nothing"]))
    desk.settle()
    browser.sign_in(url, "Ana")
    shown = ids_shown(browser)
    desk.depot.label(shown[0])
    desk.depot.label(max(set(numbers) - set(shown)), "food")
    numbers += desk.depot.send("My son is trapped")
    desk.settle()
    browser.run("scrollTo(0, document.body.scrollHeight)")
    browser.sees("1 new, 1 urgent", "#arrivals")
    assert browser.is_on_screen("#arrivals")

    for _ in range(2):
        browser.tap("[rel=next]")
        eventually(lambda: set(ids_shown(browser)) - set(shown))
        shown.extend(ids_shown(browser))
        browser.sees("1 urgent", "#arrivals")
    assert sorted(shown) == numbers
    browser.tap("#arrivals")
    eventually(lambda: ids_shown(browser) == numbers[-1:])
    browser.go_to("Summary")
    browser.pause()
    assert not browser.run("return document.querySelector('#arrivals').checkVisibility()")


def test_a_list_that_was_made_during_sorting_says_so_and_renews_itself(desk, url, browser):
    desk.clinic.send(*invented(30, ["water"]))
    desk.settle()
    (trapped,) = desk.clinic.send("My son is trapped")
    browser.sign_in(url, "Ana")
    browser.sees("This list is not in order yet")
    browser.tap(".lead")
    assert trapped not in ids_shown(browser)
    desk.settle()
    browser.sees("the most urgent first")
    assert ids_shown(browser)[0] == trapped


def test_a_phone_shows_the_filter_and_whole_texts_and_its_toast_covers_no_button(desk, url, phone):
    long_text = "We need water. " + "The road is closed. " * 60 + "The end."
    desk.clinic.upload(as_csv(["text"], [long_text], ["RT @relief_news: نحتاج إلى الماء water"]))
    desk.settle()
    phone.sign_in(url, "Ana")
    phone.tap("#show-labels")
    phone.tap(".labels [href*=water]")
    phone.sees("Label: water", "#show-labels")
    assert phone.is_on_screen("#show-labels")
    assert phone.find(f"{SECOND} .text").value_of_css_property("direction") == "rtl"

    phone.tap(f"{FIRST} [data-action=open]")
    phone.find(f"{FIRST} form")
    text = phone.find(f"{FIRST} .text")
    assert text.get_property("scrollHeight") == text.get_property("clientHeight")
    phone.tap(f"{SECOND} [data-action=done]")
    toast = phone.find("#toast p")
    assert toast.rect["height"] < phone.find("header").rect["height"]
    assert phone.is_on_screen("#toast button")
    assert phone.is_on_screen(f"{SECOND} [data-action=reopen]")
    assert not phone.is_too_wide()
    eventually(lambda: not phone.text("#toast"))


def test_one_of_154_labels_is_quick_to_find(tmp_path, browser):
    codes = [
        Code(f"code {number}", "", f"word{number}", groups=(f"Type {number % 4}", f"Topic {number % 28}"))
        for number in range(100, 254)
    ]
    start(codes, tmp_path / "codes.zip", words_only=True)
    desk = Desk(tmp_path / "feedback.db", tmp_path / "codes.zip")
    desk.clinic.send("About word250", "About word101")
    desk.settle()
    with desk.served() as url:
        browser.sign_in(url, "Ana")
        if browser.is_phone:
            browser.tap("#show-labels")
        assert browser.is_on_screen(".labels > a:last-child")
        browser.find(".labels .find").send_keys("250")
        browser.tap(".labels details a:not([hidden])")
        eventually(lambda: ids_shown(browser) == [1])

        browser.tap(f"{FIRST} [data-action=open]")
        assert browser.find(f"{FIRST} .choices").rect["height"] < 450
        browser.find(f"{FIRST} .find").send_keys("177\n")
        assert browser.text(f"{FIRST} .choices").split("\n")[1:] == ["code 177", "code 250"]
        browser.tap(f"{FIRST} [value='code 177']")
        browser.tap(f"{FIRST} form .primary")
        browser.sees("by Ana", FIRST)
        assert not browser.is_phone or not browser.is_too_wide()
    assert desk.clinic.exported(1)["labels"] == "code 177; code 250"
