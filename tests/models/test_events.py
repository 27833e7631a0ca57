"""`tuned` and `new-event` where they will be scored on events that they have not seen."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from reliefbench import Model
from reliefbench.metrics import score
from reliefbench.models.classifier import TrainingData
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.masking import masked
from reliefbench.models.features.term_digests import digest_terms
from reliefbench.tasks import Task
from tests.examples import text_training_data

TASK = Task("binary", ["urgent"])
FILLER = ["the", "people", "today", "news", "here", "night", "still", "more", "after", "again"]


def events(*names, size=150):
    """Urgent messages name their own event's town, and only some have a word that carries over."""
    rows = []
    for name in names:
        random = Random(name)
        for urgent in random.choices([0, 1], [2, 1], k=size):
            words = random.sample(FILLER, 4) + [name] * urgent
            words += ["trapped"] * (random.random() < (0.8 if urgent else 0.05))
            rows.append((" ".join(words), urgent, name))
    texts, codes, groups = (np.array(column, object) for column in zip(*rows, strict=True))
    return TrainingData(TASK, texts, codes.astype(np.int16)[:, None], "f1", groups, events=groups)


def tuned(training_data):
    return Model({"kind": "tuned"}).learn(training_data)


def f1(model, training_data):
    return score(TASK, training_data.codes, model.label(training_data.inputs)[0], "f1")


def validated_on(training_data, other):
    return replace(training_data, validation=(other.inputs, other.codes), validation_events=other.events)


def test_tuned_chooses_on_whole_events_even_when_there_are_only_two():
    training_data, unseen = events("bjuv", "oxkw"), events("qzfy")
    model = tuned(training_data)
    assert model.notes_[0].startswith("Chosen on 2 folds of the training events")
    assert f1(model, unseen) > f1(tuned(replace(training_data, events=None)), unseen) + 0.3


def test_a_few_rows_of_a_further_event_do_not_move_tuned_far():
    training_data, unseen = events("bjuv", "oxkw", "vxjb"), events("qzfy")
    figures = [f1(tuned(training_data.rows(np.arange(rows))), unseen) for rows in (300, 305, 320)]
    assert np.ptp(figures) < 0.05


def test_tuned_chooses_on_the_validation_part_only_if_its_events_are_new():
    training_data = events("bjuv", "oxkw")
    same, new = (tuned(validated_on(training_data, events(name, size=50))) for name in ("bjuv", "vxjb"))
    assert (same.chose_on_validation_, new.chose_on_validation_) == (False, True)
    assert same.notes_ == tuned(training_data).notes_
    assert "training events and the validation set" in new.notes_[0]


def test_tuned_says_when_it_has_no_event_to_hold_out():
    training_data = events("bjuv", "oxkw").rows(np.arange(160))
    assert "whose events cannot be held out" in tuned(training_data).notes_[0]


def test_tuned_fits_a_label_that_only_one_event_has():
    training_data = events("bjuv", "oxkw")
    codes = np.hstack(
        [training_data.codes, np.where(training_data.events[:, None] == "bjuv", training_data.codes, -1)]
    )
    model = tuned(replace(training_data, task=Task("multilabel", ["a", "b"]), codes=codes, metric="micro_f1"))
    assert model.predict(["bjuv trapped", "the news"])["b"].tolist() == [1, 0]


def test_tuned_says_whether_its_validation_figure_is_flattered():
    training_data = text_training_data("binary")
    assert tuned(validated_on(training_data, text_training_data("binary", 50, seed=1))).chose_on_validation_
    assert not tuned(training_data).chose_on_validation_


@pytest.mark.parametrize("kind", ["tuned", "new-event"])
def test_a_rare_class_is_found_on_new_events_and_the_scores_agree_with_the_labels(kind):
    training_data, unseen = (
        text_training_data("multiclass", 300),
        text_training_data("multiclass", 200, seed=1),
    )
    rare = training_data.codes[:, 0] == 0
    training_data = training_data.rows(np.flatnonzero(~rare | (np.cumsum(rare) <= 6)))
    training_data = replace(training_data, metric="macro_f1", events=np.arange(len(training_data.codes)) % 3)
    codes, scores = Model({"kind": kind}).learn(training_data).label(unseen.inputs)
    plain = tuned(replace(training_data, events=None)).label(unseen.inputs)[0]
    assert (codes[unseen.codes == 0] == 0).mean() > (plain[unseen.codes == 0] == 0).mean()
    assert scores.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(scores.argmax(axis=1), codes[:, 0])


def test_new_event_masks_what_only_names_a_thing():
    text = "RT @aid_42: 17 hurt &amp; #PrayForTown http://example.org/x पानी!"
    assert " ".join(masked([text])[0].split()) == "RT @ : 00 hurt & # Pray For Town _link पानी !"


def test_new_event_leans_less_on_a_word_that_only_goes_with_its_event():
    # Most messages from the town are urgent, whether or not they name it.
    rows = [("bjuv news", 1, "a"), ("news", 1, "a")] * 40 + [("bjuv news", 0, "a"), ("news", 0, "a")] * 5
    rows += [("news", 0, "b")] * 150 + [("trapped news", 1, "b")] * 40 + [("trapped news", 0, "b")] * 5
    texts, codes, groups = (np.array(column) for column in zip(*rows, strict=True))
    model = (
        Model({"kind": "new-event"})
        .learn(TrainingData(TASK, texts, codes[:, None], "f1", events=groups))
        .head_
    )
    emphasis = dict(zip(model.features_[0].digests_, model.emphases_[0], strict=True))
    trapped, town = digest_terms(["trapped", "bjuv"])
    assert emphasis[trapped] > 2 * emphasis[town]


def test_new_event_labels_a_message_alone_as_it_does_among_others():
    training_data = text_training_data("multilabel")
    model, corpus = Model({"kind": "new-event"}).learn(training_data), Corpus(training_data.inputs)
    together = model.label(corpus[np.arange(5, 50)])[1]
    assert np.array_equal(model.label(training_data.inputs[7:8])[1], together[2:3])


@pytest.mark.parametrize("kind", ["tuned", "new-event"])
def test_an_unlabelled_cell_is_not_a_no(kind):
    training_data, unseen = (
        text_training_data("multilabel", 400),
        text_training_data("multilabel", 100, seed=1),
    )
    codes = training_data.codes.copy()
    codes[100:, 0] = -1
    said = Model({"kind": kind}).learn(replace(training_data, codes=codes)).label(unseen.inputs)[0]
    assert (said[:, 0] == unseen.codes[:, 0]).mean() > 0.85


@pytest.mark.parametrize(("share", "low", "high"), [(0.9, 0.85, 0.95), (0.1, 0.4, 0.55)])
def test_new_event_makes_up_for_a_rare_yes_and_not_for_a_rare_no(share, low, high):
    model = Model({"kind": "new-event"}).fit(["news"] * 100, np.arange(100) < 100 * share)
    assert low < model.predict_proba(["news"])[0, 1] < high
