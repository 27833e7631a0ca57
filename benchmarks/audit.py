"""The data audit: how many flipped labels it finds, and how its time grows with the rows."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.bench import defaults, stage, timed, workspace
from benchmarks.corpus import LABELS, messages
from reliefbench.config.networks import Encoder
from reliefbench.evaluation.data_audit import audit_sheets
from reliefbench.models.features.encoders import encode
from reliefbench.store.tables import read_parquet
from reliefbench.studies import MAIN, Experiment
from reliefbench.studies.study_files import read_experiment

_STUDY = "tweets-disaster"
_SEEDS = range(10, 40)  # the method was chosen with the first ten


def flipped_among_first_100(experiment: Experiment, vectors: np.ndarray | None, seed: int) -> int:
    """Flip 5% of a binary study's training labels, and count those among the first 100 suspects."""
    train = experiment.rows(MAIN, "train")
    flipped = np.random.default_rng(seed).choice(train, round(0.05 * len(train)), replace=False)
    examples = experiment.examples.copy()
    (target,) = experiment.task.targets
    examples.loc[flipped, target] = 1 - examples.loc[flipped, target]
    suspects = audit_sheets(replace(experiment, examples=examples), vectors)["suspects"]
    return int(suspects["id"].head(100).isin(examples["id"].iloc[flipped]).sum())


def flipped_labels(work: Path) -> None:
    folder = workspace(
        work / "audit",
        downloads=defaults("downloads", "tweets"),
        datasets=defaults("datasets", "tweets"),
        studies=defaults("studies", _STUDY),
        runs=defaults("runs", f"{_STUDY}-majority"),
    )
    for name, entry in (("download", "tweets"), ("prepare", "tweets"), ("split", _STUDY)):
        stage(folder, name, entry)
    experiment = read_experiment(_STUDY, read=lambda path: read_parquet(folder / path))
    pretrained = encode(Encoder(kind="multilingual-minilm"), experiment.inputs)
    print("flipped labels among the first 100 suspects")
    for method, vectors in (("by default", None), ("with --pretrained", pretrained)):
        counts = [flipped_among_first_100(experiment, vectors, seed) for seed in _SEEDS]
        print(f"  {method}: {np.mean(counts):.1f} on average, from {counts}")


def audit_time(work: Path, rows: int) -> None:
    """Synthetic messages with three labels, of which a tenth are retweets of one of the first hundred."""
    table = messages(rows)[["text", *LABELS[:3]]]
    retweets = np.arange(100, rows, 10)
    table.loc[retweets, "text"] = ("RT @desk: " + table["text"].iloc[retweets // 10 % 100]).to_numpy()
    columns = {"text": "text", "labels": LABELS[:3], "repeats": "keep"}
    folder = workspace(
        work / "audit",
        datasets={"m": {"reader": "table", "path": "m.csv", "columns": columns}},
        studies={"m": {"dataset": "m", "task": "multilabel", "protocol": {"kind": "holdout"}}},
        runs={"m-majority": {"study": "m", "model": "majority"}},
    )
    table.to_csv(folder / "m.csv", index=False)
    timed(folder, sys.executable, "-m", "dvc", "repro", "split@m")
    print(f"audit, {rows:,} rows: {timed(folder, 'reliefbench', 'audit', 'm', '--output', 'audit.xlsx')}")


def audit(work: Path) -> None:
    flipped_labels(work)
    for rows in (26_000, 260_000):
        audit_time(work, rows)
