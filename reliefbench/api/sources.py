"""Where a study is defined: in the workspace around the current folder, or else in the release."""

import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from reliefbench.config.params import Params, load_params, parse_params
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.models.encoders.catalogue import cache_folder
from reliefbench.store import paths
from reliefbench.workspace.presets import enable, entries_of, presets


@dataclass(frozen=True)
class StudySource:
    """What defines a study.

    Attributes
    ----------
    params : The settings that hold it.
    pipeline : The folder with its `schemas/`, and with the `metrics/` of its baselines.
    data : The folder to which the paths in `params` are relative.
    is_built_in : Whether it is the release's, so that its data lies in the user's cache.
    """

    params: Params
    pipeline: Path
    data: Path
    is_built_in: bool


def source_of(study: str) -> StudySource:
    """A workspace's own study comes before the built-in one of that name."""
    known: list[str] = []
    workspace = _enclosing_workspace()
    if workspace:
        params = load_params(workspace / paths.PARAMS)
        if study in params.studies:
            return StudySource(params, workspace, workspace, is_built_in=False)
        known += params.studies

    text = (paths.TEMPLATE / paths.PARAMS).read_text("utf-8")
    params = parse_params(text)
    if study not in params.studies:
        preset_of = _presets_by_study()
        if study not in preset_of:
            known += [*params.studies, *preset_of]
            raise ReliefbenchError(f"There is no study {quoted(study)}. {nearest(study, known)}")
        params = parse_params(enable(text, preset_of[study]))
    return StudySource(params, paths.TEMPLATE, cache_folder() / "studies", is_built_in=True)


@cache
def contracts_in(pipeline: Path) -> ModuleType:
    """A pipeline's package `schemas`. It is kept apart from any module of the user's that has this name."""
    users_own = _take_out_schemas()
    sys.path.insert(0, str(pipeline))
    try:
        return import_module("schemas")
    finally:
        sys.path.remove(str(pipeline))
        _take_out_schemas()
        sys.modules.update(users_own)


def _take_out_schemas() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "schemas"]
    return {name: sys.modules.pop(name) for name in names}


def _enclosing_workspace() -> Path | None:
    """Notebooks often lie in a subfolder. Other projects have a params.yaml too, but not our stages."""
    for folder in [Path.cwd(), *Path.cwd().parents]:
        if (folder / paths.PARAMS).is_file() and (folder / "stages/split.py").is_file():
            return folder
    return None


def _presets_by_study() -> dict[str, str]:
    return {
        name: preset for preset in presets() for section, name in entries_of(preset) if section == "studies"
    }
