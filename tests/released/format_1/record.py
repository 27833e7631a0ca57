"""Record what release 0.1 offered and wrote, on synthetic data.

Run it from a folder of its own, with the environment of commit b3d6bed active: python .../record.py
"""

import json
import os
import pkgutil
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from random import Random

import pandas as pd
import torch
import transformers
from interface import interface
from reliefbench.encoding.encoders import encode, pinned
from reliefbench.encoding.frozen import Frozen
from reliefbench.frame.settings import Encoder
from reliefbench.neural.finetuned import FineTuned
from reliefbench.sample.pictures import picture
from reliefbench.sample.texts import NEEDS, message
from ruamel.yaml import YAML

import reliefbench
from reliefbench.models.model import ESTIMATORS, FEATURES
from reliefbench.workspace.presets import presets

HERE = Path(__file__).parent
OWN_MODEL = '''"""Yes where a text has the word that is most typical of the label."""

import numpy as np

from reliefbench.frame.tasks import UNLABELLED
from reliefbench.learning.classifier import Classifier


class Keywords(Classifier):
    def _learn(self, lesson):
        words = sorted({word for text in lesson.inputs for word in text.lower().split()})
        has = np.array([[word in text.lower().split() for word in words] for text in lesson.inputs])
        signs = np.where(lesson.codes == UNLABELLED, 0, 2 * lesson.codes - 1)
        self.words_ = [words[best] for best in (has.T @ signs).argmax(axis=0)]

    def _label(self, inputs):
        scores = np.array([[word in text.lower().split() for word in self.words_] for text in inputs], float)
        return self.task_.decide(scores, 0.5), scores
'''
OWN_STAGE = """from pathlib import Path

from schemas.studies import read_experiment

Path("count.txt").write_text(str(len(read_experiment("needs").examples)))
"""


def run(command, folder="."):
    subprocess.run(command, shell=True, cwd=folder, check=True)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def pack(folder):
    def plain(member):
        if {".git", "__pycache__", "scratch", "cache", "tmp"} & set(Path(member.name).parts):
            return None
        return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(HERE / f"{folder}.tar.xz", "w:xz") as archive:
        archive.add(folder, filter=plain)


def workspace():
    """A team's table, with a model and a stage of their own, an edited stage, and a blend."""
    run("reliefbench init workspace --empty && mkdir workspace/inputs")
    run("cp sample/sample/messages.csv sample/sample/inbox.csv workspace/inputs")
    run("reliefbench add inputs/messages.csv --name needs --text message --label needs", "workspace")
    params = Path("workspace/params.yaml")
    for model in ("majority", "multinomial-nb", "svc", "linear-svc"):
        edit(params, f"  needs-{model}: {{study: needs, model: {model}}}\n", "")
    own = "  keywords:\n    estimator: {kind: reliefbench.models.keywords.Keywords}\n"
    edit(params, "\nmodels:\n", f"\nmodels:\n{own}  both: {{blend: {{weight: 0.5}}}}  # ours\n")
    edit(params, "\nruns:\n", "\nruns:\n  needs-keywords: {study: needs, model: keywords}\n")
    edit(params, "blends: {}", "blends:\n  needs-both: {study: needs, model: both, first: lr, second: tuned}")
    Path("workspace/reliefbench/models/keywords.py").write_text(OWN_MODEL)
    Path("workspace/stages/count.py").write_text(OWN_STAGE)
    edit("workspace/stages/train.py", "    entry =", '    print("Our own line:", name)\n    entry =')
    with Path("workspace/dvc.yaml").open("a") as file:
        file.write("\n  count:\n    cmd: python -m stages.count\n    outs: [count.txt]\n")
        file.write("    deps: [data/studies/needs, stages/count.py, reliefbench/frame]\n")
    run("dvc repro", "workspace")
    trust = "--trust reliefbench.models.keywords.Keywords --trust reliefbench.frame.tasks.Task"
    for model in ("keywords", "lr", "tuned", "both"):
        predict = f"python -m reliefbench predict needs {model} inputs/inbox.csv {trust}"
        run(f"{predict} --output labelled/{model}.csv", "workspace")
    pack("workspace")


