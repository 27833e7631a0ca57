"""The solver behind `adapt`, against scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from reliefbench import Task
from reliefbench.models.codebooks.kernel_logistic import fit_duals
from reliefbench.models.logits import probabilities_of


@pytest.mark.parametrize(
    "task",
    [Task("multilabel", ["a", "b"]), Task("multiclass", ["a", "b"], {"a": [*"xyz"], "b": [*"wxyz"]})],
)
def test_a_sparse_and_a_dense_view_give_scikit_learns_probabilities(task):
    random = np.random.default_rng(0)
    views = [sparse.random_array((80, 300), density=0.05, rng=random).tocsr(), random.normal(size=(80, 5))]
    codes = random.integers(task.sizes, size=(80, 2))
    row_weights = random.random(80)
    actual = task.indicators(codes)

    def times_kernel(duals):
        return sum(view @ (view.T @ duals) for view in views)

    duals = fit_duals(task, times_kernel, np.zeros(actual.shape), actual, row_weights[:, None])
    fitted = probabilities_of(task, times_kernel(duals))
    features = np.hstack([views[0].toarray(), views[1]])
    for target, span in enumerate(task.spans()):
        reference = LogisticRegression(fit_intercept=False, tol=1e-9, max_iter=1000)
        expected = reference.fit(features, codes[:, target], row_weights).predict_proba(features)
        assert fitted[:, span] == pytest.approx(expected if task.multiclass else expected[:, 1:], abs=1e-3)


def test_offsets_that_are_sure_and_wrong_are_overturned_and_an_unlabelled_target_is_left_alone():
    actual = np.ones((30, 2), bool)
    offsets = np.full((30, 2), -12.0)
    weights = np.tile([1.0, 0.0], (30, 1))

    def times_kernel(duals):
        return 100 * duals.sum(axis=0) + duals

    duals = fit_duals(Task("multilabel", ["a", "b"]), times_kernel, offsets, actual, weights)
    assert (offsets + times_kernel(duals))[:, 0].min() > 3
    assert not duals[:, 1].any()
