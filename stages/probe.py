"""Fit one estimator on frozen features: `train` for a run that also depends on a `features` stage."""

from dataclasses import replace

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.models.features.frozen import Frozen
from reliefbench.runs.cards import save_run
from reliefbench.runs.run_files import read_features, write_result
from reliefbench.runs.seeds import run_seeds
from reliefbench.studies.study_files import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.probes[name]
    experiment = read_experiment(entry.study, schemas)
    vectors, encoder = read_features(entry.features, experiment.examples["id"], schemas)
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        fitted, result = run_seeds(params, entry, experiment, vectors)
    model = Frozen.around(encoder, fitted)
    save_run(params, entry, model, experiment, result)
    write_result(entry.study, entry.model, experiment, replace(result, notes=model.notes_), schemas)


if __name__ == "__main__":
    run(main)
