"""Average the probabilities of two trained models."""

from reliefbench.frame import paths
from reliefbench.frame.params import Params
from reliefbench.frame.settings import Blend as BlendSettings
from reliefbench.learning.blending import Blend
from reliefbench.learning.saving import load_model, save_model
from schemas.results import read_result, write_result
from schemas.studies import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.blends[name]
    experiment, members = read_experiment(entry.study), (entry.first, entry.second)
    first, second = (load_model(paths.model(entry.study, member)) for member in members)
    blend = Blend(first, second, (params.model_for(entry).blend or BlendSettings()).weight)
    result = blend.settle(experiment, *(read_result(entry.study, member, experiment) for member in members))
    save_model(blend, paths.model(entry.study, entry.model))
    write_result(entry.study, entry.model, experiment, result)


if __name__ == "__main__":
    run(main)
