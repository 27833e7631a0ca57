"""Saved models of formats 1 to 3, brought to today's format as they are opened. No other code knows them.

Format 2 added the card and some settings. Format 3 holds digests in place of terms, and renamed attributes.
Format 4 renamed more, and has codebooks that are scored in another way.
Every step leaves a state that is already current as it is, since a blend may hold models of any format.
"""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from reliefbench.models.archives import read_member, write_member
from reliefbench.models.features.term_digests import digest_terms
from reliefbench.models.kinds import SAVED, saved_name

# `upgrade` moves a user's reliefbench/models/mine.py to own/models/mine.py.
OWN_PACKAGE = "own"
_MOVED_MODULES = {
    "reliefbench.encoding.frozen": "reliefbench.models.features.frozen",
    "reliefbench.features.text": "reliefbench.models.features.text",
    "reliefbench.frame.tasks": "reliefbench.tasks",
    "reliefbench.learning.blending": "reliefbench.models.blend",
    "reliefbench.models.adapted": "reliefbench.models.codebooks.adapted",
    "reliefbench.models.codebook": "reliefbench.models.codebooks.codebook",
    "reliefbench.models.codes": "reliefbench.models.codebooks.entries",
    "reliefbench.models.majority": "reliefbench.models.classical.majority",
    "reliefbench.models.naive_bayes": "reliefbench.models.classical.naive_bayes",
    "reliefbench.models.nystroem": "reliefbench.models.classical.nystroem",
    "reliefbench.models.per_target": "reliefbench.models.classical.per_target",
    "reliefbench.models.svc": "reliefbench.models.classical.svc",
    "reliefbench.models.tuned": "reliefbench.models.classical.tuned",
    "reliefbench.neural.finetuned": "reliefbench.models.neural.finetuned",
}
_UNMOVED_MODULES = {kind.module for kind in SAVED.values()} | {"reliefbench.models.card"}
_SHEETS = "the sheets"
# Release 0.1 had no such settings, and fed its networks this way.
_FEEDING_OF_FORMAT_1 = {"crop": "none", "conventions": "plain"}

State = dict[str, Any]


def migrate_content(content: State) -> State:
    """What model.json holds, before any of it is loaded."""
    return {"card": {"dict": []}} | content


def migrate_card(fields: State, content: State) -> None:
    """Change the loaded fields of a card. `content` is all that model.json holds."""
    sentences = fields.pop("figures", [])
    if any(_SHEETS in sentence for sentence in sentences):
        fields["score_origin"] = "sheets"
    for rows in fields.get("held_out", []):
        rows["from_inbox"] = rows["about"] == _SHEETS
    if '"type": "codebook"' in json.dumps(content):
        # What was measured is of the old scoring. Its cut-offs may still add flags, but promise nothing.
        sentences = [f"as release 0.3 scored it: {sentence}" for sentence in sentences]
        fields["majority_score"] = None
        for rows in fields.get("held_out", []):
            rows.update(about=f"{rows['about']}, as 0.3 scored them", hand_picked=True, from_inbox=False)
    fields["score_sentences"] = sentences


def migrate_skops(content: bytes) -> bytes:
    """A skops archive in which each type has the import path that it has today."""

    def rename(node: State) -> State:
        if "__loader__" in node and isinstance(node.get("__module__"), str):
            node["__module__"] = _current_module(node["__module__"])
        return node

    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            member = read_member(old, name)
            if name == "schema.json":
                member = json.dumps(json.loads(member, object_hook=rename)).encode()
            write_member(new, name, member)
    return buffer.getvalue()


def migrate_model(model: object) -> None:
    """Change the attributes of each of our objects in a loaded model, those inside a user's class too."""
    for part in list(_parts(model, set())):
        step = _STEPS.get(saved_name(part) or "")
        if step:
            step(vars(part))


def _parts(value: Any, visited: set[int]) -> Iterator[object]:
    if isinstance(value, str | type) or id(value) in visited:
        return
    visited.add(id(value))
    if isinstance(value, list | tuple):
        children = list(value)
    elif isinstance(value, dict):
        children = list(value.values())
    elif hasattr(value, "__dict__") and not callable(value):
        yield value
        children = list(vars(value).values())
    else:
        return
    for child in children:
        yield from _parts(child, visited)


def _current_module(module: str) -> str:
    if module in _MOVED_MODULES:
        return _MOVED_MODULES[module]
    if module.startswith("reliefbench.") and module not in _UNMOVED_MODULES:
        return OWN_PACKAGE + module.removeprefix("reliefbench")
    return module


def _model(state: State) -> None:
    for block in ("estimator", "features"):
        _rename_kinds(state[block] or {})


def _rename_kinds(settings: State) -> None:
    """The settings matter to whoever fits a saved model again."""
    for key, value in settings.items():
        if isinstance(value, dict):
            _rename_kinds(value)
        elif key == "kind" and "." in str(value):
            module, _, name = value.rpartition(".")
            settings[key] = f"{_current_module(module)}.{name}"


def _text_features(state: State) -> None:
    if "terms_" in state:
        state["digests_"] = digest_terms(state.pop("terms_"))
    state.pop("_terms", None)


def _tuned(state: State) -> None:
    state.setdefault("any_script", False)
    if "members_" in state:
        state["regressions_"] = SAVED["regression-pair"].load()(*state.pop("members_"))
        state["l1_weight_"] = state.pop("share_")
        state["class_factors_"] = state.pop("lift_", 1.0)


def _linear(state: State) -> None:
    state.setdefault("converged", True)


def _foreign(state: State) -> None:
    if "takes_sparse" not in state:
        took_sparse = state.pop("took_sparse", False)
        state["takes_sparse"] = took_sparse or get_tags(state["estimator"]).input_tags.sparse


def _frozen(state: State) -> None:
    state["encoder"] = _FEEDING_OF_FORMAT_1 | state["encoder"]


def _adapted(state: State) -> None:
    state.setdefault("vector_weights_", None)
    state.setdefault("answers_", {})
    # A digest of the wording cannot be turned into one of the text.
    state.setdefault("answers_are_exact_", False)
    if "usual_" in state:
        state["mean_term_correction_"] = state.pop("usual_")
        state["photo_encoder_"] = state.pop("lent_encoder_", None)
        state["borrows_from_needs_"] = False
        if state["features_"]:
            state["labelled_words_"] = state["features_"][0]
        state["keywords_"] = np.empty(0, int)
        state["keyword_weights_"] = np.empty((0, len(state["bias_"])), np.float32)
        if "codebook" in map(saved_name, _parts(state["parent"], set())):
            # It could be in the hundreds, with which today's scores would drown the labels.
            state["trust_"] = np.minimum(state["trust_"], 2)


def _codebook(state: State) -> None:
    """It is scored as any codebook is today, from the same entries."""
    if "codes" in state:
        state["entries"] = [replace(code, sensitive=code.label == "safety") for code in state.pop("codes")]
        state.pop("code_vectors_", None)


def _fine_tuned(state: State) -> None:
    state["network_"] = _FEEDING_OF_FORMAT_1 | state["network_"]
    blueprint = state["blueprint_"]
    if "colours" in blueprint:
        blueprint.setdefault("blue_first", False)
    if "words" in blueprint:
        blueprint["word_digests"] = digest_terms(blueprint.pop("words"))


_STEPS: dict[str, Callable[[State], None]] = {
    "model": _model,
    "text-features": _text_features,
    "tuned": _tuned,
    "linear": _linear,
    "foreign": _foreign,
    "frozen": _frozen,
    "adapted": _adapted,
    "codebook": _codebook,
    "fine-tuned": _fine_tuned,
}
