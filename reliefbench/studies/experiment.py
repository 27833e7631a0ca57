"""A study once it is split: its task, its examples, and the set that each example is in."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from reliefbench.tasks import Task

MAIN = "main"
PARTS = ("train", "validation", "test")
KEYS = ["id", "partition", "part"]


@dataclass(frozen=True, eq=False)
class Experiment:
    """All that a run needs of a study.

    A *partition* is one division of the examples into a training, a validation and a test set, which
    the column `part` names. Every study has the partition `main`, whose model is saved. Folds and
    repeats are further partitions.

    Parameters
    ----------
    task, metric
        What is predicted, and its main metric.
    examples
        A row for each example, with its id, its input and its labels.
    splits
        The columns `KEYS`, with a row for each example in each partition that uses it.
    counts
        The number of rows that were left out or changed, by reason.
    pools_folds
        Whether the folds' predictions are scored together. Otherwise each partition is scored alone,
        and the scores are averaged.
    is_matrix
        Whether each partition trains on one event, and tests on the others and on a share of its own.
    """

    task: Task
    metric: str
    examples: pd.DataFrame
    splits: pd.DataFrame
    counts: dict[str, int] = field(default_factory=dict)
    pools_folds: bool = False
    is_matrix: bool = False

    @cached_property
    def codes(self) -> np.ndarray:
        """The true labels, with a row for each example and a column for each target."""
        return self.task.encode(self.examples)

    @cached_property
    def inputs(self) -> np.ndarray:
        """The text of each example, or the path of its image."""
        return self.examples[self.task.input].to_numpy(dtype=object)

    @cached_property
    def groups(self) -> np.ndarray | None:
        """The group of each example, where the protocol keeps groups together."""
        return self.examples["group"].to_numpy(dtype=object) if "group" in self.examples else None

    @cached_property
    def groups_duplicates(self) -> bool:
        """Whether `groups` are groups of duplicates. Such a group has the id of its first example."""
        return self.groups is not None and bool(self.examples["group"].isin(self.examples["id"]).all())

    @cached_property
    def events(self) -> np.ndarray | None:
        """The dataset's own group of each example, under any protocol. Usually that is a disaster."""
        if "source_group" in self.examples:
            return self.examples["source_group"].to_numpy(dtype=object)
        if self.has_fixed_test_set or self.pools_folds:
            return None
        return self.groups

    @cached_property
    def has_fixed_test_set(self) -> bool:
        """Whether `main` holds out a test set. If it does not, the folds take turns at being one."""
        return len(self.rows(MAIN, "test")) > 0

    @cached_property
    def holds_out_events(self) -> bool:
        """Whether every test set is of events that its training set does not have."""
        if self.events is None:
            return False
        for partition in [MAIN] if self.has_fixed_test_set else self.partitions:
            tested = set(self.events[self.rows(partition, "test")])
            if not tested.isdisjoint(self.events[self.rows(partition, "train")]):
                return False
        return True

    @cached_property
    def partitions(self) -> list[str]:
        """The names of the partitions, with `main` first."""
        return list(self.splits["partition"].unique())

    @cached_property
    def trained_on(self) -> dict[str, str]:
        """In a matrix, the event that each partition trains on."""
        if not self.is_matrix or self.events is None:
            return {}
        return {partition: self.events[self.rows(partition, "train")[0]] for partition in self.partitions}

    def rows(self, partition: str, part: str) -> np.ndarray:
        """The positions in `examples` of one set, as in `rows("main", "train")`."""
        return self._rows.get((partition, part), np.empty(0, np.intp))

    @cached_property
    def _rows(self) -> dict[tuple[str, str], np.ndarray]:
        positions = pd.Index(self.examples["id"]).get_indexer(self.splits["id"])
        sets = self.splits.groupby(["partition", "part"]).indices
        return {key: positions[indices] for key, indices in sets.items()}

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The rows that a run predicts, in the order of its files.

        Beside `KEYS`, `row` is the position in `examples`, and `section` is where the metric file counts
        the row: `validation`, `cv` or `test`. The rows of one `pool` are scored together, and a section's
        score is the mean over its pools. In a matrix each cell is a pool, and the section `own_group` has
        the diagonal, so that `test` is about other events alone.
        """
        pieces = []
        for partition in self.partitions:
            is_inner_fold = self.has_fixed_test_set and partition.startswith("fold-")
            pool = MAIN if self.pools_folds else partition
            for part in ("validation", "test"):
                rows = self.rows(partition, part)
                section = "cv" if is_inner_fold else part
                ids = self.examples[["id"]].iloc[rows]
                pieces.append(
                    ids.assign(partition=partition, part=part, row=rows, section=section, pool=pool)
                )
        scored = pd.concat(pieces, ignore_index=True)
        return self._in_cells(scored) if self.is_matrix else scored

    def _in_cells(self, scored: pd.DataFrame) -> pd.DataFrame:
        trained_on = scored["partition"].map(self.trained_on)
        tested_on = self.examples["source_group"].iloc[scored["row"]].reset_index(drop=True)
        is_diagonal = (scored["part"] == "test") & (trained_on == tested_on)
        section = scored["section"].mask(is_diagonal, "own_group")
        return scored.assign(section=section, pool=trained_on + "\n" + tested_on)

    def section(self, name: str) -> pd.DataFrame:
        """The rows of `scored` in one section. Their index is their position in a run's arrays."""
        return self.scored[self.scored["section"] == name]

    def held_out_names(self, rows: pd.DataFrame) -> np.ndarray:
        """For some rows of `scored`, the event if events are held out, and otherwise the partition."""
        if self.events is not None and (self.holds_out_events or self.is_matrix):
            return self.events[rows["row"]]
        return rows["partition"].to_numpy()

    def aligned(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table that has the columns `KEYS`, in the order of `scored`. A row that it lacks is empty."""
        keys = self.scored[KEYS]
        return table if table[KEYS].equals(keys) else keys.merge(table, how="left", on=KEYS)
