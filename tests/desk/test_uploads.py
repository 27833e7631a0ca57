import datetime
import random

import pytest

from reliefbench.desk import holdings, uploads
from reliefbench.desk.database import StorageError
from reliefbench.desk.holdings import Record
from reliefbench.desk.posts import add_posted
from tests.desk.desks import as_csv, words_of
from tests.desk.files import added, previewed, put_back, table, take_back, texts, workbook

AT = "2026-05-20 17:45:31"


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        pytest.param("text | help | water", "text | help | water | food", 3, id="only texts"),
        pytest.param("text | help", "text | help | help", 2, id="a second copy"),
        pytest.param("text,tel | help,11 | help,22", "text,tel | help,22 | help,11 | help,33", 3, id="three"),
        pytest.param("text,tel | help,11", "text,sender | help,22", 2, id="another source"),
        pytest.param("text,tel,x | help,11,a", "text,from,x | help,22,a", 2, id="one column alike"),
        pytest.param("text,tel | help,11", "TEL,place,Text | 11,north,help", 1, id="more columns"),
        pytest.param("text,tel,status | help,11,new", "text,tel,status | help,11,read", 1, id="a status"),
        pytest.param("text,status | help,new", "text,status | help,read", 2, id="only a status"),
        pytest.param("id,text | 71,help", "id,text | 71,water", 2, id="an id that is used again"),
        pytest.param("id,text,tel | 71,help,11", "id,text,tel | 71,help,22", 2, id="by another phone"),
        pytest.param("id,text,电话 | 71,help,11", "id,text,电话 | 71,help,22", 2, id="an unknown header"),
        pytest.param("id,text,tel | 71,help,11", "id,text,ফোন | 71,help,22", 2, id="two headers"),
        pytest.param("id,text,tel | 71,help,11", "id,text,tel | 72,help,11", 2, id="sent twice"),
        pytest.param("text,comments | help,by the well", "text,comments | help,on the hill", 2, id="notes"),
        pytest.param("text,tel,camp | help,11,2", "text,tel,camp | help,11,1", 2, id="a place called 1"),
        pytest.param("no,text,tel | 1,help,11", "no,text,tel | 1,food,22 | 2,help,11", 2, id="newest first"),
        pytest.param(
            f"id,text,t | 1,help,{AT}", f"id,text,t | 1,food,{AT} | 2,help,{AT}", 2, id="renumbered"
        ),
        pytest.param(f"text,t | help,{AT}", "text,t | help,2026-05-20 17:45:32", 2, id="a second later"),
        pytest.param(f"text,t | help,{AT}", "text,t | help,20.05.2026 17:46", 2, id="a minute later"),
        pytest.param(f"text,t | help,{AT}", "text,T | help,5/20/26 5:45 PM", 1, id="no seconds"),
        pytest.param(f"text,t | help,{AT}", "text,t | help,20/05/2026 17h45", 1, id="French"),
        pytest.param(f"text,t | help,{AT}", "text,t | help,20.5.2026 17.45", 1, id="Finnish"),
        pytest.param(f"text,t | help,{AT}", "text,t | help,20. 5. 2026 17:45", 1, id="Czech"),
        pytest.param(f"text,t | help,{AT}", "text,t | help,2026/5/20 下午5:45", 1, id="Chinese"),
        pytest.param(f"text,t | help,{AT}", "text,t | help,46162.739942", 1, id="a count of days"),
        pytest.param("text,n | help,8.15", "text,n | help,8:15", 2, id="a number is no time"),
        pytest.param("text,ok | help,true", "text,ok | help,VRAI", 1, id="a translated truth"),
        pytest.param("text,tel | help,06.39.98.00.01", "text,tel | help,639980001", 1, id="dots"),
        pytest.param("text,d,h | help,6 May 2026,08:15:22", "text,d,h | help,06-May-26,8:15", 1, id="apart"),
        pytest.param(f"text,t | help,{AT} Ford", f"text,t | help,{AT} Hill", 2, id="more than a time"),
        pytest.param("text,t | help,2026-05-06", "text,t | help,06/05/2026", 1, id="a local date"),
        pytest.param("text,n,x | help,007,1.50", 'text,n,x | help,7,"1,5"', 1, id="numbers"),
        pytest.param("text,tel | help,+880171234567", "text,tel | help,8.80171E+11", 1, id="a long number"),
        pytest.param(
            "text,tel | help,+880171234567", "text,tel | help,880171234568", 2, id="and its neighbour"
        ),
        pytest.param("text,lat | help,18.539212345678", "text,lat | help,18.53921235", 1, id="rounded"),
    ],
)
def test_a_row_is_known_only_if_nothing_disagrees(desk, first, second, total):
    for content in (first, second, second, first):
        added(desk.clinic, content)
        assert desk.clinic.status()["messages"] <= total
    assert desk.clinic.status()["messages"] == total


def test_each_of_many_copies_is_found_again_after_a_spreadsheet(desk):
    rows = [["help", "North", f"0555{number:04}"] for number in range(400)]
    added(desk.clinic, as_csv(["text", "place", "phone"], *rows[:300]))
    random.Random(0).shuffle(rows)
    again = workbook(Inbox=[["Text", "Place", "Phone"], *([*row[:2], int(row[2])] for row in rows)])
    counts = added(desk.clinic, again, "Inbox 1.3.XLSX")["counts"]
    assert (counts["known"], counts["new"]) == (300, 100)


def test_new_details_are_kept_and_shown_until_their_upload_is_taken_back(desk):
    added(desk.clinic, "id,address,status,text | 88,,new,We are trapped")
    later = added(desk.clinic, "id,Address,status,text | 88,4 Quay Street,read,We are trapped")
    assert "Known messages that gained details: 1." in later["sentences"]
    assert "4 Quay Street" in desk.depot.opened(1)
    assert desk.depot.listed(search="quay") == [1]
    assert take_back(desk.clinic, later) == 0
    assert "Quay" not in desk.depot.opened(1)


@pytest.mark.parametrize(("answer", "total"), [("new", 2), ("known", 1)])
def test_in_doubt_the_page_asks(desk, answer, total):
    added(desk.clinic, "id,text,suivi | 88,help,appel")
    second = "id,text,suivi | 88,help,visite"
    assert "In the file: suivi: visiteAt the desk: suivi: appel" in words_of(
        previewed(desk.clinic, second)["html"]
    )
    added(desk.clinic, second, unsure=answer)
    rows = desk.clinic.export()
    assert len(rows) == total
    assert "appel" in str(rows)
    assert "visite" in str(rows)


def test_a_preview_shows_what_would_happen_and_stores_nothing(desk):
    added(desk.clinic, "id,place,text | 51,,We need water | 52,,Thanks")
    before = desk.path.read_bytes()
    answer = previewed(desk.clinic, "id,place,text | 51,Ford,We need water | 52,,Thanks | 53,,Trapped")
    assert "We need water Thanks Trapped" in words_of(answer["html"])
    assert "1 new 1 here already 1 here already, with new details" in words_of(answer["html"])
    assert answer["columns"] == [["text"]]
    assert desk.path.read_bytes() == before


def test_a_column_that_was_chosen_for_one_file_decides_only_for_one_with_the_same_header(desk):
    content = "Tel,Contenu | 37123456,Nou bezwen dlo"
    asked = desk.clinic.upload(table(content))
    assert (asked.status_code, asked.json()["choices"]) == (422, ["Contenu", "Tel"])
    assert "--text" not in asked.text
    added(desk.clinic, content, text="Contenu")
    added(desk.clinic, f"{content} | 37000000,Mesi")
    added(desk.clinic, "Contenu,message | SMS,Trapped")
    assert desk.clinic.upload(table("Contenu,Corps | SMS,Hungry")).status_code == 422
    assert texts(desk.clinic) == ["Mesi", "Nou bezwen dlo", "Trapped"]


def test_an_upload_is_taken_back_and_returns_with_the_work_on_it(desk):
    content = "text,phone | We need water,5550001 | Thirsty,5550002"
    upload = added(desk.clinic, content)
    assert added(desk.clinic, content)["upload"] == upload["upload"]
    desk.depot.label(2, "water")
    desk.depot.change("done", 2, note="Truck sent")
    before = desk.clinic.exported(2)
    assert [take_back(desk.clinic, upload), take_back(desk.clinic, upload)] == [2, 0]
    assert desk.clinic.listed(status="all") == desk.clinic.export() == []
    assert put_back(desk.clinic, upload) == 2
    take_back(desk.clinic, upload)
    assert added(desk.clinic, "Phone,Text | 5550002,Thirsty")["counts"]["back"] == 1
    (after,) = desk.clinic.export()
    assert [after[name] for name in ("number", "labels", "status", "notes")] == [
        "2",
        "water",
        "done",
        before["notes"],
    ]


def test_taking_back_leaves_what_another_upload_or_a_post_has(desk):
    first = added(desk.clinic, "id,text | 51,One | 52,Two | 53,Three")
    second = added(desk.clinic, "id,text | 52,Two | 54,Four")
    assert not desk.clinic.post("/api/messages", {"id": "53", "text": "Three"}).json()["new"]
    take_back(desk.clinic, first)
    assert texts(desk.clinic) == ["Four", "Three", "Two"]
    take_back(desk.clinic, second)
    assert texts(desk.clinic) == ["Three"]


