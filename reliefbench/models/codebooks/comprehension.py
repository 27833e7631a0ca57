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
_MEANINGLESS = 0.75


def comprehension(vectors: np.ndarray) -> np.ndarray:
    """From 1 for a message that the encoder understands, down to 0 for one that is nonsense to it.

    Parameters
    ----------
    vectors : The text encoder's vector for each message.

    Examples
    --------
    >>> comprehension(encode_texts(["We need water", "Tunahitaji maji"])).round()  # doctest: +SKIP
    array([1., 0.])
    """
    from reliefbench.models.encoders.vectors import encode_texts

    nonsense = encode_texts(_NONSENSE).mean(axis=0, dtype=np.float64)
    cosines = np.vecdot(vectors, nonsense / np.linalg.norm(nonsense))
    return np.asarray(np.interp(cosines, [_UNDERSTOOD, _MEANINGLESS], [1, 0]))
