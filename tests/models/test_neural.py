import io
import json
import shutil
from dataclasses import replace
from random import Random

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from reliefbench import ReliefbenchError, Task, load_model, save_model
from reliefbench.config.networks import Encoder, Network
from reliefbench.config.params import parse_params
from reliefbench.downloads.medic_layout import CLASSES
from reliefbench.metrics import score
from reliefbench.models.classifier import TrainingData
from reliefbench.models.features.encoders import encode, pinned
from reliefbench.models.features.frozen import Frozen
from reliefbench.models.model import Model
from reliefbench.workspace.presets import enable
from reliefbench.workspace.sample.pictures import picture
from reliefbench.workspace.sample.texts import delimited
from tests.config.test_params import DEFAULT
from tests.examples import KINDS, text_table, text_training_data
from tests.models.test_model_file import unpacked
from tests.workspaces import new_workspace

pytestmark = pytest.mark.slow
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


def image_training_data(folder, count, seed):
    random, task = Random(seed), Task("multiclass", ["informative", "damage_severity"], CLASSES, "image")
    files, labels = [str(folder / f"{seed}-{i}.jpg") for i in range(count)], []
    for file in files:
        content, found = picture(random)
        (folder / file).write_bytes(content)
        labels.append(found)
    labels[0]["informative"] = None
    return TrainingData(task, np.array(files, dtype=object), task.encode(pd.DataFrame(labels)), "weighted_f1")


def assert_learns_and_reloads(model, training_data, unseen, least, tmp_path):
    codes, scores = model.learn(training_data).label(unseen.inputs)
    assert score(training_data.task, unseen.codes, codes, training_data.metric) > least
    save_model(model, tmp_path / "model.zip")
    assert np.array_equal(load_model(tmp_path / "model.zip").label(unseen.inputs)[1], scores)


@pytest.mark.parametrize("task", KINDS)
@pytest.mark.parametrize("kind", ["text", "lstm"])
def test_a_tiny_network_learns_each_task_and_predicts_the_same_once_saved(new_network, kind, task, tmp_path):
    assert_learns_and_reloads(
        new_network(kind), text_training_data(task), text_training_data(task, 100, seed=1), 0.8, tmp_path
    )


@pytest.mark.parametrize("shared", [True, False])
def test_a_tiny_backbone_learns_image_tasks_together_or_apart(new_network, shared, tmp_path):
    validation = image_training_data(tmp_path, 30, 2)
    training_data = replace(
        image_training_data(tmp_path, 160, 0), validation=(validation.inputs, validation.codes)
    )
    model = new_network("image", {"schedule": "plateau", "keep": "best", "epochs": 15}, shared=shared)
    assert_learns_and_reloads(model, training_data, image_training_data(tmp_path, 60, 1), 0.6, tmp_path)
    assert len(model.weights_) == (1 if shared else 2)


def test_what_cannot_be_downloaded_is_named_with_the_folder_setting(new_network):
    with pytest.raises(ReliefbenchError, match=r"nobody/nothing is not a folder.*set `weights`"):
        new_network(weights="nobody/nothing").learn(text_training_data("binary"))


def new_event_best(tiny, **settings):
    return Model({"kind": "new-event-best", "weights": tiny["text"], "frozen_layers": 0, **settings})


@pytest.mark.parametrize("task", KINDS)
def test_new_event_best_learns_each_task_and_labels_one_message_as_it_does_many(tiny, task, tmp_path):
    model, unseen = new_event_best(tiny), text_training_data(task, 100, seed=1)
    assert_learns_and_reloads(model, text_training_data(task, 120), unseen, 0.8, tmp_path)
    scores = model.label(unseen.inputs)[1]
    assert model.label(unseen.inputs[:1])[1] == pytest.approx(scores[:1], abs=0.01)
    assert np.abs(scores - model.head_.words_.label(unseen.inputs)[1]).max() > 0.1
    assert "Epochs: 10." in model.notes_


