import shutil
from random import Random

import pytest

from reliefbench.workspace.sample.texts import delimited
from tests.browsers import chromium
from tests.report.summaries import SCRIPT
from tests.workspaces import ROOT, new_workspace

CLASSES = [SCRIPT, "=1+1", "a_b & 5%"]
EVENTS = [*CLASSES, "north", "south", "east", "west"]
# The stages in dvc.yaml's order, in one process, which takes a tenth of the time that DVC does.
_BUILD = """
from importlib import import_module
from reliefbench.config.params import STAGES, load_params

params = load_params()
for stage, section in STAGES.items():
    for name in getattr(params, section):
        import_module(f"stages.{stage}").main(params, name)
import_module("stages.report").main(params)
"""


def build(workspace):
    workspace.run("python -", input=_BUILD)
    return workspace


def own_study(workspace, name, rows, protocol, models, **columns):
    """A multiclass study on a table of `text, kind, event`."""
    (workspace / f"{name}.csv").write_bytes(delimited([["text", "=kind", "event"], *rows]))
    columns |= {"text": "text", "labels": ["=kind"], "form": "classes"}
    workspace.set(
        datasets={name: {"reader": "table", "path": f"{name}.csv", "columns": columns}},
        studies={name: {"dataset": name, "task": "multiclass", "protocol": protocol}},
        runs={f"{name}-{model}": {"study": name, "model": model} for model in models},
    )


@pytest.fixture(scope="session")
def everything(tmp_path_factory):
    """The sample, which has MEDIC, with curves, a replay, and events and labels that look like markup."""
    workspace = new_workspace(tmp_path_factory.mktemp("report") / "everything", "--sample")
    random = Random(0)
    rows = []
    for i in range(420):
        event = EVENTS[i // 60]
        is_misleading = random.random() < (0.6 if event == "south" else 0.1)
        text = f"{SCRIPT} <img src=x> word{(i + is_misleading) % 3} {random.randbytes(12).hex()} {'-' * 400}"
        rows.append([text, CLASSES[i % 3], event])
    own_study(workspace, "m", rows, {"kind": "leave-one-group-out"}, ["majority", "lr"], group="event")
    own_study(
        workspace, "r", rows, {"kind": "holdout", "together": "group", "test": 0.3}, ["lr"], group="event"
    )
    replay = {"run": "r-lr", "study": "r", "model": "lr", "part": "test", "labels": [10, 20], "seeds": 2}
    forest = {"kind": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 2, "max_depth": 3}
    workspace.set(
        models={"forest": {"features": {"kind": "tfidf"}, "estimator": forest}},
        runs={"m-forest": {"study": "m", "model": "forest", "seeds": 3}},
        replays={"loop": replay},
        curves={
            "svc": {"run": "synthetic-mdrm-official-svc", "study": "synthetic-mdrm-official", "model": "svc"}
        },
    )
    return build(workspace)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """What a fresh clone of the project has of its results."""
    for name in ("params.yaml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("metrics", "docs/results"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def current(monkeypatch):
    """Let `results` take metric files for current, though no dvc.lock vouches for them."""
    monkeypatch.setattr("reliefbench.pipeline.freshness.stale_runs", lambda params: {})


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver
