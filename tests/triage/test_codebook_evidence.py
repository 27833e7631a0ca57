"""What a codebook's scores promise, the warning about another language, and a codebook in a replay."""

import numpy as np
import pandas as pd
import pytest

from reliefbench import Model, ReliefbenchError, load_model, save_model
from reliefbench.config.replays import Replay
from reliefbench.errors import SettingError
from reliefbench.evaluation.replays import AGAIN, ALONE, FILTERS, SUGGESTED, replay
from reliefbench.models.classifier import TrainingData
from reliefbench.models.codebooks.entries import Code
from reliefbench.models.codebooks.familiarity import FamiliarityCheck, floor_of
from reliefbench.models.encoders.vectors import encode_texts
from reliefbench.runs.partition_fits import training_data_of
from reliefbench.tasks import Task
from reliefbench.triage.adaptation import adapt_to
from reliefbench.triage.coverage import coverage_of
from reliefbench.triage.first_model import start
from reliefbench.triage.labelled_examples import LabelledExamples
from tests.examples import text_experiment

CODES = [Code("water", "water", "water"), Code("food", "food", "food"), Code("shelter", "shelter")]
# The tiny encoder knows the words of the first inbox, and only spells out those of the second.
FRENCH = np.array(["eau", "nourriture", "abri", "medecin", "secours"] * 4, object)
SWAHILI = np.array(["tunahitaji maji leo kwa watoto", "nyumba yetu imeanguka na watu wamekwama"] * 10, object)


def language_may_differ(model, inbox):
    check = FamiliarityCheck(floor_of(model))
    check.add(coverage_of(model, inbox))
    return check.language_may_differ


def test_words_decide_as_filters_do_where_the_encoder_does_not_know_the_language(tiny_encoders):
    entries = [Code("water", "water", "maji"), Code("rescue", "trapped", "wamekwama; maji leo", priority=4)]
    assert start(entries).predict(SWAHILI[:2]).to_numpy().tolist() == [[1, 1], [0, 1]]
    assert start(entries, one_of="need").predict(SWAHILI[:2])["need"].tolist() == ["rescue", "rescue"]


def test_a_label_is_found_by_meaning_in_a_language_that_its_words_lack(tiny_encoders):
    assert start(CODES).predict(FRENCH[:3]).to_numpy().tolist() == np.eye(3).tolist()


def test_a_description_says_nothing_in_a_language_that_the_encoder_does_not_know(tiny_encoders):
    description = "tunahitaji chakula na maji leo"
    assert (encode_texts(SWAHILI) @ encode_texts([description]).T > 0.5).all()
    model = start([Code("food", description), Code("shelter", "shelter")])
    assert not model.predict(SWAHILI).to_numpy().any()
    assert model.predict(["abri"])["shelter"].tolist() == [1]


def test_the_language_warning_is_given_only_where_neither_encoder_nor_words_cover_the_inbox(tiny_encoders):
    assert not language_may_differ(start(CODES), FRENCH)
    assert language_may_differ(start(CODES), SWAHILI)
    assert language_may_differ(start(CODES, words_only=True), FRENCH)
    assert not language_may_differ(start([Code("water", words="water; maji")]), SWAHILI)

    multilingual = Model({"kind": "multilingual"}).fit(["water now", "food now"] * 3, [1, 0] * 3)
    assert not language_may_differ(multilingual, FRENCH)
    assert language_may_differ(multilingual, SWAHILI)


def test_labels_in_the_inboxs_language_end_the_warning():
    model = start([Code("water", words="water")], words_only=True)
    rows = TrainingData(model.task_, SWAHILI[:2], np.array([[1], [0]]), "f1")
    assert language_may_differ(model, SWAHILI)
    assert not language_may_differ(
        adapt_to(model, LabelledExamples(rows, np.full(2, "random"))).model, SWAHILI
    )


def test_a_codebook_in_the_settings_takes_the_studys_labels_in_their_order(tmp_path):
    model = Model({"kind": "codebook", "codes": "needs", "words_only": True})
    model.fit(["a", "b"], pd.DataFrame({"food": [0, 1], "water": [1, 0]}))
    save_model(model, tmp_path / "needs.zip")
    assert load_model(tmp_path / "needs.zip").predict(["Nou bezwen dlo"]).to_numpy().tolist() == [[0, 1]]
    with pytest.raises(ReliefbenchError, match='Did you mean "water"'):
        model.fit(["a", "b"], [0, 1], Task("binary", ["watter"]))


@pytest.mark.parametrize("codes", ["neds", {"water": "dlo"}, {"water": {"word": "dlo"}}])
def test_wrong_codes_in_the_settings_are_refused(codes):
    with pytest.raises(SettingError):
        Model({"kind": "codebook", "codes": codes}).check()


@pytest.mark.slow
def test_a_codebook_is_replayed_beside_its_filters_in_a_study_with_no_events():
    experiment = text_experiment("multilabel", validation=0.3)
    codes = {label: {"words": label} for label in experiment.task.targets}
    model = Model({"kind": "codebook", "codes": codes, "words_only": True})
    model.learn(training_data_of(experiment, experiment.inputs, "main"))
    played = replay(model, experiment, Replay(run="r", study="s", model="m", labels=[20], seeds=2))
    scores = {(point["method"], point["labels"]): point["score"] for point in played["points"]}
    assert played["events"] == ["the validation set"]
    assert 0 < scores[FILTERS, 0] == scores[FILTERS, 20] == scores[SUGGESTED, 0]
    assert not {ALONE, AGAIN} & {method for method, _ in scores}
    assert [(point["method"], point["labels"]) for point in played["ranking"]] == list(scores)
