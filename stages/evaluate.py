"""Score every run of one study: its metric files, its plots and its part of the report."""

import schemas
from reliefbench.config.params import Params
from reliefbench.evaluation.plots import write_plot
from reliefbench.evaluation.summary import plot_rows, summarise_study
from reliefbench.runs.run_files import read_result
from reliefbench.store import paths
from reliefbench.store.files import write_json
from reliefbench.studies.study_files import read_audit, read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    experiment = read_experiment(name, schemas)
    twins, findings = read_audit(name, experiment, schemas)
    results = ((model, read_result(name, model, experiment, schemas)) for model in params.models_of(name))
    summary = summarise_study(experiment, results, twins)
    for model, one in summary["runs"].items():
        write_json(paths.metrics(name, model), one["metrics"], sort_keys=True)
    for plot in paths.PLOTS:
        write_plot(paths.plots(name) / f"{plot}.json", plot_rows(summary["runs"], plot))
    write_json(paths.summary(name), summary | {"audit": findings})


if __name__ == "__main__":
    run(main)
