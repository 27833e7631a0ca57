import datetime

import pandas as pd
import pytest

from reliefbench.config.studies import Study
from reliefbench.studies.audit import audit
from reliefbench.studies.examples import select_examples
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.row_selection import StudyError
from tests.examples import text_table


def settings(task="multiclass", **keys):
    return Study(dataset="d", task=task, protocol={"kind": "holdout"}, **keys)


def select(classes, task="multiclass", **keys):
    table = pd.DataFrame({"id": map(str, range(len(classes))), "text": "x", "main need": classes})
    return select_examples(table, {"main need": sorted(set(classes))}, settings(task, **keys))


@pytest.mark.parametrize(
    ("held", "written"),
    [
        ("Not Sure", "not  sure"),
        ("Not Sure", "main need:Not Sure"),
        ("3", 3),
        ("1.5", 1.5),
        ("TRUE", True),
        ("2026-03-01", datetime.date(2026, 3, 1)),
    ],
)
def test_a_study_names_a_column_and_a_class_in_any_spelling(held, written):
    classes, filters = ["food", "water", held], {"Main Need": [written]}
    examples, task, _ = select(classes, drop=filters, targets=["MAIN NEED"])
    assert (list(examples["id"]), task.classes) == (["0", "1"], {"main need": ["food", "water"]})
    assert list(select(classes, keep={"Main Need": [written, "Food"]})[0]["id"]) == ["0", "2"]
    assert list(select(classes, merge={"Main Need": {written: "Food"}})[0]["main need"]) == [
        "food",
        "water",
        "food",
    ]
    rule = {"any_of": ["Main Need"], "equals": written}
    assert list(select(classes, "binary", derive={"it": rule})[0]["it"]) == [0, 0, 1]


@pytest.mark.parametrize("yes", [1, "1", "Yes", True])
def test_a_yes_is_named_in_any_spelling(yes):
    table, labels = text_table("multilabel", 40)
    examples, task, _ = select_examples(table, labels, settings("multilabel", drop={"Water": [yes]}))
    assert list(examples["id"]) == list(table["id"][table["water"] == 0])
    assert task.targets == [label for label in labels if label != "water"]


def test_a_misspelt_class_is_still_refused():
    with pytest.raises(StudyError, match=r"""no row has the value 'watr'\. Did you mean "water"\?"""):
        select(["food", "water"], drop={"main need": ["watr"]})


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_a_dropped_class_is_in_no_table_or_warning(task):
    experiment = experiment_of(*text_table("multiclass"), settings(task, drop={"need": ["water"]}))
    assert "need:food" in experiment.task.columns
    assert "water" not in str(findings := audit(experiment)[1])
    assert findings["no_positive"] == []


def test_one_class_is_no_study():
    with pytest.raises(StudyError, match='every row that is left has the same "main need"'):
        select(["food", "water"], drop={"main need": ["water"]})


def test_of_a_message_and_its_retweets_the_first_labelled_one_stays():
    texts = [
        "Need water",
        "RT @ana: need WATER http://t.example/1",
        "need water @bo",
        "Need food",
        "art need food",
    ]
    table = pd.DataFrame({"id": list("12345"), "text": texts, "need": [None, "a", "a", "b", "b"]})
    examples, _, counts = select_examples(table, {"need": ["a", "b"]}, settings(deduplicate="retweets"))
    assert list(examples["id"]) == ["2", "4", "5"]
    assert list(counts.values()) == [1, 1]
