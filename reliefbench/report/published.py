"""Published figures beside ours, with a verdict by one rule."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reliefbench.config.params import parse_yaml
from reliefbench.report.formats import Table

TOLERANCE = 0.02
PUBLISHED = parse_yaml(Path(__file__).with_name("published.yaml").read_bytes())
# Metric files by study and model.
Metrics = Mapping[tuple[str, str], dict[str, Any]]


def verdict(figure: dict[str, Any], ours: float | None) -> str:
    if ours is None:
        return f"not run: {figure['command']}"
    if PUBLISHED["caveats"][figure["caveat"]].get("incomparable"):
        return "not comparable"
    return "reproduced" if round(abs(ours - figure["value"]), 4) <= TOLERANCE else "not reproduced"


def published_table(metrics: Metrics, *, only_run: bool = False) -> Table:
    """The published figures of the studies that have metrics."""
    rows, studies = [], {study for study, _ in metrics}
    caveats: dict[str, int] = {}
    for figure in PUBLISHED["figures"]:
        content, metric, value = (
            metrics.get((figure["study"], figure["model"]), {}),
            figure["metric"],
            figure["value"],
        )
        test, ours = content.get("test", {}), content.get("test", {}).get(metric)
        if (only_run and ours is None) or figure["study"] not in studies:
            continue
        beside = [
            test.get(metric.replace("precision", name)) if "precision" in metric else None
            for name in ("recall", "f1")
        ]
        shown = [ours, content.get("cv", {}).get(metric), *beside]
        ours_text, *others = ("" if one is None else f"{one:.3f}" for one in shown)
        gap = "" if ours is None or value is None else f"{ours - value:+.3f}"
        note = caveats.setdefault(figure["caveat"], len(caveats) + 1)
        published = "" if value is None else f"{value:.2f}"
        rows.append(
            [
                figure["study"],
                figure["model"],
                metric,
                published,
                ours_text,
                gap,
                *others,
                f"{verdict(figure, ours)} ({note})",
            ]
        )
    header = ["study", "model", "metric", "published", "ours", "difference", "cv", "recall", "F1", "verdict"]
    rule = f"Reproduced means that our figure on the test part is within {TOLERANCE} of the published one."
    notes = [f"({number}) {PUBLISHED['caveats'][name]['text']}" for name, number in caveats.items()]
    return Table("published", "Published against reproduced", header, rows, [rule, *notes])
