import numpy as np
import pandas as pd
import pytest

from reliefbench.studies import PARTS
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.row_selection import StudyError
from schemas.studies import splits_schema
from tests.examples import study, text_table

EVENTS = list("jihgfedcba")  # in the order of time


@pytest.fixture
def table():
    """Ten events of 12 messages, a message a day, in shuffled rows."""
    table = text_table("binary", 120)[0]
    days = np.random.default_rng(0).permutation(120)
    return table.assign(
        id=[str(990 + day) for day in days],
        date=pd.Timestamp("2025-01-01") + pd.to_timedelta(days, "D"),
        group=[EVENTS[day // 12] for day in days],
    )


def split(table, **protocol):
    settings = study("binary", **protocol)
    experiment = experiment_of(table, {"water": None}, settings)
    splits_schema(experiment.examples, **settings.protocol.promises).validate(experiment.splits)
    return experiment


def events_of(experiment, partition="main"):
    return ["".join(sorted(set(experiment.events[experiment.rows(partition, part)]))) for part in PARTS]


@pytest.mark.parametrize("order", ["date", "id"])
@pytest.mark.parametrize(
    "sizes", [{"test": 0.25, "validation": 0.25}, {"test_groups": 3, "validation_groups": 2}]
)
def test_later_groups_trains_on_the_earlier_events(table, order, sizes):
    experiment = split(table, kind="later-groups", order=order, **sizes)
    assert events_of(experiment) == ["fghij", "de", "abc"]
    assert experiment.holds_out_events


def test_ids_too_long_for_a_float_keep_their_order(table):
    table["id"] = [f"'{10**18 + int(one)}'" for one in table["id"]]
    assert events_of(split(table, kind="later-groups", order="id")) == ["cdefghij", "", "ab"]


def test_ids_that_tell_no_time_are_refused(table):
    with pytest.raises(StudyError, match='"h3fa9c1" is no number'):
        split(table.assign(id=["h3fa9c1", *table["id"][1:]]), kind="later-groups", order="id")
    restarting = table.groupby("group").cumcount().astype("str")
    with pytest.raises(StudyError, match="begin with the same id"):
        split(table.assign(source_id=restarting), kind="later-groups", order="id")


def test_some_event_must_be_left_to_train_on(table):
    with pytest.raises(StudyError, match="none is left to train"):
        split(table, kind="later-groups", test_groups=6, validation_groups=4)


@pytest.mark.parametrize(
    "protocol", [{"kind": "date"}, {"kind": "date", "together": "group"}, {"kind": "later-groups"}]
)
def test_folds_never_train_on_the_future(table, protocol):
    experiment = split(table, folds=3, **protocol)
    assert experiment.partitions == ["main", "fold-1", "fold-2", "fold-3"]
    for number, partition in enumerate(experiment.partitions[1:], 1):
        train, test = (table["date"].iloc[experiment.rows(partition, part)] for part in ("train", "test"))
        assert (len(train), len(test)) == (24 * number, 24)
        assert train.max() < test.min()
    with pytest.raises(StudyError, match="need 98 dates or groups"):
        split(table, folds=97, **protocol)


def test_a_split_by_date_keeps_an_event_whole_and_counts_its_stragglers(table):
    table.loc[table["id"] == "995", "date"] = pd.Timestamp("2026-01-01")
    experiment = split(table, kind="date", together="group", test=0.25, validation=0.05)
    assert events_of(experiment) == ["efghij", "d", "abc"]
    assert experiment.counts == {"kept in training with its group: dated after the test set begins": 1}


def test_a_split_by_date_keeps_a_texts_repeats_with_its_first(table):
    first, last = table["date"].idxmin(), table["date"].idxmax()
    table.loc[last, "text"] = table["text"][first]
    assert last in split(table, kind="date", together="text").rows("main", "train")
