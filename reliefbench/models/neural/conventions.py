"""How a pretrained model wants to be fed and read, as its own files tell it.

With `conventions: plain`, only the colours' mean and deviation are taken from those files.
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


def _read_config(file: Path) -> Any:
    return read_json(file) if file.is_file() else {}


def colours(network: Network, folder: Path) -> dict[str, Any]:
    """The mean and deviation of channels that run from 0 to 1, and whether blue comes first."""
    config = _read_config(folder / "preprocessor_config.json")
    mean = np.array(config.get("image_mean") or _IMAGENET["image_mean"])
    deviation = np.array(config.get("image_std") or _IMAGENET["image_std"])
    if network.conventions == "plain" or not config:
        return {"colours": [mean.tolist(), deviation.tolist()], "blue_first": False}

    processor = str(config.get("image_processor_type") or config.get("feature_extractor_type"))
    divides_twice = config.get("include_top", processor.startswith("EfficientNet"))
    second_deviation = deviation if divides_twice else 1
    if not config.get("do_normalize", not processor.startswith("MobileViT")):
        mean = np.zeros(3)
        deviation = np.ones(3)
    scale = 255
    if config.get("do_rescale", True):
        scale *= config.get("rescale_factor", 1 / 255)
        if config.get("rescale_offset"):
            mean = mean + 1
    return {
        "colours": [(mean / scale).tolist(), (deviation * second_deviation / scale).tolist()],
        "blue_first": bool(config.get("do_flip_channel_order", config.get("do_flip_channels"))),
    }


def tokenizer(network: Network, folder: Path) -> Any:
    """The model's fast tokenizer, which keeps the case if its vocabulary does."""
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
    case_is_stated = "do_lower_case" in _read_config(folder / "tokenizer_config.json")
    lowers_by_default = not case_is_stated and getattr(loaded, "do_lower_case", False)
    is_cased = sum(token.istitle() for token in tokens) > len(tokens) / 100
    if network.conventions == "own" and lowers_by_default and is_cased:
        return pretrained.load(AutoTokenizer, folder, do_lower_case=False)
    return loaded


def pooling(encoder: Encoder, folder: Path) -> str:
    """A sentence model's own, and the mean for any other."""
    if encoder.conventions == "plain":
        return "mean"
    modules = _read_config(folder / "modules.json")
    module_folders = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
    if "Dense" in module_folders:
        log.warning("warning: %s ends in dense layers, which its features leave out.", encoder.weights)
    if "Pooling" not in module_folders:
        return "mean"
    config = _read_config(folder / module_folders["Pooling"] / "config.json")
    flagged_modes = [key.removeprefix("pooling_mode_") for key in config if "_mode_" in key and config[key]]
    modes = config.get("pooling_mode") or flagged_modes or "mean"
    mode = modes if isinstance(modes, str) else "+".join(modes)
    if mode not in _POOLINGS:
        raise ReliefbenchError(
            f"{encoder.weights} pools by {mode}. Set the encoder's `pooling` to first, mean, max or last."
        )
    return _POOLINGS[mode]


def prefix(encoder: Encoder, folder: Path) -> str:
    """What a sentence model expects before each text."""
    if encoder.conventions == "plain":
        return ""
    config = _read_config(folder / "config_sentence_transformers.json")
    prompts = {name.lower(): prompt for name, prompt in (config.get("prompts") or {}).items()}
    default_name = str(config.get("default_prompt_name")).lower()
    own_prompt = prompts.get("classification") or prompts.get(default_name)
    if own_prompt:
        return own_prompt
    is_named_e5 = re.search(r"(?<![a-z0-9])e5[-_](small|base|large)", str(encoder.weights).lower())
    if is_named_e5 or prompts.get("query") == _E5_PREFIX:
        return _E5_PREFIX
    return ""
