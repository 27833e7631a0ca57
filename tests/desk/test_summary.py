import datetime
import re

import pytest

from reliefbench.desk import holdings
from reliefbench.models.codebooks.entries import Code
from reliefbench.triage.first_model import start
from tests.desk.desks import Desk, as_csv, csv_rows, words_of
from tests.desk.files import added, previewed, take_back


def counts(desk, table, label="All messages", **query):
    """The number of messages on each line of a table."""
    rows = csv_rows(desk.clinic.get(f"/summary/{table}.csv", **query).content)
    return {next(iter(row.values())): int(row["messages"]) for row in rows if row["label"] == label}


def lines(desk, table, **query):
    body = re.search(rf'(?s)id="{table}".*?<tbody>(.*?)</table>', desk.clinic.get("/summary", **query).text)[
        1
    ]
    return [words_of(line.replace("<td", " <td")) for line in re.findall("(?s)<tr>.*?</tr>", body)]


def test_days_and_places_come_from_every_source_and_peoples_labels_stay_apart(desk):
    added(desk.clinic, "text,Time,place | water,2026-03-01T23:30:00-05:00,Pétion-Ville | Hm,soon,")
    added(desk.clinic, "Fecha,Lugar,message | 2026-03-02 08:00,PETION VILLE ,more water")
    desk.clinic.post("/api/messages", {"text": "Thirsty", "sent_at": "2026-03-02", "town": "petionville"})
    desk.clinic.label(4, "water")
    desk.settle()
    # Water by people and by guess, all messages, rescue and food.
    assert lines(desk, "day", label="water") == [
        "2026-03-02 1 + 1 2 0 0",
        "2026-03-01 0 + 1 1 0 0",
        "No date 0 1 0 0",
    ]
    assert counts(desk, "place") == {"Pétion-Ville": 3, "Not given": 1}
    assert counts(desk, "place", by="town") == {"petionville": 1, "Not given": 3}


def test_each_file_has_its_own_order_of_days_and_months(desk):
    added(desk.clinic, "text,date | a,13/03/2026 | b,04/03/2026")
    added(desk.clinic, "text,date | c,03/14/2026 | d,03/05/2026")
    assert 'name="0.order" required' in previewed(desk.clinic, "text,date | e,03/06/2026")["html"]
    added(desk.clinic, "text,date | e,03/06/2026", order="month-first")
    unclear = added(desk.clinic, "text,date | f,07/03/2026")
    assert "could have the day or the month first" in str(unclear["sentences"])
    assert counts(desk, "day")["No date"] == 1
    desk.clinic.post("/add/columns", {"upload": unclear["upload"], "time": "date", "order": "day-first"})
    assert list(counts(desk, "day")) == [f"2026-03-{day:02}" for day in (14, 13, 7, 6, 5, 4)]


@pytest.mark.parametrize(
    "cell", ["31.3.2026 klo 23.00", "2026/3/31 上午9:00", "Tue Mar 31 23:30:00 -0500 2026", "٣١/٣/٢٦"]
)
def test_a_day_is_taken_as_it_is_written(desk, cell):
    added(desk.clinic, as_csv(["text", "created_at"], ["Hello", cell]))
    assert counts(desk, "day") == {"2026-03-31": 1}


def test_the_places_shown_are_those_of_the_plotted_label_and_the_rest_add_up(desk):
    rows = [["water", f"camp {number}"] for number in range(70)] * 2
    added(desk.clinic, as_csv(["text", "place"], *rows, ["trapped", "Ford"]))
    desk.settle()
    shown = lines(desk, "place", label="rescue")
    assert (shown[0], shown[-1]) == ("Ford 0 + 1 1 0 0", "51 others 0 102 0 + 102 0")
    assert len(counts(desk, "place")) == 71


def test_the_report_gives_what_happened_since_a_time(desk, monkeypatch):
    with monkeypatch.context() as yesterday:
        for module in ("reliefbench.desk.database", holdings.__name__):
            yesterday.setattr(f"{module}.now", lambda: "2026-03-01T09:00:00+00:00")
        added(desk.clinic, "text,place | Trapped call 5550 1234,Ford | water a, | water b, | water c,")
        desk.clinic.change("done", 2)
    added(desk.clinic, "text | water d | Trapped too")
    take_back(desk.clinic, added(desk.clinic, "text | water e"))
    desk.clinic.change("done", 3)
    desk.clinic.undo(desk.clinic.change("done", 4))
    desk.depot.change("take", 1)
    desk.settle()
    assert counts(desk, "shift", "water") == {"Arrived": 1, "Done": 1, "Still open": 2}
    assert counts(desk, "shift", "water", since="2026-02-01T00:00") == {
        "Arrived": 4,
        "Done": 2,
        "Still open": 2,
    }
    later = datetime.datetime.now() + datetime.timedelta(minutes=2)
    assert counts(desk, "shift", since=later.isoformat()) == {"Arrived": 0, "Done": 0, "Still open": 4}
    assert desk.clinic.counts()["label:water"] == 2
    cases = csv_rows(desk.clinic.get("/summary/urgent.csv").content)
    assert [(case["text"], case["taken_by"]) for case in cases] == [
        ("Trapped call [number]", "Depot"),
        ("Trapped too", ""),
    ]
    assert desk.clinic.get("/summary", since="noon").status_code == 400


def test_a_group_counts_each_message_once_and_a_sensitive_case_is_not_printed(tmp_path):
    codes = [Code(name, name, name, groups=("Needs",)) for name in ("water", "food")]
    start([*codes, Code("abuse", "Abuse", "beats", 5, sensitive=True)], tmp_path / "m.zip", words_only=True)
    desk = Desk(tmp_path / "flood.db", tmp_path / "m.zip")
    added(desk.clinic, "text,place | water and food,Hill | food,Hill | He beats me,Ford")
    desk.settle()
    assert counts(desk, "place", "Needs") == {"Hill": 2}
    (case,) = csv_rows(desk.clinic.get("/summary/urgent.csv").content)
    assert (case["number"], case["place"]) == ("3", "")
    assert "beats" not in desk.clinic.get("/summary").text
    assert '"card sensitive" id="place"' in desk.clinic.get("/summary", label="abuse").text
    assert '"card" id="place"' in desk.clinic.get("/summary", label="food").text


def test_a_date_that_a_spreadsheet_left_as_a_number_is_counted_on_its_day(desk):
    added(desk.clinic, 'text,date | water,46095 | more water,"46096,75"')
    desk.settle()
    assert counts(desk, "day", "water") == {"2026-03-14": 1, "2026-03-15": 1}
