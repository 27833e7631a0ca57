"""Comparisons as a table, and as JSON."""

from dataclasses import asdict

from reliefbench.evaluation.comparison import Comparison
from reliefbench.evaluation.paired_tests import LEVEL
from reliefbench.report.formats import Cell, Table
from reliefbench.report.score_tables import NARROW_VERDICTS


def as_json(rows: list[Comparison], first: str, second: str) -> dict[str, object]:
    return {"first": first, "second": second, "comparisons": [asdict(row) for row in rows]}


def as_table(rows: list[Comparison], first: str, second: str) -> Table:
    """A row for each run that changed between the sides named `first` and `second`."""
    changed = [row for row in rows if row.verdict != "unchanged"]
    reasons = list(dict.fromkeys(row.reason for row in changed if row.reason))
    notes = [f"({number}) Metric files only: {reason}." for number, reason in enumerate(reasons, 1)]
    notes += dict.fromkeys(f"{row.study}: {row.resampling}" for row in rows if row.resampling)
    if any(row.narrow for row in rows):
        notes.append(NARROW_VERDICTS)
    tested = sum(row.p_value is not None for row in rows)
    if tested:
        notes.append(
            f"p has Holm's correction for {tested} comparison(s), and the verdict's level is {LEVEL}."
        )
    if len(rows) > len(changed):
        notes.append(f"{len(rows) - len(changed)} run(s) have the same test predictions on both sides.")
    headings = ["study", "model", "metric", first, second, "difference", "95% interval", "p", "verdict"]
    # A branch's name must keep its case.
    header: list[str] = [Cell(heading) for heading in headings]
    return Table(
        "comparison", f"{second} against {first}", header, [_line(row, reasons) for row in changed], notes
    )


def _line(row: Comparison, reasons: list[str]) -> list[str]:
    verdict = row.verdict
    if row.reason:
        verdict += f" ({reasons.index(row.reason) + 1})"
    interval = "" if row.low is None else f"{row.low:+.4f} to {row.high:+.4f}"
    scores = [_number(row.first), _number(row.second), _number(row.difference, sign="+")]
    return [row.study, row.model, row.metric, *scores, interval, _number(row.corrected_p_value), verdict]


def _number(value: float | None, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}.4f}"
