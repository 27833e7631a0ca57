"""`load_study`: a study's sets, made from its source files by the steps of the pipeline's stages."""

from contextlib import chdir
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import ModuleType

import pandas as pd
from filelock import FileLock

from reliefbench.api.sources import StudySource, contracts_in, source_of
from reliefbench.config.params import Params
from reliefbench.datasets import read_dataset
from reliefbench.datasets.prepared import Prepared
from reliefbench.datasets.transfer import join
from reliefbench.downloads.fetch import mirrors_of
from reliefbench.downloads.provision import provide
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.models.features.corpus import Corpus
from reliefbench.store import paths
from reliefbench.store.validation import validate
from reliefbench.studies import MAIN, PARTS, Experiment
from reliefbench.studies.protocols import experiment_of
from reliefbench.studies.row_selection import StudyError
from reliefbench.studies.slices import slices_of
from reliefbench.tasks import Task


@dataclass(frozen=True, eq=False)
class LoadedStudy:
    """A study's examples and splits. `load_study` makes one.

    `train`, `validation` and `test` are data frames with an `id`, the `text` or the path of the `image`, and
    a column for each of `targets`. A study that is scored in folds has those sets in `sets("fold-1")`.
    """

    name: str
    source: StudySource
    experiment: Experiment
    slices: pd.DataFrame

    @property
    def task(self) -> Task:
        return self.experiment.task

    @property
    def targets(self) -> list[str]:
        return self.task.targets

    @property
    def metric(self) -> str:
        """The main metric."""
        return self.experiment.metric

    @property
    def partitions(self) -> list[str]:
        """`main`, and any folds, repeats or held-out events."""
        return self.experiment.partitions

    @property
    def train(self) -> pd.DataFrame:
        return self.sets()["train"]

    @property
    def validation(self) -> pd.DataFrame:
        return self.sets()["validation"]

    @property
    def test(self) -> pd.DataFrame:
        return self.sets()["test"]

    def sets(self, partition: str = MAIN) -> dict[str, pd.DataFrame]:
        """One partition's `train`, `validation` and `test`. A set that it lacks has no rows."""
        if partition not in self.partitions:
            hint = nearest(partition, self.partitions)
            raise ReliefbenchError(f"{self.name} has no partition {quoted(partition)}. {hint}")
        examples = self.experiment.examples
        return {
            part: examples.iloc[self.experiment.rows(partition, part)].reset_index(drop=True)
            for part in PARTS
        }

    @property
    def contracts(self) -> ModuleType:
        return contracts_in(self.source.pipeline)

    @cached_property
    def corpus(self) -> Corpus:
        """The texts, whose terms are counted once for all the models that are scored on this study."""
        return Corpus(self.experiment.inputs)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(self.experiment.rows(MAIN, part)):,} {part}" for part in PARTS)
        if len(self.partitions) > 1:
            sizes += f", and {len(self.partitions) - 1} more partitions"
        return f"<{self.name}: {self.task.kind}, scored by {self.metric}; {sizes}>"


def load_study(name: str) -> LoadedStudy:
    """Load a study of the workspace around the current folder, or else a built-in one.

    A built-in study's files are downloaded once, into the user's cache. The study is made from its source
    files and settings as they are now, so it needs no `dvc repro`.

    Parameters
    ----------
    name : Its name in params.yaml or in a preset, such as `mdrm-disaster`.

    Returns
    -------
    The study, with the data frames `train`, `validation` and `test`.
    """
    source = source_of(name)
    params = source.params
    study = params.studies[name]
    schemas = contracts_in(source.pipeline)
    prepared = _prepared(source, study.dataset)
    validate(prepared.table, schemas.prepared_schema(prepared), paths.prepared(study.dataset))
    try:
        experiment = experiment_of(prepared.table, prepared.labels, study)
        slices = slices_of(prepared.table, study, experiment)
    except StudyError as error:
        raise ReliefbenchError(f"params.yaml, studies.{name}.{error}") from None

    examples = experiment.examples
    validate(examples, schemas.examples_schema(experiment.task), paths.examples(name))
    validate(
        experiment.splits, schemas.splits_schema(examples, **study.protocol.promises), paths.splits(name)
    )
    if "image" in examples:
        images = pd.array([str(source.data / image) for image in examples["image"]], "str")
        experiment = replace(experiment, examples=examples.assign(image=images))
    return LoadedStudy(name, source, experiment, slices)


def _prepared(source: StudySource, dataset: str) -> Prepared:
    params = source.params
    # A mirror's path is relative to the workspace or, without one, to where the user is.
    with chdir(Path.cwd() if source.is_built_in else source.data):
        mirrors = {name: _absolute_mirrors(params, name) for name in _downloads_of(params, dataset)}
    scratch = source.data / paths.SCRATCH
    scratch.mkdir(parents=True, exist_ok=True)
    with FileLock(scratch / "loading.lock"), chdir(source.data):
        for name, folders in mirrors.items():
            provide(name, params.downloads[name], folders)
        tables = [read_dataset(entry) for entry in params.sources_of(dataset)]
    return join(*tables) if dataset in params.transfers else tables[0]


def _downloads_of(params: Params, dataset: str) -> list[str]:
    places = [Path(entry.path) for entry in params.sources_of(dataset)]
    return [
        name for name in params.downloads if any(place.is_relative_to(paths.raw(name)) for place in places)
    ]


def _absolute_mirrors(params: Params, download: str) -> list[Path]:
    return [mirror.absolute() for mirror in mirrors_of(params.runtime, download)]
