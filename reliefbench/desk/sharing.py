"""What may leave the team: which messages are held back from a copy, and the counts for partners."""

import re

import numpy as np
import pandas as pd

from reliefbench.desk import summary
from reliefbench.desk.inbox_state import InboxState
from reliefbench.models.codebooks.entries import MAY_BE_SENSITIVE
from reliefbench.tables.sources import Cell
from reliefbench.triage.redaction import redact_cell

# The columns of the counts, with their tags in the Humanitarian Exchange Language.
# A count is not tagged +num, since "<5" is no number.
HXL_TAGS = {
    "label": "#indicator+name",
    "group": "#indicator+type",
    "day": "#date",
    "place": "#loc+name",
    "labelled_by_team": "#indicator+labelled",
    "guessed_by_desk": "#indicator+guessed",
}
_SMALLEST_COUNT = 5
_LIKE_AN_ADDRESS = re.compile(r"\d|(\S+\s+){3}")


def may_be_sensitive(state: InboxState) -> np.ndarray:
    """Whether each message has a sensitive label, or may have one and no person has ruled that out."""
    history = state.history
    found = state.message_labels
    columns = [column for column, label in enumerate(history.codebook.labels) if label.sensitive]
    is_unlikely = found.scores[:, columns] < MAY_BE_SENSITIVE  # False if unsorted
    is_unlikely &= ~found.guessed[:, columns] & ~found.not_understood[:, np.newaxis]
    is_cleared = np.where(found.is_answered[:, columns], ~found.by_people[:, columns], is_unlikely)

    removed = {label.key for label in history.every_label if label.sensitive} - set(history.codebook.keys)
    labellings = history.labellings().items() if removed else ()
    given = [digest for digest, change in labellings if any(map(change.value["answers"].get, removed))]
    return ~is_cleared.all(axis=1) | np.isin(history.digests, given)


def partner_counts(state: InboxState) -> list[dict[str, Cell]]:
    """A row for each label, day and place that has a message.

    There are no totals, since a small count could be worked out from them.
    """
    is_present = state.history.index.is_present
    day_of, days = summary.days_of(state)
    place_of, places = _safe_places(state)
    categories = {category.key: category for category in summary.categories_of(state)}
    rows: list[dict[str, Cell]] = []
    for label in state.history.codebook.by_priority:
        category = categories[label.key]
        lines = pd.DataFrame({"day": day_of, "place": -1 if label.sensitive else place_of})
        lines["people"] = category.by_people
        lines["guessed"] = category.guessed
        sums = lines[is_present & (category.by_people | category.guessed)].groupby(["day", "place"]).sum()
        for day, place, by_people, guessed in sums.reset_index().to_numpy().tolist():
            date = "" if days[day] == summary.NO_DATE else days[day]
            where = "All places" if label.sensitive else places[place]
            cells = [label.name, " / ".join(label.groups), date, where, _safe(by_people), _safe(guessed)]
            rows.append(dict(zip(HXL_TAGS, cells, strict=True)))
    return rows


def _safe_places(state: InboxState) -> tuple[np.ndarray, list[str]]:
    """Each message's place, as a position among names that point to no house."""
    index = state.history.index
    names = np.array([summary.NOT_GIVEN, *map(redact_cell, index.place_names[1:])], object)
    name_of, names = pd.factorize(names)
    frequencies = np.bincount(name_of[index.places[index.is_present]], minlength=len(names))
    shown = [
        "Other places" if frequency < _SMALLEST_COUNT and _LIKE_AN_ADDRESS.search(name) else name
        for name, frequency in zip(names, frequencies, strict=True)
    ]
    line_of, places = pd.factorize(np.array(shown, object), sort=True)
    return line_of[name_of[index.places]], list(places)


def _safe(count: int) -> int | str:
    return count if count >= _SMALLEST_COUNT else f"<{_SMALLEST_COUNT}"
