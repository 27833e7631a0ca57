"""Digests of terms, which a model keeps in place of the words of people's messages."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa


def digest_terms(terms: Iterable[str] | pa.Array) -> np.ndarray:
    """A 64-bit number for each term: pandas' SipHash of its UTF-8 bytes.

    Every saved model depends on these numbers staying the same, so a test holds some of them.
    """
    if isinstance(terms, pa.Array):
        encoded = terms.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    else:
        encoded = np.array([term.encode(errors="surrogatepass") for term in terms], dtype=object)
    return pd.util.hash_array(encoded, categorize=False)
