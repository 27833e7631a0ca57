"""Day one of a disaster: suggest, adapt, and predict for triage."""

import hashlib
import json
import logging
import zipfile
from dataclasses import astuple
from random import Random

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import reliefbench
from reliefbench import Model, ReliefbenchError, adapt, describe, load_model, predict, save_model, suggest
from reliefbench.metrics import score
from reliefbench.models.classifier import TrainingData
from reliefbench.tables.sources import Source
from reliefbench.triage.adaptation import adapt_to
from reliefbench.triage.estimates import estimate
from reliefbench.triage.sheets import read_sheets
from reliefbench.workspace.sample.texts import delimited, in_new_words
from tests.examples import KINDS, text_table, text_training_data
from tests.workspaces import Workspace


def today(kind, count=300, seed=1):
    """Labelled messages of an event in which people use other words."""
    table = text_table(kind, count, seed)[0]
    return table.assign(text=table["text"].map(in_new_words))


def past(kind, folder, estimator="lr"):
    save_model(
        Model({"kind": estimator}, {"kind": "tfidf"}).learn(text_training_data(kind)), folder / "past.zip"
    )
    return folder / "past.zip"


def filled(path, table):
    """Label a sheet as a person would, in Excel."""
    book, truth = load_workbook(path), table.set_index("id")
    header, *rows = book.active.rows
    for row in rows:
        for name, cell in zip((cell.value for cell in header), row, strict=True):
            if cell.value is None:
                label = truth.loc[row[0].value, name]
                cell.value = label.upper() if isinstance(label, str) else ["No", "YES"][label]
    book.save(path)
    return path


def sheet_of(folder, rows, name="sheet.csv"):
    (folder / name).write_bytes(delimited(rows))
    return folder / name


@pytest.mark.parametrize(
    ("kind", "estimator"),
    [*zip(KINDS, ["lr", "linear-svc", "multinomial-nb"], strict=True), ("multiclass", "svc")],
)
def test_sixty_suggested_labels_mend_a_model_on_new_words(kind, estimator, tmp_path):
    model, table, unseen = past(kind, tmp_path, estimator), today(kind), today(kind, seed=2)
    table[["id", "text"]].to_csv(tmp_path / "inbox.csv", index=False)
    assert suggest(model, tmp_path / "inbox.csv", tmp_path / "sheet.xlsx", count=60) == 60
    done = adapt(model, filled(tmp_path / "sheet.xlsx", table), tmp_path / "today.zip")
    task = done.model.task_
    before, after = (
        score(
            task,
            task.encode(unseen),
            task.encode(load_model(file).predict(unseen["text"])),
            done.estimate.metric,
        )
        for file in (model, tmp_path / "today.zip")
    )
    assert after > max(0.8, before + 0.05)
    assert done.estimate.rows == 20
    assert done.estimate.before.low <= before <= done.estimate.before.high
    assert done.estimate.after.low <= after <= done.estimate.after.high


def test_the_loop_runs_outside_any_workspace(tmp_path):
    model, table, here = past("binary", tmp_path), today("binary"), Workspace(tmp_path)
    table[["id", "text"]].rename(columns={"text": "SMS"}).to_excel(tmp_path / "inbox.xlsx", index=False)
    here.run("reliefbench suggest past.zip inbox.xlsx --text sms --count 50 --output sheet.xlsx")
    filled(tmp_path / "sheet.xlsx", table)
    said = here.run("reliefbench adapt past.zip sheet.xlsx --text sms --output today.zip").stdout
    assert "On the 17 rows that were drawn at random" in said
    said = here.run(
        "reliefbench predict today.zip inbox.xlsx --text sms --recall 0.9 --sort --explain "
        "--output sorted.xlsx"
    ).stderr
    result = pd.read_excel(tmp_path / "sorted.xlsx", engine="openpyxl")
    assert f"leaves {result['predicted_water'].sum()} of them to read" in said
    assert "in the sheets" in said
    assert result["score_water"].is_monotonic_decreasing
    assert sorted(result["id"]) == sorted(table["id"])
    assert all("dlo" in words for words in result["explanation"][:20])
    assert result.set_index("id")["predicted_water"][table["id"][table["water"] == 1]].mean() > 0.8
    card = here.run("reliefbench describe today.zip").stdout
    assert all(hashlib.sha256(f.read_bytes()).hexdigest() in card for f in (model, tmp_path / "sheet.xlsx"))
    assert "and then one file to label" in here.refusal("reliefbench predict today.zip")


