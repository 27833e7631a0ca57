"""Record what release 0.3 offered and wrote, on synthetic data.

Run it from a folder of its own, with the environment of commit 86ba19b active and that commit's
checkout and its tests/released on PYTHONPATH: python .../record.py
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path
from random import Random

import pandas as pd
from interface import interface
from ruamel.yaml import YAML

import reliefbench
from reliefbench.config.networks import Encoder
from reliefbench.models.features.encoders import encode, pinned
from reliefbench.models.features.frozen import Frozen
from reliefbench.models.kinds import KINDS
from reliefbench.models.neural.finetuned import FineTuned
from reliefbench.workspace.presets import presets
from reliefbench.workspace.sample.pictures import picture
from reliefbench.workspace.sample.texts import NEEDS, message
from tests.desk.desks import CODES, Desk, as_csv, invented
from tests.encoders import install_tiny_encoders

HERE = Path(__file__).parent
OWN_MODEL = '''"""Yes where a text has the word that is most typical of the label."""

import numpy as np

from reliefbench import Classifier


class Keywords(Classifier):
    def _learn(self, lesson):
        words = sorted({word for text in lesson.inputs for word in text.lower().split()})
        has = np.array([[word in text.lower().split() for word in words] for text in lesson.inputs])
        signs = np.where(lesson.codes == -1, 0, 2 * lesson.codes - 1)
        self.words_ = [words[best] for best in (has.T @ signs).argmax(axis=0)]

    def _label(self, inputs):
        scores = np.array([[word in text.lower().split() for word in self.words_] for text in inputs], float)
        return self.task_.decide(scores, 0.5), scores
'''
OWN_STAGE = """from pathlib import Path

import pandas as pd

Path("count.txt").write_text(str(len(pd.read_parquet("data/studies/needs/examples.parquet"))))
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
    """A team's table, with a model and a stage of their own, an edited stage, a blend and a sheet."""
    run("reliefbench init workspace --empty && mkdir workspace/inputs")
    run("cp sample/sample/messages.csv sample/sample/inbox.csv workspace/inputs")
    run("reliefbench add inputs/messages.csv --name needs --text message --label needs", "workspace")
    params = Path("workspace/params.yaml")
    for model in ("majority", "multinomial-nb", "svc", "linear-svc"):
        edit(params, f"  needs-{model}: {{study: needs, model: {model}}}\n", "")
    edit(params, "kind: cross-validation, folds: 5", "kind: holdout, test: 0.2, validation: 0.2")
    own = "  keywords:\n    estimator: {kind: keywords.Keywords}\n"
    edit(params, "\nmodels:\n", f"\nmodels:\n{own}  both: {{blend: {{weight: 0.5}}}}  # ours\n")
    edit(params, "\nruns:\n", "\nruns:\n  needs-keywords: {study: needs, model: keywords}\n")
    with params.open("a") as file:
        file.write("\nblends:\n  needs-both: {study: needs, model: both, first: lr, second: tuned}\n")
    Path("workspace/keywords.py").write_text(OWN_MODEL)
    Path("workspace/stages/count.py").write_text(OWN_STAGE)
    edit("workspace/stages/train.py", "    entry =", '    print("Our own line:", name)\n    entry =')
    with Path("workspace/dvc.yaml").open("a") as file:
        file.write("\n  count:\n    cmd: python -m stages.count\n    outs: [count.txt]\n")
        file.write("    deps: [data/studies/needs, stages/count.py]\n")
    run("dvc repro", "workspace")
    for model in ("keywords", "lr", "tuned", "both"):
        predict = f"reliefbench predict needs {model} inputs/inbox.csv --trust keywords.Keywords"
        run(f"{predict} --output labelled/{model}.csv", "workspace")
    for suffix in ("csv", "xlsx"):
        run(f"reliefbench suggest needs lr inputs/inbox.csv --output labelled/sheet.{suffix}", "workspace")
    forget_this_machine(Path("workspace"))
    pack("workspace")


