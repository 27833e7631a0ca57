"""Day one of a disaster: suggest, adapt, and predict for triage."""

import hashlib
import json
import zipfile
from dataclasses import astuple, replace
from random import Random

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import reliefbench
from reliefbench import Model, ReliefbenchError, adapt, describe, load_model, predict, save_model, suggest
from reliefbench.metrics import score
from reliefbench.models.card import Card, HeldOut
from reliefbench.models.classifier import TrainingData
from reliefbench.triage.adaptation import adapt_to
from reliefbench.triage.cutoffs import cut_offs
from reliefbench.triage.estimates import Estimate, LabelEstimate, estimate
from reliefbench.triage.harm import harm_on_new_rows
from reliefbench.triage.labelled_examples import LabelledExamples
from reliefbench.workspace.sample.texts import delimited, in_new_words
from tests.desk.desks import CODES, invented
from tests.examples import KINDS, text_table, text_training_data
from tests.workspaces import Workspace


def learnt(model, training_data, picked_as):
    return adapt_to(model, LabelledExamples(training_data, picked_as))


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
            if cell.value is None and name in truth:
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
def test_sixty_suggested_labels_fix_a_model_on_new_words(kind, estimator, tmp_path):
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


@pytest.mark.slow
def test_the_loop_runs_outside_any_workspace(tmp_path):
    model, table, here = past("binary", tmp_path), today("binary"), Workspace(tmp_path)
    table[["id", "text"]].rename(columns={"text": "SMS"}).to_excel(tmp_path / "inbox.xlsx", index=False)
    here.run("reliefbench suggest past.zip inbox.xlsx --text sms --count 50 --output sheet.xlsx")
    filled(tmp_path / "sheet.xlsx", table)
    said = here.run("reliefbench adapt past.zip sheet.xlsx --text sms --output today.zip").stdout
    assert "Checked on your 17 randomly drawn rows" in said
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


def test_sorting_splitting_and_respelling_a_sheet_change_nothing(tmp_path):
    model, table = past("multiclass", tmp_path), today("multiclass", 60)
    rows = [
        [text, need, ["random", "uncertain", "uncertain"][i % 3]]
        for i, (_, text, need) in enumerate(table.to_numpy())
    ]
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


def test_the_estimate_never_scores_a_row_with_a_fit_that_saw_it(tmp_path):
    """The labels are coin tosses, so only a model that has seen a row can know its label."""
    random, model = Random(0), load_model(past("binary", tmp_path))
    texts = np.array(["".join(random.choices("abcdefghijklmnop  ", k=60)) for _ in range(200)], object)
    training_data = TrainingData(
        model.task_, texts, np.array([[random.randrange(2)] for _ in texts], np.int16), "f1"
    )
    everything = np.full(200, "random")
    done = learnt(model, training_data, everything)
    assert score(model.task_, training_data.codes, done.model.label(texts)[0], "f1") > 0.9
    assert done.estimate.after.score < 0.65
    assert learnt(done.model, training_data, everything).estimate.rows == 0


def test_a_label_that_the_old_data_lacked_is_learnt_and_leaves_the_others_alone():
    training_data, new = text_training_data("multilabel"), text_training_data("multilabel", 400, seed=1)
    training_data.codes[:, 0] = 0
    old = Model({"kind": "lr", "C": 10}, {"kind": "tfidf"}).learn(training_data, warn=False)
    model = learnt(old, new.rows(np.arange(60)), np.full(60, "uncertain")).model
    assert ((model.label(new.inputs[60:])[0] == new.codes[60:]).mean(axis=0) > 0.88).all()


def test_the_accuracy_has_the_exact_interval():
    rows = text_training_data("binary").rows(np.arange(20))
    found = estimate(rows, 1 - rows.codes, np.where(np.arange(20)[:, None] < 15, rows.codes, 1 - rows.codes))
    assert astuple(found.accuracy_before) == pytest.approx((0, 0, 0.1684), abs=1e-4)
    assert astuple(found.accuracy_after) == pytest.approx((0.75, 0.5090, 0.9134), abs=1e-4)


def test_a_few_labels_do_not_spoil_a_model_that_is_right_but_timid():
    new = text_training_data("multiclass", 400, seed=1)
    old = Model({"kind": "linear-svc", "C": 1e-3, "class_weight": "balanced"}, {"kind": "tfidf"})
    old.learn(text_training_data("multiclass"))
    model = learnt(old, new.rows(np.arange(10)), np.full(10, "uncertain")).model
    before, after = ((one.label(new.inputs)[0] == new.codes).mean() for one in (old, model))
    assert after > before - 0.05 > 0.75


def noisy(kind, count, seed):
    """Half of these messages give no sign of their label, so that the class mix matters."""
    rows = text_training_data(kind, count, seed)
    vague = [f"please help {'abcdefghij'[i % 10]}{'klmnopq'[i % 7]} {seed} {i}" for i in range(count)]
    return replace(rows, inputs=np.where(np.arange(count) % 2, rows.inputs, np.array(vague, object)))


def unsure_model(kind):
    model = Model({"kind": "lr"}, {"kind": "tfidf"}).learn(noisy(kind, 400, 0))
    held_out = noisy(kind, 400, 1)
    scores = model.label(held_out.inputs)[1]
    model.card_ = Card(
        held_out=[HeldOut("the validation set", held_out.codes, scores)], familiarity_floor=0.1
    )
    return model


