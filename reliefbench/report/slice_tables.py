"""The tables of a study's slices. They need no more than the metric files."""

import re
from collections.abc import Sequence

from reliefbench.config.studies import LENGTH
from reliefbench.report.formats import Cell, Table
from reliefbench.report.scores import INTERVAL_METHOD, Scores, Section

_NO_POSITIVE = "A slice with no positive has no score."
_OTHER = "(other) joins the values that are too rare, too long or too many to be named."
_LONG_HEADER = "study column slice model examples positives metric value low high notes"


def slice_tables(study: Scores) -> list[Table]:
    """A table for each way of slicing, with a row for each model in each slice."""
    return [_slice_table(study, number, column) for number, column in enumerate(_columns(study), 1)]


def long_slices_table(studies: Sequence[Scores]) -> Table:
    """A row for each score of each slice, to four decimals and never in percent, for a program to read."""
    rows = []
    for study in studies:
        metric = study.metric
        for column in _columns(study):
            for name, model, scores in _slice_scores(study, column):
                values = [scores.get(metric + suffix) for suffix in ("", "_low", "_high")]
                numbers = ["" if value is None else f"{value:.4f}" for value in values]
                counts = [str(scores["examples"]), str(scores["positives"])]
                marks = [*study.essential_cell(model).marks, *study.interval(scores).marks]
                notes = " ".join(mark.meaning for mark in marks)
                rows.append([study.name, column, name, model, *counts, metric, *numbers, notes])
    return Table("slices", "Slices", _LONG_HEADER.split(), rows, keys=4)


def _columns(study: Scores) -> list[str]:
    return sorted({column for model in study.runs for column in study.section(model, "slices")})


def _slice_scores(study: Scores, column: str) -> list[tuple[str, str, Section]]:
    """The name, the model and the scores, by slice and then from the study's best model down."""
    rows = [
        (name, model, scores)
        for model in study.runs
        for name, scores in study.section(model, "slices").get(column, {}).items()
    ]
    return sorted(rows, key=lambda row: _place(row[0]))


def _place(name: str) -> tuple[bool, int, str]:
    """Bins and numbers come in their order, and (empty) and (other) last."""
    number = re.match(r"\d*", name)
    return name.startswith("("), int(number[0] or 0) if number else 0, name.casefold()


def _slice_table(study: Scores, number: int, column: str) -> Table:
    metric = study.metric
    slices = _slice_scores(study, column)
    has_rates = any("unanswered_rate" in scores for _, _, scores in slices)
    rows: list[list[str]] = []
    for name, model, scores in slices:
        row = [name, study.essential_cell(model), str(scores["examples"])]
        row += [study.text(scores.get(metric)), study.interval(scores)]
        rows.append([*row, study.unanswered(scores)] if has_rates else row)

    is_length = column == LENGTH and all(name[0].isdigit() for name, _, _ in slices)
    heading = "length in characters" if is_length else study.label_name(column)
    header = [Cell(column, display=heading[:1].upper() + heading[1:]), "model", "examples"]
    header += [study.metric_cell(metric), "95% interval"]
    if has_rates:
        header.append("unanswered")
    notes = [INTERVAL_METHOD]
    if any(not scores["positives"] for _, _, scores in slices):
        notes.append(_NO_POSITIVE)
    if any(name == "(other)" for name, _, _ in slices):
        notes.append(_OTHER)
    # A user's column may have any name, and this one becomes a file's.
    suffix = column if re.fullmatch(r"[a-z][a-z0-9_-]{0,40}", column) else str(number)
    caption = f"{study.metric_name(metric)} by {heading}"
    return study.table(f"slices-{suffix}", caption, header, rows, notes, keys=2)
