"""Clearing away the files and lock entries of what params.yaml no longer holds.

DVC leaves them, and would hash them into the folders that later stages depend on.
Only files that the pipeline is known to have written go. Downloads stay:
they are slow to get again, and no stage depends on them unless it reads them.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reliefbench.config.params import STAGES, Params, parse_yaml
from reliefbench.config.runs import RUN_KINDS
from reliefbench.errors import ReliefbenchError, log
from reliefbench.store import paths
from reliefbench.store.files import read_json, write_json, write_text


def prune(params: Params) -> None:
    locked = {} if _lock_is_tidy(params) else _mended_lock().get("stages", {})
    ours = {entry: stage for entry, stage in locked.items() if entry.partition("@")[0] in STAGES}
    written = {Path(out["path"]) for stage in ours.values() for out in stage.get("outs", [])}
    # The lock has only the folder of a study's metric files.
    runs = [(file.parent.name, file.stem) for file in written]
    written |= {paths.metrics(*run) for run in runs if paths.predictions(*run) in written}
    written |= set(map(Path, read_json(paths.OWNED) if paths.OWNED.exists() else []))
    owned = set(_owned(params))
    sources = [
        *(one.path for one in params.datasets.values()),
        *(one.file for one in params.externals.values()),
    ]
    for file in written - owned:
        if file.is_file() and not any(file.resolve().is_relative_to(Path(one).resolve()) for one in sources):
            file.unlink()
            if len(file.parts) > 2:
                with suppress(OSError):  # the folder holds more
                    file.parent.rmdir()
    paths.SUMMARIES.mkdir(parents=True, exist_ok=True)  # the report depends on it, even with no study
    write_json(paths.OWNED, sorted(file.as_posix() for file in owned))
    _forget([entry for entry in ours if _is_stale(entry, params)])


def _is_stale(entry: str, params: Params) -> bool:
    stage, _, name = entry.partition("@")
    return stage in STAGES and name not in getattr(params, STAGES[stage])


def _lock_is_tidy(params: Params) -> bool:
    """Parsing the lock is slow. If DVC has started us it is whole, and its names are easy to find."""
    if not ("DVC_ROOT" in os.environ and paths.OWNED.exists() and paths.LOCK.exists()):
        return False
    entries = re.findall(r"^  (\S+):", paths.LOCK.read_text("utf-8"), re.MULTILINE)
    return not any(_is_stale(entry, params) for entry in entries)


def _owned(params: Params) -> Iterator[Path]:
    yield from map(paths.prepared, [*params.datasets, *params.transfers])
    yield from map(paths.features, params.features)
    yield from map(paths.curve, params.curves)
    yield from map(paths.replay, params.replays)
    for study in params.studies:
        yield from (place(study) for place in (paths.examples, paths.splits, paths.audit, paths.summary))
        yield from (paths.plots(study) / f"{plot}.json" for plot in paths.PLOTS)
    for section, _, run in params.all_runs():
        yield from (
            getattr(paths, out)(run.study, run.model) for out in (*RUN_KINDS[section].outputs, "metrics")
        )


def _forget(entries: list[str]) -> None:
    if entries:
        from dvc.utils.serialize import modify_yaml  # DVC's own writer, so that the rest keeps its bytes

        with modify_yaml(paths.LOCK) as content:
            for entry in entries:
                del content["stages"][entry]


def _mended_lock() -> dict[str, Any]:
    """DVC rewrites its lock file in place, so a kill can cut it short, and DVC then refuses to start."""
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from voluptuous import Invalid

    def whole(text: str) -> dict[str, Any]:
        try:
            return COMPILED_LOCKFILE_SCHEMA(parse_yaml(text))
        except (ReliefbenchError, Invalid):
            return {}

    if not paths.LOCK.exists():
        return {}
    if content := whole(text := paths.LOCK.read_text("utf-8", errors="replace")):
        return content
    starts = [found.start() for found in re.finditer(r"^  \S", text, re.MULTILINE)]
    if len(starts) < 2:
        paths.LOCK.unlink()
    elif content := whole(text[: starts[-1]]):
        write_text(paths.LOCK, text[: starts[-1]])
    else:
        raise ReliefbenchError(
            f"{paths.LOCK} is damaged. Restore it with `git checkout {paths.LOCK}`, or delete it."
        )
    log.warning("warning: %s was cut short. DVC will restore or rerun the stages that it lost.", paths.LOCK)
    return content
