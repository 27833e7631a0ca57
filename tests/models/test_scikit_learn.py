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

from reliefbench import Model, ReliefbenchError, load_model, save_model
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
    assert clone(LR).fit(["water", None, np.nan], [1, 0, 0]).features_.terms_ == ["water"]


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
    """A user's class that declares no tags."""

    def __init__(self, needs_dense=None):
        self.needs_dense = needs_dense

    def _read(self, X, step):
        return np.asarray(X, float) if self.needs_dense == step else X

    def fit(self, X, y):
        self.classes_, self.saw_sparse_ = np.unique(y), sparse.issparse(X)
        self.means_ = np.array([self._read(X, "fit")[y == one].mean(axis=0) for one in self.classes_])
        return self

    def predict(self, X):
        assert sparse.issparse(X) == self.saw_sparse_
        return self.classes_[(self._read(X, "predict") @ self.means_.T).argmax(axis=1)]


@pytest.mark.parametrize("needs_dense", [None, "fit", "predict"])
def test_a_users_estimator_gets_sparse_features_unless_it_needs_them_dense(needs_dense):
    model = Model({"kind": f"{__name__}.Centroids", "needs_dense": needs_dense}, TFIDF).fit(
        TEXTS, [0, 1, 2] * 4
    )
    assert model.head_.fits_[0].estimator.saw_sparse_ == (needs_dense is None)
    assert list(model.predict(TEXTS[:3])) == [0, 1, 2]
