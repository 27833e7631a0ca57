import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from reliefbench.desk.inbox_state import labels_of_all
from reliefbench.desk.rows import MOST_ENTRIES
from tests.desk.desks import Desk, as_csv, ids_on, invented, words_of

AT_14 = "We are five people and we need water, at number 14 Rue Capois beside the old church"
AT_41 = "We are five people and we need water, at number 41 Rue Capois beside the old church"


def test_an_empty_desk_says_what_to_do_first(desk):
    for page in ("/", "/label", "/summary"):
        assert "Add an export of your inbox" in desk.clinic.get(page).text


def test_messages_are_ordered_by_priority_and_then_by_score(desk):
    desk.clinic.send("Thank you", "water", "water, water, dlo", "My son is trapped")
    desk.settle()
    assert desk.clinic.rows() == [["My son is trapped"], ["water, water, dlo"], ["water"], ["Thank you"]]


def test_a_message_that_is_not_sorted_yet_comes_before_those_known_to_have_no_label(desk):
    thanks, _ = desk.clinic.send("Thank you", "We need water")
    desk.clinic.label(thanks)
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


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Delmas 17", [1, 5]),
        ("17 delmas", [1, 5]),
        ("37 12 34 56", [2]),
        ("+509 37123456", [2]),
        ("مدرسه 12", [4]),
        ("مدرسة ١٢", [4]),
        ("@relief_news", [3]),
    ],
)
def test_search_takes_a_short_number_only_beside_a_word_and_folds_arabic(desk, query, expected):
    rows = [
        (1, "2026-01-12", "", "Help at Delmas 17, please", ""),
        (17, "2026-01-17", "+509 3712-3456", "Help at Delmas 33", ""),
        (170, "2026-01-12", "", "@relief_news 170 people at Delmas", ""),
        (4, "2026-01-12", "", "نحن في المدرسة رقم ١٢", ""),
        (5, "2026-01-12", "", "Come quickly", "17, Delmas"),
    ]
    desk.clinic.upload(as_csv(("id", "date", "phone", "text", "address"), *rows))
    assert sorted(desk.clinic.listed(search=query)) == expected


def test_search_follows_notes_as_they_are_written_and_undone(desk):
    (message,) = desk.clinic.send("Help at Delmas")
    assert desk.clinic.listed(search="truck delmas") == []
    noted = desk.clinic.change("note", message, note="A truck is coming")
    assert desk.clinic.listed(search="truck delmas") == [message]
    desk.clinic.undo(noted)
    assert desk.clinic.listed(search="truck") == []


def test_a_search_from_a_list_of_look_alikes_leaves_that_list(desk):
    desk.clinic.send(AT_14, AT_41, "My son is trapped")
    desk.settle()
    form = re.search(r'(?s)<form role="search".*?</form>', desk.clinic.get("/", like=1, status="done").text)
    assert re.findall(r'name="(\w+)"', form[0]) == ["search"]


def test_a_number_finds_its_message_whatever_its_status_and_has_a_link(desk):
    desk.clinic.send("We need water for 2 days", "Thank you")
    desk.clinic.change("done", 2)
    assert desk.clinic.listed(search="2") == desk.clinic.listed(search=" #2") == [2, 1]
    assert 'href="/messages/1"' in desk.clinic.get("/").text
    assert "Thank you" in desk.clinic.opened(2)
    assert desk.clinic.get("/messages/3").status_code == 404


def test_finishing_one_page_skips_nothing_on_the_next(desk):
    desk.clinic.send(*invented(60, ["water", "nothing"]))
    desk.settle()
    for page in desk.clinic.pages():
        desk.clinic.change("done", *page)
    assert {row["status"] for row in desk.clinic.export()} == {"done"}


def test_paging_shows_each_message_once_while_the_order_changes_and_the_desk_restarts(desk):
    numbers = desk.clinic.send(*invented(90, ["water", "nothing", "food"]))
    desk.settle()
    pages = desk.clinic.pages()
    shown = next(pages)
    unseen = max(set(numbers) - set(shown))
    desk.depot.label(shown[0])  # which falls to the end
    desk.depot.label(unseen, "rescue")  # which rises to the top
    numbers += desk.depot.send("My son is trapped")
    desk.settle()
    desk.clinic.client = Desk(desk.path).client
    second = next(pages)
    assert set(second[:2]) == {unseen, numbers[-1]}
    assert sorted(shown + second + [number for page in pages for number in page]) == numbers


