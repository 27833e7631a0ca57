"""The Label and Codebook screens, with Ana at a laptop and Bo on a phone."""

import pytest

from tests.desk.desks import eventually, invented

pytestmark = pytest.mark.slow


@pytest.fixture
def signed_in(url, desk, laptop, phone):
    desk.clinic.send(*invented(12, ["thirsty", "thanks"]))
    desk.settle(suggest=True)
    laptop.sign_in(url, "Ana")
    phone.sign_in(url, "Bo")


def message_of(browser, *, after=""):
    return eventually(lambda: browser.text("#text") != after and browser.text("#text"))


def labelled(desk):
    with desk.open_desk.reading() as state:
        return len(state.history.labellings())


def labels(desk):
    with desk.open_desk.reading() as state:
        return {label.name: label for label in state.history.codebook.labels}


def card(key):
    return f'.code[data-key="{key}"]'


def retype(browser, selector, text):
    browser.find(selector).clear()
    browser.find(selector).send_keys(text)


def test_a_double_tap_or_a_slow_save_answers_one_message(signed_in, desk, phone):
    phone.go_to("Label")
    first = message_of(phone)
    phone.tap("[name=none]", times=2)
    second = message_of(phone, after=first)
    phone.pause()
    assert labelled(desk) == 1

    phone.tap("[value=water]")
    phone.hold_saves()
    phone.tap("[name=save]")
    phone.sees("Saving", "#saving")
    phone.tap("[name=none]")
    phone.tap("[value=food]")
    assert phone.text("#text") == second
    assert not phone.find("[value=food]").is_selected()
    phone.hold_saves(False)
    message_of(phone, after=second)
    phone.sees("You labelled it water.", "#answers")
    assert labelled(desk) == 2
    assert not phone.is_too_wide()


def test_an_answer_that_is_given_up_keeps_its_message_and_ticks(signed_in, desk, laptop):
    laptop.go_to("Label")
    first = message_of(laptop)
    laptop.lose_next_answer()
    laptop.type("2\n")
    laptop.sees("Not saved", ".failure")
    laptop.tap(".failure button:not(.primary)")
    laptop.pause()
    assert laptop.text("#text") == first
    assert laptop.find("[value=water]").is_selected()


def test_an_earlier_answer_can_be_undone_and_its_message_goes_to_one_person(signed_in, desk, laptop, phone):
    laptop.go_to("Label")
    first = message_of(laptop)
    laptop.tap("[name=none]")
    second = message_of(laptop, after=first)
    laptop.tap("[name=skip]")
    message_of(laptop, after=second)
    phone.go_to("Label")
    assert message_of(phone) == second

    laptop.tap("#answers li:nth-child(2) button")
    laptop.sees(first, "#text")
    assert labelled(desk) == 0
    laptop.pause()
    laptop.type("u")
    laptop.sees("Someone else has that message", "#toast")
    assert laptop.text("#text") != second == phone.text("#text")


def test_an_open_label_page_follows_the_codebook(signed_in, laptop, phone):
    phone.go_to("Label")
    first = message_of(phone)
    phone.tap("[value=water]")
    laptop.go_to("Codebook")
    laptop.tap(f"{card('food')} [data-action=remove]")
    laptop.tap("[data-action=add]")
    laptop.type("cash\t\t\t\tmoney")
    laptop.tap("#codebook .primary")
    phone.sees("cash", ".choices")
    assert "food" not in phone.text(".choices")
    assert phone.text("#text") == first
    assert phone.find("[value=water]").is_selected()


def test_a_double_tap_removes_one_label_and_it_comes_back_whole(signed_in, desk, phone):
    before = labels(desk)
    phone.go_to("Codebook")
    assert not phone.is_too_wide()
    phone.tap(f"{card('water')} [data-action=remove]", times=2)
    phone.tap("#codebook .primary")
    eventually(lambda: "Inbox" in phone.driver.title)
    assert list(labels(desk)) == ["rescue", "food"]
    phone.go_to("Codebook")
    phone.tap(f"{card('water')} [data-action=restore]")
    phone.tap("#codebook .primary")
    eventually(lambda: labels(desk) == before)


def test_two_people_edit_the_codebook_at_once(signed_in, desk, laptop, phone):
    for browser, description in [(laptop, "Wells"), (phone, "Bottles")]:
        browser.go_to("Codebook")
        retype(browser, f"{card('water')} [name=description]", description)
    retype(laptop, f"{card('food')} [name=examples]", "We have not eaten\nNo rice")
    phone.tap(f"{card('rescue')} [name=sensitive]")
    laptop.tap("#codebook .primary")
    eventually(lambda: labels(desk)["water"].description == "Wells")

    phone.tap("#codebook .primary")
    phone.sees("Theirs: Wells. Yours: Bottles.", ".failure")
    phone.tap(".failure button:not(.primary)")
    eventually(lambda: labels(desk)["rescue"].sensitive)
    assert labels(desk)["water"].description == "Wells"
    assert labels(desk)["food"].examples == ("We have not eaten", "No rice")

    eventually(lambda: "Inbox" in phone.driver.title)
    phone.go_to("Codebook")
    phone.tap("#edits li:last-child button")
    eventually(lambda: not labels(desk)["food"].examples)
    assert labels(desk)["rescue"].sensitive
