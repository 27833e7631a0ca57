"""Draw one run's learning curve."""

from sklearn.base import clone

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.kinds import model_of
from reliefbench.runs.curves import learning_curve
from reliefbench.store import paths
from reliefbench.store.files import write_json
from reliefbench.studies.study_files import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.curves[name]
    experiment = read_experiment(entry.study, schemas)
    model = model_of(params.model_for(params.runs[entry.run]))
    inputs = Corpus(experiment.inputs) if model.counts_terms else experiment.inputs
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        write_json(paths.curve(name), learning_curve(lambda: clone(model), experiment, inputs, entry))


if __name__ == "__main__":
    run(main)
