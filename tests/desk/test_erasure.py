import io
import os
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from reliefbench.duplicates import text_digest
from reliefbench.errors import ReliefbenchError
from reliefbench.models.codebooks.codebook import codebook_of
from reliefbench.models.encoders import vectors
from reliefbench.models.model_file import load_model
from reliefbench.triage.first_model import start
from tests.desk.desks import CODES, Desk, as_csv, invented, words_of
from tests.desk.files import added, command, take_back, texts

SECRET = "Zebulon is trapped with no water at Quagmire Lane"
INBOX = [
    ["text", "phone", "address", "attachment"],
    [SECRET, "+509 5550 1234", "Kumquat Court", ""],
    ["Help", "+509 5550 1234", "", ""],
    ["", "+509 5550 1234", "", "xylophone.opus"],
    ["Help", "+509 5550 9999", "Ford", ""],
]
TRACES = [
    "Zebulon",
    "Quagmire",
    "Kumquat",
    "5550 1234",
    "55501234",
    "xylophone",
    "Wombat",
    "Yttrium",
    "Jonquil",
]


def erase(person, message, **fields):
    return person.post("/erase", {"message": message} | fields).json()


def traces_in(content, *more):
    traces = [
        word.lower().encode(encoding) for word in TRACES for encoding in ("utf-8", "utf-16-le", "utf-32-le")
    ]
    return [trace for trace in traces if trace in content.lower()] + [
        each for each in more if each in content
    ]


def test_no_byte_of_an_erased_sender_is_left_in_any_file(tmp_path, tiny_encoders):
    folder = tmp_path / "desk"
    start(CODES, folder / "today.zip")
    desk = Desk(folder / "flood.db", folder / "today.zip")
    filler = [[text, "", "", ""] for text in invented(300, ["water", "food", "trapped"])]
    added(desk.clinic, as_csv(*INBOX, *filler), "Chat with +509 5550 1234.csv")
    added(desk.clinic, as_csv([*INBOX[0], "landmark"], [*INBOX[1], "Yttrium tower"]))
    take_back(desk.clinic, added(desk.clinic, "text,from | Jonquil is missing,50955501234"))
    labels = [{"key": code.label, "name": code.label, "words": code.words[0]} for code in CODES]
    assert desk.clinic.edit_codebook(
        [labels[0] | {"examples": f"{SECRET}\nWe are thirsty"}, *labels[1:]]
    ).is_success
    desk.clinic.label(1, "rescue")
    desk.clinic.undo(desk.clinic.change("note", 1, note="Wombat"))
    desk.depot.change("take", 1, note="Ask for Wombat. " * 100)
    for number in range(5, 25):
        desk.clinic.label(number, "water" if number % 2 else "food")
    desk.settle(suggest=True)
    desk.services.save_scores()

    digest = text_digest(SECRET)
    vector = vectors.encode_texts([SECRET])[0].astype("float16").tobytes()
    hidden = [vector, *(digest.to_bytes(8, order, signed=True) for order in ("big", "little"))]
    cache = Path(os.environ["RELIEFBENCH_CACHE"])

    def written():
        return b"".join(
            file.read_bytes() for root in (folder, cache) for file in root.rglob("*") if file.is_file()
        )

    assert {b"zebulon", b"wombat", b"jonquil", *hidden[:2]} <= set(traces_in(written(), *hidden))
    assert erase(desk.depot, 2, sender=True)["erased"] == 4
    assert traces_in(written(), *hidden) == []

    assert "not ready" in desk.clinic.post("/export", {"what": "model"}).text
    desk.clinic.post("/api/messages", {"text": "More"})
    assert added(desk.clinic, as_csv(*INBOX))["counts"]["erased"] == 3
    desk.settle(suggest=True)
    desk.services.save_scores()
    model = zipfile.ZipFile(io.BytesIO(desk.clinic.post("/export", {"what": "model"}).content))
    pages = [
        desk.clinic.get(page).content for page in ("/?status=all", "/add", "/summary", "/erase?message=1")
    ]
    assert traces_in(b"".join([written(), *pages, *map(model.read, model.namelist())]), *hidden) == []
    assert desk.clinic.listed(search="Wombat") == []


def test_the_history_keeps_only_who_erased_and_when_and_others_lose_nothing(desk):
    added(desk.clinic, as_csv(*INBOX))
    desk.clinic.label(2, "rescue")
    desk.clinic.change("done", 2, 4)
    desk.clinic.change("note", 2, note="Wombat")
    desk.clinic.change("take", 1)
    erase(desk.depot, 1, sender=True)
    for each in (desk, Desk(desk.path)):
        each.settle()
        (row,) = each.clinic.export()
        assert (row["number"], row["labels"], row["status"]) == ("4", "rescue", "done")
    with closing(sqlite3.connect(desk.path)) as connection:
        changes = connection.execute("SELECT kind, who, messages FROM changes WHERE id > 4").fetchall()
    assert changes == [*[("erased", "", "[]")] * 3, ("erase", "Depot", "[1,2,3]")]
    assert "Depot erased 3 messages" in words_of(desk.clinic.get("/add").text)


