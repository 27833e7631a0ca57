"""Workspaces of earlier formats, which `upgrade` brings to today's. No other code knows them.

Format 1 (release 0.1) had no manifest, and held a copy of the library with the user's own modules inside it.
Format 2 (release 0.2) left those modules in reliefbench/. In both, params.yaml could name a built-in kind by
its import path, and some settings had other defaults. Format 3 (release 0.3) kept all of a run's scores in
its metric file, which the next `dvc repro` writes anew.
"""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from reliefbench import __version__
from reliefbench.config.params import parse_yaml
from reliefbench.errors import ReliefbenchError
from reliefbench.models.kinds import KINDS
from reliefbench.pipeline.manifest import Manifest, read_manifest
from reliefbench.store import paths
from reliefbench.store.files import read_json, sha256
from reliefbench.workspace.upgrade_plan import Plan

# The keys that lead to a value of params.yaml.
Place = tuple[str, ...]

_OLD_PACKAGE = Path("reliefbench")
# models/model_migration.py looks here for the classes that old saved models name.
_OWN_PACKAGE = Path("own")
_LEFTOVERS = ("data/check/passed", "data/check/owned.json", ".watched/own/README")
# The built-in kinds, by the last word of the import paths that they have had.
_OLD_KINDS = {
    "TextFeatures": ("features", "tfidf"),
    "word_counts": ("features", "counts"),
    "frozen": ("features", "frozen"),
    "Majority": ("estimator", "majority"),
    "bernoulli": ("estimator", "bernoulli-nb"),
    "multinomial": ("estimator", "multinomial-nb"),
    "AuthorsNaiveBayes": ("estimator", "authors-nb"),
    "SharedKernelSVC": ("estimator", "svc"),
    "NystroemSVC": ("estimator", "nystroem-svc"),
    "Tuned": ("estimator", "tuned"),
    "NewEvent": ("estimator", "new-event"),
    "NewEventBest": ("estimator", "new-event-best"),
}


def manifest_of_any_format() -> Manifest | None:
    """The manifest of the workspace in the current folder, or None if the folder is no workspace.

    A workspace of format 1 is known by its copy of the library: most of those files have the very bytes
    that release 0.1 wrote.
    """
    if paths.MANIFEST.exists():
        return read_manifest()
    if not (paths.PIPELINE.is_file() and paths.PARAMS.is_file()):
        return None
    manifest = Manifest(**read_json(Path(__file__).with_name("format-1.json")))
    copied = [name for name in manifest.files if Path(name).is_relative_to(_OLD_PACKAGE)]
    intact = [name for name in copied if Path(name).is_file() and sha256(Path(name)) == manifest.files[name]]
    return manifest if 2 * len(intact) > len(copied) else None


def require_todays_format() -> None:
    """Stop a command from writing settings into a workspace whose stages would not understand them."""
    manifest = manifest_of_any_format()
    if manifest and manifest.format == 1:
        raise ReliefbenchError(
            f"This workspace is on reliefbench {manifest.release}, and {__version__} is installed. "
            f"Move it to {__version__} with `reliefbench upgrade`."
        )


def migrate(plan: Plan) -> None:
    """Add to a plan what a workspace of an earlier format needs besides the release's files."""
    if plan.old.format > 2:
        return
    plan.deletions.update(file for file in map(Path, _LEFTOVERS) if file.is_file())
    renamed_modules = _move_own_files(plan)
    text = paths.PARAMS.read_bytes()
    parse_yaml(text)  # which says where it is not valid
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 1000
    params = yaml.load(text)
    changes = [*_rename_kinds(params, (), renamed_modules), *_write_old_defaults(params)]
    if changes:
        file = io.BytesIO()
        yaml.dump(params, file)
        plan.writes[paths.PARAMS] = file.getvalue()
        plan.notes += [f"params.yaml: {change}" for change in changes]


def migrate_stage(stage: dict[str, Any], plan: Plan) -> None:
    """Make a stage of the user's own follow their moved files, and depend on none that are gone."""
    if plan.old.format > 2:
        return
    dependencies = []
    for dependency in stage.get("deps") or []:
        path = Path(dependency)
        if not path.is_relative_to(_OLD_PACKAGE):
            if not path.is_relative_to("data/check"):
                dependencies.append(dependency)
        elif any(file.is_relative_to(_moved(path)) for file in plan.writes):
            dependencies.append(_moved(path).as_posix())
    if "deps" in stage:
        stage["deps"] = dependencies


def _moved(path: Path) -> Path:
    return _OWN_PACKAGE / path.relative_to(_OLD_PACKAGE)


def _module_name(file: Path) -> str:
    return ".".join(file.with_suffix("").parts).removesuffix(".__init__")


def _move_own_files(plan: Plan) -> dict[str, str]:
    """Return the new import path of each module that moves."""
    renamed: dict[str, str] = {}
    is_a_checkout = (_OLD_PACKAGE / "pyproject.toml").exists() or _OLD_PACKAGE.resolve() == paths.LIBRARY
    if is_a_checkout or _OLD_PACKAGE.is_symlink():
        return renamed
    for file in sorted(_OLD_PACKAGE.rglob("*")):
        if not file.is_file() or file.as_posix() in plan.old.files or "__pycache__" in file.parts:
            continue
        destination = _moved(file)
        if destination.exists() and destination.read_bytes() != file.read_bytes():
            raise ReliefbenchError(
                f"Your {file} must move to {destination}, and another file is there. Rename one of them, "
                "and upgrade again."
            )
        plan.writes[destination] = file.read_bytes()
        plan.deletions.add(file)
        plan.notes.append(f"move: your {file}, to {destination}.")
        if file.suffix == ".py":
            renamed[_module_name(file)] = _module_name(destination)
    return renamed


def _rename_kinds(block: object, place: Place, renamed_modules: dict[str, str]) -> Iterator[str]:
    """Give today's name to each `kind` that is an import path in the old library, and describe the change."""
    if isinstance(block, list):
        for inner in block:
            yield from _rename_kinds(inner, place, renamed_modules)
    if not isinstance(block, dict):
        return
    for key, inner in block.items():
        yield from _rename_kinds(inner, (*place, str(key)), renamed_modules)
    module, _, name = str(block.get("kind")).rpartition(".")
    if module in renamed_modules:
        block["kind"] = f"{renamed_modules[module]}.{name}"
    elif name in _OLD_KINDS and module.partition(".")[0] == _OLD_PACKAGE.name:
        section, kind = _OLD_KINDS[name]
        # The estimator inside a meta-estimator is always named by its import path.
        is_outermost = place[-1] == section and place[-2] != "estimator"
        block["kind"] = kind if is_outermost else KINDS[section][kind].import_path
    else:
        return
    yield f"{'.'.join(place)}.kind becomes {block['kind']}."


def _write_old_defaults(params: dict[str, Any]) -> Iterator[str]:
    """Write out each setting that an entry leaves to a default which has changed, and describe the change."""
    for name, dataset in (params.get("datasets") or {}).items():
        columns = dataset.get("columns")
        if not columns:
            continue
        old_defaults: dict[str, str | bool] = {}
        if not columns.get("id"):
            old_defaults["ids"] = "rows"
        if not Path(dataset.get("path", "")).is_file():
            old_defaults["subfolders"] = False
        if columns.get("form") == "lists":
            old_defaults["empty_labels"] = "none"
        for key, value in old_defaults.items():
            if key not in columns:
                columns[key] = value
                yield f"datasets.{name}.columns gets `{key}: {str(value).lower()}`, its old default."
