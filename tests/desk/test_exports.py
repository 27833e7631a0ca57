import io
import re

import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

import reliefbench
from reliefbench.cli import app
from reliefbench.errors import ReliefbenchError
from tests.desk.desks import as_csv, csv_rows, invented, words_of

INBOX = as_csv(
    ["text", "Time", "place", "phone", "status"],
    ["We need water, call 3712 3456", "2026-03-01T23:30:00-05:00", "Jacmel", "+509 3712 3456", "new"],
    ["More water, write to clinic@example.org", "2026-03-02 08:00", "JACMEL ", "", "new"],
    ["Thirsty", "2026-03-02 09:00", "Jacmel", "", "new"],
    ["=HYPERLINK(1)", "soon", "", "", "new"],
)


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def table_lines(page, section):
    table = re.search(rf'(?s)id="{section}".*?<tbody>(.*?)</table>', page)[1]
    return [words_of(line.replace("<td", " <td")) for line in re.findall("(?s)<tr>.*?</tr>", table)]


@pytest.fixture
def worked(desk):
    desk.clinic.upload(INBOX)
    desk.clinic.label(3, "water")
    desk.depot.change("note", 1, note="Her son is on 3799 0000")
    desk.depot.change("done", 1)
    desk.settle()
    return desk


def test_the_summary_keeps_peoples_labels_apart_from_guesses(worked):
    page = worked.clinic.get("/summary").text
    # Messages, and then people's labels and guesses for rescue, water and food.
    assert table_lines(page, "day") == [
        "2026-03-02 2 0 0 1 1 0 0",
        "2026-03-01 1 0 0 0 1 0 0",
        "No date 1 0 0 0 0 0 0",
        "All messages 4 0 0 1 2 0 0",
    ]
    assert table_lines(page, "column")[:2] == ["Jacmel 3 0 0 1 2 0 0", "Not given 1 0 0 0 0 0 0"]
    plot = worked.clinic.get("/summary/column.svg", label="water", by="place").text
    assert all(words in plot for words in ("Jacmel", "1 + 2", "Labelled by people", "Guessed"))


def test_the_summary_asks_how_to_read_a_date_that_could_be_two_days(desk):
    desk.clinic.upload(as_csv(["text", "date"], ["Hello", "3/4/26, 9:00 PM"]))
    assert "could have the day or the month first" in desk.clinic.get("/summary").text
    assert table_lines(desk.clinic.get("/summary", order="day-first").text, "day")[0].startswith(
        "2026-04-03 1"
    )


@pytest.mark.parametrize(
    "cell", ["31.3.2026 klo 23.00", "2026/3/31 上午9:00", "Tue Mar 31 23:30:00 -0500 2026", "31 March 2026"]
)
def test_a_day_is_taken_as_it_is_written(desk, cell):
    desk.clinic.upload(as_csv(["text", "created_at"], ["Hello", cell]))
    assert table_lines(desk.clinic.get("/summary").text, "day")[0].startswith("2026-03-31 1")


def test_a_long_table_still_adds_up(desk):
    desk.clinic.upload(as_csv(["text", "place"], *(["water", f"camp {number}"] for number in range(70))))
    desk.settle()
    assert table_lines(desk.clinic.get("/summary").text, "column")[-2] == "All others 10 0 0 0 10 0 0"


def test_the_export_has_every_column_with_the_labels_notes_and_status(worked):
    row = worked.clinic.exported(1)
    expected = {"guessed_labels": "water", "status": "done", "status (original)": "new", "done_by": "Depot"}
    assert row == row | expected | {"phone": "'+509 3712 3456", "labels": ""}
    assert row["notes"].endswith("Her son is on 3799 0000")


def test_a_message_stays_text_in_a_spreadsheet(worked):
    assert worked.clinic.exported(4)["text"] == "'=HYPERLINK(1)"
    sheet = load_workbook(io.BytesIO(worked.clinic.post("/export", {"what": "messages"}).content)).active
    assert (sheet["A5"].value, sheet["A5"].data_type) == ("=HYPERLINK(1)", "s")


def test_a_copy_for_sharing_has_only_the_chosen_columns_and_no_way_to_reach_anyone(worked):
    assert list(worked.clinic.export("shared")[0]) == ["text", "labels", "guessed_labels", "status"]
    rows = worked.clinic.export("shared", keep=["time", "phone", "notes"])
    row = next(row for row in rows if row["status"] == "done")
    assert row["text"] == "We need water, call [phone]"
    assert (row["Time"], row["phone"]) == ("2026-03-01T23:30:00-05:00", "[phone]")
    assert row["notes"].endswith("Her son is on [phone]")
    assert "example.org" not in str(rows)
    assert "Names and street addresses cannot be found" in worked.clinic.get("/export").text


def test_the_command_exports_the_same_and_replaces_no_ones_work(worked, tmp_path):
    output = tmp_path / "all.csv"
    command("desk", worked.path, "--export", output)
    assert csv_rows(output.read_bytes()) == worked.clinic.export()
    command("desk", worked.path, "--export", output, "--redact", "--keep", "place")
    assert csv_rows(output.read_bytes()) == worked.clinic.export("shared", keep=["place"])
    output.write_text("edited by a person")
    with pytest.raises(ReliefbenchError, match="has been changed"):
        command("desk", worked.path, "--export", output)

    command("desk", worked.path, "--export", tmp_path / "learnt.zip")
    assert reliefbench.load_model(tmp_path / "learnt.zip").card_.examples == 1


def test_exporting_makes_no_desk(tmp_path):
    with pytest.raises(ReliefbenchError, match="no such desk"):
        command("desk", tmp_path / "flod.db", "--export", tmp_path / "all.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_teams_labels_return_to_the_pipeline_and_to_adapt(desk, model_file, empty):
    names = ["water", "food", "rescue", "nothing"]
    for number in desk.clinic.send(*invented(60, names)):
        desk.clinic.label(number, names[(number - 1) % 4], picked_as="random")
    command("desk", desk.path, "--export", empty / "labels.xlsx", "--labels")
    assert reliefbench.adapt(model_file, empty / "labels.xlsx").estimate.rows == 60
    options = "--text text --label water --label food --label rescue --empty-labels skip"
    empty.run(f"reliefbench add labels.xlsx --name flood {options}")
    assert "flood" in (empty / "params.yaml").read_text()


def test_an_inbox_that_another_desk_exported_keeps_both_its_columns_of_one_name(desk):
    desk.clinic.upload(as_csv(["text", "status", "status (original)"], ["We need water", "done", "new"]))
    (row,) = desk.clinic.export()
    assert [cell for name, cell in row.items() if name.startswith("status")] == ["to do", "done", "new"]
