"""The desk's real actions in random order, against a plain model of what they should leave."""

import os
import shutil
import sqlite3
import uuid
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.desk.desks import CODES, Desk, as_csv, csv_rows

LABELS = [code.label for code in CODES]
TEXTS = ["We are trapped", "No water since Monday", "The road is open", "Send food to the school", ""]


class Row(NamedTuple):
    """Several senders write the same words, and each sends several. Only this row has its `place`."""

    id: str
    phone: str
    text: str
    place: str

    def saved_again(self):
        """As a spreadsheet leaves it."""
        return self._replace(id=self.id.lstrip("0"), phone=self.phone.lstrip("+"))


ROWS = [Row(f"00{7 * n + 12}", f"+5093700100{n % 4}", TEXTS[n % 5], f"Lakou{n}x") for n in range(12)]


@dataclass(eq=False)
class Action:
    """A change that the desk acknowledged. `effects` maps (kind, row or text) to what it made of that."""

    changes: list
    effects: dict
    is_undone: bool = False


class PlainDesk:
    """What the desk should hold. Labels belong to a text, and all else to a row."""

    def __init__(self):
        self.uploads = {}
        self.taken_back = set()
        self.posted = set()
        self.erased = set()
        self.actions = []
        self.removed_labels = set()

    @property
    def stored(self):
        return self.posted.union(*self.uploads.values()) - self.erased

    @property
    def present(self):
        held = [rows for upload, rows in self.uploads.items() if upload not in self.taken_back]
        return sorted(self.posted.union(*held) - self.erased)

    def in_force(self, kind, subject):
        return [each for each in self.actions if not each.is_undone and (kind, subject) in each.effects]

    def value(self, kind, subject, default):
        actions = self.in_force(kind, subject)
        return actions[-1].effects[kind, subject] if actions else default

    def labels(self, row):
        return self.value("labels", row.text or row, set()) - self.removed_labels

    def is_done(self, row):
        return self.value("done", row, False)

    def notes(self, row):
        return [action.effects["note", row] for action in self.in_force("note", row)]

    def can_undo(self, action):
        overwritable = [key for key in action.effects if key[0] != "note"]
        return not action.is_undone and all(self.in_force(*key)[-1] is action for key in overwritable)

    def erase(self, rows):
        """A text's labels go with its last copy."""
        self.erased |= rows
        subjects_left = {subject for row in self.stored for subject in (row, row.text)}
        self.actions = [each for each in self.actions if all(key[1] in subjects_left for key in each.effects)]


people = st.sampled_from(["clinic", "depot"])
positions = st.integers(0, len(ROWS) - 1)
with_messages = precondition(lambda self: self.plain.present)


