import os
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from reliefbench import Model, load_model, parallel, save_model
from reliefbench.metrics import score
from reliefbench.models.blend import Blend
from reliefbench.models.classical import per_target
from reliefbench.models.features.corpus import Corpus
from reliefbench.runs.partition_fits import run_model
from tests.examples import KINDS, text_experiment, text_training_data

TFIDF = {"kind": "tfidf"}
MODELS = {
    **{kind: Model({"kind": kind}) for kind in ("majority", "tuned", "new-event")},
    **{
        kind: Model({"kind": kind}, TFIDF)
        for kind in ("bernoulli-nb", "multinomial-nb", "gaussian-nb", "svc", "nystroem-svc", "linear-svc")
    },
    "lr": Model({"kind": "lr", "C": 10}, TFIDF),
    "forest": Model(
        {"kind": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 15}, {"kind": "counts"}
    ),
    "search": Model({"kind": "multinomial-nb"}, TFIDF, {"grid": {"estimator": {"alpha": [0.1, 100]}}}),
}


def saved(model, path):
    save_model(model, path)
    return path.read_bytes()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", MODELS)
def test_every_model_learns_saves_and_loads(name, kind, tmp_path):
    training_data, unseen = text_training_data(kind), text_training_data(kind, 100, seed=1)
    model = clone(MODELS[name]).learn(training_data)
    codes, scores = model.label(unseen.inputs)
    assert (score(training_data.task, unseen.codes, codes, training_data.metric) > 0.6) == (
        name != "majority"
    )
    assert scores.shape == (100, len(training_data.task.columns))
    assert not model.probabilities_ or ((scores >= 0) & (scores <= 1)).all()
    assert saved(clone(MODELS[name]).learn(training_data), tmp_path / "again.zip") == saved(
        model, tmp_path / "model.zip"
    )
    loaded = load_model(tmp_path / "model.zip")
    assert np.array_equal(loaded.label(unseen.inputs)[1], scores)
    assert len(loaded.predict([])) == 0
    assert len(loaded.predict(["", "???"])) == 2


@pytest.mark.parametrize("name", MODELS)
def test_the_test_part_changes_no_fitted_model(name, tmp_path):
    experiment = text_experiment("multilabel", validation=0.1 * (name != "search"))
    examples, test = experiment.examples.copy(), experiment.rows("main", "test")
    examples.loc[test, "text"] = [f"aardvark water water zebra {i}" for i in test]
    examples.loc[test, experiment.task.targets] = 1 - examples.loc[test, experiment.task.targets]
    files = []
    for one in (experiment, replace(experiment, examples=examples)):
        inputs = Corpus(one.inputs) if MODELS[name].counts_terms else one.inputs
        files.append(saved(run_model(lambda _: clone(MODELS[name]), one, inputs)[0], tmp_path / "model.zip"))
    assert files[0] == files[1]


def test_the_grid_search_chooses_as_scikit_learns_does():
    training_data, alphas = text_training_data("binary"), [0.01, 3, 30]
    search = {"grid": {"estimator": {"alpha": alphas}}, "metric": "accuracy", "shuffle": False}
    ours = Model({"kind": "multinomial-nb"}, {"kind": "counts"}, search).learn(training_data)
    plain = GridSearchCV(
        make_pipeline(CountVectorizer(), MultinomialNB()), {"multinomialnb__alpha": alphas}, cv=KFold(5)
    )
    plain.fit(training_data.inputs, training_data.codes[:, 0])
    assert ours.notes_ == [
        f"Grid search chose alpha {alphas[plain.best_index_]} (5-fold accuracy {plain.best_score_:.4f})."
    ]


@pytest.mark.parametrize("name", MODELS)
def test_a_label_with_one_class_is_predicted_as_that_class_with_a_warning(name, caplog):
    training_data = text_training_data("multilabel")
    codes = training_data.codes.copy()
    codes[:, :2] = [0, 1]
    said = clone(MODELS[name]).learn(replace(training_data, codes=codes)).predict(training_data.inputs)
    assert (set(said["water"]), set(said["food"])) == ({0}, {1})
    assert '"water" has one class in the training set' in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["svc", "nystroem-svc", "new-event", "lr", "tuned"])
def test_the_number_of_cores_changes_no_model(name, tmp_path, monkeypatch):
    processes, spread = set(), parallel.spread

    def watched(function, items, **options):
        done = spread(lambda item: (os.getpid(), function(item)), items, **options)
        processes.update(process for process, _ in done)
        return [result for _, result in done]

    monkeypatch.setattr(parallel, "spread", watched)
    monkeypatch.setattr(per_target, "HEAVY_CELLS", 0)
    files = []
    for jobs in (1, 2):
        assert processes <= {os.getpid()}
        with parallel.using(jobs):
            files.append(
                saved(clone(MODELS[name]).learn(text_training_data("multilabel")), tmp_path / "model.zip")
            )
    assert files[0] == files[1]
    assert bool(processes - {os.getpid()}) == (name in ("lr", "tuned"))  # the others use threads


def test_a_grid_search_on_a_loss_takes_the_lowest():
    search = {"grid": {"estimator": {"alpha": [1000, 0.1]}}, "metric": "hamming_loss"}
    assert (
        Model({"kind": "multinomial-nb"}, TFIDF, search).learn(text_training_data("multilabel")).head_.alpha
        == 0.1
    )


def test_a_blends_weight_is_the_second_models_share():
    assert Blend(MODELS["lr"], MODELS["tuned"], 0.25).mix(np.zeros(1), np.ones(1)) == 0.25


@pytest.mark.parametrize("name", MODELS)
def test_every_model_says_yes_above_its_threshold(name):
    training_data = text_training_data("multilabel")
    model = clone(MODELS[name]).learn(training_data)
    codes, scores = model.label(training_data.inputs)
    assert np.array_equal(codes, scores > (model.threshold_ if model.probabilities_ else 0))
