import json

import pytest

from reliefbench.tables.dates import read_times
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from tests.tables.files import messages_of, rows_of, xlsx, zipped

TIMES = [
    "01/03/2026, 09:00",
    "3/1/26, 9:00\u202fAM",
    "1/3/26, 9:00 p.\xa0m.",
    "01/03/2026 09:00",
    "01.03.26, 09:00:07",
    "01-03-2026 09:00",
    "2026-03-01, 9:00 a.m.",
    "01/03/2026 à 09:00",
    "2026-03-01 09 h 00",
    "1.3.2026 klo 9.00",
    "1.03.26 \u0433., 9:00 ч.",
    "2026/3/1 上午9:00",
    "2026. 3. 1. 오전 9:00",
    "09:00, 01/03/2026",
    "\u0661\u200f/٣\u200f/٢٠٢٦، ٩:٣٣ ص",
]
ANDROID = """\
{time} - Messages and calls are end-to-end encrypted. Tap to learn more.
{time} - Desk changed the subject to "Relief: north"
{time} - Water Team: roofs are gone

Needs: tents, rope
{time} - Rice Depot: <Médias omis>
{time} - Rice Depot: IMG-20260301-WA0001.jpg (archivo adjunto)
the bridge is down
{time} - Rice Depot: This message was deleted
{time} - \u202a+000 700 123\u202c: Text <This message was edited>
"""
IOS = """\
[{time}] Relief: \u200eMessages and calls are end-to-end encrypted.\r
[{time}] Water Team: roofs are gone

Needs: tents, rope\r
\u200e[{time}] Rice Depot: \u200eimage omitted\r
\u200e[{time}] Rice Depot: the bridge is down \u200e<attached: 00000012-PHOTO-2026-03-01.jpg>\r
[{time}] Desk added Rice Depot\r
[{time}] Desk left\r
[{time}] \u202a+000\xa0700\xa0123\u202c: Text \u200e<This message was edited>\r
"""
MESSAGES = {
    ANDROID: [
        ["Water Team", "roofs are gone\n\nNeeds: tents, rope", ""],
        ["Rice Depot", "", "<Médias omis>"],
        ["Rice Depot", "the bridge is down", "IMG-20260301-WA0001.jpg (archivo adjunto)"],
        ["Rice Depot", "", "This message was deleted"],
        ["+000 700 123", "Text", ""],
    ],
    IOS: [
        ["Relief", "", "Messages and calls are end-to-end encrypted."],
        ["Water Team", "roofs are gone\n\nNeeds: tents, rope", ""],
        ["Rice Depot", "", "image omitted"],
        ["Rice Depot", "the bridge is down", "<attached: 00000012-PHOTO-2026-03-01.jpg>"],
        ["+000 700 123", "Text", ""],
    ],
}
MAP = "https://maps.google.com/?q=1.234567,-2.345678"


@pytest.mark.parametrize("time", TIMES)
@pytest.mark.parametrize("export", [ANDROID, IOS], ids=["Android", "iOS"])
def test_whatsapps_export_gives_the_time_the_sender_and_the_text(export, time, tmp_path, caplog):
    rows = rows_of(tmp_path / "chat.txt", export.format(time=time).encode(), "text")
    plain_time = " ".join(time.replace("\u200f", "").split())
    assert rows[0] == ["time", "sender", "text", "attachment"]
    assert rows[1:] == [[plain_time, *message] for message in MESSAGES[export]]
    assert "2 of its rows have no typed text" in caplog.text
    assert "Left out: 2 of WhatsApp's own notices" in caplog.text


@pytest.mark.parametrize("time", TIMES)
def test_every_phones_time_is_read(time):
    hour = 21 if "p." in time else 9
    order = "month-first" if "AM" in time else "day-first"
    assert read_times([time], order)[0].startswith(f"2026-03-01T{hour:02}:")


def test_a_date_is_read_in_any_scripts_digits_and_with_its_months_name():
    cells = [
        "\u09e7\u09eb/\u09ed/\u09e8\u09ec",
        "Wed Jul 15 20:19:24 +0000 2026",
        "15 July 2026 at 12:05 AM",
        "7",
    ]
    assert read_times(cells) == ["2026-07-15", "2026-07-15T20:19:24", "2026-07-15T00:05", ""]
    assert read_times(["2026-07-15T23:30:00.5-05:00", "2026-25-03"]) == ["2026-07-15T23:30:00", ""]


