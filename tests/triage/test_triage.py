"""Cut-offs, explanations, cards, and labelling on all cores."""

import logging
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from reliefbench import Model, ReliefbenchError, Task, describe, load_model, parallel, predict, predict_file
from reliefbench.config.params import Params
from reliefbench.config.replays import Replay
from reliefbench.config.runs import Run
from reliefbench.evaluation.replays import METHODS, replay
from reliefbench.models.card import Card, HeldOut
from reliefbench.models.classifier import Classifier
from reliefbench.runs.cards import save_run
from reliefbench.runs.partition_fits import run_model, training_data_of
from reliefbench.studies.protocols import experiment_of
from reliefbench.triage import inbox as inboxes
from reliefbench.triage.cutoffs import cut_offs
from tests.examples import study, text_experiment, text_table, text_training_data
from tests.triage.test_adapting import today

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

    def train(kind, **protocol):
        experiment = text_experiment(kind, 600, **protocol)
        dataset = {"reader": "table", "path": "d.csv", "columns": {"text": "SMS"}, "licence": "CC BY 4.0"}
        params = Params(datasets={"d": dataset}, studies={"s": study(kind, **protocol)})
        model, result = run_model(lambda _: clone(LR), experiment, experiment.inputs)
        save_run(params, Run(study="s", model="lr"), model, experiment, result)
        return load_model("models/s/lr.zip"), experiment

    return train


def with_held_out(*sets):
    model = Classifier()
    model.task_ = Task("binary", ["a"])
    model.card_ = Card(held_out=[HeldOut(name, np.ones((len(s), 1)), np.c_[s]) for name, s in sets])
    return model


@pytest.mark.parametrize("positives", [9, 14, 100])
def test_a_cut_off_reaches_the_recall_on_average(positives):
    draws = np.random.default_rng(0).random((2000, positives))
    reached = [1 - cut_offs(with_held_out(("a", draw)), 0.9, [0])[0].score for draw in draws]
    assert 0.895 < np.mean(reached) < 0.94


def test_older_scores_count_only_where_the_newer_are_too_few():
    model = with_held_out(("new", [0.5, 0.6, 0.7]), ("old", np.arange(1, 17) / 100))
    assert cut_offs(model, 0.75, [0])[0].examples == {"new": 3}
    assert cut_offs(model, 0.9, [0])[0].examples == {"new": 3, "old": 16}
    assert cut_offs(model, 0.9, [0])[0].score == 0.01
    assert cut_offs(with_held_out(("new", [0.1]), ("old", np.full(50, 0.8))), 0.9, [0])[0].score == 0.1
    assert not cut_offs(model, 0.99, [0])[0].enough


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


def test_messages_in_another_language_get_a_warning(tmp_path, said):
    model = clone(LR).learn(text_training_data("binary"))
    for text, warned in ("clean water\ntents", False), ("clean water\nहमें पानी चाहिए", True):
        (tmp_path / "in.txt").write_text(text)
        predict_file(model, tmp_path / "in.txt", tmp_path / "out.csv")
        assert ("50% of the messages hold no term that the model knows" in said.text) == warned


def test_other_cores_give_the_same_file(tmp_path, monkeypatch):
    model = clone(LR).learn(text_training_data("multiclass"))
    text_table("multiclass", 300, 1)[0].to_csv(tmp_path / "in.csv", index=False)
    predict_file(model, tmp_path / "in.csv", tmp_path / "one.csv", explain=True)
    monkeypatch.setitem(inboxes.CHUNK_ROWS, "text", 7)
    monkeypatch.setattr(parallel, "_stays_alone", lambda spent: not spent)
    with parallel.using(2):
        predict_file(model, tmp_path / "in.csv", tmp_path / "two.csv", explain=True)
    assert (tmp_path / "two.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()


def test_a_stream_leaves_this_process_and_reads_only_a_little_ahead(monkeypatch):
    monkeypatch.setattr(parallel, "_stays_alone", lambda spent: False)
    items = iter(range(1000))
    with parallel.using(2):
        results = parallel.stream(lambda item: (item, os.getpid()), items)
        numbers, processes = zip(*(next(results) for _ in range(5)), strict=True)
        results.close()
    assert numbers == (0, 1, 2, 3, 4)
    assert processes[0] != os.getpid()
    assert next(items) < 12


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
    assert {method for method, _ in scores} == set(METHODS)
    assert (played["events"], played["scored"]) == (["validation-0", "validation-1"], 120)
    assert [(one["trials"], one["held"]) for one in played["intervals"]] == [(4, 4)]
    examples = experiment.examples.copy()
    examples.loc[experiment.rows("main", "test"), ["text", "need"]] = "changed", "food"
    assert replay(model, replace(experiment, examples=examples), entry) == played
    with pytest.raises(ReliefbenchError, match="needs a validation part of events"):
        replay(model, text_experiment("multiclass", validation=0.2), entry)
