"""Predictions that were made elsewhere, keyed by the ids of a study's examples."""

from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment
from reliefbench.tables.cells import folded, tidy, unguarded
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.labels import column_named, read_answers, words_of
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tasks import UNLABELLED, Task

_SCORE_WORDS = {"score", "scores", "prob", "proba", "probability", "confidence", "logit"}


def read_external(
    path: Path, experiment: Experiment, encoding: str = "utf-8", sheet: str | None = None
) -> Result:
    """The file covers the test part wholly, and the validation part and the folds wholly or not at all."""
    task, table = experiment.task, Table(Source(path, encoding, sheet), ["id"])
    # `predict` writes its answers beside the true labels, so its names come first.
    prefix = "predicted_" * any(column_named(table, f"predicted_{target}") for target in task.targets)
    lists = [name for name in table.header if words_of(name)[:1] == ["predicted"]]
    scores = _score_columns(table, task)
    columns = read_columns([table], ["id", *["partition"] * table.has("partition"), *scores])
    places = _places(path, experiment, columns["id"], columns.get("partition"))

    codes = np.full((len(experiment.scored), len(task.targets)), UNLABELLED, np.int16)
    codes[places] = task.encode(read_answers(table, task, required=True, lists=lists, prefix=prefix))
    notes = [f"Predicted elsewhere: {path.name}."]
    if not scores:
        return Result(codes, notes=notes)
    values = np.zeros((len(codes), len(scores)))
    for position, name in enumerate(scores):
        numbers = pd.to_numeric(columns[name].cells.str.replace(",", "."), errors="coerce")
        columns[name].refuse(~np.isfinite(numbers), "expected a number.")
        values[places, position] = numbers
    return Result(codes, values, bool(((values >= 0) & (values <= 1)).all()), notes)


def _score_columns(table: Table, task: Task) -> list[str]:
    """A column for every score, or for none. One that looks like a score and is not read gets a warning."""
    wanted = [f"score_{name}" for name in task.columns]
    found = [column_named(table, name) for name in wanted]
    scores = [name or missing for name, missing in zip(found, wanted, strict=True)] if any(found) else []
    read = [words_of(name) for name in [*scores, *task.targets, *(f"predicted_{t}" for t in task.targets)]]
    if ignored := [
        n for n in table.header if _SCORE_WORDS.intersection(words_of(n)) and words_of(n) not in read
    ]:
        log.warning(
            "warning: %s: %s not read. Scores are read from %s.",
            table.source,
            first_few(map(quoted, ignored)) + (" are" if len(ignored) > 1 else " is"),
            first_few(wanted),
        )
    return scores


def _places(path: Path, experiment: Experiment, ids: Column, partitions: Column | None) -> np.ndarray:
    """Where each of the file's rows belongs among the scored ones."""
    scored, given = experiment.scored, ids.ids()
    # On its way through a spreadsheet an id may gain an apostrophe, and through pandas a ".0".
    given = given.where(given.isin(scored["id"]), given.map(unguarded).map(tidy))
    if partitions:
        expected = pd.MultiIndex.from_frame(scored[["id", "partition"]])
        found = pd.MultiIndex.from_arrays([given, partitions.each(folded)])
    else:
        scored = scored[scored["section"] != "cv"]
        expected, found = pd.Index(scored["id"]), pd.Index(given)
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
