"""Clearing away the files and lock entries of what params.yaml no longer holds.

DVC leaves them, and would hash them into the folders that later stages depend on.
Downloads stay: they are slow to get again, and no stage depends on them unless it reads them.
"""

import re
from pathlib import Path
from typing import Any

from reliefbench.frame import paths
from reliefbench.frame.errors import ReliefbenchError, log
from reliefbench.frame.files import remove, write_text
from reliefbench.frame.params import Params, parse_yaml

LOCK = Path("dvc.lock")
STAGES = {
    "download": "downloads",
    "prepare": "datasets",
    "transfer": "transfers",
    "split": "studies",
    "audit": "studies",
    "features": "features",
    "train": "runs",
    "probe": "probes",
    "finetune": "finetunes",
    "blend": "blends",
    "external": "externals",
    "curve": "curves",
    "evaluate": "studies",
}


def prune(params: Params) -> list[str]:
    """Delete what no entry owns, and return the paths that the entries do own."""
    runs = [(run.study, run.model) for _, _, run in params.all_runs()]
    trained = [(run.study, run.model) for section, _, run in params.all_runs() if section != "externals"]
    studies = [(name,) for name in params.studies]
    owners: dict = {
        paths.prepared: [(name,) for name in (*params.datasets, *params.transfers)],
        paths.features: [(name,) for name in params.features],
        paths.curve: [(name,) for name in params.curves],
        paths.loss: [(run.study, run.model) for run in params.finetunes.values()],
        paths.model: trained,
        **dict.fromkeys([paths.examples, paths.splits, paths.audit, paths.summary, paths.plots], studies),
        **dict.fromkeys([paths.predictions, paths.scores, paths.metrics], runs),
    }
    owned = set()
    for place, names in owners.items():
        owned |= {place(*name) for name in names}
        for path in set(Path().glob(place(*"*" * place.__code__.co_argcount).as_posix())) - owned:
            remove(path)
            if len(path.parts) > 2 and not any(path.parent.iterdir()):
                path.parent.rmdir()
    paths.SUMMARIES.mkdir(parents=True, exist_ok=True)  # the report depends on it, even with no study
    _prune_lock(params)
    return sorted(path.as_posix() for path in owned)


def _mended_lock() -> dict[str, Any]:
    """DVC rewrites its lock file in place, so a kill can cut it short, and DVC then refuses to start."""
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from voluptuous import Invalid

    def whole(text: str) -> dict[str, Any]:
        try:
            return COMPILED_LOCKFILE_SCHEMA(parse_yaml(text))
        except (ReliefbenchError, Invalid):
            return {}

    if not LOCK.exists():
        return {}
    if content := whole(text := LOCK.read_text("utf-8", errors="replace")):
        return content
    starts = [found.start() for found in re.finditer(r"^  \S", text, re.MULTILINE)]
    if len(starts) < 2:
        LOCK.unlink()
    elif content := whole(text[: starts[-1]]):
        write_text(LOCK, text[: starts[-1]])
    else:
        raise ReliefbenchError(f"{LOCK} is damaged. Restore it with `git checkout {LOCK}`, or delete it.")
    log.warning("warning: %s was cut short. DVC will restore or rerun the stages that it lost.", LOCK)
    return content


def _prune_lock(params: Params) -> None:
    locked = _mended_lock().get("stages", {})
    parts = (entry.partition("@") for entry in locked)
    stale = [
        f"{stage}@{name}"
        for stage, _, name in parts
        if stage in STAGES and name not in getattr(params, STAGES[stage])
    ]
    if stale:
        from dvc.utils.serialize import modify_yaml  # DVC's own writer, so that the rest keeps its bytes

        with modify_yaml(LOCK) as content:
            for entry in stale:
                del content["stages"][entry]
