"""Exports of labelling tools: several people's answers, rejected rows, no answer, and one spelling."""

import json

import numpy as np
import pandas as pd
import pytest

from reliefbench import ReliefbenchError
from reliefbench.tables.cells import name_key
from reliefbench.tables.labels import read_answers, read_unsure
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tables.votes import majority_vote
from reliefbench.tasks import Task
from reliefbench.workspace.sample.texts import delimited
from tests.tables.files import WRITERS, added, json_lines, records, zipped

NEEDS = ["water", "food", "shelter"] * 4
TEXTS = [f"message {number}" for number in range(len(NEEDS))]
RIGHT = dict(zip(TEXTS, NEEDS, strict=True))
# The third labeller differs on the first two messages.
LABELLERS = [NEEDS, NEEDS, ["food", "water", *NEEDS[2:]]]


def table_of(cells, **other_columns):
    rows = zip(
        [f"message {number}" for number in range(len(cells))], cells, *other_columns.values(), strict=True
    )
    return [["text", "need", *other_columns], *map(list, rows)]


def stacked(labellers):
    return [["text", "need"], *(row for needs in labellers for row in table_of(needs)[1:])]


def labels_by_text(prepared):
    return prepared.table.set_index("text")["need"].to_dict()


def label_studio_tasks(labellers):
    def annotation(person, need):
        choice = {"from_name": "need", "type": "choices", "value": {"choices": [need]}}
        return {"completed_by": person, "result": [choice]}

    return [
        {
            "data": {"text": text},
            "annotations": [annotation(*answer) for answer in enumerate(needs) if answer[1]],
        }
        for text, *needs in zip(TEXTS, *labellers, strict=True)
    ]


@pytest.mark.parametrize("layout", ["t.csv", "t.jsonl", "t.xlsx", "folder", "zip", "Label Studio"])
def test_several_peoples_answers_give_one_example_with_the_majoritys_label(layout, tmp_path, caplog):
    files = {f"user{person}.jsonl": json_lines(records(table_of(n))) for person, n in enumerate(LABELLERS)}
    if layout == "folder":
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        prepared = added(tmp_path)
    elif layout == "zip":
        prepared = added(tmp_path / "t.zip", zipped(files | {"README.txt": "Three people"}))
    elif layout == "Label Studio":
        prepared = added(tmp_path / "t.json", json.dumps(label_studio_tasks(LABELLERS)).encode())
    else:
        prepared = added(tmp_path / layout, stacked(LABELLERS))
    assert len(prepared.table) == 12
    assert labels_by_text(prepared) == RIGHT
    assert "disagree on 2 of 12 messages" in caplog.text
    assert "agree 89% of the time" in caplog.text


def test_a_tie_is_left_out_and_counted(tmp_path):
    prepared = added(tmp_path / "t.csv", stacked(LABELLERS[1:]))
    assert labels_by_text(prepared) == {text: RIGHT[text] for text in TEXTS[2:]}
    assert prepared.counts["left out: the labellers' votes are tied"] == 2
    assert prepared.counts["left out: no label"] == 0


def test_an_outvoted_slip_is_no_rare_class_and_a_tasks_id_may_repeat(tmp_path):
    rows = stacked([["fuel", *NEEDS[1:]], NEEDS, NEEDS])
    prepared = added(tmp_path / "t.csv", [[*row, row[0].replace("text", "id")] for row in rows], id="id")
    assert labels_by_text(prepared) == RIGHT
    assert list(prepared.table["id"]) == TEXTS


def test_lists_are_voted_on_label_by_label(tmp_path):
    others = ["water;food", "food", "water"] * 3
    rows = stacked([["water;food", *others], ["water", *others]])
    first = added(tmp_path / "t.csv", rows).table.iloc[0]
    assert first["water"] == 1
    assert pd.isna(first["food"])


def test_what_a_labeller_left_untouched_casts_no_vote(tmp_path):
    lists = [["water"], ["water", "food"], ["food"]] * 4
    for person in (0, 1):
        own = [labels if number % 2 == person else [] for number, labels in enumerate(lists)]
        (tmp_path / f"user{person}.jsonl").write_bytes(json_lines(records(table_of(own))))
    with pytest.raises(ReliefbenchError, match="--empty-labels skip"):
        added(tmp_path)
    table = added(tmp_path, empty_labels="skip").table
    assert table[["water", "food"]].to_dict("list") == {"water": [1, 1, 0] * 4, "food": [0, 1, 1] * 4}


