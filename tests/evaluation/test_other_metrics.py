"""The paired test of a metric that is not the study's main one."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics

from reliefbench.errors import ReliefbenchError
from reliefbench.evaluation.comparison import compare_models, compare_revisions
from reliefbench.evaluation.metric_files import metric_file
from reliefbench.evaluation.paired_tests import compare_results
from reliefbench.evaluation.stored_scores import by_metric, sign_of
from reliefbench.runs.result import Result
from reliefbench.tasks import Task
from tests.evaluation.test_choosing import Built, lr
from tests.evaluation.test_events import one_fold_each
from tests.evaluation.test_summary import all_test

TASKS = {
    "f1": Task("binary", ["a"]),
    "micro_f1": Task("multilabel", ["a", "b", "c"]),
    "weighted_f1": Task("multiclass", ["t", "u"], {"t": [*"abc"], "u": [*"xy"]}),
}


def truth_of(task, size, random):
    return random.integers(task.sizes, size=(size, len(task.targets))).astype(np.int16)


def result_of(task, truth, skill, random):
    is_true = task.indicators(truth)
    scores = task.as_shares(expit(3 * random.normal(skill * (is_true - 0.5), 1)))
    return Result(task.decide(scores, 0.5), scores, True)


@pytest.mark.parametrize("main", TASKS)
def test_every_metric_of_a_study_is_tested_on_the_scores_of_its_metric_file(main):
    random = np.random.default_rng(0)
    task = TASKS[main]
    truth = truth_of(task, 200, random)
    experiment = all_test(task, main, truth)
    poor, good = (result_of(task, truth, skill, random) for skill in (0, 3))
    recorded = [by_metric(metric_file(experiment, result)["test"]) for result in (poor, good)]
    for metric in [name for name in recorded[0] if not name.startswith("u.")]:
        found = compare_results(experiment, poor, good, metric)
        assert [found.first, found.second] == pytest.approx([side[metric] for side in recorded], abs=1.1e-4)
        assert found.verdict == "better", metric
        assert sign_of(metric) * found.difference > 0
        assert found.low < found.difference < found.high


def test_the_test_of_accuracy_is_mcnemars_exact_test():
    truth = (np.arange(300)[:, None] % 2).astype(np.int16)
    first = truth ^ (np.arange(300)[:, None] < 30)
    second = truth ^ np.isin(np.arange(300), range(18, 38))[:, None]
    found = compare_results(all_test(TASKS["f1"], "f1", truth), Result(first), Result(second), "accuracy")
    assert found.p_value == pytest.approx(binomtest(8, 26).pvalue, abs=0.01)


def test_accuracy_counts_an_event_that_has_no_positive():
    truth = np.tile([1, 0], 20)[:, None].astype(np.int16)
    truth[30:] = 0
    alarmed = np.vstack([truth[:35], np.ones((5, 1), np.int16)])
    found = compare_results(one_fold_each(truth, "f1"), Result(truth), Result(alarmed), "accuracy")
    assert found.second == 35 / 40


def test_the_interval_of_an_area_is_near_delongs_whatever_the_scale_of_the_scores():
    random = np.random.default_rng(1)
    task = TASKS["f1"]
    truth = truth_of(task, 1000, random)
    first, second = (result_of(task, truth, skill, random) for skill in (1, 1.2))
    margins = Result(second.codes, 50 * second.scores - 25)
    found = compare_results(all_test(task, "f1", truth), first, margins, "roc_auc")
    assert found.second == pytest.approx(metrics.roc_auc_score(truth, second.scores), abs=1e-4)

    is_true = truth[:, 0] == 1
    wins = [1.0 * (side.scores[is_true] > side.scores[~is_true].T) for side in (first, second)]
    gains = wins[1] - wins[0]
    variance = sum(gains.mean(axis=axis).var(ddof=1) / gains.shape[1 - axis] for axis in (0, 1))
    assert (found.high - found.low) / 2 == pytest.approx(1.96 * np.sqrt(variance), rel=0.3)


def test_a_metric_that_a_result_lacks_is_named():
    truth = np.array([[1], [0]] * 5, np.int16)
    with pytest.raises(ReliefbenchError, match='first result has no metric "roc_auc"'):
        compare_results(all_test(TASKS["f1"], "f1", truth), Result(truth), Result(truth), "roc_auc")


def test_revisions_are_compared_on_another_metric_even_where_no_file_records_it():
    main, branch = Built("main", lr(3, 20)), Built("branch", lr(20, 3))
    (row,) = compare_revisions(main, branch, part="validation", metric="recall")
    experiment = main.experiment("needs")
    rows = experiment.section("validation")
    recall = metrics.recall_score(experiment.codes[rows["row"]], main.result("needs", "lr").codes[rows.index])
    assert (row.metric, row.first, row.verdict) == ("recall", round(recall, 4), "better")
    with pytest.raises(ReliefbenchError, match=r'no metric "recal"\. Did you mean "recall"'):
        compare_models(main, "needs", metric="recal")
