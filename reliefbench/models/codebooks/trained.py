"""What `needs` has learnt: logistic regressions for its labels, for threats and for requests.

The stage `needs` fits the weights, and the release ships them. They hold the vectors of model-written
examples and the starts of common words, and no message that anyone sent.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from reliefbench.models.codebooks.comprehension import nonsense_vector
from reliefbench.models.codebooks.needs import FOLDER, REQUEST, THREAT, THREAT_WORDS, needs
from reliefbench.models.codebooks.reading import Reading
from reliefbench.models.codebooks.stems import split_words

SHIPPED = FOLDER / "weights.npz"
LABELS = [code.label for code in needs()]
HEADS = [*LABELS, THREAT, REQUEST]
GRAVE_HEADS = [HEADS.index("rescue"), HEADS.index("medical")]
BUILT_IN_WORDS = {code.label: tuple(code.words) for code in needs()} | {
    THREAT: tuple(split_words(THREAT_WORDS))
}
STEPS_IN_A_UNIT = 256  # of the examples' vectors, which are kept as bytes
_FINER_STEPS = 4096  # of the messages' vectors
_STEM_LETTERS = 5
_FEWEST_STEMS = 4  # a shorter message counts as having this many, so that no one word weighs too much
_KERNEL_SHARPNESS = 2.5
_SAME_ENCODER = 0.9  # cosine
_MAY_THREATEN = np.isin(LABELS, ["rescue", "medical", "safety"])
_MEANING_PENALTY = np.isin(LABELS, ["rescue", "medical"]) * 1.0  # any cry for help is a little like these
# Log-odds. MDRM leaves out many labels that apply, so the odds that it teaches are too low.
_WORD_BONUS = np.where(np.equal(LABELS, "rescue"), 0.7, 2.0)  # most messages about rubble need no rescue
_MEANING_BONUS = 1.0
_BENEFIT_OF_THE_DOUBT = 3.3
_LABEL_BONUS_OF_A_THREAT = 1.0
_STEEPER_BELOW_EVEN = 4.0  # where meaning finds no label, the words rank better
# Threats are far more of the training set than of an inbox. These correct for that in each of the states.
_THREAT_MARGINS = (2.0, 2.8, 5.5)
_THREAT_MARGINS_WITH_A_WORD = (2.0, 2.8, 1.5)

Blocks = dict[str, Any]  # dense and sparse matrices


@dataclass(frozen=True)
class Trained:
    """The weights, and what the features need.

    Attributes
    ----------
    example_vectors : Those of `written_examples`, in `STEPS_IN_A_UNIT`.
    stems : The starts of words that have a weight.
    nonsense : The encoder's vector for nonsense, by which to know it again.
    weights : For each regression, its weights for some blocks of `features`, with a row for each answer.
        The labels have two regressions: "words", and "meaning", which knows only the vector.
    """

    example_vectors: np.ndarray
    stems: np.ndarray
    nonsense: np.ndarray
    weights: dict[str, Blocks]

    @classmethod
    def load(cls, path: Path) -> "Trained":
        weights: dict[str, Blocks] = {}
        with np.load(path) as saved:
            for name in saved:
                regression, _, block = name.partition(" ")
                if block:
                    weights.setdefault(regression, {})[block] = saved[name]
            return cls(saved["example_vectors"], saved["stems"], saved["nonsense"], weights)

    def save(self, file: IO[bytes]) -> None:
        arrays = {name: array for name, array in vars(self).items() if isinstance(array, np.ndarray)}
        for regression, weights in self.weights.items():
            arrays |= {f"{regression} {block}": array for block, array in weights.items()}
        np.savez_compressed(file, allow_pickle=False, **arrays)

    def logits(self, reading: Reading, edited_words: dict[str, tuple[str, ...]]) -> dict[str, np.ndarray]:
        """The log-odds of each of `HEADS`. `edited_words` are those of the labels kept."""
        # Threats and requests do not go by the labels' words, so a codebook that kept none is spared them.
        word_lists = {**BUILT_IN_WORDS, **(edited_words or dict.fromkeys(LABELS, ()))}
        counts = reading.counts(list(word_lists.values()))
        blocks = self.features(reading, counts)
        logits = {name: logits_of(blocks, weights) for name, weights in self.weights.items()}
        is_understood = blocks["state"][:, :1] > 0
        has_word = counts[:, :-1] > 0
        by_words = logits["words"] + _WORD_BONUS * has_word
        margins = np.where(counts[:, -1:] > 0, _THREAT_MARGINS_WITH_A_WORD, _THREAT_MARGINS)
        threat = logits[THREAT] - (margins * blocks["state"]).sum(axis=1, keepdims=True)

        # In MDRM a need nearly always comes with one of its words. Elsewhere meaning alone must find it.
        by_meaning = logits["meaning"] - _MEANING_PENALTY
        by_meaning += _MEANING_BONUS * ~has_word.any(axis=1, keepdims=True)
        labels = np.maximum(by_words, np.minimum(by_meaning, _STEEPER_BELOW_EVEN * by_meaning))
        # News, thanks and offers name the same things as requests do. They are far from a request in meaning.
        ceiling = logits[REQUEST] + logits["meaning"] + _BENEFIT_OF_THE_DOUBT
        labels = np.where(reading.may_overrule_words[:, None], np.minimum(labels, ceiling), labels)
        # A threat gets the likeliest of the labels that it could have.
        likeliest = np.where(_MAY_THREATEN, logits["meaning"], -np.inf).argmax(axis=1, keepdims=True)
        takes_threat = np.arange(len(LABELS)) == likeliest
        labels = np.where(takes_threat, np.maximum(labels, threat + _LABEL_BONUS_OF_A_THREAT), labels)

        columns = np.hstack([np.where(is_understood, labels, by_words), threat, logits[REQUEST]])
        return dict(zip(HEADS, columns.T, strict=True))

    def features(self, reading: Reading, counts: np.ndarray) -> Blocks:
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
        if has_vectors and reading.vectors is not None:
            blocks["vector"] = is_understood[:, None] * reading.vectors
            blocks["closeness"] = closeness(reading.vectors, self.example_vectors)
        return blocks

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


def logits_of(blocks: Blocks, weights: Blocks) -> np.ndarray:
    """A regression's log-odds, from those of its blocks that are at hand."""
    terms = []
    for name in (name for name in weights if name in blocks):
        exact = weights[name].astype(blocks[name].dtype)
        if sparse.issparse(blocks[name]):
            terms.append(blocks[name] @ exact.T)
        else:  # a matrix product would round a row differently in batches of different sizes
            terms.append(np.vecdot(blocks[name][:, None], exact))
    return np.asarray(sum(terms))


def stems_in(spellings: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """For each word of some `plain_spellings`, the row of its message and its first letters."""
    words = pc.split_pattern(spellings, " ")
    return pc.list_parent_indices(words).to_numpy(), pc.utf8_slice_codeunits(
        words.flatten(), 0, _STEM_LETTERS
    )


def closeness(vectors: np.ndarray, example_vectors: np.ndarray) -> np.ndarray:
    """A Gaussian kernel. With it, a message must be near a written threat, and not just on its side."""
    # Products of small integers add up exactly in single precision, whatever the batch.
    integers = np.rint(vectors * _FINER_STEPS).astype(np.float32)
    exponents = integers @ example_vectors.T.astype(np.float32)
    exponents *= _KERNEL_SHARPNESS / (_FINER_STEPS * STEPS_IN_A_UNIT)
    exponents -= _KERNEL_SHARPNESS
    return np.asarray(np.exp(exponents, out=exponents))


@cache
def shipped() -> Trained:
    return Trained.load(SHIPPED)
