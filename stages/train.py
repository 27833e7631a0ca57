"""Fit one model on each partition of a study, and predict its validation and test sets."""

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.kinds import model_of
from reliefbench.runs.cards import save_run
from reliefbench.runs.run_files import write_result
from reliefbench.runs.seeds import run_seeds
from reliefbench.store import paths
from reliefbench.store.files import fingerprint, scratch_folder
from reliefbench.studies.study_files import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.runs[name]
    experiment = read_experiment(entry.study, schemas)
    model = model_of(params.model_for(entry))
    examples_key = fingerprint(None, paths.examples(entry.study))
    counts = scratch_folder(paths.SCRATCH / "counts" / entry.study, examples_key)
    inputs = Corpus(experiment.inputs, counts) if model.counts_terms else experiment.inputs
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        fitted, result = run_seeds(params, entry, experiment, inputs)
    save_run(params, entry, fitted, experiment, result)
    write_result(entry.study, entry.model, experiment, result, schemas)


if __name__ == "__main__":
    run(main)
