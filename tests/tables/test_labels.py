import json

import pytest

from reliefbench import ReliefbenchError
from reliefbench.runs.answer_matching import AnswerMatcher
from reliefbench.tables.labels import read_answers
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tasks import Task
from reliefbench.workspace.sample.texts import delimited
from tests.tables.files import added

NAMES = ["food", "shelter", "water"]
SETS = [["water"], ["food"], ["water", "food"], ["food", "shelter"], ["shelter"]] * 3
FLAGS = {name: [int(name in labels) for labels in SETS] for name in NAMES}


def read(tmp_path, cells, name="t.csv", **settings):
    return added(
        tmp_path / name, [["text", "need"], *([f"m{i}", c] for i, c in enumerate(cells))], **settings
    )


def answers(tmp_path, rows, task, **options):
    (tmp_path / "s.csv").write_bytes(
        delimited([["id", *rows[0]], *([i, *r] for i, r in enumerate(rows[1:]))])
    )
    found = read_answers(Table(Source(tmp_path / "s.csv"), ["id"]), task, **options)
    return found.astype(object).where(found.notna(), None).to_dict("list")


SPELLINGS = {
    **{repr(mark): mark.join for mark in [" ", "#", ", ", ",", " / ", " + ", "\n", "||", "\u3001"]},
    "a stray mark": lambda labels: ", ".join(labels) + ";" * (labels == ["shelter"]),
    "a mark after each": lambda labels: "".join(f"{label};" for label in labels),
    "Label Studio": lambda labels: json.dumps({"choices": labels}) if len(labels) > 1 else labels[0],
    "a dictionary": lambda labels: str({"choices": labels}),
    "tuples": lambda labels: str(tuple(labels)),
    "sets": lambda labels: str(set(labels)),
    "NumPy": lambda labels: str(labels).replace(",", ""),
    "R": lambda labels: f"c({json.dumps(labels)[1:-1]})" if len(labels) > 1 else labels[0],
    "Udacity": lambda labels: ";".join(f"{name}-{int(name in labels)}" for name in NAMES),
    "pairs": lambda labels: ", ".join(f"{name}={'yes' if name in labels else 'no'}" for name in NAMES),
    "an object": lambda labels: json.dumps({name: name in labels for name in NAMES}),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_lists_read_alike_in_each_spelling_as_data_and_as_answers(spelling, tmp_path):
    cells = list(map(SPELLINGS[spelling], SETS))
    prepared = read(tmp_path, cells)
    assert prepared.table[list(prepared.labels)].to_dict("list") == FLAGS
    matcher = AnswerMatcher(Task("multilabel", NAMES), {})
    assert [matcher.listed(cell or "none") for cell in cells] == list(
        map(list, zip(*FLAGS.values(), strict=True))
    )


@pytest.mark.parametrize("end", [", ", ""])
def test_a_bar_or_a_bracketed_comma_inside_a_name_is_no_separator(end, tmp_path):
    names = {
        "water": "1) Eau | Water",
        "food": "2) Vivres | Food",
        "shelter": "3. Abri (tents, mats) | Shelter",
    }
    prepared = read(tmp_path, [", ".join(map(names.get, labels)) + end for labels in SETS])
    assert list(prepared.labels) == sorted(name.lower() for name in names.values())


@pytest.mark.parametrize(
    "classes",
    [
        ["relevant", "not relevant", "cannot decide"],
        ["Affected individuals", "Donations and volunteering", "Caution and advice", "Not applicable"],
        ["Health/Cholera", "Health/Injury", "None", "(none)", "[other]"],
        ["Catheters, Indwelling", "level-0", "level-1"],
    ],
)
def test_names_of_several_words_stay_classes(classes, tmp_path, caplog):
    assert sorted(read(tmp_path, classes * 3).labels["need"]) == sorted(classes)
    assert "list" not in caplog.text


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["fire", "damage", "fire damage"], "could be one class or a list.* --separator space"),
        (["Eau | Water", "Vivres | Food"], r'Add --form classes, or for lists --separator "\|"'),
        (["a#b", "b#c", "a#c"], '--separator "#"'),
        (["a", "b", "c", "a,b", "b,c", "a;c"], 'found "a;c".* where other rows have ","'),
        (["[1, 0, 0]", "[0, 1, 1]"], "gives the labels no name"),
        (["(1, 0)", "(0, 1)"], "gives the labels no name"),
        (["[1. 0.]", "[0. 1.]"], "gives the labels no name"),
        (["1;0;0", "0;1;1"], "gives the labels no name"),
        (["a-1;b-0", "a-0;b-1", "a-1;b"], 'found "a-1;b".* each label with its value'),
    ],
)
def test_what_the_cells_leave_in_doubt_is_refused(cells, message, tmp_path):
    with pytest.raises(ReliefbenchError, match=message):
        read(tmp_path, cells * 3)


