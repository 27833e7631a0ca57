"""Which code each stage of a workspace runs, and the links through which DVC watches that code."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reliefbench.config.params import STAGES, Params
from reliefbench.config.runs import RUN_KINDS
from reliefbench.datasets import reader_module
from reliefbench.models.kinds import ENCODING_NETWORKS, modules_of
from reliefbench.pipeline.stamps import Stamp, Stamper, version_of
from reliefbench.report import PACKAGES
from reliefbench.store import paths
from reliefbench.store.files import remove, write_json, write_text

_TRAINING = [kind.stage for kind in RUN_KINDS.values() if kind.trains]
_CARD: Any = dict.fromkeys(["about", "licence", "citation", "synthetic"], True) | {
    "columns": {"text", "image", "labels"}
}
_ABOUT_LINKS = "`check` links your own models' modules here, so that DVC sees an edit. Commit the links.\n"
# DVC stops at a link whose file is gone, and all that it prints is the link's name.
_LINK_NAME = "{} (delete this link if its file is gone)"


def stamps_of(params: Params, stamper: Stamper) -> dict[Path, Stamp]:
    stamps = {
        paths.stamp(stage, name): stamper.stamp(
            [f"stages.{stage}", *_named(params, stage, entry)],
            [_unnamed(params, stage, entry), _overlooked(params, entry)],
        )
        for stage, section in STAGES.items()
        for name, entry in getattr(params, section).items()
    }
    # The report describes the whole of params.yaml, and prints these versions.
    shown = [params.model_dump(mode="json", exclude={"runtime"}), list(params.studies)]
    report = stamper.stamp(["stages.report"], [shown, [version_of(package) for package in PACKAGES]])
    return stamps | {paths.stamp("report"): report}


def _named(params: Params, stage: str, entry: Any) -> Iterator[str]:
    """The modules that a stage imports because its entry names them."""
    if stage == "prepare":
        yield reader_module(entry)
    elif stage == "features" and params.encoders[entry.encoder].weights:
        yield ENCODING_NETWORKS
    elif stage in _TRAINING:
        yield from modules_of(params.model_for(entry))
    elif hasattr(entry, "run"):
        yield from modules_of(params.model_for(params.runs[entry.run]))


def _unnamed(params: Params, stage: str, entry: Any) -> Any:
    """The settings that a run reads beyond those that dvc.yaml names: its study's seeds, and its card's."""
    if stage not in _TRAINING:
        return None
    study = params.studies[entry.study]
    return [study.protocol.seeds, [one.model_dump(include=_CARD) for one in params.sources_of(study.dataset)]]


def _overlooked(params: Params, entry: Any) -> list[Any]:
    """DVC's run cache leaves out every key named size or nfiles, and would restore another size's result."""
    run = params.runs[entry.run] if hasattr(entry, "run") else entry
    model = params.models.get(getattr(run, "model", ""))
    encoder = params.encoders.get(getattr(entry, "encoder", ""))
    named = [one.model_dump(mode="json", exclude_unset=True) for one in (entry, run, model, encoder) if one]
    return [one for one in named if re.search(r'"(size|nfiles)":', json.dumps(one))]


def write_stamps(params: Params) -> None:
    stamps = stamps_of(params, stamper := Stamper())
    for file in {file for file in paths.STAMPS.rglob("*") if file.is_file()} - stamps.keys():
        file.unlink()
    for file, stamp in stamps.items():
        write_json(file, stamp)
    watch_library()
    watch_own(stamper.own_files())


def watch_library(workspace: Path = Path()) -> None:
    """An installed release is not edited, so there the manifest stands for the library."""
    _link(workspace, paths.WATCHED_LIBRARY, workspace / paths.MANIFEST if paths.FROM_WHEEL else paths.LIBRARY)


def watch_own(modules: dict[str, Path], workspace: Path = Path()) -> None:
    links = {_LINK_NAME.format(name): file for name, file in modules.items()}
    write_text(workspace / paths.WATCHED_OWN / "README", _ABOUT_LINKS)
    for link in (workspace / paths.WATCHED_OWN).iterdir():
        if link.name not in (*links, "README"):
            remove(link)
    for name, file in links.items():
        _link(workspace, paths.WATCHED_OWN / name, file)


def _link(workspace: Path, place: Path, target: Path) -> None:
    link, target = workspace / place, target.resolve()
    link.parent.mkdir(parents=True, exist_ok=True)
    if target.is_relative_to(workspace.resolve()):  # so that it holds in every clone
        target = Path(os.path.relpath(target, link.parent.resolve()))
    if not link.is_symlink() or link.readlink() != target:
        remove(link)
        link.symlink_to(target)
