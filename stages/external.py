"""Take in predictions that were made elsewhere, as a run like any other."""

from pathlib import Path

import schemas
from reliefbench.config.params import Params
from reliefbench.runs.external import read_external
from reliefbench.runs.run_files import write_result
from reliefbench.studies.study_files import read_experiment
from reliefbench.tables.advice import settings_under
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.externals[name]
    experiment = read_experiment(entry.study, schemas)
    with settings_under(f"externals.{name}"):
        result = read_external(Path(entry.file), experiment, entry.encoding, entry.sheet)
    write_result(entry.study, entry.model, experiment, result, schemas)


if __name__ == "__main__":
    run(main)