def test_every_sheet_is_read_or_named(desk):
    content = workbook(
        SMS=[["text", "phone"], ["We need water", 5550001]],
        Radio=[["when", "message"], [datetime.datetime(2026, 3, 1, 9), "Trapped"]],
        Notes=[["About"], ["a", "b", "c"], ["d"], ["e"], ["f"]],
        Visits=[["Demande", "Lieu"], ["We need food", "Ford"]],
    )
    assert "Sheet Visits Leave this sheet out Which column" in words_of(
        previewed(desk.clinic, content, "a.xlsx")["html"]
    )
    assert 'The sheet "Visits" was left out' in str(added(desk.clinic, content, "a.xlsx")["sentences"])
    added(desk.clinic, content, "a.xlsx", **{"3.text": "Demande"})
    assert texts(desk.clinic) == ["Trapped", "We need food", "We need water"]


@pytest.mark.parametrize(
    ("content", "form"),
    [
        ("5550001,We are trapped | 5550002,No water", {"text": "column 2"}),
        ("5550001,We are trapped | 5550002,No water", {"text": "We are trapped"}),
        ("Ford,We are trapped | Hill,No water", {"text": "column 2", "has_header": "false"}),
    ],
)
def test_the_first_row_of_a_file_with_no_header_is_a_message(desk, content, form):
    assert "is a message like the others" in previewed(desk.clinic, content)["html"]
    added(desk.clinic, content, **form)
    assert texts(desk.clinic) == ["No water", "We are trapped"]


def test_a_row_with_no_text_is_kept_and_the_teams_own_messages_are_not(desk):
    content = (
        "Direction,from,text,attachment | OUT,,Anyone trapped?, | IN,Ana,,voice.opus | IN,Bo,,voice.opus"
    )
    for _ in range(2):
        assert "your own service sent, which are left out: 1." in str(
            added(desk.clinic, content)["sentences"]
        )
    assert [row["from"] for row in desk.clinic.export()] == ["Ana", "Bo"]


def test_the_team_says_which_columns_name_the_sender_for_all_of_a_sources_files(desk):
    upload = added(desk.clinic, "text,кто | Trapped,Ana")["upload"]
    added(desk.clinic, "text,кто | By the mill,ana")
    assert desk.clinic.listed(sender=1) == [1]
    desk.clinic.post("/add/columns", {"upload": upload, "sender": "кто"})
    added(desk.clinic, "text,кто | Hurry,Ana | Hello,Bo")
    desk.clinic.post("/api/messages", {"text": "Please", "ki": "Ana"})
    desk.clinic.post("/add/columns", {"poster": "Clinic", "sender": "ki"})
    desk.clinic.post("/api/messages", {"text": "Thanks", "ki": "Ana"})
    assert sorted(desk.clinic.listed(sender=1)) == [1, 2, 3, 5, 6]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("WhatsApp Chat.txt", b"3/1/26, 9:00 AM - Clinic: We need water\n"),
        ("lines.txt", b"We need water\n"),
        ("inbox.jsonl", b'{"message": "We need water", "contact": {"phone": 1}}\n'),
    ],
)
def test_other_formats_are_read(desk, name, content):
    added(desk.clinic, content, name)
    assert desk.clinic.rows() == [["We need water"]]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("inbox.csv", "text\nfine\ndéjà\n".encode("cp1252"), "Choose its encoding"),
        ("inbox.csv", b"text,a\nfine,1\none,too,many\n", "inbox.csv, row 3"),
        ("photo.jpg", b"\xff\xd8", "photo.jpg has none of the suffixes"),
        ("inbox.xlsx", b"not a workbook", "inbox.xlsx"),
        ("inbox.csv", b"", "inbox.csv is empty"),
    ],
)
def test_a_file_with_a_fault_adds_nothing_and_the_error_names_it(desk, name, content, words):
    error = desk.clinic.upload(content, name).json()["error"]
    assert words in error
    assert "--" not in error
    assert "upload." not in error
    assert desk.clinic.status()["messages"] == 0


def test_an_upload_is_stored_whole_or_not_at_all(desk, monkeypatch):
    def fail(*_, **__):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(holdings, "add_rows", fail)
    assert (
        desk.clinic.upload(as_csv(["text"], *([f"help {number}"] for number in range(2_000)))).status_code
        == 507
    )
    assert desk.clinic.status()["messages"] == 0


def test_a_record_that_is_posted_while_a_file_is_read_is_stored_once(desk, monkeypatch):
    def match_and_then_post(*arguments):
        monkeypatch.undo()
        matches = uploads.matches_of(*arguments)
        add_posted(desk.services.database, [Record("help", {"id": "73"})], "kobo")
        return matches

    monkeypatch.setattr(uploads, "matches_of", match_and_then_post)
    answer = added(desk.clinic, "id,text | 71,help | 72,help | 73,help")
    assert sorted(row["id"] for row in desk.clinic.export()) == ["71", "72", "73"]
    assert answer["sentences"][0] == "inbox.csv: added 2 new messages. 1 was here already."