def test_new_event_best_reads_no_more_text_than_its_budget(tiny):
    training_data = text_training_data("binary", 200)
    half = sum(len(text) + 8 for text in training_data.inputs) / 2e6
    (note,) = (
        note for note in new_event_best(tiny, megabytes=half).learn(training_data).notes_ if "Epochs" in note
    )
    assert float(note.removeprefix("Epochs: ").rstrip(".")) == pytest.approx(0.5, abs=0.05)


def test_only_the_presets_named_for_it_need_biobert():
    def runs(*presets):
        text = DEFAULT
        for preset in presets:
            text = enable(text, preset)
        return {name for name, run in parse_params(text).finetunes.items() if run.model == "biobert"}

    assert runs("deep", "head-ct") == set()
    assert runs("biobert", "head-ct-biobert") == {"openi-findings-biobert", "head-ct-biobert"}


def test_a_network_says_whether_it_chose_on_the_validation_part(new_network):
    other = text_training_data("binary", 40, seed=1)
    training_data = replace(text_training_data("binary", 40), validation=(other.inputs, other.codes))
    recipes = {}, {"keep": "best"}, {"threshold": "validation"}
    models = [new_network(training={"epochs": 1} | recipe).learn(training_data) for recipe in recipes]
    assert [model.chose_on_validation_ for model in models] == [False, True, True]


def test_frozen_layers_keep_their_pretrained_weights(new_network, tiny):
    from safetensors.numpy import load, load_file

    before = load_file(f"{tiny['text']}/model.safetensors")
    after = load(new_network(frozen_layers=0).learn(text_training_data("binary", 40)).weights_[0])
    changed = {name.split(".")[0] for name in before if (before[name] != after[f"body.model.{name}"]).any()}
    assert changed == {"encoder"}
    with pytest.raises(ReliefbenchError, match="frozen_layers: found 1, and the network has 1 "):
        new_network(frozen_layers=1).learn(text_training_data("binary", 40))


@pytest.fixture
def copy(tiny, tmp_path):
    """The tiny text encoder, in a folder that a test may change."""
    return shutil.copytree(tiny["text"], tmp_path / "copy")


def write(file, content):
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(content))


def fed(folder, inputs, **settings):
    from reliefbench.models.neural import networks

    network = Network(weights=str(folder), **settings)
    return networks.feed(network, networks.blueprint_of(network, folder), inputs).batch(
        np.arange(len(inputs))
    )


def with_bare_vocabulary(folder, *words):
    for file in folder.glob("tokenizer*"):
        file.unlink()
    if words:
        (folder / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]))


@pytest.mark.parametrize(("words", "tokens"), [(["mass", "Mass"], [6, 5]), (["mass", "cyst"], [5, 5])])
def test_a_copy_with_no_tokenizer_config_keeps_the_case_of_its_vocabulary(copy, words, tokens):
    with_bare_vocabulary(copy, *words)
    assert fed(copy, ["Mass mass"], kind="text")["input_ids"][0, 1:-1].tolist() == tokens


def test_a_slow_tokenizer_or_none_is_refused_by_name(copy):
    with_bare_vocabulary(copy)
    with pytest.raises(ReliefbenchError, match="copy has no vocabulary"):
        fed(copy, ["water"], kind="text")
    (copy / "vocab.txt").write_text("water 1\n")
    (copy / "bpe.codes").write_text("w a 1\n")
    write(copy / "tokenizer_config.json", {"tokenizer_class": "BertweetTokenizer"})
    with pytest.raises(ReliefbenchError, match=r"copy has only a slow tokenizer \(BertweetTokenizer\)"):
        fed(copy, ["water"], kind="text")


