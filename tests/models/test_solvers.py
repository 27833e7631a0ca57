from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.svm import SVC, LinearSVC

from reliefbench import Model, ReliefbenchError
from reliefbench.metrics import score
from reliefbench.models.classical import logistic, nystroem, svc
from reliefbench.models.classical.compilation import compiled
from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.features.text import TextFeatures
from reliefbench.models.thresholds import CANDIDATES, best_threshold
from tests.examples import KINDS, text_training_data

TFIDF = {"kind": "tfidf"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("settings", "plain"),
    [
        ({"kind": "multinomial-nb"}, MultinomialNB()),
        ({"kind": "bernoulli-nb", "alpha": 0.5}, BernoulliNB(alpha=0.5)),
        ({"kind": "gaussian-nb"}, GaussianNB()),
        ({"kind": "lr"}, LogisticRegression()),
        ({"kind": "linear-svc"}, LinearSVC(random_state=42)),
        ({"kind": "svc", "gamma": 1}, SVC(gamma=1)),
        ({"kind": "svc", "C": 10, "memory_gb": 0}, SVC(C=10)),
        ({"kind": "svc", "C": 0.1, "class_weight": "balanced"}, SVC(C=0.1, class_weight="balanced")),
    ],
)
def test_baselines_answer_as_scikit_learns_do(settings, plain, kind):
    training_data, unseen = text_training_data(kind, 600), text_training_data(kind, 100, seed=1).inputs
    codes, scores = Model(settings, TFIDF).learn(training_data).label(unseen)
    vectorizer = TfidfVectorizer().fit(training_data.inputs)
    train, test = (vectorizer.transform(texts).toarray() for texts in (training_data.inputs, unseen))
    for position, span in enumerate(training_data.task.spans()):
        fitted = clone(plain).fit(train, training_data.codes[:, position])
        expected = (fitted.predict_proba if hasattr(fitted, "predict_proba") else fitted.decision_function)(
            test
        )
        assert list(codes[:, position]) == list(fitted.predict(test))
        if not (
            training_data.task.multiclass and settings["kind"] == "svc"
        ):  # there a margin near 0 moves a whole vote
            assert scores[:, span] == pytest.approx(
                expected.reshape(100, -1)[:, span.start - span.stop :], abs=0.01
            )


def test_the_svc_matches_libsvm_on_dense_noisy_features_with_missing_labels():
    random = np.random.default_rng(0)
    points = random.normal(size=(900, 10))
    labels = pd.DataFrame({"a": (points[:, 0] * points[:, 1] + random.normal(size=900) > 0)}, dtype="Int8")
    labels.loc[:99, "a"] = None
    ours = Model({"kind": "svc", "gamma": 0.2}, {"kind": "frozen", "encoder": "e"}).fit(
        points[:800], labels[:800]
    )
    plain = SVC(gamma=0.2).fit(points[100:800], labels["a"][100:800].astype(int))
    assert ours.predict_scores(points[800:])["a"].to_numpy() == pytest.approx(
        plain.decision_function(points[800:]), abs=0.005
    )


def test_the_svc_refuses_a_training_part_past_its_limit(monkeypatch):
    monkeypatch.setattr(svc, "MAX_EXAMPLES", 100)
    with pytest.raises(ReliefbenchError, match=r"240 examples.*linear-svc.*nystroem-svc"):
        Model({"kind": "svc"}, TFIDF).learn(text_training_data("binary"))


def noisy_training_data():
    training_data = text_training_data("multilabel", 600)
    return replace(
        training_data,
        codes=training_data.codes ^ (np.random.default_rng(0).random(training_data.codes.shape) < 0.2),
    )


@pytest.mark.parametrize("cost", [4.0, 100.0])
def test_the_logistic_solver_matches_liblinear(cost):
    training_data = noisy_training_data()
    matrix = TextFeatures().fit_transform(training_data.inputs)
    signs = np.tile(training_data.signs(), 9)  # more labels than one pass takes
    weights, bias, converged = fit_logistic(matrix, signs, cost)
    plain = LogisticRegression(C=cost, solver="liblinear", tol=1e-8).fit(matrix, signs[:, -1])
    assert converged
    assert (matrix @ weights + bias)[:, -1] == pytest.approx(plain.decision_function(matrix), abs=0.05)
    beside_a_slower_label = fit_logistic(matrix, signs[:, -2:], [1000.0, cost])[0]
    assert np.array_equal(beside_a_slower_label[:, -1], weights[:, -1])


