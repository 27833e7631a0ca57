"""Dealing examples into sets and folds, with groups kept whole and strata kept in proportion.

A *unit* is a group of examples that stay together, or a single example where there are no groups.
"""

import heapq
import math
from collections.abc import Sequence
from hashlib import blake2s

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError


def portion(share: float, count: int) -> int:
    """A share of a count, rounded up as scikit-learn does.

    >>> portion(0.2, 11)
    3
    """
    return math.ceil(round(share * count, 6))


def hold_out(
    count: int,
    shares: Sequence[float],
    random: np.random.RandomState,
    groups: np.ndarray | None = None,
    strata: np.ndarray | None = None,
) -> np.ndarray:
    """For each of `count` examples, the position of the share that it falls in, or `len(shares)` for none.

    With no groups or strata, the first share is the test set of scikit-learn's `ShuffleSplit`.
    """
    unit_of, sizes, unit_strata = _units(count, groups, strata)
    order = random.permutation(len(sizes))
    share_of = np.full(len(sizes), len(shares))
    for stratum in np.unique(unit_strata):
        remaining = order[unit_strata[order] == stratum]
        total = sizes[remaining].sum()
        for position, share in enumerate(shares):
            examples_before = np.cumsum(sizes[remaining]) - sizes[remaining]
            is_taken = examples_before < portion(share, total)
            is_taken[-1] = False  # training comes first: it keeps a unit of every stratum
            share_of[remaining[is_taken]] = position
            remaining = remaining[~is_taken]
    return share_of[unit_of]


def deal_folds(
    count: int,
    folds: int,
    seed: int,
    groups: np.ndarray | None = None,
    strata: np.ndarray | None = None,
) -> np.ndarray:
    """The fold, from 0, that holds out each of `count` examples.

    Each stratum is dealt in turn, with its largest groups first, and each goes to the smallest fold.

    >>> deal_folds(4, 2, seed=42, groups=np.array(["a", "a", "b", "c"])).tolist()
    [0, 0, 1, 1]
    """
    unit_of, sizes, unit_strata = _units(count, groups, strata)
    if len(sizes) < folds:
        what = "examples" if groups is None else "groups"
        raise ReliefbenchError(f"{folds} folds need as many {what} to train on, and there are {len(sizes)}.")
    shuffled = np.random.RandomState(seed).permutation(len(sizes))
    order = np.lexsort((shuffled, -sizes, unit_strata))
    folds_by_size = [(0, fold) for fold in range(folds)]
    fold_of = np.empty(len(sizes), int)
    for unit, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        fold_size, fold = folds_by_size[0]
        fold_of[unit] = fold
        heapq.heapreplace(folds_by_size, (fold_size + size, fold))
    return fold_of[unit_of]


def _units(
    count: int, groups: np.ndarray | None, strata: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each example's unit, each unit's size, and each unit's stratum, which is that of its first example."""
    unit_of = np.arange(count) if groups is None else pd.factorize(groups)[0]
    _, firsts, sizes = np.unique(unit_of, return_index=True, return_counts=True)
    unit_strata = np.zeros(len(sizes), int) if strata is None else strata[firsts]
    return unit_of, sizes, unit_strata


def lots(keys: pd.Series, salt: str) -> np.ndarray:
    """For each key, its *lot*: a number from 0 to 1 that looks random and depends on no other key."""
    digests = b"".join(blake2s(f"{salt}/{key}".encode(), digest_size=8).digest() for key in keys.tolist())
    return (np.frombuffer(digests, ">u8") >> 11) / 2**53


def hold_out_by_lot(
    lot: np.ndarray, shares: Sequence[float], classes: np.ndarray | None = None
) -> np.ndarray:
    """As `hold_out`, by each example's own lot. Examples with the same lot stay together.

    `classes` has a boolean column for each class. A class that the lots keep out of the first share, or
    out of training, sends its nearest example there. Nothing else depends on the other examples.
    """
    share_of = np.searchsorted(np.cumsum(shares), lot, side="right")
    if classes is None:
        return share_of
    # Training comes last and so prevails, since a class must be trained on before it is worth testing.
    for share, nearest in ((0, np.min), (len(shares), np.max)):
        for is_member in classes.T:
            if is_member.any() and share not in share_of[is_member]:
                share_of[lot == nearest(lot[is_member])] = share
    return share_of


def folds_by_lot(lot: np.ndarray, folds: int, classes: np.ndarray | None = None) -> np.ndarray:
    """As `deal_folds`, by each example's own lot. Examples with the same lot stay together.

    `classes` has a boolean column for each class. A class that the lots put wholly in one fold would not
    be trained on when it is tested, so it sends one example to the next fold.
    """
    fold_of = (lot * folds).astype(int)
    if classes is None:
        return fold_of
    for is_member in classes.T:
        if len(np.unique(fold_of[is_member])) == 1 and len(np.unique(lot[is_member])) > 1:
            is_moved = lot == lot[is_member].max()
            fold_of[is_moved] = (fold_of[is_moved] + 1) % folds
    return fold_of
