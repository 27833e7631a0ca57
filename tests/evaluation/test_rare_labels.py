"""Seeded simulations: test sets are drawn from a population, whose own score is the truth."""

import numpy as np
import pytest

from reliefbench.evaluation.metric_files import metric_file
from reliefbench.metrics import score
from reliefbench.metrics.intervals import score_interval
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import HEADLINES, Task
from tests.examples import scored_only

TRIALS, POPULATION, EXAMPLES = 100, 10_000, 150
SHARES = np.array([0.5, 0.3, 0.1, 0.04, 0.02, 0.02, 0.01, 0.01])
# How often a model misses a positive, and how many false alarms it raises for each.
MODELS = {"perfect": 0, "good": 0.05, "fair": 0.3}


def population(kind, metric, errors, shares=SHARES, size=POPULATION):
    random = np.random.default_rng(0)
    if kind == "multiclass":
        task = Task(kind, ["need"], {"need": [f"c{i}" for i in range(len(shares))]})
        truth, guess = random.choice(len(shares), (2, size, 1), p=shares / shares.sum())
        predicted = np.where(random.random(truth.shape) < errors, guess, truth)
    else:
        shares = shares[4:5] if kind == "binary" else shares / 2
        task = Task(kind, [f"l{i}" for i in range(len(shares))])
        truth = (random.random((size, len(shares))) < shares).astype(int)
        predicted = truth ^ (random.random(truth.shape) < errors * np.where(truth, 1, shares))
    examples = task.decode(truth).assign(id=np.arange(size))
    return Experiment(
        task, metric, examples, examples[["id"]].assign(partition="main", part="test")
    ), predicted


def intervals(experiment, predicted, examples=EXAMPLES, trials=TRIALS):
    """How often they cover the truth, and their mean width."""
    true = score(experiment.task, experiment.codes, predicted, experiment.metric)
    drawn = np.random.default_rng(1).integers(len(predicted), size=(trials, examples))
    task, metric = experiment.task, experiment.metric
    low, high = np.array(
        [score_interval(task, experiment.codes[rows], predicted[rows], metric) for rows in drawn]
    ).T
    return np.mean((low <= true) & (true <= high + 1e-9)), np.mean(high - low)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("kind", "metric"), [(kind, one) for kind in HEADLINES for one in HEADLINES[kind]])
def test_with_rare_labels_intervals_cover_the_truth_90_times_in_100(kind, metric, model, monkeypatch):
    monkeypatch.setattr("reliefbench.metrics.intervals.RESAMPLES", 300)
    coverage, width = intervals(*population(kind, metric, MODELS[model]))
    print(f"rare labels, {kind} {metric}, {model}: coverage {coverage}, width {width:.2f}")
    assert coverage >= 0.9
    # An interval of 0 to 1 would cover it too. The binary test sets have three positives.
    assert width < {"f1": 0.85, "macro_f1": 0.6}.get(metric, 0.25)


@pytest.mark.slow
@pytest.mark.parametrize("metric", HEADLINES["multiclass"])
def test_many_small_classes_do_not_push_the_interval_off_the_truth(metric, monkeypatch):
    monkeypatch.setattr("reliefbench.metrics.intervals.RESAMPLES", 200)
    coverage, width = intervals(*population("multiclass", metric, 0.4, np.ones(100)), 400, trials=30)
    assert coverage >= 0.9
    assert width < 0.25


def test_a_perfect_model_has_an_interval_that_ends_at_1():
    truth = np.zeros((200, 6), np.int16)
    truth[:60, 0], truth[np.arange(5), np.arange(1, 6)] = 1, 1
    test = metric_file(scored_only(truth, "macro_f1"), Result(truth))["test"]
    assert test["macro_f1"] == test["macro_f1_high"] == 1
    assert 0.5 < test["macro_f1_low"] < 1


def test_only_a_model_that_ignores_its_input_is_sure_to_find_nothing():
    truth = (np.arange(100)[:, None] < 3).astype(np.int16)
    experiment, none = scored_only(truth, "f1"), np.zeros_like(truth)
    blind, unlucky = (
        metric_file(experiment, Result(none, scores))["test"]["f1_high"]
        for scores in (np.full((100, 1), 0.03), np.linspace(0, 0.4, 100)[:, None])
    )
    assert blind == 0
    assert unlucky > 0.5


def test_a_small_sample_gets_an_interval_without_a_study():
    task, truth = Task("multiclass", ["need"], {"need": ["a", "b"]}), np.array([[0], [1], [-1]] * 8)
    low, high = score_interval(task, truth, truth.clip(0), "weighted_f1")
    assert 0.7 < low < 0.95
    assert high == 1
    assert score_interval(task, truth[:1], truth[:1], "weighted_f1") == (0, 1)