def test_a_few_duplicates_stay_examples_unless_a_column_names_the_labellers(tmp_path, caplog):
    rows = [*table_of(NEEDS), [TEXTS[0], "food"]]
    assert len(added(tmp_path / "t.csv", rows).table) == 13
    assert "several rows with different labels (1 of them)" in caplog.text
    assert len(added(tmp_path / "t.csv", repeats="majority").table) == 11
    tasks = label_studio_tasks([NEEDS, ["food"] + [None] * 11])
    assert len(added(tmp_path / "t.json", json.dumps(tasks).encode()).table) == 11


def test_repeats_stay_when_asked_and_across_events(tmp_path):
    rows = stacked(LABELLERS)
    assert len(added(tmp_path / "t.csv", rows, repeats="keep").table) == 36
    events = ["event", *"a" * 12, *"b" * 12, *"c" * 12]
    rows = [[*row, event] for row, event in zip(rows, events, strict=True)]
    assert len(added(tmp_path / "t.csv", rows, group="event").table) == 36


def test_a_row_for_each_label_is_not_taken_for_a_dispute(tmp_path):
    with pytest.raises(ReliefbenchError, match="put them in one cell"):
        added(tmp_path / "t.csv", stacked([NEEDS, ["fuel"] * 8]))


def test_agreement_is_krippendorffs_alpha():
    # By hand: 2 of the 8 answers are disputed, and chance would dispute 2 * 3 * 5 / 7 of them.
    vote = majority_vote(pd.DataFrame({"need": list("aaabbbbba")}), np.array([0, 0, 1, 1, 2, 2, 3, 3, 4]))
    assert vote.agreement == 0.75
    assert vote.alpha == pytest.approx(1 - 2 / (30 / 7))


@pytest.mark.parametrize(
    ("name", "kept", "marks"),
    [
        ("answer", "accept", ["reject", "ignore"]),
        ("Status", "submitted", ["discarded", "Skipped"]),
        ("was_cancelled", False, [True, True]),
    ],
)
def test_a_rejected_or_skipped_row_is_no_example(name, kept, marks, tmp_path):
    rows = table_of([*NEEDS, "food", ""], **{name: [kept] * 12 + marks})
    prepared = added(tmp_path / "t.jsonl", rows)
    assert labels_by_text(prepared) == RIGHT
    assert prepared.counts[f"left out: the column {name} marks it as rejected or skipped"] == 2
    table = Table(Source(tmp_path / "t.jsonl"), ["text"])
    assert read_answers(table, TASK)["need"].dropna().tolist() == NEEDS


@pytest.mark.parametrize(("name", "kept"), [("status", "Approved"), ("answer", "fine")])
def test_a_rejection_that_may_be_about_the_request_needs_a_choice(name, kept, tmp_path):
    rows = table_of([*NEEDS, "food"], **{name: [kept] * 12 + ["Rejected"]})
    with pytest.raises(ReliefbenchError, match=rf'row 14, column "{name}".*--rejected-rows skip'):
        added(tmp_path / "t.csv", rows)
    assert len(added(tmp_path / "t.csv", rejected_rows="skip").table) == 12
    assert len(added(tmp_path / "t.csv", rejected_rows="keep").table) == 13


def test_accept_and_reject_are_classes_in_the_label_column(tmp_path):
    rows = table_of(NEEDS, answer=["accept", "reject", "ignore"] * 4)
    prepared = added(tmp_path / "t.jsonl", rows, labels=["answer"])
    assert prepared.labels == {"answer": ["accept", "reject"]}


@pytest.mark.parametrize(
    "cell", ["n/a", "N/A", "NA", "#N/A", "NaN", "null", "?", "[]", '["n/a"]', "-1", "-1.0"]
)
def test_no_answer_is_an_empty_cell(cell, tmp_path):
    with pytest.raises(ReliefbenchError, match=r"row 14.*3 such rows.*--empty-labels skip"):
        added(tmp_path / "t.csv", table_of(NEEDS + [cell] * 3))
    assert labels_by_text(added(tmp_path / "t.csv", empty_labels="skip")) == RIGHT
    assert added(tmp_path / "t.csv", empty_labels="none").labels["need"] == [
        "food",
        "none",
        "shelter",
        "water",
    ]


