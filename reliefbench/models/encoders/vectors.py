"""Turning texts and images into vectors, each of them once.

Every input goes through the network by itself, on one thread. So its vector depends neither on the other
inputs nor on the number of cores, and it can be cached.
"""

import hashlib
import html
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime
from tokenizers import Tokenizer
from tqdm import tqdm

from reliefbench import parallel
from reliefbench.config.networks import Encoder
from reliefbench.datasets import images
from reliefbench.models.encoders import catalogue
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER, IMAGE_SIDE, TEXT_ENCODER, PinnedEncoder
from reliefbench.models.encoders.vector_cache import VectorCache

WIDTH = 384
MAX_TOKENS = 128
_MAX_CHARACTERS = 16 * MAX_TOKENS  # spares the tokenizer the rest of a very long text
_LINK_OR_MENTION = re.compile(r"https?://\S+|^RT\b|(?<!\w)@\w+:?")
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


def forget_texts(texts: Iterable[str]) -> None:
    """Remove these texts' vectors from the cache, so that no byte of them stays in its files.

    It writes the whole cache anew, so give it all the texts at once. It needs no encoder and no network.
    """
    # A codebook's model reads a message that is mostly capitals in lower case.
    spellings = {spelling for text in texts for spelling in (text, text.lower())}
    VectorCache(TEXT_ENCODER).forget(_digest(_wording(text).encode()) for text in spellings)


def encode_images(sources: Sequence[str | bytes] | np.ndarray) -> np.ndarray:
    """A vector of length 1 for each image, which is given by its path or its bytes."""
    keys = [_digest(images.opened(source)[0]) for source in sources]
    return _encode(IMAGE_ENCODER, list(sources), keys, pixels, "reading images")


def embed(encoder: Encoder, inputs: np.ndarray) -> np.ndarray:
    """The vectors of an entry under `encoders` in params.yaml."""
    return encode_texts(inputs) if encoder.input == "text" else encode_images(inputs)


def token_ids(text: str) -> np.ndarray:
    """What the text encoder's graph reads."""
    return np.array([_tokenizer(TEXT_ENCODER.folder / catalogue.TOKENIZER).encode(text).ids], np.int64)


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
    vector_of = VectorCache(encoder).get(input_of)
    new_keys = [key for key in input_of if key not in vector_of]
    if new_keys:
        run = _runner(encoder)
        prepare(input_of[new_keys[0]])  # loads any tokenizer once, before the threads would each do so
        progress = tqdm(total=len(new_keys), desc=title, unit="", delay=1, leave=None)
        with ThreadPoolExecutor(parallel.cores()) as threads, progress:
            for start in range(0, len(new_keys), _BATCH_SIZE):
                batch = new_keys[start : start + _BATCH_SIZE]
                vectors = threads.map(lambda key: run(prepare(input_of[key])), batch)
                new_vectors = dict(zip(batch, vectors, strict=True))
                VectorCache(encoder).put(new_vectors)
                vector_of |= new_vectors
                progress.update(len(batch))
    content = b"".join(vector_of[key] for key in keys)
    return np.frombuffer(content, np.float16).reshape(-1, WIDTH).astype(np.float32)


def _runner(encoder: PinnedEncoder) -> Callable[[np.ndarray], bytes]:
    """A function from one prepared input to its vector, in the half precision that the cache keeps."""
    session = _session(catalogue.installed(encoder) / catalogue.GRAPH)
    input_name = session.get_inputs()[0].name

    def run(prepared: np.ndarray) -> bytes:
        vector = session.run(None, {input_name: prepared})[0].ravel()
        return (vector / np.linalg.norm(vector)).astype(np.float16).tobytes()

    return run


@cache
def _session(graph: Path) -> onnxruntime.InferenceSession:
    catalogue.verify(graph)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


@cache
def _tokenizer(file: Path) -> Tokenizer:
    catalogue.verify(file)
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer
