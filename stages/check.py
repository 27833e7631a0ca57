"""Refuse a params.yaml that cannot work, and clear away what it no longer owns."""

from pathlib import Path

from reliefbench.frame import paths
from reliefbench.frame.files import write_json, write_text
from reliefbench.frame.params import Params, ParamsError
from reliefbench.models.configured import check_estimators
from reliefbench.neural.recipes import check_networks
from reliefbench.pruning import prune
from stages import run


def main(params: Params) -> None:
    check_estimators(params)
    check_networks(params)
    downloaded = [paths.raw(name) for name in params.downloads]
    for name, dataset in params.datasets.items():
        path = Path(dataset.path)
        if not (path in downloaded or path.exists() or path.with_name(f"{path.name}.dvc").exists()):
            raise ParamsError(f"datasets.{name}.path", f"{path} is not there. {dataset.about}".strip())
    # The list makes this stage run again after a change of branch. Later stages wait for the mark.
    write_json(paths.OWNED, prune(params))
    write_text(paths.CHECKED, "params.yaml is valid\n")


if __name__ == "__main__":
    run(main)
