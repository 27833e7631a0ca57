"""Finding pretrained weights, and the hardware to run them on."""

import json
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download

from reliefbench.errors import ReliefbenchError
from reliefbench.store.files import fingerprint

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_SMALL_FILES = [
    "config.json",
    "*_config.json",
    "tokenizer.json",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
    "*.model",
]
_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


def locate(weights: str, revision: str | None = None) -> tuple[Path, str]:
    """The folder of a model named on the hub or by its path, and its commit or its files' digest."""
    if (folder := Path(weights)).is_dir():
        return folder, fingerprint(None, *sorted(file for file in folder.iterdir() if file.is_file()))
    try:
        for pattern in ("model*.safetensors*", "pytorch_model*.bin*"):
            folder = Path(
                snapshot_download(weights, revision=revision, allow_patterns=[*_SMALL_FILES, pattern])
            )
            if any(folder.glob(pattern)):
                break
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        raise ReliefbenchError(
            f"The model {weights} is not a folder, and could not be downloaded from the Hugging Face hub "
            f"({str(error).strip().splitlines()[0]}). Get its files another way, and set `weights` in "
            "params.yaml to their folder."
        ) from None
    return folder, folder.name


def load(loader: Any, folder: Path, **options: Any) -> Any:
    try:
        return loader.from_pretrained(folder, **options)
    except (OSError, ValueError) as error:
        raise ReliefbenchError(
            f"{folder} does not hold a model that transformers can load: {error}"
        ) from None


def colour_statistics(folder: Path) -> list[list[float]]:
    """The mean and deviation of each channel that an image backbone was trained with."""
    file = folder / "preprocessor_config.json"
    stated = _IMAGENET | (json.loads(file.read_bytes()) if file.exists() else {})
    return [stated["image_mean"], stated["image_std"]]


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16() -> bool:
    """Emulated bfloat16 is slower than float32, so only native support counts."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def precision(setting: str = "auto") -> AbstractContextManager[Any]:
    return torch.autocast(device().type, torch.bfloat16, enabled=setting == "auto" and has_bfloat16())


def to_device(batch: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array).to(device()) for name, array in batch.items()}
