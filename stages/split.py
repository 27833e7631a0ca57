"""Build one study's examples and assign them to parts."""

import schemas
from reliefbench.config.params import Params
from reliefbench.datasets.prepared import read_prepared
from reliefbench.errors import ReliefbenchError, log_counts
from reliefbench.studies import MAIN, PARTS
from reliefbench.studies.examples import StudyError
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.stored import write_experiment
from stages import run


def main(params: Params, name: str) -> None:
    study, protocol = params.studies[name], params.studies[name].protocol
    prepared = read_prepared(study.dataset, schemas)
    try:
        experiment = experiment_of(prepared.table, prepared.labels, study)
    except StudyError as error:
        raise ReliefbenchError(f"params.yaml, studies.{name}.{error}") from None
    # A dataset's own split and a split by date are kept as they are, even where they divide a group.
    grouped = bool(protocol.grouping) and protocol.kind not in ("official", "date")
    write_experiment(
        name, experiment, prepared.counts, schemas, thinned=bool(protocol.balance), grouped=grouped
    )
    sizes = ", ".join(f"{len(experiment.rows(MAIN, part)):,} {part}" for part in PARTS)
    log_counts(f"{name}: {sizes} in main, of {len(experiment.partitions)} partition(s)", experiment.counts)


if __name__ == "__main__":
    run(main)
