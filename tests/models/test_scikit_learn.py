"""`Model` as a Python program uses it, and a user's own estimator inside it."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from reliefbench import Model, ReliefbenchError, load_model, save_model
from reliefbench.models.classical.naive_bayes import NaiveBayes
from reliefbench.models.classical.nystroem import NystroemSVC
from reliefbench.models.classical.svc import SharedKernelSVC
from reliefbench.models.features.term_digests import digest_terms
from reliefbench.models.features.text import TextFeatures
from reliefbench.models.kinds import KINDS, build
from reliefbench.tasks import Task
from tests.examples import text_training_data

TFIDF = {"kind": "tfidf"}
LR = Model({"kind": "lr", "C": 10}, TFIDF)
TEXTS = ["need water", "need food", "need tents"] * 4


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.DataFrame])
@pytest.mark.parametrize(
    "classes",
    [(0, 1, 2), (10, 2, -1), (1, -1, -1), (1, 0, 0), (True, False, False), (1.0, 0.0, 2.0), ("w", "f", "t")],
)
def test_labels_come_back_as_they_were_given(classes, form, tmp_path):
    labels = form(list(classes) * 4)
    save_model(clone(LR).fit(TEXTS, labels), tmp_path / "model.zip")
    model = load_model(tmp_path / "model.zip")
    said, probabilities = model.predict(TEXTS[:3]), model.predict_proba(TEXTS[:3])
    assert isinstance(said, pd.DataFrame if form is pd.DataFrame else np.ndarray)
    assert np.ravel(said).tolist() == model.classes_[probabilities.argmax(axis=1)].tolist() == list(classes)
    assert model.classes_.tolist() == sorted(set(classes))
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert model.score(TEXTS, labels) == accuracy_score(labels, model.predict(TEXTS)) == 1


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, ""])
@pytest.mark.parametrize("classes", [("w", "f"), (1, 0), (5, 2)])
def test_a_missing_label_is_no_class(classes, missing):
    labels = [*classes, missing] * 4
    model = clone(LR).fit(TEXTS, labels)
    assert model.classes_.tolist() == sorted(classes)
    assert model.score(TEXTS, labels) == 1


def test_a_missing_text_is_no_word():
    assert clone(LR).fit(["water", None, np.nan], [1, 0, 0]).features_.digests_ == digest_terms(["water"])


@pytest.mark.parametrize(
    ("labels", "task", "message"),
    [
        ([0, 1, 2] * 4, Task("binary", ["water"]), '"water" holds 2, and its classes in this task are 0, 1'),
        (["a", "b", "c"] * 4, Task("multiclass", ["need"], {"need": ["a", "b"]}), "holds 'c'"),
        (pd.DataFrame({"food": [0, 1] * 6}), Task("binary", ["water"]), 'no column "water"'),
        ([0.5, 1, 0] * 4, None, "holds 0.5.*whole numbers"),
        (["1", 1, 0] * 4, None, "all strings or all whole numbers"),
        ([["water"], ["food", "tents"], []] * 4, None, "MultiLabelBinarizer"),
        ([0, 1], None, "12 examples and 2 rows of labels"),
        ([None] * 12, None, "No training example is labelled"),
    ],
)
def test_labels_that_cannot_be_meant_are_refused(labels, task, message):
    with pytest.raises(ReliefbenchError, match=message):
        clone(LR).fit(TEXTS, labels, task)


def test_several_targets_keep_their_shape():
    table = pd.DataFrame({"need": ["w", "f", "t"] * 4, "rank": [3, 3, 7] * 4})
    model = clone(LR).fit(pd.DataFrame({"text": TEXTS}), table)
    assert model.predict(TEXTS).equals(table)
    assert [each.shape for each in model.predict_proba(TEXTS)] == [(12, 3), (12, 2)]
    assert model.score(TEXTS, table[["rank", "need"]]) == 1
    indicators = np.tile(np.eye(3, dtype=int), (4, 1))
    assert np.array_equal(model.fit(TEXTS, indicators).predict(TEXTS), indicators)
    assert len(model.classes_) == 3


@pytest.mark.parametrize(
    ("kind", "scoring"),
    [("binary", None), ("binary", "roc_auc"), ("multiclass", "f1_macro"), ("multiclass", "neg_log_loss")],
)
@pytest.mark.parametrize("table", [False, True])
def test_cross_validation_gives_the_figures_of_a_plain_pipeline(kind, scoring, table):
    training_data = text_training_data(kind)
    labels, plain = (
        training_data.task.decode(training_data.codes),
        make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)),
    )
    column = labels.iloc[:, 0]
    ours = cross_val_score(
        LR, training_data.inputs, labels if table else column, scoring=scoring, error_score="raise"
    )
    assert ours == pytest.approx(cross_val_score(plain, training_data.inputs, column, scoring=scoring))


@pytest.mark.parametrize("scoring", [None, "f1_micro", "roc_auc"])
def test_a_grid_search_reaches_into_the_blocks(scoring):
    training_data = text_training_data("multilabel")
    grid = {"estimator__C": [1e-6, 10], "features__max_features": [2, None]}
    base = Model({"kind": "linear-svc"}, TFIDF)
    search = GridSearchCV(base, grid, scoring=scoring, cv=2, error_score="raise")
    search.fit(training_data.inputs, training_data.task.decode(training_data.codes))
    assert search.best_estimator_.estimator == {"kind": "linear-svc", "C": 10}
    assert search.best_params_["features__max_features"] is None
    assert (base.estimator, TFIDF) == ({"kind": "linear-svc"}, {"kind": "tfidf"})


def test_margins_are_never_passed_off_as_probabilities():
    model = Model({"kind": "svc"}, TFIDF).fit(TEXTS, ["yes", "no", "no"] * 4)
    assert not hasattr(model, "predict_proba")
    assert list(model.decision_function(TEXTS[:2]) > 0) == [True, False]
    assert cross_val_predict(LR, TEXTS, ["w", "f", "t"] * 4, cv=2, method="predict_proba").shape == (12, 3)
    with pytest.raises(NotFittedError):
        clone(LR).predict(TEXTS)


class Centroids(ClassifierMixin, BaseEstimator):
    """A user's class, whose tags may say that it takes sparse features."""

    def __init__(self, takes_sparse=False, is_broken=False):
        self.takes_sparse = takes_sparse
        self.is_broken = is_broken

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.takes_sparse
        return tags

    def fit(self, X, y):
        if self.is_broken:
            FAILED_FITS.append(sparse.issparse(X))
            raise KeyError("a fault of the user's")
        self.classes_ = np.unique(y)
        self.saw_sparse_ = sparse.issparse(X)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X):
        assert sparse.issparse(X) == self.saw_sparse_
        return self.classes_[(X @ self.means_.T).argmax(axis=1)]