@pytest.mark.parametrize(
    ("model", "module", "limit"),
    [
        (Model({"kind": "tuned", "smooth_C": 100}), logistic, "MAX_PASSES"),
        (Model({"kind": "new-event", "C": 100}), logistic, "MAX_PASSES"),
        (Model({"kind": "nystroem-svc", "C": 100, "landmarks": 200}, TFIDF), nystroem, "MAX_ITERATIONS"),
    ],
)
def test_a_solver_converges_or_says_that_it_did_not(model, module, limit, monkeypatch, caplog):
    assert "before it converged" not in str(clone(model).learn(noisy_training_data()).notes_) + caplog.text
    monkeypatch.setattr(module, limit, 15)
    assert "before it converged" in str(clone(model).learn(noisy_training_data()).notes_)
    assert caplog.text.count("warning: The solver stopped before it converged") == 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", ["lr", "linear-svc"])
def test_a_linear_baseline_that_ran_out_of_iterations_says_so_beside_its_figures(kind):
    assert Model({"kind": kind}, TFIDF).learn(noisy_training_data()).notes_ == []
    assert (
        "Raise max_iter" in Model({"kind": kind, "max_iter": 2}, TFIDF).learn(noisy_training_data()).notes_[0]
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_lr_converges_by_default_where_scikit_learns_hundred_iterations_do_not():
    random = np.random.default_rng(0)
    points = random.normal(size=(200, 30)) * np.geomspace(0.1, 100, 30)
    labels = random.integers(4, size=200)
    frozen = {"kind": "frozen", "encoder": "any"}
    assert Model({"kind": "lr", "max_iter": 100}, frozen).fit(points, labels).notes_ != []
    assert Model({"kind": "lr"}, frozen).fit(points, labels).notes_ == []


def test_a_solver_runs_where_no_folder_can_hold_its_machine_code(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])

    def double(number):
        return 2 * number

    assert compiled()(double)(21) == 42


def test_the_authors_rule_sends_a_text_with_no_bigram_to_yes():
    features = {"kind": "counts", "token_pattern": "[a-z]{3,}", "ngram_range": [2, 2], "count_unknown": True}
    texts, labels = (
        ["homes were lost", "minor road flooding", "minor road closed"],
        pd.DataFrame({"severe": [1, 0, 0]}),
    )
    model = Model({"kind": "authors-nb"}, features).fit(texts, labels)
    assert list(model.predict(["Severe", "minor road"])["severe"]) == [1, 0]
    # Each token adds log(prior x likelihood): 1/3 x 2/8 for yes, against 2/3 x 1/10 for no.
    assert model.predict_scores(["homes were"])["severe"][0] == pytest.approx(np.log((2 / 8) / (2 * 1 / 10)))


@pytest.mark.parametrize("metric", ["micro_f1", "macro_f1", "weighted_f1"])
def test_no_candidate_beats_the_chosen_threshold(metric):
    task, random = text_training_data("multilabel").task, np.random.default_rng(0)
    truth = random.choice([-1, 0, 0, 0, 1], (300, len(task.targets)))
    probabilities = (0.7 * random.random(truth.shape) + 0.2 * (truth == 1)).round(2)
    figures = {cut: score(task, truth, task.decide(probabilities, cut), metric) for cut in CANDIDATES}
    assert figures[best_threshold(task, truth, probabilities, metric)] == max(figures.values())


def test_a_steady_threshold_is_at_most_half_the_best_f1():
    task, truth = text_training_data("binary").task, np.array([[1], [1], [0], [0], [0]] * 20)
    probabilities = np.array([[0.9], [0.01], [0.7], [0.7], [0.01]] * 20)  # F1 is 2/3 from 0.7 up
    assert best_threshold(task, truth, probabilities, "f1") == 0.7
    assert best_threshold(task, truth, probabilities, "f1", steady=True) <= 1 / 3


def test_rounding_does_not_keep_a_very_rare_label_from_converging(monkeypatch):
    monkeypatch.setattr(logistic, "MAX_PASSES", 30)
    matrix = sparse.random_array((100_000, 50), density=0.05, format="csr", rng=0)
    signs = -np.ones((100_000, 2))
    signs[0, 1] = 1
    assert fit_logistic(matrix, signs, 4.0)[2]
