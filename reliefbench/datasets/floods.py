"""The table of UK floods by Stevens, Clarke and Nicholls."""

from pathlib import Path

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared, read_published, require_values

FILE = "Stevens2016_Met_CEH_Dataset_Public_Version.csv"
IMPACTS = {"impact_1": "1", "impact_2": "2", "impact_3": "3"}


def read(dataset: Dataset) -> Prepared:
    path = Path(dataset.path, FILE)
    rows = read_published(path, ["ID", "Description", *IMPACTS.values()], header=1)
    for column in IMPACTS.values():
        require_values(path, rows[column], ["1", ""], first_row=3)
    impacts = {name: (rows[column] != "").astype("Int8") for name, column in IMPACTS.items()}
    table = pd.DataFrame({"id": rows["ID"], "text": rows["Description"], **impacts})
    table = table[table["text"] != ""].reset_index(drop=True)
    counts = {
        "left out: no description": len(rows) - len(table),
        "kept, as 0 for each: no impact category": (table[list(IMPACTS)].sum(axis=1) == 0).sum(),
        "kept: repeats a text": table["text"].duplicated().sum(),
    }
    return Prepared(table, dict.fromkeys(IMPACTS), counts)
