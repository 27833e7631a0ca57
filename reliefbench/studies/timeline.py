"""When each example counts as written, for the protocols that never train on the future."""

import numpy as np
import pandas as pd

from reliefbench.errors import first_few, quoted
from reliefbench.studies.row_selection import StudyError


def first_dates(dates: pd.Series, groups: np.ndarray | None) -> np.ndarray:
    """Each example's date. Examples that stay together all take the first of their dates."""
    if groups is None:
        return dates.to_numpy()
    return dates.groupby(groups).transform("min").to_numpy()


def group_ranks(times: pd.Series, groups: np.ndarray) -> np.ndarray:
    """For each example its group's place in the order in which the groups begin, from 0."""
    beginnings = times.groupby(groups).min().sort_values(kind="stable")
    return beginnings.index.get_indexer(groups)


def times_of_ids(examples: pd.DataFrame, groups: np.ndarray) -> pd.Series:
    """The number in each id, as text that sorts as it does: a tweet's id does not fit a float."""
    way_out = "Give the dataset ids that grow with time, or a date."
    ids = examples["source_id" if "source_id" in examples else "id"]
    digits = ids.str.extract(r"^[^0-9]*([0-9]+)[^0-9]*$")[0]
    odd = ids[digits.isna()]
    if len(odd):
        raise StudyError(
            f"protocol: the id {quoted(odd.iloc[0])} is no number, so it tells no time. {way_out}"
        )
    digits = digits.str.zfill(int(digits.str.len().max()))
    beginnings = digits.groupby(groups).min()
    tied = beginnings.index[beginnings.duplicated(keep=False)]
    if len(tied):
        raise StudyError(f"protocol: the groups {first_few(tied)} begin with the same id. {way_out}")
    return digits


def periods(times: np.ndarray, folds: int) -> np.ndarray:
    """For each example one of `folds + 1` periods in order, each with as many distinct times."""
    distinct, places = np.unique(times, return_inverse=True)
    if len(distinct) <= folds:
        raise StudyError(
            f"protocol: {folds} folds that follow time need {folds + 1} dates or groups to train on, "
            f"and there are {len(distinct)}."
        )
    return places * (folds + 1) // len(distinct)
