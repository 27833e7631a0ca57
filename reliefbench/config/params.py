"""Reading params.yaml, and refusing one that cannot mean what its author meant."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from reliefbench.config import PARAMS
from reliefbench.config.codebooks import CodebookData
from reliefbench.config.datasets import Dataset, Download, Transfer
from reliefbench.config.display_names import DisplayNames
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
    "needs": "codebooks",
    "evidence": "codebooks",
    "evaluate": "studies",
}


class ParamsError(ReliefbenchError):
    """A wrong entry of params.yaml. `key` is its path, such as `models.lr.estimator.C`."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"params.yaml, {key}: {problem}")


class Params(Settings):
    """The whole of params.yaml, with a field for each section. The manual explains each key."""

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
    codebooks: dict[Name, CodebookData] = {}
    display_names: DisplayNames = DisplayNames()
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
        """The names of the models that run on a study."""
        return sorted(run.model for _, _, run in self.all_runs() if run.study == study)

    def sources_of(self, dataset: str) -> list[Dataset]:
        """The entry of a dataset, or the two entries that a transfer joins."""
        if dataset in self.transfers:
            transfer = self.transfers[dataset]
            return [self.datasets[transfer.train], self.datasets[transfer.test]]
        return [self.datasets[dataset]]

    def model_for(self, run: Run, key: str = "settings") -> ModelSettings:
        """A run's model with the run's own settings laid over it."""
        base = self.models[run.model_entry].model_dump(exclude_unset=True)
        return validated(ModelSettings, _overlay(base, run.settings), key)


def load_params(path: Path = PARAMS) -> Params:
    """Read and validate a workspace's params.yaml."""
    if not path.is_file():
        raise ReliefbenchError(f"{path} is not here. Work in a workspace, or make one: reliefbench init DIR")
    return parse_params(path.read_bytes())


def parse_yaml(text: str | bytes) -> Any:
    """The content of a params.yaml, not validated."""
    try:
        return YAML(typ="safe", pure=True).load(text)  # YAML 1.2, as DVC reads it
    except YAMLError as error:
        raise ReliefbenchError(f"params.yaml is not valid YAML: {error}") from None


def parse_params(text: str | bytes) -> Params:
    """Validate the text of a params.yaml: each entry by itself, and then the references between them."""
    params = validated(Params, parse_yaml(text))
    _check_names(params)
    _check_data(params)
    _check_runs(params)
    _check_curves_and_replays(params)
    return params


def validated(kind: type[T], content: Any, key: str = "") -> T:
    """Turn the part of params.yaml at `key` into its type, or raise a `ParamsError` for the first fault."""
    try:
        return kind.model_validate(content)
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the spelling is the cause.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    steps = [key, *(str(step) for step in error["loc"] if step not in ("[key]", "int", "str"))]
    path = ".".join(step for step in steps if step)
    raise ParamsError(path or "top level", _problem(kind, error))


def _problem(kind: type[Settings], error: ErrorDetails) -> str:
    place = error["loc"]
    found = error["input"]
    match error["type"]:
        case "extra_forbidden":
            return f"unknown key. {nearest(place[-1], _type_at(kind, place[:-1]).model_fields)}"
        case "missing":
            return "this key is missing."
        case "literal_error":
            choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
            return f"found {quoted(found)}. {nearest(found, choices)}"
        case "value_error":
            return f"{error['ctx']['error']}."
        case "model_type" | "dict_type":
            return f"found {quoted(found)}, expected keys and values ({{}} for none)."
        case _:
            return f"found {quoted(found)}. {error['msg']}."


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


def _require_known(key: str, name: str, noun: str, known: Collection[str]) -> None:
    if name not in known:
        raise ParamsError(key, f"there is no {noun} {quoted(name)}. {nearest(name, known)}")


def _check_names(params: Params) -> None:
    """Names become files, and on macOS and Windows two that differ only in case are one file."""
    seen: dict[tuple[str, str], str] = {}
    for key, folder, name in _file_names(params):
        earlier = seen.setdefault((folder, name.lower()), name)
        if earlier != name:
            raise ParamsError(
                key,
                f"{quoted(name)} and {quoted(earlier)} differ only in case, "
                "and would share files. Rename one.",
            )


