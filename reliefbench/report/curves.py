"""The tables and plots of a study's learning curves."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from reliefbench.report.charts import Axis, LineChart, Plot, Series
from reliefbench.report.formats import Table
from reliefbench.report.plots import model_styles
from reliefbench.report.scores import Scores

Points = list[dict[str, Any]]


@dataclass(frozen=True)
class Curves:
    """The curves that share a table and a plot. `lines` has the points of each curve's model and `part`."""

    study: Scores
    kind: str
    metric: str
    lines: list[tuple[str, str, Points]]

    @property
    def table(self) -> Table:
        rows = []
        for model, part, points in self.lines:
            if part == "held-out":
                cells = {
                    point[self._x]: self.study.with_deviation(point["score"], point["sd"]) for point in points
                }
                rows.append([self.study.model_cell(model), *(cells.get(x, "") for x in self._amounts)])
        header = ["model", *(f"{amount:,}" for amount in self._amounts)]
        name = f"{self.kind}-{self.metric}"
        return self.study.table(name, self._caption, header, rows, self._notes)

    @property
    def plot(self) -> Plot:
        """A dashed line is the training score. A few shots are learnt by heart, so they have none."""
        styles = model_styles(self.study.params)
        series = []
        for model, part, points in self.lines:
            name = self.study.model_names[model]
            line = [(point[self._x], point["score"]) for point in points]
            deviations = tuple(point["sd"] or 0 for point in points)
            if self._x == "size":
                series.append(Series(f"{name}, {part}", styles[model], line, deviations, part != "held-out"))
            elif part == "held-out":
                series.append(Series(name, styles[model], line, deviations))
        x = Axis(self._x_title.capitalize(), log_ticks=self._amounts if self._x == "shots" else ())
        chart = LineChart(x, Axis(self.study.metric_name(self.metric), (0, 1)), series)
        name = self.study.file_name(f"{self.kind}-{self.metric}")
        return Plot(name, self.study.subject, self._caption, chart, tuple(self._notes))

    @property
    def _points(self) -> Points:
        return [point for _, _, points in self.lines for point in points]

    @property
    def _x(self) -> str:
        return "shots" if self._points[0]["shots"] else "size"

    @property
    def _x_title(self) -> str:
        return "examples for each class" if self._x == "shots" else "training examples"

    @property
    def _amounts(self) -> tuple[int, ...]:
        return tuple(sorted({point[self._x] for point in self._points}))

    @property
    def _caption(self) -> str:
        held_out = self._points[0]["held_out"]
        where = held_out if held_out.startswith("fold-") else f"the {held_out} set"
        metric = self.study.metric_name(self.metric)
        return f"Learning curves: {metric} on {where}, by the number of {self._x_title}"

    @property
    def _notes(self) -> list[str]:
        notes = []
        counts = sorted({len(point["by_seed"]) for point in self._points})
        if counts != [1]:
            draws = " or ".join(map(str, counts))
            notes.append(f"A score is the mean over {draws} draws, with their standard deviation.")
        short = [point["fewest"] for point in self._points if point["fewest"] < (point["shots"] or 0)]
        if short:
            notes.append(f"The rarest class has only {short[0]:,} training examples to draw from.")
        return notes


def curves_of(study: Scores, curves: dict[str, Points]) -> list[Curves]:
    """A study's curves, grouped by what they draw, the set that they score and their metric."""
    groups = defaultdict(lambda: defaultdict(list))
    for name, curve in study.params.curves.items():
        if curve.study == study.name:
            kind = "shots" if curve.shots else "curves"
            if curve.part == "test":
                kind += "-test"
            for point in curves[name]:
                groups[kind, point["metric"]][name, point["part"]].append(point)
    entries = study.params.curves
    return [
        Curves(study, *group, [(entries[name].model, part, points) for (name, part), points in lines.items()])
        for group, lines in groups.items()
    ]
