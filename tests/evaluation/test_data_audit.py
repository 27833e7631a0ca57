"""The workbook of `reliefbench audit`."""

from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from reliefbench import ReliefbenchError
from reliefbench.config.params import parse_params
from reliefbench.evaluation import data_audit
from reliefbench.evaluation.data_audit import audit_sheets, write_data_audit
from reliefbench.studies import Experiment
from reliefbench.studies.study_files import write_experiment
from reliefbench.tasks import Task
from tests.workspaces import SMALL_PARAMS

NEEDS = ["food", "shelter", "water"]
TASKS = {
    "binary": Task("binary", ["water"]),
    "multilabel": Task("multilabel", NEEDS),
    "multiclass": Task("multiclass", ["need"], {"need": NEEDS}),
}


def study(kind="binary", wrong=(), extra=()):
    """200 examples to train on, 40 to test on, and then `extra` ones as (text, need, set)."""
    random = np.random.default_rng(0)
    rows = []
    for number in range(240):
        need = NEEDS[number % 3]
        place = " ".join("".join(random.choice(list("abcdefghij"), 6)) for _ in range(2))
        label = NEEDS[(number + 1) % 3] if number in wrong else need
        rows.append((f"{need} {place}", label, "train" if number < 200 else "test"))
    table = pd.DataFrame([*rows, *extra], columns=["text", "need", "part"])
    table["id"] = [f"m{number}" for number in range(len(table))]
    for need in NEEDS:
        table[need] = (table["need"] == need).astype("Int8")
    task = TASKS[kind]
    splits = table[["id", "part"]].assign(partition="main")
    return Experiment(task, "f1", table[["id", "text", *task.targets]], splits)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("binary", {("water", "no", "yes")}),
        ("multilabel", {("water", "no", "yes"), ("food", "yes", "no")}),
        ("multiclass", {("need", "food", "water")}),
    ],
)
def test_wrong_labels_are_the_suspects(kind, expected):
    suspects = audit_sheets(study(kind, wrong=[2, 50]))["suspects"]
    assert set(suspects["id"]) == {"m2", "m50"}
    assert (
        set(zip(suspects["target"], suspects["label"], suspects["likelier_label"], strict=True)) == expected
    )
    assert suspects["quality"].is_monotonic_increasing


def test_copies_of_a_wrong_label_do_not_vouch_for_each_other():
    copies = [(f"RT @user{number}: water zzyx qqwv", "food", "train") for number in range(12)]
    suspects = audit_sheets(study(extra=copies))["suspects"]
    assert suspects["copies"].tolist() == [12]
    assert "zzyx" in suspects["text"][0]


def test_the_test_set_is_listed_only_on_request_and_never_learnt_from():
    clean = audit_sheets(study(wrong=[2]))["suspects"]
    spoilt = study(wrong=[2, *range(200, 240)])
    pd.testing.assert_frame_equal(audit_sheets(spoilt)["suspects"], clean)
    assert "m200" in set(audit_sheets(spoilt, all_sets=True)["suspects"]["id"])


def test_a_message_with_many_copies_takes_a_row_for_each_with_the_odd_one_first():
    copies = [("We have no water", "water", "train")] * 1000 + [("RT we have no water!", "food", "test")]
    sheets = audit_sheets(study(extra=copies))
    assert len(sheets["duplicates"]) == 1000
    first_pair = sheets["duplicates"].iloc[0]
    assert (first_pair["second_set"], first_pair["same_labels"]) == ("test", False)
    odd_one = sheets["conflicts"].iloc[0]
    assert odd_one[["id", "disputed_labels", "copies", "agreeing"]].tolist() == [
        "m1240",
        "water: no",
        1001,
        1,
    ]


def test_a_missing_label_is_no_conflict_and_no_suspect():
    experiment = study("multilabel", extra=[("water for the north camp", "water", "train")] * 2)
    experiment.examples.loc[241, "water"] = pd.NA
    sheets = audit_sheets(experiment)
    assert sheets["conflicts"].empty
    assert sheets["suspects"].empty
    assert sheets["duplicates"]["same_labels"].tolist() == [True]


def test_images_are_audited_by_their_files_and_vectors():
    texts = study("multiclass", wrong=[2])
    examples = texts.examples.rename(columns={"text": "image"}).assign(digest=[*range(239), 0])
    images = replace(texts, task=replace(texts.task, input="image"), examples=examples)
    sheets = audit_sheets(images, np.eye(3)[np.arange(240) % 3])
    assert sheets["suspects"]["id"].tolist() == ["m2"]
    assert sheets["conflicts"]["id"].tolist() == ["m0", "m239"]


def test_a_pretrained_encoder_finds_a_wrong_label_in_another_language(tmp_path, monkeypatch, tiny_encoders):
    monkeypatch.chdir(tmp_path)
    write_experiment("needs", study("multiclass", extra=[("ماء", "food", "train")]), {})
    params = parse_params(SMALL_PARAMS)
    by_words = write_data_audit(params, "needs", tmp_path / "words.xlsx")
    by_meaning = write_data_audit(params, "needs", tmp_path / "meaning.xlsx", pretrained=True)
    assert (by_words["suspects"]["quality"] > 0.9).all()  # an unknown word says nothing
    assert by_meaning["suspects"][["id", "likelier_label"]].to_numpy().tolist() == [["m240", "water"]]


def test_the_workbook_keeps_texts_as_text_and_people_s_notes(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(data_audit, "EXCEL_ROWS", 3)
    formula = "=1+1 water " + "x" * 40_000
    extra = [(formula, need, "train") for need in ("water", "food", "food")]
    write_experiment("needs", study(extra=extra), {})
    params = parse_params(SMALL_PARAMS)
    output = tmp_path / "audit.xlsx"
    write_data_audit(params, "needs", output)

    book = openpyxl.load_workbook(output)
    assert book.sheetnames == ["duplicates", "conflicts", "suspects"]
    assert book["conflicts"]["D2"].data_type == "s"
    assert book["conflicts"]["D2"].value.startswith("=1+1 water")
    assert book["conflicts"].max_row == 3
    assert "first 2 of 3 conflicts" in caplog.text

    book["conflicts"]["J2"] = "checked"
    book.save(output)
    with pytest.raises(ReliefbenchError, match="has been changed"):
        write_data_audit(params, "needs", output)
