import datetime
import io
from types import SimpleNamespace

import pytest
from openpyxl import Workbook

from reliefbench.desk import intake
from reliefbench.desk.database import Record
from tests.desk.desks import TOKEN, as_csv


def table(text):
    return as_csv(*(row.split(",") for row in text.split()))


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        pytest.param("text help water", "text help water food", 3, id="only texts"),
        pytest.param("text help", "text help help", 2, id="a second copy"),
        pytest.param("text,tel help,11 help,22", "text,tel help,22 help,11 help,33", 3, id="three people"),
        pytest.param("text,tel help,11", "text,tel help,22", 2, id="another person in the next hour"),
        pytest.param("text,tel help,11", "text,sender help,22", 2, id="another source"),
        pytest.param(
            "text,tel,x help,11,a", "text,from,x help,22,a", 2, id="another source, one column alike"
        ),
        pytest.param("text,tel help,11", "TEL,place,Text 11,north,help", 1, id="more columns, reordered"),
        pytest.param("text,tel,status help,11,new", "text,tel,status help,11,read", 1, id="a new status"),
        pytest.param("id,text,x 71,help,a", "id,text,x 71,help,b 72,help,b", 2, id="ids"),
        pytest.param("id,text 71,help", "id,text 71,water", 2, id="an id that is used again"),
        pytest.param("id,text,tel ,help,11", "id,text,tel ,help,22 ,help,11", 2, id="empty ids"),
        pytest.param("no,text,tel 1,help,11", "no,text,tel 1,food,22 2,help,11", 2, id="newest first"),
        pytest.param("id,text,phone 1,help,11", "id,text,phone 1,help,22", 2, id="ids that number the rows"),
        pytest.param("id,text,place 1,help,north", "id,text,place 1,help,south", 2, id="and another place"),
    ],
)
def test_a_newer_export_adds_only_its_new_rows(desk, first, second, total):
    for content in (first, second, second, first):
        assert desk.clinic.upload(table(content)).status_code == 200
    assert desk.clinic.status()["messages"] == total


def test_the_same_rows_in_a_workbook_are_known(desk):
    desk.clinic.upload(as_csv(["message", "phone", "time"], ["help", "+50937123456", "2026-03-01 09:00"]))
    book = Workbook()
    for row in (
        ["Inbox"],
        ["message", "phone", "time"],
        ["help", 50937123456, datetime.datetime(2026, 3, 1, 9)],
    ):
        book.active.append(row)
    book.active.append([None, 1])
    content = io.BytesIO()
    book.save(content)
    assert desk.clinic.upload(content.getvalue(), "Inbox 1.3.XLSX").json()["sentences"] == [
        'Inbox 1.3.XLSX: added 0 new messages. 1 was here already. 1 row has no text in the column "message".'
    ]


def test_an_unclear_column_is_asked_for_once(desk):
    content = as_csv(["Tel", "Contenu"], ["37123456", "Nou bezwen dlo"])
    asked = desk.clinic.upload(content)
    assert asked.status_code == 422
    assert asked.json()["columns"] == [["Contenu", "Nou bezwen dlo"], ["Tel", "37123456"]]
    desk.clinic.upload(content, text="Contenu")
    desk.clinic.upload(content + b"37000000,Mesi\r\n")
    assert desk.clinic.rows() == [["Nou bezwen dlo"], ["Mesi"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("WhatsApp Chat.txt", b"3/1/26, 9:00 AM - Clinic: We need water\n"),
        ("lines.txt", b"We need water\n"),
        ("inbox.jsonl", b'{"message": "We need water", "contact": {"phone": 1}}\n'),
    ],
)
def test_other_formats_are_read(desk, name, content):
    desk.clinic.upload(content, name)
    assert desk.clinic.rows() == [["We need water"]]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("inbox.csv", "text\nfine\ndéjà\n".encode("cp1252"), 'the box "Encoding"'),
        ("inbox.csv", b"text,a\nfine,1\none,too,many\n", "inbox.csv, row 3"),
        ("photo.jpg", b"\xff\xd8", "photo.jpg has none of the suffixes"),
        ("inbox.xlsx", b"not a workbook", "inbox.xlsx"),
        ("inbox.csv", b"", "inbox.csv is empty"),
    ],
)
def test_a_file_with_a_fault_adds_nothing_and_the_error_names_it(desk, name, content, words):
    response = desk.clinic.upload(content, name)
    assert response.status_code == 400
    assert words in response.json()["error"]
    assert desk.clinic.status()["messages"] == 0


