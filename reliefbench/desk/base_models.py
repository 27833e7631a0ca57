"""The model that a desk starts from: a saved one, or the one that its codebook makes."""

import copy
import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from reliefbench.desk import database
from reliefbench.desk.codebooks import Codebook, Label
from reliefbench.desk.database import Database
from reliefbench.desk.history import History
from reliefbench.duplicates import digests, text_digest
from reliefbench.errors import ReliefbenchError
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.adapted import Adapted
from reliefbench.models.codebooks.codebook import codebook_model_of, codebook_of
from reliefbench.models.codebooks.entries import Code
from reliefbench.models.codebooks.needs import needs
from reliefbench.models.model_file import checksum, load_model, save_model
from reliefbench.tables.cells import name_key
from reliefbench.tasks import Task
from reliefbench.triage.answers import require_text
from reliefbench.triage.cutoffs import short_names
from reliefbench.triage.first_model import start


def begin(path: Path, model_file: Path | None, trust: Sequence[str]) -> None:
    """Make a desk unless it exists. One that does must have been made from this model, if one is named."""
    if path.exists():
        if model_file:
            _require_same_model(path, model_file)
    elif model_file is None:
        labels = [Label.of(code) for code in needs()]
        database.create(path, Codebook(tuple(labels), has_words=True).to_json(), None)
    else:
        model = load_model(model_file, trust)
        require_text(model, "The desk")
        card = card_of(model)
        origin = {"text_columns": card.input_columns, "learnt_from": card.examples}
        database.create(path, _codebook_of(model).to_json() | origin, model_file.read_bytes())


def saved_model(desk: Database, trust: Sequence[str]) -> Classifier | None:
    """The model that `--model` named when the desk was made."""
    content = desk.file("model")
    if content is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.zip")
        file.write_bytes(content)
        return load_model(file, trust)


def saved_model_without(desk: Database, texts: list[str], trust: Sequence[str]) -> bytes | None:
    """The saved model's file without some texts as examples, answers or digests. None if it has none."""
    model = saved_model(desk, trust)
    if model is None:
        return None
    before = checksum(model)
    keys = {*map(text_digest, texts), *digests(texts).tolist()}

    def without(code: Code) -> Code:
        examples = [text for text in code.examples if text_digest(text) not in keys]
        counter_examples = [text for text in code.counter_examples if text_digest(text) not in keys]
        return replace(code, examples=examples, counter_examples=counter_examples)

    if origin := codebook_model_of(model):
        origin.entries = list(map(without, origin.entries))
    part = model
    while isinstance(part, Adapted):
        part.answers_ = {key: answer for key, answer in part.answers_.items() if key not in keys}
        part = part.parent
    card = card_of(model)
    model.card_ = replace(card, seen=card.seen[~np.isin(card.seen, digests(texts))])
    if checksum(model) == before:
        return None
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.zip")
        save_model(model, file)
        return file.read_bytes()


def starting_model(history: History, saved: Classifier | None, *, words_only: bool) -> Classifier:
    """The saved model while its labels and words are unchanged, and otherwise the codebook's."""
    codebook = history.codebook
    if saved is None:
        return model_of(codebook, words_only=words_only)
    has_encoder = saved.encoder_name is not None
    must_drop_encoder = words_only and has_encoder and codebook.has_words
    if codebook.makes_the_same_model_as(history.codebooks[0]) and not must_drop_encoder:
        return saved
    return model_of(codebook, words_only=words_only or not has_encoder)


def model_of(codebook: Codebook, *, words_only: bool) -> Classifier:
    entries = [label.code() for label in codebook.labels]
    return start(entries, one_of=codebook.labels[0].target or None, words_only=words_only)


def with_priorities(model: Classifier, codebook: Codebook) -> Classifier:
    """A copy of a model that has the codebook's latest priorities and sensitive labels, if it has entries."""
    model = copy.deepcopy(model)
    origin = codebook_model_of(model)
    latest = {label.name: label.code() for label in codebook.labels}
    if origin:
        origin.entries = [latest.get(code.label, code) for code in origin.entries]
    return model


def keys_of(task: Task, codebook: Codebook) -> list[str]:
    """The key of the label in each of a model's columns."""
    if not codebook.has_words:
        return codebook.keys
    keys = {name_key(label.name): label.key for label in codebook.labels}
    return [keys[name_key(name)] for name in short_names(task)]


def _codebook_of(model: Classifier) -> Codebook:
    task = model.task_
    entries = {name_key(code.label): code for code in codebook_of(model) or []}
    targets = [target for target in task.targets for _ in task.classes.get(target, [""])]
    labels = [
        Label.of(
            replace(entries.get(name_key(name), Code(name)), label=name), target if task.multiclass else ""
        )
        for name, target in zip(short_names(task), targets, strict=True)
    ]
    return Codebook(tuple(labels), has_words=bool(entries))


def _require_same_model(path: Path, model_file: Path) -> None:
    desk = Database(path)
    content = model_file.read_bytes()
    if content != desk.file("model") and hashlib.sha256(content).digest() != desk.file("model checksum"):
        raise ReliefbenchError(
            f"{path} is a desk that started from another model than {model_file}. Leave out --model to open "
            "it as it is, or name a new file for a new desk."
        )