def test_an_erased_row_is_not_added_again_in_any_form_but_anothers_same_words_are(desk):
    record = {
        "id": "a7",
        "text": "Help",
        "suivi": "appel",
        "phone": "05550001",
        "time": "2026-03-14T08:15:22",
    }
    desk.clinic.post("/api/messages", record)
    upload = added(desk.clinic, "text,place | Trapped,Ford")
    assert [erase(desk.clinic, number)["erased"] for number in (1, 2, 2)] == [1, 1, 0]
    answer = desk.clinic.post("/api/messages", record)
    assert (answer.status_code, answer.json()["new"], answer.json()["labels"]) == (200, False, [])
    take_back(desk.clinic, upload)
    added(desk.clinic, "text,place | Trapped,Ford")
    added(
        desk.clinic, "Text,Phone,Time,Suivi | Help,5550002,3/14/2026 8:15,a | Help,5550001,3/14/2026 8:15,a"
    )
    assert [row["Phone"] for row in desk.clinic.export()] == ["5550002"]


@pytest.mark.parametrize(
    "cell", ["Unknown", "n/a", "-", "5.09E+11", "#ERROR!", "NaN", "Numéro masqué", "Anónimo"]
)
def test_a_cell_that_many_people_may_share_names_no_sender(desk, cell):
    added(desk.clinic, f"text,phone | Trapped,{cell} | Thirsty,{cell}")
    assert erase(desk.clinic, 1, sender=True)["erased"] == 1


@pytest.mark.parametrize("cell", ["509.5550.1234", "50955501234@c.us", "TEL:+509 5550\u20111234"])
def test_a_sender_is_one_however_the_number_is_written_under_any_header(desk, cell):
    added(desk.clinic, f"text,Номер | Trapped,+509 5550 1234 | Thirsty,{cell} | Cold,Unknown")
    assert erase(desk.clinic, 1, sender=True)["erased"] == 2


def test_an_erased_senders_chat_leaves_no_trace_when_it_is_added_again(desk):
    added(desk.clinic, "id,text,phone,suivi | a1,Trapped,+509 5550 1234,appel")
    erase(desk.clinic, 1)
    again = "id,text,phone,suivi | a1,Trapped,+509 5550 1234,fini | a2,We are coming,Clinic,"
    assert added(desk.clinic, again, "Chat with +509 5550 1234.csv")["counts"]["erased"] == 1
    assert traces_in(desk.path.read_bytes()) == []


def test_the_model_that_a_desk_started_from_forgets_an_erased_message(tmp_path):
    given = tmp_path / "learnt.zip"
    start([replace(CODES[0], examples=[SECRET, "Thirsty"]), *CODES[1:]], given, words_only=True)
    first = Desk(tmp_path / "first.db", given)
    for number in first.clinic.send(SECRET, "Help"):
        first.clinic.label(number, "food")
    first.settle()
    given.write_bytes(first.clinic.post("/export", {"what": "model"}).content)

    def remembered(content):
        (tmp_path / "copy.zip").write_bytes(content)
        model = load_model(tmp_path / "copy.zip")
        return list(codebook_of(model)[0].examples), len(model.answers_), len(model.card_.seen)

    desk = Desk(tmp_path / "second.db", given)
    desk.clinic.send(SECRET)
    desk.settle()
    assert remembered(given.read_bytes()) == ([SECRET, "Thirsty"], 2, 2)
    erase(desk.clinic, 1)
    desk.settle()
    assert remembered(desk.services.database.file("model")) == (["Thirsty"], 1, 1)
    assert remembered(desk.clinic.post("/export", {"what": "model"}).content) == (["Thirsty"], 1, 1)
    assert Desk(desk.path, given).clinic.status()["messages"] == 0


def test_the_page_erases_only_the_messages_that_it_asked_about(desk):
    added(desk.clinic, as_csv(*INBOX))
    assert "Erase all 3 of this sender's messages" in words_of(desk.clinic.get("/erase", message=1).text)
    desk.depot.post("/api/messages", {"text": "Now the roof is falling", "phone": "50955501234"})
    assert "Load the page again" in erase(desk.clinic, 1, sender=True, count=3)["error"]
    assert desk.clinic.status()["messages"] == 5


def test_the_command_asks_first_and_says_what_remains(desk, caplog):
    added(desk.clinic, as_csv(*INBOX))
    with pytest.raises(ReliefbenchError, match="Nothing was erased"):
        command("desk", desk.path, "--erase", 4, typed="n\n")
    for wrong, words in [
        (["--erase", 9], "no message 9"),
        (["--erase-sender", "5551"], 'no message from "5551"'),
    ]:
        with pytest.raises(ReliefbenchError, match=words):
            command("desk", desk.path, "--erase", 4, *wrong, "--force")
    assert desk.clinic.status()["messages"] == 4
    with caplog.at_level("INFO", "reliefbench"):
        assert (
            "Erase 3 messages for good?"
            in command("desk", desk.path, "--erase-sender", "50955501234", typed="y\n").output
        )
    assert "Earlier exports and backups still hold" in caplog.text
    assert texts(desk.clinic) == ["Help"]
    command("desk", desk.path, "--erase", 4, "--force")
    assert texts(desk.clinic) == []
