"""Score every run of one study: its metric files, its plots and its part of the report."""

from dataclasses import asdict

from reliefbench.evaluation.summary import PLOTS, plot_rows, summarise
from reliefbench.frame import paths
from reliefbench.frame.files import write_json
from reliefbench.frame.params import Params
from schemas.results import read_audit, read_result
from schemas.studies import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    experiment = read_experiment(name)
    twins, findings = read_audit(name, experiment)
    runs = {
        model: summarise(experiment, read_result(name, model, experiment), twins)
        for model in params.models_of(name)
    }
    for model, summary in runs.items():
        write_json(paths.metrics(name, model), summary["metrics"], sort_keys=True)
    for plot in PLOTS:
        write_json(paths.plots(name) / f"{plot}.json", plot_rows(runs, plot))
    about = {"task": asdict(experiment.task), "metric": experiment.metric, "counts": experiment.counts}
    write_json(paths.summary(name), about | {"audit": findings, "runs": runs})


if __name__ == "__main__":
    run(main)