@pytest.mark.parametrize(
    ("line", "text", "attachment"),
    [
        ("[2026/6/13 09:00:37] Post:We are trapped", "We are trapped", ""),
        (
            "[2026/6/13 09:00:37] Post:5 of us at this place: the school",
            "5 of us at this place: the school",
            "",
        ),
        ("13.06.26 21:25:10: Post: No food\nsince Monday", "No food\nsince Monday", ""),
        (f"[13/06/2026, 09:00:09] Post: \u200eLocation: {MAP}", "", f"Location: {MAP}"),
        (f"13/06/2026, 09:00 - Post: ubicación: {MAP}", "", f"ubicación: {MAP}"),
        (f"13/06/2026, 09:00 - Post: trapped here: {MAP}", f"trapped here: {MAP}", ""),
        (
            "13/06/26, 09:01 - Post: \u200eagua y pan.pdf (archivo adjunto)",
            "",
            "agua y pan.pdf (archivo adjunto)",
        ),
        (
            "13/06/26, 09:01 - Post: Wasser.pdf (Datei angehängt)\nWasser",
            "",
            "Wasser Wasser.pdf (Datei angehängt)",
        ),
        (
            "13/06/26, 09:02 - Post: \u200e0a1b.jpg (archivo adjunto)\nSe cayó",
            "Se cayó",
            "0a1b.jpg (archivo adjunto)",
        ),
        (
            "\u200e[13/06/2026, 09:00:09] Post: Water.pdf • \u200e3 pages \u200edocument omitted",
            "",
            "Water.pdf • 3 pages document omitted",
        ),
        ("13/06/26, 09:02 - Post: ", "", "not in the export"),
        ("13.06.26 21:25:10: Post: \u200e<image omitted>", "", "<image omitted>"),
        ("2026/6/13 09:02 - Post\uff1a需要水", "需要水", ""),
    ],
)
def test_everything_that_a_person_sent_is_a_row(line, text, attachment, tmp_path):
    first_line = line.partition("Post")[0].lstrip("\u200e") + "Desk: Good morning\n"
    rows = rows_of(tmp_path / "chat.txt", (first_line + line).encode(), "text")
    assert [row[1:] for row in rows[1:]] == [["Desk", "Good morning", ""], ["Post", text, attachment]]


@pytest.mark.parametrize("name", ["_chat.txt", "Chat de WhatsApp con Relief.txt"])
def test_a_zipped_chat_is_read_and_not_its_attachments(name, tmp_path):
    members = {
        name: IOS.format(time=TIMES[0]),
        "0.jpg": b"\xff",
        "0.txt": b"\xff",
        "0.xlsx": xlsx([["text"], ["a"]]),
    }
    assert messages_of(tmp_path / "chat.zip", zipped(members)) == [text for _, text, _ in MESSAGES[IOS]]


def test_whatever_people_type_in_a_chat_stays_in_their_message(tmp_path):
    texts = [
        "plan:\n02.03.2026 10:00 - trucks\n[02/03/2026, 10:00] Desk: go",
        '{"need": 1}',
        "<3 you",
        "a.pdf (new)",
    ]
    content = "".join(f"01/03/2026, 09:00 - Desk: {text}\n" for text in texts)
    assert messages_of(tmp_path / "chat.txt", content.encode()) == texts


def test_a_log_with_times_and_no_senders_is_no_chat(tmp_path):
    (path := tmp_path / "log.txt").write_text("01/03/2026, 09:00 - no water\n01/03/2026, 09:05 - no food\n")
    assert not Table(Source(path)).has("sender")


def telegram_chat(name):
    pieces = ["We need ", {"type": "bold", "text": "water"}, " ", {"type": "hashtag", "text": "#help"}, ""]
    sent = {"type": "message", "date": "2026-03-01T09:00:00", "from": "Desk", "text_entities": []}
    messages = [
        {"id": 1, "type": "service", "action": "create_group", "actor": "Desk", "text": ""},
        {"id": 2, **sent, "text": pieces},
        {"id": 3, **sent, "photo": "photos/1.jpg", "text": ""},
        {"id": 4, **sent, "text": "", "location_information": {"latitude": 1.234567, "longitude": 2.5}},
        {"id": 5, **sent, "rich_message": {"rtl": False, "blocks": [{"text": pieces[1]}, {"text": pieces}]}},
    ]
    return {"name": name, "type": "private_group", "id": 7, "messages": messages}


def test_telegrams_export_of_one_chat_gives_plain_texts(tmp_path, caplog):
    rows = rows_of(tmp_path / "result.json", json.dumps(telegram_chat("North")).encode(), "text")
    assert rows[0][:7] == ["chat", "id", "type", "date", "from", "text", "attachment"]
    assert rows[1][:5] == ["North", 2, "message", "2026-03-01T09:00:00", "Desk"]
    assert [row[5:7] for row in rows[1:]] == [
        ["We need water #help", ""],
        ["", "photo: photos/1.jpg"],
        ["", "location: 1.234567, 2.5"],
        ["water\nWe need water #help", ""],
    ]
    assert "Left out: 1 of Telegram's own notices" in caplog.text


def test_telegrams_export_of_an_account_gives_every_chat(tmp_path):
    account = {
        "profile_pictures": [{"date": "2026-01-01T00:00:00", "photo": "1.jpg"}],
        "chats": {"about": "", "list": [telegram_chat("North"), {"type": "saved_messages", "messages": []}]},
        "left_chats": {"about": "", "list": [telegram_chat("South")]},
    }
    rows = rows_of(tmp_path / "result.json", json.dumps(account).encode(), "text")
    assert [row[0] for row in rows[1:]] == ["North"] * 4 + ["South"] * 4
