"""`seeds` on a fixed split, and the mark on a validation figure that set thresholds."""

import numpy as np
import pytest

import schemas
from reliefbench.config.params import Params, ParamsError, validated
from reliefbench.evaluation.metric_files import all_scores, metric_file
from reliefbench.evaluation.paired_tests import compare_results
from reliefbench.metrics import score
from reliefbench.models.blend import Blend
from reliefbench.models.kinds import model_of
from reliefbench.runs.blends import blend_results
from reliefbench.runs.partition_fits import run_model
from reliefbench.runs.result import Result
from reliefbench.runs.run_files import read_result, write_result
from reliefbench.runs.seeds import run_seeds
from tests.examples import scored_only, text_experiment

FOREST = {"kind": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 2}
EXPERIMENT = text_experiment("multilabel", validation=0.2)


def params_of(model, run=None, protocol=None):
    study = {"dataset": "d", "task": "multilabel", "protocol": {"kind": "holdout"} | (protocol or {})}
    runs = {"r": {"study": "s", "model": "m"} | (run or {})}
    return validated(Params, {"studies": {"s": study}, "models": {"m": model}, "runs": runs})


def fitted(estimator, **where):
    """The result, and the estimator's settings in each fit."""
    params, fits = params_of({"features": {"kind": "tfidf"}, "estimator": estimator}, **where), []

    def new_model(settings, partition):
        fits.append(settings.estimator)
        return model_of(settings)

    return run_seeds(params, params.runs["r"], EXPERIMENT, EXPERIMENT.inputs, new_model)[1], fits


def test_seeds_give_the_mean_and_deviation_and_keep_the_first_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result, fits = fitted(FOREST, run={"seeds": 3})
    assert [fit["random_state"] for fit in fits] == [42, 43, 44]
    assert np.array_equal(result.scores, fitted(FOREST)[0].scores)
    write_result("s", "m", EXPERIMENT, result, schemas)
    test = all_scores(EXPERIMENT, read_result("s", "m", EXPERIMENT, schemas))["test"]
    rows = EXPERIMENT.scored.query("section == 'test'")
    truth = EXPERIMENT.codes[rows["row"]]
    each = [score(EXPERIMENT.task, truth, one.codes[rows.index], "micro_f1") for one in result.each_seed]
    assert (test["micro_f1"], test["micro_f1_sd"]) == pytest.approx((np.mean(each), np.std(each, ddof=1)))
    assert test["micro_f1_sd"] > 0
    assert test["seed_count"] == 3
    assert test["micro_f1_low"] < test["micro_f1"] < test["micro_f1_high"]


def test_a_protocols_seeds_hold_for_runs_that_name_none():
    nystroem = {"kind": "nystroem-svc", "landmarks": 20}
    assert [fit["seed"] for fit in fitted(nystroem, protocol={"seeds": [7, 1]})[1]] == [7, 1]
    assert len(fitted(nystroem, protocol={"seeds": 3}, run={"seeds": 1})[1]) == 1


def test_a_network_is_trained_with_each_seed():
    params, seeds = params_of({"network": {"kind": "lstm"}, "training": {"seed": 5}}, run={"seeds": 2}), []

    def forest_in_its_place(settings, partition):
        seeds.append(settings.training["seed"])
        forest = {"features": {"kind": "tfidf"}, "estimator": FOREST | {"random_state": seeds[-1]}}
        return model_of(params_of(forest).models["m"])

    _, result = run_seeds(params, params.runs["r"], EXPERIMENT, EXPERIMENT.inputs, forest_in_its_place)
    assert len(result.each_seed) == 2
    assert seeds == [5, 6]


@pytest.mark.parametrize(
    ("kind", "fits"),
    [("multinomial-nb", 1), ("lr", 1), ("linear-svc", 1), ("sklearn.linear_model.RidgeClassifier", 2)],
)
def test_a_model_that_draws_nothing_has_no_deviation(kind, fits):
    result, done = fitted({"kind": kind}, run={"seeds": 5})
    assert len(done) == fits
    assert not {"micro_f1_sd", "seed_count"} & metric_file(EXPERIMENT, result)["test"].keys()


@pytest.mark.parametrize("seeds", [0, 21, [1, 1], "five"])
def test_seeds_that_cannot_work_are_refused(seeds):
    with pytest.raises(ParamsError, match=r"runs\.r\.seeds: found .*from 1 to 20"):
        params_of({"estimator": {"kind": "majority"}}, run={"seeds": seeds})


def test_a_blend_follows_its_models_seeds_and_marks_its_validation_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forests, plain = fitted(FOREST, run={"seeds": 3})[0], fitted({"kind": "lr"})[0]
    blended = blend_results(Blend(None, None), EXPERIMENT, forests, plain)
    assert blended.others[1].scores == pytest.approx((forests.others[1].scores + plain.scores) / 2)
    write_result("s", "m", EXPERIMENT, blended)
    assert metric_file(EXPERIMENT, read_result("s", "m", EXPERIMENT))["validation"]["used_for_tuning"] == 1
    assert list(metric_file(EXPERIMENT, plain)["validation"]) == ["micro_f1"]


def test_tuned_marks_its_validation_figure():
    settings = params_of({"estimator": {"kind": "tuned"}}).models["m"]
    _, result = run_model(lambda _: model_of(settings), EXPERIMENT, EXPERIMENT.inputs)
    assert metric_file(EXPERIMENT, result)["validation"]["used_for_tuning"] == 1


def test_a_gap_that_seeds_could_explain_is_within_noise():
    truth = (np.arange(2000)[:, None] % 2).astype(np.int16)
    experiment = scored_only(truth, "f1")

    def verdict(*errors):
        rival, first, *others = (Result(truth ^ (np.arange(2000)[:, None] < n)) for n in (200, *errors))
        return compare_results(experiment, rival, Result(first.codes, others=tuple(others))).verdict

    assert verdict(0, 100, 300) == "within noise"
    assert verdict(130, 134, 136) == "better"
    assert verdict(900, 1100) == "worse"
