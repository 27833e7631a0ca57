"""docs/researchers/own-model.md, run from the page's own code."""

import re

import numpy as np
import pytest
from ruamel.yaml import YAML

from reliefbench import Classifier, ReliefbenchError, load_model, save_model
from reliefbench.config.models import ModelSettings
from reliefbench.metrics import score
from reliefbench.models.kinds import model_of
from reliefbench.workspace.layout import init
from tests.examples import KINDS, text_table, text_training_data
from tests.workspaces import ROOT, Workspace

PAGE = (ROOT / "docs/researchers/own-model.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


FROM_PYTHON, MODULE = blocks("python")
ENTRIES = YAML(typ="safe").load(blocks("yaml")[0])


@pytest.fixture
def importable(tmp_path, monkeypatch):
    (tmp_path / "centroids.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)


def test_the_example_in_python_scores_five_seeds(tmp_path, monkeypatch, capsys):
    init(tmp_path / "sample", sample=True)
    monkeypatch.chdir(tmp_path / "sample")
    Workspace(".").set(
        studies={
            "mdrm-disaster": {
                "dataset": "synthetic-mdrm",
                "task": "binary",
                "targets": ["water"],
                "protocol": {"kind": "official"},
            }
        },
        runs={"mdrm-disaster-lr": {"study": "mdrm-disaster", "model": "lr"}},
    )
    names = {}
    exec(FROM_PYTHON, names)
    assert names["ours"].metrics["test"]["seed_count"] == 5
    assert "SGDClassifier (yours)" in capsys.readouterr().out


@pytest.mark.parametrize("kind", KINDS)
def test_the_example_learns_each_task_and_predicts_the_same_once_saved(kind, importable, tmp_path):
    unseen = text_training_data(kind, 100, seed=1)
    model = model_of(ModelSettings(**ENTRIES["models"]["centroids"])).learn(text_training_data(kind))
    codes, scores = model.label(unseen.inputs)
    assert score(unseen.task, unseen.codes, codes, unseen.metric) > 0.8
    save_model(model, tmp_path / "model.zip")
    loaded = load_model(tmp_path / "model.zip", ["centroids.Centroids"])
    assert np.array_equal(loaded.label(unseen.inputs)[1], scores)


@pytest.mark.slow
def test_the_pages_commands_train_the_example_and_label_an_inbox(empty):
    table, _ = text_table("multilabel")
    table.to_csv(empty / "messages.csv", index=False)
    table[["text"]].head().to_csv(empty / "inbox.csv", index=False)
    (empty / "centroids.py").write_text(MODULE)
    empty.set(
        datasets={"messages": {"reader": "table", "path": "messages.csv", "columns": {"text": "text"}}},
        studies={
            "mdrm-official": {"dataset": "messages", "task": "multilabel", "protocol": {"kind": "holdout"}}
        },
        **ENTRIES,
    )
    outputs = [empty.run(command).output for command in blocks("sh")[0].splitlines()]
    assert empty.metrics("mdrm-official", "centroids")["test"]["micro_f1"] > 0.8
    assert "predicted_water" in outputs[-1]


def test_scores_of_the_wrong_shape_are_refused_with_the_right_one():
    class OneColumn(Classifier):
        def _learn(self, training_data):
            pass

        def _label(self, inputs):
            return np.zeros(len(inputs)), np.zeros(len(inputs))

    with pytest.raises(ReliefbenchError, match=r"OneColumn\._label returned.*codes as \(1, 4\)"):
        OneColumn().learn(text_training_data("multilabel")).predict(["water"])


class Margins(Classifier):
    probabilities_ = False

    def _learn(self, training_data):
        pass

    def _label(self, inputs):
        scores = np.array([[0.2 if "water" in text else -0.2] for text in inputs])
        return self.task_.decide(scores, self.threshold_), scores


def test_a_model_that_gives_margins_says_yes_above_zero():
    model = Margins().fit(["need water", "all is well"], [1, 0])
    assert model.predict(["more water", "hello"]).tolist() == [1, 0]