def test_the_sheet_is_ready_to_fill_in_and_replaces_no_file(tmp_path):
    model = past("multiclass", tmp_path)
    inbox = sheet_of(
        tmp_path, [["Message", "No"], ["=1+1 clean water", "007"], ["tents\x0b\uffff", "8"]], "in.csv"
    )
    suggest(model, inbox, output := tmp_path / "sheet.xlsx")
    sheet = load_workbook(output).active
    assert next(sheet.values) == ("Message", "No", "need", "picked_as")
    assert sheet.freeze_panes == "A2"
    assert all(cell.alignment.wrap_text and cell.data_type == "s" for cell in sheet["A"])
    (choices,) = sheet.data_validations.dataValidation
    assert "C3" in choices.sqref
    assert choices.formula1 == '"food,medical_help,shelter,water"'
    written = output.read_bytes()
    with pytest.raises(ReliefbenchError, match="is there already"):
        suggest(model, inbox, output)
    assert output.read_bytes() == written


def test_classes_that_no_list_in_place_can_hold_are_offered_as_text_on_a_hidden_sheet(tmp_path):
    classes = ["=cmd()", "food, drink"]
    labels = pd.DataFrame({"need": classes})
    model = Model({"kind": "lr"}, {"kind": "tfidf"})
    model.fit(["tents", "rice"], labels, reliefbench.Task("multiclass", ["need"], {"need": classes}))
    suggest(model, sheet_of(tmp_path, [["text"], ["some rice"]]), tmp_path / "sheet.xlsx")
    book = load_workbook(tmp_path / "sheet.xlsx")
    assert book.active.data_validations.dataValidation[0].formula1 == "Choices!$A$1:$A$2"
    assert [(cell.value, cell.data_type) for cell in book["Choices"]["A"]] == [(one, "s") for one in classes]
    book.active["B2"] = classes[1]
    book.save(tmp_path / "sheet.xlsx")
    assert adapt(model, tmp_path / "sheet.xlsx").model.task_ == model.task_


def test_no_copy_and_no_labelled_message_is_suggested(tmp_path):
    long = "the bridge on the coast road has fallen and nobody can reach the northern villages tonight"
    texts = [long, f"RT @a: {long[:-4]}…", "Send tents", "RT @b: SEND TENTS! http://t.co/1", "", "a nurse"]
    rows = [["text", "Water"], *([text, ""] for text in [*texts, "hot meals", "rice"]), ["A nurse.", "no"]]
    model = adapt(
        past("binary", tmp_path), sheet_of(tmp_path, [["text", "water"], ["Hot meals", "no"]])
    ).model
    earlier = sheet_of(tmp_path, [["text", "water"], ["rice", "no"], ["Send tents", ""]], "earlier.csv")
    assert suggest(model, sheet_of(tmp_path, rows, "in.csv"), tmp_path / "out.csv", labelled=[earlier]) == 2
    sheet = pd.read_csv(tmp_path / "out.csv")
    assert list(sheet) == ["text", "Water", "picked_as"]
    assert sorted("bridge" in text for text in sheet["text"]) == [False, True]
    assert "Send tents" in set(sheet["text"])


