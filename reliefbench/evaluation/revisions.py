"""Reading a revision's results without touching the working tree."""

import hashlib
import io
import logging
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from reliefbench.config.params import Params, parse_params
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.evaluation.stored_scores import MetricFile, read_scores
from reliefbench.runs.result import Result
from reliefbench.runs.run_files import read_result
from reliefbench.store import paths
from reliefbench.store.programs import call
from reliefbench.store.tables import read_parquet
from reliefbench.studies import Experiment
from reliefbench.studies.study_files import read_experiment

WORKSPACE = "workspace"
StaleRuns = Callable[[Params], Collection[tuple[str, str]]]


class OutOfReach(Exception):
    """A file is neither in the DVC cache nor on a remote that answers."""


class Revision:
    """The results of a Git revision, of a DVC experiment or, with no `name`, of the working tree.

    For example, `Revision("main").metrics["mdrm-official", "svc"]["test"]` holds one run's test scores.
    Tables come from the DVC cache or a remote, and raise `OutOfReach` if neither has them.
    The working tree also has the name `workspace`, as it has in DVC. `stale_runs` finds which of the working
    tree's results are out of date, by their study and model.
    """

    def __init__(self, name: str | None = None, stale_runs: StaleRuns = lambda params: ()) -> None:
        self.name = name or WORKSPACE
        self._commit = _commit_of(name) if name else None
        self._stale_runs = stale_runs
        self._experiments: dict[str, Experiment] = {}
        self._results: dict[tuple[str, str], Result] = {}
        self._switched = ExitStack()

    @cached_property
    def metrics(self) -> dict[tuple[str, str], MetricFile]:
        """All the scores of each run, by its study and its model."""
        if self._commit:
            listing = call(Path(), "git", "ls-tree", "-rz", "--name-only", self._commit, str(paths.METRICS))
            files = [Path(name) for name in listing.split("\0")]
        else:
            files = list(paths.METRICS.rglob("*"))
        files = [file for file in files if file.parent.parent == paths.METRICS and file.suffix == ".json"]
        metrics = {}
        for study in sorted({file.parent.name for file in files}):
            models = sorted(file.stem for file in files if file.parent.name == study)
            runs = read_scores(study, models, read_text=self._text)["runs"]
            metrics |= {(study, model): run["metrics"] for model, run in runs.items()}
        if not metrics:
            raise ReliefbenchError(f"{self.name} has no metric files. Run `dvc repro`, and commit metrics/.")
        return metrics

    @cached_property
    def params(self) -> Params | None:
        """Its params.yaml, unless that is missing or not valid."""
        try:
            return parse_params(self._text(paths.PARAMS))
        except (ReliefbenchError, FileNotFoundError):
            return None

    def is_stale(self, study: str, model: str) -> bool:
        """Whether a run's results may be from other settings than those in `params`."""
        if self._commit:
            return self._params_changed_since_repro
        return (study, model) in self._stale_in_working_tree

    @cached_property
    def _stale_in_working_tree(self) -> Collection[tuple[str, str]]:
        return self._stale_runs(self.params) if self.params else ()

    @cached_property
    def _params_changed_since_repro(self) -> bool:
        inputs = self._stages.get("check", {}).get("deps", [])
        recorded = [file.get("md5") for file in inputs if file["path"] == str(paths.PARAMS)]
        if not recorded or self.params is None:
            return False
        # Git gives us the text with its line ends changed.
        text = self._text(paths.PARAMS)
        forms = [text.encode(), text.replace("\n", "\r\n").encode()]
        return not any(hashlib.md5(form, usedforsecurity=False).hexdigest() in recorded for form in forms)

    def checksums(self, *outputs: Path) -> list[str | None]:
        """What dvc.lock records for some outputs."""
        return [self._recorded.get(path.as_posix()) for path in outputs]

    def experiment(self, study: str) -> Experiment:
        """A study's examples and splits."""
        if study not in self._experiments:
            self._experiments[study] = read_experiment(study, read=self._table)
        return self._experiments[study]

    def result(self, study: str, model: str) -> Result:
        """A run's predictions and scores."""
        if (study, model) not in self._results:
            self._results[study, model] = read_result(study, model, self.experiment(study), read=self._table)
        return self._results[study, model]

    def _table(self, path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
        if not self._commit and path.exists():
            return read_parquet(path)
        try:
            content = self._dvc.read_bytes(path.as_posix())
        except Exception as error:  # each kind of remote fails with errors of its own
            raise OutOfReach(
                f"{self.name}'s predictions are in neither the DVC cache nor a remote"
            ) from error
        return read_parquet(io.BytesIO(content))

    def _text(self, path: Path) -> str:
        """The text of a file that Git tracks."""
        if not self._commit:
            return path.read_text("utf-8")
        try:
            return call(Path(), "git", "show", f"{self._commit}:./{path.as_posix()}")
        except ReliefbenchError:
            raise FileNotFoundError(path) from None

    @cached_property
    def _stages(self) -> dict[str, Any]:
        """The records of dvc.lock."""
        try:
            return yaml.load(self._text(paths.LOCK), yaml.CBaseLoader)["stages"]
        except (FileNotFoundError, yaml.YAMLError):
            return {}

    @cached_property
    def _recorded(self) -> dict[str, str | None]:
        outputs = (output for stage in self._stages.values() for output in stage.get("outs") or [])
        return {output["path"]: output.get("md5") for output in outputs}

    @cached_property
    def _dvc(self) -> Any:
        from dvc.api import DVCFileSystem
        from dvc.repo import Repo

        logging.getLogger("dvc").setLevel(logging.CRITICAL)
        repo = Repo()
        if self._commit:  # `Repo(rev=...)` would look for the workspace at the root of the Git repository
            self._switched.enter_context(repo.switch(self._commit))
        return DVCFileSystem(repo=repo)


def _commit_of(name: str) -> str | None:
    with suppress(ReliefbenchError):
        return call(Path(), "git", "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
    if name == WORKSPACE:
        return None
    from dvc.exceptions import DvcException
    from dvc.scm import SCM, resolve_rev

    try:
        return str(resolve_rev(SCM("."), name))
    except DvcException:
        raise ReliefbenchError(
            f"Git knows no revision {quoted(name)} here. Name a branch, a tag, a commit, or one DVC "
            "experiment (`dvc exp list --all-commits` gives their names and commits)."
        ) from None
