"""Which figures a study has, and what each draws."""

from collections.abc import Iterator
from typing import Any

from reliefbench.report.charts import Axis, Bar, Chart, bars
from reliefbench.report.drawing import Figure
from reliefbench.report.scores import Scores


def headlines(study: Scores) -> Figure:
    rows = []
    for model in study.runs:
        test = study.section(model)
        ends = [test[key] for key in (f"{study.metric}_low", f"{study.metric}_high") if key in test]
        rows.append(Bar(model, test[study.metric], study.figure(test[study.metric]), ends))
    majority = study.value("majority", study.metric)
    title = f"{study.subject}: {study.metric} on the test part, with its 95% interval"
    notes = ["The dashed line is the majority baseline."] * (majority is not None)
    return bars(study.name, title, rows, majority, notes)


def score_curves(study: Scores) -> Iterator[Figure]:
    for key, what, x, y in [
        ("precision_recall", "precision against recall", "recall", "precision"),
        ("calibration", "calibration", "probability", "observed"),
    ]:
        series: dict[str, list[tuple[float, ...]]] = {
            model: [(row[x], row[y]) for row in run[key]] for model, run in study.runs.items()
        }
        if any(series.values()):
            chart = Chart(Axis(x), Axis(y), series, diagonal=key == "calibration")
            yield chart.figure(study.file_name(key.replace("_", "-")), f"{study.subject}: {what}")


def learning_curves(study: Scores, curves: dict[str, list[dict[str, Any]]]) -> Iterator[Figure]:
    series: dict[str, dict[str, list[tuple[float, ...]]]] = {}
    for name, curve in study.params.curves.items():
        for point in curves[name] if curve.study == study.name else []:
            line = series.setdefault(point["metric"], {}).setdefault(f"{curve.model}, {point['part']}", [])
            line.append((point["size"], point["score"]))
    for metric, lines in series.items():
        sizes = Axis.spanning(
            "training examples", [0, *(point[0] for line in lines.values() for point in line)]
        )
        chart = Chart(sizes, Axis(metric), lines, paired=True)
        yield chart.figure(
            study.file_name(f"curves-{metric}"), f"{study.subject}: learning curves of {metric}"
        )


def replays(study: Scores, replayed: dict[str, dict[str, Any]]) -> Iterator[Figure]:
    for name, replay in replayed.items():
        series: dict[str, list[tuple[float, ...]]] = {}
        for point in replay["points"]:
            series.setdefault(point["method"], []).append(
                (point["labels"], point["score"], point["deviation"] or 0)
            )
        points = [point for line in series.values() for point in line]
        chart = Chart(
            Axis.spanning("new labels for each event", [0, *(labels for labels, _, _ in points)]),
            Axis.spanning(replay["metric"], [score + way * sd for _, score, sd in points for way in (-1, 1)]),
            series,
        )
        title = (
            f"{study.subject}: score of {replay['model']} on the {replay['part']} events, as labels are added"
        )
        notes = ["A point is the mean over seeds, and its bar one deviation either way.", *replay["notes"]]
        yield chart.figure(f"{name}.replay", title, notes)
