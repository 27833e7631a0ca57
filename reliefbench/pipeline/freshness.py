"""Telling current results from stale ones, by dvc.lock alone and without running DVC."""

from pathlib import Path

from reliefbench.config.params import Params
from reliefbench.config.runs import RUN_KINDS
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.pipeline import lock
from reliefbench.pipeline.digests import Cache, file_md5, folder_md5, text_md5
from reliefbench.pipeline.stage_stamps import dependencies_of, stamps_of
from reliefbench.pipeline.stamps import Stamper
from reliefbench.store import paths

_UNRECORDED = "dvc.lock has no record of it"
_SETTINGS = "its settings or code changed"
_DATA = "its data changed"
_UNSCORED = "the study was not scored again after a run changed"
_EDITED = "the metric files are not those that the pipeline wrote"


def stale_runs(params: Params, *, save_cache: bool = True) -> dict[tuple[str, str], str]:
    """Find the metric files that `dvc repro` would have to build again.

    A file that is not on this machine counts as unchanged, so the results in a fresh clone are current.

    Parameters
    ----------
    params
        The workspace's params.yaml.
    save_cache
        Whether to keep the checksums of the inputs in data/scratch/, which makes the next call quicker.

    Returns
    -------
    dict
        A reason for each stale run that has a metric file, by its study and model.

    Examples
    --------
    >>> stale_runs(load_params())
    {('tweets-disaster', 'bow-nb'): 'its settings or code changed'}
    """
    runs = [
        (f"{RUN_KINDS[section].stage}@{name}", run.study, run.model)
        for section, name, run in params.all_runs()
        if paths.metrics(run.study, run.model).exists()
    ]
    if not runs:
        return {}
    stages = _Stages(params)
    reasons = {}
    for stage, study, model in runs:
        reason = stages.why_stale(stage) or stages.why_scores_are_stale(study)
        if reason:
            reasons[study, model] = reason
    if save_cache:
        stages.cache.save()
    return reasons


def require_current_split(params: Params, study: str) -> None:
    """Stop unless a study's examples and splits are here, and are those that `dvc repro` would make."""
    if study not in params.studies:
        raise ReliefbenchError(f"There is no study {quoted(study)}. {nearest(study, params.studies)}")
    stage = f"split@{study}"
    reason = _Stages(params).why_stale(stage) if paths.splits(study).exists() else "it is not built here"
    if reason:
        raise ReliefbenchError(f"The study {study} is out of date: {reason}. Run `dvc repro {stage}`.")


class _Stages:
    """The records of dvc.lock, compared with each other and with the workspace as it is now."""

    def __init__(self, params: Params) -> None:
        self.cache = Cache(paths.SCRATCH / "checksums.json")
        self._records = lock.read_records()
        stamps = stamps_of(dependencies_of(params), Stamper())
        self._stamps = {file.as_posix(): text_md5(text) for file, text in stamps.items()}
        self._outputs: dict[str, tuple[str, str]] = {}
        for name, record in self._records.items():
            for path, md5 in lock.checksums(record, "outs").items():
                self._outputs[path] = (name, md5)
        self._reasons: dict[str, str] = {}

    def why_stale(self, stage: str) -> str:
        """Why a stage, or one before it, must run again. It is empty if none must."""
        if stage not in self._reasons:
            self._reasons[stage] = ""  # so that a cycle in a damaged lock file ends
            self._reasons[stage] = self._own_reason(stage) or self._upstream_reason(stage)
        return self._reasons[stage]

    def why_scores_are_stale(self, study: str) -> str:
        """A run that waits to be trained again leaves the scores of the study's other runs current."""
        stage = f"evaluate@{study}"
        reason = self._own_reason(stage)
        if reason:
            return _UNSCORED if reason == _DATA else reason
        folder = paths.METRICS / study
        recorded = lock.checksums(self._records[stage], "outs").get(folder.as_posix())
        on_disk = {file.name: file_md5(file) for file in folder.glob("*.json")}
        details = paths.details(study).as_posix()
        recorded_details = lock.checksums(self._records[stage], "outs").get(details)
        is_edited = folder_md5(on_disk) != recorded or self._md5_on_disk(Path(details)) != recorded_details
        return self.why_stale(f"audit@{study}") or (_EDITED if is_edited else "")

    def _own_reason(self, stage: str) -> str:
        record = self._records.get(stage)
        if record is None:
            return _UNRECORDED
        inputs = lock.checksums(record, "deps")
        stamp = paths.stamp(*stage.split("@", 1)).as_posix()
        if stamp in self._stamps and inputs.pop(stamp, None) != self._stamps[stamp]:
            return _SETTINGS
        for path, md5 in inputs.items():
            if self._input_changed(path, md5):
                return _DATA
        for path, md5 in lock.checksums(record, "outs").items():
            if Path(path).is_relative_to(paths.WATCHED) and self._differs_on_disk(path, md5):
                return _DATA
        return ""

    def _upstream_reason(self, stage: str) -> str:
        for path in lock.checksums(self._records[stage], "deps"):
            for output in self._outputs_at(path):
                reason = self.why_stale(self._outputs[output][0])
                if reason:
                    return reason
        return ""

    def _outputs_at(self, path: str) -> list[str]:
        """The outputs of stages that lie at a path or under it."""
        return [output for output in self._outputs if output == path or output.startswith(f"{path}/")]

    def _input_changed(self, path: str, md5: str) -> bool:
        if path in self._outputs:
            return self._outputs[path][1] != md5
        outputs = self._outputs_at(path)
        if not outputs:
            return self._differs_on_disk(path, md5)
        inside = {output.removeprefix(f"{path}/"): self._outputs[output][1] for output in outputs}
        if folder_md5(inside) == md5:
            return False
        return self._md5_on_disk(Path(path)) != md5  # the folder may also hold a file of the user's

    def _differs_on_disk(self, path: str, md5: str) -> bool:
        return self._md5_on_disk(Path(path)) not in (None, md5)

    def _md5_on_disk(self, path: Path) -> str | None:
        if path.is_file():
            return file_md5(path, self.cache)
        if not path.is_dir():
            return None
        from dvc.fs import localfs
        from dvc.ignore import DvcIgnoreFilter

        folder = path.absolute()
        files = map(Path, DvcIgnoreFilter(localfs, str(Path.cwd())).find(localfs, str(folder)))
        return folder_md5(
            {
                file.relative_to(folder).as_posix(): file_md5(file, self.cache)
                for file in files
                if file.exists()
            }
        )
