"""`reliefbench.evaluate` beside the scikit-learn script that a researcher would write in its place."""

import sys
from pathlib import Path

from benchmarks.bench import timed, workspace
from benchmarks.corpus import messages

_MODEL = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), OneVsRestClassifier(MultinomialNB()))
"""
_OURS = f"""{_MODEL}
import reliefbench
reliefbench.evaluate(model, "m")
"""
# It computes no interval and checks no table.
_PLAIN = f"""{_MODEL}
import pandas as pd
from sklearn.model_selection import cross_val_predict
from sklearn.metrics import f1_score
table = pd.read_csv("m.csv")
labels = table.drop(columns="text")
f1_score(labels, cross_val_predict(model, table["text"], labels, cv=5, n_jobs=-1), average="micro")
"""


def evaluate(work: Path) -> None:
    for count in (2_000, 100_000):
        protocol = {"kind": "cross-validation", "folds": 5}
        folder = workspace(
            work / "evaluate",
            datasets={"m": {"reader": "table", "path": "m.csv", "columns": {"text": "text"}}},
            studies={"m": {"dataset": "m", "task": "multilabel", "protocol": protocol}},
            runs={"m": {"study": "m", "model": "majority"}},
        )
        messages(count).to_csv(folder / "m.csv", index=False)
        ours = timed(folder, sys.executable, "-c", _OURS)
        plain = timed(folder, sys.executable, "-c", _PLAIN)
        print(f"{count:,} messages, 33 labels, 5 folds: ours {ours}; a plain script {plain}")
