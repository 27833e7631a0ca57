"""Comparisons as a table, and as JSON."""

from dataclasses import asdict
from typing import Any

from reliefbench.evaluation.comparison import Comparison
from reliefbench.evaluation.paired_tests import LEVEL, NARROW_VERDICTS
from reliefbench.report.formats import Table


def as_json(rows: list[Comparison], first: str, second: str) -> dict[str, Any]:
    return {"first": first, "second": second, "comparisons": [asdict(row) for row in rows]}


def as_table(rows: list[Comparison], first: str, second: str) -> Table:
    def shown(value: float | None, form: str = ".4f") -> str:
        return "" if value is None else format(value, form)

    reasons: dict[str, int] = {}
    lines = [
        [
            *(
                row.study,
                row.model,
                row.metric,
                shown(row.first),
                shown(row.second),
                shown(row.difference, "+.4f"),
            ),
            "" if row.low is None else f"{row.low:+.4f} to {row.high:+.4f}",
            shown(row.corrected_p_value),
            row.verdict + (f" ({reasons.setdefault(row.reason, len(reasons) + 1)})" if row.reason else ""),
        ]
        for row in rows
        if row.verdict != "unchanged"
    ]
    tested = sum(row.p_value is not None for row in rows)
    notes = [f"({number}) Metric files only: {reason}." for reason, number in reasons.items()]
    notes += list(dict.fromkeys(f"{row.study}: {row.resampling}" for row in rows if row.resampling))
    notes += [NARROW_VERDICTS] * any(row.narrow for row in rows)
    notes += [
        f"p has Holm's correction for {tested} comparison(s), and the verdict's level is {LEVEL}."
    ] * bool(tested)
    notes += [f"{len(rows) - len(lines)} run(s) have the same test predictions on both sides."] * (
        len(rows) > len(lines)
    )
    header = ["study", "model", "metric", first, second, "difference", "95% interval", "p", "verdict"]
    return Table("comparison", f"{second} against {first}", header, lines, notes)
