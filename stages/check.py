"""Refuse a params.yaml that cannot work, clear away what it no longer owns, and stamp every stage."""

from pathlib import Path

from reliefbench.config.params import Params, ParamsError
from reliefbench.pipeline.stage_stamps import write_stamps
from reliefbench.pipeline.stale_files import prune
from reliefbench.runs.model_checks import check_models
from reliefbench.store import paths
from stages import run

_IN_A_COPY = "`dvc exp run --temp` works in a copy of the workspace, so it needs this path in full."


def main(params: Params) -> None:
    check_models(params, paths.SCRATCH / "checked")
    downloaded = [paths.raw(name) for name in params.downloads]
    for name, dataset in params.datasets.items():
        path = Path(dataset.path)
        if not (path in downloaded or path.exists() or path.with_name(f"{path.name}.dvc").exists()):
            hint = _IN_A_COPY if ".." in path.parts else dataset.about
            raise ParamsError(f"datasets.{name}.path", f"{path} is not there. {hint}".strip())
    prune(params)
    write_stamps(params)


if __name__ == "__main__":
    run(main)
