"""data/features/<name>.parquet: an id and a column for each dimension of the vectors."""

from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa

from reliefbench.frame import paths
from reliefbench.frame.storage import read_parquet
from schemas.validation import ID, Rule, validate, write_table


def features_schema(needed: pd.Series) -> pa.DataFrameSchema:
    def unscaled(table: pd.DataFrame) -> pd.Series:
        vectors = table.drop(columns="id").to_numpy()
        return table["id"][~(abs(np.einsum("ij,ij->i", vectors, vectors) - 1) < 1e-3)]

    rules = [
        Rule("has no vector", lambda table: needed[~needed.isin(table["id"])], absent=True),
        Rule("has a vector whose length is not 1", unscaled),
    ]
    return pa.DataFrameSchema({"id": ID}, checks=rules)


def write_features(name: str, ids: pd.Series, vectors: np.ndarray, encoder: dict[str, Any]) -> None:
    table = pd.concat([ids, pd.DataFrame(vectors).rename(columns=str)], axis=1)
    write_table(table, paths.features(name), features_schema(ids), {"encoder": encoder})


def read_features(name: str, ids: pd.Series) -> tuple[np.ndarray, dict[str, Any]]:
    """The vectors of these examples, and the encoder that made them."""
    table, about = read_parquet(paths.features(name))
    validate(table, features_schema(ids), paths.features(name))
    return table.drop(columns="id").to_numpy()[pd.Index(table["id"]).get_indexer(ids)], about["encoder"]
