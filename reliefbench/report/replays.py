"""The tables and plots of a study's replays: how its models gain as new messages are labelled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from reliefbench.report.charts import Axis, LineChart, Plot, Series, nth_style
from reliefbench.report.formats import Table
from reliefbench.report.scores import Scores


@dataclass(frozen=True)
class ReplayScores:
    """One metric of one replay. `name` is the stem of its files, and `summary` is what its stage wrote."""

    study: Scores
    name: str
    summary: dict[str, Any]
    metric: str
    points: list[dict[str, Any]]

    @property
    def table(self) -> Table:
        """The score of each method of adapting a model, by the number of new labels."""
        cells: dict[str, dict[int, str]] = defaultdict(dict)
        for point in self.points:
            score = self.study.with_deviation(point["score"], point["deviation"])
            cells[point["method"]][point["labels"]] = score
        counts = sorted({point["labels"] for point in self.points})
        rows = [[method, *(scores.get(count, "") for count in counts)] for method, scores in cells.items()]
        caption = f"{self._subject}, by the number of {self._new_labels}"
        table = self.study.table(None, caption, ["method", *map(str, counts)], rows, self.summary["notes"])
        return replace(table, name=self.name)

    @property
    def plot(self) -> Plot:
        """The same as a line for each method."""
        points_by_method = defaultdict(list)
        for point in self.points:
            points_by_method[point["method"]].append(point)
        series = []
        for number, (method, points) in enumerate(points_by_method.items()):
            line = [(point["labels"], point["score"]) for point in points]
            deviations = tuple(point["deviation"] or 0 for point in points)
            series.append(Series(method, nth_style(number), line, deviations))
        chart = LineChart(
            Axis(self._new_labels.capitalize()), Axis(self.study.metric_name(self.metric)), series
        )
        notes = (
            "A point is the mean over seeds. Its bar is one standard deviation either way.",
            *self.summary["notes"],
        )
        return Plot(self.name, self.study.subject, f"{self._subject}, as labels are added", chart, notes)

    @property
    def _has_events(self) -> bool:
        return len(self.summary["events"]) > 1

    @property
    def _subject(self) -> str:
        model = self.study.model_names[self.summary["model"]]
        held_out = "events" if self._has_events else "set"
        return f"{self.study.metric_name(self.metric)} of {model} on the {self.summary['part']} {held_out}"

    @property
    def _new_labels(self) -> str:
        return "new labels for each event" if self._has_events else "new labels"


def replays_of(study: Scores, summaries: dict[str, dict[str, Any]]) -> Iterator[ReplayScores]:
    """A study's replays by its main metric and, for yes/no labels, by how well they rank."""
    for name, summary in summaries.items():
        if summary["study"] == study.name:
            yield ReplayScores(study, f"{name}.replay", summary, summary["metric"], summary["points"])
            if summary["ranking"]:
                yield ReplayScores(
                    study, f"{name}.ranking", summary, "mean_average_precision", summary["ranking"]
                )
