"""`tuned` and `new-event` where they will be scored on events that they have not seen."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from reliefbench import Model
from reliefbench.metrics import score
from reliefbench.models.classical.new_event import masked
from reliefbench.models.classifier import Lesson
from reliefbench.models.features.corpus import Corpus
from reliefbench.tasks import Task
from tests.examples import text_lesson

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
    return Lesson(TASK, texts, codes.astype(np.int16)[:, None], "f1", groups, events=groups)


def tuned(lesson):
    return Model({"kind": "tuned"}).learn(lesson)


def f1(model, lesson):
    return score(TASK, lesson.codes, model.label(lesson.inputs)[0], "f1")


def validated_on(lesson, other):
    return replace(lesson, validation=(other.inputs, other.codes), validation_events=other.events)


def test_tuned_chooses_on_whole_events_even_when_there_are_only_two():
    lesson, unseen = events("bjuv", "oxkw"), events("qzfy")
    model = tuned(lesson)
    assert model.notes_[0].startswith("Chosen on 2 folds of the training events")
    assert f1(model, unseen) > f1(tuned(replace(lesson, events=None)), unseen) + 0.3


def test_a_few_rows_of_a_further_event_do_not_move_tuned_far():
    lesson, unseen = events("bjuv", "oxkw", "vxjb"), events("qzfy")
    figures = [f1(tuned(lesson.rows(np.arange(rows))), unseen) for rows in (300, 305, 320)]
    assert np.ptp(figures) < 0.05


def test_tuned_chooses_on_the_validation_part_only_if_its_events_are_new():
    lesson = events("bjuv", "oxkw")
    same, new = (tuned(validated_on(lesson, events(name, size=50))) for name in ("bjuv", "vxjb"))
    assert (same.chose_on_validation_, new.chose_on_validation_) == (False, True)
    assert same.notes_ == tuned(lesson).notes_
    assert "training events and the validation part" in new.notes_[0]


def test_tuned_says_when_it_has_no_event_to_hold_out():
    lesson = events("bjuv", "oxkw").rows(np.arange(160))
    assert "whose events cannot be held out" in tuned(lesson).notes_[0]


def test_tuned_fits_a_label_that_only_one_event_has():
    lesson = events("bjuv", "oxkw")
    codes = np.hstack([lesson.codes, np.where(lesson.events[:, None] == "bjuv", lesson.codes, -1)])
    model = tuned(replace(lesson, task=Task("multilabel", ["a", "b"]), codes=codes, metric="micro_f1"))
    assert model.predict(["bjuv trapped", "the news"])["b"].tolist() == [1, 0]


def test_tuned_says_whether_its_validation_figure_is_flattered():
    lesson = text_lesson("binary")
    assert tuned(validated_on(lesson, text_lesson("binary", 50, seed=1))).chose_on_validation_
    assert not tuned(lesson).chose_on_validation_


@pytest.mark.parametrize("kind", ["tuned", "new-event"])
def test_a_rare_class_is_found_on_new_events_and_the_scores_agree_with_the_labels(kind):
    lesson, unseen = text_lesson("multiclass", 300), text_lesson("multiclass", 200, seed=1)
    rare = lesson.codes[:, 0] == 0
    lesson = lesson.rows(np.flatnonzero(~rare | (np.cumsum(rare) <= 6)))
    lesson = replace(lesson, metric="macro_f1", events=np.arange(len(lesson.codes)) % 3)
    codes, scores = Model({"kind": kind}).learn(lesson).label(unseen.inputs)
    plain = tuned(replace(lesson, events=None)).label(unseen.inputs)[0]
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
    model = Model({"kind": "new-event"}).learn(Lesson(TASK, texts, codes[:, None], "f1", events=groups)).head_
    emphasis = dict(zip(model.features_[0].terms_, model.emphases_[0], strict=True))
    assert emphasis["trapped"] > 2 * emphasis["bjuv"]


def test_new_event_labels_a_message_alone_as_it_does_among_others():
    lesson = text_lesson("multilabel")
    model, corpus = Model({"kind": "new-event"}).learn(lesson), Corpus(lesson.inputs)
    together = model.label(corpus[np.arange(5, 50)])[1]
    assert np.array_equal(model.label(lesson.inputs[7:8])[1], together[2:3])


@pytest.mark.parametrize("kind", ["tuned", "new-event"])
def test_an_unlabelled_cell_is_not_a_no(kind):
    lesson, unseen = text_lesson("multilabel", 400), text_lesson("multilabel", 100, seed=1)
    codes = lesson.codes.copy()
    codes[100:, 0] = -1
    said = Model({"kind": kind}).learn(replace(lesson, codes=codes)).label(unseen.inputs)[0]
    assert (said[:, 0] == unseen.codes[:, 0]).mean() > 0.85


@pytest.mark.parametrize(("share", "low", "high"), [(0.9, 0.85, 0.95), (0.1, 0.4, 0.55)])
def test_new_event_makes_up_for_a_rare_yes_and_not_for_a_rare_no(share, low, high):
    model = Model({"kind": "new-event"}).fit(["news"] * 100, np.arange(100) < 100 * share)
    assert low < model.predict_proba(["news"])[0, 1] < high
