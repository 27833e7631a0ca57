import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from reliefbench import Model, ReliefbenchError, load_model, parallel, save_model
from reliefbench.metrics import score
from reliefbench.models.classical import svc
from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.text import TextFeatures
from reliefbench.runs.curves import learning_curve
from reliefbench.runs.fitting import run_model
from tests.examples import KINDS, text_experiment, text_lesson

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
    lesson, unseen = text_lesson(kind), text_lesson(kind, 100, seed=1)
    model = clone(MODELS[name]).learn(lesson)
    codes, scores = model.label(unseen.inputs)
    assert (score(lesson.task, unseen.codes, codes, lesson.metric) > 0.6) == (name != "majority")
    assert scores.shape == (100, len(lesson.task.columns))
    assert not model.probabilities_ or ((scores >= 0) & (scores <= 1)).all()
    assert saved(clone(MODELS[name]).learn(lesson), tmp_path / "again.zip") == saved(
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


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"stop_words": "english", "ngram_range": (1, 2), "min_df": 2},
        {"token_pattern": r"\w+|[^\w\s]", "max_df": 0.2, "use_idf": False},
        {"analyzer": "char_wb", "ngram_range": (2, 4), "sublinear_tf": True},
        {"binary": True, "norm": None, "smooth_idf": False, "strip_accents": "unicode"},
    ],
)
def test_features_are_scikit_learns_with_or_without_the_cache(settings, tmp_path):
    texts = np.append(text_lesson("binary").inputs, ["Café, unseen WORDS!", ""])
    train, test = np.arange(200), np.arange(200, len(texts))
    expected = TfidfVectorizer(**settings).fit(texts[train]).transform(texts[test]).toarray()
    for inputs in (texts, Corpus(texts, tmp_path), Corpus(texts, tmp_path)):
        assert TextFeatures(**settings).fit(inputs[train]).transform(inputs[test]).toarray() == pytest.approx(
            expected
        )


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
    lesson, unseen = text_lesson(kind, 600), text_lesson(kind, 100, seed=1).inputs
    codes, scores = Model(settings, TFIDF).learn(lesson).label(unseen)
    vectorizer = TfidfVectorizer().fit(lesson.inputs)
    train, test = (vectorizer.transform(texts).toarray() for texts in (lesson.inputs, unseen))
    for position, span in enumerate(lesson.task.spans()):
        fitted = clone(plain).fit(train, lesson.codes[:, position])
        expected = (fitted.predict_proba if hasattr(fitted, "predict_proba") else fitted.decision_function)(
            test
        )
        assert list(codes[:, position]) == list(fitted.predict(test))
        if not (
            lesson.task.multiclass and settings["kind"] == "svc"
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
        clone(MODELS["svc"]).learn(text_lesson("binary"))


def test_the_logistic_solver_matches_liblinear():
    lesson = text_lesson("multilabel")
    matrix = TextFeatures().fit_transform(lesson.inputs)
    weights, bias, _ = fit_logistic(matrix, 2 * lesson.codes - 1, 4.0)
    plain = LogisticRegression(C=4, solver="liblinear", tol=1e-6).fit(matrix, lesson.codes[:, 2])
    assert (matrix @ weights + bias)[:, 2] == pytest.approx(plain.decision_function(matrix), abs=0.02)


def test_the_grid_search_chooses_as_scikit_learns_does():
    lesson, alphas = text_lesson("binary"), [0.01, 3, 30]
    search = {"grid": {"estimator": {"alpha": alphas}}, "metric": "accuracy", "shuffle": False}
    ours = Model({"kind": "multinomial-nb"}, {"kind": "counts"}, search).learn(lesson)
    plain = GridSearchCV(
        make_pipeline(CountVectorizer(), MultinomialNB()), {"multinomialnb__alpha": alphas}, cv=KFold(5)
    )
    plain.fit(lesson.inputs, lesson.codes[:, 0])
    assert ours.notes_ == [
        f"Grid search chose alpha {alphas[plain.best_index_]} (5-fold accuracy {plain.best_score_:.4f})."
    ]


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


@pytest.mark.parametrize("name", MODELS)
def test_a_label_with_one_class_is_predicted_as_that_class_with_a_warning(name, caplog):
    lesson = text_lesson("multilabel")
    codes = lesson.codes.copy()
    codes[:, :2] = [0, 1]
    said = clone(MODELS[name]).learn(replace(lesson, codes=codes)).predict(lesson.inputs)
    assert (set(said["water"]), set(said["food"])) == ({0}, {1})
    assert '"water" has one class in the training part' in caplog.text


@pytest.mark.parametrize("name", ["svc", "tuned", "nystroem-svc"])
def test_the_number_of_cores_changes_no_model(name, tmp_path):
    files = []
    for jobs in (1, 3):
        with parallel.using(jobs):
            files.append(saved(clone(MODELS[name]).learn(text_lesson("multilabel")), tmp_path / "model.zip"))
    assert files[0] == files[1]


def test_a_learning_curve_grows_to_the_whole_training_part_of_the_first_fold():
    experiment = text_experiment("multilabel", folds=4)
    points = pd.DataFrame(
        learning_curve(lambda: clone(MODELS["svc"]), experiment, experiment.inputs, [0.1, 1.0])
    )
    held = points.query("part == 'held-out' and metric == 'micro_f1'")
    assert list(held["size"]) == [15, 144]
    assert held["score"].iloc[0] < held["score"].iloc[1]
    assert set(points["metric"]) == {"subset_accuracy", "micro_f1"}


def test_a_damaged_or_newer_model_is_refused_by_name(tmp_path):
    path = tmp_path / "lr.zip"
    whole = saved(clone(MODELS["lr"]).learn(text_lesson("binary")), path)
    for damaged in (whole[: len(whole) // 2], whole[:80] + b"\0" * 20 + whole[100:], b""):
        path.write_bytes(damaged)
        with pytest.raises(ReliefbenchError, match=r"lr\.zip: the file is damaged"):
            load_model(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 2}))
    with pytest.raises(ReliefbenchError, match=r"lr\.zip: it has format version 2"):
        load_model(path)


class Own(MultinomialNB):
    pass


def test_a_model_with_a_users_own_class_opens_only_when_trusted(tmp_path):
    model = Model({"kind": f"{__name__}.Own"}, TFIDF).learn(text_lesson("binary"))
    save_model(model, tmp_path / "own.zip")
    with pytest.raises(ReliefbenchError, match=r"--trust tests\.models\.test_models\.Own"):
        load_model(tmp_path / "own.zip")
    assert (
        load_model(tmp_path / "own.zip", [f"{__name__}.Own"])
        .predict(["water"])
        .equals(model.predict(["water"]))
    )
