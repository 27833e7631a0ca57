"""Fail if a metric that was just built lies further from the committed one than CPUs may differ."""

import sys

from reliefbench.evaluation.revisions import Revision
from reliefbench.evaluation.tolerance import beyond_tolerance


def problems_of(committed: Revision, built: Revision, study: str, model: str) -> list[str]:
    if (study, model) not in committed.metrics.keys() & built.metrics.keys():
        return [f"{study}/{model}: on one side only"]
    far = beyond_tolerance(
        committed.metrics[study, model],
        built.metrics[study, model],
        lambda: (built.experiment(study), built.result(study, model).codes),
    )
    return [f"{study}/{model}, {key}: {old} committed, {new} built" for key, (old, new) in far.items()]


def main() -> None:
    committed = Revision("HEAD")
    built = Revision()
    runs = sorted(committed.metrics | built.metrics)
    problems = [problem for run in runs for problem in problems_of(committed, built, *run)]
    if problems:
        sys.exit("\n".join(problems))
    print(f"All {len(built.metrics)} metric files agree with the committed ones.")


if __name__ == "__main__":
    main()
