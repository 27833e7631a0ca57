"""Figure Eight's "Disasters on social media"."""

from pathlib import Path

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared, read_published, require_values

FILE = "socialmedia-disaster-tweets-DFE.csv"
CHOICES = ["Can't Decide", "Not Relevant", "Relevant"]


def read(dataset: Dataset) -> Prepared:
    path = Path(dataset.path, FILE)
    # Rows end in a bare CR, and a line feed belongs to a tweet.
    rows = read_published(
        path, ["_unit_id", "text", "keyword", "choose_one"], encoding="latin-1", lineterminator="\r"
    )
    require_values(path, rows["choose_one"], CHOICES)
    table = pd.DataFrame(
        {
            "id": rows["_unit_id"],
            "text": rows["text"],
            "group": rows["keyword"].mask(rows["keyword"] == ""),
            "choose_one": rows["choose_one"],
        }
    )
    return Prepared(
        table, {"choose_one": CHOICES}, {"kept: repeats a text": table["text"].duplicated().sum()}
    )