def test_missing_weights_are_reported_and_a_leftover_head_is_not(copy, caplog, monkeypatch):
    import transformers
    from safetensors.numpy import load_file, save_file

    from reliefbench.models.neural import pretrained

    monkeypatch.setattr(transformers.logging.get_logger("transformers"), "propagate", True)
    weights = load_file(file := copy / "model.safetensors") | {"classifier.bias": np.zeros(2)}
    save_file(weights, file)
    pretrained.load(transformers.AutoModel, copy)
    assert caplog.text == ""
    del weights[lost := "encoder.layer.0.output.dense.weight"]
    save_file(weights, file)
    pretrained.load(transformers.AutoModel, copy)
    assert lost in caplog.text


def with_pooling(folder, stated):
    write(folder / "modules.json", [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}])
    write(folder / "1_Pooling/config.json", stated)


@pytest.mark.parametrize(
    ("stated", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(axis=0)),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
        ({"pooling_mode": "mean"}, lambda states: states.mean(axis=0)),
    ],
    ids=["first", "max", "last", "mean"],
)
def test_a_sentence_model_gets_its_own_pooling_and_prefix(copy, stated, pool):
    import transformers

    with_pooling(copy, stated)
    folder, texts = copy.rename(copy.with_name("e5-small-v2")), ["water", "we need food and water"]
    model = transformers.AutoModel.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    vectors = encode(Encoder(kind="text", weights=str(folder), precision="float32"), texts)
    for text, vector in zip(texts, vectors, strict=True):
        own = pool(model(**tokenizer(f"query: {text}", return_tensors="pt"))[0][0].detach().numpy())
        assert vector == pytest.approx(own / np.linalg.norm(own), abs=1e-5)


def test_a_stated_prompt_is_used_a_setting_wins_and_an_unknown_pooling_is_refused(copy):
    write(copy / "config_sentence_transformers.json", {"prompts": {"Classification": "classify: "}})
    with_pooling(copy, {"pooling_mode_weightedmean_tokens": True})
    where = {"kind": "text", "weights": str(copy)}
    assert pinned(Encoder(**where, pooling="mean")).prefix == "classify: "
    assert pinned(Encoder(**where, pooling="mean", prefix="")).prefix == ""
    with pytest.raises(ReliefbenchError, match=r"pools by weightedmean_tokens\. Set the encoder's `pooling`"):
        pinned(Encoder(**where))


IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("ConvNext", IMAGENET),  # ResNet's
        ("Bit", IMAGENET),  # DINOv2's
        ("ViT", {}),
        ("MobileViT", {}),
        ("EfficientNet", IMAGENET),
        ("EfficientNet", {"rescale_offset": True, "rescale_factor": 1 / 127.5, "include_top": False}),
    ],
)
def test_an_image_is_fed_as_the_backbones_own_processor_would(tiny, tmp_path, family, settings):
    import transformers

    folder = shutil.copytree(tiny["image"], tmp_path / "backbone")
    processor = getattr(transformers, f"{family}ImageProcessorPil")(**settings)
    processor.save_pretrained(folder)
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8))
    image.save(file := str(tmp_path / "image.png"))
    scaled = image.resize((256, 256), Image.Resampling.BICUBIC)
    own = processor(scaled, do_resize=False, do_center_crop=True, crop_size={"height": 224, "width": 224})
    assert np.allclose(fed(folder, [file], kind="image")["pixel_values"], own["pixel_values"], atol=1e-4)
    whole = processor(
        image.resize((224, 224), Image.Resampling.BICUBIC), do_resize=False, do_center_crop=False
    )
    ours = fed(folder, [file], kind="image", crop="none")
    assert np.allclose(ours["pixel_values"], whole["pixel_values"], atol=1e-4)


def probe_on(encoder, training_data):
    encoder = pinned(encoder)
    model = Model({"kind": "lr"}, {"kind": "frozen", "encoder": "any"})
    model.learn(replace(training_data, inputs=encode(encoder, training_data.inputs)))
    return Frozen.around(encoder.model_dump(), model)


def reopened(model, folder):
    save_model(model, folder / "model.zip")
    return load_model(folder / "model.zip")


