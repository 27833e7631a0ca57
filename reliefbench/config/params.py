"""Reading params.yaml, and refusing one that cannot mean what its author meant."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from reliefbench.config import PARAMS
from reliefbench.config.datasets import Dataset, Download, Transfer
from reliefbench.config.models import ModelSettings
from reliefbench.config.networks import Encoder
from reliefbench.config.replays import Replay
from reliefbench.config.runs import RUN_KINDS, BlendRun, Curve, External, Features, Probe, Run
from reliefbench.config.settings import Name, Runtime, Settings
from reliefbench.config.studies import Study
from reliefbench.errors import ReliefbenchError, nearest, quoted

T = TypeVar("T", bound=Settings)
# The section that each stage of dvc.yaml loops over.
STAGES = {
    "download": "downloads",
    "prepare": "datasets",
    "transfer": "transfers",
    "split": "studies",
    "audit": "studies",
    "features": "features",
    **{kind.stage: section for section, kind in RUN_KINDS.items()},
    "curve": "curves",
    "replay": "replays",
    "evaluate": "studies",
}


class ParamsError(ReliefbenchError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"params.yaml, {key}: {problem}")


class Params(Settings):
    downloads: dict[Name, Download] = {}
    datasets: dict[Name, Dataset] = {}
    transfers: dict[Name, Transfer] = {}
    studies: dict[Name, Study] = {}
    models: dict[Name, ModelSettings] = {}
    runs: dict[Name, Run] = {}
    encoders: dict[Name, Encoder] = {}
    features: dict[Name, Features] = {}
    probes: dict[Name, Probe] = {}
    finetunes: dict[Name, Run] = {}
    blends: dict[Name, BlendRun] = {}
    externals: dict[Name, External] = {}
    curves: dict[Name, Curve] = {}
    replays: dict[Name, Replay] = {}
    runtime: Runtime = Runtime()

    def all_runs(self) -> Iterator[tuple[str, str, Any]]:
        """The section, name and entry of every run, whichever stage makes it."""
        for section in RUN_KINDS:
            for name, run in getattr(self, section).items():
                yield section, name, run

    def all_models(self) -> Iterator[tuple[str, ModelSettings]]:
        """The key and settings of every model, and of every run that changes its model."""
        for name, model in self.models.items():
            yield f"models.{name}", model
        for section, name, run in self.all_runs():
            if getattr(run, "settings", None):
                yield f"{section}.{name}.settings", self.model_for(run)

    def models_of(self, study: str) -> list[str]:
        return sorted(run.model for _, _, run in self.all_runs() if run.study == study)

    def sources_of(self, dataset: str) -> list[Dataset]:
        pair = self.transfers.get(dataset)
        return [self.datasets[name] for name in ((pair.train, pair.test) if pair else (dataset,))]

    def model_for(self, run: Run, key: str = "settings") -> ModelSettings:
        """A run's model with the run's own settings laid over it."""
        base = self.models[run.model].model_dump(exclude_unset=True)
        return validated(ModelSettings, _overlay(base, run.settings), key)


def load_params(path: Path = PARAMS) -> Params:
    if not path.is_file():
        raise ReliefbenchError(f"{path} is not here. Work in a workspace, or make one: reliefbench init DIR")
    return parse_params(path.read_bytes())


def parse_yaml(text: str | bytes) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)  # YAML 1.2, as DVC reads it
    except YAMLError as error:
        raise ReliefbenchError(f"params.yaml is not valid YAML: {error}") from None


def parse_params(text: str | bytes) -> Params:
    params = validated(Params, parse_yaml(text))
    _check_names(params)
    _check_data(params)
    _check_runs(params)
    return params


def validated(kind: type[T], content: Any, key: str = "") -> T:
    try:
        return kind.model_validate(content)
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the spelling is the cause.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    place, found = error["loc"], error["input"]
    if error["type"] == "extra_forbidden":
        problem = f"unknown key. {nearest(place[-1], _type_at(kind, place[:-1]).model_fields)}"
    elif error["type"] == "missing":
        problem = "this key is missing."
    elif error["type"] == "literal_error":
        problem = f"found {quoted(found)}. {nearest(found, error['ctx']['expected'].split(chr(39))[1::2])}"
    elif error["type"] == "value_error":
        problem = f"{error['ctx']['error']}."
    elif error["type"] in ("model_type", "dict_type"):
        problem = f"found {quoted(found)}, expected keys and values ({{}} for none)."
    else:
        problem = f"found {quoted(found)}. {error['msg']}."
    steps = [key, *(str(step) for step in place if step not in ("[key]", "int", "str"))]
    raise ParamsError(".".join(filter(None, steps)) or "top level", problem)


def _type_at(kind: Any, place: tuple[int | str, ...]) -> Any:
    for step in place:
        kind = get_args(kind)[1] if get_origin(kind) is dict else kind.model_fields[step].annotation
        if type(None) in get_args(kind):
            kind = get_args(kind)[0]
    return kind


def _overlay(base: Any, changes: Any) -> Any:
    """Merge key by key, except that a block of another `kind` starts afresh."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    if changes.get("kind", base.get("kind")) != base.get("kind"):
        return changes
    return base | {key: _overlay(base.get(key), value) for key, value in changes.items()}


