"""data/features/<name>.parquet: an id and a column for each dimension of the vectors."""

import numpy as np
import pandas as pd
import pandera.pandas as pa

from schemas.rules import ID, Rule


def features_schema(needed: pd.Series) -> pa.DataFrameSchema:
    def unscaled(table: pd.DataFrame) -> pd.Series:
        vectors = table.drop(columns="id").to_numpy()
        return table["id"][~(abs(np.einsum("ij,ij->i", vectors, vectors) - 1) < 1e-3)]

    rules = [
        Rule("has no vector", lambda table: needed[~needed.isin(table["id"])], absent=True),
        Rule("has a vector whose length is not 1", unscaled),
    ]
    return pa.DataFrameSchema({"id": ID}, checks=rules)
