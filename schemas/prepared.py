"""data/prepared/<dataset>.parquet"""

import pandera.pandas as pa

from reliefbench.config.columns import SLICE_PREFIX
from reliefbench.datasets.prepared import Prepared
from reliefbench.studies import PARTS
from schemas.rules import ID, one_of
from schemas.studies import input_columns


def prepared_schema(prepared: Prepared) -> pa.DataFrameSchema:
    """An id, an input, the dataset's labels, and whichever of the optional columns it has."""
    labels = {}
    for name, classes in prepared.labels.items():
        if classes is None:
            labels[name] = one_of(range(prepared.highest.get(name, 1) + 1), "Int8", nullable=True)
        else:
            labels[name] = one_of(classes, "str", nullable=True)
    optional = {
        "source_id": pa.Column("str"),
        "genre": pa.Column("str"),
        "split": one_of(PARTS, "str"),
        "group": pa.Column("str", nullable=True),
        "date": pa.Column("datetime64[us]"),
    }
    present = {name: column for name, column in optional.items() if name in prepared.table}
    for name in prepared.table:
        if name.startswith(SLICE_PREFIX):
            present[name] = pa.Column("str", nullable=True)
    inputs = input_columns("image" if "image" in prepared.table else "text")
    return pa.DataFrameSchema({"id": ID, **inputs, **present, **labels}, strict=True)
