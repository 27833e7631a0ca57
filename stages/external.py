"""Take in predictions that were made elsewhere, as a run like any other."""

import schemas
from reliefbench.config.params import Params, ParamsError
from reliefbench.errors import SettingError
from reliefbench.runs.external import read_external
from reliefbench.runs.run_files import write_result
from reliefbench.studies.study_files import read_experiment
from reliefbench.tables.advice import settings_under
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.externals[name]
    experiment = read_experiment(entry.study, schemas)
    try:
        with settings_under(f"externals.{name}"):
            result = read_external(entry, experiment)
    except SettingError as error:
        raise ParamsError(f"externals.{name}.{error.key}", error.problem) from None
    write_result(entry.study, entry.model, experiment, result, schemas)


if __name__ == "__main__":
    run(main)
