"""Fit one estimator on frozen features: `train` for a run that also depends on a `features` stage."""

from dataclasses import replace

from sklearn.base import clone

from reliefbench.encoding.frozen import Frozen
from reliefbench.frame import parallel, paths
from reliefbench.frame.params import Params
from reliefbench.learning.runs import run_model
from reliefbench.learning.saving import save_model
from reliefbench.models.configured import check_estimators, model_of
from schemas.features import read_features
from schemas.results import write_result
from schemas.studies import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    check_estimators(params)
    entry = params.probes[name]
    experiment, model = read_experiment(entry.study), model_of(params.model_for(entry))
    vectors, encoder = read_features(entry.features, experiment.examples["id"])
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        fitted, result = run_model(lambda _: clone(model), experiment, vectors)
    whole = Frozen.around(encoder, fitted)
    save_model(whole, paths.model(entry.study, entry.model))
    write_result(entry.study, entry.model, experiment, replace(result, notes=whole.notes_))


if __name__ == "__main__":
    run(main)
