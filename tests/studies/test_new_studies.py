"""The splits that `add` chooses: near-duplicates together, and cross-validation for a small table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import schemas
from reliefbench.config.studies import Study
from reliefbench.datasets.prepared import Prepared
from reliefbench.evaluation.metric_files import metric_file
from reliefbench.models.classical.majority import Majority
from reliefbench.models.classical.tuned import Tuned
from reliefbench.runs.partition_fits import run_model
from reliefbench.studies import MAIN
from reliefbench.studies.audit import audit
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.study_files import read_experiment, write_experiment
from reliefbench.workspace.new_study.study import Wishes, study_entry
from tests.examples import study

LABELS = {"water": None}


def messages(count, seed=0):
    """Unlike texts, of which every third mentions water."""
    random = np.random.default_rng(seed)
    words = random.choice(list("abcdefghijklmnop"), (count, 12, 6))
    texts = [" ".join(map("".join, row)) + ("" if i % 3 else " water") for i, row in enumerate(words)]
    return table_of(texts)


def table_of(texts):
    water = pd.array([int("water" in text) for text in texts], "Int8")
    return pd.DataFrame({"id": [f"m{i}" for i in range(len(texts))], "text": texts, "water": water})


def added(table, protocol=None):
    entry = study_entry(Prepared(table, LABELS), Wishes(protocol), has_ids=True)
    return experiment_of(table, LABELS, Study(dataset="d", **entry))


def set_of_each_id(experiment):
    return experiment.splits[experiment.splits["partition"] == MAIN].set_index("id")["part"]


@pytest.mark.parametrize("protocol", ["holdout", "cross-validation"])
def test_no_retweet_crosses_into_the_test_set_and_the_audit_sees_those_that_do(protocol):
    texts = messages(100)["text"].tolist()
    table = table_of([*texts, *(f"RT @ana: {text[:-3]}... #flood" for text in texts)])
    assert audit(added(table, protocol))[1]["twins"]["test"]["near"] == 0

    careless = experiment_of(table, LABELS, study("binary", together="text"))
    originals = {part: careless.rows(MAIN, part) % 100 for part in ("train", "test")}
    leaks = audit(careless)[1]["twins"]["test"]
    assert leaks["near"] == np.isin(originals["test"], originals["train"]).sum() > 20
    assert leaks["exact"] == 0


def test_new_rows_and_retweets_move_no_other_row():
    texts = messages(300)["text"].tolist()
    before = set_of_each_id(added(table_of(texts), "holdout"))
    more = table_of([*texts, *messages(50, seed=1)["text"], *(f"RT @bo: {text}" for text in texts[:50])])
    after = set_of_each_id(added(more.iloc[::-1], "holdout"))
    assert after[before.index].equals(before)


@pytest.mark.parametrize("seed", range(6))
def test_a_message_with_hundreds_of_copies_is_not_the_test_set(seed):
    texts = messages(100, seed)["text"].tolist()
    experiment = added(table_of([*texts, *[texts[0]] * 300]), "holdout")
    assert len(experiment.rows(MAIN, "train")) > 350


def test_texts_from_one_template_can_still_be_split():
    template = "Report from the northern district office of the regional relief committee, number {}: {}"
    experiment = added(table_of([template.format(i, "rice" if i % 2 else "water") for i in range(60)]))
    assert len(experiment.partitions) == 6


@pytest.mark.slow
def test_a_small_table_is_cross_validated_and_its_model_learns_from_every_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_experiment("s", added(messages(100)), {}, schemas, thinned=False, grouped=True)
    experiment = read_experiment("s", schemas)
    assert len(experiment.rows(MAIN, "train")) == 100
    assert sorted(experiment.section("test")["row"]) == list(range(100))

    model, result = run_model(lambda _: Tuned(), experiment, experiment.inputs)
    assert "folds" in model.notes_[-1]
    result.codes[:9] = 1 - result.codes[:9]  # errors in one fold, so that a mean over folds would differ
    scores = metric_file(experiment, result)
    pooled = f1_score(experiment.codes[experiment.scored["row"]], result.codes)
    assert list(scores) == ["test"]
    assert scores["test"]["f1_low"] < scores["test"]["f1"] == round(pooled, 4) < scores["test"]["f1_high"]


def test_the_folds_differing_priors_do_not_pass_for_a_ranking():
    experiment = added(messages(100))
    scores = metric_file(experiment, run_model(lambda _: Majority(), experiment, experiment.inputs)[1])
    assert (scores["test"]["roc_auc"], scores["test"]["f1_high"]) == (0.5, 0)


def test_a_large_table_keeps_a_test_set():
    assert added(messages(1000)).has_fixed_test_set


@pytest.mark.parametrize("seed", range(10))
def test_a_class_of_two_rows_is_trained_on_in_every_fold(seed):
    table = messages(30, seed).assign(water=pd.array([1, 1] + [0] * 28, "Int8"))
    experiment = added(table)
    assert all(experiment.codes[experiment.rows(name, "train")].any() for name in experiment.partitions)