def test_a_posted_record_is_answered_with_its_labels_and_stored_once(desk):
    record = {"id": 7, "text": "Trapped with no water"}
    first = desk.clinic.post("/api/messages", record).json()
    assert first | {"scores": sorted(first["scores"])} == {
        "id": "7",
        "number": 1,
        "new": True,
        "label": "rescue",
        "labels": ["rescue", "water"],
        "scores": ["food", "rescue", "water"],
    }
    batch = [record, record | {"id": 8}, record | {"id": 8}, {"text": "Thanks"}, {"text": "Thanks"}]
    answers = desk.clinic.post("/api/messages", batch).json()
    assert [answer["number"] for answer in answers] == [1, 2, 2, 3, 4]
    assert answers[0] == first | {"new": False}


def test_a_known_id_with_another_text_is_not_stored_twice_and_its_text_is_not_lost(desk):
    first = desk.clinic.post("/api/messages", {"id": 7, "text": "We need water"}).json()
    for _ in range(2):
        again = desk.clinic.post("/api/messages", {"id": 7, "text": "We are trapped"}).json()
        assert "known with another text" in again.pop("warning")
        assert again == first | {"new": False}
    (row,) = desk.clinic.export()
    assert row["notes"].count("Sent again as: We are trapped") == 1
    assert desk.depot.post("/api/messages", {"id": 7, "text": "From another source"}).json()["new"]


def test_a_submission_from_kobo_is_known_when_retried_and_in_a_later_export(desk):
    submission = {"_id": 501, "_uuid": "f3c1", "report/besoin": "We need water", "_geolocation": [None, None]}
    for _ in range(4):
        response = desk.client.post("/api/messages?text=besoin", json=submission, auth=("kobo", TOKEN))
        assert response.json()["labels"] == ["water"]
    desk.clinic.upload(
        as_csv(["Quel besoin ?", "_id", "_uuid"], ["We need water", 501, "f3c1"]), text="Quel besoin ?"
    )
    assert [row["source"] for row in desk.clinic.export()] == ["kobo"]


def test_a_record_that_is_posted_during_an_upload_is_stored_once(desk, monkeypatch):
    def post_between_writes(_seconds):
        intake.add_posted(desk.services.database, [Record("help", {"id": "73"}, "73")], "kobo")

    monkeypatch.setattr(intake, "_ROWS_PER_WRITE", 1)
    monkeypatch.setattr(intake, "time", SimpleNamespace(sleep=post_between_writes))
    answer = desk.clinic.upload(table("id,text 71,help 72,help 73,help"))
    assert sorted(row["id"] for row in desk.clinic.export()) == ["71", "72", "73"]
    assert "added 2 new messages. 1 was here already." in answer.text


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"text=help", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'[{"text": "fine"}, {"sms": "help"}]', 'Record 2 has no text in "text" or "message"'),
        (b'["help"]', "expected an object"),
        (b'{"text": "' + b"a" * 100_001 + b'"}', "over the limit of 100,000 characters"),
        (b"[" + b'{"text": "a"},' * 500 + b'{"text": "a"}]', "over the limit of 500"),
    ],
    ids=range(6),
)
def test_a_wrong_request_stores_nothing(desk, body, words):
    response = post_bytes(desk, body)
    assert response.status_code == 400
    assert words in response.json()["error"]
    assert desk.clinic.status()["messages"] == 0


def test_half_an_emoji_is_stored(desk):
    assert post_bytes(desk, rb'{"text": "water \ud83d", "a\ud83d": "\u0000"}').json()["labels"] == ["water"]
    assert desk.clinic.get("/").status_code == 200


def post_bytes(desk, body):
    return desk.client.post("/api/messages", content=body, headers=desk.clinic.headers)


def test_a_new_text_under_a_known_id_reopens_a_message_that_was_done_and_its_retry_does_not(desk):
    desk.clinic.post("/api/messages", {"id": 7, "text": "We need water"})
    for expected in ("to do", "done"):
        desk.depot.change("done", 1)
        desk.clinic.post("/api/messages", {"id": 7, "text": "We are trapped"})
        assert desk.depot.exported(1)["status"] == expected


def test_a_stored_record_is_acknowledged_however_the_model_fails(desk, monkeypatch):
    def fail(texts):
        raise MemoryError

    monkeypatch.setattr(desk.services, "score", fail)
    response = desk.clinic.post("/api/messages", {"text": "We need water"})
    assert (response.status_code, response.json()["number"]) == (202, 1)
