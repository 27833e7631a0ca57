"""Average the probabilities of two trained models."""

import schemas
from reliefbench.config.models import Blend as BlendSettings
from reliefbench.config.params import Params
from reliefbench.models.blending import Blend
from reliefbench.models.saving import Unopened
from reliefbench.runs.blending import settle
from reliefbench.runs.cards import save_run
from reliefbench.runs.stored import read_result, write_result
from reliefbench.store import paths
from reliefbench.studies.stored import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.blends[name]
    experiment, members = read_experiment(entry.study, schemas), (entry.first, entry.second)
    first, second = (Unopened(paths.model(entry.study, member)) for member in members)
    blend = Blend(first, second, (params.model_for(entry).blend or BlendSettings()).weight)
    result = settle(
        blend, experiment, *(read_result(entry.study, member, experiment, schemas) for member in members)
    )
    save_run(params, entry, blend, experiment, result)
    write_result(entry.study, entry.model, experiment, result, schemas)


if __name__ == "__main__":
    run(main)
