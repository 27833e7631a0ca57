"""Which of a study's scored rows each row of an outside file answers."""

import re
from collections import defaultdict
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.studies import Experiment
from reliefbench.tables.cells import folded, tidy, unguarded
from reliefbench.tables.columns import Column

NO_ROW = -1
HOW_TO_COUNT_AS_ERRORS = "add `unanswered: wrong` to its entry under `externals` in params.yaml"
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d{1,3})?")
_SPREADSHEET_DIGITS = 15


def answering_rows(
    experiment: Experiment, ids: Column, partitions: Column | None, texts: Column | None
) -> np.ndarray:
    """For each of `experiment.scored`, the position of the file's row that answers it, or NO_ROW.

    Without `partitions`, an example's one answer counts wherever it is scored, except in inner folds.
    `texts` serve to recognise the examples whose ids a spreadsheet has changed.
    """
    scored = experiment.scored
    file_ids = _restored_ids(experiment, ids, texts)
    if partitions:
        expected = pd.MultiIndex.from_frame(scored[["id", "partition"]])
        found = pd.MultiIndex.from_arrays([file_ids, partitions.each(folded)])
    else:
        expected = pd.Index(scored["id"].mask(scored["section"] == "cv"))
        found = pd.Index(file_ids)
    ids.refuse(
        ~found.isin(expected),
        "which is no id that this study scores. `reliefbench export` writes the test set's ids. If a "
        "spreadsheet has changed them, keep that file's column of texts beside the answers.",
    )
    ids.refuse(found.duplicated(), "which an earlier row has too. Give each id one prediction.")
    rows = found.get_indexer(expected)

    # With repeats, some test examples are in a validation set too, which the file need not cover.
    is_validation = (scored["section"] == "validation").to_numpy()
    is_tested = scored["id"].isin(scored["id"][scored["part"] == "test"]).to_numpy()
    is_incomplete = (rows[is_validation] == NO_ROW).any()
    if not partitions and is_incomplete and (rows[is_validation & ~is_tested] == NO_ROW).all():
        rows[is_validation] = NO_ROW
    return rows


def require_whole_sections(file_name: str, experiment: Experiment, rows: np.ndarray) -> None:
    """Stop unless `answering_rows` cover the test set, and each other section wholly or not at all."""
    for section, scored in experiment.scored.groupby("section"):
        missing = scored["id"][rows[scored.index] == NO_ROW]
        if len(missing) and (section == "test" or len(missing) < len(scored)):
            missing = missing.drop_duplicates()
            raise ReliefbenchError(
                f"{file_name} lacks {len(missing):,} of the {section} ids: "
                f"{first_few(map(quoted, missing))}. Add their rows or, to count them as errors, "
                f"{HOW_TO_COUNT_AS_ERRORS}."
            )


def _restored_ids(experiment: Experiment, ids: Column, texts: Column | None) -> list[str]:
    """The file's ids as the study spells them. One that cannot be recognised stays as it is."""
    scored = experiment.scored.drop_duplicates("id")
    known = set(scored["id"])
    file_ids = ids.cells.str.strip().tolist()
    # On its way through a spreadsheet an id may gain an apostrophe, and through pandas a ".0".
    file_ids = [name if name in known else tidy(unguarded(name)) for name in file_ids]
    if known.issuperset(file_ids) and len(set(file_ids)) == len(file_ids):
        return file_ids

    restored = _by_number(scored["id"].tolist(), file_ids)
    if texts is not None:
        study_texts = dict(zip(scored["id"], map(tidy, experiment.inputs[scored["row"]]), strict=True))
        restored = _by_text(study_texts, restored, [tidy(unguarded(text)) for text in texts.cells.tolist()])
    changed = sum(new != old for new, old in zip(restored, file_ids, strict=True))
    if changed:
        log.info("%s: recognised %s ids that a spreadsheet had changed.", ids, f"{changed:,}")
    return restored


def _by_number(study_ids: list[str], file_ids: list[str]) -> list[str]:
    """A spreadsheet drops leading zeros and keeps 15 digits. That is undone where only one id fits."""
    contexts = [Context(_SPREADSHEET_DIGITS, rounding) for rounding in (ROUND_DOWN, ROUND_HALF_UP)]
    fitting: dict[Decimal, set[str]] = defaultdict(set)
    for name in filter(_NUMBER.fullmatch, study_ids):
        for context in contexts:
            fitting[context.plus(_number(name))].add(name)
    known = set(study_ids)
    restored = []
    for name in file_ids:
        candidates = fitting[_number(name)] if name not in known and _NUMBER.fullmatch(name) else set()
        restored.append(next(iter(candidates)) if len(candidates) == 1 else name)
    return restored


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))


def _by_text(study_texts: dict[str, str], file_ids: list[str], file_texts: list[str]) -> list[str]:
    """A row whose id does not go with its text takes the next unclaimed id that does, if there is one."""
    is_sure = [study_texts.get(name) == text for name, text in zip(file_ids, file_texts, strict=True)]
    claimed = {name for name, sure in zip(file_ids, is_sure, strict=True) if sure}
    unclaimed = defaultdict(list)
    for name, text in reversed(study_texts.items()):
        if name not in claimed:
            unclaimed[text].append(name)
    return [
        unclaimed[text].pop() if not sure and unclaimed[text] else name
        for name, text, sure in zip(file_ids, file_texts, is_sure, strict=True)
    ]