def _file_names(params: Params) -> Iterator[tuple[str, str, str]]:
    """Each entry's key, the kind of folder in which its files lie, and their name there."""
    for section in dict.fromkeys(STAGES.values()):
        folder = "datasets" if section == "transfers" else section
        for name in getattr(params, section):
            yield f"{section}.{name}", folder, name
    for section, name, run in params.all_runs():
        yield f"{section}.{name}", "models", f"{run.study}/{run.model}"


def _check_data(params: Params) -> None:
    tables = [*params.datasets, *params.transfers]
    for name, transfer in params.transfers.items():
        _require_known(f"transfers.{name}.train", transfer.train, "dataset", params.datasets)
        _require_known(f"transfers.{name}.test", transfer.test, "dataset", params.datasets)
        if name in params.datasets or transfer.train == transfer.test:
            raise ParamsError(f"transfers.{name}", "a transfer joins two datasets under a third name.")
    for name, study in params.studies.items():
        _require_known(f"studies.{name}.dataset", study.dataset, "dataset", tables)
    for name, codebook in params.codebooks.items():
        for key, dataset in codebook:
            _require_known(f"codebooks.{name}.{key}", dataset, "dataset", params.datasets)
    for name, features in params.features.items():
        _require_known(f"features.{name}.dataset", features.dataset, "dataset", tables)
        _require_known(f"features.{name}.encoder", features.encoder, "encoder", params.encoders)
        input_kind = params.sources_of(features.dataset)[0].input
        if params.encoders[features.encoder].input != input_kind:
            raise ParamsError(f"features.{name}.encoder", f"this encoder cannot read {input_kind} input.")


def _check_runs(params: Params) -> None:
    keys: dict[tuple[str, str], str] = {}
    for section, name, run in params.all_runs():
        key = f"{section}.{name}"
        _require_known(f"{key}.study", run.study, "study", params.studies)
        earlier = keys.setdefault((run.study, run.model), key)
        if earlier != key:
            raise ParamsError(key, f"{earlier} runs the same model on the same study. {_own_name(run)}")
        if RUN_KINDS[section].trains:
            _check_model_of_run(params, section, key, run)
    for name in params.studies:
        if not params.models_of(name):
            raise ParamsError(f"studies.{name}", "no run uses this study. Add one, or take the study out.")


def _own_name(run: Run | External) -> str:
    """How to give a run a name of its own."""
    variant_of = f", variant_of: {run.model_entry}" if isinstance(run, Run) else ""
    return f"Give this run a name of its own, as in `model: {run.model}-2{variant_of}`."


def _check_model_entry(params: Params, key: str, run: Run) -> None:
    if run.variant_of:
        _require_known(f"{key}.variant_of", run.variant_of, "model", params.models)
        if run.model != run.variant_of and run.model in params.models:
            problem = f"{quoted(run.model)} is another model's name. Give the variant a new one."
            raise ParamsError(f"{key}.model", problem)
    elif run.model not in params.models:
        raise ParamsError(
            f"{key}.model",
            f"there is no model {quoted(run.model)}. {nearest(run.model, params.models)} "
            "If this is the run's own name, name its model with `variant_of`.",
        )


def _check_model_of_run(params: Params, section: str, key: str, run: Run) -> None:
    _check_model_entry(params, key, run)
    model = params.model_for(run, f"{key}.settings")
    if model.section != section:
        raise ParamsError(key, f"runs of the model {run.model_entry} belong under `{model.section}`.")
    if isinstance(run, Probe):
        _require_known(f"{key}.features", run.features, "features entry", params.features)
        wanted = {"dataset": params.studies[run.study].dataset, "encoder": model.encoder}
        if dict(params.features[run.features]) != wanted:
            raise ParamsError(f"{key}.features", f"this run needs the features entry for {wanted}.")
    if isinstance(run, BlendRun):
        candidates = [
            other.model
            for other_section, _, other in params.all_runs()
            if RUN_KINDS[other_section].trains and other.study == run.study and other.model != run.model
        ]
        noun = f"other trained model on {run.study} named"
        _require_known(f"{key}.first", run.first, noun, candidates)
        _require_known(f"{key}.second", run.second, noun, candidates)


def _check_curves_and_replays(params: Params) -> None:
    for section in ("curves", "replays"):
        for name, entry in getattr(params, section).items():
            key = f"{section}.{name}"
            _require_known(f"{key}.run", entry.run, "run", params.runs)
            run = params.runs[entry.run]
            if (run.study, run.model) != (entry.study, entry.model):
                raise ParamsError(key, f"its run has study {run.study} and model {run.model}.")
