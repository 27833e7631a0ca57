import numpy as np
import pandas as pd
import pytest

from reliefbench import ReliefbenchError
from reliefbench.runs.external import read_external
from tests.examples import text_experiment


@pytest.fixture
def outside():
    experiment = text_experiment("multiclass", 60, validation=0.1, folds=2)
    test = experiment.examples.iloc[experiment.rows("main", "test")]
    return experiment, test[["id", "need"]].assign(need=test["need"].str.upper())[::-1]


def test_outside_predictions_are_matched_by_id(outside, tmp_path):
    experiment, table = outside
    table.to_csv(tmp_path / "p.csv", sep=";", index=False)
    codes, test = read_external(tmp_path / "p.csv", experiment).codes, experiment.scored["section"] == "test"
    assert np.array_equal(codes[test], experiment.codes[experiment.scored["row"][test]])
    assert (codes[~test] == -1).all()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda table: table[1:], 'lacks 1 of the test ids: "{first}"'),
        (
            lambda table: pd.concat([table, table[:1]]),
            'row 14, column "id": found "{first}", which an earlier row has too',
        ),
        (
            lambda table: pd.concat([table, table[:1].assign(id="m999")]),
            'found "m999", which is no id that this study scores',
        ),
        (lambda table: table.assign(need="fuel"), 'row 2, column "need": found "fuel"'),
        (lambda table: table.assign(**{"score_need:food": 1}), 'has no column "score_need:medical_help"'),
    ],
)
def test_a_missing_extra_or_repeated_id_is_named(outside, edit, message, tmp_path):
    experiment, table = outside
    edit(table).to_csv(tmp_path / "p.csv", index=False)
    with pytest.raises(ReliefbenchError) as failure:
        read_external(tmp_path / "p.csv", experiment)
    assert message.format(first=table["id"].iloc[0]) in str(failure.value)
