"""`reliefbench upgrade`: bringing a workspace to the installed release, with every edit kept or set aside."""

import io
from pathlib import Path

from packaging.version import Version
from ruamel.yaml import YAML, YAMLError

from reliefbench import __version__
from reliefbench.errors import ReliefbenchError, first_few
from reliefbench.pipeline.manifest import FORMAT_VERSION
from reliefbench.pipeline.watched import watch, watch_library
from reliefbench.store import paths
from reliefbench.workspace import migration
from reliefbench.workspace.installation import installed_source
from reliefbench.workspace.layout import PATTERN_FILES, digest, release_files, write_manifest
from reliefbench.workspace.upgrade_plan import Plan

# No stage runs these, so the user's version can stay where it is.
_NOT_RUN = ("README.md", "pyproject.toml")
_OWN_CODE = "Your own code stays as it is. If one of its imports fails, the changelog gives the new one."
_RERUNS = "The next `dvc repro` runs each stage whose code has changed. Downloads are not fetched again."
_REDO = "Make your edit again if you need it."


def plan_upgrade() -> Plan:
    """Work out what would bring the workspace in the current folder to the installed release."""
    old = migration.manifest_of_any_format()
    if old is None:
        raise ReliefbenchError(
            "There is no workspace to upgrade here, and nothing was changed. "
            "Run this in a folder that `reliefbench init` made."
        )
    if Version(old.release) > Version(__version__):
        raise ReliefbenchError(
            f"This workspace is on reliefbench {old.release}, which is later than the installed "
            f"{__version__}. `make install` gets its release."
        )
    plan = Plan(old, release_files(sample=Path("sample").is_dir()))
    migration.migrate(plan)
    for name in sorted(old.files.keys() | plan.release_files.keys()):
        _plan_file(plan, name)
    return plan


def describe(plan: Plan) -> str:
    """Say what a plan changes, and which stages will run again."""
    is_same_code = (plan.old.release, plan.old.source) == (__version__, installed_source())
    if is_same_code and not plan.writes and not plan.deletions:
        return f"This workspace is on reliefbench {__version__} already."
    changes = [f"  {line}" for line in plan.summary()]
    heading = f"From reliefbench {plan.old.release} to {__version__}:"
    return "\n".join([heading, *changes, _OWN_CODE, _RERUNS])


def apply(plan: Plan) -> None:
    """Carry out a plan. The new manifest comes last, so an upgrade that is cut short can be run again."""
    if not paths.MANIFEST.exists():
        plan.old.write(Path())
    plan.change_files()
    watch_library()
    if plan.old.format < FORMAT_VERSION:
        watch(paths.WATCHED_OWN, [])
    write_manifest(Path(), plan.release_files)


def _plan_file(plan: Plan, name: str) -> None:
    file = Path(name)
    present = file.read_bytes() if file.is_file() else None
    new = plan.release_files.get(name)
    if present == new:
        return
    if present is not None and digest(present) != plan.old.files.get(name):
        _plan_edited_file(plan, file, present, new)
    elif new is None:
        plan.deletions.add(file)
    else:
        plan.writes[file] = new


def _plan_edited_file(plan: Plan, file: Path, edited: bytes, new: bytes | None) -> None:
    name = file.as_posix()
    is_unchanged_in_release = new is not None and digest(new) == plan.old.files.get(name)
    if name in _NOT_RUN or is_unchanged_in_release:
        plan.notes.append(f"keep: your {file}.")
    elif new is None:
        plan.set_aside(file, "The installed library runs in its place, without your edit.")
        plan.deletions.add(file)
    elif name in PATTERN_FILES:  # a lost line could let private data into Git
        new_lines = [line for line in new.splitlines() if line not in edited.splitlines()]
        if new_lines:  # the last pattern that matches wins, so the user's come last
            plan.writes[file] = b"\n".join([*new_lines, edited])
        plan.notes.append(f"keep: your lines in {file}.")
    elif file == paths.PIPELINE:
        merged, own_stages = _with_own_stages(plan, edited, new)
        if merged != edited:
            kept = f"These stay in the new one: {first_few(own_stages)}. Make any other edit again."
            plan.set_aside(file, kept if own_stages else _REDO)
            plan.writes[file] = merged
    else:
        plan.set_aside(file, _REDO)
        plan.writes[file] = new


def _with_own_stages(plan: Plan, edited: bytes, new: bytes) -> tuple[bytes, list[str]]:
    """The release's dvc.yaml followed by the stages and sections that the user has added, and their names."""
    yaml = YAML()
    released = yaml.load(new)
    try:
        users = yaml.load(edited)
        stages = {name: stage for name, stage in users["stages"].items() if name not in released["stages"]}
    except (YAMLError, LookupError, TypeError, AttributeError):
        return new, []
    for stage in stages.values():
        migration.migrate_stage(stage.get("do", stage), plan)
    sections = {name: section for name, section in users.items() if name not in released}
    additions = io.BytesIO()
    if stages:
        yaml.dump({"stages": stages}, additions)
    if sections:
        yaml.dump(sections, additions)
    return new + additions.getvalue().removeprefix(b"stages:\n"), [*stages, *sections]