def test_suggested_rows_are_less_sure_than_the_random_third(tmp_path):
    model = past("multiclass", tmp_path)
    text_table("multiclass", 600, 5)[0][["text"]].to_csv(tmp_path / "in.csv", index=False)
    suggest(model, tmp_path / "in.csv", tmp_path / "out.csv", count=45)
    sheet = pd.read_csv(tmp_path / "out.csv")
    assert list(sheet["picked_as"]) == ["random", "uncertain", "uncertain"] * 15
    sure = predict(model, sheet["text"]).filter(like="score_").max(axis=1).groupby(sheet["picked_as"]).mean()
    assert sure["uncertain"] < sure["random"] - 0.1


def test_sorting_splitting_and_respelling_a_sheet_change_nothing(tmp_path):
    model, table = past("multiclass", tmp_path), today("multiclass", 60)
    rows = [[text, need, "random" * (i % 3 == 0)] for i, (_, text, need) in enumerate(table.to_numpy())]
    header = ["text", "need", "picked_as"]
    clean = adapt(model, sheet_of(tmp_path, [header, *rows]), tmp_path / "a.zip")
    adapt(model, tmp_path / "sheet.csv", tmp_path / "b.zip")
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    untidy = [[text, f" {need.upper()}", how.title()] for text, need, how in sorted(rows)]
    first = sheet_of(tmp_path, [["TEXT", "Need ", "Picked_as"], *untidy[20:], ["not done", "", ""]], "1.csv")
    again = adapt(model, [first, sheet_of(tmp_path, [header, *untidy[:25]], "2.csv")])
    assert again.estimate == clean.estimate
    assert again.model.predict_scores(table["text"]).equals(clean.model.predict_scores(table["text"]))
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        card = json.dumps(json.loads(archive.read("model.json"))["card"])
    assert not any(word in card for word in ["dlo", "market", "village"])


def test_a_typo_is_named_and_a_new_class_is_learnt(tmp_path):
    model, table = past("multiclass", tmp_path), today("multiclass", 30)
    rows = [["text", "need"], *table[["text", "need"]].to_numpy().tolist()]
    with pytest.raises(
        ReliefbenchError, match=r'row 32, column "need": found "sheltr".*Did you mean "shelter"'
    ):
        adapt(model, sheet_of(tmp_path, [*rows, ["tents", "sheltr"]]))
    places = ["by the school", "near the market", "in our village", "since last night"]
    trapped = [[f"people trapped under rubble {place}", "Rescue"] for place in places]
    adapt(model, sheet_of(tmp_path, [*rows, *trapped]), tmp_path / "today.zip")
    said = predict(tmp_path / "today.zip", ["two are trapped under rubble", "plastic sheets"])
    assert list(said["predicted_need"]) == ["Rescue", "shelter"]
    assert "Rescue" in describe(tmp_path / "today.zip")


@pytest.mark.parametrize(
    ("cells", "option", "expected"),
    [
        ([["x", ""], ["", "x"], ["", "no"], ["", ""]], None, [[1, 0], [0, 1], [0, 0]]),
        ([["yes", "no"], ["no", ""], ["", ""]], None, [[1, 0], [0, -1]]),
        ([["yes", ""], ["no", ""]], None, [[1, -1], [0, -1]]),
        ([["x", ""], ["", ""]], "none", [[1, 0], [0, 0]]),
        ([["x", ""], ["", "x"]], "skip", [[1, -1], [-1, 1]]),
    ],
)
def test_an_empty_cell_is_a_no_only_where_labels_are_ticked(cells, option, expected, tmp_path):
    model = load_model(past("multilabel", tmp_path))
    rows = [["text", "water", "food"], *([f"message {i}", *own] for i, own in enumerate(cells))]
    training_data, _ = read_sheets(model, [Source(sheet_of(tmp_path, rows))], (), option)
    assert training_data.codes[np.argsort(training_data.inputs), :2].tolist() == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["text", "water"], ["tents", ""]], "no message has a label yet"),
        ([["text", "water"], ["dlo", "x"], ["tents", ""]], "every label is a yes"),
        ([["text", "wter"], ["dlo", "x"]], 'has no column "water"'),
    ],
)
def test_a_sheet_that_cannot_teach_is_refused(rows, message, tmp_path):
    with pytest.raises(ReliefbenchError, match=message):
        adapt(past("binary", tmp_path), sheet_of(tmp_path, rows), tmp_path / "today.zip")
    assert not (tmp_path / "today.zip").exists()


