"""The one rule for what is stale, which needs only dvc.lock and does not run DVC.

A file is current if it is the one that dvc.lock records, and if its stage and all stages before that ran
with the settings, code and data that are here now.
"""

from collections.abc import Collection
from contextlib import chdir
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from reliefbench.config.params import Params, load_params
from reliefbench.config.runs import RUN_KINDS
from reliefbench.errors import ReliefbenchError, first_few, nearest, quoted
from reliefbench.evaluation.revisions import OutOfReach, Revision
from reliefbench.pipeline.digests import Cache, folder_md5, md5_on_disk, text_md5
from reliefbench.pipeline.manifest import require_release
from reliefbench.pipeline.stage_stamps import dependencies_of, stamps_of
from reliefbench.pipeline.stamps import Stamper
from reliefbench.store import lock, paths

Run = tuple[str, str]


class Reason(StrEnum):
    """Why a file is stale."""

    UNRECORDED = "dvc.lock has no record of it"
    SETTINGS = "its settings or code changed"
    DATA = "its data changed"
    UNSCORED = "the study was not scored again after a run changed"
    EDITED = "the metric files are not those that the pipeline wrote"
    MISSING = "it is not built here"
    REPLACED = "the file here is not the one that dvc.lock records, as happens after a change of branch"


def way_out(reasons: Collection[str], stage: str = "") -> str:
    """A sentence with the command that makes files current which are stale for these reasons."""
    repro = f"`dvc repro {stage}`" if stage else "`dvc repro`"
    if set(reasons) == {Reason.REPLACED}:
        return f"Run `dvc checkout` or, if DVC has no copy, {repro}."
    if Reason.DATA in reasons or Reason.REPLACED in reasons:
        # `dvc repro` alone would take the other branch's inputs for an edit.
        return f"Run {repro}, and before it `dvc checkout` if you have changed branch."
    if set(reasons) == {Reason.MISSING}:
        return f"Run {repro} or, if a remote has it, `dvc pull`."
    return f"Run {repro}."


def stale_runs(params: Params) -> dict[Run, str]:
    """The `Reason` of each run whose metric file `dvc repro` would build again, by its study and model.

    An input that is not on this machine counts as unchanged, so the results in a fresh clone are current.
    """
    freshness = Freshness(params)
    reasons = freshness.stale_runs()
    freshness.save_checksums()
    return reasons


def stale_runs_in(revision: Revision) -> dict[Run, str]:
    """The same for a commit or the working tree. The tables of the working tree must be checked out."""
    if revision.params is None:
        return {}
    if revision.commit:
        stamps = _checked_stamps(revision)
        with chdir(revision.folder):
            return _CommitFreshness(revision.params, stamps).stale_runs()
    freshness = Freshness(revision.params)
    tables = [table for study in revision.params.studies for table in scored_tables(revision.params, study)]
    replaced = list(filter(freshness.is_replaced, tables))
    if replaced:
        raise ReliefbenchError(
            f"These files are not those that dvc.lock records: {first_few(replaced)}. "
            f"{way_out([Reason.REPLACED])}"
        )
    return freshness.stale_runs()


def scored_tables(params: Params, study: str) -> list[Path]:
    """The tables from which a study's scores are computed."""
    tables = paths.study_tables(study)
    for model in params.models_of(study):
        tables += [paths.predictions(study, model), paths.scores(study, model)]
    return tables


def current_model(study: str, model: str) -> Path:
    """The file of a run's model in this workspace. Stop unless it is current."""
    file = paths.model(study, model)
    try:
        require_release()
        params = load_params()
        _require_current(params, f"The model {study}/{model}", _stage_of(params, study, model), [file])
    except ReliefbenchError as error:
        if not file.exists():
            raise
        raise ReliefbenchError(f"{error}\nTo use the model as it is, name its file instead: {file}") from None
    return file


def require_current_split(params: Params, study: str) -> None:
    """Stop unless a study's examples and splits are current."""
    require_release()
    _require_study(params, study)
    _require_current(params, f"The study {study}", f"split@{study}", paths.study_tables(study))


