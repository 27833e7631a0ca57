"""Scores where examples come in events: what is averaged, what is resampled, and what is predicted of it."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from reliefbench.evaluation.comparison import compare_revisions
from reliefbench.evaluation.metric_files import metric_file
from reliefbench.evaluation.paired_tests import compare_results
from reliefbench.evaluation.revisions import Revision
from reliefbench.evaluation.summary import StoredRun, summarise_study
from reliefbench.report.comparison import Sides, pairs_table
from reliefbench.report.score_tables import NARROW_VERDICTS
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tasks import Task
from tests.examples import scored_only


def by_event(events, size=100, trained_on=("past",)):
    """A fixed split whose test part has these events, and whose protocol keeps no groups."""
    names = np.repeat([*(f"e{i}" for i in range(events)), *trained_on], size)
    ids = [f"m{i:05}" for i in range(len(names))]
    examples = pd.DataFrame({"id": ids, "text": ids, "source_group": names})
    examples["urgent"] = np.arange(len(names)) % 2
    parts = np.where(examples.index < events * size, "test", "train")
    splits = examples[["id"]].assign(partition="main", part=parts)
    return Experiment(Task("binary", ["urgent"]), "f1", examples, splits)


def answers(experiment, *errors, size=100):
    """Predictions with so many errors in each event."""
    truth = experiment.codes[experiment.scored["row"]]
    return truth ^ (np.arange(len(truth)) % size < np.repeat(errors, size))[:, None]


def summary_of(experiment, **predictions):
    duplicates = pd.DataFrame({"twin": ["none"] * len(experiment.scored)})
    results = {name: run if isinstance(run, Result) else Result(run) for name, run in predictions.items()}
    runs = {name: StoredRun(name, partial(results.get, name)) for name in results}
    return json.loads(json.dumps(summarise_study(experiment, runs, duplicates), allow_nan=False))


def judged(experiment, first, second):
    return compare_results(experiment, Result(first), Result(second))


class Held(Revision):
    """A revision of one run, in memory."""

    def __init__(self, experiment, predicted, metrics=None):
        super().__init__()
        self.metrics, self._recorded = {("s", "m"): metrics or metric_file(experiment, Result(predicted))}, {}
        self._experiments["s"], self._results["s", "m"] = experiment, Result(predicted)


def one_fold_each(truth, metric):
    groups = np.repeat([*"abcd"], len(truth) // 4)
    experiment = scored_only(truth, metric, groups, [f"fold-{ord(group) - 96}" for group in groups])
    return replace(experiment, examples=experiment.examples.assign(text="x"))


def quiet_event():
    truth = np.tile([1, 0], 20)[:, None].astype(np.int16)
    truth[30:] = 0
    return one_fold_each(truth, "f1"), truth


def test_an_event_with_no_positive_leaves_the_mean_and_stays_in_the_pooled_figure():
    experiment, truth = quiet_event()
    assert metric_file(experiment, Result(truth))["test"]["f1"] == 1
    alarmed = np.vstack([truth[:35], np.ones((5, 1), np.int16)])
    summary = summary_of(experiment, m=alarmed)
    run, test = summary["runs"]["m"], summary["runs"]["m"]["metrics"]["test"]
    assert (test["f1"], test["recall"], test["parts_left_out"], test["resampled_events"]) == (1, 1, 1, 3)
    assert (test["f1_pooled"], test["accuracy"]) == (round(30 / 35, 4), 35 / 40)
    assert [row["score"] for row in run["held_out"]] == [1, 1, 1, None]
    assert run["without_twins"] == 1
    assert "left out of the mean: d." in summary["caveats"][0]


def test_a_label_that_an_event_lacks_does_not_count_against_the_model():
    truth = np.zeros((40, 2), np.int16)
    truth[::2, 0], truth[:5, 1] = 1, 1
    content = metric_file(one_fold_each(truth, "macro_f1"), Result(truth))
    assert content["test"]["macro_f1"] == content["test"]["macro_f1_low"] == 1
    assert content["events"]["macro_f1_worst"] == 1


def test_a_metric_file_scores_each_event_and_names_the_worst():
    experiment = by_event(3, trained_on=["e0", "e1", "e2"])
    content = metric_file(experiment, Result(answers(experiment, 10, 40, 20)))
    assert content["events"] == {
        "count": 3,
        "left_out": 0,
        "f1": {"e0": 0.9, "e1": 0.6, "e2": 0.8},
        "f1_mean": 0.7667,
        "f1_worst": 0.6,
        "worst": {"e1": 0.6},
    }
    assert content["test"]["resampled_examples"] == 300  # the events are in training too


def test_many_events_are_listed_in_the_summary_alone():
    experiment = by_event(31, size=4)
    run = summary_of(experiment, m=answers(experiment, *[0] * 30, 2, size=4))["runs"]["m"]
    assert "f1" not in run["metrics"]["events"]
    assert (run["metrics"]["events"]["worst"], len(run["events"])) == ({"e30": 0.5}, 31)


@pytest.mark.parametrize("trained_on", [["past"], ["past", "e0"]])
def test_new_events_are_resampled_whole_under_a_fixed_split(trained_on):
    experiment = by_event(6, trained_on=trained_on)
    uneven, even = answers(experiment, 60, 0, 0, 0, 0, 0), answers(experiment, *[2] * 6)
    test = metric_file(experiment, Result(uneven))["test"]
    assert (test["resampled_events"], "too_few_groups" in test) == (6, False)
    assert test["f1_low"] < 0.75  # by example it would be 0.87
    assert judged(experiment, uneven, even).verdict == "within noise"
    steady = judged(experiment, answers(experiment, *[20] * 6), even)
    assert (steady.p_value, steady.verdict) == (pytest.approx(2 / 64, abs=0.005), "better")


def test_with_too_few_events_a_verdict_holds_for_those_alone():
    experiment = by_event(3)
    good, bad = answers(experiment, 4, 6, 2), answers(experiment, 30, 40, 20)
    (row,) = compare_revisions(Held(experiment, good), Held(experiment, bad))
    assert (row.verdict, row.regressed, row.resampled) == ("worse on these events", True, "events")
    assert row.p_value == pytest.approx(2 / 8, abs=0.02)
    notes = pairs_table([row], Sides(["a", "b"])).notes
    assert "3 events are held out, which is too few to resample" in notes[0]
    assert NARROW_VERDICTS in notes
    assert metric_file(experiment, Result(good))["test"]["too_few_groups"] == 1


def test_one_event_is_resampled_by_example_and_marked():
    experiment = by_event(1)
    summary = summary_of(experiment, good=answers(experiment, 4), bad=answers(experiment, 30))
    test = summary["runs"]["good"]["metrics"]["test"]
    assert (test["resampled_examples"], test["too_few_groups"]) == (100, 1)
    assert "hold for it alone" in summary["resampling"]["note"]
    assert summary["runs"]["bad"]["against_best"]["verdict"] == "worse on this event"


def test_six_events_and_many_models_do_not_make_a_hopeless_one_a_close_rival():
    experiment = by_event(6)
    errors = {"best": [4] * 6, "close": [2, 8, 2, 8, 2, 8], "hopeless": [50] * 6, "twin": [4] * 6}
    summary = summary_of(experiment, **{name: answers(experiment, *each) for name, each in errors.items()})
    verdicts = {name: (run["against_best"] or {}).get("verdict") for name, run in summary["runs"].items()}
    assert verdicts == {
        "best": None,
        "close": "too few events to tell",
        "hopeless": "worse on these events",
        "twin": "same predictions",
    }
    assert summary["runs"]["hopeless"]["against_best"]["narrow"]


def test_a_fall_with_too_few_events_to_tell_is_a_regression_and_a_rise_is_none():
    experiment = by_event(3)
    sides = (
        Held(experiment, answers(experiment, 10, 12, 10)),
        Held(experiment, answers(experiment, 12, 8, 14)),
    )
    (fall,) = compare_revisions(*sides)
    (rise,) = compare_revisions(*sides[::-1])
    assert (fall.verdict, fall.regressed, rise.regressed) == ("too few events to tell", True, False)


def test_a_revision_with_no_events_pairs_with_one_that_has_them():
    now = by_event(6)
    then = replace(now, examples=now.examples.drop(columns="source_group"))
    sides = Held(then, answers(now, 60, 0, 0, 0, 0, 0)), Held(now, answers(now, *[2] * 6))
    (row,) = compare_revisions(*sides)
    assert (row.resampled, row.verdict) == ("events", "within noise")


def test_a_figure_that_counted_an_event_as_0_is_no_gain_and_a_stale_one_is_refused():
    experiment, truth = quiet_event()
    now = Held(experiment, truth)
    (row,) = compare_revisions(Held(experiment, truth, {"test": {"f1": 0.75, "accuracy": 1}}), now)
    assert (row.first, row.second, row.verdict) == (1, 1, "unchanged")
    (row,) = compare_revisions(Held(experiment, truth, {"test": {"f1": 0.6, "accuracy": 0.9}}), now)
    assert "predictions do not give its metric file" in row.reason


def test_a_revision_that_still_lists_a_dropped_class_pairs():
    def revision(classes, predicted):
        task, examples = Task("multiclass", ["need"], {"need": classes}), by_event(1).examples
        examples = examples.drop(columns="source_group").assign(need=["food", "water"] * 100)
        splits = examples[["id"]].assign(partition="main", part="test")
        return Held(
            Experiment(task, "weighted_f1", examples, splits), task.encode(pd.DataFrame({"need": predicted}))
        )

    predicted = ["food", "water", "water", "water"] * 50
    (row,) = compare_revisions(
        revision(["food", "other", "water"], predicted), revision(["food", "water"], predicted)
    )
    assert row.verdict == "unchanged"


def test_no_event_is_named_the_worst_among_ties():
    experiment = by_event(3)
    run = summary_of(experiment, m=answers(experiment, 40, 10, 40))["runs"]["m"]
    events = run["metrics"]["events"]
    assert "worst" not in events
    assert (events["tied_for_worst"], events["f1_worst"]) == (2, 0.6)


def test_a_test_that_could_not_be_significant_does_not_say_within_noise():
    experiment = by_event(3)
    close = judged(experiment, answers(experiment, 10, 12, 10), answers(experiment, 12, 10, 12))
    assert close.verdict == "too few events to tell"

    truth = (np.arange(100)[:, None] < 4).astype(np.int16)
    assert judged(scored_only(truth, "f1"), truth, 0 * truth).verdict == "too few differences to tell"


def test_copies_of_a_text_are_resampled_together():
    """Forty texts, each ten times, are no more evidence than the forty."""
    truth = (np.arange(40)[:, None] % 2).astype(np.int16)
    predicted = truth ^ (np.arange(40)[:, None] < 12)

    def scored(copies):
        experiment = scored_only(truth.repeat(copies, axis=0), "f1")
        texts = [f"RT @user{copy}: report {text}" for text in range(40) for copy in range(copies)]
        experiment = replace(experiment, examples=experiment.examples.assign(text=texts))
        good, bad = (codes.repeat(copies, axis=0) for codes in (predicted, np.roll(predicted, 4)[::-1] ^ 1))
        return metric_file(experiment, Result(good))["test"], judged(experiment, good, bad).p_value

    (once, p_once), (tenfold, p_tenfold) = scored(1), scored(10)
    assert tenfold["resampled_texts"] == 40
    assert [tenfold["f1_low"], tenfold["f1_high"]] == pytest.approx(
        [once["f1_low"], once["f1_high"]], abs=0.02
    )
    assert p_tenfold == pytest.approx(p_once, abs=0.02)
