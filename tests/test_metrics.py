import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import metrics as reference

from reliefbench.evaluation.metric_files import metric_file
from reliefbench.metrics import label_metrics, ranking_metrics
from reliefbench.runs.result import Result
from reliefbench.tasks import Task
from tests.examples import scored_only, text_experiment

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@st.composite
def answers(draw, columns, classes=2):
    shape = draw(st.integers(1, 25)), draw(columns)
    truth, said = (
        draw(arrays(np.int16, shape, elements=st.integers(0, classes - 1), fill=st.nothing()))
        for _ in range(2)
    )
    return (
        truth,
        said,
        draw(arrays(float, shape, elements=st.sampled_from([0, 0.2, 0.5, 0.7, 1]), fill=st.nothing())),
    )


def counted(pairs):
    """Precision, recall, F1 and support of (actual, said) pairs, by their definitions."""
    hits = actual_yes = said_yes = 0
    for actual, said in pairs:
        hits, actual_yes, said_yes = hits + (actual and said), actual_yes + actual, said_yes + said
    precision, recall = hits / said_yes if said_yes else 0, hits / actual_yes if actual_yes else 0
    return precision, recall, 2 * precision * recall / (precision + recall) if hits else 0, actual_yes


@given(answers(st.integers(2, 4)))
def test_multilabel_metrics_follow_their_definitions_and_scikit_learn(case):
    truth, said, _ = case
    found = label_metrics(Task("multilabel", list("abcd")[: truth.shape[1]]), truth, said)
    each = [counted(zip(t, s, strict=True)) for t, s in zip(truth.T.tolist(), said.T.tolist(), strict=True)]
    micro = counted(zip(truth.ravel().tolist(), said.ravel().tolist(), strict=True))
    assert found == pytest.approx(
        {
            "micro_precision": micro[0],
            "micro_recall": micro[1],
            "micro_f1": micro[2],
            "macro_f1": sum(one[2] for one in each) / len(each),
            "weighted_f1": sum(one[2] * one[3] for one in each) / max(micro[3], 1),
            "hamming_loss": sum(t != s for t, s in zip(truth.ravel(), said.ravel(), strict=True))
            / truth.size,
            "subset_accuracy": sum(list(t) == list(s) for t, s in zip(truth, said, strict=True)) / len(truth),
        }
    )
    for average in ("micro", "macro", "weighted"):
        assert found[f"{average}_f1"] == pytest.approx(
            reference.f1_score(truth, said, average=average, zero_division=0)
        )


@given(answers(st.just(1)))
def test_binary_metrics_follow_their_definitions(case):
    truth, said, _ = case
    precision, recall, f1, _ = counted(zip(truth[:, 0].tolist(), said[:, 0].tolist(), strict=True))
    expected = {
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "accuracy": reference.accuracy_score(truth, said),
    }
    assert label_metrics(Task("binary", ["a"]), truth, said) == pytest.approx(expected)


@given(answers(st.just(1), classes=4))
def test_multiclass_metrics_are_scikit_learns_and_pass_over_unlabelled_examples(case):
    truth, said, _ = case
    task = Task("multiclass", ["a"], {"a": list("wxyz")})
    found = label_metrics(task, np.vstack([truth, [[-1]]]), np.vstack([said, [[2]]]))["a"]
    weighted = reference.precision_recall_fscore_support(truth, said, average="weighted", zero_division=0)[:3]
    macro, accuracy = reference.f1_score(truth, said, average="macro"), reference.accuracy_score(truth, said)
    assert list(found.values()) == pytest.approx([*weighted, macro, accuracy])


@given(answers(st.just(1)))
def test_areas_follow_their_definitions(case):
    truth, scores = case[0][:, 0], case[2][:, 0]
    yes, no, expected = scores[truth == 1], scores[truth == 0], {}
    if len(yes):
        expected["average_precision"] = sum(truth[scores >= cut].mean() for cut in yes) / len(yes)
    if len(yes) and len(no):
        expected["roc_auc"] = sum((a > b) + (a == b) / 2 for a in yes for b in no) / len(yes) / len(no)
    assert ranking_metrics(case[0], case[2], "f1") == pytest.approx(expected)


@given(answers(st.integers(2, 4)), st.sampled_from(["micro", "weighted"]))
def test_multilabel_areas_are_scikit_learns_without_the_labels_of_one_class(case, average):
    truth, _, scores = case
    found, mixed = ranking_metrics(truth, scores, f"{average}_f1"), truth.any(axis=0) & ~truth.all(axis=0)
    assert ("roc_auc" in found) == mixed.any()
    if mixed.any():
        assert found["roc_auc"] == pytest.approx(
            reference.roc_auc_score(truth[:, mixed], scores[:, mixed], average=average)
        )
        assert found["average_precision"] == pytest.approx(
            reference.average_precision_score(truth, scores, average=average)
        )


def test_a_metric_file_has_the_mean_and_spread_of_the_folds():
    experiment = text_experiment("binary", validation=0.1, folds=3)
    truth = experiment.codes[experiment.scored["row"]]
    said = np.where(np.random.default_rng(0).random(truth.shape) < 0.2, 1 - truth, truth)
    content = metric_file(experiment, Result(said, said.astype(float)))
    folds = [
        reference.f1_score(truth[rows], said[rows])
        for n in "123"
        for rows in [experiment.scored["partition"] == f"fold-{n}"]
    ]
    assert (content["cv"]["f1"], content["cv"]["f1_sd"]) == (
        round(np.mean(folds), 4),
        round(np.std(folds, ddof=1), 4),
    )
    assert list(content["validation"]) == ["f1"]
    assert set(content["test"]) == {
        "precision",
        "recall",
        "f1",
        "f1_low",
        "f1_high",
        "accuracy",
        "average_precision",
        "roc_auc",
    }


def test_held_out_groups_count_alike_whatever_their_size():
    truth, groups = np.ones((10, 1), np.int16), np.array([*"aaaaaaaa", *"bb"])
    experiment = scored_only(truth, "f1", groups, np.where(groups == "a", "fold-1", "fold-2"))
    test = metric_file(experiment, Result(np.array([[1]] * 8 + [[0]] * 2), np.zeros((10, 1))))["test"]
    assert (test["f1"], test["f1_low"], test["f1_high"]) == (0.5, 0, 1)
    assert "roc_auc" not in test
