import json

import numpy as np

from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import Task
from tests.evaluation.test_events import summary_of


def all_test(task, metric, truth, texts=None):
    ids = [f"m{i}" for i in range(len(truth))]
    examples = task.decode(truth).assign(id=ids, text=texts or ids)
    return Experiment(task, metric, examples, examples[["id"]].assign(partition="main", part="test"))


def test_only_the_metric_file_is_rounded():
    truth = np.ones((65, 1), np.int16)
    predicted = (np.arange(65)[:, None] < 61).astype(np.int16)
    run = summary_of(all_test(Task("binary", ["a"]), "f1", truth), m=predicted)["runs"]["m"]
    assert run["labels"][0]["recall"] == run["figures"]["test"]["recall"] == 61 / 65
    assert run["metrics"]["test"]["recall"] == 0.9385


def test_each_label_has_its_misses_and_false_alarms_and_a_cut_text_is_marked():
    truth, scores = (
        np.array([[1, 0], [0, 0], [0, 0], [1, 0]]),
        np.array([[0.1, 0], [0, 0.6], [0, 0.9], [1, 0]]),
    )
    experiment = all_test(Task("multilabel", ["water", "food"]), "micro_f1", truth, ["w" * 401, *"abc"])
    summary = summary_of(experiment, m=Result((scores > 0.5).astype(np.int16), scores, True))
    water, food = summary["runs"]["m"]["mistakes_by_label"]
    assert [(one["input"], one["cut"]) for one in water["missed"]] == [("w" * 400 + "…", True)]
    assert [(one["id"], one["cut"]) for one in food["false_alarms"]] == [("m2", False), ("m1", False)]
    assert water["false_alarms"] == food["missed"] == []
    assert summary["caveats_by_metric"] == {
        "macro_f1": "With no positive in the test set, these count as 0 in macro F1: food."
    }


def test_a_thousand_classes_make_a_small_summary():
    task, random = Task("multiclass", ["t"], {"t": [f"c{i}" for i in range(1000)]}), np.random.default_rng(0)
    truth, predicted = random.integers(1000, size=(2, 3000, 1))
    truth[:9], predicted[:9] = 1, 2
    summary = summary_of(all_test(task, "weighted_f1", truth), m=predicted)
    assert len(json.dumps(summary)) < 300_000
    assert summary["confusion_cut"] == ["t"]
    assert summary["runs"]["m"]["confusion"][0] == {
        "target": "t",
        "actual": "c1",
        "predicted": "c2",
        "count": 9,
    }
