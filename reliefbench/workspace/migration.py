"""Workspaces of formats 1 and 2, which `upgrade` brings to today's format. No other code knows them.

Format 1 (release 0.1) had no manifest, and held a copy of the library with the user's own modules inside it.
Format 2 (release 0.2) left those modules in reliefbench/. In both, params.yaml could name a built-in kind by
its import path, and some settings had other defaults.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reliefbench import __version__
from reliefbench.config.params import parse_yaml
from reliefbench.errors import ReliefbenchError
from reliefbench.models.kinds import KINDS
from reliefbench.pipeline.manifest import Manifest, read_manifest
from reliefbench.store import paths
from reliefbench.store.files import read_json, sha256
from reliefbench.workspace import yaml_edits
from reliefbench.workspace.upgrade_plan import Plan
from reliefbench.workspace.yaml_edits import Place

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
    """Add to a plan what a workspace of format 1 or 2 needs besides the release's files."""
    plan.deletions.update(file for file in map(Path, _LEFTOVERS) if file.is_file())
    _move_own_files(plan)
    before = paths.PARAMS.read_bytes().decode()
    text = _with_todays_kinds(before, plan)
    # One at a time, since two entries may share a block through a YAML anchor.
    while implied := next(_implied_settings(parse_yaml(text)), None):
        place, key, value = implied
        text = yaml_edits.with_key(text, place, key, value)
        plan.notes.append(
            f"params.yaml: {'.'.join(place)} gets `{key}: {str(value).lower()}`, its old default."
        )
    if text != before:
        plan.writes[paths.PARAMS] = text.encode()


def migrate_stage(stage: dict[str, Any], plan: Plan) -> None:
    """Make a stage of the user's own follow their moved files, and depend on none that are gone."""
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


def _move_own_files(plan: Plan) -> None:
    is_a_checkout = (_OLD_PACKAGE / "pyproject.toml").exists() or _OLD_PACKAGE.resolve() == paths.LIBRARY
    if is_a_checkout or _OLD_PACKAGE.is_symlink():
        return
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
            plan.renamed_modules[_module_name(file)] = _module_name(destination)


def _with_todays_kinds(text: str, plan: Plan) -> str:
    replacements = {}
    for place, node in yaml_edits.scalars(text):
        if place[-1:] != ("kind",) or not node.value.startswith(f"{_OLD_PACKAGE}."):
            continue
        module, _, name = node.value.rpartition(".")
        if module in plan.renamed_modules:
            replacements[node] = f"{plan.renamed_modules[module]}.{name}"
        elif name in _OLD_KINDS:
            block, kind = _OLD_KINDS[name]
            # The estimator inside a meta-estimator is always named by its import path.
            is_outermost = place[-2] == block and place[-3] != "estimator"
            replacements[node] = kind if is_outermost else KINDS[block][kind].import_path
        else:
            continue
        plan.notes.append(f"params.yaml: {'.'.join(place)} becomes {replacements[node]}.")
    return yaml_edits.with_replacements(text, replacements)


def _implied_settings(params: dict[str, Any]) -> Iterator[tuple[Place, str, str | bool]]:
    """The settings that an entry leaves to a default which has changed, with that old default."""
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
                yield ("datasets", str(name), "columns"), key, value
