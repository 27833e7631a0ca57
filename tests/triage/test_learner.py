import numpy as np

from reliefbench.models.classifier import TrainingData
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.adaptation import adapt_to
from reliefbench.triage.first_model import start
from reliefbench.triage.learner import Learner
from reliefbench.triage.plateaus import has_levelled_off
from tests.desk.desks import CODES, invented


def labelled(model, texts, words):
    """Water for each text with one of the words, and food for each with "food"."""
    codes = [[any(word in text for word in words), 0, "food" in text] for text in texts]
    training_data = TrainingData(model.task_, as_inputs(texts), np.array(codes, np.int16), "micro_f1")
    return training_data, np.full(len(texts), "random")


def test_kept_scores_are_the_models_own_as_the_inbox_grows_and_after_a_restart(monkeypatch, tiny_encoders):
    monkeypatch.setattr("reliefbench.triage.learner.BLOCK_MESSAGES", 4)
    texts = invented(11, ["thirsty", "food", "thanks"])
    learner = Learner(start(CODES))
    for model in (learner.model, start(CODES, words_only=True)):
        learner.restart(model)
        learner.add(texts[:6])
        learner.learn(*labelled(model, texts[:3], ["thirsty"]))
        learner.add(texts[6:])
        assert learner.model is not model
        np.testing.assert_allclose(learner.scores, learner.model.label(as_inputs(texts))[1])

    assert learner.learn(*labelled(model, [], [])) is None
    np.testing.assert_allclose(learner.scores, model.label(as_inputs(texts))[1])


def test_a_label_has_not_levelled_off_while_later_labels_teach_new_words():
    model = start(CODES, words_only=True)
    texts = invented(45, ["thirsty", "food", "thanks"]) + invented(45, ["jerrycan", "food", "thanks"], seed=1)
    lesson = labelled(model, texts, ["thirsty", "jerrycan"])
    estimate = adapt_to(model, *lesson).estimate
    water, rescue, food = has_levelled_off(model, *lesson, estimate)
    assert (water, rescue, food) == (False, False, True)
