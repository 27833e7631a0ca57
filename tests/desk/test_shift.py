"""A shift at the desk: who has a message, what else its sender sent, and the filters beside the labels."""

import re

import pytest

from reliefbench.desk.inbox_state import GROUP, NO_LABEL, NOT_UNDERSTOOD, THREAT, TO_LISTEN_TO
from reliefbench.models.codebooks.entries import Code
from reliefbench.triage.first_model import start
from tests.desk.desks import Desk, as_csv, words_of

# Newest first, as many services export.
CHAT = [
    ("time", "phone", "text", "attachment"),
    ("2026-03-02 10:09", "+509 3700 0002", "", "voice-note.ogg"),
    ("2026-03-02 10:03", "+509 3700 0001", "", "location: 18.54, -72.33"),
    ("2026-03-02 10:02", "+50937000001", "14 Rue Capois", ""),
    ("2026-03-02 10:01", "+509 3700 0003", "We need water", ""),
    ("2026-03-02 10:00", "+509 3700 0001", "3 children trapped", ""),
    ("2026-03-01 08:00", "+509 3700 0001", "Good morning", ""),
    ("2026-03-02 10:10", "+509 3700 0003", "At the school", ""),
]
VOICE_NOTE, LOCATION, ADDRESS, WATER, TRAPPED, GREETING, SCHOOL = range(1, 8)


@pytest.fixture
def chat(desk):
    desk.clinic.upload(as_csv(*CHAT))
    desk.settle()
    assert desk.clinic.status()["messages"] == 7
    return desk


def entry_of(person, message):
    return words_of(re.search(rf'(?s)data-id="{message}".*?>(.*?)</article>', person.get("/").text)[1])


def test_an_urgent_message_shows_its_senders_next_messages_in_the_list(chat):
    assert re.search("14 Rue Capois.*location: 18.54", entry_of(chat.clinic, TRAPPED))
    assert "Good morning" not in entry_of(chat.clinic, TRAPPED)
    assert "At the school" not in entry_of(chat.clinic, WATER)


def test_an_opened_message_shows_what_its_sender_sent_before_and_after(chat):
    page = chat.clinic.opened(ADDRESS)
    assert re.search("Before this.*Good morning.*3 children trapped.*Next from.*location: 18.54", page)
    assert "We need water" not in page
    assert chat.clinic.listed(sender=ADDRESS) == [GREETING, TRAPPED, ADDRESS, LOCATION]


def test_messages_of_unknown_senders_are_not_one_conversation(desk):
    desk.clinic.send("3 children trapped", "14 Rue Capois")
    desk.settle()
    assert "Capois" not in desk.clinic.opened(1)


def test_a_sender_of_nothing_but_a_voice_note_is_someone_to_listen_to(chat):
    assert chat.clinic.listed(label=TO_LISTEN_TO) == [VOICE_NOTE]
    assert "for someone to listen to: 1" in words_of(chat.clinic.get("/").text)
    assert "voice-note.ogg" in entry_of(chat.clinic, VOICE_NOTE)
    assert "look alike" not in chat.clinic.get("/").text
    chat.clinic.label(VOICE_NOTE, "rescue")
    assert sorted(chat.clinic.listed(label="rescue")) == [VOICE_NOTE, TRAPPED]


def test_messages_that_nothing_understood_are_counted_and_have_a_filter(desk):
    _, unread = desk.clinic.send("We need water", "Nou anba dekonm")
    desk.settle()
    assert desk.clinic.listed(label=NOT_UNDERSTOOD) == desk.clinic.listed(label=NO_LABEL) == [unread]
    assert "for someone to read: 1" in words_of(desk.clinic.get("/").text)
    desk.clinic.label(unread, "rescue")
    assert desk.clinic.listed(label=NOT_UNDERSTOOD) == []


def test_a_possible_threat_to_life_comes_first_with_a_badge_and_a_filter(tmp_path):
    desk = Desk(tmp_path / "needs.db", words_only=True)
    money, threat = desk.clinic.send("Please send money", "My baby is not breathing")
    desk.settle()
    assert desk.clinic.listed() == [threat, money]
    assert desk.clinic.listed(label=THREAT) == [threat]
    assert "Possible threat to life" in entry_of(desk.clinic, threat)


def test_taking_handing_over_and_putting_back(chat):
    clinic, depot = chat.clinic, chat.depot
    clinic.change("take", TRAPPED)
    assert re.search(r"Clinic has it, since \d\d:\d\d", entry_of(depot, TRAPPED))
    assert f"Clinic has #{TRAPPED}, from the same sender" in entry_of(depot, ADDRESS)
    assert (clinic.listed(owner="mine"), depot.listed(owner="mine")) == ([TRAPPED], [])
    assert depot.listed(owner="others") == [TRAPPED]
    assert TRAPPED not in depot.listed(owner="nobody")

    handed = clinic.change("hand over", TRAPPED, to=" depot")
    assert depot.listed(owner="mine") == [TRAPPED]
    clinic.undo(handed)
    assert Desk(chat.path).clinic.listed(owner="mine") == [TRAPPED]
    depot.change("put back", TRAPPED)
    assert depot.counts()["owner:nobody"] == 7
    assert re.search("Clinic took it.*handed it to depot.*Depot put it back", depot.opened(TRAPPED))


@pytest.mark.parametrize("first", ["take", "done"])
def test_no_one_takes_a_message_unaware_that_another_has_it_or_has_finished_it(chat, first):
    seen = chat.depot.status()["seen"]
    chat.clinic.change(first, TRAPPED)
    refused = chat.depot.change("take", TRAPPED, seen=seen)
    assert refused.status_code == 409
    assert chat.depot.listed(owner="mine", status="all") == []
    chat.depot.change("take", TRAPPED, seen=refused.json()["seen"])
    assert chat.depot.listed(owner="mine", status="all") == [TRAPPED]


def test_groups_of_labels_are_filters_that_count_a_message_once(tmp_path):
    codes = [
        Code("when", "When is cash paid", "when", groups=("Question", "Cash")),
        Code("amount", "How much cash is paid", "much", groups=("Question", "Cash")),
        Code("ration", "What is in a ration", "ration", groups=("Question", "Food")),
        Code("thanks", "Thank you", "thank"),
    ]
    start(codes, tmp_path / "codes.zip", words_only=True)
    desk = Desk(tmp_path / "cash.db", tmp_path / "codes.zip")
    desk.clinic.send("When, and how much?", "Is the ration rice?", "Thank you")
    desk.settle()
    assert desk.clinic.listed(label=GROUP + "Question / Cash") == [1]
    assert sorted(desk.clinic.listed(label=GROUP + "Question")) == [1, 2]
    filters = words_of(re.search(r'(?s)<nav class="labels".*?</nav>', desk.clinic.get("/").text)[0])
    assert "Question 2 All of Question 2 Cash 1 All of Cash 1 when 1 amount 1 Food 1" in filters
    assert "ration 1 thanks 1" in filters