def forget_this_machine(folder):
    """The workspace names the checkout that made it, which a co-author's machine does not have either."""
    manifest = json.loads((folder / "reliefbench.json").read_text())
    manifest["source"] = "git+https://example.org/reliefbench@86ba19b"
    (folder / "reliefbench.json").write_text(json.dumps(manifest, indent=2) + "\n")
    (folder / ".watched/library").unlink()
    (folder / ".watched/library").symlink_to("/elsewhere/reliefbench")


def tiny_networks(texts):
    import torch
    import transformers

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
    flags = pd.get_dummies(pd.Series(needs), dtype="Int8")
    classes = pd.DataFrame({"need": needs})
    task = reliefbench.Task("multiclass", ["need"], {"need": sorted(NEEDS)})
    pictures = [f"{number}.jpg" for number in range(12)]
    for name in pictures:
        Path(name).write_bytes(picture(random)[0])
    image_task = reliefbench.Task("multiclass", ["need"], task.classes, "image")
    Path("keywords.py").write_text(OWN_MODEL)
    sys.path.append("")
    tiny_networks(texts)

    made = {}
    forest = {"kind": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 2}
    built_in = [{"kind": kind} for kind in KINDS["estimator"] if kind not in ("new-event-best", "codebook")]
    for estimator in [*built_in, forest, {"kind": "keywords.Keywords"}]:
        kind = estimator["kind"].rpartition(".")[2].lower()
        reads_texts = kind in ("majority", "tuned", "new-event", "multilingual", "keywords")
        features = None if reads_texts else {"kind": "tfidf"}
        made[kind] = reliefbench.Model(estimator, features).fit(texts, flags)
        if kind in ("svc", "lr", "tuned", "new-event"):
            made[f"{kind}-classes"] = reliefbench.Model(estimator, features).fit(texts, classes, task)
    any_script = {"kind": "tfidf", "analyzer": "any-script"}
    made["any-script"] = reliefbench.Model({"kind": "lr"}, any_script).fit(texts, flags)
    search = {"grid": {"estimator": {"alpha": [0.1, 1]}}}
    searching = reliefbench.Model({"kind": "multinomial-nb"}, {"kind": "counts"}, search)
    made["search"] = searching.fit(texts, flags)
    for kind, weights in (("pixels", None), ("text", "text"), ("image", "image")):
        encoder = pinned(Encoder(kind=kind, weights=weights, size=32, precision="float32"))
        inputs = texts if kind == "text" else pictures
        probe = reliefbench.Model({"kind": "lr", "C": 10}, {"kind": "frozen", "encoder": kind})
        probe.fit(encode(encoder, inputs), classes[: len(inputs)], task if kind == "text" else image_task)
        name = f"network-frozen-{kind}" if weights else "frozen-pixels"
        made[name] = Frozen.around(encoder.model_dump(), probe)
    recipe = {"epochs": 5, "batch_size": 8, "learning_rate": 0.02, "precision": "float32"}
    made["network-lstm"] = FineTuned({"kind": "lstm", "width": 4}, recipe).fit(texts, flags)
    made["network-text"] = FineTuned({"kind": "text", "weights": "text"}, recipe).fit(texts, classes, task)
    backbone = {"kind": "image", "weights": "image", "size": 32}
    made["network-image"] = FineTuned(backbone, recipe).fit(pictures, classes[:12], image_task)
    best = {"kind": "new-event-best", "weights": "text", "frozen_layers": 0}
    made["network-new-event-best"] = reliefbench.Model(best).fit(texts, classes, task)
    made["blend"] = reliefbench.load_model("../workspace/models/needs/both.zip")
    made["with-card"] = reliefbench.load_model("../workspace/models/needs/tuned.zip")

    new_texts = [message(random, [need]) for need in needs]
    flags.assign(text=new_texts, picked_as="random").to_csv("flags.csv", index=False)
    classes.assign(text=new_texts, picked_as="random").to_csv("classes.csv", index=False)
    made["adapted"] = reliefbench.adapt(made["tuned"], "flags.csv").model
    made["adapted-classes"] = reliefbench.adapt(made["new-event-classes"], "classes.csv").model
    made["adapted-svc"] = reliefbench.adapt(made["svc"], "flags.csv").model
    made["adapted-multilingual"] = reliefbench.adapt(made["multilingual"], "flags.csv").model
    codes = [reliefbench.Code(need, f"We need {need}", need, rank) for rank, need in enumerate(sorted(NEEDS))]
    made["codebook"] = reliefbench.start(codes)
    made["codebook-words"] = reliefbench.start(codes, words_only=True)
    made["codebook-classes"] = reliefbench.start(codes, one_of="need")
    made["codebook-needs"] = reliefbench.start("needs")
    made["codebook-needs-words"] = reliefbench.start("needs", words_only=True)
    made["codebook-adapted"] = reliefbench.adapt(made["codebook"], "flags.csv").model
    made["codebook-adapted-words"] = reliefbench.adapt(made["codebook-words"], "flags.csv").model
    made["codebook-adapted-classes"] = reliefbench.adapt(made["codebook-classes"], "classes.csv").model

    said = {}
    for name, model in made.items():
        reliefbench.save_model(model, f"{name}.zip")
        inputs = pictures[:4] if model.task_.input == "image" else [*texts[:3], "पानी café 42"]
        said[name] = {"inputs": inputs, "answers": reliefbench.predict(model, inputs).to_dict("list")}
    Path("predictions.json").write_text(json.dumps(said))
    os.chdir("..")
    pack("models")
    return sorted(made)


