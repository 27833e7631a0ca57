"""Reading a revision's results without touching the working tree."""

import io
import logging
import re
import tempfile
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from reliefbench.config.params import Params, load_params
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.evaluation.stored_scores import MetricFile, read_scores
from reliefbench.runs.result import Result
from reliefbench.runs.run_files import read_result
from reliefbench.store import lock, paths
from reliefbench.store.programs import call, output_of
from reliefbench.store.tables import read_parquet
from reliefbench.studies import Experiment
from reliefbench.studies.study_files import read_experiment

WORKSPACE = "workspace"
StaleRuns = Callable[["Revision"], Collection[tuple[str, str]]]


class OutOfReach(Exception):
    """A file is neither in the DVC cache nor on a remote that answers."""


class Revision:
    """The results of a Git revision, of a DVC experiment or, with no `name`, of the working tree.

    For example, `Revision("main").metrics["mdrm-official", "svc"]["test"]` holds one run's test scores.
    Tables come from the DVC cache or a remote, and raise `OutOfReach` if neither has them.
    The working tree also has the name `workspace`, as it has in DVC, and has no `commit`. `stale_runs` finds
    which of a revision's results are out of date, by their study and model.
    """

    def __init__(self, name: str | None = None, stale_runs: StaleRuns = lambda revision: ()) -> None:
        self.name = name or WORKSPACE
        self.commit = _commit_of(name) if name else None
        self._find_stale_runs = stale_runs
        self._experiments: dict[str, Experiment] = {}
        self._results: dict[tuple[str, str], Result] = {}

    @cached_property
    def folder(self) -> Path:
        """The workspace itself or, for a commit, a temporary copy of the files that Git has of it."""
        if not self.commit:
            return Path()
        self._copy = tempfile.TemporaryDirectory()
        index = {"GIT_INDEX_FILE": f"{self._copy.name}/index"}
        call(Path(), "git", "read-tree", self.commit, variables=index)
        call(Path(), "git", "checkout-index", "--all", f"--prefix={self._copy.name}/files/", variables=index)
        return Path(self._copy.name, "files", _place_in_repository())

    @cached_property
    def metrics(self) -> dict[tuple[str, str], MetricFile]:
        """All the scores of each run, by its study and its model."""
        folder = self.folder / paths.METRICS
        metrics: dict[tuple[str, str], MetricFile] = {}
        for study in sorted(folder.glob("*/")):
            models = sorted(file.stem for file in study.glob("*.json"))
            runs = read_scores(study.name, models, folder)["runs"]
            metrics |= {(study.name, model): run["metrics"] for model, run in runs.items()}
        if not metrics:
            raise ReliefbenchError(f"{self.name} has no metric files. Run `dvc repro`, and commit metrics/.")
        return metrics

    @cached_property
    def params(self) -> Params | None:
        """Its params.yaml, unless that is missing or not valid."""
        try:
            return load_params(self.folder / paths.PARAMS)
        except ReliefbenchError:
            return None

    def is_stale(self, study: str, model: str) -> bool:
        """Whether a run's results may be from other settings, code or data than the revision has."""
        return (study, model) in self._stale_runs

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

    def read_output(self, path: Path) -> bytes:
        """The content of a file that DVC keeps."""
        try:
            return self._read_from_dvc(path)
        except Exception as error:  # each kind of remote fails with errors of its own
            raise OutOfReach(
                f"{self.name}'s predictions are in neither the DVC cache nor a remote"
            ) from error

    def _table(self, path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
        if not self.commit and path.exists():
            return read_parquet(path)
        return read_parquet(io.BytesIO(self.read_output(path)))

    @cached_property
    def _stale_runs(self) -> Collection[tuple[str, str]]:
        return self._find_stale_runs(self)

    @cached_property
    def _recorded(self) -> dict[str, str]:
        return lock.outputs(lock.read_records(self.folder / paths.LOCK))

    @cached_property
    def _read_from_dvc(self) -> Callable[[Path], bytes]:
        from dvc.api import DVCFileSystem

        logging.getLogger("dvc").setLevel(logging.CRITICAL)
        # At a commit, DVC's paths start at the root of the Git repository.
        root = _place_in_repository() if self.commit else Path()
        files = DVCFileSystem(rev=self.commit, subrepos=True)
        return lambda path: files.read_bytes(f"/{(root / path).as_posix()}")


def _place_in_repository() -> Path:
    return Path(call(Path(), "git", "rev-parse", "--show-prefix").strip("\n"))


def _commit_of(name: str) -> str | None:
    commit = output_of(Path(), "git", "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    if commit or name == WORKSPACE:
        return commit.strip() or None
    for options in ([], ["--all-commits"]):  # an experiment on this commit comes before one of the same name
        listing = output_of(Path(), "dvc", "exp", "list", *options)
        commits = re.findall(rf"(\w+) \[{re.escape(name)}\]$", listing, re.MULTILINE)
        if len(commits) == 1:
            return _commit_of(commits[0])
    raise ReliefbenchError(
        f"Git knows no revision {quoted(name)} here. Name a branch, a tag, a commit, or one DVC "
        "experiment (`dvc exp list --all-commits` gives their names and commits)."
    )