FAILED_FITS = []


@pytest.mark.parametrize("takes_sparse", [False, True])
def test_a_users_estimator_gets_sparse_features_if_its_tags_say_so(takes_sparse):
    model = Model({"kind": f"{__name__}.Centroids", "takes_sparse": takes_sparse}, TFIDF)
    model.fit(TEXTS, [0, 1, 2] * 4)
    assert model.head_.fits_[0].estimator.saw_sparse_ == takes_sparse
    assert list(model.predict(TEXTS[:3])) == [0, 1, 2]


def test_a_users_estimator_that_fails_is_fitted_once_and_shows_its_own_error():
    FAILED_FITS.clear()
    with pytest.raises(KeyError, match="a fault of the user's"):
        Model({"kind": f"{__name__}.Centroids", "is_broken": True}, TFIDF).fit(TEXTS, [0, 1, 2] * 4)
    assert FAILED_FITS == [False]


def departures(estimator):
    """The checks that our contract departs from on purpose."""
    reasons = {
        "check_classifiers_regression_target": "refused with a ValueError in our own words",
        "check_requires_y_none": "refused with a ValueError in our own words",
        "check_fit2d_predict1d": "refused with a ValueError in other words",
        "check_supervised_y_2d": "a table of one column is a proper way to give labels",
    }
    if isinstance(estimator, SharedKernelSVC | NystroemSVC):
        reasons["check_methods_subset_invariance"] = "the kernel is in single precision"
    else:
        reasons["check_fit1d"] = "inputs of one dimension are taken for texts"
    if isinstance(estimator, SharedKernelSVC):
        reasons["check_class_weight_classifiers"] = "class_weight is None or balanced"
    return reasons


ON_FEATURES = [
    SharedKernelSVC(),
    NystroemSVC(landmarks=50),
    NaiveBayes(presence=True),
    Model({"kind": "lr"}, {"kind": "frozen", "encoder": "any"}),
]


@pytest.mark.slow
@pytest.mark.parametrize("estimator", ON_FEATURES, ids=lambda estimator: type(estimator).__name__)
def test_scikit_learns_checks_pass_on_the_estimators_that_read_features(estimator):
    estimator_checks.check_estimator(estimator, expected_failed_checks=departures(estimator), on_skip=None)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
    ],
)
def test_scikit_learns_checks_that_need_no_data_pass_on_every_estimator(check):
    ours = [name for name, kind in KINDS["estimator"].items() if kind.path.startswith(".")]
    for estimator in [TextFeatures(), *(build("estimator", {"kind": name}) for name in ours)]:
        check(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    ("block", "settings", "expected"),
    [
        ("estimator", {"kind": "svc", "gamma": "high"}, "a valid number or 'scale' or 'auto'. Found 'high'"),
        ("estimator", {"kind": "tuned", "folds": 1}, "greater than or equal to 2"),
        ("estimator", {"kind": "bernoulli-nb", "alpha": float("nan")}, "finite"),
        ("estimator", {"kind": "new-event-best", "seed": 1.5}, "integer"),
        ("estimator", {"kind": "linear-svc", "C": -1}, "of LinearSVC"),
        ("estimator", {"kind": "sklearn.ensemble.RandomForestClassifier", "max_depth": "deep"}, "'deep'"),
        ("features", {"kind": "counts", "min_df": 1.5}, "integer or less than or equal to 1"),
        ("features", {"kind": "tfidf", "ngram_range": [2, 1]}, "a shortest and a longest"),
        ("features", {"kind": "sklearn.feature_extraction.text.HashingVectorizer", "norm": "l3"}, "'l3'"),
    ],
)
def test_a_wrong_setting_is_refused_by_name_before_any_fit(block, settings, expected):
    with pytest.raises(ReliefbenchError, match=f"{block}.{list(settings)[1]}: .*{expected}"):
        build(block, settings)


def test_a_grid_of_numpy_numbers_passes_the_check_of_settings():
    assert build("estimator", {"kind": "nystroem-svc", "C": np.float32(2), "landmarks": np.int64(5)}).C == 2
