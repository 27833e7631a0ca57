from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import schemas
from reliefbench import ReliefbenchError
from reliefbench.runs.result import Result
from reliefbench.runs.run_files import read_result, write_result
from reliefbench.store import paths
from reliefbench.store.tables import read_parquet, write_parquet
from reliefbench.studies.study_files import read_experiment, write_experiment
from tests.examples import text_experiment

EXAMPLES, SPLITS = paths.examples("s"), paths.splits("s")
PREDICTIONS, SCORES = paths.predictions("s", "m"), paths.scores("s", "m")


@pytest.fixture
def result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment = text_experiment("multilabel", 40, folds=2, together="text")
    write_experiment("s", experiment, {}, schemas, thinned=False, grouped=True)
    codes = experiment.codes[experiment.scored["row"]]
    write_result("s", "m", experiment, written := Result(codes, codes / 2, True), schemas)
    return written


def change(path, edit):
    table, about = read_parquet(path)
    write_parquet(path, edit(table), about)


def cell(row, column, value):
    def edit(table):
        table.loc[row, column] = value
        return table

    return edit


def first_test_row_of_a_fold(splits):
    return splits.index[(splits["partition"] == "fold-1") & (splits["part"] == "test")][0]


@pytest.mark.parametrize(
    ("path", "edit", "case"),
    [
        (EXAMPLES, cell(4, "id", "m0"), 'row 5, column "id": found "m0", expected no repeat'),
        (EXAMPLES, cell(2, "food", 7), 'row 3, column "food": found "7", expected 0 or 1'),
        (EXAMPLES, cell(2, "text", None), 'row 3, column "text": found "nan", expected a value'),
        (EXAMPLES, lambda table: table.drop(columns="food"), "'food' not in dataframe"),
        (
            SPLITS,
            cell(0, "part", "dev"),
            'row 1, column "part": found "dev", expected train or validation or test',
        ),
        (SPLITS, cell(0, "id", "m1"), 'row 2, column "id": "m1" is in its partition twice'),
        (SPLITS, lambda table: table[1:], 'no row, column "id": "m0" is in no set'),
        (
            SPLITS,
            lambda table: cell(first_test_row_of_a_fold(table), "part", "train")(table),
            "folds cover main's training set once",
        ),
        (PREDICTIONS, lambda table: table[1:], "is scored, and is missing"),
        (PREDICTIONS, cell(0, "id", "stranger"), 'row 1, column "id": "stranger" is not scored'),
        (PREDICTIONS, lambda table: pd.concat([table, table[:1]]), "is there twice"),
        (PREDICTIONS, cell(1, "water", 2), 'row 2, column "water": found "2", expected 0 or 1'),
        (SCORES, cell(1, "water", 1.5), 'row 2, column "water": found "1.5", expected a probability'),
    ],
)
def test_a_broken_table_is_refused_with_its_place(result, path, edit, case):
    change(path, edit)
    with pytest.raises(ReliefbenchError) as failure:
        read_result("s", "m", read_experiment("s", schemas), schemas)
    assert f"{path} breaks its contract" in str(failure.value)
    assert case in str(failure.value)


def test_a_group_in_two_parts_is_refused(result):
    change(EXAMPLES, lambda table: table.assign(group="all"))
    with pytest.raises(ReliefbenchError, match=r"(?s)same set as the rest of its group.*and \d+ more"):
        read_experiment("s", schemas)


@pytest.mark.parametrize("promise", ["thinned", "forward"])
def test_folds_that_need_not_cover_the_training_part_still_leave_the_test_part_alone(result, promise):
    experiment = read_experiment("s")
    promises = {"thinned": False, "grouped": False, promise: True}
    splits = experiment.splits
    write_experiment("s", replace(experiment, splits=splits[:-1]), {}, schemas, **promises)
    leak = splits[(splits["partition"] == "main") & (splits["part"] == "test")][:1].assign(partition="fold-1")
    with pytest.raises(ReliefbenchError, match="is in a fold, though main holds it out"):
        write_experiment(
            "s",
            replace(experiment, splits=pd.concat([splits, leak], ignore_index=True)),
            {},
            schemas,
            **promises,
        )


def test_predictions_are_matched_by_id_and_not_by_position(result):
    for path in (PREDICTIONS, SCORES):
        change(path, lambda table: table[::-1])
    read = read_result("s", "m", read_experiment("s", schemas), schemas)
    assert np.array_equal(read.codes, result.codes)
    assert np.array_equal(read.scores, result.scores)


def test_a_table_that_breaks_its_contract_is_not_written(result):
    before = Path(PREDICTIONS).read_bytes()
    with pytest.raises(ReliefbenchError, match="expected 0 or 1"):
        write_result("s", "m", read_experiment("s", schemas), Result(result.codes + 1), schemas)
    assert Path(PREDICTIONS).read_bytes() == before
