"""The tables and plots of scores by the number of labels: learning curves, and the form that replays take."""

from collections import defaultdict
from typing import Any, NamedTuple

from reliefbench.report.charts import Axis, LineChart, Plot, Series
from reliefbench.report.formats import Table
from reliefbench.report.plots import model_styles
from reliefbench.report.scores import Scores

Points = list[dict[str, Any]]


class Gains(NamedTuple):
    table: Table
    plot: Plot


def gains(study: Scores, name: str, caption: str, chart: LineChart, heading: str, notes: list[str]) -> Gains:
    """A chart's plot, and the table of its solid lines. `heading` says what a line is."""
    amounts = sorted({x for series in chart.series for x, _ in series.points})
    rows = []
    for series in chart.series:
        if not series.dashed:
            points = zip(series.points, series.deviations, strict=True)
            cells = {x: study.with_deviation(score, deviation or None) for (x, score), deviation in points}
            rows.append([series.label, *(cells.get(x, "") for x in amounts)])
    table_caption = f"{caption}, in percent" if study.percent else caption
    table = Table(name, table_caption, [heading, *map(str, amounts)], rows, notes, subject=study.subject)
    return Gains(table, Plot(name, study.subject, caption, chart, tuple(notes)))


def curves_of(study: Scores, curves: dict[str, Points]) -> list[Gains]:
    """A study's curves, grouped by what they draw, the set that they score and their metric."""
    groups: dict[str, dict[tuple[str, str], Points]] = defaultdict(lambda: defaultdict(list))
    for name, curve in study.params.curves.items():
        if curve.study == study.name:
            kind = "shots" if curve.shots else "curves"
            if curve.part == "test":
                kind += "-test"
            for point in curves[name]:
                if point["part"] == "held-out" or not curve.shots:  # a few shots are learnt by heart
                    groups[f"{kind}-{point['metric']}"][name, point["part"]].append(point)
    return [_learning_curves(study, kind, lines) for kind, lines in groups.items()]


def _learning_curves(study: Scores, kind: str, lines: dict[tuple[str, str], Points]) -> Gains:
    """`lines` has the points of each curve and `part`. A dashed line is the training score."""
    points = [point for line in lines.values() for point in line]
    shots = tuple(sorted({point["shots"] for point in points if point["shots"]}))
    styles = model_styles(study.params)
    series = []
    for (name, part), line in lines.items():
        model = study.params.curves[name].model
        label = study.model_names[model] if shots else f"{study.model_names[model]}, {part}"
        means = [(point["shots"] or point["size"], point["score"]) for point in line]
        deviations = tuple(point["sd"] or 0 for point in line)
        series.append(Series(label, styles[model], means, deviations, dashed=part != "held-out"))

    x_title = "examples for each class" if shots else "training examples"
    metric = study.metric_name(points[0]["metric"])
    held_out = points[0]["held_out"]
    where = held_out if held_out.startswith("fold-") else f"the {held_out} set"
    caption = f"Learning curves: {metric} on {where}, by the number of {x_title}"
    chart = LineChart(Axis(x_title.capitalize(), log_ticks=shots), Axis(metric, (0, 1)), series)
    return gains(study, study.file_name(kind), caption, chart, "model", _notes(points))


def _notes(points: Points) -> list[str]:
    notes = []
    counts = sorted({len(point["by_seed"]) for point in points})
    if counts != [1]:
        draws = " or ".join(map(str, counts))
        notes.append(f"A score is the mean over {draws} draws, with their standard deviation.")
    short = [point["fewest"] for point in points if point["fewest"] < (point["shots"] or 0)]
    if short:
        notes.append(f"The rarest class has only {short[0]:,} training examples to draw from.")
    return notes
