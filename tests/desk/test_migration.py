import json
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from reliefbench.desk import migration
from reliefbench.desk.database import Database
from tests.desk.desks import Desk
from tests.desk.files import added, command, take_back
from tests.released import unpack


@pytest.fixture
def old_desk(tmp_path):
    """A desk of format 1 that was killed, so that all of it is still in the write-ahead log."""
    (tmp_path / "open").mkdir()
    with closing(sqlite3.connect(tmp_path / "open" / "flood.db")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text("utf-8"))
        for name in ("flood.db", "flood.db-wal"):
            shutil.copy(tmp_path / "open" / name, tmp_path)
    return tmp_path / "flood.db"


def schema_of(path):
    with closing(sqlite3.connect(path)) as connection:
        names = [name for (name,) in connection.execute("SELECT name FROM sqlite_master")]
        return {name: connection.execute(f"PRAGMA table_info({name})").fetchall() for name in names}


def test_a_desk_of_format_1_opens_whole_as_one_file(old_desk, tmp_path):
    desk = Desk(old_desk, words_only=True)
    assert {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("flood*")} == {
        "flood.db": 0o600
    }
    assert schema_of(old_desk) == schema_of(Desk(tmp_path / "new.db", words_only=True).path)
    columns = ["text", "labels", "status", "labelled_by", "place"]
    assert [[row[name] for name in columns] for row in desk.clinic.export()] == [
        ["Nou swaf", "drinking water", "done", "Clinic", "Jacmel"],
        ["NOU SWAF", "drinking water", "to do", "Clinic", "Léogâne"],
        ["Thank you", "", "to do", "", "Jacmel"],
    ]
    assert desk.clinic.exported(1)["notes"].endswith("Truck sent")
    assert "Jacmel" in desk.clinic.get("/summary/place.csv").text


def test_its_uploads_can_be_added_again_and_taken_back(old_desk):
    desk = Desk(old_desk, words_only=True)
    assert desk.clinic.post("/api/messages", {"id": "a1", "text": "Nou swaf"}).json()["new"] is False
    assert added(desk.clinic, "id,sms,place | a3,Thank you,Jacmel")["counts"]["known"] == 1
    assert take_back(desk.clinic, {"upload": 2}) == 1
    assert sorted(desk.clinic.listed(status="all")) == [1, 3]


def test_a_migration_that_is_cut_short_leaves_the_old_desk(old_desk, monkeypatch):
    monkeypatch.setattr(migration, "origins_of", None)
    with pytest.raises(TypeError):
        Database(old_desk)
    monkeypatch.undo()
    assert Database(old_desk).extent()[0] == 3


def test_nothing_of_an_erased_message_lingers_from_the_old_file(old_desk):
    command("desk", old_desk, "--erase", 1, "--erase", 2, "--force")
    assert not any(words in old_desk.read_bytes().lower() for words in (b"swaf", b"truck sent"))


@pytest.mark.parametrize("name", ["words", "needs", "trained"])
def test_a_released_desk_has_all_its_messages_and_peoples_work(name, tmp_path, tiny_encoders):
    def without_guesses(rows, columns):
        """Times are by this computer's clock, and guesses by today's model."""
        others = ("score_", "guessed_", "added", "notes")
        kept = [column for column in columns if not column.startswith(others) and not column.endswith("_at")]
        return {
            row["number"]: ([row[each] for each in kept], row["notes"].rpartition(": ")[2]) for row in rows
        }

    folder = unpack("desks", tmp_path, format=3)
    then = json.loads((folder / f"{name}.json").read_text("utf-8"))
    desk = Desk(folder / f"{name}.db")
    assert without_guesses(desk.clinic.export(), then[0]) == without_guesses(then, then[0])
    assert desk.clinic.status()["sorted"] == len(then)
    sensitive = [label.key for label in desk.open_desk.state.history.codebook.labels if label.sensitive]
    assert sensitive == (["safety"] if name == "needs" else [])
