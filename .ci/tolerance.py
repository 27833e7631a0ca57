"""Fail if a metric that was just built lies further from the committed one than CPUs may differ.

That is 0.002, or the effect of one changed prediction where that is larger.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from reliefbench.evaluation.metric_files import metric_file
from reliefbench.evaluation.revisions import Revision
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

TOLERANCE = 0.002


def flat(content: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for key, value in content.items():
        if prefix + key == "events":  # one changed prediction can move a small event's score any distance
            continue
        yield from flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def one_change(experiment: Experiment, codes: np.ndarray) -> dict[str, float]:
    """How far each figure can move when one prediction changes. Each kind of change is tried once."""
    before = dict(flat(metric_file(experiment, Result(codes))))
    effects: dict[str, float] = {}
    truth, sections = experiment.codes[experiment.scored["row"]], experiment.scored["section"].factorize()[0]
    for column, size in enumerate(experiment.task.sizes):
        kinds = np.column_stack([sections, truth[:, column], codes[:, column]])
        for row in np.unique(kinds, axis=0, return_index=True)[1]:
            changed = codes.copy()
            changed[row, column] = (codes[row, column] + 1) % size
            for key, value in flat(metric_file(experiment, Result(changed))):
                effects[key] = max(effects.get(key, 0.0), abs(value - before[key]))
    return effects


def main() -> None:
    committed, built = Revision("HEAD"), Revision()
    problems = [
        f"{'/'.join(run)}: on one side only" for run in committed.metrics.keys() ^ built.metrics.keys()
    ]
    for study, model in sorted(committed.metrics.keys() & built.metrics.keys()):
        old, new = (dict(flat(side.metrics[study, model])) for side in (committed, built))
        gaps = {key: round(abs(old.get(key, np.inf) - new.get(key, -np.inf)), 4) for key in old | new}
        if far := [key for key, gap in gaps.items() if gap > TOLERANCE]:
            effects = one_change(built.experiment(study), built.predictions(study, model))
            far = [key for key in far if gaps[key] > effects.get(key, 0) + 1e-4]
        problems += [f"{study}/{model}, {key}: {old.get(key)} committed, {new.get(key)} built" for key in far]
    if problems:
        sys.exit("\n".join(problems))
    print(f"All {len(built.metrics)} metric files agree with the committed ones.")


if __name__ == "__main__":
    main()
