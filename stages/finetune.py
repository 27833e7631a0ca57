"""Train one network end to end, going on from its last checkpoint if there is one."""

from pathlib import Path

from reliefbench.frame import parallel, paths
from reliefbench.frame.errors import log, require_extra
from reliefbench.frame.files import fingerprint, remove, scratch_folder, write_json
from reliefbench.frame.params import Params
from reliefbench.learning.runs import run_model
from reliefbench.learning.saving import save_model
from reliefbench.neural.recipes import check_networks
from schemas.results import write_result
from schemas.studies import read_experiment
from stages import run

CODE = [Path("reliefbench", name) for name in ("neural", "learning", "images.py")]


def main(params: Params, name: str) -> None:
    check_networks(params)
    entry = params.finetunes[name]
    require_extra("deep", f"The model {entry.model}")
    from reliefbench.neural.finetuned import FineTuned

    experiment, settings = read_experiment(entry.study), params.model_for(entry)
    sources = paths.examples(entry.study), paths.splits(entry.study), paths.PINS, paths.EXTRA_PINS, *CODE
    scratch = scratch_folder(
        paths.SCRATCH / "checkpoints" / name, fingerprint(settings.model_dump(), *sources)
    )

    def new_model(partition: str) -> FineTuned:
        return FineTuned(settings.network or {}, settings.training).keeping_checkpoints(scratch / partition)

    with parallel.using(params.runtime.jobs):
        fitted, result = run_model(new_model, experiment, experiment.inputs)
    save_model(fitted, paths.model(entry.study, entry.model))
    write_result(entry.study, entry.model, experiment, result)
    write_json(paths.loss(entry.study, entry.model), fitted.losses_)
    log.info(" ".join(result.notes))
    remove(scratch)


if __name__ == "__main__":
    run(main)
