"""What a codebook's scores promise, the warning about another language, and a codebook in a replay."""

import numpy as np
import pandas as pd
import pytest

from reliefbench import Model, ReliefbenchError, load_model, save_model
from reliefbench.config.replays import Replay
from reliefbench.errors import SettingError
from reliefbench.evaluation.replays import AGAIN, ALONE, FILTERS, SUGGESTED, replay
from reliefbench.models.classifier import TrainingData
from reliefbench.models.codebooks import scoring
from reliefbench.models.codebooks.entries import Code
from reliefbench.models.codebooks.familiarity import FamiliarityCheck, floor_of
from reliefbench.models.encoders.vectors import encode_texts
from reliefbench.runs.partition_fits import training_data_of
from reliefbench.tasks import Task
from reliefbench.triage.adaptation import adapt_to
from reliefbench.triage.answers import Predictor
from reliefbench.triage.coverage import coverage_of
from reliefbench.triage.first_model import start
from reliefbench.triage.labelled_examples import LabelledExamples
from reliefbench.triage.tally import Tally
from tests.examples import text_experiment

CODES = [Code("water", "water", "water"), Code("food", "food", "food"), Code("shelter", "shelter")]
# The tiny encoder knows the words of the first inbox, and only spells out those of the second.
FRENCH = np.array(["eau", "nourriture", "abri", "medecin", "secours"] * 4, object)
SWAHILI = np.array(["tunahitaji maji leo kwa watoto", "nyumba yetu imeanguka na watu wamekwama"] * 10, object)


def random_evidence():
    random = np.random.default_rng(0)
    counts = random.poisson(0.4, (2000, 3)) * [1, 1, 0]
    return counts, random.uniform(-1, 1, counts.shape), random.integers(0, 5000, len(counts))


def language_may_differ(model, inbox):
    check = FamiliarityCheck(floor_of(model))
    check.add(coverage_of(model, inbox))
    return check.language_may_differ


def test_words_decide_as_filters_do_whatever_the_descriptions_say():
    counts, similarity, lengths = random_evidence()
    logits = scoring.yes_no_logits(CODES, counts, similarity, lengths)
    assert np.array_equal(logits[:, :2] > 0, counts[:, :2] > 0)
    assert np.array_equal(logits[:, 2] > 0, similarity[:, 2] > 0.4)

    classes = scoring.class_logits(CODES, counts, similarity).argmax(axis=1)
    assert np.array_equal(counts[np.arange(len(counts)), classes] > 0, counts.any(axis=1))


def test_the_most_urgent_class_with_a_word_wins_whatever_the_descriptions_say():
    counts, similarity, _ = random_evidence()
    codes = [CODES[0], Code("rescue", words="trapped", priority=4), CODES[2]]
    classes = scoring.class_logits(codes, counts, similarity).argmax(axis=1)
    assert (classes[counts[:, 1] > 0] == 1).all()


def test_counts_of_zero_come_with_a_warning_where_the_codebook_lacks_the_languages_words(tiny_encoders):
    def warnings(codes):
        predictor = Predictor(start(codes))
        tally = Tally(predictor)
        tally.add(predictor(FRENCH))
        return tally.warnings()

    assert "hardly any message has one of the codebook's words" in warnings(CODES)[0]
    assert not warnings([Code("water", words="water; eau")])


def test_descriptions_rank_on_both_sides_of_the_filter():
    counts, similarity, lengths = random_evidence()
    logits = scoring.yes_no_logits(CODES, counts, similarity, lengths)
    assert (scoring.yes_no_logits(CODES, counts, similarity + 0.1, lengths) > logits).all()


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
