"""Ten times the messages, and a million of them to label."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.bench import HERE, mdrm_workspace, stage, timed, workspace
from benchmarks.corpus import messages
from reliefbench.store import paths

MODELS = ["multinomial-nb", "bernoulli-nb", "lr", "linear-svc", "tuned"]


def scale(work: Path) -> None:
    steps = [
        ("prepare", "m"),
        ("split", "m"),
        ("audit", "m"),
        *(("train", m) for m in MODELS),
        ("evaluate", "m"),
    ]
    costs = []
    for count in (26_000, 260_000):
        protocol = {"kind": "holdout", "test": 0.1, "validation": 0.1}
        folder = workspace(
            work / f"scale-{count}",
            datasets={"m": {"reader": "table", "path": "m.csv", "columns": {"text": "text"}}},
            studies={"m": {"dataset": "m", "task": "multilabel", "protocol": protocol}},
            runs={model: {"study": "m", "model": model} for model in MODELS},
        )
        table = messages(count)
        table.to_csv(folder / "m.csv", index=False)
        print(
            f"{count:,} messages, {len({word for text in table['text'] for word in text.split()}):,} "
            "distinct words"
        )
        costs.append([stage(folder, *step) for step in steps])
    for (name, run), small, large in zip(steps, *costs, strict=True):
        print(
            f"{run if name == 'train' else name}: {small.seconds:.1f} s, then {large}: "
            f"{large.seconds / small.seconds:.1f} times"
        )


def predict(work: Path) -> None:
    folder = mdrm_workspace(work / "predict", ["mdrm-official"], ["lr"])
    timed(folder, "dvc", "repro", "train")
    plain = sys.executable, str(HERE / "plain_predict.py")
    timed(folder, *plain, "fit", paths.examples("mdrm-official"))
    texts = pd.read_parquet(folder / paths.examples("mdrm-official"))[["text"]]
    costs = []
    for count in (100_000, 300_000, 1_000_000):
        texts.sample(count, replace=True, random_state=42).to_csv(folder / "inbox.csv", index=False)
        costs.append(
            timed(folder, "reliefbench", "predict", "mdrm-official", "lr", "inbox.csv", "--output", "out.csv")
        )
        print(f"{count:,} messages: {costs[-1]}")
    peer = timed(folder, *plain, "predict", "inbox.csv")
    print(f"plain script: {peer}, {peer.seconds / costs[-1].seconds:.1f} times ours")
