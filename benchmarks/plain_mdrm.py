"""The peer: the six baselines of mdrm-official as one would script them with scikit-learn, on all cores.

It shares no code with reliefbench, so its predictions are an independent check as well.
With --svc it fits the SVC alone, and with --intelex it does that through scikit-learn-intelex. With --fold
it fits one fold of mdrm-66-33 instead, and the SVC on only four of the 35 labels: a lower bound on that time.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import SVC, LinearSVC

A: dict[str, Any] = {"stop_words": "english", "max_features": 10000, "ngram_range": (1, 2)}
B: dict[str, Any] = {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]"}


def fit_and_predict(estimator: Any, train: Any, y: Any, test: Any) -> Any:
    return estimator.fit(train, y).predict(test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw", type=Path)
    parser.add_argument("out")
    parser.add_argument("--svc", action="store_true")
    parser.add_argument("--intelex", action="store_true")
    parser.add_argument("--fold", action="store_true")
    args = parser.parse_args()

    jobs = -1
    models = {
        "majority": ({}, DummyClassifier()),
        "bernoulli-nb": (B | {"max_df": 0.5}, BernoulliNB()),
        "multinomial-nb": (B | {"use_idf": False}, MultinomialNB()),
        "svc": (A, SVC(gamma=1)),
        "linear-svc": ({}, LinearSVC(random_state=42)),
        "lr": ({}, LogisticRegression()),
    }
    if args.svc:
        models = {"svc": models["svc"]}
    if args.intelex:
        from sklearnex.svm import SVC as IntelSVC

        models = {"svc": (A, IntelSVC(gamma=1))}
        jobs = 1  # it spreads each fit over the cores itself
    files = [args.raw / f"disaster_response_messages_{p}.csv" for p in ("training", "validation", "test")]
    train, *others = (pd.read_csv(file, keep_default_na=False, low_memory=False) for file in files)
    scored = pd.concat(others)
    labels = [name for name in train.columns[5:] if name not in ("PII", "child_alone", "related", "offer")]
    if args.fold:
        rows = pd.concat([train, scored]).drop_duplicates("message").query("related != 2")
        train, scored = train_test_split(
            train_test_split(rows, test_size=0.33, random_state=42)[0], test_size=0.2, random_state=42
        )
        labels = ["related", "offer", *labels]
        models |= {"bernoulli-nb": (A, BernoulliNB()), "multinomial-nb": (A, MultinomialNB())}
    results: dict[str, Any] = {"labels": np.array(labels)}
    for name, (settings, estimator) in models.items():
        start = time.perf_counter()
        vectorizer = TfidfVectorizer(**settings)
        known = vectorizer.fit_transform(train.message)
        unseen = vectorizer.transform(scored.message)
        known.sort_indices()  # libsvm would, but cannot in the read-only copy that a worker gets
        unseen.sort_indices()
        fitted_labels = labels[:4] if args.fold and name == "svc" else labels
        fits = (delayed(fit_and_predict)(estimator, known, train[label], unseen) for label in fitted_labels)
        results[name] = np.column_stack(Parallel(jobs)(fits))
        results[f"{name} seconds"] = time.perf_counter() - start
    np.savez(args.out, **results)


if __name__ == "__main__":
    main()
