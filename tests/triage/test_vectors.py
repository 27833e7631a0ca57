"""Adapting with an encoder's vectors, to photos, and to labels that the old model did not have."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from reliefbench import Model, load_model, save_model
from reliefbench.config.networks import Encoder
from reliefbench.models.card import Card, HeldOut
from reliefbench.models.classifier import TrainingData
from reliefbench.models.codebooks.adapted import Adapted
from reliefbench.models.codebooks.entries import Code
from reliefbench.models.features.encoders import encode, pinned
from reliefbench.models.features.frozen import Frozen
from reliefbench.tasks import UNLABELLED, Task
from reliefbench.triage.adaptation import adapt_to
from reliefbench.triage.cached_model import CachedModel
from reliefbench.triage.cutoffs import cut_offs
from reliefbench.triage.first_model import start
from reliefbench.triage.labelled_examples import LabelledExamples


def labelled(task, inputs, codes):
    return TrainingData(task, np.array(inputs, object), np.array(codes, np.int16), "macro_f1")


def at_random(training_data):
    return np.full(len(training_data.codes), "random")


def with_shelter():
    """Sixty rows for a model of water, of which a third have the new label."""
    texts = [f"{word} {chr(97 + row)}" for row in range(20) for word in ("water", "tent", "doctor")]
    return labelled(Task("multilabel", ["water", "shelter"]), texts, [[1, 0], [0, 1], [0, 0]] * 20)


def test_labels_reach_another_language_through_the_vectors(tiny_encoders, tmp_path):
    parent = start([Code("water", words="water")])
    rows = with_shelter()
    model = adapt_to(parent, LabelledExamples(rows, at_random(rows))).model
    shelter, food = model.predict_scores(["ماوى", "طعام"])["shelter"]
    assert shelter > 2 * food

    save_model(model, tmp_path / "today.zip")
    scores = model.label(rows.inputs)[1]
    reopened = load_model(tmp_path / "today.zip")
    alone = np.vstack([reopened.label(rows.inputs[[row]])[1] for row in range(5)])
    assert np.array_equal(alone, scores[:5])


def test_a_cached_model_encodes_nothing_again(tiny_encoders, monkeypatch):
    parent = start([Code("water", words="water")])
    texts = np.array(["water", "tent", "doctor"], object)
    vectors = parent.vectors(texts)
    cached = CachedModel(parent)
    cached.label(texts[:1])
    cached.label(texts[1:])
    monkeypatch.delattr("reliefbench.models.encoders.vectors.encode_texts")
    assert np.array_equal(cached.vectors(texts[::-1]), vectors[::-1])


def test_a_new_yes_no_label_is_learnt_and_takes_no_cut_off_from_the_old_examples():
    parent = start([Code("water", words="water")], words_only=True)
    old = HeldOut("the past", np.array([[1], [0]] * 20), np.array([[0.9], [0.1]] * 20))
    parent.card_ = Card(held_out=[old])
    rows = with_shelter()
    done = adapt_to(parent, LabelledExamples(rows, at_random(rows)))
    assert done.model.predict(["a tent", "water", "hello"]).to_numpy().tolist() == [[0, 1], [1, 0], [0, 0]]
    assert done.estimate.after.score > done.estimate.before.score
    assert not done.estimate.harm
    assert (done.model.card_.held_out[1].codes[:, 1] == UNLABELLED).all()
    assert cut_offs(done.model, 0.9, [1])[1].examples == {"the sheets": 20}


def test_rows_with_no_word_can_be_the_only_labels():
    parent = start([Code("water", words="water")], words_only=True)
    rows = labelled(parent.task_, ["🙏", "💧"], [[0], [1]])
    model = adapt_to(parent, LabelledExamples(rows, at_random(rows))).model
    assert model.predict(["🙏", "💧", "water"])["water"].tolist() == [0, 1, 1]


@pytest.mark.parametrize("one_of", [None, "need"])
def test_a_labelled_message_keeps_its_label_and_the_estimate_does_not_profit(tmp_path, one_of):
    parent = start([Code("other", words="hello"), Code("water", words="dlo")], one_of=one_of, words_only=True)
    texts = ["Lotb dlo", *(f"dlo {chr(97 + row)}" for row in range(20))]
    codes = parent.label(np.array(texts, object))[0]
    codes[0] = 0
    rows = labelled(parent.task_, texts, codes)
    done = adapt_to(parent, LabelledExamples(rows, at_random(rows)))
    save_model(done.model, tmp_path / "today.zip")
    predicted, scores = load_model(tmp_path / "today.zip").label(np.array(["LOTB  DLO", "dlo zz"], object))
    assert predicted[:, -1].tolist() == [0, 1]
    assert scores[0, 1] < 0.5
    assert (done.estimate.labels[1].flagged, done.estimate.labels[1].found) == (21, 20)
    assert "no measurable difference" in str(done.estimate)


def test_an_answer_holds_for_the_same_text_alone():
    parent = start([Code("rescue", words="trapped")], words_only=True)
    model = Adapted(parent).learn(labelled(parent.task_, ["We are trapped"], [[1]]))
    model.remember(np.array(["trapped?"], object), np.array([[0]]))
    texts = [" TRAPPED? ", "Trapped!!! https://example.org/map"]
    assert model.predict(texts)["rescue"].tolist() == [0, 1]


@pytest.mark.parametrize(("picked_as", "has_encoder"), [("random", True), ("", True), ("random", False)])
def test_photos_are_adapted_on_their_vectors(tiny_encoders, tmp_path, picked_as, has_encoder):
    random = np.random.default_rng(0)
    colours = [(200, 40, 40), (40, 40, 200), (40, 200, 40)]
    paths = np.array([str(tmp_path / f"{row}.png") for row in range(42)], object)
    for row, path in enumerate(paths):
        Image.fromarray(np.uint8(colours[row % 3] + random.integers(-30, 30, (8, 8, 3)))).save(path)
    codes = (np.arange(42) % 3)[:, None]

    encoder = pinned(Encoder(kind="pixels"))
    old_task = Task("multiclass", ["kind"], {"kind": ["fire", "flood"]}, "image")
    old = TrainingData(old_task, encode(encoder, paths[:2]), codes[:2], "macro_f1")
    head = Model({"kind": "lr"}, {"kind": "frozen", "encoder": "pixels"}).learn(old)
    parent = Frozen.around(encoder.model_dump(), head)
    if not has_encoder:
        parent = Model({"kind": "majority"}).learn(replace(old, inputs=paths[:2]))

    task = replace(old_task, classes={"kind": ["fire", "flood", "landslide"]})
    done = adapt_to(parent, LabelledExamples(labelled(task, paths[:30], codes[:30]), np.full(30, picked_as)))
    save_model(done.model, tmp_path / "today.zip")
    assert np.array_equal(load_model(tmp_path / "today.zip").label(paths[30:])[0], codes[30:])
