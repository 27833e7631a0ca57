"""The tables and plots of a study's replays: how its models gain as new messages are labelled."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from reliefbench.report.charts import Axis, LineChart, Series, nth_style
from reliefbench.report.curves import Gains, Points, gains
from reliefbench.report.scores import Scores

_SPREAD = "A score is the mean over seeds, with their standard deviation."


def replays_of(study: Scores, summaries: dict[str, dict[str, Any]]) -> Iterator[Gains]:
    """A study's replays by its main metric and, for yes/no labels, by how well they rank."""
    for name, summary in summaries.items():
        if summary["study"] == study.name:
            yield _replay(study, f"{name}.replay", summary, summary["metric"], summary["points"])
            if summary["ranking"]:
                yield _replay(study, f"{name}.ranking", summary, "mean_average_precision", summary["ranking"])


def _replay(study: Scores, name: str, summary: dict[str, Any], metric: str, points: Points) -> Gains:
    """A line for each method of adapting a model. `name` is the stem of its files."""
    points_by_method = defaultdict(list)
    for point in points:
        points_by_method[point["method"]].append(point)
    series = []
    for number, (method, own) in enumerate(points_by_method.items()):
        means = [(point["labels"], point["score"]) for point in own]
        deviations = tuple(point["deviation"] or 0 for point in own)
        series.append(Series(method, nth_style(number), means, deviations))

    has_events = len(summary["events"]) > 1
    held_out = f"{summary['part']} events" if has_events else f"{summary['part']} set"
    x_title = "new labels for each event" if has_events else "new labels"
    y_title = study.metric_name(metric)
    model = study.model_names[summary["model"]]
    caption = f"{y_title} of {model} on the {held_out}, by the number of {x_title}"
    chart = LineChart(Axis(x_title.capitalize()), Axis(y_title), series)
    return gains(study, name, caption, chart, "method", [_SPREAD, *summary["notes"]])
