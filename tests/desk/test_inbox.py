import html
import re

import pytest

from reliefbench.desk.rows import MOST_ENTRIES
from tests.desk.desks import Desk, as_csv, invented, words_of

AT_14 = "We are five people and we need water, at number 14 Rue Capois beside the old church"
AT_41 = "We are five people and we need water, at number 41 Rue Capois beside the old church"


def test_an_empty_desk_says_what_to_do_first(desk):
    for page in ("/", "/label", "/summary"):
        assert "Add an export of your inbox" in desk.clinic.get(page).text


def test_messages_are_ordered_by_priority_and_then_by_score(desk):
    desk.clinic.send("Thank you", "water", "water, water, dlo", "My son is trapped")
    desk.settle()
    assert desk.clinic.rows() == [["My son is trapped"], ["water, water, dlo"], ["water"], ["Thank you"]]


def test_a_message_that_is_not_sorted_yet_comes_before_those_with_no_label(desk):
    desk.clinic.send("Thank you", "We need water")
    desk.settle()
    desk.clinic.send("Just arrived")
    assert desk.clinic.rows() == [["We need water"], ["Just arrived"], ["Thank you"]]
    assert "Not sorted yet" in desk.clinic.get("/").text


def test_filters_by_label_and_status(desk):
    water, _, _ = desk.clinic.send("We need water", "We need food", "Thank you")
    desk.settle()
    assert desk.clinic.rows(label="water") == [["We need water"]]
    assert desk.clinic.rows(label=" none") == [["Thank you"]]
    desk.clinic.change("done", water)
    assert desk.clinic.rows(label="water") == []
    assert desk.clinic.rows(status="done") == [["We need water"]]
    assert len(desk.clinic.rows(status="all")) == 3


@pytest.mark.parametrize(
    ("query", "expected"),
    [("LEOGANE eau", "De l'eau à Léogâne"), ("3712", "Hello"), ("truck", "100% (wet)"), ("انقاذ", "إِنقاذ")],
)
def test_search_ignores_case_and_accents_and_reads_columns_and_notes(desk, query, expected):
    rows = [("De l'eau à Léogâne", ""), ("Hello", "37123456"), ("100% (wet)", ""), ("إِنقاذ", "")]
    desk.clinic.upload(as_csv(("text", "phone"), *rows))
    desk.clinic.change("note", 3, note="A truck is coming")
    assert desk.clinic.rows(search=query) == [[expected]]
    assert desk.clinic.rows(search="% (") == [["100% (wet)"]]


def test_finishing_one_page_skips_nothing_on_the_next(desk):
    texts = invented(60, ["water", "nothing"])
    desk.clinic.send(*texts)
    desk.settle()
    address = "/"
    for _ in range(3):
        page = desk.clinic.get(address).text
        desk.clinic.change("done", *map(int, ",".join(re.findall(r'data-ids="(.*?)"', page)).split(",")))
        address = html.unescape("".join(re.findall(r'rel="next" href="(.*?)"', page)))
    assert not address
    assert {row["status"] for row in desk.clinic.export()} == {"done"}


def test_near_duplicates_share_a_row_in_which_another_address_stays_visible(desk):
    desk.clinic.send(AT_14, AT_14.upper())
    desk.settle()
    desk.clinic.send(AT_41)
    desk.settle()
    page = desk.clinic.get("/").text
    assert desk.clinic.rows() == [[AT_14, AT_41]]
    assert re.findall("<mark>(.*?)</mark>", page) == ["14", "41"]
    assert "3 messages look alike" in page
    assert "Sent 2 times" in page
    assert desk.clinic.rows(like=1) == [[AT_14], [AT_14.upper()], [AT_41]]


def test_the_same_words_from_two_places_show_both(desk):
    desk.clinic.upload(as_csv(("text", "address"), ("Help us", "14 Rue Capois"), ("Help us", "2 Mill Road")))
    assert desk.clinic.rows() == [["Help us"]]
    assert "Sent 2 times 14 Rue Capois 2 Mill Road" in words_of(desk.clinic.get("/").text)


def test_a_row_offers_to_close_only_the_messages_that_it_shows(desk):
    desk.clinic.send(*(AT_14.replace("14", str(number)) for number in range(10, 10 + MOST_ENTRIES + 3)))
    desk.settle()
    page = desk.clinic.get("/").text
    assert len(re.findall("data-ids", page)) == MOST_ENTRIES
    assert "3 more are not shown" in page


