"""Predictions that were made elsewhere, keyed by the ids of a study's examples."""

from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, quoted
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tables.cells import YES_NO, folded
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.formats import Source
from reliefbench.tables.reading import Table
from reliefbench.tasks import UNLABELLED


def read_external(path: Path, experiment: Experiment, encoding: str = "utf-8") -> Result:
    """The file covers the test part wholly, and the validation part and the folds wholly or not at all."""
    task, table = experiment.task, Table(Source(path, encoding), ["id"])
    # `predict` writes its answers beside the true labels, so its names come first.
    prefix = "predicted_" if any(table.has(f"predicted_{target}") for target in task.targets) else ""
    labels = [prefix + target for target in task.targets]
    scores = [f"score_{name}" for name in task.columns]
    scores = scores if any(map(table.has, scores)) else []
    columns = read_columns([table], ["id", *["partition"] * table.has("partition"), *labels, *scores])
    places = _places(path, experiment, columns["id"], columns.get("partition"))

    codes = np.full((len(experiment.scored), len(labels)), UNLABELLED, np.int16)
    for position, (target, name) in enumerate(zip(task.targets, labels, strict=True)):
        classes = task.classes.get(target)
        known = {folded(one): code for code, one in enumerate(classes)} if classes else YES_NO
        codes[places, position] = columns[name].meanings(
            known, f"expected {first_few(classes) if classes else '0 or 1'}."
        )
    notes = [f"Predicted elsewhere: {path.name}."]
    if not scores:
        return Result(codes, notes=notes)
    values = np.zeros((len(codes), len(scores)))
    for position, name in enumerate(scores):
        numbers = pd.to_numeric(columns[name].cells.str.replace(",", "."), errors="coerce")
        columns[name].refuse(~np.isfinite(numbers), "expected a number.")
        values[places, position] = numbers
    return Result(codes, values, bool(((values >= 0) & (values <= 1)).all()), notes)


def _places(path: Path, experiment: Experiment, ids: Column, partitions: Column | None) -> np.ndarray:
    """Where each of the file's rows belongs among the scored ones."""
    scored = experiment.scored
    if partitions:
        expected = pd.MultiIndex.from_frame(scored[["id", "partition"]])
        found = pd.MultiIndex.from_arrays([ids.ids(), partitions.each(folded)])
    else:
        scored = scored[scored["section"] != "cv"]
        expected, found = pd.Index(scored["id"]), pd.Index(ids.ids())
        if not expected.is_unique:
            raise ReliefbenchError(
                f"{path} needs a column `partition`: this study scores an example in several."
            )
    ids.refuse(pd.Series(found.duplicated()), "which an earlier row has too. Give each id one prediction.")
    places = expected.get_indexer(found)
    ids.refuse(
        pd.Series(places < 0),
        "which is no id that this study scores. Its splits.parquet lists each id's part.",
    )
    covered = pd.Series(np.isin(np.arange(len(scored)), places), scored.index)
    for section, rows in covered.groupby(scored["section"]):
        if not rows.all() and (section == "test" or rows.any()):
            missing = scored["id"][rows.index[~rows]]
            raise ReliefbenchError(
                f"{path} lacks {len(missing):,} of the {section} ids: {first_few(map(quoted, missing))}."
            )
    return scored.index.to_numpy()[places]
