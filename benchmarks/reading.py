"""Reading a user's files: a CSV of a million rows, and a workbook of 100,000."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import stage, timed, workspace

_READ = """
import time
from pathlib import Path
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
start = time.perf_counter()
sum(1 for _ in Table(Source(Path("../inbox.xlsx")), ["text", "need"]).rows())
Path("seconds").write_text(f"{time.perf_counter() - start:.2f}")
"""


def inbox(count: int) -> pd.DataFrame:
    """Synthetic messages of twelve words, each with a number, an event and one of four needs."""
    random = np.random.default_rng(42)
    words = np.array([f"w{number}" for number in range(20_000)], object)
    texts = map(" ".join, words[random.integers(len(words), size=(count, 12))])
    return pd.DataFrame(
        {
            "number": range(count),
            "text": [f'{text}, "please"' if row % 5 == 0 else text for row, text in enumerate(texts)],
            "event": random.choice(["flood", "fire", "storm"], count),
            "need": random.choice(["water", "food", "shelter", "medicine"], count),
        }
    )


def reading(work: Path) -> None:
    inbox(1_000_000).to_csv(work / "inbox.csv", index=False)
    inbox(100_000).to_excel(work / "inbox.xlsx", index=False)
    folder = workspace(work / "reading")
    add = "reliefbench add ../inbox.csv --name m --text text --label need"
    print(f"add, a CSV of a million rows: {timed(folder, *add.split())}")
    print(f"prepare: {stage(folder, 'prepare', 'm')}")
    timed(folder, sys.executable, "-c", _READ)
    print(f"reading a workbook of 100,000 rows: {(folder / 'seconds').read_text()} s")
