"""Editing the codebook, alone and at the same time as someone else."""

from dataclasses import replace

import pytest

from tests.desk.desks import CODES, Desk, words_of

WATER, RESCUE, FOOD = ({"key": code.label} for code in CODES)


def entries(desk):
    with desk.open_desk.reading() as state:
        return {label.name: label.code() for label in state.history.codebook.labels}


def test_edits_of_different_things_are_merged(desk):
    desk.clinic.edit_codebook([WATER | {"words": "water; well"}, RESCUE, {"name": "cash", "words": "money"}])
    theirs = [WATER | {"words": "water; dlo; thirst", "priority": 2}, RESCUE | {"name": "stuck"}, FOOD]
    assert desk.depot.edit_codebook([*theirs, {"name": "cash", "words": "pay"}], seen=1).status_code == 200
    merged = entries(desk)
    assert list(merged) == ["water", "stuck", "cash"]
    assert merged["water"] == replace(CODES[0], words="water; well; thirst", priority=2)
    assert merged["cash"].words == ("money", "pay")


@pytest.mark.parametrize(("keep_theirs", "description"), [(True, "Wells"), (False, "Bottles")])
def test_a_clash_is_shown_and_costs_no_other_edit(keep_theirs, description, desk):
    desk.clinic.edit_codebook([WATER | {"description": "Wells"}, RESCUE | {"priority": 9}, FOOD])
    mine = [WATER | {"description": "Bottles"}, RESCUE, FOOD | {"words": "rice"}]
    refused = desk.depot.edit_codebook(mine, seen=1)
    assert refused.status_code == 409
    assert "water, description. Theirs: Wells. Yours: Bottles." in words_of(refused.json()["html"])
    desk.depot.edit_codebook(mine, loaded=1, seen=refused.json()["seen"], keep_theirs=keep_theirs)
    water, rescue, food = entries(desk).values()
    assert (water.description, rescue.priority, food.words) == (description, 9, ("rice",))


@pytest.mark.parametrize("is_removed_first", [True, False])
def test_removing_a_label_that_someone_else_has_edited_is_a_clash(is_removed_first, desk):
    edits = [[WATER, RESCUE], [WATER, RESCUE, FOOD | {"words": "rice"}]]
    first, second = edits if is_removed_first else edits[::-1]
    desk.clinic.edit_codebook(first)
    assert desk.depot.edit_codebook(second, seen=1).status_code == 409


@pytest.mark.parametrize(
    "how",
    [
        {"labels": [WATER, RESCUE, FOOD]},
        {"labels": [{"name": "water"}, RESCUE, FOOD]},
        {"labels": [], "undo": 4},
    ],
)
def test_a_removed_label_comes_back_whole(how, desk):
    (message,) = desk.clinic.send("We are thirsty")
    desk.clinic.label(message, "water")
    fields = {"examples": "No rain\nA dry well", "counter_examples": "High water", "groups": "Needs / WASH"}
    desk.clinic.edit_codebook([WATER | fields | {"sensitive": True}, RESCUE, FOOD])
    before = entries(desk)
    assert before["water"] == replace(CODES[0], **fields | {"groups": ["Needs", "WASH"]}, sensitive=True)
    desk.depot.edit_codebook([RESCUE, FOOD])
    assert "Depot Removed water." in words_of(desk.clinic.get("/codebook").text)
    assert desk.clinic.edit_codebook(**how).status_code == 200
    assert list(entries(Desk(desk.path)).items()) == list(before.items())
    assert desk.clinic.exported(message)["labels"] == "water"


def test_undoing_an_edit_keeps_the_later_ones(desk):
    desk.clinic.edit_codebook([WATER | {"words": "water; well"}, RESCUE, FOOD])
    desk.depot.edit_codebook([WATER | {"words": "water; well; pump"}, RESCUE, FOOD])
    desk.clinic.edit_codebook([], undo=2, seen=2)
    assert entries(desk)["water"].words == ("water", "pump", "dlo")


def test_an_unusable_codebook_is_refused(desk):
    assert "a name of its own" in desk.clinic.edit_codebook([WATER, FOOD | {"name": "Water"}]).json()["error"]
    assert "not this desk's" in desk.clinic.edit_codebook([{"key": "cash"}]).json()["error"]
    assert list(entries(desk)) == ["water", "rescue", "food"]
