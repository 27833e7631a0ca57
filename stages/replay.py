"""On each held-out event, label a few messages, adapt a run's model, and score the others."""

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.evaluation.replays import replay
from reliefbench.models.model_file import load_model
from reliefbench.store import paths
from reliefbench.store.files import write_json
from reliefbench.studies.study_files import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.replays[name]
    experiment = read_experiment(entry.study, schemas)
    model = load_model(paths.model(entry.study, entry.model))
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        write_json(paths.replay(name), replay(model, experiment, entry))


if __name__ == "__main__":
    run(main)
