import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, precision_score, recall_score

import schemas
from reliefbench import ReliefbenchError
from reliefbench.evaluation.details import UNANSWERED, Details
from reliefbench.evaluation.metric_files import all_scores
from reliefbench.evaluation.mistakes import Mistakes
from reliefbench.evaluation.paired_tests import compare_results
from reliefbench.runs.answer_matching import AnswerMatcher
from reliefbench.runs.export import examples_to_answer, write_examples
from reliefbench.runs.run_files import read_result, write_result
from reliefbench.studies.protocols import experiment_of
from reliefbench.tasks import Task
from tests.examples import KINDS, study, text_experiment, text_table
from tests.runs.test_external import read

REFUSAL = "I'm sorry, but I can't help with water or food."
CLASSES = ["water", "Medical help", "Caution & advice", "A-", "A+", "none", "Can't judge."]
LABELS = ["water", "food", "search_and_rescue"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        *((cell, "water") for cell in [" WATER ", "Water.", "**Water**", '"water".', "“Water”!", "`water`"]),
        *((cell, "water") for cell in ["- water", "Label: water", "**Answer:** Water.", "Need: water。"]),
        *((cell, "water") for cell in ['["water"]', '{"label": "Water", "reason": "no food"}', "Thirst!"]),
        ('```json\n{"need": "water"}\n```', "water"),
        ("_medical_help_", "Medical help"),
        ("caution & advice.", "Caution & advice"),
        ("a-.", "A-"),
        ("A+", "A+"),
        ("None.", "none"),
        ("can\u2019t judge", "Can't judge."),
        *((cell, None) for cell in ["", "...", "A", "not water", "water, none", '["water", "A+"]', REFUSAL]),
    ],
)
def test_an_answer_matches_its_class_in_any_dress_and_a_sentence_matches_none(answer, expected):
    code = AnswerMatcher(Task("multiclass", ["need"], {"need": CLASSES}), {"thirst": "Water"}).code(
        answer, "need"
    )
    assert [*CLASSES, None][code] == expected


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["Yes.", "**YES**", "1", "true", "Urgent!", '{"urgent": true}', "Answer: yes", "relevant"], 1),
        (["No.", '"no"', "0", "0.0", "Not urgent.", "non-urgent", "[]", '{"answer": "No"}'], 0),
        (["", "-1", "N/A", "Maybe", "Yes or no", "No, I cannot answer that.", REFUSAL], -1),
    ],
)
def test_yes_and_no(answers, expected):
    matcher = AnswerMatcher(Task("binary", ["urgent"]), {"Relevant": True})
    assert {answer: matcher.listed(answer) for answer in answers} == {
        answer: [expected] for answer in answers
    }


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (
            ["Water, food.", "water and food", "- **Water**\n- *Food*", "1. water\n2. food", "water food"],
            [1, 1, 0],
        ),
        (
            [
                '["water", "food"]',
                "['Water', 'Food']",
                '{"labels": ["water", "food"]}',
                "Labels: water; food",
            ],
            [1, 1, 0],
        ),
        (
            ["Water, and search and rescue.", "water-1;food-0;search_and_rescue-1", "water, fuel, SAR"],
            [1, 0, 1],
        ),
        (['{"water": false, "food": true}', "Water: no\nFood: yes"], [0, 1, 0]),
        (["None.", "[]", '["none"]', "**None of the above**", '{"labels": []}', "fuel"], [0, 0, 0]),
        (
            ["", "n/a", "water, blankets", "no water", "not water", '{"error": "blocked"}', "{}x", REFUSAL],
            [-1] * 3,
        ),
    ],
)
def test_lists_of_labels(answers, expected):
    matcher = AnswerMatcher(Task("multilabel", LABELS), {"fuel": "none", "sar": "search and rescue"})
    assert {answer: matcher.listed(answer) for answer in answers} == dict.fromkeys(answers, expected)


