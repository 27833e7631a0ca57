"""The peer of `reliefbench predict`: the same scikit-learn pipeline, and the same output columns."""

import sys

import joblib
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline


def main(verb: str, file: str) -> None:
    if verb == "fit":
        table = pd.read_parquet(file)
        labels = table.drop(columns=["id", "text"]).astype(int)
        model = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(LogisticRegression()))
        joblib.dump((model.fit(table["text"], labels), list(labels)), "plain.joblib")
        return
    model, names = joblib.load("plain.joblib")
    table = pd.read_csv(file, keep_default_na=False)
    scores = pd.DataFrame(model.predict_proba(table["text"]), columns=names)
    answers = [(scores > 0.5).astype(int).add_prefix("predicted_"), scores.round(4).add_prefix("score_")]
    pd.concat([table, *answers], axis=1).to_csv("plain.csv", index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