def require_current_features(params: Params, dataset: str) -> None:
    """Stop unless each of a dataset's frozen features is current, or is not built."""
    for name, features in params.features.items():
        file = paths.features(name)
        if features.dataset == dataset and file.exists():
            _require_current(params, f"The file {file}", f"features@{name}", [file])


def why_report_is_stale(params: Params) -> Reason | None:
    """None if the report is current."""
    return Freshness(params).why_stale("report", [paths.REPORT, paths.TABLES, paths.FIGURES])


def _stage_of(params: Params, study: str, model: str) -> str:
    _require_study(params, study)
    for section, name, run in params.all_runs():
        if (run.study, run.model) == (study, model) and RUN_KINDS[section].trains:
            return f"{RUN_KINDS[section].stage}@{name}"
    if model in params.models_of(study):
        raise ReliefbenchError(f"{study}/{model} is predictions that were made elsewhere, and has no model.")
    raise ReliefbenchError(f"{study} has no model {quoted(model)}. {nearest(model, params.models_of(study))}")


def _require_study(params: Params, study: str) -> None:
    if study not in params.studies:
        raise ReliefbenchError(f"There is no study {quoted(study)}. {nearest(study, params.studies)}")


def _require_current(params: Params, subject: str, stage: str, files: list[Path]) -> None:
    reason = Freshness(params).why_stale(stage, files)
    if reason:
        raise ReliefbenchError(f"{subject} is out of date: {reason}. {way_out([reason], stage)}")


class Freshness:
    """The records of dvc.lock, compared with each other and with the current folder as it is now."""

    def __init__(self, params: Params) -> None:
        self._params = params
        self._cache = Cache(paths.SCRATCH / "checksums.json")
        self._records = lock.read_records()
        self._outputs = lock.outputs(self._records)
        self._writers = {
            path: name for name, record in self._records.items() for path in lock.checksums(record, "outs")
        }
        self._reasons: dict[str, Reason | None] = {}

    def why_stale(self, stage: str, outputs: Collection[Path]) -> Reason | None:
        """Why some outputs of a stage, such as `train@tweets-lr`, are not current. None if they are."""
        if not all(output.exists() for output in outputs):
            return Reason.MISSING
        reason = self._why_it_must_run(stage)
        if not reason and any(map(self.is_replaced, outputs)):
            return Reason.REPLACED
        return reason

    def is_replaced(self, output: Path) -> bool:
        """Whether an output is here, and is another than dvc.lock records."""
        path = output.as_posix()
        return path in self._outputs and self._differs_on_disk(path, self._outputs[path])

    def stale_runs(self) -> dict[Run, str]:
        """The reason of each stale run that has a metric file."""
        reasons: dict[Run, str] = {}
        for section, name, run in self._params.all_runs():
            if paths.metrics(run.study, run.model).exists():
                stage = f"{RUN_KINDS[section].stage}@{name}"
                reason = self._why_it_must_run(stage) or self._why_scores_are_stale(run.study)
                if reason:
                    reasons[run.study, run.model] = reason
        return reasons

    def save_checksums(self) -> None:
        """Keep the checksums of the inputs in data/scratch/, which makes the next look quicker."""
        self._cache.save()

    def _why_it_must_run(self, stage: str) -> Reason | None:
        if stage not in self._reasons:
            self._reasons[stage] = None  # so that a cycle in a damaged lock file ends
            self._reasons[stage] = self._own_reason(stage) or self._upstream_reason(stage)
        return self._reasons[stage]

    def _why_scores_are_stale(self, study: str) -> Reason | None:
        """A run that waits to be trained again leaves the scores of the study's other runs current."""
        stage = f"evaluate@{study}"
        reason = self._own_reason(stage)
        if reason:
            return Reason.UNSCORED if reason == Reason.DATA else reason
        outputs = lock.checksums(self._records[stage], "outs")
        in_git = [path for path in outputs if Path(path).is_relative_to(paths.METRICS)]
        if any(md5_on_disk(Path(path), self._cache) != outputs[path] for path in in_git):
            return Reason.EDITED
        return self._why_it_must_run(f"audit@{study}")

    def _own_reason(self, stage: str) -> Reason | None:
        record = self._records.get(stage)
        if record is None:
            return Reason.UNRECORDED
        inputs = lock.checksums(record, "deps")
        stamp = paths.stamp(*stage.split("@", 1))
        if self._stamp_changed(stamp, inputs.pop(stamp.as_posix(), None)):
            return Reason.SETTINGS
        for path, md5 in inputs.items():
            if self._input_changed(path, md5):
                return Reason.DATA
        for output in map(Path, lock.checksums(record, "outs")):
            if output.is_relative_to(paths.WATCHED) and self.is_replaced(output):
                return Reason.DATA
        return None

    def _upstream_reason(self, stage: str) -> Reason | None:
        for path in lock.checksums(self._records[stage], "deps"):
            for output in self._outputs_at(path):
                reason = self._why_it_must_run(self._writers[output])
                if reason:
                    return reason
        return None

    @cached_property
    def _stamps(self) -> dict[Path, str]:
        return stamps_of(dependencies_of(self._params), Stamper())

    def _stamp_changed(self, stamp: Path, md5: str | None) -> bool:
        """A stage of the user's own has no stamp."""
        return stamp in self._stamps and text_md5(self._stamps[stamp]) != md5

    def _outputs_at(self, path: str) -> list[str]:
        """The outputs of stages that lie at a path or under it."""
        return [output for output in self._outputs if output == path or output.startswith(f"{path}/")]

    def _input_changed(self, path: str, md5: str) -> bool:
        if path in self._outputs:
            return self._outputs[path] != md5
        outputs = self._outputs_at(path)
        if not outputs:
            return self._differs_on_disk(path, md5)
        inside = {output.removeprefix(f"{path}/"): self._outputs[output] for output in outputs}
        if folder_md5(inside) == md5:
            return False
        return md5_on_disk(Path(path), self._cache) != md5  # the folder may also hold a file of the user's

    def _differs_on_disk(self, path: str, md5: str) -> bool:
        return md5_on_disk(Path(path), self._cache) not in (None, md5)


