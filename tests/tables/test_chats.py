import json

import pytest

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
MESSAGES = [
    ["Water Team", "roofs are gone\n\nNeeds: tents, rope"],
    ["Rice Depot", "the bridge is down"],
    ["+000 700 123", "Text"],
]


@pytest.mark.parametrize("time", TIMES)
@pytest.mark.parametrize("export", [ANDROID, IOS], ids=["Android", "iOS"])
def test_whatsapps_export_gives_the_time_the_sender_and_the_text(export, time, tmp_path, caplog):
    rows = rows_of(tmp_path / "chat.txt", export.format(time=time).encode(), "text")
    plain_time = " ".join(time.replace("\u200f", "").split())
    assert rows == [["time", "sender", "text"], *([plain_time, *message] for message in MESSAGES)]
    assert "Left out: 2 notices, and 2 entries with no typed text" in caplog.text


@pytest.mark.parametrize("name", ["_chat.txt", "Chat de WhatsApp con Relief.txt"])
def test_a_zipped_chat_is_read_and_not_its_attachments(name, tmp_path):
    members = {
        name: IOS.format(time=TIMES[0]),
        "0.jpg": b"\xff",
        "0.txt": b"\xff",
        "0.xlsx": xlsx([["text"], ["a"]]),
    }
    assert messages_of(tmp_path / "chat.zip", zipped(members)) == [text for _, text in MESSAGES]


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
        {"id": 4, **sent, "text": "no rice"},
    ]
    return {"name": name, "type": "private_group", "id": 7, "messages": messages}


def test_telegrams_export_of_one_chat_gives_plain_texts(tmp_path, caplog):
    rows = rows_of(tmp_path / "result.json", json.dumps(telegram_chat("North")).encode(), "text")
    assert rows == [
        ["chat", "id", "type", "date", "from", "text"],
        ["North", 2, "message", "2026-03-01T09:00:00", "Desk", "We need water #help"],
        ["North", 4, "message", "2026-03-01T09:00:00", "Desk", "no rice"],
    ]
    assert "Left out: 1 notice, and 1 entry with no typed text" in caplog.text


def test_telegrams_export_of_an_account_gives_every_chat(tmp_path):
    account = {
        "profile_pictures": [{"date": "2026-01-01T00:00:00", "photo": "1.jpg"}],
        "chats": {"about": "", "list": [telegram_chat("North"), {"type": "saved_messages", "messages": []}]},
        "left_chats": {"about": "", "list": [telegram_chat("South")]},
    }
    rows = rows_of(tmp_path / "result.json", json.dumps(account).encode(), "text")
    assert [row[0] for row in rows[1:]] == ["North", "North", "South", "South"]
