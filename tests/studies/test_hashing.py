import numpy as np
import pandas as pd
import pytest

from reliefbench.studies import PARTS
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.sampling import lots
from tests.examples import study, text_table


def parts(table, labels, kind="multiclass", **protocol):
    experiment = experiment_of(table, labels, study(kind, by_hash=True, **protocol))
    return experiment.splits.set_index(["partition", "id"])["part"]


@pytest.mark.parametrize("together", [None, "text", "group"])
def test_added_and_sorted_rows_move_no_other(together):
    table, labels = text_table("multiclass", 1020)
    table["group"] = [f"place {i % 97}" for i in range(1020)]
    protocol = {"validation": 0.1, "stratify": True, "together": together, "folds": 3, "repeats": 2}
    before, after = (parts(rows, labels, **protocol) for rows in (table[:1000], table.sort_values("text")))
    assert after[before.index].equals(before)
    assert not np.array_equal(before["main"], before["repeat-1"])
    assert before["main"].value_counts(normalize=True)[list(PARTS)].tolist() == pytest.approx(
        [0.7, 0.1, 0.2], abs=0.1 if together == "group" else 0.04
    )


def test_a_group_keeps_its_fold_when_others_grow():
    table, labels = text_table("binary", 300)
    table["group"] = [f"place {i % 30 if i < 240 else i % 4}" for i in range(300)]
    settings = study("binary", kind="leave-one-group-out", folds=5, by_hash=True)
    before, after = (experiment_of(rows, labels, settings).splits for rows in (table[:240], table))
    assert len(before.merge(after)) == len(before)


@pytest.mark.parametrize("seed", range(5))
def test_every_rare_class_is_trained_on_and_tested(seed):
    table = text_table("multiclass", 120)[0].assign(need=[f"class {i // 3}" for i in range(120)])
    found = parts(table, {"need": sorted(set(table["need"]))}, validation=0.1, stratify=True, seed=seed)
    assert (pd.crosstab(table["need"], found.to_numpy())[["train", "test"]] > 0).all(axis=None)


@pytest.mark.parametrize("rare", [0, 1])
def test_so_is_a_rare_yes_or_no(rare):
    table, labels = text_table("binary", 60)
    table["water"] = pd.array([rare] * 3 + [1 - rare] * 57, "Int8")
    for seed in range(8):
        assert set(parts(table, labels, "binary", stratify=True, seed=seed)[:3]) == {"train", "test"}


def test_the_lots_are_the_same_in_every_release():
    assert lots(pd.Series(["water", "पानी"]), "42/main").round(6).tolist() == [0.437838, 0.748504]
