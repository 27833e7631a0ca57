import io
from dataclasses import replace
from random import Random

import numpy as np
import pandas as pd
import pytest

from reliefbench import ReliefbenchError, Task, load_model, save_model
from reliefbench.downloads.medic_layout import CLASSES
from reliefbench.metrics import score
from reliefbench.models.classifier import Lesson
from reliefbench.workspace.sample.pictures import picture
from reliefbench.workspace.sample.texts import delimited
from tests.examples import KINDS, text_lesson, text_table
from tests.workspaces import new_workspace

QUICK = {"epochs": 10, "batch_size": 16, "learning_rate": 0.01}


@pytest.fixture
def new_network(tiny):
    from reliefbench.models.neural.finetuned import FineTuned

    def new_network(kind="text", training=None, **settings):
        where = {
            "text": {"weights": tiny["text"]},
            "image": {"weights": tiny["image"], "size": 48},
            "lstm": {"width": 16},
        }
        return FineTuned({"kind": kind, **where[kind], **settings}, QUICK | (training or {}))

    return new_network


def image_lesson(folder, count, seed):
    random, task = Random(seed), Task("multiclass", ["informative", "damage_severity"], CLASSES, "image")
    files, labels = [str(folder / f"{seed}-{i}.jpg") for i in range(count)], []
    for file in files:
        content, found = picture(random)
        (folder / file).write_bytes(content)
        labels.append(found)
    labels[0]["informative"] = None
    return Lesson(task, np.array(files, dtype=object), task.encode(pd.DataFrame(labels)), "weighted_f1")


def assert_learns_and_reloads(model, lesson, unseen, least, tmp_path):
    codes, scores = model.learn(lesson).label(unseen.inputs)
    assert score(lesson.task, unseen.codes, codes, lesson.metric) > least
    save_model(model, tmp_path / "model.zip")
    assert np.array_equal(load_model(tmp_path / "model.zip").label(unseen.inputs)[1], scores)


@pytest.mark.parametrize("task", KINDS)
@pytest.mark.parametrize("kind", ["text", "lstm"])
def test_a_tiny_network_learns_each_task_and_predicts_the_same_once_saved(new_network, kind, task, tmp_path):
    assert_learns_and_reloads(
        new_network(kind), text_lesson(task), text_lesson(task, 100, seed=1), 0.8, tmp_path
    )


@pytest.mark.parametrize("shared", [True, False])
def test_a_tiny_backbone_learns_image_tasks_together_or_apart(new_network, shared, tmp_path):
    validation = image_lesson(tmp_path, 30, 2)
    lesson = replace(image_lesson(tmp_path, 160, 0), validation=(validation.inputs, validation.codes))
    model = new_network("image", {"schedule": "plateau", "keep": "best", "epochs": 15}, shared=shared)
    assert_learns_and_reloads(model, lesson, image_lesson(tmp_path, 60, 1), 0.6, tmp_path)
    assert len(model.weights_) == (1 if shared else 2)


def test_what_cannot_be_downloaded_is_named_with_the_folder_setting(new_network):
    with pytest.raises(ReliefbenchError, match=r"nobody/nothing is not a folder.*set `weights`"):
        new_network(weights="nobody/nothing").learn(text_lesson("binary"))


def with_table(workspace):
    text_table("multilabel", 300)[0].to_csv(workspace / "m.csv", index=False)
    workspace.set(
        datasets={"m": {"reader": "table", "path": "m.csv", "columns": {"text": "text"}}},
        studies={
            "m": {"dataset": "m", "task": "multilabel", "protocol": {"kind": "holdout", "validation": 0.1}}
        },
    )