def test_a_column_of_messages_is_refused_as_labels(tmp_path):
    with pytest.raises(ReliefbenchError, match="Is it the label column"):
        read(tmp_path, ["help", *(f"help, we are at camp {number}" for number in range(1100))])


def test_a_decimal_comma_is_no_separator(tmp_path):
    assert read(tmp_path, ["0,0", "1,0", "2,0"] * 3).labels == {"need": ["0", "1", "2"]}


def test_words_that_recur_like_labels_need_a_choice(tmp_path):
    with pytest.raises(ReliefbenchError, match="--separator space"):
        read(tmp_path, ["a b", "b c", "a c"] * 3)
    assert list(read(tmp_path, ["a b", "b c", "a c"] * 3, separator="space").labels) == ["a", "b", "c"]


def test_a_packed_label_that_is_neither_0_nor_1_is_not_labelled(tmp_path):
    prepared = read(tmp_path, ["a-1;b-0;c-0", "a-0;b-1;c-0", "a-2;b-0;c-0"] * 3)
    assert (list(prepared.labels), prepared.table["a"].isna().sum()) == (["a", "b"], 3)


def test_an_empty_list_is_an_empty_cell(tmp_path):
    assert len(read(tmp_path, [*SETS, [], None], "t.jsonl", empty_labels="skip").table) == 15
    assert read(tmp_path, [*SETS, []], "t.jsonl", empty_labels="none").table.iloc[-1][NAMES].sum() == 0
    with pytest.raises(ReliefbenchError, match=r'row 16, column "need": found "\[\]".*--empty-labels'):
        read(tmp_path, [*SETS, []], "t.jsonl")


def test_two_classes_suggest_positive_which_makes_them_one_label(tmp_path, caplog):
    cells = ["off-topic", "On-topic", "off-topic"] * 3
    with caplog.at_level("INFO", "reliefbench"):
        read(tmp_path, cells)
    assert '--positive "On-topic"' in caplog.text
    prepared = read(tmp_path, [*cells, ""], positive="ON-TOPIC", empty_labels="skip")
    assert (prepared.labels, list(prepared.table["on-topic"])) == ({"on-topic": None}, [0, 1, 0] * 3)
    assert list(read(tmp_path, ["1", "0"] * 3, positive="0").table["need_no"]) == [0, 1] * 3
    for wrong, more in [("topical", []), ("on-topic", ["unsure"] * 3)]:
        with pytest.raises(ReliefbenchError, match="must name one of just two"):
            read(tmp_path, cells + more, positive=wrong)


NEED = Task("multiclass", ["need"], {"need": ["Food", "Water", "-none"]})


def test_a_half_filled_sheet_is_read_in_the_tasks_spelling(tmp_path):
    rows = [["NEED"], [" water"], [""], ["'-none"], ['["food"]'], ["Fuel"], ["fuel "], ["Fuel"]]
    found = answers(tmp_path, rows, NEED, new_classes=True)
    assert found == {"need": ["Water", None, "-none", "Food", "Fuel", "Fuel", "Fuel"]}
    found = answers(tmp_path, [["Water", "food"], ["X", "0.0"], ["", "yes"]], Task("multilabel", NAMES))
    assert found == {"food": [0, 1], "shelter": [None, None], "water": [1, None]}
    found = answers(tmp_path, [["on-topic"], ["On-topic"], ["off-topic"], [""]], Task("binary", ["on-topic"]))
    assert found == {"on-topic": [1, 0, None]}


@pytest.mark.parametrize(
    ("rows", "task", "message"),
    [
        ([["need"], ["food"], ["watr"]], NEED, 'row 3, column "need": found "watr".* Did you mean "Water"'),
        ([["need"], ["food; water"]], NEED, 'found "food; water", expected one of'),
        ([["needs"], ["food"], ["food;watr"]], Task("multilabel", NAMES), 'row 3.* Did you mean "water"'),
        ([["food"], ["maybe"]], Task("multilabel", NAMES), 'found "maybe", expected yes or no'),
        ([["note"], ["hello"]], Task("multilabel", NAMES), 'has no column "food"'),
    ],
)
def test_a_slip_in_a_sheet_is_named_with_the_likely_label(rows, task, message, tmp_path):
    with pytest.raises(ReliefbenchError, match=message):
        answers(tmp_path, rows, task, new_classes=True)
