"""data/features/<name>.parquet: an id and a column for each dimension of the vectors."""

import numpy as np
import pandas as pd
import pandera.pandas as pa

from schemas.rules import ID, Rule


def features_schema(needed: pd.Series) -> pa.DataFrameSchema:
    """Every id in `needed` has a vector, and every vector has the length 1."""

    def unscaled(table: pd.DataFrame) -> pd.Series:
        vectors = table.drop(columns="id").to_numpy()
        squared_lengths = np.einsum("ij,ij->i", vectors, vectors)
        return table["id"][~np.isclose(squared_lengths, 1, rtol=0, atol=1e-3)]

    rules = [
        Rule("has no vector", lambda table: needed[~needed.isin(table["id"])], absent=True),
        Rule("has a vector whose length is not 1", unscaled),
    ]
    return pa.DataFrameSchema({"id": ID}, checks=rules)
