from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import schemas
from reliefbench import ReliefbenchError
from reliefbench.config.columns import Columns
from reliefbench.config.studies import Study
from reliefbench.datasets.table import read_files
from reliefbench.evaluation.metric_files import all_scores
from reliefbench.evaluation.slices import Slices
from reliefbench.metrics.intervals import score_interval
from reliefbench.runs.result import Result
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.slices import MOST_SLICES, slices_of
from tests.examples import KINDS, text_table


def sliced(table, labels, kind, slices):
    study = Study(dataset="d", task=kind, protocol={"kind": "holdout", "test": 0.5}, slices=slices)
    experiment = experiment_of(table, labels, study)
    return experiment, slices_of(table, study, experiment)


def noisy_result(experiment):
    truth = experiment.codes[experiment.scored["row"]]
    codes = truth.copy()
    codes[::3] = np.random.default_rng(0).permutation(truth)[::3]
    return Result(codes)


def scikit_learn_score(task, truth, predicted):
    """The default main metric, where -1 is an answer that names no class."""
    if task.kind == "multilabel":
        return f1_score(truth, predicted == 1, average="micro")
    if task.kind == "binary":
        return f1_score(truth, predicted, labels=[1], average="micro")
    return f1_score(truth, predicted, labels=np.unique(truth), average="weighted")


@pytest.mark.parametrize("kind", KINDS)
def test_each_slice_has_its_size_its_interval_and_the_score_of_scikit_learn(kind):
    table, labels = text_table(kind, 400)
    table["genre"] = pd.array(["news", "direct", "direct", None] * 100, "str")
    edge = int(table["text"].str.len().median())
    experiment, slices = sliced(table, labels, kind, ["Genre", {"length": [edge]}])
    schemas.slices_schema(experiment.examples, list(slices)).validate(slices)
    result = replace(noisy_result(experiment), may_be_unanswered=True)
    result.codes[::10] = -1
    scores = all_scores(experiment, result, slices=Slices(experiment, slices))
    assert scores == all_scores(experiment, result) | {"slices": scores["slices"]}

    test = table.iloc[experiment.scored["row"]]
    truth = experiment.codes[experiment.scored["row"]]
    members = {
        ("genre", "news"): test["genre"] == "news",
        ("genre", "direct"): test["genre"] == "direct",
        ("genre", "(empty)"): test["genre"].isna(),
        ("length", f"0 to {edge - 1}"): test["text"].str.len() < edge,
        ("length", f"{edge} or more"): test["text"].str.len() >= edge,
    }
    assert {(column, name) for column, names in scores["slices"].items() for name in names} == set(members)
    metric = experiment.metric
    for (column, name), is_member in members.items():
        found = scores["slices"][column][name]
        codes = truth[is_member], result.codes[is_member]
        assert found["examples"] == is_member.sum()
        assert found[metric] == pytest.approx(scikit_learn_score(experiment.task, *codes))
        assert found["unanswered_rate"] == (codes[1][:, 0] == -1).mean()
        interval = score_interval(experiment.task, *codes, metric)
        assert (found[f"{metric}_low"], found[f"{metric}_high"]) == pytest.approx(interval, abs=0.02)


def test_a_slice_with_no_positive_has_no_score_and_one_example_could_score_anything():
    table, labels = text_table("binary", 200)
    experiment, _ = sliced(table, labels, "binary", [])
    test = experiment.rows("main", "test")
    table["kind"] = np.where(table["water"] == 1, "wet", "dry")
    table.loc[[*experiment.rows("main", "train")[:5], test[table["water"][test] == 1][0]], "kind"] = "rare"
    experiment, slices = sliced(table, labels, "binary", ["kind"])
    scores = Slices(experiment, slices).section(Result(experiment.codes[test]))["kind"]
    assert scores["dry"] == {"examples": (table["kind"][test] == "dry").sum(), "positives": 0}
    assert scores["rare"] == {"examples": 1, "positives": 1, "f1": 1, "f1_low": 0, "f1_high": 1}


def test_length_alone_cuts_the_test_set_into_quarters():
    table, labels = text_table("binary", 400)
    table["text"] = ["x" * (1 + row) for row in range(400)]
    experiment, slices = sliced(table, labels, "binary", ["length"])
    assert slices["length"][experiment.rows("main", "test")].value_counts().tolist() == [50] * 4


def test_no_slice_is_named_after_a_message_and_many_values_are_joined():
    table, labels = text_table("binary", 2000)
    table.loc[:49, "text"] = "Marie is trapped at number 12"
    table["original"] = "Kreyòl: " + table["text"].str[-45:]
    table.loc[table["original"].duplicated() & (table.index >= 50), "original"] = ""
    table["reply_to"] = table["text"][0]
    table["town"] = [f"town {row % 400}" for row in range(2000)]
    _, slices = sliced(table, labels, "binary", ["original", "reply_to", "town"])
    assert set(slices["original"]) | set(slices["reply_to"]) <= {"(other)", "(empty)"}
    assert slices["town"].nunique() == MOST_SLICES + 1


@pytest.mark.parametrize(
    ("slices", "message"),
    [
        (["text"], "differs in every example"),
        (["language"], r"first keep it with `slices: \[language\]` under datasets.d.columns"),
        (["length", {"length": [5]}], "listed twice"),
    ],
)
def test_a_column_that_cannot_be_sliced_by_is_refused(slices, message):
    with pytest.raises(ReliefbenchError, match=message):
        sliced(*text_table("binary", 20), "binary", slices)


def test_keeping_a_column_changes_no_example_and_gives_it_no_role(tmp_path):
    rows = [f"message {n % 20},{n % 3 == 0},{'ba'[n // 20]}" for n in range(40)]
    (tmp_path / "a.csv").write_text("\n".join(["text,water,Group", *rows]))
    experiments = []
    for kept in (None, ["group"]):
        columns = Columns(text="text", labels=["water"], repeats="keep", slices=kept)
        prepared, _ = read_files([tmp_path / "a.csv"], columns)
        schemas.prepared_schema(prepared).validate(prepared.table)
        experiment, slices = sliced(prepared.table, prepared.labels, "binary", kept or [])
        experiments.append(experiment)
    assert experiments[0].examples.equals(experiments[1].examples)
    assert experiments[0].splits.equals(experiments[1].splits)
    assert slices["group"].tolist() == ["b"] * 20 + ["a"] * 20