def test_adapt_replaces_only_its_own_earlier_output(tmp_path):
    model, sheet = (
        past("binary", tmp_path),
        sheet_of(tmp_path, [["text", "water"], ["dlo", "1"], ["tant", "0"]]),
    )
    for _ in range(2):
        assert "Too few rows for an estimate" in str(adapt(model, sheet, tmp_path / "today.zip").estimate)
    with pytest.raises(ReliefbenchError, match="is the input"):
        adapt(model, sheet, model, force=True)
    with pytest.raises(ReliefbenchError, match="no earlier output of adapt"):
        adapt(tmp_path / "today.zip", sheet, model)


def test_copies_with_different_labels_are_named_and_left_out(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("reliefbench"), "propagate", True)
    rows = [["text", "water"], ["dlo", "yes"], ["tant", "no"], ["RT @a: Dlo", "no"]]
    training_data, _ = read_sheets(
        load_model(past("binary", tmp_path)), [Source(sheet_of(tmp_path, rows))], (), None
    )
    assert list(training_data.inputs) == ["tant"]
    assert "sheet.csv row 4" in caplog.text


def test_the_estimate_never_scores_a_row_with_a_fit_that_saw_it(tmp_path):
    """The labels are coin tosses, so only a model that has seen a row can know its label."""
    random, model = Random(0), load_model(past("binary", tmp_path))
    texts = np.array(["".join(random.choices("abcdefghijklmnop  ", k=60)) for _ in range(200)], object)
    training_data = TrainingData(
        model.task_, texts, np.array([[random.randrange(2)] for _ in texts], np.int16), "f1"
    )
    done = adapt_to(model, training_data, everything := np.ones(200, bool))
    assert score(model.task_, training_data.codes, done.model.label(texts)[0], "f1") > 0.9
    assert done.estimate.after.score < 0.65
    assert adapt_to(done.model, training_data, everything).estimate.rows == 0


def test_a_label_that_the_old_data_lacked_is_learnt_and_leaves_the_others_alone():
    training_data, new = text_training_data("multilabel"), text_training_data("multilabel", 400, seed=1)
    training_data.codes[:, 0] = 0
    old = Model({"kind": "lr", "C": 10}, {"kind": "tfidf"}).learn(training_data, warn=False)
    model = adapt_to(old, new.rows(np.arange(60)), np.zeros(60, bool)).model
    assert ((model.label(new.inputs[60:])[0] == new.codes[60:]).mean(axis=0) > 0.88).all()


def test_the_share_of_right_rows_has_the_exact_interval():
    rows = text_training_data("binary").rows(np.arange(20))
    found = estimate(rows, 1 - rows.codes, np.where(np.arange(20)[:, None] < 15, rows.codes, 1 - rows.codes))
    assert astuple(found.right_before) == pytest.approx((0, 0, 0.1684), abs=1e-4)
    assert astuple(found.right_after) == pytest.approx((0.75, 0.5090, 0.9134), abs=1e-4)


def test_a_few_labels_do_not_spoil_a_model_that_is_right_but_timid():
    new = text_training_data("multiclass", 400, seed=1)
    old = Model({"kind": "linear-svc", "C": 1e-3, "class_weight": "balanced"}, {"kind": "tfidf"})
    old.learn(text_training_data("multiclass"))
    model = adapt_to(old, new.rows(np.arange(10)), np.zeros(10, bool)).model
    before, after = ((one.label(new.inputs)[0] == new.codes).mean() for one in (old, model))
    assert after > before - 0.05 > 0.75
