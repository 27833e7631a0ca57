"""Score every run of one study: its metric files, its plots and its part of the report."""

from dataclasses import asdict

import schemas
from reliefbench.config.params import Params
from reliefbench.evaluation.summary import plot_rows, summarise
from reliefbench.runs.stored import read_result
from reliefbench.store import paths
from reliefbench.store.files import write_json
from reliefbench.studies.stored import read_audit, read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    experiment = read_experiment(name, schemas)
    twins, findings = read_audit(name, experiment, schemas)
    runs = {
        model: summarise(experiment, read_result(name, model, experiment, schemas), twins)
        for model in params.models_of(name)
    }
    for model, summary in runs.items():
        write_json(paths.metrics(name, model), summary["metrics"], sort_keys=True)
    for plot in paths.PLOTS:
        write_json(paths.plots(name) / f"{plot}.json", plot_rows(runs, plot))
    about = {"task": asdict(experiment.task), "metric": experiment.metric, "counts": experiment.counts}
    write_json(paths.summary(name), about | {"audit": findings, "runs": runs})


if __name__ == "__main__":
    run(main)
