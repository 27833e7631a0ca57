import numpy as np
import pytest

from reliefbench.evaluation.units import resampler_of, units_of
from reliefbench.metrics import intervals, score
from reliefbench.metrics.intervals import holm
from tests.examples import scored_only

TRIALS = 400
DESIGNS = {
    "binary": ("f1", 1, 400, 1),
    "micro": ("micro_f1", 4, 300, 1),
    "weighted": ("weighted_f1", 3, 300, 1),
    "groups": ("f1", 1, 40, 15),
    "held-out groups": ("f1", 1, 12, 60),
}


def resampler(experiment, answers):
    return resampler_of(experiment, answers, units_of(experiment))


def simulate(random, design, times=1):
    """Labels, and two equally good models' answers. Each group has its own difficulty for each model."""
    metric, labels, units, size = DESIGNS.get(design, design)
    groups = np.repeat(np.arange(units * times), size)
    truth = (random.random((len(groups), labels)) < np.linspace(0.4, 0.15, labels)).astype(np.int16)
    errors = random.uniform(0.02, 0.35, (2, units * times))[:, groups, None]
    answers = list(np.where(random.random((2, *truth.shape)) < errors, 1 - truth, truth))
    partitions = [f"fold-{group + 1}" for group in groups] if design == "held-out groups" else "main"
    return scored_only(truth, metric, groups if size > 1 else None, partitions), answers


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_the_true_value_92_to_98_times_in_100(design, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 1000)
    random = np.random.default_rng(42)
    population, answers = simulate(random, design, times=300)
    true, covered = resampler(population, answers).scores().mean(), 0
    for _ in range(TRIALS):
        experiment, answers = simulate(random, design)
        low, high = resampler(experiment, answers[:1]).score_interval()[:, 0]
        covered += low <= true <= high
    print(f"coverage, {design}: {covered / TRIALS}")
    assert 0.92 <= covered / TRIALS <= 0.98


@pytest.mark.slow
@pytest.mark.parametrize("groups", [3, 6])
def test_a_few_events_still_give_an_interval_that_covers_90_times_in_100(groups, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 1000)
    random, design = np.random.default_rng(42), ("f1", 1, groups, 80)
    population, answers = simulate(random, design, times=200)
    true, trials = (
        resampler(population, answers).scores().mean(),
        (simulate(random, design) for _ in range(200)),
    )
    low, high = np.array([resampler(one, answers[:1]).score_interval()[:, 0] for one, answers in trials]).T
    print(f"coverage, {groups} groups: {(covered := np.mean((low <= true) & (true <= high)))}")
    assert covered >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_equally_good_models_are_called_different_at_most_7_times_in_100(design, monkeypatch):
    monkeypatch.setattr(intervals, "SWAPS", 400)
    random = np.random.default_rng(42)
    alarms = sum(resampler(*simulate(random, design)).p_value() < 0.05 for _ in range(TRIALS))
    print(f"false alarms, {design}: {alarms / TRIALS}")
    assert alarms / TRIALS <= 0.07


def test_a_better_model_is_found_and_the_scores_are_the_plain_ones():
    experiment, (worse, _) = simulate(np.random.default_rng(0), "weighted")
    better = np.where(np.arange(len(worse))[:, None] % 2, worse, experiment.codes)
    pair = resampler(experiment, [worse, better])
    plain = [
        score(experiment.task, experiment.codes, predicted, "weighted_f1") for predicted in (worse, better)
    ]
    assert pair.scores()[:, 0] == pytest.approx(plain)
    assert pair.p_value() < 0.001


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
