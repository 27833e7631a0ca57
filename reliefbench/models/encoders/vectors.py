"""Turning texts and images into vectors, each of them once.

Every input goes through the network by itself, on one thread. So its vector depends neither on the other
inputs nor on the number of cores, and it can be cached.
"""

import hashlib
import html
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime
from diskcache import Cache
from tokenizers import Tokenizer
from tqdm import tqdm

from reliefbench import parallel
from reliefbench.config.networks import Encoder
from reliefbench.datasets import images
from reliefbench.errors import ReliefbenchError
from reliefbench.models.encoders import catalogue
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER, IMAGE_SIDE, TEXT_ENCODER, PinnedEncoder

WIDTH = 384
MAX_TOKENS = 128
_MAX_CHARACTERS = 16 * MAX_TOKENS  # spares the tokenizer the rest of a very long text
_LINK_OR_MENTION = re.compile(r"https?://\S+|^RT\b|(?<!\w)@\w+:?")
_CACHE_BYTES = 500_000_000
_BATCH_SIZE = 64  # inputs between two writes to the cache
_IMAGENET_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], np.float32)

Input = TypeVar("Input")


def encode_texts(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    """A vector of length 1 for each text. Texts of similar meaning, in any of 50 languages, lie close.

    Links and mentions are left out, and so is all that follows the first `MAX_TOKENS` tokens.

    >>> encode_texts(["We need water", "Nous avons besoin d'eau"]).shape
    (2, 384)
    """
    wordings = [_wording(text) for text in texts]
    keys = [_digest(wording.encode()) for wording in wordings]
    return _encode(TEXT_ENCODER, wordings, keys, token_ids, "reading messages")


def encode_images(sources: Sequence[str | bytes] | np.ndarray) -> np.ndarray:
    """A vector of length 1 for each image, which is given by its path or its bytes."""
    keys = [_digest(images.opened(source)[0]) for source in sources]
    return _encode(IMAGE_ENCODER, list(sources), keys, pixels, "reading images")


def embed(encoder: Encoder, inputs: np.ndarray) -> np.ndarray:
    """The vectors of an entry under `encoders` in params.yaml."""
    return encode_texts(inputs) if encoder.input == "text" else encode_images(inputs)


def token_ids(text: str) -> np.ndarray:
    """What the text encoder's graph reads."""
    return np.array([_tokenizer(TEXT_ENCODER.folder).encode(text).ids], np.int64)


def pixels(source: str | bytes) -> np.ndarray:
    """What the image encoder's graph reads: the centre of the image, scaled to a square a seventh larger."""
    side = IMAGE_SIDE * 256 // 224
    margin = (side - IMAGE_SIDE) // 2
    content, name = images.opened(source)
    square = np.asarray(images.square(content, name, side))
    centre = square[margin : margin + IMAGE_SIDE, margin : margin + IMAGE_SIDE]
    normalised = (centre - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
    return np.ascontiguousarray(normalised.transpose(2, 0, 1)[None])


def _wording(text: str) -> str:
    without_links = _LINK_OR_MENTION.sub(" ", html.unescape(text))
    wording = " ".join(without_links.split())[:_MAX_CHARACTERS]
    return wording.encode(errors="replace").decode()  # JSON can hold half of an emoji


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16).digest()


def _encode(
    encoder: PinnedEncoder,
    inputs: Sequence[Input],
    keys: list[bytes],
    prepare: Callable[[Input], np.ndarray],
    title: str,
) -> np.ndarray:
    """Take each distinct input's vector from the cache, or else compute it and put it there."""
    input_of = dict(zip(keys, inputs, strict=True))
    cached = _vector_cache(encoder)  # left open, since closing it waits for the disk
    vector_of = {key: cached.get(key) for key in input_of}
    new_keys = [key for key, vector in vector_of.items() if vector is None]
    if new_keys:
        run = _runner(encoder)
        prepare(input_of[new_keys[0]])  # loads any tokenizer once, before the threads would each do so
        progress = tqdm(total=len(new_keys), desc=title, unit="", delay=1, leave=None)
        with ThreadPoolExecutor(parallel.cores()) as threads, progress:
            for start in range(0, len(new_keys), _BATCH_SIZE):
                batch = new_keys[start : start + _BATCH_SIZE]
                vectors = threads.map(lambda key: run(prepare(input_of[key])), batch)
                vector_of.update(zip(batch, vectors, strict=True))
                with cached.transact(retry=True):
                    for key in batch:
                        cached.set(key, vector_of[key])
                progress.update(len(batch))
    content = b"".join(vector_of[key] for key in keys)
    return np.frombuffer(content, np.float16).reshape(-1, WIDTH).astype(np.float32)


def _vector_cache(encoder: PinnedEncoder) -> Cache:
    """It lies apart from the encoder, which people copy, since a vector tells much of what a message says."""
    private = catalogue.cache_folder() / "vectors"
    private.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = private / encoder.folder.name
    if not folder.is_dir():  # someone may delete it while a desk is running
        _cache_in.cache_clear()
    return _cache_in(folder)


@cache
def _cache_in(folder: Path) -> Cache:
    """Setting up a cache takes about as long as encoding a message."""
    return Cache(folder, size_limit=_CACHE_BYTES)


def _runner(encoder: PinnedEncoder) -> Callable[[np.ndarray], bytes]:
    """A function from one prepared input to its vector, in the half precision that the cache keeps."""
    session = _session(catalogue.installed(encoder))
    input_name = session.get_inputs()[0].name

    def run(prepared: np.ndarray) -> bytes:
        vector = session.run(None, {input_name: prepared})[0].ravel()
        return (vector / np.linalg.norm(vector)).astype(np.float16).tobytes()

    return run


@cache
def _session(folder: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(folder / catalogue.GRAPH, options, ["CPUExecutionProvider"])
    except Exception:  # ONNX Runtime's errors share no base class
        raise _damaged(folder / catalogue.GRAPH) from None


@cache
def _tokenizer(folder: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(folder / catalogue.TOKENIZER))
    except Exception:  # which is all that the tokenizers library raises
        raise _damaged(folder / catalogue.TOKENIZER) from None
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def _damaged(file: Path) -> ReliefbenchError:
    return ReliefbenchError(f"{file} is damaged. Copy it again, or delete it so that it is downloaded again.")