def test_an_alias_must_stand_for_a_label():
    with pytest.raises(ReliefbenchError, match=r'aliases.thirst: .* "watr". Did you mean "water"'):
        AnswerMatcher(Task("multilabel", LABELS), {"thirst": "watr"})


def as_written(task, codes):
    if task.multiclass:
        return f"**{task.classes['need'][codes[0]].replace('_', ' ').title()}**."
    if task.kind == "binary":
        return ["No.", '"Yes"'][codes[0]]
    return ", ".join(np.array(task.targets)[codes == 1]).upper() or "None."


def answered(kind, tmp_path):
    """A model's file for 60 test examples: a third are guesses, 3 refused, 2 empty and 4 missing."""
    experiment = text_experiment(kind, 300, validation=0.1)
    test = experiment.section("test")
    truth = experiment.codes[test["row"]]
    predicted = truth.copy()
    predicted[::3] = np.random.default_rng(0).permutation(truth)[::3]
    answers = [as_written(experiment.task, codes) for codes in predicted]
    answers[:5] = [REFUSAL] * 3 + [""] * 2
    pd.DataFrame({"id": test["id"], "answer": answers})[:-4].to_csv(tmp_path / "llm.csv", index=False)
    predicted[:5] = predicted[-4:] = -1
    return experiment, truth, predicted


