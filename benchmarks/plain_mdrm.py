"""The peer: MDRM's six baselines as one would script them with scikit-learn, on all cores.

It shares no code with reliefbench, so its predictions are an independent check as well.

    python benchmarks/plain_mdrm.py RAW_FOLDER STUDY PARTITION OUT.npz [--models svc] [--intelex]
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
from sklearn.model_selection import KFold, train_test_split
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import SVC, LinearSVC

A = {"stop_words": "english", "max_features": 10000, "ngram_range": (1, 2)}
B = {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]"}


def parts(raw: Path, study: str, partition: str) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    files = [raw / f"disaster_response_messages_{p}.csv" for p in ("training", "validation", "test")]
    train, validation, test = (pd.read_csv(f, keep_default_na=False, low_memory=False) for f in files)
    labels = [c for c in train.columns[5:] if c not in ("PII", "child_alone")]
    if study == "mdrm-official":
        return train, pd.concat([validation, test]), [c for c in labels if c not in ("related", "offer")]
    rows = pd.concat([train, validation, test]).drop_duplicates("message").query("related != 2")
    rows = rows.reset_index(drop=True)
    train, test = (part.sort_index() for part in train_test_split(rows, test_size=0.33, random_state=42))
    if partition == "fold-1":
        kept, held = next(KFold(5, shuffle=True, random_state=42).split(train))
        train, test = train.iloc[kept], train.iloc[held]
    return train, test, labels


def fit_and_predict(estimator: Any, train: Any, y: Any, test: Any) -> Any:
    return estimator.fit(train, y).predict(test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("raw", "study", "partition", "out"):
        parser.add_argument(name)
    parser.add_argument("--models", nargs="+")
    parser.add_argument("--intelex", action="store_true")
    args = parser.parse_args()

    svc, jobs = SVC, -1
    if args.intelex:
        from sklearnex.svm import SVC as IntelSVC

        svc, jobs = IntelSVC, 1  # it spreads each fit over the cores itself
    official = args.study == "mdrm-official"
    models: dict[str, tuple[dict[str, Any], Any]] = {
        "majority": ({}, DummyClassifier()),
        "bernoulli-nb": (B | {"max_df": 0.5} if official else A, BernoulliNB()),
        "multinomial-nb": (B | {"use_idf": False} if official else A, MultinomialNB()),
        "svc": (A, svc(gamma=1)),
        "linear-svc": ({}, LinearSVC(random_state=42)),
        "lr": ({}, LogisticRegression()),
    }
    train, scored, labels = parts(Path(args.raw), args.study, args.partition)
    results: dict[str, Any] = {"labels": np.array(labels)}
    for name in args.models or models:
        start = time.perf_counter()
        settings, estimator = models[name]
        vectorizer = TfidfVectorizer(**settings)
        known, unseen = vectorizer.fit_transform(train.message), vectorizer.transform(scored.message)
        known.sort_indices()  # libsvm would, but cannot in the read-only copy that a worker gets
        unseen.sort_indices()
        fits = (delayed(fit_and_predict)(estimator, known, train[label], unseen) for label in labels)
        results[name] = np.column_stack(Parallel(jobs)(fits))
        results[f"{name} seconds"] = time.perf_counter() - start
        print(f"{args.study} {args.partition} {name}: {results[f'{name} seconds']:.1f} s", flush=True)
    np.savez(args.out, **results)


if __name__ == "__main__":
    main()
