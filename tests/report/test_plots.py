"""The drawing of plots, and their cache."""

import re
from xml.etree import ElementTree

import matplotlib
import pytest

from reliefbench.report import drawing
from reliefbench.report.charts import Axis, Bar, BarChart, LineChart, Series, nth_style
from reliefbench.report.plot_cache import PlotCache
from reliefbench.report.plots import main_scores, score_curves
from reliefbench.report.scores import Scores
from tests.report.summaries import SCRIPT, report_of, run_summary

LABELS = ["$5 to $10", r"$\frac{$", "_hidden", SCRIPT, "مياه", "飲用水", "पानी"]


def bars(value, labels=("water",)):
    return BarChart(Axis("Messages"), "Need", [Bar(label, nth_style(0), value, "1") for label in labels])


def lines(labels):
    series = [Series(label, nth_style(i), [(0, i), (1, 1)]) for i, label in enumerate(labels)]
    return LineChart(Axis("Recall"), Axis("Precision"), series)


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("chart", [bars(1, [*LABELS, "a\x0bb"]), lines([*LABELS, "a\x0bb"])])
def test_labels_stay_text_in_any_script(chart):
    files = drawing.draw(chart)
    assert texts(files["svg"]) > {*LABELS, "a b"}
    assert files["pdf"].startswith(b"%PDF")
    assert b"/Type3" not in files["pdf"]


def test_a_chart_gives_the_same_bytes_whatever_the_date_and_the_users_settings(monkeypatch):
    first = drawing.draw(lines(["a"]))
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"lines.linewidth": 9, "text.usetex": True}):
        assert drawing.draw(lines(["a"])) == first


def test_plots_have_axis_titles_and_a_legend_and_a_model_keeps_its_colour():
    first = {"svc": run_summary(0.7), "lr": run_summary(0.5)}
    second = {"my-forest": run_summary(0.8), "lr": run_summary(0.6)}
    colours = {}
    report = report_of({"a": first, "b": second})
    for name, summary in report.summaries.items():
        study = Scores(report.params, name, summary)
        plots = [main_scores(study), *score_curves(study)]
        for mark in [*plots[0].chart.bars, *plots[1].chart.series]:
            colours.setdefault(mark.label, set()).add(mark.style.colour)
    assert [len(used) for used in colours.values()] == [1, 1, 1]
    assert len(set.union(*colours.values())) == 3

    ranking, curves = (drawing.draw(plot.chart, ["svg"])["svg"] for plot in plots)
    assert texts(ranking) > {"Micro F1 on the test set", "Model", "95% interval", "My forest"}
    assert texts(curves) > {"Recall", "Precision", "My forest", "Logistic regression"}
    (colour,) = colours["Logistic regression"]
    assert re.search(f"fill: {colour}".encode(), ranking) and re.search(f"stroke: {colour}".encode(), curves)


def test_only_the_charts_that_changed_are_drawn(tmp_path, monkeypatch):
    drawn = []
    draw = drawing.draw
    monkeypatch.setattr(drawing, "draw", lambda chart, formats: drawn.append(chart) or draw(chart, formats))

    def chart_files(*charts):
        cache = PlotCache(tmp_path)
        files = list(map(cache.drawn, charts))
        cache.drop_unused()
        return files

    before = chart_files(bars(1), bars(2))
    after = chart_files(bars(1), bars(3))
    assert drawn == [bars(1), bars(2), bars(3)]
    assert after[0] == before[0] and after[1] != before[1]
    assert len(list(tmp_path.iterdir())) == 4
