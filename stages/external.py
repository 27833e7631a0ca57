"""Take in predictions that were made elsewhere, as a run like any other."""

from pathlib import Path

import schemas
from reliefbench.config.params import Params
from reliefbench.runs.external import read_external
from reliefbench.runs.stored import write_result
from reliefbench.studies.stored import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.externals[name]
    experiment = read_experiment(entry.study, schemas)
    write_result(
        entry.study,
        entry.model,
        experiment,
        read_external(Path(entry.file), experiment, entry.encoding),
        schemas,
    )


if __name__ == "__main__":
    run(main)
