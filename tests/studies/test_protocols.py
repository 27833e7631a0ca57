import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import ShuffleSplit

from reliefbench.config.studies import Study
from reliefbench.datasets.prepared import Prepared
from reliefbench.datasets.transfer import join
from reliefbench.store.validation import validate
from reliefbench.studies import PARTS
from reliefbench.studies.audit import audit
from reliefbench.studies.protocols import NO_GROUP, experiment_of
from reliefbench.studies.row_selection import StudyError
from schemas.studies import splits_schema
from tests.examples import study, text_experiment, text_table


@settings(max_examples=30)
@given(
    st.integers(40, 120),
    st.fixed_dictionaries(
        {
            "seed": st.integers(0, 1000),
            "test": st.sampled_from([0.2, 0.33, 0.4]),
            "validation": st.sampled_from([0.0, 0.1]),
            "folds": st.sampled_from([0, 2, 5]),
            "repeats": st.integers(1, 3),
            "stratify": st.booleans(),
            "together": st.sampled_from([None, "text"]),
        }
    ),
)
def test_a_holdout_keeps_its_invariants(count, protocol):
    table, labels = text_table("binary", count)
    table["text"] = table["text"].to_numpy()[np.arange(count) // 2]
    experiment = experiment_of(table, labels, study("binary", **protocol))
    assert len(experiment.partitions) == protocol["repeats"] + protocol["folds"]
    train, held = set(experiment.rows("main", "train")), []
    for partition in experiment.partitions:
        parts = [experiment.rows(partition, part) for part in PARTS]
        assert sorted(np.concatenate(parts)) == sorted(train if "fold" in partition else range(count))
        if "fold" in partition:
            held += list(parts[2])
        else:
            assert 0 <= len(parts[2]) - protocol["test"] * count + 1e-9 < 4
        if protocol["together"]:
            assert sum(len(set(experiment.inputs[rows])) for rows in parts) == len(
                set(experiment.inputs[np.concatenate(parts)])
            )
    assert sorted(held) == (sorted(train) if protocol["folds"] else [])
    validate(
        experiment.splits,
        splits_schema(experiment.examples, thinned=False, grouped=bool(protocol["together"])),
        Path(),
    )
    assert experiment.splits.equals(experiment_of(table, labels, study("binary", **protocol)).splits)


def test_the_holdouts_are_those_of_shuffle_split():
    experiment = text_experiment("binary", 101, test=0.33, repeats=5)
    for name, (_, test) in zip(
        experiment.partitions, ShuffleSplit(5, test_size=0.33, random_state=42).split(range(101)), strict=True
    ):
        assert list(experiment.rows(name, "test")) == sorted(test)


def test_stratifying_keeps_each_class_in_proportion():
    experiment = text_experiment("multiclass", test=0.25, stratify=True)
    whole, test = (
        np.bincount(codes[:, 0])
        for codes in (experiment.codes, experiment.codes[experiment.rows("main", "test")])
    )
    assert list(test) == list(np.ceil(whole / 4))


def test_balance_thins_only_the_training_negatives():
    plain, thinned = text_experiment("binary"), text_experiment("binary", balance={"ratio": 2.0})
    positives = plain.codes[plain.rows("main", "train")].sum()
    assert list(np.bincount(thinned.codes[thinned.rows("main", "train"), 0])) == [
        int(positives / 2),
        positives,
    ]
    assert list(thinned.rows("main", "test")) == list(plain.rows("main", "test"))


@pytest.mark.parametrize("thinned", [["train"], ["train", "test"]])
def test_balance_treats_a_folds_parts_as_it_does_mains(thinned):
    plain = text_experiment("binary", folds=3)
    balanced = text_experiment("binary", folds=3, balance={"ratio": 2.0, "parts": thinned})
    splits_schema(balanced.examples, thinned=True, grouped=False).validate(balanced.splits)
    for fold in balanced.partitions[1:]:
        for part in ("train", "test"):
            negatives, positives = np.bincount(plain.codes[plain.rows(fold, part), 0])
            expected = [positives // 2 if part in thinned else negatives, positives]
            assert list(np.bincount(balanced.codes[balanced.rows(fold, part), 0])) == expected


@pytest.mark.parametrize("folds", [0, 3])
def test_each_group_is_held_out_once_and_those_with_none_form_one(folds):
    table, labels = text_table("binary", 60)
    table["group"] = pd.array([None, "a", "b", "c", "d"] * 12, "str")
    experiment = experiment_of(table, labels, study("binary", kind="leave-one-group-out", folds=folds))
    held = [set(experiment.groups[experiment.rows(name, "test")]) for name in experiment.partitions[1:]]
    assert len(held) == (folds or 5)
    assert sorted(group for groups in held for group in groups) == [NO_GROUP, *"abcd"]
    assert len(experiment.rows("main", "train")) == 60
    assert set(experiment.scored["section"]) == {"test"}


@pytest.mark.parametrize(
    ("cut", "first_test_day"), [({"test": 0.2}, 17), ({"test_from": datetime.date(2025, 1, 11)}, 11)]
)
def test_a_split_by_date_never_trains_on_the_future(cut, first_test_day):
    table, labels = text_table("binary", 60)
    days = np.random.default_rng(0).permutation(60) // 3 + 1
    table["date"] = pd.to_datetime([f"2025-01-{day:02}" for day in days])
    experiment = experiment_of(table, labels, study("binary", kind="date", validation=0.1, **cut))
    train, validation, test = (days[experiment.rows("main", part)] for part in PARTS)
    assert train.max() < validation.min() <= validation.max() < test.min() == first_test_day


def test_a_datasets_own_split_stands_and_its_divided_groups_are_counted():
    table, labels = text_table("binary", 6)
    table = table.assign(group=list("aabbcc"), split=["train"] * 3 + ["test"] * 3)
    experiment = experiment_of(table, labels, study("binary", kind="official", together="group"))
    assert list(experiment.rows("main", "test")) == [3, 4, 5]
    assert experiment.counts == {"kept in the dataset's own set: its group is in another too": 2}


def test_a_transfer_trains_on_one_dataset_and_tests_on_the_other():
    joined = join(Prepared(*text_table("multilabel", 30)), Prepared(*text_table("binary", 20, seed=1)))
    experiment = experiment_of(joined.table, joined.labels, study("binary", kind="official"))
    assert experiment.task.targets == ["water"]
    assert list(experiment.inputs[experiment.rows("main", "test")]) == list(
        text_table("binary", 20, seed=1)[0]["text"]
    )


def test_a_transfer_matches_labels_in_any_letter_case():
    table, labels = text_table("multiclass", 20)
    published = Prepared(table.rename(columns={"need": "Need"}), {"Need": labels["need"]})
    assert list(join(published, Prepared(table, labels)).table["Need"]) == list(table["need"]) * 2


def test_a_transfer_keeps_the_events_that_its_datasets_have():
    table, labels = text_table("binary", 20, seed=1)
    joined = join(Prepared(*text_table("binary", 30)), Prepared(table.assign(group=["a", "b"] * 10), labels))
    experiment = experiment_of(joined.table, joined.labels, study("binary", kind="official"))
    assert set(experiment.events[experiment.rows("main", "test")]) == {"a", "b"}
    assert experiment.holds_out_events


def test_rows_are_left_out_in_the_papers_order_and_counted():
    table = pd.DataFrame(
        {"id": list("123456"), "text": list("aabcde"), "related": pd.array([2, 1, 1, 0, 1, 0], "Int8")}
    )
    table["genre"] = ["news"] * 5 + ["social"]
    settings = {"dataset": "d", "task": "binary", "protocol": {"kind": "holdout"}, "deduplicate": True}
    experiment = experiment_of(
        table, {"related": None}, Study(**settings, drop={"related": [2], "genre": ["social"]})
    )
    assert list(experiment.examples["id"]) == ["3", "4", "5"]
    assert list(experiment.counts.values()) == [1, 1, 1]
    with pytest.raises(StudyError, match=r"drop\.genre: no row has the value 'socail'"):
        experiment_of(table, {"related": None}, Study(**settings, drop={"genre": ["socail"]}))


def test_the_audit_finds_twins_conflicts_and_missing_labels():
    texts = [
        "Need water",
        "see http://a.example/1",
        "other",
        "Need water",
        "need  WATER",
        "See http://b.example/2",
        "new",
    ]
    table = pd.DataFrame({"id": list("1234567"), "text": texts, "split": ["train"] * 3 + ["test"] * 4})
    table = table.assign(water=pd.array([1, 0, 0, 0, 1, 0, 0], "Int8"), offer=pd.array([0] * 6 + [1], "Int8"))
    twins, findings = audit(
        experiment_of(table, {"water": None, "offer": None}, study("multilabel", kind="official"))
    )
    assert list(twins["twin"]) == ["exact", "near", "near", "none"]
    assert findings["twins"] == {"test": {"examples": 4, "exact": 1, "near": 3, "conflicting": 1}}
    assert findings["repeats"] == {"examples": 7, "distinct": 6, "conflicting": 1}
    assert findings["no_positive"] == [{"partition": "main", "part": "train", "labels": ["offer"]}]