def test_a_saved_lstm_holds_no_word_of_its_training_texts(new_network, tmp_path):
    texts = ["Marisela is hiv positive \ud83d", "the road is open"] * 4
    save_model(new_network("lstm", {"epochs": 1}).fit(texts, [1, 0] * 4), tmp_path / "model.zip")
    assert b"marisela" not in unpacked(tmp_path / "model.zip").lower()


@pytest.mark.parametrize("kind", ["frozen", "fine-tuned"])
def test_a_saved_model_keeps_to_the_precision_that_it_learnt_in(
    new_network, tiny, tmp_path, monkeypatch, caplog, kind
):
    training_data = text_training_data("binary", 40)

    def on_a_machine(*, with_bfloat16, model=None):
        from reliefbench.models.neural import frozen, hardware

        monkeypatch.setattr(hardware, "has_bfloat16", lambda: with_bfloat16)
        frozen.loaded.cache_clear()
        if model:
            model = reopened(model, tmp_path)
        elif kind == "frozen":
            model = probe_on(Encoder(kind="text", weights=tiny["text"]), training_data)
        else:
            model = new_network(training={"epochs": 1}).learn(training_data)
        return model, model.label(training_data.inputs)[1]

    model, scores = on_a_machine(with_bfloat16=False)
    assert "in float32." in " ".join(model.notes_)
    assert np.array_equal(on_a_machine(with_bfloat16=True, model=model)[1], scores)
    model, _ = on_a_machine(with_bfloat16=True)
    assert "bfloat16" not in caplog.text
    on_a_machine(with_bfloat16=False, model=model)
    assert caplog.text.count("bfloat16, which this machine cannot use") == 1


def test_the_choice_of_device_and_precision_on_hardware_that_is_only_pretended(tiny, monkeypatch):
    import torch

    from reliefbench.models.neural import hardware

    def chosen():
        return hardware.device().type, *(hardware.precision_for("auto", kind) for kind in ("text", "lstm"))

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert chosen() == ("mps", "float32", "float32")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    assert chosen() == ("cuda", "bfloat16", "float32")
    modes = []
    refuse_nondeterminism = torch.use_deterministic_algorithms
    monkeypatch.setattr(
        torch, "use_deterministic_algorithms", lambda mode, warn_only: modes.append((mode, warn_only))
    )
    monkeypatch.setattr("os.environ", {})
    hardware.make_ready()
    monkeypatch.setenv("RELIEFBENCH_DETERMINISTIC", "0")
    hardware.make_ready()
    assert modes == [(True, False), (True, True)]
    with (
        pytest.raises(ReliefbenchError, match=r"needs put_, .*DETERMINISTIC=0"),
        hardware.explaining_nondeterminism(),
    ):
        # torch refuses this operation on a CPU too.
        refuse_nondeterminism(True)
        try:
            torch.zeros(2).put_(torch.tensor([0]), torch.ones(1))
        finally:
            refuse_nondeterminism(False)
    monkeypatch.setenv("RELIEFBENCH_DEVICE", "cpu")
    assert chosen()[0] == "cpu"
    monkeypatch.setenv("RELIEFBENCH_DEVICE", "gpu")
    with pytest.raises(ReliefbenchError, match=r'is "gpu"\. This machine has cuda, mps, cpu'):
        chosen()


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
        "from reliefbench.models.neural import loop\n"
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
    for _ in ("bert", "bert-random"):
        workspace.edit("google-bert/bert-base-uncased", tiny["text"])
    workspace.repro()
    workspace.commit()
    assert {file.stem for file in (workspace / "metrics/head-ct").iterdir()} == {
        "majority",
        "lr",
        "lstm",
        "bert",
        "bert-random",
    }
    assert workspace.run("git grep -l secret1 || true").output == ""
    published = pd.read_csv(io.StringIO((workspace / "reports/tables/published.csv").read_text()))
    verdicts = published.query("study == 'head-ct'").set_index("model")["verdict"]
    assert verdicts.pop("biobert").startswith("not run")
    assert verdicts.str.startswith("not comparable").all()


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
