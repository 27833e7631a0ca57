import numpy as np
import pandas as pd
import pytest

import schemas
from reliefbench import ReliefbenchError
from reliefbench.config.studies import Study
from reliefbench.evaluation.metric_files import all_scores
from reliefbench.models.classical.majority import Majority
from reliefbench.runs.export import examples_to_answer
from reliefbench.runs.partition_fits import run_model
from reliefbench.studies.audit import audit
from reliefbench.studies.protocols import experiment_of
from tests.evaluation.test_slices import noisy_result, scikit_learn_score
from tests.examples import KINDS, text_table
from tests.runs.test_external import read

EVENTS = ["flood", "quake", "quake", "storm", "wildfire"]


def matrix(kind, table=None, **protocol):
    examples, labels = text_table(kind, 400)
    examples = examples.assign(group=EVENTS * 80) if table is None else table
    study = Study(dataset="d", task=kind, protocol={"kind": "each-group", "test": 0.3} | protocol)
    experiment = experiment_of(examples, labels, study)
    schemas.splits_schema(experiment.examples, **study.protocol.promises).validate(experiment.splits)
    return experiment


@pytest.mark.parametrize("kind", KINDS)
def test_each_cell_is_the_score_of_scikit_learn_and_the_main_score_leaves_out_the_diagonal(kind):
    experiment = matrix(kind, validation=0.1)
    result = noisy_result(experiment)
    scores = all_scores(experiment, result)
    metric = experiment.metric
    scored = experiment.scored
    cells = {}
    for partition in experiment.partitions:
        (trained_on,) = set(experiment.events[experiment.rows(partition, "train")])
        for tested_on in set(EVENTS):
            is_tested = (scored["partition"] == partition) & (scored["part"] == "test")
            rows = scored[is_tested & (experiment.events[scored["row"]] == tested_on)]
            assert (len(rows) == 80 * EVENTS.count(tested_on)) == (tested_on != trained_on)
            codes = experiment.codes[rows["row"]], result.codes[rows.index]
            cells[trained_on, tested_on] = scikit_learn_score(experiment.task, *codes)

    grid = scores["matrix"][metric]
    assert {(row, column): grid[row][column] for row in grid for column in grid[row]} == pytest.approx(cells)
    transfers = [score for (row, column), score in cells.items() if row != column]
    assert (len(transfers), scores["test"][metric]) == (12, pytest.approx(np.mean(transfers)))
    assert scores["own_group"][metric] == pytest.approx(np.mean([cells[name, name] for name in set(EVENTS)]))
    assert scores["test"][f"{metric}_low"] < scores["test"][metric] < scores["test"][f"{metric}_high"]
    assert scores["test"]["resampled_events"] == 4


@pytest.mark.parametrize(("settings", "saved"), [({}, "quake"), ({"main_group": "Storm"}, "storm")])
def test_four_groups_take_four_fits_and_the_saved_model_is_of_one(settings, saved):
    experiment = matrix("binary", **settings)
    fitted = []

    def new_model(partition):
        fitted.append(experiment.trained_on[partition])
        return Majority()

    run_model(new_model, experiment, experiment.inputs)
    assert (fitted[0], sorted(fitted)) == (saved, ["flood", "quake", "storm", "wildfire"])


@pytest.mark.parametrize("by_hash", [False, True])
def test_no_near_duplicate_of_a_training_example_is_in_its_groups_held_out_share(by_hash):
    table, _ = text_table("binary", 400)
    table["group"] = EVENTS * 80
    retweets = table.assign(id="rt" + table["id"], text="RT @relief: " + table["text"] + " now")
    elsewhere = table[:5].assign(id="copy" + table["id"], group="storm")
    experiment = matrix("binary", pd.concat([table, retweets, elsewhere], ignore_index=True), by_hash=by_hash)
    leaks = audit(experiment)[1]["twins"]
    assert leaks["own_group"]["examples"] > 150
    assert leaks["own_group"]["near"] == 0 < leaks["test"]["exact"]


def test_an_outside_model_answers_each_example_once_for_the_whole_matrix(tmp_path):
    experiment = matrix("binary")
    answers = examples_to_answer(experiment).assign(water=experiment.examples["water"])
    answers.to_csv(tmp_path / "p.csv", index=False)
    grid = all_scores(experiment, read(tmp_path / "p.csv", experiment))["matrix"]["f1"]
    assert [list(row.values()) for row in grid.values()] == [[1] * 4] * 4


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (["flood"] * 400, "needs 2 to 30 groups, and there are 1"),
        ([f"town {n % 40}" for n in range(400)], "there are 40"),
        (["flood"] * 399 + ["quake"], 'the group "quake" has too few'),
    ],
)
def test_groups_that_make_no_matrix_are_refused(groups, message):
    with pytest.raises(ReliefbenchError, match=message):
        matrix("binary", text_table("binary", 400)[0].assign(group=groups))
