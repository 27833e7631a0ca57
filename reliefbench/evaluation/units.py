"""What a study held out, and so what its intervals and tests resample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from reliefbench.duplicates import digests
from reliefbench.metrics.intervals import ENOUGH_UNITS, Resampler
from reliefbench.studies import Experiment

# Copies of a text are right or wrong together. They are resampled together where ignoring that could
# understate the variance by this factor.
_COPIES_MATTER = 1.1
_WHOSE = {"test": "the test set's", "validation": "the validation set's", "cv": "the folds'"}


@dataclass(frozen=True, eq=False)
class Units:
    """The independent pieces of a test set, or of another section of a study's scored rows.

    `name` says what is resampled: examples, texts, images, groups or events. `rows` are the rows of
    `Experiment.scored` that count in the score, and `numbers` has the unit of each, from 0. `held_out`
    differs from `name` where just one event or group was held out, whose examples are then resampled.
    `too_few` says that too few were held out for any test to reach the level.
    """

    name: str
    rows: pd.DataFrame
    numbers: np.ndarray
    held_out: str = "examples"
    too_few: bool = False
    section: str = "test"

    @property
    def count(self) -> int:
        return int(self.numbers.max()) + 1

    def by_example(self) -> "Units":
        """The same rows, with each example as a unit."""
        return replace(self, name="examples", numbers=pd.factorize(self.rows["row"])[0])

    @property
    def note(self) -> str:
        """What a reader should know of the intervals and p-values."""
        if not self.too_few:
            name = "distinct texts" if self.name == "texts" else self.name
            return f"Intervals and p-values resample {_WHOSE[self.section]} {self.count:,} {name}."
        if self.name == "examples":
            return (
                f"One {self.held_out.removesuffix('s')} is held out, which is too few to resample. "
                f"Intervals and p-values resample its {self.count:,} examples: they hold for it alone, "
                "and say nothing of any other."
            )
        return (
            f"{self.count} {self.name} are held out, which is too few to resample ({ENOUGH_UNITS} are "
            "needed). An interval is a rough one, from their spread, and no p-value can reach 0.05."
        )


@lru_cache(maxsize=4)  # every run of a study has the same
def units_of(experiment: Experiment, section: str = "test", metric: str = "") -> Units:
    """The units of a study's test set: new events, or else groups, or else texts, or else examples."""
    rows = experiment.section(section)
    if needs_positives(metric or experiment.metric):
        rows = with_positives(experiment, rows)
    return replace(units_among(experiment, rows), section=section)


def units_among(experiment: Experiment, rows: pd.DataFrame) -> Units:
    """As `units_of`, for any rows of `experiment.scored`."""
    positions = rows["row"].to_numpy()
    if experiment.events is not None and _tests_on_new_events(experiment.events, experiment, rows):
        return _grouped("events", rows, experiment.events[positions])
    if experiment.groups is not None and not experiment.groups_duplicates:
        return _grouped("groups", rows, experiment.groups[positions])

    inputs = f"{experiment.task.input}s"
    if experiment.groups is None:
        units = Units("examples", rows, pd.factorize(positions)[0])
    else:
        units = _grouped(inputs, rows, experiment.groups[positions])
    copies = _copies(experiment.examples, positions)
    if _sum_of_squared_sizes(copies) >= _COPIES_MATTER * _sum_of_squared_sizes(units.numbers):
        return _grouped(inputs, rows, copies)
    return units


def resampler_of(
    experiment: Experiment, predictions: Sequence[np.ndarray], units: Units, metric: str = ""
) -> Resampler:
    """A resampler for one or two runs, whose codes have a row for each of `Experiment.scored`."""
    rows = units.rows
    return Resampler(
        experiment.task,
        metric or experiment.metric,
        experiment.codes[rows["row"]],
        [codes[..., rows.index, :] for codes in predictions],
        units.numbers,
        rows["pool"].to_numpy(),
        seen_only=experiment.section(units.section)["pool"].nunique() > 1,
    )


def needs_positives(metric: str) -> bool:
    """Whether a metric's mean leaves out the pools that have no positive."""
    return not metric.endswith(
        ("accuracy", "hamming_loss", "calibration_error", "unanswered_rate", "_pooled")
    )


def with_positives(experiment: Experiment, rows: pd.DataFrame) -> pd.DataFrame:
    """Scored rows less the pools that have no positive, and so no F1. If none has one, all are kept."""
    pools = rows["pool"][is_positive(experiment)[rows["row"]]].unique()
    return rows[rows["pool"].isin(pools)] if len(pools) else rows


def is_positive(experiment: Experiment) -> np.ndarray:
    """Whether each example has any label or class."""
    lowest_positive_code = 0 if experiment.task.multiclass else 1
    return experiment.codes.max(axis=1) >= lowest_positive_code


def _grouped(name: str, rows: pd.DataFrame, groups: np.ndarray) -> Units:
    numbers, distinct = pd.factorize(groups)
    units = Units(name, rows, numbers, held_out=name, too_few=len(distinct) < ENOUGH_UNITS)
    return units if len(distinct) > 1 else units.by_example()


def _copies(examples: pd.DataFrame, positions: np.ndarray) -> np.ndarray:
    """For some examples, a number that those with the same wording or the same image share."""
    if "digest" in examples:
        return pd.factorize(examples["digest"].iloc[positions])[0]
    if "text" in examples:
        return pd.factorize(digests(examples["text"].iloc[positions].tolist()))[0]
    return pd.factorize(positions)[0]


def _sum_of_squared_sizes(numbers: np.ndarray) -> int:
    """This is proportional to the variance of a mean over rows that agree within each unit."""
    return int((np.bincount(numbers) ** 2).sum())


def _tests_on_new_events(events: np.ndarray, experiment: Experiment, rows: pd.DataFrame) -> bool:
    """Most is enough: a split by date often cuts one event in two, and its other events are still new."""
    event_of = pd.factorize(events)[0]
    of_known_events = 0
    for partition, tested in rows.groupby("partition"):
        trained_on = event_of[experiment.rows(str(partition), "train")]
        of_known_events += int(np.isin(event_of[tested["row"]], trained_on).sum())
    return of_known_events < len(rows) / 2