@pytest.mark.parametrize("query", [{"after": "nonsense"}, {"since": "x"}, {"like": "9"}, {"sender": "-1"}])
def test_a_damaged_link_is_no_page(desk, query):
    desk.clinic.send("Help us")
    assert desk.clinic.get("/", **query).status_code == 404


def test_every_page_says_so_while_sorting_is_incomplete(desk):
    desk.clinic.send(*invented(30, ["water"]))
    desk.settle()
    desk.clinic.send("We are trapped")
    for address in ("/", "/label", "/summary", "/messages/1"):
        assert "Sorted 30 of 31" in desk.clinic.get(address).text
    page = words_of(desk.clinic.get("/").text)
    assert "This list is not in order yet. 1 of the 31" in page
    assert "the most urgent first" not in page
    desk.settle()
    assert "31 to do, the most urgent first" in words_of(desk.clinic.get("/").text)
    assert not desk.clinic.status()["work"]


def test_what_has_arrived_or_was_reopened_is_announced_until_it_is_done(desk):
    (old,) = desk.clinic.send("A girl is trapped")
    desk.clinic.change("done", old)
    desk.settle()
    since = re.search('data-moment="(.*?)"', desk.clinic.get("/").text)[1]

    def announced():
        status = desk.clinic.get("/status", since=since).json()
        return status["arrived"], status["urgent"]

    assert announced() == (0, 0)
    _, trapped = desk.depot.send("Thank you", "My son is trapped")
    desk.depot.change("note", old, note="She is still there")
    desk.settle()
    assert announced() == (3, 2)
    assert sorted(desk.clinic.listed(since=since)) == [1, 2, 3]
    desk.depot.change("done", trapped)
    assert announced() == (2, 1)


def test_near_duplicates_share_a_row_in_which_another_address_stays_visible(desk):
    desk.clinic.send(AT_14, AT_14.upper())
    desk.settle()
    desk.clinic.send(AT_41)
    desk.settle()
    page = desk.clinic.get("/").text
    assert desk.clinic.rows() == [[AT_14, AT_14.upper(), AT_41]]
    assert re.findall("<mark>(.*?)</mark>", page) == ["14", "14", "41"]
    assert "3 messages look alike" in page
    assert desk.clinic.rows(like=1) == [[AT_14], [AT_14.upper()], [AT_41]]


def test_the_same_words_from_two_places_show_both(desk):
    desk.clinic.upload(as_csv(("text", "address"), ("Help us", "14 Rue Capois"), ("Help us", "2 Mill Road")))
    desk.settle()
    assert desk.clinic.rows() == [["Help us", "Help us"]]
    assert re.search("14 Rue Capois.*2 Mill Road", words_of(desk.clinic.get("/").text))


def test_no_place_is_hidden_among_copies(desk):
    desk.clinic.upload(
        as_csv(("text", "address"), *(("Help us", f"{house} Mill Road") for house in range(6)))
    )
    desk.settle()
    assert desk.clinic.rows() == [["Help us"] * 6]


def test_many_copies_are_counted_but_one_with_a_note_or_an_owner_is_shown(desk):
    desk.clinic.send(*["We need water"] * 40)
    desk.settle()
    desk.clinic.change("note", 30, note="All safe")
    desk.clinic.change("take", 35)
    page = desk.depot.get("/").text
    assert re.findall(r'data-id="(\d+)"', page) == ["1", "2", "3", "30", "35"]
    assert "These 5 and 35 more with the same words are done" in words_of(page)
    assert sorted(ids_on(page)) == list(range(1, 41))
    assert page.count("All safe") == 1


def test_a_row_offers_to_close_only_the_messages_that_it_shows(desk):
    desk.clinic.send(*(AT_14.replace("14", str(number)) for number in range(10, 10 + MOST_ENTRIES + 3)))
    desk.settle()
    page = desk.clinic.get("/").text
    assert "3 more are not shown" in page
    assert list(map(len, desk.clinic.pages())) == [MOST_ENTRIES, 3]


