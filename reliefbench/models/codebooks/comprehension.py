"""How far the text encoder understands a message.

To the encoder, a language that it never learnt is like nonsense, and all nonsense gets much the same vector.
So the test needs no list of languages, and takes each message by itself.
"""

import numpy as np

_NONSENSE = (
    "Bolu wenka tisa mogo ya nefi pranu",
    "Kwa zeb mun tolo fi gasha dey nok ta sum",
    "Yelo pansi kroum ta vle nedi ogu sa",
    "Dimba ke lohu sarat nin wazo pel eki mu",
    "Hanu mek trizo bal onge su da lipek yon",
    "Tosk ama bren jivu la kompe nar ish dulo",
)
# Cosines to nonsense. At least nine in ten tweets of each of CrisisLex's training events are under the first.
_UNDERSTOOD = 0.5
_SURELY_UNDERSTOOD = 0.4
_MEANINGLESS = 0.75


def comprehension(vectors: np.ndarray) -> np.ndarray:
    """From 1 for a message that the encoder understands, down to 0 for one that is nonsense to it."""
    return np.asarray(np.interp(np.vecdot(vectors, nonsense_vector()), [_UNDERSTOOD, _MEANINGLESS], [1, 0]))


def is_surely_understood(vectors: np.ndarray) -> np.ndarray:
    """Some messages in unknown languages pass for understood, so overruling a word takes more than that."""
    return np.asarray(np.vecdot(vectors, nonsense_vector()) < _SURELY_UNDERSTOOD)


def nonsense_vector() -> np.ndarray:
    from reliefbench.models.encoders.vectors import encode_texts

    mean = encode_texts(_NONSENSE).mean(axis=0, dtype=np.float64)
    return np.asarray(mean / np.linalg.norm(mean))
