"""Average the probabilities of two trained models."""

import schemas
from reliefbench.config.models import Blend as BlendSettings
from reliefbench.config.params import Params
from reliefbench.models.blend import Blend
from reliefbench.models.model_file import Unopened
from reliefbench.runs.blends import blend_results
from reliefbench.runs.cards import save_run
from reliefbench.runs.run_files import read_result, write_result
from reliefbench.store import paths
from reliefbench.studies.study_files import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.blends[name]
    experiment = read_experiment(entry.study, schemas)
    settings = params.model_for(entry).blend or BlendSettings()
    first = Unopened(paths.model(entry.study, entry.first))
    second = Unopened(paths.model(entry.study, entry.second))
    blend = Blend(first, second, settings.weight)
    first_result = read_result(entry.study, entry.first, experiment, schemas)
    second_result = read_result(entry.study, entry.second, experiment, schemas)
    result = blend_results(blend, experiment, first_result, second_result)
    save_run(params, entry, blend, experiment, result)
    write_result(entry.study, entry.model, experiment, result, schemas)


if __name__ == "__main__":
    run(main)