def share_flagged(model, rows, column):
    return model.task_.indicators(model.label(rows.inputs)[0])[:, column].mean()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("picked_as", ["", "random"])
def test_labelling_only_the_urgent_messages_leaves_the_class_mix_alone(kind, picked_as):
    old, inbox = unsure_model(kind), noisy(kind, 400, 2)
    rarest = old.task_.indicators(old.label(inbox.inputs)[0]).sum(axis=0).argmin()
    urgent = np.flatnonzero(old.task_.indicators(inbox.codes)[:, rarest])[:30]
    done = learnt(old, inbox.rows(urgent), np.full(30, picked_as))
    others = inbox.rows(np.setdiff1d(np.arange(400), urgent))
    assert share_flagged(done.model, others, rarest) < share_flagged(old, others, rarest) + 0.05


def test_a_sheet_of_urgent_messages_gives_no_estimate_and_no_promise(tmp_path):
    model, table = past("multiclass", tmp_path), today("multiclass")
    urgent = table[table["need"].isin(["water", "food"])].head(80)
    done = adapt(model, sheet_of(tmp_path, [["text", "need"], *urgent[["text", "need"]].to_numpy().tolist()]))
    assert done.estimate.after is None
    assert not any(cut.promised for cut in cut_offs(done.model, 0.9, range(4)).values())


def test_a_sheet_of_the_models_mistakes_does_not_turn_it_upside_down():
    old, inbox = unsure_model("multiclass"), noisy("multiclass", 600, 2)
    was_right = (old.label(inbox.inputs)[0] == inbox.codes)[:, 0]
    model = learnt(old, inbox.rows(np.flatnonzero(~was_right)[:80]), np.full(80, "")).model
    assert (model.label(inbox.inputs)[0] == inbox.codes).mean() > was_right.mean() - 0.05


def test_a_skewed_sheet_that_passes_for_a_fair_one_gets_a_warning_with_no_random_row():
    old, inbox = unsure_model("binary"), noisy("binary", 600, 2)
    positive = inbox.codes[:, 0] == 1
    skewed = np.append(np.flatnonzero(positive)[:57], np.flatnonzero(~positive)[:3])
    estimated = learnt(old, inbox.rows(skewed), np.full(60, "uncertain")).estimate
    assert "may be much worse" in estimated.harm
    assert estimated.advice == "keep the old model"
    assert not learnt(old, inbox.rows(np.arange(60)), np.full(60, "uncertain")).estimate.harm


def test_a_loss_on_the_new_rows_is_reported_only_beyond_chance():
    rows = text_training_data("binary").rows(np.arange(40))
    for spoilt, warned in (2, False), (8, True):
        after = np.where(np.arange(40)[:, None] < spoilt, 1 - rows.codes, rows.codes)
        assert ("worse on 8 of 40 rows" in harm_on_new_rows(rows, rows.codes, after)) == warned
        assert not harm_on_new_rows(rows, after, rows.codes)


def test_each_label_has_its_counts_and_advice():
    truth = np.array([[1, 1, 0]] * 3 + [[1, 0, 0]] * 17 + [[0, 0, 0]] * 10 + [[0, -1, 0]])
    after = np.array([[0, 1, 0]] * 2 + [[1, 0, 0]] * 22 + [[0, 0, 0]] * 6 + [[0, 1, 0]])
    task = reliefbench.Task("multilabel", ["water", "food", "cash"])
    estimated = estimate(TrainingData(task, np.arange(31), truth, "micro_f1"), truth, after)
    assert [astuple(label)[:4] for label in estimated.labels] == [
        ("water", 20, 22, 18),
        ("food", 3, 2, 2),
        ("cash", 0, 0, 0),
    ]
    assert estimated.advice == "label more"
    assert str(estimated).splitlines()[1:4] == [
        "  water: finds about 9 in 10 (18 of 20); "
        "about 8 in 10 of its flags are right (18 of 22). Good to use.",
        "  food: finds 2 of 3; flags 2, with 2 right. Too few to tell: label more.",
        "  Not in these rows, so not checked: cash.",
    ]
    assert "Use the new model for water. For the other labels" in str(estimated)
    assert replace(estimated, labels=estimated.labels[:1]).advice == "use"
    assert LabelEstimate("water", 40, 100, 38).advice == Estimate("f1", 3).advice == "label more"


def test_a_label_has_not_levelled_off_while_further_labels_teach_new_words():
    model = reliefbench.start(CODES, words_only=True)
    chance = Random(0)
    rare_words = ["".join(chance.choices("bcdfgjkqvxz", k=9)) for _ in range(12)]
    texts = invented(144, [word for rare in rare_words for word in (rare, "food", "thanks")])
    codes = [[any(word in text for word in rare_words), 0, "food" in text] for text in texts]
    rows = TrainingData(model.task_, np.array(texts, object), np.array(codes, np.int16), "micro_f1")
    labels = learnt(model, rows, np.full(144, "random")).estimate.labels
    assert [label.has_levelled_off for label in labels] == [False, False, True]
    assert labels[2].verdict == "Good to use. More labels have stopped helping."
