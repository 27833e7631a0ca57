"""Putting the files under inputs/ into DVC's care. Git ignores them, so otherwise no co-author gets them."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from reliefbench.config.params import STAGES, Params, ParamsError, parse_yaml
from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.pipeline.digests import visible_files
from reliefbench.pipeline.watched import folder_of, real_paths
from reliefbench.store import paths
from reliefbench.store.programs import call, output_of

# DVC reads every pointer file in each of its commands, so many files should share one.
_MOST_POINTERS = 20
_IN_A_COPY = "`dvc exp run --temp` works in a copy of the workspace, so it needs this path in full."


def sources_of(params: Params) -> list[Path]:
    """The files and folders that dvc.yaml names as the inputs of `prepare` and `external`."""
    datasets = [Path(dataset.path) for dataset in params.datasets.values()]
    return datasets + [Path(external.file) for external in params.externals.values()]


def own_stages() -> set[str]:
    """The names of the stages that the user has added to dvc.yaml."""
    return parse_yaml(paths.PIPELINE.read_bytes())["stages"].keys() - {*STAGES, "check", "report"}


def require_sources(params: Params) -> None:
    """Stop if a source file is missing, unless a stage or `dvc pull` can bring it."""
    for name, external in params.externals.items():
        path = Path(external.file)
        if not path.exists() and not _tracked_owner(path) and _without_stage_outputs({path}):
            raise ParamsError(f"externals.{name}.file", f"{path} is not there.")
    downloaded = [paths.raw(name) for name in params.downloads]
    for name, dataset in params.datasets.items():
        path = Path(dataset.path)
        if path in downloaded or path.exists() or _tracked_owner(path):
            continue
        hint = _IN_A_COPY if ".." in path.parts else dataset.about
        raise ParamsError(f"datasets.{name}.path", f"{path} is not there. {hint}".strip())


def pointer_of(path: Path) -> Path:
    """The small file in Git by which DVC tracks a file or folder."""
    return Path(f"{path}.dvc")


def track(inputs: Iterable[Path], sources: list[Path]) -> None:
    """Run `dvc add` on the inputs under inputs/ that a co-author's `dvc pull` would miss or get outdated.

    `sources` are those that dvc.yaml names. Once they are tracked, `dvc repro` updates their pointers itself.
    """
    source_owners = {_tracked_owner(path) for path in _under_inputs(sources)}
    targets: set[Path] = set()
    for path in _under_inputs(inputs):
        owner = _tracked_owner(path)
        if owner is None:
            targets.update(_untracked_parts(path))
        elif owner not in source_owners and _is_outdated(owner):
            targets.add(owner)
    targets = _without_stage_outputs(targets)
    if not targets:
        return
    if len(targets) > _MOST_POINTERS:
        raise ReliefbenchError(_how_to_track(sorted(targets)))
    names = sorted(map(str, targets))
    call(Path(), "dvc", "add", "--", *names)
    for target in targets:
        pointer_of(target).touch()  # DVC does not write a pointer again that stays the same
    log.info("DVC now tracks %s, so `dvc push` shares it. Commit the .dvc files.", first_few(names))


def track_images(images: list[Path], sources: list[Path]) -> None:
    """Track the images that a table names, as one folder where they have one."""
    folder = folder_of(real_paths(images))
    track([folder] if folder else images, sources)


def _under_inputs(places: Iterable[Path]) -> Iterator[Path]:
    inputs = Path.cwd() / paths.INPUTS
    for place in places:
        real = place.resolve()
        if real.is_relative_to(inputs) and real.exists():
            yield real.relative_to(Path.cwd())


def _tracked_owner(path: Path) -> Path | None:
    """The path itself, or the folder above it, that has a pointer."""
    for place in (path, *path.parents[:-1]):
        if pointer_of(place).is_file():
            return place
    return None


def _is_outdated(owner: Path) -> bool:
    pointer = pointer_of(owner)
    if "\ndeps:" in pointer.read_text("utf-8"):  # from `dvc import`, which `dvc add` would overwrite
        return False
    written = pointer.stat().st_mtime_ns
    return any(path.lstat().st_ctime_ns > written for path in (owner, *owner.rglob("*")))


def _untracked_parts(path: Path) -> Iterator[Path]:
    """The largest parts of a path that neither Git nor DVC would share."""
    if path.suffix == ".dvc" or path.name.startswith(".") or pointer_of(path).exists():
        return
    if path.is_dir() and any(path.rglob("*.dvc")):
        for child in path.iterdir():
            yield from _untracked_parts(child)
    elif any(visible_files(path)) and _git_ignores(path):
        yield path


def _git_ignores(path: Path) -> bool:
    listing = ["--literal-pathspecs", "ls-files", "--others", "--ignored", "--exclude-standard"]
    is_in_git = output_of(Path(), "git", "--literal-pathspecs", "ls-files", "--", str(path))
    return not is_in_git and bool(output_of(Path(), "git", *listing, "--", str(path)))


def _without_stage_outputs(targets: set[Path]) -> set[Path]:
    """A stage of the user's own may write into inputs/, and DVC tracks that already."""
    if not targets or not own_stages():
        return targets
    graph = call(Path(), "dvc", "dag", "--outs", "--dot")
    tracked = map(Path, re.findall(r'^"(.*)";$', graph, re.MULTILINE))
    outputs = [path.resolve() for path in tracked if not pointer_of(path).exists()]
    return {
        target
        for target in targets
        if not any(
            target.resolve().is_relative_to(out) or out.is_relative_to(target.resolve()) for out in outputs
        )
    }


def _how_to_track(files: list[Path]) -> str:
    folder = next(parent for parent in files[0].parents if all(parent in file.parents for file in files))
    commands = [shlex.join(["dvc", "remove", str(pointer)]) for pointer in sorted(folder.rglob("*.dvc"))]
    commands.append(shlex.join(["dvc", "add", str(folder)]))
    return (
        f"Neither Git nor DVC tracks {first_few(files)}, so a co-author would not get them. Track their "
        f"whole folder, which deletes none of your files, and go on: {' && '.join(commands)} && dvc repro"
    )
