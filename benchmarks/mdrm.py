"""The SVC, the whole pipeline and the intervals, on the real MDRM."""

import sys
import time
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.bench import ENVIRONMENT, HERE, PARAMS, mdrm_workspace, stage, timed
from reliefbench.evaluation.metric_files import metric_file
from reliefbench.models.kinds import model_of
from reliefbench.runs.partition_fits import training_data_of
from reliefbench.runs.run_files import read_result
from reliefbench.store import paths
from reliefbench.studies.study_files import read_experiment

STUDIES = ["mdrm-official", "mdrm-66-33"]
BASELINES = ["majority", "bernoulli-nb", "multinomial-nb", "svc", "linear-svc", "lr"]


def _plain(work: Path, folder: Path, *flags: str) -> Any:
    """The plain script's predictions and times. They take half an hour, so `work` keeps them."""
    file = work / f"plain{''.join(flags)}.npz"
    if not file.exists():
        timed(folder, sys.executable, HERE / "plain_mdrm.py", paths.raw("mdrm"), file, *flags)
    return np.load(file)


def _total_seconds(peer: Any) -> float:
    return sum(float(peer[f"{model} seconds"]) for model in BASELINES)


def _agreement(folder: Path, model: str, peer: Any) -> str:
    ours = pd.read_parquet(folder / paths.predictions(STUDIES[0], model))[list(peer["labels"])]
    return f"{(ours.to_numpy() == peer[model]).mean():.3%} of labels equal"


def svc(work: Path) -> None:
    folder = mdrm_workspace(work / "svc", STUDIES[:1], ["svc"])
    timed(folder, "dvc", "repro", "split")
    with patch.dict(ENVIRONMENT, NUMBA_CACHE_DIR=str(folder / "compiled")):
        ours = stage(folder, "train", "mdrm-official-svc")
        print(f"train stage, empty caches: {ours}")
        print(f"the same again, with its caches: {stage(folder, 'train', 'mdrm-official-svc')}")
    _compare_svc("scikit-learn", _plain(work, folder, "--svc"), folder, ours.seconds)
    python = work / "intelex/bin/python"
    if not python.exists():
        timed(work, sys.executable, "-m", "venv", "intelex")
        timed(work, python, "-m", "pip", "install", "-r", HERE / "requirements.txt")
    timed(folder, python, HERE / "plain_mdrm.py", paths.raw("mdrm"), "intelex.npz", "--intelex")
    _compare_svc("scikit-learn-intelex", np.load(folder / "intelex.npz"), folder, ours.seconds)


def _compare_svc(name: str, peer: Any, folder: Path, our_seconds: float) -> None:
    seconds = float(peer["svc seconds"])
    print(f"{name}: {seconds:.0f} s, {seconds / our_seconds:.1f} times ours")
    print(f"  {_agreement(folder, 'svc', peer)}")


def pipeline(work: Path) -> None:
    folder = mdrm_workspace(work / "pipeline", STUDIES, BASELINES)
    ours = timed(folder, "dvc", "repro")
    plain = _plain(work, folder)
    official = _total_seconds(plain)
    fold = _total_seconds(_plain(work, folder, "--fold"))
    print(f"dvc repro of both studies: {ours}")
    print(
        f"plain script: {official:.0f} s on mdrm-official, over {fold:.0f} s on each of 6 partitions of 66/33"
    )
    print(f"  over {(official + 6 * fold) / ours.seconds:.1f} times ours")
    for model in BASELINES:
        print(f"  {model}: {_agreement(folder, model, plain)}")
    status = min(timed(folder, "dvc", "status").seconds for _ in range(2))
    idle = min(timed(folder, "dvc", "repro").seconds for _ in range(2))
    print(f"dvc repro with nothing to do: {idle:.1f} s, {idle / status:.2f} times dvc status")

    whole = stage(folder, "evaluate", STUDIES[1]).seconds
    with chdir(folder):
        experiment = read_experiment(STUDIES[1])
        results = [read_result(STUDIES[1], model, experiment) for model in BASELINES]
    spent = []
    for intervals in (True, False):
        start = time.perf_counter()
        for result in results:
            metric_file(experiment, result, intervals=intervals)
        spent.append(time.perf_counter() - start)
    print(
        f"evaluate stage: {whole:.1f} s, "
        f"{whole / (whole - spent[0] + spent[1]):.2f} times that without intervals"
    )
    print(f"  its metric files alone: {spent[0]:.2f} s, {spent[0] / spent[1]:.2f} times")


def fit_times(work: Path) -> None:
    folder = mdrm_workspace(work / "fit-times", STUDIES[:1], ["svc"])
    timed(folder, "dvc", "repro", "split")
    with chdir(folder):
        experiment = read_experiment(STUDIES[0])
    training_data = training_data_of(experiment, experiment.inputs, "main")
    order = np.random.RandomState(42).permutation(len(training_data.codes))
    for name in ("bernoulli-nb", "multinomial-nb", "svc"):
        model = model_of(PARAMS.model_for(PARAMS.runs[f"{STUDIES[0]}-{name}"]))
        times = []
        for size in (500, 2000, 7000, 14_000, len(order)):  # the first one only warms up
            start = time.perf_counter()
            model.learn(training_data.rows(order[:size]), warn=False)
            times.append(f"{size:,}: {time.perf_counter() - start:.2f} s")
        print(f"{name}: {', '.join(times[1:])}")
