"""Select one study's examples, and assign them to training, validation and test sets."""

import schemas
from reliefbench.config.params import Params
from reliefbench.datasets.prepared import read_prepared
from reliefbench.errors import ReliefbenchError, log_counts
from reliefbench.studies import MAIN, PARTS
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.row_selection import StudyError
from reliefbench.studies.slices import slices_of
from reliefbench.studies.study_files import write_experiment, write_slices
from stages import run


def main(params: Params, name: str) -> None:
    study = params.studies[name]
    prepared = read_prepared(study.dataset, schemas)
    try:
        experiment = experiment_of(prepared.table, prepared.labels, study)
        slices = slices_of(prepared.table, study, experiment)
    except StudyError as error:
        raise ReliefbenchError(f"params.yaml, studies.{name}.{error}") from None
    write_experiment(name, experiment, prepared.counts, schemas, **study.protocol.promises)
    write_slices(name, experiment, slices, schemas)

    others = len(experiment.partitions) - 1
    if study.protocol.tests_on_folds:
        sizes = f"{len(experiment.examples):,} examples, tested in {others} folds"
    elif experiment.is_matrix:
        sizes = f"{len(experiment.examples):,} examples, with a fit for each of {others + 1} groups"
    else:
        sizes = ", ".join(f"{len(experiment.rows(MAIN, part)):,} {part}" for part in PARTS)
        if others:
            sizes += f", and {others} more partition(s) for folds or repeats"
    log_counts(f"{name}: {sizes}", experiment.counts)


if __name__ == "__main__":
    run(main)
