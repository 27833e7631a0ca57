"""A study's `slices`: the name of the slice that each example is in, for each way of slicing.

The names go into the metric files and the report, so none of them may be the text of a message.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from reliefbench.config.columns import SLICE_PREFIX
from reliefbench.config.studies import LENGTH, LengthBins, Study
from reliefbench.duplicates import digests
from reliefbench.errors import log, nearest, quoted
from reliefbench.studies.experiment import Experiment
from reliefbench.studies.row_selection import StudyError, select_rows
from reliefbench.tables.cells import as_text, folded

EMPTY = "(empty)"
OTHER = "(other)"
MOST_SLICES = 30
# A value that fewer different messages share, or a longer one, may be a message or identify its sender.
FEWEST_MESSAGES = 3
LONGEST_NAME = 60
_LENGTH_QUANTILES = (0.25, 0.5, 0.75)
_UNIQUE_COLUMNS = ("id", "source_id", "text", "image", "digest")


def slices_of(dataset: pd.DataFrame, study: Study, experiment: Experiment) -> pd.DataFrame:
    """A row for each example, with its `id` and a column for each of the study's `slices`.

    `dataset` is the prepared table. Raises `StudyError` for a column that cannot be sliced by.
    """
    slices = experiment.examples[["id"]]
    if not study.slices:
        return slices
    is_text = experiment.task.input == "text"
    table, _ = select_rows(dataset, study, "text" if is_text else "digest")
    table = table.iloc[pd.Index(table["id"]).get_indexer(slices["id"])].reset_index(drop=True)
    columns = {name.removeprefix(SLICE_PREFIX): name for name in table if name not in _UNIQUE_COLUMNS}
    spellings = {folded(name): name for name in columns}
    tested = experiment.section("test")["row"].unique()

    for slicing in study.slices:
        if isinstance(slicing, LengthBins):
            name = LENGTH
            values = _length_bins(table, tested, slicing.length)
        elif folded(slicing) in spellings:
            name = spellings[folded(slicing)]
            values = _named_values(name, table[columns[name]], table, tested)
        elif folded(slicing) == LENGTH:
            name = LENGTH
            values = _length_bins(table, tested, [])
        else:
            raise StudyError(_no_such_column(slicing, [*columns, LENGTH], study.dataset))
        if name in slices:
            raise StudyError(f"slices: {quoted(name)} is listed twice. Take one out.")
        slices = slices.assign(**{name: pd.array(values, "str")})
    return slices


def _no_such_column(name: str, known: list[str], dataset: str) -> str:
    if folded(name) in _UNIQUE_COLUMNS:
        return f"slices: {quoted(name)} differs in every example. Name a column that many examples share."
    return (
        f"slices: the dataset has no such column as {quoted(name)}. {nearest(name, known)} If it is in a "
        f"table of your own, first keep it with `slices: [{name}]` under datasets.{dataset}.columns."
    )


def _length_bins(table: pd.DataFrame, tested: np.ndarray, edges: list[int]) -> np.ndarray:
    """Names such as "60 to 99", in characters. Without `edges`, the test set is cut into quarters."""
    if "text" not in table:
        raise StudyError("slices: images have no length. Name a column instead.")
    lengths = table["text"].str.len().to_numpy()
    if not edges:
        quartiles = np.quantile(lengths[tested], _LENGTH_QUANTILES, method="higher")
        edges = [int(edge) for edge in quartiles if edge > lengths[tested].min()]
    starts = sorted({0, *edges})
    names = [f"{start} to {end - 1}" for start, end in pairwise(starts)] + [f"{starts[-1]} or more"]
    return np.array(names, object)[np.searchsorted(starts, lengths, side="right") - 1]


def _named_values(name: str, cells: pd.Series, table: pd.DataFrame, tested: np.ndarray) -> np.ndarray:
    """Each cell as a slice's name. The values that may not be named, or are too many, become OTHER."""
    values = _as_names(cells)
    is_empty = values == ""
    messages = digests(table["text"].tolist()) if "text" in table else table["digest"].to_numpy()
    message_counts = pd.Series(messages).groupby(values).nunique()

    commonest_first = values[tested][~is_empty[tested]].value_counts().sort_index()
    commonest_first = commonest_first.sort_values(ascending=False, kind="stable").index
    is_shared = message_counts[commonest_first].to_numpy() >= FEWEST_MESSAGES
    named = commonest_first[is_shared & (commonest_first.str.len() <= LONGEST_NAME)]
    if "text" in table:
        named = _without_messages(named, messages)
    named = named[:MOST_SLICES]

    unnamed = len(commonest_first) - len(named)
    if unnamed:
        log.warning(
            "warning: %s of the %s values of %s in the test set are scored together as %s. Only the %s "
            "commonest get a slice, and only short ones that %s different messages share.",
            f"{unnamed:,}",
            f"{len(commonest_first):,}",
            quoted(name),
            OTHER,
            MOST_SLICES,
            FEWEST_MESSAGES,
        )
    return values.where(values.isin(named), OTHER).mask(is_empty, EMPTY).to_numpy(object)


def _without_messages(values: pd.Index, messages: np.ndarray) -> pd.Index:
    """Leave out the values that are a message, as in a column that names the message which is replied to.

    One word is a name, even if a message such as "English" consists of it.
    """
    is_message = np.isin(digests(values.tolist()), messages) & values.str.contains(r"\S\s+\S")
    return values[~is_message]


def _as_names(cells: pd.Series) -> pd.Series:
    """The cells as text. Dates become days, or else months or years, whichever are few enough."""
    if not pd.api.types.is_datetime64_any_dtype(cells):
        return cells.astype(object).where(cells.notna(), None).map(as_text).astype("str")
    for pattern in ("%Y-%m-%d", "%Y-%m", "%Y"):
        periods = cells.dt.strftime(pattern)
        if periods.nunique() <= MOST_SLICES:
            break
    return periods.fillna("")
