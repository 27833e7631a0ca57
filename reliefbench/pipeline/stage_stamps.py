"""Which code, settings and further files each stage of a workspace depends on."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reliefbench.config.params import STAGES, Params
from reliefbench.config.runs import RUN_KINDS
from reliefbench.datasets import reader_module
from reliefbench.errors import ReliefbenchError
from reliefbench.models.kinds import encoder_module, modules_of
from reliefbench.pipeline.packages import read_stamp, version_of
from reliefbench.pipeline.stamps import Stamper
from reliefbench.report import PACKAGES
from reliefbench.store import paths
from reliefbench.store.files import write_text

_TRAINING_STAGES = [kind.stage for kind in RUN_KINDS.values() if kind.trains]
_DOWNLOADING = [f"reliefbench.downloads.{name}" for name in ("fetch", "medic", "transfer")]
# The keys of a dataset that go into the card of a model that is trained on it.
_CARD_KEYS: Any = {
    "about": True,
    "licence": True,
    "citation": True,
    "synthetic": True,
    "columns": {"text", "image", "labels"},
}


@dataclass
class Dependencies:
    """What goes into one stage's stamp."""

    modules: list[str]
    settings: dict[str, Any]
    files: list[Path] = field(default_factory=list)


def dependencies_of(params: Params) -> dict[Path, Dependencies]:
    """The dependencies of every stage that params.yaml asks for, by the path of its stamp."""
    dependencies = {}
    for stage, section in STAGES.items():
        for name, entry in getattr(params, section).items():
            dependencies[paths.stamp(stage, name)] = _of_stage(params, stage, name, entry)
    # The report describes the whole of params.yaml, and prints these versions.
    shown = {
        "params": params.model_dump(exclude={"runtime"}),
        "versions": {package: version_of(package) for package in PACKAGES},
    }
    dependencies[paths.stamp("report")] = Dependencies(["stages.report"], shown)
    return dependencies


def stamps_of(dependencies: dict[Path, Dependencies], stamper: Stamper) -> dict[Path, str]:
    """The text of each stamp, by its path."""
    return {
        file: stamper.stamp(stage.modules, stage.settings, stage.files)
        for file, stage in dependencies.items()
    }


def write_stamps(stamps: dict[Path, str]) -> None:
    """Write the stamps that have changed, and delete those of stages that are gone."""
    for stage in STAGES:
        for file in paths.stamp(stage).glob("*"):
            if file not in stamps:
                file.unlink()
    for file, text in stamps.items():
        if not file.is_file() or file.read_bytes() != text.encode():
            write_text(file, text)


def require_stamped_settings(params: Params, stage: str, entry: str = "") -> None:
    """Stop a stage whose settings were edited after `check`. DVC would credit its results to the old."""
    stamp = read_stamp(stage, entry)
    if not stamp:
        return
    current = dependencies_of(params).get(paths.stamp(stage, entry))
    if current is None or json.dumps(current.settings, default=str) != json.dumps(stamp["settings"]):
        raise ReliefbenchError(
            "This stage's settings in params.yaml have changed since the pipeline checked them. "
            "Run `dvc repro` again."
        )


def _of_stage(params: Params, stage: str, name: str, entry: Any) -> Dependencies:
    found = Dependencies([f"stages.{stage}"], {"entry": entry.model_dump(exclude_unset=True)})
    if stage == "download":
        found.modules += _DOWNLOADING
    elif stage == "prepare":
        found.modules.append(reader_module(entry))
    elif stage == "features":
        encoder = params.encoders[entry.encoder]
        found.settings["encoder"] = encoder.model_dump(exclude_unset=True)
        found.files += _named_files(found.settings["encoder"])
        found.modules.append(encoder_module(encoder))
    elif stage == "audit":
        found.settings["entry"].pop("slices", None)
    elif stage == "evaluate":
        found.settings["models"] = params.models_of(name)
    elif stage in _TRAINING_STAGES:
        _add_run(found, params, entry)
    elif hasattr(entry, "run"):
        _add_run(found, params, params.runs[entry.run])
    return found


def _add_run(found: Dependencies, params: Params, run: Any) -> None:
    model = params.model_for(run)
    study = params.studies[run.study]
    found.modules += modules_of(model)
    found.settings |= {
        "model": model.model_dump(exclude_unset=True),
        "seeds": {"run": run.seeds, "study": study.protocol.seeds},
        "card": [source.model_dump(include=_CARD_KEYS) for source in params.sources_of(study.dataset)],
    }
    found.files += _named_files(found.settings["model"])


def _named_files(value: object, key: object = "") -> Iterator[Path]:
    """The local folders of weights, and the files such as a list of words, that a model's settings name."""
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _named_files(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _named_files(inner, key)
    elif isinstance(value, str) and value and key != "kind":
        try:
            is_named = Path(value).is_file() or (key == "weights" and Path(value).is_dir())
        except OSError:  # too long to be a path
            return
        if is_named:
            yield Path(value)
