"""Clearing away the files and lock records of what params.yaml no longer holds.

DVC leaves them, and would hash them into the folders that later stages depend on. A file goes only if a
built-in stage writes to its path, and its content is what the pipeline wrote. Downloads stay, since they are
slow to get again.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from reliefbench.config.params import STAGES, Params
from reliefbench.config.runs import RUN_KINDS
from reliefbench.errors import log
from reliefbench.pipeline.digests import file_md5
from reliefbench.pipeline.tracking import sources_of
from reliefbench.store import lock, paths
from reliefbench.store.files import read_json, write_json
from reliefbench.store.programs import call


def prune(params: Params) -> None:
    """Delete the results, and the records in dvc.lock, of every entry that has left params.yaml."""
    lock.repair()
    records = {name: record for name, record in lock.read_records().items() if _stage_of(name) in STAGES}
    wanted = set(_wanted_outputs(params))
    earlier = {file for name, record in records.items() for file in _recorded_outputs(name, record)}
    if paths.OWNED.exists():  # after a change of branch, dvc.lock does not know what the other one built
        earlier.update(map(Path, read_json(paths.OWNED)))
    written = set(lock.outputs(records).values())
    sources = [source.resolve() for source in sources_of(params)]
    for file in sorted(earlier - wanted):
        if not any(file.resolve().is_relative_to(source) for source in sources):
            _delete_if_ours(file, written)
    paths.SUMMARIES.mkdir(parents=True, exist_ok=True)  # the report depends on it, even with no study
    write_json(paths.OWNED, sorted(file.as_posix() for file in wanted))
    lock.forget([name for name in records if _entry_of(name) not in getattr(params, STAGES[_stage_of(name)])])


def _stage_of(name: str) -> str:
    return name.partition("@")[0]


def _entry_of(name: str) -> str:
    return name.partition("@")[2]


def _outputs(stage: str, name: str, entry: Mapping[str, object]) -> list[Path]:
    """The files that a built-in stage writes for one entry of params.yaml, as dvc.yaml names them."""
    kind = RUN_KINDS.get(STAGES[stage])
    if kind:
        places = [getattr(paths, output) for output in (*kind.outputs, "metrics")]
        return [place(str(entry.get("study")), str(entry.get("model"))) for place in places]
    plots = [paths.plots(name) / f"{plot}.json" for plot in paths.PLOTS]
    by_stage = {
        "prepare": [paths.prepared(name), paths.watched_images(name)],
        "transfer": [paths.prepared(name)],
        "split": [paths.examples(name), paths.splits(name), paths.slices(name)],
        "audit": [paths.audit(name)],
        "features": [paths.features(name)],
        "curve": [paths.curve(name)],
        "replay": [paths.replay(name)],
        "needs": [paths.codebook_weights(name)],
        "evidence": [paths.codebook_evidence(name)],
        "evaluate": [paths.summary(name), paths.details(name), *plots],
    }
    return by_stage.get(stage, [])


def _wanted_outputs(params: Params) -> Iterator[Path]:
    for stage, section in STAGES.items():
        for name, entry in getattr(params, section).items():
            yield from _outputs(stage, name, dict(entry))


def _recorded_outputs(name: str, record: lock.Record) -> list[Path]:
    """The record's own list of outputs will not do, since a user may have added to it in dvc.yaml."""
    return _outputs(_stage_of(name), _entry_of(name), _recorded_run(record))


def _recorded_run(record: lock.Record) -> dict[str, str]:
    """The study and the model whose predictions and scores a stage wrote, if it was a run's."""
    outputs = list(map(Path, lock.checksums(record, "outs")))
    for file in outputs:
        study = file.parent.name
        model = file.stem
        if file == paths.predictions(study, model) and paths.scores(study, model) in outputs:
            return {"study": study, "model": model}
    return {}


def _delete_if_ours(file: Path, written: set[str]) -> None:
    if not (file.is_symlink() or file.is_file()):
        return
    # DVC keeps no copy of these two kinds, and it replaces the whole of a study's metrics on every run.
    is_uncached = file.is_relative_to(paths.METRICS) or file.is_relative_to(paths.WATCHED)
    if not is_uncached and file.exists() and not _was_written(file_md5(file), written):
        log.info(
            "Kept %s. No entry of params.yaml makes it now, but it is not as the pipeline wrote it.", file
        )
        return
    file.unlink()
    if len(file.parts) > 2:
        with suppress(OSError):  # the folder holds more
            file.parent.rmdir()


def _was_written(md5: str, written: set[str]) -> bool:
    return md5 in written or (_dvc_cache(Path.cwd()) / "files/md5" / md5[:2] / md5[2:]).exists()


@cache
def _dvc_cache(workspace: Path) -> Path:
    return Path(call(workspace, "dvc", "cache", "dir").strip())