class AnyDay(RuleBasedStateMachine):
    def __init__(self, folder, model_file):
        super().__init__()
        self.folder = folder
        self.desk = Desk(folder / "flood.db", model_file)
        self.plain = PlainDesk()
        self.numbers = {}
        self.reader = self.desk.clinic
        self.pages = None

    def a_row(self, position):
        return self.plain.present[position % len(self.plain.present)]

    def act(self, who, kind, row, effects, **fields):
        """Every request is sent twice, as after a double tap or a lost answer."""
        person = getattr(self.desk, who)
        fields |= {"request": uuid.uuid4().hex, "seen": person.status()["seen"]}
        first, second = (person.change(kind, self.numbers[row], **fields) for _ in range(2))
        assert (first.status_code, second.status_code) == (200, 200), first.text
        assert first.json()["changes"] == second.json()["changes"]
        self.plain.actions.append(Action(first.json()["changes"], effects))

    @initialize()
    def start_with_some_messages(self):
        self.upload(ROWS[:7], is_saved_again=False)

    @rule(rows=st.lists(st.sampled_from(ROWS), min_size=2, unique=True), is_saved_again=st.booleans())
    def upload(self, rows, is_saved_again):
        content = as_csv(Row._fields, *(row.saved_again() if is_saved_again else row for row in rows))
        response = self.desk.clinic.upload(content, text="text")
        assert response.status_code == 200, response.text
        upload = response.json()["upload"]
        if upload:
            self.plain.uploads[upload] = set(rows)
            self.plain.taken_back.discard(upload)

    @rule(position=positions)
    def take_an_upload_back_or_put_it_back(self, position):
        upload = list(self.plain.uploads)[position % len(self.plain.uploads)]
        address = "/add/put-back" if upload in self.plain.taken_back else "/add/take-back"
        for _ in range(2):
            assert self.desk.depot.post(address, {"upload": upload}).status_code == 200
        self.plain.taken_back ^= {upload}

    @rule(row=st.sampled_from(ROWS))
    def post(self, row):
        assert self.desk.depot.post("/api/messages", row._asdict()).status_code in (200, 202)
        self.plain.posted.add(row)

    @with_messages
    @rule(who=people, position=positions, labels=st.sets(st.sampled_from(LABELS)), is_random=st.booleans())
    def label(self, who, position, labels, is_random):
        row = self.a_row(position)
        subject = row.text or row
        answers = {label: label in labels for label in LABELS if label not in self.plain.removed_labels}
        kept = self.plain.value("labels", subject, set()) & self.plain.removed_labels
        effects = {("labels", subject): (labels - self.plain.removed_labels) | kept}
        self.act(who, "labels", row, effects, answers=answers, picked_as="random" if is_random else "")

    @with_messages
    @rule(who=people, position=positions, labels=st.sets(st.sampled_from(LABELS)))
    def label_again_after_a_slip(self, who, position, labels):
        self.label(who, position, set(), is_random=False)
        self.undo(who, 0)
        self.label(who, position, labels, is_random=False)

    @with_messages
    @rule(who=people, position=positions)
    def note(self, who, position):
        row = self.a_row(position)
        note = f"Seen at {row.place}, visit {uuid.uuid4().hex[:8]}"
        reopening = {("done", row): False} if self.plain.is_done(row) else {}
        self.act(who, "note", row, {("note", row): note} | reopening, note=note)

    @with_messages
    @rule(who=people, position=positions)
    def close_or_reopen(self, who, position):
        row = self.a_row(position)
        was_done = self.plain.is_done(row)
        self.act(who, "reopen" if was_done else "done", row, {("done", row): not was_done})

    @with_messages
    @rule(who=people, position=positions, kind=st.sampled_from(["take", "hand over", "put back"]))
    def take_hand_over_or_put_back(self, who, position, kind):
        row = self.a_row(position)
        owner = {"take": who.title(), "hand over": "Night shift", "put back": ""}[kind]
        self.act(who, kind, row, {("owner", row): owner}, to="Night shift")

    @with_messages
    @rule(position=positions, kind=st.sampled_from(["take", "done", "labels"]))
    def act_on_a_page_that_someone_else_has_changed(self, position, kind):
        seen = self.desk.depot.status()["seen"]
        if kind == "labels":
            self.label("clinic", position, {"water"}, is_random=False)
        else:
            self.take_hand_over_or_put_back("clinic", position, "take")
        answers = {"rescue": True} if kind == "labels" else {}
        late = self.desk.depot.change(kind, self.numbers[self.a_row(position)], seen=seen, answers=answers)
        assert late.status_code == 409

    @precondition(lambda self: self.plain.actions)
    @rule(who=people, steps_back=st.integers(0, 3))
    def undo(self, who, steps_back):
        action = self.plain.actions[-1 - steps_back % len(self.plain.actions)]
        response = getattr(self.desk, who).change("undo", changes=action.changes)
        assert response.status_code == (200 if self.plain.can_undo(action) else 400), response.text
        action.is_undone |= response.status_code == 200

    @rule(who=people, priority=st.integers(0, 4), has_food=st.booleans())
    def edit_the_codebook(self, who, priority, has_food):
        labels = [{"key": "water", "priority": priority}, {"key": "rescue", "words": f"trapped; w{priority}"}]
        response = getattr(self.desk, who).edit_codebook(labels + [{"name": "food"}] * has_food)
        assert response.status_code == 200, response.text
        self.plain.removed_labels = set() if has_food else {"food"}

    @with_messages
    @rule(position=positions, whole_sender=st.booleans())
    def erase(self, position, whole_sender):
        row = self.a_row(position)
        response = self.desk.clinic.post("/erase", {"message": self.numbers[row], "sender": whole_sender})
        rows = {each for each in self.plain.stored if each.phone == row.phone} if whole_sender else {row}
        assert response.json()["erased"] == len(rows)
        self.plain.erase(rows)

    @rule(suggest=st.booleans())
    def learn(self, suggest):
        self.desk.settle(suggest)
        status = self.desk.clinic.status()
        assert status["sorted"] == status["messages"] == len(self.plain.present)

    @rule()
    def restart(self):
        self.desk = Desk(self.desk.path)
        self.reader.client = self.desk.client

    @rule()
    def read_the_next_page(self):
        if self.pages is None:
            self.pages = self.reader.pages()
            self.shown = []
            self.always_open = set(self.open_numbers())
        page = next(self.pages, None)
        if page is None:
            assert self.always_open <= set(self.shown)
            self.pages = None
        else:
            assert set(page).isdisjoint(self.shown)
            self.shown += page

    def open_numbers(self):
        return sorted(self.numbers[row] for row in self.plain.present if not self.plain.is_done(row))

    @invariant()
    def the_desk_shows_what_the_plain_model_holds(self):
        self.check_the_export()
        self.check_the_lists_and_counts()
        self.check_the_files()
        if self.pages is not None:
            self.always_open &= set(self.open_numbers())

    def check_the_export(self):
        exported = [row for row in self.desk.depot.export() if row["number"]]
        assert sorted(row["place"] for row in exported) == sorted(row.place for row in self.plain.present)
        by_place = {row["place"]: row for row in exported}
        for row in self.plain.present:
            cells = by_place[row.place]
            assert int(cells["number"]) == self.numbers.setdefault(row, int(cells["number"]))
            assert cells["text"] == row.text
            assert set(filter(None, cells["labels"].split("; "))) == self.plain.labels(row)
            assert (cells["status"] == "done") == self.plain.is_done(row)
            assert cells["taken_by"] == self.plain.value("owner", row, "")
            assert [note.split(": ", 1)[1] for note in cells["notes"].splitlines()] == self.plain.notes(row)
        self.exported = exported

    def check_the_lists_and_counts(self):
        clinic = self.desk.clinic
        assert sorted(clinic.listed()) == self.open_numbers()
        still_open = [row for row in self.exported if row["status"] != "done"]
        for_water = [row for row in still_open if "water" in row["labels"] + row["guessed_labels"]]
        counts = clinic.counts()
        assert counts["listed"] == len(still_open)
        assert counts["owner:mine"] == sum(row["taken_by"] == "Clinic" for row in still_open)
        summary = csv_rows(clinic.get("/summary/shift.csv").content)
        open_by_label = {
            row["label"]: int(row["messages"]) for row in summary if "Still open" in row.values()
        }
        assert open_by_label.get("All messages", 0) == len(still_open)
        assert open_by_label.get("water", 0) == counts["label:water"]
        assert counts["label:water"] == len(for_water)

    def check_the_files(self):
        """The one file is the whole desk, and no file keeps a byte of what was erased."""
        copy = shutil.copy(self.desk.path, self.folder.parent / "copy.db")
        with closing(sqlite3.connect(copy)) as connection:
            (latest_change,) = connection.execute("SELECT max(id) FROM changes").fetchone()
        assert latest_change == self.desk.clinic.status()["seen"]
        written = b"".join(file.read_bytes() for file in self.folder.iterdir())
        assert [row.place for row in self.plain.erased if row.place.encode() in written] == []
        assert all(row.place.encode() in written for row in self.plain.present)


@pytest.mark.slow
def test_no_sequence_of_actions_loses_hides_or_doubles_a_message(tmp_path_factory, model_file, monkeypatch):
    monkeypatch.setattr("reliefbench.desk.inbox_state.ROWS_ON_A_PAGE", 2)
    days = int(os.environ.get("RELIEFBENCH_DAYS", 20))
    run_state_machine_as_test(
        lambda: AnyDay(tmp_path_factory.mktemp("day"), model_file),
        settings=settings(
            max_examples=days,
            stateful_step_count=30,
            suppress_health_check=list(HealthCheck),
        ),
    )
