"""Finding and loading pretrained weights."""

import logging
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import snapshot_download

from reliefbench.errors import ReliefbenchError
from reliefbench.store.files import fingerprint

_SMALL_FILES = [
    "config.json",
    "*_config.json",
    "tokenizer.json",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
    "bpe.codes",
    "*.model",
    "modules.json",
    "config_sentence_transformers.json",
    "*_Pooling/config.json",
]


def _is_worth_showing(record: logging.LogRecord) -> bool:
    """A checkpoint's own head is always left over. Weights that it lacks start at random, which matters."""
    text = record.getMessage()
    return "UNEXPECTED" not in text or any(word in text for word in ("MISSING", "MISMATCH", "CONVERSION"))


logging.getLogger("transformers.modeling_utils").addFilter(_is_worth_showing)
transformers.logging.disable_progress_bar()


def locate(weights: str, revision: str | None = None) -> tuple[Path, str]:
    """The folder of a model named on the hub or by its path, and its commit or its files' digest."""
    folder = Path(weights)
    if folder.is_dir():
        files = sorted(file for file in folder.iterdir() if file.is_file())
        return folder, fingerprint(None, *files)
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
    """Open a folder with one of transformers' `Auto` classes."""
    try:
        return loader.from_pretrained(folder, **options)
    except (ImportError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise ReliefbenchError(
            f"{folder} does not hold a model that transformers can load: {error}"
        ) from None
