"""What `needs` has learnt: a logistic regression for each of its labels, for threats and for requests.

The stage `needs` fits the weights, and the release ships them. They hold the vectors of model-written
examples and the starts of common words, and no message that anyone sent.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import log_expit

from reliefbench.models.codebooks.comprehension import nonsense_vector
from reliefbench.models.codebooks.needs import FOLDER, REQUEST, THREAT, THREAT_WORDS, needs
from reliefbench.models.codebooks.reading import Reading
from reliefbench.models.codebooks.stems import split_words

SHIPPED = FOLDER / "weights.npz"
LABELS = [code.label for code in needs()]
HEADS = [*LABELS, THREAT, REQUEST]
BUILT_IN_WORDS = {code.label: tuple(code.words) for code in needs()} | {
    THREAT: tuple(split_words(THREAT_WORDS))
}
STEPS_IN_A_UNIT = 256  # of the examples' vectors, which are kept as bytes
_STEM_LETTERS = 5
_FEWEST_STEMS = 4  # a shorter message counts as having this many, so that no one word weighs too much
_KERNEL_SHARPNESS = 2.5
_SAME_ENCODER = 0.9  # cosine
_WORD_BONUS = 1.5  # MDRM leaves out many labels, so its odds are too low for a message that names the need
_BENEFIT_OF_THE_DOUBT = 2.0  # log-odds, that a message is a request


@dataclass(frozen=True)
class Trained:
    """The weights, and what the features need.

    Attributes
    ----------
    example_vectors : Those of `written_examples`, in `STEPS_IN_A_UNIT`.
    stems : The starts of words that have a weight.
    nonsense : The encoder's vector for nonsense, by which to know it again.
    weights : For each block of `features`, a row of weights for each of `HEADS`.
    """

    example_vectors: np.ndarray
    stems: np.ndarray
    nonsense: np.ndarray
    weights: dict[str, np.ndarray]

    @classmethod
    def load(cls, path: Path) -> "Trained":
        with np.load(path) as saved:
            arrays = dict(saved)
        return cls(arrays.pop("example_vectors"), arrays.pop("stems"), arrays.pop("nonsense"), arrays)

    def arrays(self) -> dict[str, np.ndarray]:
        fixed = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return fixed | self.weights

    def logits(self, reading: Reading, edited_words: dict[str, tuple[str, ...]]) -> dict[str, np.ndarray]:
        """The log-odds of each of `HEADS`. `edited_words` are those of the labels that a codebook kept."""
        # Threats and requests do not go by the labels' words, so a codebook that kept none is spared them.
        word_lists = BUILT_IN_WORDS | (edited_words or dict.fromkeys(LABELS, ()))
        counts = reading.counts(list(word_lists.values()))
        blocks = self.features(reading, counts)
        logits = np.zeros((len(counts), len(HEADS)))
        for name, block in blocks.items():
            weights = self.weights[name].astype(np.float64)
            if sparse.issparse(block):
                logits += block @ weights.T
            else:  # a matrix product would round a row differently in batches of different sizes
                logits += np.vecdot(block[:, None], weights)

        labels = slice(len(LABELS))
        logits[:, labels] += _WORD_BONUS * (counts[:, labels] > 0)
        # The labels were learnt from requests. News, thanks and offers name the same things, and need none.
        is_understood = blocks["state"][:, :1]
        logits[:, labels] += is_understood * log_expit(logits[:, -1:] + _BENEFIT_OF_THE_DOUBT)
        return dict(zip(HEADS, logits.T, strict=True))

    def features(self, reading: Reading, counts: np.ndarray) -> dict[str, np.ndarray | sparse.csr_array]:
        """The blocks of features, given the `counts` of `BUILT_IN_WORDS`. Two of them need vectors."""
        # Weights say nothing about the vectors of another encoder than the one that they were fitted on.
        has_vectors = reading.vectors is not None and self.nonsense @ nonsense_vector() > _SAME_ENCODER
        is_understood = reading.is_understood & has_vectors
        # A word means more where nothing else is known, so each of these states has its own weights.
        states = np.column_stack(
            [is_understood, ~is_understood & has_vectors, np.full(len(is_understood), not has_vectors)]
        ).astype(np.float64)
        label_counts = counts[:, :-1]
        stems = self._stem_features(reading.spellings)
        blocks = {
            "state": states,
            "threat_words": states * (counts[:, -1:] > 0),
            "label_words": np.hstack([state[:, None] * (label_counts > 0) for state in states.T]),
            "label_counts": np.log1p(label_counts),
            "length": reading.doubled_lengths[:, None],
            "any_stems": stems,
            "stems_not_understood": sparse.csr_array(stems * ~is_understood[:, None]),
        }
        if has_vectors:
            blocks["vector"] = states[:, :1] * reading.vectors
            blocks["closeness"] = kernel(self.example_cosines(reading))
        return blocks

    def example_cosines(self, reading: Reading) -> np.ndarray:
        return reading.cosines(self.example_vectors) / STEPS_IN_A_UNIT

    @cached_property
    def _stem_set(self) -> pa.Array:
        return pa.array(self.stems, pa.large_string())

    def _stem_features(self, spellings: pa.Array) -> sparse.csr_array:
        """Which of `stems` each message has, scaled so that long messages do not weigh more."""
        rows, stems = stems_in(spellings)
        columns = pc.index_in(stems, self._stem_set).fill_null(-1).to_numpy()
        is_known = columns >= 0
        places = (rows[is_known], columns[is_known])
        has_stem = sparse.csr_array((np.ones(is_known.sum()), places), (len(spellings), len(self.stems))) > 0
        sizes = np.maximum(has_stem.sum(axis=1), _FEWEST_STEMS)
        return sparse.csr_array(has_stem / np.sqrt(sizes)[:, None])


def stems_in(spellings: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """For each word of some `plain_spellings`, the row of its message and its first letters."""
    words = pc.split_pattern(spellings, " ")
    return pc.list_parent_indices(words).to_numpy(), pc.utf8_slice_codeunits(
        words.flatten(), 0, _STEM_LETTERS
    )


def kernel(cosines: np.ndarray) -> np.ndarray:
    """A Gaussian kernel. With it, a message must be near a written threat, and not just on its side."""
    return np.exp(_KERNEL_SHARPNESS * (cosines - 1))


@cache
def shipped() -> Trained:
    return Trained.load(SHIPPED)
