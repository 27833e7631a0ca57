"""MDRM's text messages as they were sent, and in English."""

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets import mdrm, read_dataset


def test_both_readers_keep_the_same_rows_which_are_those_with_an_original(tmp_path):
    rows = {"id": [1, 2], "message": ["Send water", "A news story"], "original": ["Voye dlo", " "]}
    table = pd.DataFrame(rows | dict.fromkeys(mdrm.LABELS, 0)).assign(genre="direct", water=[1, 0])
    for name in mdrm.FILES.values():
        table.to_csv(tmp_path / name, index=False)
    sent = read_dataset(Dataset(reader="mdrm-sent", path=str(tmp_path))).table
    translated = read_dataset(Dataset(reader="mdrm-translated", path=str(tmp_path))).table
    assert sent[["text", "water", "split"]].to_numpy().tolist() == [
        ["Voye dlo", 1, split] for split in mdrm.FILES
    ]
    assert translated.equals(sent.assign(text="Send water"))
