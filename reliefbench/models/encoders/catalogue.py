"""Which encoders there are, and how each gets from the model hub into this machine's cache."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from reliefbench.errors import ReliefbenchError, log
from reliefbench.store.files import sha256, write_bytes, write_text

GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
IMAGE_SIDE = 224
# Part of each cached folder's name. Raise it with any change to what the graphs compute.
_GRAPH_VERSION = 1
# The SHA-256 of each file of the two downloads.
_DOWNLOADED_FILES = {
    "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
}
# And of the two graphs as release 0.3 built them, with no digest beside them.
_RELEASED_GRAPHS = {
    "bac72b11bd18fdad6019fd8130b3e72ab8c4fa7225ed32cfaffac47a7b99b164",
    "d3bb09ef3815c88952c749d4c7446d82fca14e3c4e250e4bb889ce2e3041ab3d",
}


class EncoderUnreachable(ReliefbenchError):
    """An encoder is not in the cache, and cannot be downloaded."""


@dataclass(frozen=True)
class PinnedEncoder:
    """A pretrained network at one revision. `megabytes` is the size of its download."""

    name: str
    input: str
    weights: str
    revision: str
    megabytes: int

    @property
    def folder(self) -> Path:
        return cache_folder() / "encoders" / f"{self.name}-{self.revision[:8]}-v{_GRAPH_VERSION}"


# A saved model names its encoder, so each name here is part of the format and keeps its meaning.
TEXT_ENCODER = PinnedEncoder(
    name="multilingual-minilm",
    input="text",
    weights="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    megabytes=480,
)
IMAGE_ENCODER = PinnedEncoder(
    name="dinov2-small",
    input="image",
    weights="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    megabytes=90,
)


def cache_folder() -> Path:
    return Path(os.environ.get("RELIEFBENCH_CACHE") or user_cache_path("reliefbench")).expanduser()


def installed(encoder: PinnedEncoder) -> Path:
    """The encoder's folder in the cache. The first call downloads the weights and builds the graph."""
    files = [GRAPH, TOKENIZER] if encoder.input == "text" else [GRAPH]
    if not all((encoder.folder / name).is_file() for name in files):
        build(encoder, _download(encoder))
    return encoder.folder


def build(encoder: PinnedEncoder, checkpoint: Path) -> None:
    """Fill the encoder's folder from one that holds its config.json, safetensors and any tokenizer."""
    from reliefbench.models.encoders import architectures

    log.info("Preparing %s for this computer. This is done once.", encoder.name)
    if encoder.input == "text":
        _write_with_digest(encoder.folder / TOKENIZER, (checkpoint / TOKENIZER).read_bytes())
        graph = architectures.bert(checkpoint)
    else:
        graph = architectures.dinov2(checkpoint, IMAGE_SIDE)
    _write_with_digest(encoder.folder / GRAPH, graph)


def verify(file: Path) -> None:
    """Refuse an encoder's file if any byte of it has changed. It might still load, and give wrong vectors."""
    digest = sha256(file)
    if digest in _DOWNLOADED_FILES or digest in _RELEASED_GRAPHS:
        return
    if not _digest_file(file).is_file() or _digest_file(file).read_bytes() != digest.encode():
        raise ReliefbenchError(
            f"{file} is damaged. Copy it again, or delete it so that it is downloaded again."
        )


def _write_with_digest(file: Path, content: bytes) -> None:
    """A graph's bytes may differ with the version of ONNX, so its digest is taken when it is built."""
    write_text(_digest_file(file), hashlib.sha256(content).hexdigest())
    write_bytes(file, content)


def _digest_file(file: Path) -> Path:
    return file.with_suffix(".sha256")


def _download(encoder: PinnedEncoder) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError
    from huggingface_hub.utils.logging import set_verbosity_error

    set_verbosity_error()  # or it warns of each of its retries
    log.info("Getting %s (%d MB) from huggingface.co. This is done once.", encoder.weights, encoder.megabytes)
    names = ["config.json", "model.safetensors"]
    if encoder.input == "text":
        names.append(TOKENIZER)
    try:
        files = [hf_hub_download(encoder.weights, name, revision=encoder.revision) for name in names]
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        if isinstance(error, LocalEntryNotFoundError):
            cause = "huggingface.co could not be reached"
        raise EncoderUnreachable(
            f"The encoder {encoder.name} is not on this computer, and could not be downloaded ({cause}). "
            f"Try again with a network, or copy the folder {encoder.folder.name} from a computer that has it "
            f"into {encoder.folder.parent}."
        ) from None
    for file in files:
        verify(Path(file).resolve())  # the hub's cache links to its files, and deleting a link fixes nothing
    return Path(files[0]).parent
