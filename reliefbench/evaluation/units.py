"""What a study held out, and so what its intervals and tests resample."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reliefbench.studies import Experiment

# Swapping five units has 32 outcomes, so no difference between two models could reach a level of 0.05.
ENOUGH_GROUPS = 6


@dataclass(frozen=True)
class Units:
    """`numbers` gives the unit of each of `rows`, which are test rows of `Experiment.scored`.

    `kind` names what was held out, and `name` what is resampled: the same, unless there is just one.
    """

    name: str
    rows: pd.DataFrame
    numbers: np.ndarray
    kind: str = "examples"
    too_few: bool = False

    @property
    def count(self) -> int:
        return int(self.numbers.max()) + 1

    def examples(self) -> "Units":
        return replace(self, name="examples", numbers=pd.factorize(self.rows["row"])[0])

    @property
    def note(self) -> str:
        if not self.too_few:
            return f"Intervals and p-values resample the test part's {self.count:,} {self.name}."
        if self.name == "examples":
            return (
                f"One {self.kind[:-1]} is held out, which is too few to resample. Intervals and p-values "
                f"resample its {self.count:,} examples: they hold for it alone, and say nothing of any other."
            )
        return (
            f"{self.count} {self.name} are held out, which is too few to resample ({ENOUGH_GROUPS} are "
            "needed). An interval is a rough one, from their spread, and no p-value can reach 0.05."
        )


def units_of(experiment: Experiment) -> Units:
    rows = with_positives(experiment, experiment.scored[experiment.scored["section"] == "test"])
    if _tests_on_new_events(experiment, rows):
        name, groups = "events", experiment.events
    elif experiment.groups is not None:
        # Identical inputs are grouped under the id of the first.
        twins = experiment.examples["group"].isin(experiment.examples["id"]).all()
        name, groups = f"{experiment.task.input}s" if twins else "groups", experiment.groups
    else:
        return Units("examples", rows, pd.factorize(rows["row"])[0])
    numbers, names = pd.factorize(np.asarray(groups)[rows["row"]])
    units = Units(name, rows, numbers, name, too_few=len(names) < ENOUGH_GROUPS)
    return units if len(names) > 1 else units.examples()


def with_positives(experiment: Experiment, rows: pd.DataFrame) -> pd.DataFrame:
    """Scored rows less the partitions that have no positive, and so no F1, unless none has one."""
    kept = rows["partition"].isin(rows["partition"][is_positive(experiment)[rows["row"]]].unique())
    return rows[kept] if kept.any() else rows


def is_positive(experiment: Experiment) -> np.ndarray:
    """Whether each example has any label or class."""
    return experiment.codes.max(axis=1) >= (0 if experiment.task.multiclass else 1)


def _tests_on_new_events(experiment: Experiment, rows: pd.DataFrame) -> bool:
    """Most is enough: a split by date often cuts one event in two, and its other events are still new."""
    if experiment.events is None:
        return False
    events = pd.factorize(experiment.events)[0]
    known = sum(
        np.isin(events[part["row"]], events[experiment.rows(str(name), "train")]).sum()
        for name, part in rows.groupby("partition")
    )
    return bool(known < len(rows) / 2)
