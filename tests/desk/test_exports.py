import io
import shutil
import stat

import hxl
import pytest
from openpyxl import load_workbook

import reliefbench
from reliefbench.errors import ReliefbenchError
from reliefbench.models.codebooks.entries import Code
from reliefbench.triage.first_model import start
from tests.desk.desks import CODES, Desk, as_csv, csv_rows, invented
from tests.desk.files import added, command

INBOX = as_csv(
    ["text", "Time", "place", "phone", "status"],
    ["We need water, call 3712 3456", "2026-03-01T23:30:00-05:00", "Jacmel", "+509 3712 3456", "new"],
    ["More water, write to clinic@example.org", "2026-03-02 08:00", "JACMEL ", "", "new"],
    ["Thirsty", "2026-03-02 09:00", "Jacmel", "", "new"],
    ["=HYPERLINK(1)", "soon", "", "", "new"],
)


@pytest.fixture
def worked(desk):
    desk.clinic.upload(INBOX)
    desk.clinic.label(3, "water")
    desk.depot.change("note", 1, note="Her son is on 3799 0000")
    desk.depot.change("done", 1)
    desk.settle()
    return desk


@pytest.fixture
def guarded(tmp_path):
    """A desk with a sensitive label."""
    start(
        [*CODES, Code("abuse", "Abuse", "beats", sensitive=True)], tmp_path / "guarded.zip", words_only=True
    )
    return Desk(tmp_path / "guarded.db", tmp_path / "guarded.zip")


def test_the_export_has_every_column_with_the_labels_notes_and_status(worked):
    row = worked.clinic.exported(1)
    expected = {"guessed_labels": "water", "status": "done", "status (original)": "new", "done_by": "Depot"}
    assert row == row | expected | {"phone": "'+509 3712 3456", "labels": ""}
    assert row["notes"].endswith("Her son is on 3799 0000")


def test_a_message_stays_text_in_a_spreadsheet(worked):
    assert worked.clinic.exported(4)["text"] == "'=HYPERLINK(1)"
    sheet = load_workbook(io.BytesIO(worked.clinic.post("/export", {"what": "messages"}).content)).active
    assert ("=HYPERLINK(1)", "s") in [(cell.value, cell.data_type) for cell in sheet["A"]]


def test_a_copy_for_sharing_has_only_the_chosen_columns_and_no_way_to_reach_anyone(worked):
    assert list(worked.clinic.export("shared")[0]) == ["text", "labels", "guessed_labels", "status"]
    rows = worked.clinic.export("shared", keep=["time", "phone", "notes"])
    row = next(row for row in rows if row["status"] == "done")
    assert row["text"] == "We need water, call [number]"
    assert (row["Time"], row["phone"]) == ("2026-03-01T23:30:00-05:00", "[number]")
    assert row["notes"].endswith("Her son is on [number]")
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


@pytest.mark.parametrize("options", [["all.xlsx"], ["labels.csv", "--labels"], ["backup.db"], ["learnt.zip"]])
def test_an_unmasked_export_is_as_private_as_the_desk(worked, tmp_path, options):
    output = tmp_path / options[0]
    output.touch(0o644)
    command("desk", worked.path, "--export", output, *options[1:])
    assert stat.S_IMODE(output.stat().st_mode) == 0o600


def test_a_copy_of_an_open_desk_and_a_backup_hold_everything(worked, tmp_path):
    shutil.copy(worked.path, tmp_path / "copy.db")
    (tmp_path / "backup.db").write_bytes(worked.clinic.post("/export", {"what": "backup"}).content)
    for name in ("copy.db", "backup.db"):
        assert Desk(tmp_path / name).clinic.export() == worked.clinic.export()


def test_one_long_message_does_not_block_the_export_for_excel(desk):
    desk.clinic.send("water " * 8_000)
    book = load_workbook(io.BytesIO(desk.clinic.post("/export", {"what": "messages"}).content))
    assert sum(str(cell).count("water") for sheet in book for row in sheet.values for cell in row) >= 8_000


@pytest.mark.parametrize("what", ["messages", "shared", "counts"])
def test_an_export_says_so_while_sorting_is_not_finished(worked, what):
    added(worked.clinic, "text | Trapped | No food")
    response = worked.clinic.post("/export", {"what": what, "format": "csv"})
    note = "Sorting is not finished: 2 of the 6 messages have no guesses yet"
    assert note in response.text
    assert note in response.headers["x-note"]
    assert note in worked.clinic.get("/export").text
    worked.settle()
    assert "about_this_copy" not in worked.clinic.export(what)[0]


def test_a_copy_for_sharing_leaves_out_what_is_or_may_be_sensitive_and_says_how_much(guarded):
    added(guarded.clinic, "text | He beats me | I am afraid of him | The sun beats down | We need food")
    guarded.clinic.change("labels", 2, answers={"abuse": True})
    guarded.clinic.change("labels", 3, answers={"abuse": False})
    guarded.settle()
    added(guarded.clinic, "text | Not sorted yet")
    rows = guarded.clinic.export("shared")
    assert sorted(row["text"] for row in rows) == ["The sun beats down", "We need food"]
    assert "may have a sensitive label: 3." in rows[0]["about_this_copy"]


def test_the_counts_for_partners_are_hxl_and_point_to_no_one(guarded, tmp_path):
    rows = [[f"We need water {number}", "2026-03-01", "Léogâne"] for number in range(7)]
    rows += [["Water please", "2026-03-02", "LEOGANE"], ["No food", "2026-03-02", "12 Mill Road"]]
    rows += [[f"He beats me {number}", "2026-03-01", place] for number, place in enumerate("ABABA")]
    added(guarded.clinic, as_csv(["text", "date", "place"], *rows))
    guarded.clinic.change("labels", 1, answers={"water": True})
    guarded.settle()
    output = tmp_path / "counts.csv"
    command("desk", guarded.path, "--export", output, "--counts")
    assert csv_rows(output.read_bytes()) == guarded.clinic.export("counts")
    counts = hxl.data(str(output), hxl.InputOptions(allow_local=True)).cache()
    tags = ["#indicator+name", "#date", "#loc", "#indicator+labelled", "#indicator+guessed"]
    assert [[row.get(tag) for tag in tags] for row in counts] == [
        ["water", "2026-03-02", "Léogâne", "<5", "<5"],
        ["water", "2026-03-01", "Léogâne", "<5", "6"],
        ["food", "2026-03-02", "Other places", "<5", "<5"],
        ["abuse", "2026-03-01", "All places", "<5", "5"],
    ]
    assert hxl.validate(counts)["stats"]["error"] == 0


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