def test_a_new_copy_of_a_finished_message_is_to_do_and_has_none_of_its_notes(desk):
    (first,) = desk.clinic.send(AT_14)
    desk.clinic.change("note", first, note="Truck sent")
    desk.clinic.change("done", first)
    desk.clinic.send(AT_14, AT_41)
    desk.settle()
    assert desk.depot.rows() == [[AT_14, AT_41]]
    page = words_of(desk.depot.get("/").text)
    assert "#1 has the same words, and is done" in page
    assert "Truck sent" not in page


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
    desk.settle()
    assert desk.clinic.exported(message) == before
    assert "Depot undid this: Clinic" in desk.clinic.opened(message)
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
    history = desk.clinic.opened(message)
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


def test_a_note_labels_and_done_are_one_action_with_one_conflict(desk):
    (message,) = desk.clinic.send("Help us")
    seen = desk.depot.status()["seen"]
    desk.clinic.label(message, "water")
    action = {"note": "Truck sent", "answers": {"food": True, "water": False}}
    refused = desk.depot.change("done", message, seen=seen, **action)
    assert refused.status_code == 409
    assert desk.clinic.exported(message)["notes"] == ""

    assert desk.depot.change("done", message, seen=refused.json()["seen"], **action).status_code == 200
    row = desk.clinic.exported(message)
    assert (row["status"], row["labels"], "Truck sent" in row["notes"]) == ("done", "food", True)


def test_an_undo_that_is_refused_takes_back_nothing(desk):
    (message,) = desk.clinic.send("Help us")
    saved = desk.clinic.label(message, "water", note="Called back")
    desk.depot.label(message, "food")
    assert "nothing was undone" in desk.clinic.undo(saved).json()["error"]
    assert "Called back" in desk.clinic.exported(message)["notes"]


def test_a_note_reopens_a_message_even_if_its_writer_did_not_know_that_it_was_done(desk):
    (message,) = desk.clinic.send("Help us")
    seen = desk.depot.status()["seen"]
    desk.clinic.change("done", message)
    noted = desk.depot.change("note", message, note="Two more are hurt", seen=seen)
    assert desk.clinic.listed() == [message]

    desk.clinic.change("note", message, note="Now there are three")
    undo = {"changes": noted.json()["changes"], "seen": noted.json()["change"]}
    assert desk.depot.change("undo", **undo).status_code == 409  # it would close it past that note
    assert desk.depot.undo(noted).status_code == 200
    assert desk.clinic.listed() == []


@pytest.mark.parametrize("kind", ["done", "note", "take"])
def test_a_second_request_for_the_same_action_stores_nothing(desk, kind):
    (message,) = desk.clinic.send("Help us")
    seen = desk.clinic.status()["seen"]
    first = desk.clinic.change(kind, message, note="Once", seen=seen)
    desk.clinic.change(kind, message, note="Once", seen=seen)
    assert desk.clinic.status()["seen"] == first.json()["change"]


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
        {"kind": "undo", "changes": [1]},
        {"kind": "undo"},
        {"kind": "hand over", "messages": [1], "to": " "},
        {"kind": "done", "messages": [1], "note": "Sent", "answers": {"tents": True}},
    ],
)
def test_a_wrong_change_is_refused_and_stores_nothing(desk, fields):
    desk.clinic.send("Help us")
    seen = desk.clinic.status()["seen"]
    response = desk.clinic.post("/changes", {"seen": seen, "request": "r"} | fields)
    assert response.status_code == 400
    assert response.json()["error"]
    assert desk.clinic.status()["seen"] == seen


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


def test_people_work_on_while_new_scores_are_taken_in(desk, monkeypatch):
    (first,) = desk.clinic.send("We need water")

    def while_people_work(*arguments):
        labels = labels_of_all(*arguments)
        with ThreadPoolExecutor() as threads:
            threads.submit(desk.depot.label, first, "food").result(30)
            threads.submit(desk.depot.send, "Thank you").result(30)
        return labels

    monkeypatch.setattr("reliefbench.desk.open_desk.labels_of_all", while_people_work)
    desk.settle()
    assert (desk.clinic.listed(label="food"), desk.clinic.listed(label="water")) == ([first], [])
    assert sorted(desk.clinic.listed()) == [1, 2]
