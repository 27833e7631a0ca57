"""Fit one model on each partition of a study, and predict the scored parts."""

from sklearn.base import clone

from reliefbench.features.corpus import Corpus
from reliefbench.frame import parallel, paths
from reliefbench.frame.files import fingerprint, scratch_folder, write_text
from reliefbench.frame.params import Params
from reliefbench.learning.runs import run_model
from reliefbench.learning.saving import save_model
from reliefbench.models.configured import check_estimators, model_of
from schemas.results import write_result
from schemas.studies import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    # `check` does not run when only `models` has changed, so the first run after that checks them all.
    if not (mark := scratch_folder(paths.SCRATCH / "checked", fingerprint(None, paths.PARAMS))).exists():
        check_estimators(params)
        write_text(mark, "")
    entry = params.runs[name]
    experiment, model = read_experiment(entry.study), model_of(params.model_for(entry))
    counts = scratch_folder(
        paths.SCRATCH / "counts" / entry.study, fingerprint(None, paths.examples(entry.study))
    )
    inputs = Corpus(experiment.inputs, counts) if model.counts_terms else experiment.inputs
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        fitted, result = run_model(lambda _: clone(model), experiment, inputs)
    save_model(fitted, paths.model(entry.study, entry.model))
    write_result(entry.study, entry.model, experiment, result)


if __name__ == "__main__":
    run(main)
