"""Draw one run's learning curve."""

from sklearn.base import clone

from reliefbench.curves import learning_curve
from reliefbench.features.corpus import Corpus
from reliefbench.frame import parallel, paths
from reliefbench.frame.files import write_json
from reliefbench.frame.params import Params
from reliefbench.models.configured import check_estimators, model_of
from schemas.studies import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    check_estimators(params)
    entry = params.curves[name]
    experiment, model = read_experiment(entry.study), model_of(params.model_for(params.runs[entry.run]))
    inputs = Corpus(experiment.inputs) if model.counts_terms else experiment.inputs
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        write_json(paths.curve(name), learning_curve(lambda: clone(model), experiment, inputs, entry.shares))


if __name__ == "__main__":
    run(main)