def test_a_run_killed_and_resumed_ends_with_the_weights_of_an_unbroken_one(empty, tiny):
    with_table(empty)
    model = {"network": {"kind": "text", "weights": tiny["text"]}, "training": QUICK | {"keep": "best"}}
    empty.set(models={"net": model}, finetunes={"net": {"study": "m", "model": "net"}})
    empty.repro("finetune@net")
    unbroken = empty.contents("models/m/net.zip", "reports/loss/m/net.json")
    (empty / "dying.py").write_text(
        "import os, runpy\n"
        "from reliefbench.neural import loop\n"
        "loop.CHECKPOINT_SECONDS, save = 0, loop._save\n"
        "loop._save = lambda path, content: os.kill(os.getpid(), "
        "9) if content['state']['step'] == 33 else save(path, content)\n"
        "runpy.run_module('stages.finetune', run_name='__main__')\n"
    )
    empty.refusal("rm models/m/net.zip; python dying.py net")
    assert "Resuming from step 32" in empty.run("python -m stages.finetune net").output
    assert empty.contents("models/m/net.zip", "reports/loss/m/net.json") == unbroken


def test_embeddings_a_network_and_a_blend_predict_what_their_runs_stored(empty, tiny):
    with_table(empty)
    empty.set(
        encoders={"tiny": {"kind": "text", "weights": tiny["text"]}},
        features={"m-tiny": {"dataset": "m", "encoder": "tiny"}},
        models={
            "probe": {
                "features": {"kind": "frozen", "encoder": "tiny"},
                "estimator": {"kind": "linear-svc", "C": 100},
            },
            "net": {"network": {"kind": "text", "weights": tiny["text"]}, "training": QUICK},
            "both": {"blend": {"weight": 0.5}},
        },
        runs={"tuned": {"study": "m", "model": "tuned"}},
        probes={"probe": {"study": "m", "model": "probe", "features": "m-tiny"}},
        finetunes={"net": {"study": "m", "model": "net"}},
        blends={"both": {"study": "m", "model": "both", "first": "tuned", "second": "net"}},
    )
    empty.repro()
    texts = pd.read_csv(empty / "m.csv").set_index("id")["text"]
    for name in ("probe", "net", "both"):
        stored = pd.read_parquet(empty / f"data/predictions/m/{name}.parquet").query("part == 'test'")
        said = load_model(empty / f"models/m/{name}.zip").predict(texts[stored["id"]])
        assert said.to_dict("list") == stored[list(said)].to_dict("list")
        assert empty.metrics("m", name)["test"]["micro_f1"] > 0.5


def test_head_ct_says_what_to_supply_and_then_runs_end_to_end(tmp_path, tiny):
    workspace = new_workspace(tmp_path / "ct", "--empty")
    assert 'a column named "report"' in workspace.run("reliefbench enable head-ct").output
    assert "inputs/head-ct.csv is not there. Head CT reports, which you supply" in workspace.refusal(
        "dvc repro"
    )
    random = Random(0)
    found = [random.sample(range(13), 2) for _ in range(120)]
    rows = [
        [f"secret{n} finding{a} finding{b}", *(int(i in (a, b)) for i in range(13))]
        for n, (a, b) in enumerate(found)
    ]
    (workspace / "inputs").mkdir()
    (workspace / "inputs/head-ct.csv").write_bytes(
        delimited([["Report", *(f"f{i}" for i in range(13))], *rows])
    )
    for weights in (
        "google-bert/bert-base-uncased",
        "dmis-lab/biobert-base-cased-v1.2",
        "google-bert/bert-base-uncased",
    ):
        workspace.edit(weights, tiny["text"])
    workspace.repro()
    workspace.commit()
    assert {file.stem for file in (workspace / "metrics/head-ct").iterdir()} == {
        "majority",
        "lr",
        "lstm",
        "bert",
        "biobert",
        "bert-random",
    }
    assert workspace.run("git grep -l secret1 || true").output == ""
    published = pd.read_csv(io.StringIO((workspace / "reports/tables/published.csv").read_text()))
    assert published.query("study == 'head-ct'")["verdict"].str.startswith("not comparable").all()


def test_without_torch_a_neural_run_stops_with_the_install_command(empty):
    with_table(empty)
    empty.set(
        models={"net": {"network": {"kind": "lstm"}}}, finetunes={"net": {"study": "m", "model": "net"}}
    )
    hidden = (
        "import sys, runpy, sklearn; sys.modules['torch'] = None; runpy.run_module('stages.finetune', "
        "run_name='__main__')"
    )
    assert "pip install -c requirements.txt -c requirements-extras.txt torch transformers" in empty.refusal(
        f'python -c "{hidden}" net'
    )