def desks():
    """Desks with every kind of change, from three kinds of model, and what each of them exported."""
    Path("desks").mkdir()
    reliefbench.start(CODES, "words.zip", words_only=True, force=True)
    texts = invented(40, ["water", "trapped", "food", "thanks"])
    rows = [[f"{n:03}", text, f"2026-03-{n % 3 + 13}", "Jacmel", f"S{n % 7}"] for n, text in enumerate(texts)]
    for name, model in {"words": "words.zip", "needs": None, "trained": "models/tuned.zip"}.items():
        desk = Desk(Path(f"{name}.db"), model and Path(model))
        clinic, depot = desk.clinic, desk.depot
        labels = desk.open_desk.state.history.codebook.labels
        saved = [
            clinic.upload(as_csv(["id", "message", "date", "place", "sender"], *rows), text="message"),
            depot.post("/api/messages", {"id": "a1", "text": "We are trapped", "place": "Leogane"}),
            depot.post("/api/messages", {"id": "a1", "text": "We are trapped, five of us"}),
        ]
        for number in range(1, 13):
            answers = {label.key: label.name in texts[number - 1] for label in labels}
            saved.append(clinic.change("labels", number, answers=answers, picked_as="random"))
        saved.append(depot.change("note", 2, note="A team is on its way"))
        saved.append(depot.change("done", 3, 4))
        saved.append(clinic.change("reopen", 4))
        saved.append(clinic.change("skip", 14, picked_as="uncertain"))
        saved.append(depot.change("note", 5, note="Wrong message"))
        saved.append(depot.change("undo", change=depot.status()["seen"]))
        edited = [vars(label) | {"words": "; ".join(label.words), "priority": 2} for label in labels[1:]]
        saved.append(clinic.edit_codebook([*edited, {"name": "fuel", "words": "diesel", "priority": 1}]))
        assert [answer.text for answer in saved if answer.status_code != 200] == []
        desk.settle()
        Path(f"desks/{name}.json").write_text(json.dumps(clinic.export(), indent=1))
        with (
            closing(sqlite3.connect(f"{name}.db")) as live,
            closing(sqlite3.connect(f"desks/{name}.db")) as copy,
        ):
            live.backup(copy)
    pack("desks")


def main():
    os.environ["RELIEFBENCH_CACHE"] = str(Path("cache").absolute())
    install_tiny_encoders(Path("checkpoints"))
    if not Path("sample").exists():
        run("reliefbench init sample --sample && cd sample && dvc repro")
    shutil.copytree("sample/metrics", HERE / "sample-metrics", dirs_exist_ok=True)
    workspace()
    recorded = interface() | {
        "presets": list(presets()),
        "stages": list(YAML().load(Path("sample/dvc.yaml"))["stages"]),
        "saved models": models(),
    }
    (HERE / "interface.json").write_text(json.dumps(recorded, indent=1) + "\n")
    desks()


if __name__ == "__main__":
    main()
