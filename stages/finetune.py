"""Train one network end to end, going on from its last checkpoint if there is one."""

from typing import Any

import schemas
from reliefbench import parallel
from reliefbench.config.models import ModelSettings
from reliefbench.config.params import Params
from reliefbench.downloads import medic
from reliefbench.errors import log, require_extra
from reliefbench.evaluation.plots import write_plot
from reliefbench.models.kinds import model_of
from reliefbench.pipeline.allocator import keep_freed_memory
from reliefbench.pipeline.packages import read_stamp
from reliefbench.runs.cards import save_run
from reliefbench.runs.run_files import write_result
from reliefbench.runs.seeds import run_seeds
from reliefbench.store import paths
from reliefbench.store.files import fingerprint, remove, scratch_folder
from reliefbench.studies.study_files import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.finetunes[name]
    require_extra("deep", f"The model {entry.model}")
    medic.restore(params, params.studies[entry.study].dataset)
    experiment = read_experiment(entry.study, schemas)
    key = fingerprint(read_stamp("finetune", name), paths.examples(entry.study), paths.splits(entry.study))
    scratch = scratch_folder(paths.SCRATCH / "checkpoints" / name, key)

    def new_model(seeded: ModelSettings, partition: str) -> Any:
        return model_of(seeded).keeping_checkpoints(scratch / fingerprint(seeded.training) / partition)

    keep_freed_memory()
    with parallel.using(params.runtime.jobs):
        fitted, result = run_seeds(params, entry, experiment, experiment.inputs, new_model)
    save_run(params, entry, fitted, experiment, result)
    write_result(entry.study, entry.model, experiment, result, schemas)
    write_plot(paths.loss(entry.study, entry.model), fitted.losses_)
    log.info(" ".join(result.notes))
    remove(scratch)


if __name__ == "__main__":
    run(main)
