import csv
import io

import pytest

from reliefbench import ReliefbenchError
from reliefbench.report.drawing import draw
from reliefbench.report.matrices import heat_maps
from reliefbench.report.scores import Scores
from reliefbench.report.terminal import matrix_text, results_text, slices_text
from tests.report.summaries import SCRIPT, params_of

GRID = {"flood": {"flood": 0.9, "quake": 0.4}, "quake": {"flood": 0.3}}
SLICES = {
    "100 or more": {"examples": 2, "positives": 0},
    "20 to 99": {"examples": 9, "positives": 4, "micro_f1": 0.5, "micro_f1_low": 0.2, "micro_f1_high": 0.8},
}


def from_metric_file(**sections):
    metrics = {"test": {"micro_f1": 0.35}} | sections
    return Scores(params_of({"needs": ["lr"]}), "needs", {"runs": {"lr": {"metrics": metrics}}})


@pytest.mark.parametrize("form", ["plain", "markdown", "latex", "csv"])
def test_the_grid_has_a_row_for_each_training_group_in_every_format(form):
    lines = matrix_text([from_metric_file(matrix={"micro_f1": GRID})], [], form).splitlines()
    (flood,) = (line for line in lines if "0.900" in line)
    (quake,) = (line for line in lines if "0.300" in line)
    assert flood.index("flood") < flood.index("0.900") < flood.index("0.400")
    assert quake.index("quake") < quake.index("0.300")


@pytest.mark.slow
def test_the_heat_map_shows_each_cell_and_leaves_a_gap_for_none():
    (plot,) = heat_maps(from_metric_file(matrix={"micro_f1": GRID}))
    assert plot.chart.texts == [["0.900", "0.400"], ["0.300", ""]]
    files = draw(plot.chart)
    assert all(text in files["svg"] for text in (b">0.400<", b">Trained on<", b">quake<"))
    assert files == draw(plot.chart)


def test_slices_come_in_their_order_with_sizes_and_intervals():
    study = from_metric_file(slices={"length": SLICES, SCRIPT: SLICES})
    rows = list(csv.DictReader(io.StringIO(slices_text([study], ["needs"], "csv"))))[2:]
    assert [(row["slice"], row["examples"], row["value"], row["low"]) for row in rows] == [
        ("20 to 99", "9", "0.5000", "0.2000"),
        ("100 or more", "2", "", ""),
    ]
    assert "<script>" not in slices_text([study], [], "markdown")


@pytest.mark.parametrize("text_of", [matrix_text, slices_text])
def test_a_study_without_them_says_how_to_get_them(text_of):
    with pytest.raises(ReliefbenchError, match=r"each-group|slices: \[length\]"):
        text_of([from_metric_file()], ["needs"], "latex")


@pytest.mark.parametrize("form", ["plain", "markdown", "latex", "csv"])
def test_the_unanswered_rate_is_beside_the_score_with_only_the_metric_file(form):
    study = from_metric_file(test={"micro_f1": 0.35, "unanswered_rate": 0.031})
    (line,) = (line for line in results_text([study], ["needs"], [], form).splitlines() if "0.350" in line)
    assert "3.1%" in line.replace("\\", "")
