import pickle

import numpy as np

from reliefbench.models.classifier import TrainingData
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.first_model import start
from reliefbench.triage.labelled_examples import LabelledExamples
from reliefbench.triage.learner import Learner
from tests.desk.desks import CODES, invented


def labelled(model, texts, words):
    """Water for each text with one of the words, and food for each with "food"."""
    codes = [[any(word in text for word in words), 0, "food" in text] for text in texts]
    training_data = TrainingData(model.task_, as_inputs(texts), np.array(codes, np.int16), "micro_f1")
    return LabelledExamples(training_data, np.full(len(texts), "random"))


def test_kept_scores_are_the_models_own_as_the_inbox_grows_and_after_a_restart(monkeypatch, tiny_encoders):
    monkeypatch.setattr("reliefbench.triage.learner.BLOCK_MESSAGES", 4)
    texts = invented(11, ["thirsty", "food", "thanks"])
    learner = Learner(start(CODES))
    for model in (learner.model, start(CODES, words_only=True)):
        learner.restart(model)
        learner.add(texts[:6])
        learner.learn(labelled(model, texts[:3], ["thirsty"]))
        learner.add(texts[6:])
        assert learner.model is not model
        np.testing.assert_allclose(learner.scores, learner.model.label(as_inputs(texts))[1])

    assert learner.learn(labelled(model, [], [])) is None
    np.testing.assert_allclose(learner.scores, model.label(as_inputs(texts))[1])


def test_a_forgotten_message_is_scored_as_an_empty_one_and_its_copy_stays(monkeypatch, tiny_encoders):
    monkeypatch.setattr("reliefbench.triage.learner.BLOCK_MESSAGES", 2)
    model = start(CODES)
    learner = Learner(model)
    learner.add(["Ana needs water", "food", "food"])
    assert learner.forget([0, 2]) == ["Ana needs water", "food"]
    learner.learn(None)
    assert learner.texts == ["", "food", ""]
    np.testing.assert_allclose(learner.scores, model.label(as_inputs(learner.texts))[1])
    assert b"Ana needs" not in pickle.dumps([learner._start._row_of, learner._blocks[0].unpacked()])
