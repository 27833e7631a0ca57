"""The author's results as a bundle holds them: metric files, and tables of ids, labels and predictions."""

from pathlib import Path
from typing import Any

import pandas as pd

from reliefbench.config.params import Params
from reliefbench.duplicates import digests
from reliefbench.errors import ReliefbenchError, first_few
from reliefbench.pipeline.freshness import Freshness, Reason, scored_tables, way_out
from reliefbench.store import paths
from reliefbench.store.tables import read_parquet
from reliefbench.workspace.bundle.archives import Members, as_parquet

# A rebuild writes to the workspace's own paths, so the same paths under this folder keep the author's.
SUBMITTED = Path("submitted")
# A shorter message, such as "water", may well be a label or a setting too.
_TELLING_LENGTH = 20


def runs_of(params: Params) -> list[tuple[str, str]]:
    """The study and the model of every run."""
    return [(study, model) for study in params.studies for model in params.models_of(study)]


def read_submitted(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The author's copy of one of the pipeline's tables."""
    return read_parquet(SUBMITTED / path)


def read_without_texts(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """One of the pipeline's tables, less its inputs and the remarks in its description.

    Intervals must know which examples are copies. They share a running number, which says nothing of them.
    """
    table, about = read_parquet(path)
    if "task" in about:
        kind = about["task"]["input"]
        copies = digests(table["text"]) if kind == "text" else table["digest"]
        table = table.drop(columns=kind).assign(digest=pd.factorize(copies)[0])
        about["counts"] = {}
    if "notes" in about:
        about["notes"] = []
    return table, about


def require_current(params: Params) -> None:
    """Stop unless every run is built and up to date, and its tables are those that were scored."""
    runs = runs_of(params)
    if not runs:
        raise ReliefbenchError("This workspace has no study to bundle. Add one with `reliefbench add`.")
    freshness = Freshness(params)
    reasons = {f"{study}/{model}": reason for (study, model), reason in freshness.stale_runs().items()}
    results = [*(paths.metrics(*run) for run in runs), *_tables(params)]
    reasons |= {str(file): Reason.MISSING for file in results if not file.exists()}
    for file in [*results, *map(paths.prepared, params.datasets)]:
        if freshness.is_replaced(file):
            reasons[str(file)] = Reason.REPLACED
    if reasons:
        listing = first_few(f"{name} ({reason})" for name, reason in reasons.items())
        raise ReliefbenchError(f"These results are out of date: {listing}. {way_out(reasons.values())}")


def submitted_members(params: Params) -> Members:
    """The files of the folder `SUBMITTED`."""
    files: dict[Path, bytes | Path] = {paths.metrics(*run): paths.metrics(*run) for run in runs_of(params)}
    files |= {paths.details(study): paths.details(study) for study in params.studies}
    files |= {path: as_parquet(*read_without_texts(path)) for path in _tables(params)}
    return {(SUBMITTED / path).as_posix(): member for path, member in files.items()}


def require_no_message(params: Params, settings: list[str]) -> None:
    """Stop if a message would get out as an id, a group or a slice, or inside one of these settings."""
    all_settings = "\n".join(settings)
    for study in params.studies:
        examples, _ = read_parquet(paths.examples(study))
        texts = examples["text"].str.strip() if "text" in examples else []
        messages = {text for text in texts if len(text) >= _TELLING_LENGTH}
        if any(message in all_settings for message in messages):
            raise ReliefbenchError(f"params.yaml quotes a message of {study}. Take it out, and try again.")
        for path in paths.study_tables(study):
            table, _ = read_without_texts(path)
            for name, cells in table.select_dtypes("str").items():
                if cells.str.strip().isin(messages).any():
                    raise ReliefbenchError(
                        f"{path}: the column {name} holds messages, so no bundle was written. "
                        "Read it from another column of your table, and run `dvc repro`."
                    )


def _tables(params: Params) -> list[Path]:
    return [table for study in params.studies for table in scored_tables(params, study)]
