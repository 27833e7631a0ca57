"""Take in predictions that were made elsewhere, as a run like any other."""

from pathlib import Path

from reliefbench.external import read_external
from reliefbench.frame.params import Params
from schemas.results import write_result
from schemas.studies import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.externals[name]
    experiment = read_experiment(entry.study)
    write_result(
        entry.study, entry.model, experiment, read_external(Path(entry.file), experiment, entry.encoding)
    )


if __name__ == "__main__":
    run(main)
