"""Turning texts and images into batches of arrays."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from reliefbench import parallel
from reliefbench.datasets import images
from reliefbench.models.features.term_digests import digest_terms

Batch = dict[str, np.ndarray]
_WORD = re.compile(r"\w+|[^\w\s]")
_PADDING, _UNKNOWN = 0, 1
_BATCHES_SORTED_TOGETHER = 50


class Texts:
    """Token ids, padded only to the longest text of each batch."""

    def __init__(self, ids: list[list[int]], padding: int) -> None:
        self._ids = ids
        self._padding = padding
        self.lengths = np.array([len(text_ids) for text_ids in ids])

    @classmethod
    def by_tokenizer(cls, texts: Sequence[str], definition: str, padding: int, max_tokens: int) -> "Texts":
        """For a transformer: `definition` is the JSON of its tokenizer."""
        tokenizer = Tokenizer.from_str(definition)
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        return cls([encoding.ids or [padding] for encoding in tokenizer.encode_batch(list(texts))], padding)

    @classmethod
    def by_words(cls, texts: Sequence[str], word_digests: np.ndarray, max_tokens: int) -> "Texts":
        """For the LSTM: a word's id follows from the position of its digest in the vocabulary."""
        id_of_digest = {digest: number for number, digest in enumerate(word_digests.tolist(), _UNKNOWN + 1)}
        words_by_text = [_WORD.findall(text.lower())[:max_tokens] for text in texts]
        distinct_words = list({word for words in words_by_text for word in words})
        digest_of_word = dict(zip(distinct_words, digest_terms(distinct_words).tolist(), strict=True))
        ids = []
        for words in words_by_text:
            text_ids = [id_of_digest.get(digest_of_word[word], _UNKNOWN) for word in words]
            ids.append(text_ids or [_UNKNOWN])
        return cls(ids, _PADDING)

    def batch(self, rows: np.ndarray, seed: Sequence[int] | None = None) -> Batch:
        mask = np.arange(self.lengths[rows].max()) < self.lengths[rows, None]
        ids = np.full(mask.shape, self._padding)
        ids[mask] = [token for row in rows for token in self._ids[row]]
        return {"input_ids": ids, "attention_mask": mask.astype(np.int64)}


def frequent_words(texts: Sequence[str]) -> list[str]:
    """The LSTM's vocabulary: the words that appear more than once."""
    counts = Counter(word for text in texts for word in _WORD.findall(text.lower()))
    return sorted(word for word, count in counts.items() if count > 1)


class Pictures:
    """Images from paths or from their bytes, scaled to a square a seventh larger than `size`, and cropped.

    With a seed the crop and a flip are random. Without one the crop is central, or else the image is whole.
    `statistics` holds the channels' means and then their deviations, on a scale from 0 to 1.
    """

    def __init__(
        self,
        sources: Sequence[str | bytes],
        size: int,
        statistics: list[list[float]],
        *,
        whole: bool = False,
        blue_first: bool = False,
    ) -> None:
        self._sources = sources
        self._size = size
        self._whole = whole
        self._channels = [2, 1, 0] if blue_first else slice(None)
        self._mean, self._deviation = np.array(statistics, np.float32) * 255
        self.lengths = np.zeros(len(sources), int)

    def batch(self, rows: np.ndarray, seed: Sequence[int] | None = None) -> Batch:
        random = None if seed is None else np.random.default_rng(seed)
        pixels = np.stack([np.asarray(self._picture(self._sources[row], random)) for row in rows])
        scaled = (pixels - self._mean) / self._deviation
        return {"pixel_values": np.ascontiguousarray(scaled[..., self._channels]).transpose(0, 3, 1, 2)}

    def _picture(self, source: str | bytes, random: np.random.Generator | None) -> Image.Image:
        content, name = images.opened(source)
        if random is None and self._whole:
            return images.square(content, name, self._size)
        side = self._size * 256 // 224
        margin = side - self._size
        left = top = margin // 2
        if random:
            left, top = random.integers(margin + 1, size=2).tolist()
        crop = images.square(content, name, side).crop((left, top, left + self._size, top + self._size))
        if random and random.random() < 0.5:
            return crop.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        return crop


def batches_by_length(lengths: np.ndarray, size: int) -> list[np.ndarray]:
    """Batches of similar lengths, for scoring."""
    order = np.argsort(lengths, kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]


def shuffled_batches(lengths: np.ndarray, size: int, seed: Sequence[int]) -> list[np.ndarray]:
    """One epoch's batches: random, yet each of similar lengths, so that little of it is padding."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(lengths))
    pool_size = size * _BATCHES_SORTED_TOGETHER
    batches = []
    for start in range(0, len(order), pool_size):
        pool = order[start : start + pool_size]
        batches += [pool[rows] for rows in batches_by_length(lengths[pool], size)]
    return [batches[position] for position in random.permutation(len(batches))]


def prefetched(make_batch: Callable[[Any], Batch], items: Iterable[Any]) -> Iterator[Batch]:
    """Make the next batches in threads while the network works on this one."""
    with ThreadPoolExecutor(parallel.cores()) as pool:
        waiting: deque[Future[Batch]] = deque()
        for item in items:
            waiting.append(pool.submit(make_batch, item))
            if len(waiting) > parallel.cores():
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
