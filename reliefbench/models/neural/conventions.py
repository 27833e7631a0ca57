"""How a pretrained model wants to be fed and read, as its own files tell it.

With `conventions: plain` they are not asked, but for the colours' mean and deviation.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoTokenizer

from reliefbench.config.networks import Encoder, Network
from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.neural import pretrained
from reliefbench.store.files import read_json

_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
# By sentence-transformers' names, of which its files have a long and a short form.
_POOLINGS = {
    "cls_token": "first",
    "cls": "first",
    "mean_tokens": "mean",
    "mean": "mean",
    "max_tokens": "max",
    "max": "max",
    "lasttoken": "last",
}
_E5_PREFIX = "query: "  # its authors' advice for features; most of its copies state it in no file


def _stated(file: Path) -> Any:
    return read_json(file) if file.is_file() else {}


def colours(network: Network, folder: Path) -> dict[str, Any]:
    """The mean and deviation of channels that run from 0 to 1, and whether blue comes first."""
    stated = _stated(folder / "preprocessor_config.json")
    mean, deviation = (np.array(stated.get(key) or default) for key, default in _IMAGENET.items())
    if network.conventions == "plain" or not stated:
        return {"colours": [mean.tolist(), deviation.tolist()], "blue_first": False}
    processor = str(stated.get("image_processor_type") or stated.get("feature_extractor_type"))
    again = deviation if stated.get("include_top", processor.startswith("EfficientNet")) else 1
    if not stated.get("do_normalize", not processor.startswith("MobileViT")):
        mean, deviation = np.zeros(3), np.ones(3)
    rescales = stated.get("do_rescale", True)
    scale = 255 * (stated.get("rescale_factor", 1 / 255) if rescales else 1)
    offset = 1 if rescales and stated.get("rescale_offset") else 0
    return {
        "colours": [((mean + offset) / scale).tolist(), (deviation * again / scale).tolist()],
        "blue_first": bool(stated.get("do_flip_channel_order", stated.get("do_flip_channels"))),
    }


def tokenizer(network: Network, folder: Path) -> Any:
    loaded = pretrained.load(AutoTokenizer, folder)
    if not hasattr(loaded, "backend_tokenizer"):
        raise ReliefbenchError(
            f"{network.weights} has only a slow tokenizer ({type(loaded).__name__}), which is Python code, "
            "and a saved model holds no code. Set `weights` to a model with a fast tokenizer."
        )
    tokens = loaded.get_vocab().keys() - {*loaded.all_special_tokens, *loaded.get_added_vocab()}
    if not tokens:  # transformers makes up a tokenizer to which every word is unknown
        raise ReliefbenchError(f"{folder} has no vocabulary. Put the model's tokenizer files there too.")
    # Where no file says otherwise transformers lower-cases, which would make a cased model's words unknown.
    unstated = "do_lower_case" not in _stated(folder / "tokenizer_config.json")
    cased = sum(token.istitle() for token in tokens) > len(tokens) / 100
    if network.conventions == "own" and unstated and cased and getattr(loaded, "do_lower_case", False):
        return pretrained.load(AutoTokenizer, folder, do_lower_case=False)
    return loaded


def pooling(encoder: Encoder, folder: Path) -> str:
    """A sentence model's own, and the mean for any other."""
    modules = _stated(folder / "modules.json") if encoder.conventions == "own" else []
    paths = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
    if "Dense" in paths:
        log.warning("warning: %s ends in dense layers, which its features leave out.", encoder.weights)
    stated = _stated(folder / paths["Pooling"] / "config.json") if "Pooling" in paths else {}
    flags = [key.removeprefix("pooling_mode_") for key in stated if "_mode_" in key and stated[key]]
    mode = "+".join(np.atleast_1d(stated.get("pooling_mode") or flags or "mean"))
    if mode not in _POOLINGS:
        raise ReliefbenchError(
            f"{encoder.weights} pools by {mode}. Set the encoder's `pooling` to first, mean, max or last."
        )
    return _POOLINGS[mode]


def prefix(encoder: Encoder, folder: Path) -> str:
    """What a sentence model expects before each text."""
    if encoder.conventions == "plain":
        return ""
    stated = _stated(folder / "config_sentence_transformers.json")
    prompts = {name.lower(): prompt for name, prompt in (stated.get("prompts") or {}).items()}
    named_e5 = re.search(r"(?<![a-z0-9])e5[-_](small|base|large)", str(encoder.weights).lower())
    is_e5 = named_e5 or prompts.get("query") == _E5_PREFIX
    own = prompts.get("classification") or prompts.get(str(stated.get("default_prompt_name")).lower())
    return own or (_E5_PREFIX if is_e5 else "")