@pytest.mark.parametrize("kind", KINDS)
def test_unanswered_examples_are_errors_and_no_guesses_as_in_scikit_learn(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment, truth, predicted = answered(kind, tmp_path)
    write_result("s", "m", experiment, read(tmp_path / "llm.csv", experiment, unanswered="wrong"), schemas)
    result = read_result("s", "m", experiment, schemas)
    scores = all_scores(experiment, result)
    assert list(scores) == ["test"]
    test = scores["test"]

    if kind == "multilabel":
        guesses = predicted == 1
        expected = {f"{mean}_f1": f1_score(truth, guesses, average=mean) for mean in ("micro", "macro")}
        expected["micro_precision"] = precision_score(truth, guesses, average="micro")
        expected["subset_accuracy"] = accuracy_score(truth, np.where(predicted < 0, 1 - truth, predicted))
    elif kind == "binary":
        functions = {"f1": f1_score, "precision": precision_score, "recall": recall_score}
        expected = {name: of(truth, predicted, labels=[1], average="micro") for name, of in functions.items()}
        expected["accuracy"] = accuracy_score(truth, predicted)
    else:
        test |= test.pop("need")
        classes = np.unique(truth)
        expected = {
            f"{mean}_f1": f1_score(truth, predicted, labels=classes, average=mean)
            for mean in ("weighted", "macro")
        }
        expected["accuracy"] = accuracy_score(truth, predicted)
    assert {name: test[name] for name in expected} == pytest.approx(expected)
    assert test["unanswered_rate"] == 9 / 60
    metric = experiment.metric
    assert test[f"{metric}_low"] < expected[metric] < test[f"{metric}_high"]

    perfect = replace(result, codes=experiment.codes[experiment.scored["row"]])
    difference = compare_results(experiment, perfect, result).difference
    assert difference == pytest.approx(expected[metric] - 1, abs=1e-4)

    names = [*experiment.task.classes.get("need", ["no", "yes"]), UNANSWERED]
    matrix = confusion_matrix(truth.ravel(), predicted.ravel(), labels=[*range(len(names) - 1), -1])
    cells = Details(experiment, result).confusion()
    assert {(cell["actual"], cell["predicted"]): cell["count"] for cell in cells} == {
        (names[row], names[column]): matrix[row, column] for row, column in np.argwhere(matrix)
    }
    mistakes = Mistakes(experiment, result).by_label()
    assert UNANSWERED not in [mistake["predicted"] for label in mistakes for mistake in label["false_alarms"]]


@pytest.mark.parametrize("kind", KINDS)
def test_without_the_key_each_error_names_it(kind, tmp_path):
    experiment, _, _ = answered(kind, tmp_path)
    with pytest.raises(ReliefbenchError, match=r"lacks 4 of the test ids.*`unanswered: wrong`"):
        read(tmp_path / "llm.csv", experiment)
    examples_to_answer(experiment).assign(answer=REFUSAL).to_csv(tmp_path / "llm.csv", index=False)
    with pytest.raises(
        ReliefbenchError, match=r"row 2, column .answer.: found .I'm sorry.*`unanswered: wrong`"
    ):
        read(tmp_path / "llm.csv", experiment)
    with pytest.raises(ReliefbenchError, match="answers no test example"):
        read(tmp_path / "llm.csv", experiment, unanswered="wrong")


def test_an_empty_list_is_no_label_unless_answers_may_be_missing(tmp_path):
    experiment = text_experiment("multilabel", 20)
    examples_to_answer(experiment).assign(needs=["water", "", "", "food"]).to_csv(
        tmp_path / "p.csv", index=False
    )
    assert (read(tmp_path / "p.csv", experiment).codes[1] == 0).all()
    assert (read(tmp_path / "p.csv", experiment, unanswered="wrong").codes[1] == -1).all()
    examples_to_answer(experiment).assign(needs=["water", "", "None", "food"]).to_csv(
        tmp_path / "p.csv", index=False
    )
    with pytest.raises(ReliefbenchError, match=r"the cell is empty.*`unanswered: wrong`"):
        read(tmp_path / "p.csv", experiment)


def test_one_answer_for_each_example_serves_every_repeat(tmp_path):
    experiment = text_experiment("binary", 100, repeats=3, validation=0.1)
    table = examples_to_answer(experiment)
    assert table["id"].is_unique
    table.assign(water=experiment.examples["water"]).to_csv(tmp_path / "p.csv", index=False)
    scores = all_scores(experiment, read(tmp_path / "p.csv", experiment))
    assert (list(scores), scores["test"]["f1"]) == (["test"], 1)


@pytest.mark.parametrize(
    ("own_id", "mangled", "columns"),
    [
        (lambda n: f"{n:05}", lambda name: str(int(name)), ["id"]),
        (lambda n: str(348351442404376578 + n * 7001), lambda name: f"{name[:15]}000", ["id"]),
        (lambda n: str(348351442404376578 + n), lambda name: "3.48351E+17", ["id", "text"]),
        (lambda n: f"{n + 1}-2", lambda name: f"{name[:-2]}-Feb", ["id", "text"]),
    ],
)
def test_ids_that_a_spreadsheet_changed_still_match(own_id, mangled, columns, tmp_path):
    table, labels = text_table("multiclass", 100)
    experiment = experiment_of(table.assign(id=[own_id(n) for n in range(100)]), labels, study("multiclass"))
    exported = examples_to_answer(experiment)
    answers = exported[columns].assign(id=exported["id"].map(mangled), answer=experiment.examples["need"])
    answers[::-1].to_csv(tmp_path / "p.csv", index=False)
    assert np.array_equal(
        read(tmp_path / "p.csv", experiment).codes, experiment.codes[experiment.scored["row"]]
    )
    if "text" in columns:
        answers.drop(columns="text").to_csv(tmp_path / "p.csv", index=False)
        with pytest.raises(ReliefbenchError, match="If a spreadsheet has changed them"):
            read(tmp_path / "p.csv", experiment, unanswered="wrong")


def test_export_has_the_test_set_without_labels_and_keeps_a_file_with_answers(tmp_path):
    experiment = text_experiment("multiclass", 50, validation=0.1, folds=2)
    output = tmp_path / "test.jsonl"
    write_examples(examples_to_answer(experiment), output)
    expected = experiment.examples[["id", "text"]].iloc[experiment.rows("main", "test")]
    assert list(map(json.loads, output.read_text().splitlines())) == expected.to_dict("records")
    output.write_text('{"id": "m1", "answer": "water"}')
    with pytest.raises(ReliefbenchError, match="has been changed"):
        write_examples(examples_to_answer(experiment), output)