def tiny_networks(texts):
    words = sorted({word for text in texts for word in text.lower().split()})
    vocabulary = {word: i for i, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    torch.manual_seed(0)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained("text")
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=128, **shape)
    transformers.BertModel(config).save_pretrained("text")
    backbone = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8], depths=[1], layer_type="basic")
    transformers.ResNetModel(backbone).save_pretrained("image")


def models():
    """A saved model of each kind, with its inputs and what it says of them."""
    Path("models").mkdir()
    os.chdir("models")
    random = Random(0)
    needs = [random.choice(NEEDS) for _ in range(60)]
    texts = [message(random, [need]) for need in needs]
    flags, classes = pd.get_dummies(pd.Series(needs), dtype="Int8"), pd.DataFrame({"need": needs})
    task = reliefbench.Task("multiclass", ["need"], {"need": sorted(NEEDS)})
    pictures = [f"{number}.jpg" for number in range(12)]
    for name in pictures:
        Path(name).write_bytes(picture(random)[0])
    seen = reliefbench.Task("multiclass", ["need"], task.classes, "image")
    Path("keywords.py").write_text(OWN_MODEL)
    sys.path.append("")
    tiny_networks(texts)

    made = {}
    forest = {"kind": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 2}
    for estimator in [*({"kind": kind} for kind in ESTIMATORS), forest, {"kind": "keywords.Keywords"}]:
        kind = estimator["kind"].rpartition(".")[2].lower()
        features = None if kind in ("majority", "tuned", "keywords") else {"kind": "tfidf"}
        made[kind] = reliefbench.Model(estimator, features).fit(texts, flags)
        if kind in ("svc", "lr", "tuned"):
            made[f"{kind}-classes"] = reliefbench.Model(estimator, features).fit(texts, classes, task)
    search = {"grid": {"estimator": {"alpha": [0.1, 1]}}}
    made["search"] = reliefbench.Model({"kind": "multinomial-nb"}, {"kind": "counts"}, search).fit(
        texts, flags
    )
    for kind, weights in (("pixels", None), ("text", "text"), ("image", "image")):
        encoder = pinned(Encoder(kind=kind, weights=weights, size=32))
        given, its = (texts, task) if kind == "text" else (pictures, seen)
        probe = reliefbench.Model({"kind": "lr", "C": 10}, {"kind": "frozen", "encoder": kind})
        probe.fit(encode(encoder, given), classes[: len(given)], its)
        made[f"{'' if kind == 'pixels' else 'network-'}frozen-{kind}"] = Frozen.around(
            encoder.model_dump(), probe
        )
    recipe = {"epochs": 5, "batch_size": 8, "learning_rate": 0.02, "precision": "float32"}
    made["network-lstm"] = FineTuned({"kind": "lstm", "width": 4}, recipe).fit(texts, flags)
    made["network-text"] = FineTuned({"kind": "text", "weights": "text"}, recipe).fit(texts, classes, task)
    backbone = {"kind": "image", "weights": "image", "size": 32}
    made["network-image"] = FineTuned(backbone, recipe).fit(pictures, classes[:12], seen)
    made["blend"] = reliefbench.load_model("../workspace/models/needs/both.zip")

    said = {}
    for name, model in made.items():
        reliefbench.save_model(model, f"{name}.zip")
        inputs = pictures[:4] if model.task_.input == "image" else [*texts[:3], "पानी café 42"]
        said[name] = {"inputs": inputs, "answers": reliefbench.predict(model, inputs).to_dict("list")}
    Path("predictions.json").write_text(json.dumps(said))
    os.chdir("..")
    pack("models")
    return sorted(made)


def main():
    run("reliefbench init sample --sample && cd sample && dvc repro")
    shutil.copytree("sample/metrics", HERE / "sample-metrics", dirs_exist_ok=True)
    workspace()
    modules = pkgutil.walk_packages(reliefbench.__path__, "reliefbench.")
    recorded = interface() | {
        "modules": [one.name for one in modules if not one.name.endswith("__main__")],
        "kinds": FEATURES | ESTIMATORS,
        "presets": list(presets()),
        "stages": list(YAML().load(Path("sample/dvc.yaml"))["stages"]),
        "saved models": models(),
    }
    (HERE / "interface.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
