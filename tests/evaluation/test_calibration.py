from dataclasses import replace

import numpy as np
import pytest

from reliefbench.evaluation.metric_files import all_scores
from reliefbench.runs.result import Result
from reliefbench.tasks import UNLABELLED, Task
from tests.evaluation.test_events import summary_of
from tests.evaluation.test_summary import all_test


def top_label_error(truth, probabilities):
    confidence = probabilities.max(axis=1)
    is_right = probabilities.argmax(axis=1) == truth
    error = 0
    for tenth in range(10):
        inside = (tenth / 10 <= confidence) & (confidence < (tenth + 1) / 10)
        if inside.any():
            error += inside.mean() * abs(confidence[inside].mean() - is_right[inside].mean())
    return error


def test_the_error_among_classes_is_that_of_the_top_label():
    random = np.random.default_rng(0)
    task = Task("multiclass", ["need"], {"need": [*"abcdefgh"]})
    truth = random.integers(8, size=(600, 1))
    probabilities = random.dirichlet([1] * 8, 600) * 0.85 + 0.15 * task.indicators(truth)
    result = Result(task.decide(probabilities, 0.5), probabilities, True)
    run = summary_of(all_test(task, "macro_f1", truth), m=result)["runs"]["m"]
    assert run["figures"]["test"]["calibration_error"] == pytest.approx(
        top_label_error(truth[:, 0], probabilities)
    )
    assert sum(row["count"] for row in run["calibration"]) == 600  # the plot has each example once


def test_the_errors_of_two_labels_do_not_cancel_and_margins_have_none():
    truth = np.array([[1, 1]] * 5 + [[0, 1]] * 5 + [[UNLABELLED, 1]])
    experiment = all_test(Task("multilabel", ["a", "b"]), "micro_f1", truth)
    result = Result(np.ones_like(truth), np.full(truth.shape, 0.75), True)
    assert all_scores(experiment, result)["test"]["calibration_error"] == pytest.approx(0.25)
    assert "calibration_error" not in all_scores(experiment, replace(result, probabilities=False))["test"]
