import base64
import datetime

import pytest

from tests.desk.desks import TOKEN
from tests.desk.files import added, texts, workbook


def post(desk, content, query=""):
    response = desk.clinic.post(f"/api/messages{query}", content)
    assert response.status_code == 200, response.text
    return response.json()


def post_bytes(desk, body):
    return desk.client.post("/api/messages", content=body, headers=desk.clinic.headers)


def submission(number, uuid="f3c1", **answers):
    """As KoboToolbox posts it."""
    facts = {"_id": number, "_uuid": uuid, "meta/rootUuid": f"uuid:{uuid}", "formhub/uuid": "77ab"}
    return answers | facts | {"_submission_time": "2026-02-03T10:11:12", "_geolocation": [None, None]}


def test_a_posted_record_is_answered_with_its_labels_and_stored_once(desk):
    record = {"id": 7, "text": "Trapped with no water"}
    first = post(desk, record)
    expected = {"id": "7", "number": 1, "new": True, "label": "rescue", "labels": ["rescue", "water"]}
    assert first == first | expected
    assert sorted(first["scores"]) == ["food", "rescue", "water"]
    answers = post(
        desk, [record, record | {"id": 8}, record | {"id": 8}, {"text": "Thanks"}, {"text": "Thanks"}]
    )
    assert [answer["number"] for answer in answers] == [1, 2, 2, 3, 4]
    assert answers[0] == first | {"new": False}
    desk.settle()
    assert (
        first["urgency_score"]
        == float(desk.clinic.exported(1)["urgency_score"])
        > answers[-1]["urgency_score"]
    )


@pytest.mark.parametrize("other", [{"text": "We are trapped"}, {"sender": "5550002"}, {"hameau": "Hill"}])
def test_an_id_that_is_used_again_is_another_message(desk, other):
    record = {"id": 7, "text": "We need water", "sender": "5550001", "hameau": "Ford"}
    assert [post(desk, each)["number"] for each in (record, record | other, record | other, record)] == [
        1,
        2,
        2,
        1,
    ]


def test_a_submission_from_kobo_is_known_when_wrapped_retried_edited_and_exported(desk):
    posted = submission(31, **{"report/besoin": "We need water", "village": "Frod"})
    for content in ({"data": posted}, {"data": posted}, posted):
        assert post(desk, content, "?text=besoin")["labels"] == ["water"]
    assert post(desk, submission(32, **{"report/besoin": "We need water"}), "?text=besoin")["new"]
    export = "Quel besoin ?;village;_id;_uuid;meta/rootUuid;_index | We need water;Ford;31;9e9e;uuid:f3c1;1"
    assert added(desk.clinic, export, text="Quel besoin ?")["counts"]["changed"] == 1
    row = desk.clinic.exported(1)
    assert (row["village"], row["village (earlier)"], len(desk.clinic.export())) == ("Ford", "Frod", 2)


def test_each_answer_to_a_repeated_question_is_a_message(desk):
    posted = submission(31, village="Ford", homes=[{"homes/need": "No water"}, {"homes/need": "Trapped"}])
    for _ in range(2):
        answer = post(desk, posted, "?text=need")
        assert (answer["label"], answer["number"], answer["numbers"]) == ("rescue", 2, [1, 2])
    assert [row["village"] for row in desk.clinic.export()] == ["Ford", "Ford"]


@pytest.mark.parametrize(
    ("record", "query", "text"),
    [
        ({"id": "a1", "text": "", "sender": "tel:+15550001", "attachment": "audio/ogg:x"}, "", ""),
        (submission(31, village="Ford by the old mill"), "?text=need", ""),
        (submission(31, besoin="We need clean water"), "", "We need clean water"),
        ({"id": "a1", "text": "a" * 100_001}, "", "a" * 100_000),
    ],
    ids=["a voice note", "an empty question", "an unnamed question", "a very long text"],
)
def test_whatever_a_service_sends_is_stored(desk, record, query, text):
    assert [post(desk, record, query)["new"] for _ in range(2)] == [True, False]
    assert texts(desk.clinic) == [text]
    assert desk.clinic.listed() == [1]


@pytest.mark.parametrize("hour", [9, 12])
def test_a_message_from_rapidpro_is_known_in_an_export_in_any_time_zone(desk, hour):
    post(desk, {"id": "c0de", "text": "Yes", "time": "2026-02-03T09:20:07.5Z", "sender": "tel:+15550001"})
    time = datetime.datetime(2026, 2, 3, hour, 20, 7)
    rows = [
        ["Date", "Contact UUID", "URN Value", "Direction", "Text"],
        [time, "beef", "+15550002", "IN", "Yes"],
        [time + datetime.timedelta(minutes=2), "feed", "+15550001", "IN", "Yes"],
        [time, "feed", "+15550001", "IN", "Yes"],
    ]
    assert added(desk.clinic, workbook(Messages=rows), "export.xlsx")["counts"]["changed"] == 1
    assert (desk.clinic.exported(1)["Contact UUID"], len(desk.clinic.export())) == ("feed", 3)
    assert sorted(desk.clinic.listed(sender=1)) == [1, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_user_name_may_have_accents(desk, encoding):
    credentials = base64.b64encode(f"équipe:{TOKEN}".encode(encoding)).decode()
    desk.client.post(
        "/api/messages", json={"text": "help"}, headers={"Authorization": f"Basic {credentials}"}
    )
    assert desk.clinic.exported(1)["source"] == "équipe"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"text=help", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'[{"text": "fine"}, {}]', "Record 2 is empty"),
        (b'["help"]', "expected an object"),
        (b"[" + b'{"text": "a"},' * 500 + b'{"text": "a"}]', "over the limit of 500"),
    ],
    ids=range(5),
)
def test_a_wrong_request_stores_nothing(desk, body, words):
    response = post_bytes(desk, body)
    assert response.status_code == 400
    assert words in response.json()["error"]
    assert desk.clinic.status()["messages"] == 0


def test_half_an_emoji_is_stored(desk):
    assert post_bytes(desk, rb'{"text": "water \ud83d", "a\ud83d": "\u0000"}').json()["labels"] == ["water"]
    assert desk.clinic.get("/").status_code == 200


def test_a_stored_record_is_acknowledged_however_the_model_fails(desk, monkeypatch):
    def fail(texts):
        raise MemoryError

    monkeypatch.setattr(desk.services, "score", fail)
    response = desk.clinic.post("/api/messages", {"text": "We need water"})
    assert (response.status_code, response.json()["number"]) == (202, 1)