def _refers(key: str, name: str, what: str, known: Mapping[str, Any] | list[str]) -> None:
    if name not in known:
        raise ParamsError(key, f"there is no {what} {quoted(name)}. {nearest(name, known)}")


def _check_names(params: Params) -> None:
    """Names become files, and on macOS and Windows two that differ only in case are one file."""
    names = [
        (section, name, name)
        for section in dict.fromkeys(STAGES.values())
        for name in getattr(params, section)
    ]
    seen: dict[tuple[str, str], str] = {}
    for section, entry, name in [
        *names,
        *((s, key, f"{r.study}/{r.model}") for s, key, r in params.all_runs()),
    ]:
        folder = "datasets" if section == "transfers" else "models" if "/" in name else section
        if (other := seen.setdefault((folder, name.lower()), name)) != name:
            raise ParamsError(
                f"{section}.{entry}",
                f"{quoted(name)} and {quoted(other)} differ only in case, and would share files. Rename one.",
            )


def _check_data(params: Params) -> None:
    tables = [*params.datasets, *params.transfers]
    for name, pair in params.transfers.items():
        for side, dataset in pair:
            _refers(f"transfers.{name}.{side}", dataset, "dataset", params.datasets)
        if name in params.datasets or pair.train == pair.test:
            raise ParamsError(f"transfers.{name}", "a transfer joins two datasets under a third name.")
    for name, study in params.studies.items():
        _refers(f"studies.{name}.dataset", study.dataset, "dataset", tables)
    for name, features in params.features.items():
        _refers(f"features.{name}.dataset", features.dataset, "dataset", tables)
        _refers(f"features.{name}.encoder", features.encoder, "encoder", params.encoders)
        given = params.sources_of(features.dataset)[0].input
        if (params.encoders[features.encoder].kind == "text") != (given == "text"):
            raise ParamsError(f"features.{name}.encoder", f"this encoder cannot read {given} input.")


def _check_runs(params: Params) -> None:
    owners: dict[tuple[str, str], str] = {}
    for section, name, run in params.all_runs():
        key = f"{section}.{name}"
        _refers(f"{key}.study", run.study, "study", params.studies)
        if (owner := owners.setdefault((run.study, run.model), key)) != key:
            raise ParamsError(key, f"{owner} runs the same model on the same study. Give one a new model.")
        if not RUN_KINDS[section].trains:
            continue
        _refers(f"{key}.model", run.model, "model", params.models)
        model = params.model_for(run, f"{key}.settings")
        if model.section != section:
            raise ParamsError(key, f"runs of the model {run.model} belong under `{model.section}`.")
        if section == "probes":
            _refers(f"{key}.features", run.features, "features entry", params.features)
            wanted = {"dataset": params.studies[run.study].dataset, "encoder": model.encoder}
            if dict(params.features[run.features]) != wanted:
                raise ParamsError(f"{key}.features", f"this run needs the features entry for {wanted}.")
        if section == "blends":
            trained = [
                r.model for kind, _, r in params.all_runs() if RUN_KINDS[kind].trains and r.study == run.study
            ]
            for side in ("first", "second"):
                others = [other for other in trained if other != run.model]
                _refers(
                    f"{key}.{side}", getattr(run, side), f"other trained model on {run.study} named", others
                )
    for name in params.studies:
        if not params.models_of(name):
            raise ParamsError(f"studies.{name}", "no run uses this study. Add one, or take the study out.")
    for section in ("curves", "replays"):
        for name, entry in getattr(params, section).items():
            _refers(f"{section}.{name}.run", entry.run, "run", params.runs)
            run = params.runs[entry.run]
            if (run.study, run.model) != (entry.study, entry.model):
                raise ParamsError(
                    f"{section}.{name}", f"its run has study {run.study} and model {run.model}."
                )