def test_no_answer_is_no_label_in_lists_or_among_yes_and_no(tmp_path):
    lists = table_of(["water/food", "water", "food", "water/shelter", "shelter", "n/a"] * 3)
    assert list(added(tmp_path / "t.csv", lists, empty_labels="skip").labels) == ["food", "shelter", "water"]
    prepared = added(tmp_path / "t.csv", table_of(["yes", "no", "NA"] * 3), empty_labels="skip")
    assert list(prepared.table["need"]) == [1, 0] * 3


@pytest.mark.parametrize(
    ("cells", "settings"),
    [
        (["-1", "1"], {}),
        (["-2", "-1", "0", "1", "2"], {}),
        (["+1", "-1", "0"], {}),
        (["-1", "0", "1"], {"form": "classes"}),
        (["-1", "0", "1", "2"], {"keep_classes": ["-1"]}),
        (["EU", "NA"], {"keep_classes": ["NA"]}),
        (["None", "Not applicable", "unsure"], {}),
    ],
)
def test_a_real_class_is_not_taken_for_no_answer(cells, settings, tmp_path):
    assert sorted(added(tmp_path / "t.csv", table_of(cells * 3), **settings).labels["need"]) == sorted(cells)


def test_minus_one_among_0_and_1_needs_a_choice(tmp_path):
    with pytest.raises(
        ReliefbenchError, match=r"--form classes\. Otherwise add --form yes-no --empty-labels"
    ):
        added(tmp_path / "t.csv", table_of([0, 1, -1] * 3))
    assert list(added(tmp_path / "t.csv", form="yes-no", empty_labels="skip").table["need"]) == [0, 1] * 3
    with pytest.raises(ReliefbenchError, match="could be a class"):
        added(tmp_path / "t.csv", table_of([0, 1, -1, ""] * 3), empty_labels="skip")
    prepared = added(tmp_path / "t.parquet", table_of([0, 1, 2, -1] * 3), empty_labels="skip")
    assert prepared.labels == {"need": ["0", "1", "2"]}


@pytest.mark.parametrize(
    "spell", [lambda need: [need], lambda need: str([need]), lambda need: {"choices": [need]}, "{};".format]
)
def test_lists_of_one_label_are_classes(spell, tmp_path):
    assert labels_by_text(added(tmp_path / "t.jsonl", table_of(list(map(spell, NEEDS))))) == RIGHT


def test_a_later_list_of_two_among_classes_is_refused(tmp_path):
    rows = table_of([[need] for need in NEEDS] + [["food", "water"]] * 3)
    with pytest.raises(ReliefbenchError, match=r"row 13.*expected one label.*--form lists"):
        added(tmp_path / "t.jsonl", rows, form="classes")


NESTED = {
    "a taxonomy": lambda need: [{"taxonomy": [["aid", need]]}],
    "responses": lambda need: [{"value": need, "user_id": "u1"}],
    "a record": lambda need: {"value": need, "user_id": "u1"},
    "scores": lambda need: {need: 0.9, "other": 0.1},
    "spans": lambda need: [[0, 5, need]],
    "tuples": lambda need: str([(0, 5, need)]),
    "Python": lambda need: str([{"label": need}]),
    "a broken object": lambda need: f"{{'{need}': np.int64(1)}}",
    "JSON in JSON": lambda need: [json.dumps({"label": need})],
}


@pytest.mark.parametrize("form", [{}, {"form": "classes"}, {"separator": ";"}])
@pytest.mark.parametrize("kind", NESTED)
def test_a_nested_cell_is_never_a_name(kind, form, tmp_path):
    with pytest.raises(ReliefbenchError, match=r"row 1, .*which is nested"):
        added(tmp_path / "t.jsonl", table_of(list(map(NESTED[kind], NEEDS))), **form)
    with pytest.raises(ReliefbenchError, match="which is nested"):
        read_answers(Table(Source(tmp_path / "t.jsonl"), ["text"]), TASK, new_classes=True)


def test_a_records_field_can_be_named_and_an_object_of_yeses_lists_its_names(tmp_path):
    rows = table_of([json.dumps(NESTED["a record"](need)) for need in NEEDS])
    assert list(added(tmp_path / "t.csv", rows, labels=["need.value"]).table["need.value"]) == NEEDS
    rows = table_of([{"water": True}, {"water": True, "food": True}, {"food": True}] * 3)
    assert list(added(tmp_path / "t.jsonl", rows).labels) == ["food", "water"]


