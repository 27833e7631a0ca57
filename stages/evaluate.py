"""Score the runs of one study, and write their metric files, their plots and the study's summary."""

from functools import partial

import schemas
from reliefbench.config.params import Params
from reliefbench.evaluation.plots import write_plot
from reliefbench.evaluation.slices import Slices
from reliefbench.evaluation.stored_scores import write_scores
from reliefbench.evaluation.summary import StoredRun, summarise_study
from reliefbench.pipeline.digests import Cache
from reliefbench.pipeline.stamps import Stamper
from reliefbench.runs.run_files import read_result
from reliefbench.store import paths
from reliefbench.store.files import fingerprint, write_json
from reliefbench.studies import Experiment
from reliefbench.studies.study_files import read_audit, read_experiment, read_slices
from stages import run


def main(params: Params, name: str) -> None:
    experiment = read_experiment(name, schemas)
    duplicates, findings = read_audit(name, experiment, schemas)
    slices = Slices(experiment, read_slices(name, experiment, schemas))
    runs = stored_runs(name, params.models_of(name), experiment)

    cache = Cache(paths.SCRATCH / "evaluate" / f"{name}.json")
    summary = summarise_study(experiment, runs, duplicates, cache.get, slices)
    cache.save()

    summary["audit"] = findings
    write_scores(name, summary)
    for plot in paths.PLOTS:
        rows = [{"model": model} | row for model, entry in summary["runs"].items() for row in entry[plot]]
        write_plot(paths.plots(name) / f"{plot}.json", rows)
    write_json(paths.summary(name), summary)


def stored_runs(study: str, models: list[str], experiment: Experiment) -> dict[str, StoredRun]:
    """A run's key covers this stage's code and packages, the study's tables and the run's own."""
    code = Stamper().stamp(["stages.evaluate"], settings=None)
    tables = [paths.examples(study), paths.splits(study), paths.slices(study), paths.audit(study)]
    study_key = fingerprint(code, *tables)
    runs = {}
    for model in models:
        key = fingerprint(study_key, paths.predictions(study, model), paths.scores(study, model))
        runs[model] = StoredRun(key, partial(read_result, study, model, experiment, schemas))
    return runs


if __name__ == "__main__":
    run(main)
