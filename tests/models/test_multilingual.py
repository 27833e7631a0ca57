"""The models that read an encoder's vectors."""

import sys
import zipfile
from random import Random

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from reliefbench import Model, load_model, parallel, predict_file, save_model
from reliefbench.config.networks import ONNX_KINDS, Encoder
from reliefbench.metrics import score
from reliefbench.models.blend import Blend
from reliefbench.models.codebooks.adapted import Adapted
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER, TEXT_ENCODER
from reliefbench.models.encoders.vectors import encode_images, encode_texts
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.encoders import encode, pinned
from reliefbench.models.features.frozen import Frozen
from reliefbench.workspace.sample.pictures import picture
from tests.examples import KINDS, text_training_data

pytestmark = pytest.mark.usefixtures("tiny_encoders")

NEEDS = ["water", "food", "shelter"]
IN_ARABIC = ["ماء", "طعام", "ماوى"]


@pytest.fixture
def trained():
    training_data = text_training_data("multiclass", 80)
    return Model({"kind": "multilingual"}).learn(training_data), training_data


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_every_kind_of_task(kind):
    model = Model({"kind": "multilingual"}).learn(text_training_data(kind))
    unseen = text_training_data(kind, 100, seed=1)
    codes, scores = model.label(unseen.inputs)
    assert score(unseen.task, unseen.codes, codes, unseen.metric) > 0.8
    assert ((scores >= 0) & (scores <= 1)).all()


def test_a_script_that_training_never_had_is_labelled_by_its_meaning():
    # To the word model, a link is a sure sign of water.
    texts = [f"{need} now" for need in NEEDS] * 30
    texts[::3] = ["water now https://example.org"] * 30
    arabic = [f"{word} https://example.org" for word in IN_ARABIC]
    assert set(Model({"kind": "new-event"}).fit(texts, NEEDS * 30).predict(arabic)) == {"water"}

    model = Model({"kind": "multilingual"}).fit(texts, NEEDS * 30)
    assert model.predict(arabic).tolist() == NEEDS
    assert np.array_equal(model.predict_proba(arabic), model.predict_proba(IN_ARABIC))


def test_a_message_has_the_same_score_alone_and_in_a_batch(trained):
    model, training_data = trained
    texts = np.array([*training_data.inputs[:8], "", "1234", IN_ARABIC[0]], object)
    alone = np.vstack([model.label(texts[[row]])[1] for row in range(len(texts))])
    assert np.array_equal(model.label(texts)[1], alone)
    assert np.array_equal(model.label(Corpus(texts))[1], alone)


def test_a_saved_model_names_its_encoder_and_does_not_hold_it(trained, tmp_path):
    model, training_data = trained
    save_model(model, tmp_path / "model.zip")
    save_model(Model({"kind": "new-event"}).learn(training_data), tmp_path / "words.zip")
    assert (tmp_path / "model.zip").stat().st_size < (tmp_path / "words.zip").stat().st_size + 20_000
    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        assert b"multilingual-minilm" in archive.read("model.json")
    opened = load_model(tmp_path / "model.zip")
    assert np.array_equal(opened.label(training_data.inputs)[1], model.label(training_data.inputs)[1])


def test_a_model_gives_its_vectors_through_blends_and_adaptations(trained):
    model, training_data = trained
    words = Model({"kind": "new-event"}).learn(training_data)
    texts = training_data.inputs[:3]
    for whole in (model, Blend(words, model), Adapted(Blend(model, words))):
        assert whole.encoder_name == "multilingual-minilm"
        assert np.array_equal(whole.vectors(texts), encode_texts(texts))
    assert Adapted(Blend(words, words)).encoder_name is None


def test_a_model_with_an_encoder_predicts_in_one_process(trained, tmp_path, monkeypatch):
    model, training_data = trained
    pd.DataFrame({"message": training_data.inputs}).to_csv(tmp_path / "inbox.csv", index=False)
    monkeypatch.setattr(parallel, "stream", lambda *_: pytest.fail("it may start other processes"))
    assert predict_file(model, tmp_path / "inbox.csv", tmp_path / "sorted.csv") == 80


def test_a_model_on_dinov2_is_fitted_saved_and_used_without_torch(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    photos = np.array([str(tmp_path / f"{seed}.jpg") for seed in range(6)], object)
    for seed in range(6):
        (tmp_path / f"{seed}.jpg").write_bytes(picture(Random(seed))[0])
    encoder = pinned(Encoder(kind="dinov2-small"))
    labels = ["flood", "fire"] * 3
    head = Model({"kind": "svc", "C": 100}, {"kind": "frozen", "encoder": "dinov2"})
    head.fit(encode(encoder, photos), labels)
    save_model(Frozen.around(encoder.model_dump(), head), tmp_path / "model.zip")

    model = load_model(tmp_path / "model.zip")
    assert model.predict(photos).iloc[:, 0].tolist() == labels
    assert model.encoder_name == "dinov2-small"
    assert model.vectors(photos) == pytest.approx(encode_images(photos), abs=1e-3)


def test_each_encoder_of_the_default_install_is_a_kind_with_no_settings():
    inputs = {kind: Encoder(kind=kind).input for kind in ONNX_KINDS}
    assert inputs == {encoder.name: encoder.input for encoder in (TEXT_ENCODER, IMAGE_ENCODER)}
    with pytest.raises(ValidationError, match="To set `size`, use the kind image"):
        Encoder(kind="dinov2-small", size=128)
