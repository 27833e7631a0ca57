"""A study once it is split: its task, its examples and their parts."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from reliefbench.tasks import Task

MAIN = "main"
PARTS = ("train", "validation", "test")
KEYS = ["id", "partition", "part"]


@dataclass(frozen=True)
class Experiment:
    task: Task
    metric: str
    examples: pd.DataFrame
    splits: pd.DataFrame
    counts: dict[str, int] = field(default_factory=dict)  # of the rows left out or changed, by reason

    @cached_property
    def codes(self) -> np.ndarray:
        return self.task.encode(self.examples)

    @cached_property
    def inputs(self) -> np.ndarray:
        return self.examples[self.task.input].to_numpy(dtype=object)

    @cached_property
    def groups(self) -> np.ndarray | None:
        """The group of each example, where the protocol keeps groups together."""
        return self.examples["group"].to_numpy(dtype=object) if "group" in self.examples else None

    @cached_property
    def events(self) -> np.ndarray | None:
        """The dataset's own group of each example, under any protocol."""
        if "source_group" in self.examples:
            return self.examples["source_group"].to_numpy(dtype=object)
        return None if len(self.rows(MAIN, "test")) else self.groups

    @cached_property
    def holds_out_events(self) -> bool:
        """Whether every test part is of events that its training part does not have."""
        events = self.events
        return events is not None and all(
            set(events[self.rows(name, "test")]).isdisjoint(events[self.rows(name, "train")])
            for name in ([MAIN] if len(self.rows(MAIN, "test")) else self.partitions)
        )

    @cached_property
    def partitions(self) -> list[str]:
        return list(self.splits["partition"].unique())

    @cached_property
    def _rows(self) -> dict[tuple[str, str], np.ndarray]:
        positions = pd.Index(self.examples["id"]).get_indexer(self.splits["id"])
        parts = self.splits.groupby(["partition", "part"]).indices
        return {key: positions[indices] for key, indices in parts.items()}

    def rows(self, partition: str, part: str) -> np.ndarray:
        """The positions in `examples` of one part."""
        return self._rows.get((partition, part), np.empty(0, np.intp))

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The rows that a run predicts, in the order of its files.

        `row` is the position in `examples`, and `section` where the metric file counts it.
        """
        held_out = len(self.rows(MAIN, "test")) > 0
        pieces = []
        for partition in self.partitions:
            for part in ("validation", "test"):
                rows = self.rows(partition, part)
                section = "cv" if held_out and partition.startswith("fold-") else part
                piece = self.examples[["id"]].iloc[rows]
                pieces.append(piece.assign(partition=partition, part=part, row=rows, section=section))
        return pd.concat(pieces, ignore_index=True)

    def aligned(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table keyed as `scored` is, in its order. A row that the table lacks is empty."""
        keys = self.scored[KEYS]
        return table if table[KEYS].equals(keys) else keys.merge(table, how="left", on=KEYS)