def test_a_new_copy_of_a_finished_message_is_to_do(desk):
    (first,) = desk.clinic.send(AT_14)
    desk.clinic.change("note", first, note="Truck sent")
    desk.clinic.change("done", first)
    desk.clinic.send(AT_14, AT_41)
    desk.settle()
    assert desk.depot.rows() == [[AT_14, AT_41]]
    page = words_of(desk.depot.get("/").text)
    assert "The same words came before, and Clinic marked that message as done" in page
    assert "Truck sent" in page


@pytest.mark.parametrize(
    ("kind", "fields", "column", "value"),
    [
        ("labels", {"answers": {"food": True, "water": False}}, "labels", "food"),
        ("note", {"note": "Called back"}, "notes", r"Clinic, \d{4}-\d\d-\d\d \d\d:\d\d\S+: Called back"),
        ("done", {}, "done_by", "Clinic"),
    ],
)
def test_each_change_records_who_made_it_and_can_be_undone(desk, kind, fields, column, value):
    (message,) = desk.clinic.send("We need water")
    desk.settle()
    before = desk.clinic.exported(message)
    change = desk.clinic.change(kind, message, **fields).json()["change"]
    assert re.fullmatch(value, desk.clinic.exported(message)[column])

    assert desk.depot.change("undo", change=change).status_code == 200
    assert desk.clinic.exported(message) == before
    assert "Depot undid this: Clinic" in words_of(desk.clinic.get("/entry", ids=message, editing="").text)
    assert "undone already" in desk.clinic.change("undo", change=change).json()["error"]


def test_the_second_of_two_labellers_must_see_the_first_ones_labels(desk):
    message, copy = desk.clinic.send("Help us", "help us")
    seen = desk.depot.status()["seen"]
    first = desk.clinic.label(message, "water").json()["change"]

    refused = desk.depot.label(copy, "food", seen=seen)
    assert refused.status_code == 409
    assert "Clinic labelled it water" in words_of(refused.json()["html"])
    assert desk.clinic.exported(copy)["labels"] == "water"

    assert desk.depot.label(copy, "food", seen=refused.json()["seen"]).status_code == 200
    history = words_of(desk.clinic.get("/entry", ids=message, editing="").text)
    assert re.search("Clinic labelled it water.*Depot labelled it food", history)
    assert "changed again" in desk.clinic.change("undo", change=first).json()["error"]


def test_two_notes_are_both_kept_and_no_one_closes_a_message_past_an_unread_note(desk):
    (message,) = desk.clinic.send("Help us")
    seen = desk.depot.status()["seen"]
    desk.clinic.change("note", message, note="The truck broke down")
    assert desk.depot.change("note", message, note="Truck sent", seen=seen).status_code == 200
    assert re.search("(?s)broke down.*Truck sent", desk.clinic.exported(message)["notes"])

    refused = desk.depot.change("done", message, seen=seen)
    assert refused.status_code == 409
    assert "The truck broke down" in refused.json()["html"]


def test_a_retry_is_stored_once(desk):
    (message,) = desk.clinic.send("Help us")
    answers = [desk.clinic.change("note", message, note="Once", request="same").json() for _ in range(2)]
    assert answers[0] == answers[1]
    assert desk.clinic.exported(message)["notes"].count("Once") == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "done", "messages": [2]},
        {"kind": "done", "messages": [0]},
        {"kind": "delete", "messages": [1]},
        {"kind": "note", "messages": [1], "note": " "},
        {"kind": "note", "messages": [1], "note": "long" * 1000},
        {"kind": "labels", "messages": [1], "answers": {"tents": True}},
        {"kind": "undo", "change": 1},
    ],
)
def test_a_wrong_change_is_refused_and_stores_nothing(desk, fields):
    desk.clinic.send("Help us")
    response = desk.clinic.post("/changes", {"seen": 1, "request": "r"} | fields)
    assert response.status_code == 400
    assert response.json()["error"]
    assert desk.clinic.status()["seen"] == 1


def test_a_reopened_desk_is_in_order_before_any_work_is_done(desk, monkeypatch):
    desk.clinic.send("Thank you", "My son is trapped")
    desk.settle()
    desk.services.save_scores()
    monkeypatch.setattr(Desk, "settle", lambda self: None)
    assert Desk(desk.path).clinic.rows() == [["My son is trapped"], ["Thank you"]]


def test_a_message_can_be_labelled_again_after_an_undo(desk):
    (message,) = desk.clinic.send("Help us")
    desk.clinic.change("undo", change=desk.clinic.label(message, "water").json()["change"])
    desk.clinic.label(message, "food")
    desk.clinic.send("My son is trapped")
    desk.settle()
    assert not desk.clinic.status()["notices"]
    assert desk.clinic.rows() == [["My son is trapped"], ["Help us"]]
    assert Desk(desk.path).clinic.exported(message)["labels"] == "food"