class _CommitFreshness(Freshness):
    """The same for a copy of a commit's files. Only its own release could compute its stamps again.

    So they are taken as `check` last wrote them, and they hold unless what `check` read was edited since.
    """

    def __init__(self, params: Params, checked_stamps: dict[Path, str]) -> None:
        super().__init__(params)
        self._checked_stamps = checked_stamps
        record = self._records.get("check", {})
        recorded = lock.checksums(record, "deps") | lock.checksums(record, "outs")
        sources = recorded.keys() & {paths.PARAMS.name, paths.WATCHED_OWN.as_posix(), "stages", "schemas"}
        self._is_edited = any(self._differs_on_disk(path, recorded[path]) for path in sources)

    def _stamp_changed(self, stamp: Path, md5: str | None) -> bool:
        return self._is_edited or self._checked_stamps.get(stamp) != md5

    def _differs_on_disk(self, path: str, md5: str) -> bool:
        """A path that leaves the copy says nothing of the commit. Git changes the line ends of a text."""
        place = Path(path)
        if not place.resolve().is_relative_to(Path.cwd()) or not super()._differs_on_disk(path, md5):
            return False
        return place.is_dir() or text_md5(place.read_text("utf-8", "replace").replace("\n", "\r\n")) != md5


def _checked_stamps(revision: Revision) -> dict[Path, str]:
    """The MD5 of each stamp that `check` last wrote. After a whole `dvc repro`, the stages' records agree."""
    records = lock.read_records(revision.folder / paths.LOCK).values()
    inputs = {Path(path): md5 for record in records for path, md5 in lock.checksums(record, "deps").items()}
    used = {path: md5 for path, md5 in inputs.items() if path.is_relative_to(paths.STAMPS)}
    inside = {path.relative_to(paths.STAMPS).as_posix(): md5 for path, md5 in used.items()}
    if revision.checksums(paths.STAMPS) in ([None], [folder_md5(inside)]):
        return used
    try:
        return {path: text_md5(revision.read_output(path).decode()) for path in used}
    except OutOfReach:
        return {}
