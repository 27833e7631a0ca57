"""The transfer matrix of the protocol `each-group`: each group's model, scored on each group."""

from typing import TypedDict

from reliefbench.evaluation.events import scores_by
from reliefbench.runs.result import Result
from reliefbench.studies import MAIN, Experiment


class GroupSizes(TypedDict):
    """A group's examples, and how many of them its own model learns from and is scored on."""

    examples: int
    train: int
    held_out: int
    is_saved: bool


def matrix_section(experiment: Experiment, result: Result) -> dict[str, dict[str, dict[str, float]]]:
    """The section `matrix` of a metric file, as in `section["f1"][trained_on][tested_on]`.

    A cell with no positive is left out. Under other protocols the section is empty.
    """
    if not experiment.is_matrix or experiment.events is None:
        return {}
    sections = [name for name in ("test", "own_group") if result.covers(experiment.section(name).index)]
    scored = experiment.scored
    grid = {}
    for partition, rows in scored[scored["section"].isin(sections)].groupby("partition"):
        cells = scores_by(experiment.events[rows["row"]], experiment, result, rows)
        scores = {tested_on: cell.score for tested_on, cell in cells.items() if cell.score is not None}
        grid[experiment.trained_on[str(partition)]] = scores
    return {experiment.metric: dict(sorted(grid.items()))}


def group_sizes(experiment: Experiment) -> dict[str, GroupSizes]:
    """What the report says of each group of a matrix. Under other protocols there is none."""
    held_out = experiment.section("own_group")["partition"].value_counts()
    return {
        group: GroupSizes(
            examples=int((experiment.examples["source_group"] == group).sum()),
            train=len(experiment.rows(partition, "train")),
            held_out=int(held_out[partition]),
            is_saved=partition == MAIN,
        )
        for partition, group in experiment.trained_on.items()
    }
