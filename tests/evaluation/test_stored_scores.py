import numpy as np
import pytest

from reliefbench.config.runs import flat_settings
from reliefbench.errors import ReliefbenchError
from reliefbench.evaluation.stored_scores import read_metrics, read_scores, write_scores
from reliefbench.store import paths
from reliefbench.store.files import read_json, write_json
from reliefbench.tasks import Task
from tests.evaluation.test_events import answers, by_event, summary_of
from tests.evaluation.test_other_metrics import result_of, truth_of
from tests.evaluation.test_summary import all_test


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(experiment, **predictions):
    summary = summary_of(experiment, **predictions)
    write_scores("s", summary | {"audit": {"twins": {"test": {"examples": 9, "near": 1}}}})
    return summary


def test_a_metric_file_has_only_point_scores_and_nothing_is_lost():
    experiment = by_event(6)
    summary = written(experiment, good=answers(experiment, *[2] * 6), bad=answers(experiment, *[30] * 6))
    assert read_json(paths.metrics("s", "good")) == {
        "test": dict.fromkeys(["accuracy", "f1", "precision", "recall"], 0.98)
    }
    stored = read_scores("s", ["good", "bad", "unbuilt"])
    assert {model: run["metrics"] for model, run in stored["runs"].items()} == {
        model: run["metrics"] for model, run in summary["runs"].items()
    }
    assert (stored["runs"]["bad"]["against_best"]["verdict"], stored["near_duplicates"]["near"]) == (
        "worse",
        1,
    )


@pytest.mark.parametrize(("targets", "copies"), [("t", 1), ("tu", 3)])
def test_the_main_score_of_a_sole_target_appears_once(targets, copies):
    random = np.random.default_rng(0)
    task = Task("multiclass", [*targets], {target: [*"abc"] for target in targets})
    truth = truth_of(task, 50, random)
    summary = written(all_test(task, "macro_f1", truth), m=result_of(task, truth, 1, random))
    keys = flat_settings(read_json(paths.metrics("s", "m")))
    assert sum(key.endswith("macro_f1") for key in keys) == copies
    assert {"test.macro_f1", "test.t.accuracy"} <= keys.keys()
    assert read_metrics("s", "m") == summary["runs"]["m"]["metrics"]


def test_a_metric_file_that_holds_everything_reads_as_it_is_and_a_damaged_one_is_named():
    whole = {"events": {"count": 3}, "test": {"f1": 0.5, "f1_low": 0.4}}
    write_json(paths.metrics("s", "m"), whole)
    assert read_metrics("s", "m") == whole
    paths.details("s").write_text("<<<<<<< HEAD")
    with pytest.raises(ReliefbenchError, match=r"s\.details\.json is not valid JSON"):
        read_metrics("s", "m")
