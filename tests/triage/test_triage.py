"""Cut-offs, explanations, cards, and labelling on all cores."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from reliefbench import Model, ReliefbenchError, Task, describe, load_model, parallel, predict, predict_file
from reliefbench.config.params import Params
from reliefbench.config.replays import Replay
from reliefbench.config.runs import Run
from reliefbench.evaluation.replays import FILTERS, METHODS, replay
from reliefbench.models.card import Card, HeldOut
from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.familiarity import PLAIN_ENGLISH, familiarity_of
from reliefbench.runs.cards import save_run
from reliefbench.runs.partition_fits import run_model, training_data_of
from reliefbench.studies.protocols import experiment_of
from reliefbench.triage import inbox as inboxes
from reliefbench.triage.answers import Predictor
from reliefbench.triage.cutoffs import CutOff, cut_offs, flags
from reliefbench.triage.tally import Tally
from tests.examples import study, text_experiment, text_table, text_training_data
from tests.triage.test_adapting import today

SHEETS = "the sheets"
LR = Model({"kind": "lr"}, {"kind": "tfidf"})


@pytest.fixture
def said(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("reliefbench"), "propagate", True)
    caplog.set_level(logging.INFO, "reliefbench")
    return caplog


@pytest.fixture
def trained(tmp_path, monkeypatch):
    """What a stage would save under this protocol."""
    monkeypatch.chdir(tmp_path)

    def train(kind, unfitted=LR, **protocol):
        experiment = text_experiment(kind, 600, **protocol)
        dataset = {"reader": "table", "path": "d.csv", "columns": {"text": "SMS"}, "licence": "CC BY 4.0"}
        params = Params(datasets={"d": dataset}, studies={"s": study(kind, **protocol)})
        model, result = run_model(lambda _: clone(unfitted), experiment, experiment.inputs)
        save_run(params, Run(study="s", model="lr"), model, experiment, result)
        return load_model("models/s/lr.zip"), experiment

    return train


def positives(about, scores, **details):
    return HeldOut(about, np.ones((len(scores), 1)), np.c_[scores], **details)


def cut_off(recall, *held_out):
    model = Classifier()
    model.task_ = Task("binary", ["a"])
    model.card_ = Card(held_out=list(held_out))
    return cut_offs(model, recall, [0])[0]


@pytest.mark.parametrize("count", [16, 29, 200])
def test_a_promised_recall_is_reached_four_times_in_five(count):
    cuts = [cut_off(0.9, positives("a", draw)) for draw in np.random.default_rng(0).random((2000, count))]
    assert all(cut.promised for cut in cuts)
    assert 0.78 < np.mean([cut.score <= 0.1 for cut in cuts]) < 0.9


def test_a_cut_off_allows_for_the_spread_between_events():
    random = np.random.default_rng(0)
    events = np.repeat(np.arange(9), 100)
    reached = []
    for _ in range(500):
        scores = random.normal(2 * random.normal(size=9)[events])
        cut = cut_off(0.9, positives("a", scores[:800], events=events[:800]))
        reached.append((scores[800:] >= cut.score).mean())
    assert cut.promised
    assert np.mean(np.array(reached) >= 0.9) > 0.85
    assert not cut_off(0.9, positives("a", scores[:700], events=events[:700])).promised


def test_too_few_examples_promise_nothing_and_say_how_many_more_would():
    codes = np.array([[1]] * 6 + [[0]] * 24)
    sheets = HeldOut(SHEETS, codes, np.full((30, 1), 0.5), from_inbox=True)
    old = positives("old", np.arange(1, 17) / 100)
    assert cut_off(0.75, sheets, old) == CutOff(0.5, {SHEETS: 6}, promised=True)
    assert cut_off(0.9, sheets, old) == CutOff(0.01, {SHEETS: 6, "old": 16}, False, 10, 50)
    assert cut_off(0.9, positives(SHEETS, np.ones(6 + 10))).promised
    assert not cut_off(0.9, positives(SHEETS, np.ones(6 + 9))).promised
    assert cut_off(0.9, positives(SHEETS, [0.1]), positives("old", np.full(50, 0.8))).score == 0.1
    assert cut_off(1, old) == CutOff(0.01, {"old": 16}, promised=False)


def test_a_cut_off_above_the_threshold_takes_no_flag_away():
    cut = cut_off(0.9, positives(SHEETS, [0.95], hand_picked=True))
    scores = np.array([[0.99], [0.6], [0.2]])
    flagged = flags(Task("binary", ["a"]), (scores > 0.5).astype(int), scores, {0: cut})
    assert (cut.score, flagged[:, 0].tolist()) == (0.5, [True, True, False])
    classes = Task("multiclass", ["need"], {"need": ["a", "b"]})
    flagged = flags(classes, np.array([[0]]), np.array([[0.6, 0.4]]), {0: CutOff(0.95, {}, promised=False)})
    assert flagged.tolist() == [[True, False]]


def test_predict_says_which_recalls_it_cannot_promise(trained, said):
    model = trained("multiclass", validation=0.1)[0]
    text_table("multiclass", 50, 3)[0].to_csv("in.csv", index=False)
    predict_file(model, "in.csv", "out.csv", recall=0.99, labels=["water"])
    assert "cannot promise to find 99% of the messages for water" in said.text
    assert "cannot promise: label 161 more of these" in said.messages[-1]


def test_a_card_tells_of_the_data_and_the_test_part_sets_no_cut_off(trained):
    model, experiment = trained("multilabel", validation=0.2)
    scores = model.label(experiment.inputs[experiment.rows("main", "validation")])[1]
    (held_out,) = model.card_.held_out
    assert np.sort(held_out.scores, axis=0) == pytest.approx(np.sort(scores, axis=0))
    card = describe("models/s/lr.zip")
    assert all(part in card for part in ["CC BY 4.0", "of 360 examples", "on the test set (120 examples)"])
    assert "folds" in trained("binary", folds=3)[0].card_.held_out[0].about
    with pytest.raises(ReliefbenchError, match="needs held-out scores"):
        predict(trained("binary")[0], ["water"], recall=0.9)


def test_recall_flags_the_chosen_class_and_the_run_ends_with_its_count(trained, tmp_path, said):
    model, table = trained("multiclass", validation=0.3)[0], text_table("multiclass", 400, 3)[0]
    table.rename(columns={"text": "SMS"}).to_csv("in.csv", index=False)
    predict_file(model, "in.csv", "out.csv", recall=0.97, labels=["WATER"], sort=True)
    result = pd.read_csv("out.csv")
    water, flagged = result["need"] == "water", result["flagged_need:water"]
    assert flagged[water].mean() > max(0.95, (result["predicted_need"][water] == "water").mean())
    assert flagged.is_monotonic_decreasing
    assert flagged.mean() < 0.5
    assert said.messages[-1].startswith(f"{flagged.sum():>9}  water (from score")
    assert "in the validation set" in said.messages[-1]
    with pytest.raises(ReliefbenchError, match='Did you mean "water"'):
        predict(model, [], labels=["watr"])
    with pytest.raises(ReliefbenchError, match="Found 90"):
        predict(model, [], recall=90)


@pytest.mark.parametrize("estimator", [{"kind": "lr", "C": 100}, {"kind": "svc"}, {"kind": "multinomial-nb"}])
def test_the_explanation_leads_with_each_labels_cue(estimator):
    model = Model(estimator, {"kind": "tfidf"}).learn(text_training_data("multilabel"))
    texts = ["Near the bridge: clean WATER, water and bandages today", "", "?!"]
    first, *others = predict(model, texts, explain=True)["explanation"]
    words = dict(part.split(": ") for part in first.split("; "))
    assert {label: some.split(", ")[0] for label, some in words.items()} == {
        "water": "WATER",
        "medical_help": "bandages",
    }
    assert others == ["", ""]


def warnings_about(model, texts):
    predictor = Predictor(model, None, False, ())
    tally = Tally(predictor)
    tally.add(predictor(texts))
    return " ".join(tally.warnings())


def test_another_language_gets_a_warning_though_it_shares_some_words(trained):
    model = trained("binary", validation=0.2)[0]
    english = text_table("binary", 60, 3)[0]["text"].tolist()
    foreign = [f"nou pa gen dlo {text.split()[-1]} kay la tonbe water" for text in english]
    assert not model.unknown(foreign).any()
    assert "language may differ" in warnings_about(model, foreign)
    assert "50% of the messages" in warnings_about(model, english + foreign)
    assert not warnings_about(model, [f"{text} #Yolanda @ana http://t.co/x Tacloban" for text in english])
    assert not warnings_about(model, [*english, "", " "] + [""] * 100)


def test_texts_that_a_model_has_learnt_from_can_be_held_out_afterwards():
    model = clone(LR).fit(["clean water", "Clean tents"], [1, 0])
    assert familiarity_of(model, ["clean tents", "RT @ana: water 12"]).tolist() == [1, 1]
    assert familiarity_of(model, ["Clean tents"], learnt_from=["clean water"]).tolist() == [0.5]


def test_a_model_with_no_card_is_measured_against_plain_english():
    model = clone(LR).learn(text_training_data("binary"))
    assert not warnings_about(model, text_table("binary", 60, 3)[0]["text"])
    assert "50% of the messages" in warnings_about(model, ["clean water", "हमें पानी चाहिए"])
    fluent = clone(LR).fit(PLAIN_ENGLISH, [0, 1] * 4)
    assert "language may differ" in warnings_about(fluent, ["nou pa gen clean water"] * 3)
    assert not warnings_about(fluent, ["we have no clean water in Jacmel since the storm"] * 3)


def test_a_model_that_is_no_better_than_the_majority_class_gets_a_warning(trained):
    weak = Model({"kind": "lr", "C": 1e-6}, {"kind": "tfidf"})
    for model, warned in (LR, False), (weak, True):
        saved, experiment = trained("multiclass", model, validation=0.2)
        assert ("the majority class" in warnings_about(saved, experiment.inputs)) == warned
        saved.card_ = replace(saved.card_, score=None, majority_score=None)  # as in format 2
        assert ("the majority class" in warnings_about(saved, experiment.inputs)) == warned


@pytest.mark.slow
def test_other_cores_give_the_same_file(tmp_path, monkeypatch):
    model = clone(LR).learn(text_training_data("multiclass"))
    text_table("multiclass", 300, 1)[0].to_csv(tmp_path / "in.csv", index=False)
    predict_file(model, tmp_path / "in.csv", tmp_path / "one.csv", explain=True)
    monkeypatch.setitem(inboxes.CHUNK_ROWS, "text", 7)
    monkeypatch.setattr(parallel, "_stays_alone", lambda spent: not spent)
    with parallel.using(2):
        predict_file(model, tmp_path / "in.csv", tmp_path / "two.csv", explain=True)
    assert (tmp_path / "two.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()


@pytest.mark.slow
def test_a_replay_gains_on_events_with_new_words_and_never_reads_the_test_part():
    old, labels = text_table("multiclass")
    parts = {"train": old, "validation": today("multiclass", 240), "test": today("multiclass", 40, 2)}
    table = pd.concat(
        one.assign(split=part, id=part + one["id"], group=[f"{part}-{i % 2}" for i in range(len(one))])
        for part, one in parts.items()
    ).reset_index(drop=True)
    experiment = experiment_of(table, labels, study("multiclass", kind="official"))
    model = clone(LR).learn(training_data_of(experiment, experiment.inputs, "main"))
    entry = Replay(run="r", study="s", model="lr", labels=[48], seeds=2, training_seeds=1)
    played = replay(model, experiment, entry)
    scores = {(point["method"], point["labels"]): point["score"] for point in played["points"]}
    assert all(scores[method, 48] > scores["suggested rows", 0] + 0.05 for method in METHODS[:2])
    assert {method for method, _ in scores} == set(METHODS) - {FILTERS}
    assert (played["events"], played["scored"]) == (["validation-0", "validation-1"], 120)
    assert [(one["trials"], one["held"]) for one in played["intervals"]] == [(4, 4)]
    assert scores["rows of rare labels only", 48] > scores["suggested rows", 0] - 0.02
    assert [(record["event"], record["label"]) for record in played["recall"] if record["labels"] == 48] == [
        (event, label) for event in played["events"] for label in labels["need"]
    ]
    examples = experiment.examples.copy()
    examples.loc[experiment.rows("main", "test"), ["text", "need"]] = "changed", "food"
    assert replay(model, replace(experiment, examples=examples), entry) == played
    with pytest.raises(ReliefbenchError, match="needs a validation set, and s has none"):
        replay(model, text_experiment("multiclass"), entry)
