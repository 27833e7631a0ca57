"""`reliefbench export`: the examples that an outside model must answer, without their labels."""

from pathlib import Path

import pandas as pd

from reliefbench.errors import ReliefbenchError
from reliefbench.studies import Experiment
from reliefbench.tables.outputs import writing_output
from reliefbench.tables.writers import writer_for


def examples_to_answer(experiment: Experiment, part: str = "test") -> pd.DataFrame:
    """The id and the text, or the image's path, of each example in a study's test or validation set.

    An example that several partitions score is there once. For example,
    `examples_to_answer(experiment).columns` is `["id", "text"]`.
    """
    scored = experiment.scored
    rows = scored["row"][(scored["part"] == part) & (scored["section"] != "cv")]
    if rows.empty:
        raise ReliefbenchError(f"This study has no {part} set. Leave out --part.")
    return experiment.examples[["id", experiment.task.input]].iloc[rows.drop_duplicates().sort_values()]


def write_examples(examples: pd.DataFrame, output: Path, *, force: bool = False) -> None:
    """Write `examples_to_answer` in the format of the output's suffix. Every cell is text."""
    write = writer_for(output)
    with writing_output(output, force=force) as draft, draft.open("wb") as file:
        write(file, list(examples), [[cells.tolist() for _, cells in examples.items()]])