SPELLINGS = [
    ("gıda", "GIDA"),  # noqa: RUF001
    ("içme suyu", "İÇME SUYU"),
    ("غذاء", "غذاء\u200f"),
    ("eau", "e\u00adau\u200b"),
    ("santé", "sante\u0301"),
    ("medical help", "Medical\u00a0 Help"),
    ("medical help", "medical_help"),
    ("water (safe)", "water(safe)"),
]


@pytest.mark.parametrize(("usual", "other"), SPELLINGS)
def test_two_spellings_are_one_label(usual, other, tmp_path):
    classes = added(tmp_path / "t.csv", table_of([usual, usual, other, "x1"] * 3)).table["need"]
    assert list(classes) == [usual, usual, usual, "x1"] * 3
    lists = added(tmp_path / "t.csv", table_of([usual, usual, f"{other};x1", "x1"] * 3))
    assert len(lists.labels) == 2
    assert lists.table.drop(columns=["id", "text", "x1"]).squeeze().tolist() == [1, 1, 1, 0] * 3
    (tmp_path / "s.csv").write_bytes(delimited(table_of([other])))
    task = Task("multiclass", ["need"], {"need": [usual, "x1"]})
    assert read_answers(Table(Source(tmp_path / "s.csv"), ["text"]), task)["need"].tolist() == [usual]


@pytest.mark.parametrize(
    "names", [("-1", "1"), ("1-2", "12"), ("A-", "A"), ("level -1", "level 1"), ("año", "ano")]
)
def test_different_names_stay_apart(names):
    assert name_key(names[0]) != name_key(names[1])


@pytest.mark.parametrize(
    "words", ["Oui Non", "VRAI FAUX", "Sí No", "SI no", "Sim Não", "sim nao", "Да Нет", "是 否", "نَعَم لا"]
)
def test_yes_and_no_are_known_in_seven_languages(words, tmp_path):
    prepared = added(tmp_path / "t.csv", table_of(words.split() * 3))
    assert list(prepared.table["need"]) == [1, 0] * 3
    answers = read_answers(Table(Source(tmp_path / "t.csv"), ["text"]), Task("binary", ["need"]))
    assert list(answers["need"]) == [1, 0] * 3


TASK = Task("multiclass", ["need"], {"need": ["water", "food", "shelter", "medical_help"]})
YES_NO_TASK = Task("multilabel", ["medical_help", "food"])


def sheet(tmp_path, rows):
    (tmp_path / "t.csv").write_bytes(WRITERS["t.csv"](rows))
    return Table(Source(tmp_path / "t.csv"), ["text"])


def test_doubt_in_a_sheet_is_no_class_unless_the_task_has_it(tmp_path):
    table = sheet(tmp_path, table_of(["?", "n/a", "Not sure", "don't know", "[]", "-1", "Medical Help"]))
    assert read_answers(table, TASK, new_classes=True)["need"].dropna().tolist() == ["medical_help"]
    task = Task("multiclass", ["need"], {"need": ["not_sure", "medical-help"]})
    assert read_answers(table, task)["need"].dropna().tolist() == ["not_sure", "medical-help"]


def test_doubt_among_ticks_is_told_apart_from_an_empty_cell(tmp_path):
    table = sheet(tmp_path, [["text", "Medical help", "food"], ["a", "x", "?"], ["b", "", "not sure"]])
    assert read_answers(table, YES_NO_TASK).notna().to_numpy().tolist() == [[True, False], [False, False]]
    assert read_unsure(table, YES_NO_TASK).to_numpy().tolist() == [[False, True], [False, True]]


def test_all_of_a_sheets_wrong_cells_are_reported_at_once(tmp_path):
    rows = [["text", "medical-help", "food"], ["a", "maybe", "1"], ["b", "2", "yess"], ["c", "1", "-1"]]
    with pytest.raises(ReliefbenchError) as failure:
        read_answers(sheet(tmp_path, rows), YES_NO_TASK)
    assert [line.split('found "')[1].split('"')[0] for line in str(failure.value).splitlines()] == [
        "maybe",
        "2",
        "yess",
        "-1",
    ]
    with pytest.raises(ReliefbenchError, match=r'"water"\?.*\n.*"food"\?'):
        read_answers(sheet(tmp_path, table_of(["watr", "fod"])), TASK, new_classes=True)
