"""Dealing examples into parts and folds, with groups kept whole and strata kept in proportion."""

import heapq
import math
from collections.abc import Sequence
from hashlib import blake2s

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError


def _units(count: int, groups: np.ndarray | None, strata: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """Each example's unit, and each unit's size and stratum (that of its first example)."""
    unit = np.arange(count) if groups is None else pd.factorize(groups)[0]
    _, first, size = np.unique(unit, return_index=True, return_counts=True)
    return unit, size, np.zeros(len(size), int) if strata is None else strata[first]


def portion(share: float, count: int) -> int:
    return math.ceil(round(share * count, 6))


def hold_out(
    count: int,
    shares: Sequence[float],
    random: np.random.RandomState,
    groups: np.ndarray | None = None,
    strata: np.ndarray | None = None,
) -> np.ndarray:
    """For each example the position of the share that it falls in, or `len(shares)` for the rest.

    With no groups or strata the first share is the test part of scikit-learn's `ShuffleSplit`.
    """
    unit, size, stratum = _units(count, groups, strata)
    order = random.permutation(len(size))
    share_of = np.full(len(size), len(shares))
    for value in np.unique(stratum):
        left = order[stratum[order] == value]
        total = size[left].sum()
        for position, share in enumerate(shares):
            taken = np.cumsum(size[left]) - size[left] < portion(share, total)
            taken[-1] = False  # training comes first: it keeps a unit of every stratum
            share_of[left[taken]] = position
            left = left[~taken]
    return share_of[unit]


def deal_folds(
    count: int,
    folds: int,
    seed: int,
    groups: np.ndarray | None = None,
    strata: np.ndarray | None = None,
) -> np.ndarray:
    """The fold, from 0, that holds out each example. Large groups go first, each to the smallest fold."""
    unit, size, stratum = _units(count, groups, strata)
    if len(size) < folds:
        what = "examples" if groups is None else "groups"
        raise ReliefbenchError(f"{folds} folds need as many {what} to train on, and there are {len(size)}.")
    order = np.lexsort((np.random.RandomState(seed).permutation(len(size)), -size, stratum))
    loads = [(0, fold) for fold in range(folds)]
    fold_of = np.empty(len(size), int)
    for one, weight in zip(order.tolist(), size[order].tolist(), strict=True):
        load, fold_of[one] = loads[0]
        heapq.heapreplace(loads, (load + weight, loads[0][1]))
    return fold_of[unit]


def lots(keys: pd.Series, salt: str) -> np.ndarray:
    """For each key a number from 0 to 1 that depends on no other key."""
    digests = b"".join(blake2s(f"{salt}/{key}".encode(), digest_size=8).digest() for key in keys.tolist())
    return (np.frombuffer(digests, ">u8") >> 11) / 2**53


def hold_out_by_lot(lot: np.ndarray, shares: Sequence[float], has: np.ndarray | None = None) -> np.ndarray:
    """As `hold_out`, by each example's own lot. Examples with the same lot stay together.

    `has` marks each example's labels. A label that the lots keep out of the first share, or out of the
    rest, sends its nearest example there. Nothing else depends on which other examples there are.
    """
    share_of = np.searchsorted(np.cumsum(shares), lot, side="right")
    # The rest comes last, since a label must be trained on before it is worth testing.
    for wanted, nearest in ((0, np.min), (len(shares), np.max)):
        for members in () if has is None else has.T:
            if members.any() and wanted not in share_of[members]:
                share_of[lot == nearest(lot[members])] = wanted
    return share_of
