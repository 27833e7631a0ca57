import numpy as np
import pandas as pd
import pytest

from reliefbench import ReliefbenchError
from reliefbench.config.runs import External
from reliefbench.config.studies import Study
from reliefbench.runs.external import read_external
from reliefbench.studies.protocols import experiment_of
from reliefbench.tables.writers import write_delimited
from tests.examples import text_experiment


def read(file, experiment, **settings):
    return read_external(External(study="s", model="m", file=str(file), **settings), experiment)


@pytest.fixture
def outside():
    experiment = text_experiment("multiclass", 60, validation=0.1, folds=2)
    test = experiment.examples.iloc[experiment.rows("main", "test")]
    return experiment, test[["id", "need"]].assign(need=test["need"].str.upper())[::-1]


def test_outside_predictions_are_matched_by_id(outside, tmp_path):
    experiment, table = outside
    table.to_csv(tmp_path / "p.csv", sep=";", index=False)
    codes, test = read(tmp_path / "p.csv", experiment).codes, experiment.scored["section"] == "test"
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
        read(tmp_path / "p.csv", experiment)
    assert message.format(first=table["id"].iloc[0]) in str(failure.value)


def test_predicts_own_csv_is_read_where_a_class_or_an_id_looks_like_a_formula(tmp_path):
    table = pd.DataFrame({"id": [f"+{i} a" for i in range(30)], "text": list(map(str, range(30)))})
    table["need"] = ["-none", "=food"] * 15
    study = Study(dataset="d", task="multiclass", protocol={"kind": "holdout", "test": 0.2})
    experiment = experiment_of(table, {"need": ["-none", "=food"]}, study)
    test = experiment.examples.iloc[experiment.scored["row"]]
    with (tmp_path / "p.csv").open("wb") as file:
        write_delimited(file, ["id", "predicted_need"], [[list(test["id"]), list(test["need"])]])
    assert "'-none" in (tmp_path / "p.csv").read_text()
    codes = read(tmp_path / "p.csv", experiment).codes
    assert np.array_equal(codes, experiment.codes[experiment.scored["row"]])


def test_scores_are_found_in_any_spelling_and_others_are_named(tmp_path, caplog):
    experiment = text_experiment("binary", 60)
    (target,) = experiment.task.targets
    table = experiment.scored[["id"]].assign(**{f"Predicted {target}": 1})
    table.assign(**{f"Score {target.title()}": 0.75}).to_excel(tmp_path / "p.xlsx", index=False)
    assert ((read(tmp_path / "p.xlsx", experiment).scores == 0.75).all(), caplog.text) == (True, "")
    table.assign(Probability=0.75).to_json(tmp_path / "p.json", orient="records")
    assert read(tmp_path / "p.json", experiment).scores is None
    assert f'"Probability" is not read. Scores are read from score_{target}' in caplog.text
