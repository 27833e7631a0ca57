"""Encoding a whole dataset, in shards that survive a kill."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from reliefbench import parallel
from reliefbench.config.networks import Encoder
from reliefbench.datasets import images
from reliefbench.errors import log, require_extra
from reliefbench.models.kinds import encoder_module
from reliefbench.store.files import replacing

SHARD = 512


def pinned(encoder: Encoder) -> Encoder:
    """The encoder with all that its weights and this machine decide: revision, pooling, prefix, precision."""
    if encoder.weights is None:
        return encoder
    require_extra("deep", f"The encoder {encoder.weights}")
    return import_module(encoder_module(encoder)).settled(encoder)


def encode(encoder: Encoder, inputs: Any) -> np.ndarray:
    """A vector of length 1 for each text or image."""
    vectors = import_module(encoder_module(encoder)).embed(encoder, inputs)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)


def encode_in_shards(encoder: Encoder, inputs: np.ndarray, scratch: Path) -> np.ndarray:
    """`encode` for a whole dataset. Finished shards stay in `scratch`, and a later call goes on from them."""
    shards = {
        scratch / f"{start}.npy": inputs[start : start + SHARD] for start in range(0, len(inputs), SHARD)
    }
    todo = [file for file in shards if not file.exists()]
    if len(todo) < len(shards):
        log.info("Resuming: %d of %d shards are done.", len(shards) - len(todo), len(shards))
    # A network uses all cores by itself.
    in_processes = encoder.kind == "pixels" and len(inputs) > 4 * SHARD
    at_once = 1
    if parallel.workers():
        at_once = 2 * parallel.workers()
    elif in_processes:
        at_once = 2 * parallel.cores()
    left = sum(len(shards[file]) for file in todo)
    with tqdm(total=len(inputs), initial=len(inputs) - left, desc="encoding", unit=" inputs", delay=1) as bar:
        for start in range(0, len(todo), at_once):
            files = todo[start : start + at_once]
            sources: list[Any] = [shards[file] for file in files]
            if parallel.workers() and encoder.input == "image":  # workers need not see our disk
                sources = [[images.read_bytes(path) for path in paths] for paths in sources]
            encoded = parallel.spread(partial(encode, encoder), sources, heavy=in_processes)
            for file, vectors in zip(files, encoded, strict=True):
                with replacing(file) as draft, draft.open("wb") as stream:
                    np.save(stream, vectors)
                bar.update(len(vectors))
    return np.vstack([np.load(file) for file in shards])
