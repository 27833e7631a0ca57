"""The tables and heat maps of a transfer matrix. They need no more than the metric files."""

from reliefbench.report.charts import Axis, HeatMap, Plot
from reliefbench.report.formats import Cell, Table
from reliefbench.report.scores import BASELINE, Scores

# A model's main metric, by the group that it was trained on and then by the one that it was tested on.
Grid = dict[str, dict[str, float]]

_DIAGONAL = (
    "Each row's model was trained on one group, and each column is the group that it was tested on. The "
    "diagonal is scored on a held-out share of the group, and the other cells on the whole group."
)
_NO_POSITIVE = "A cell with no positive has no score."


def grids(study: Scores) -> dict[str, Grid]:
    """Each model's grid. Under any protocol but `each-group` there is none."""
    sections = {model: study.section(model, "matrix") for model in study.runs}
    return {model: section[study.metric] for model, section in sections.items() if study.metric in section}


def matrix_tables(study: Scores) -> list[Table]:
    """A grid for each model."""
    tables = []
    for model, grid in grids(study).items():
        header = ["trained on", *map(study.label_cell, sorted(grid))]
        rows = [[name, *_texts(study, grid, name)] for name in sorted(grid)]
        notes = _notes(study, [grid]) + [mark.meaning for mark in study.essential_cell(model).marks]
        tables.append(study.table(f"matrix-{model}", _caption(study, model), header, rows, notes))
    return tables


def joint_matrix_table(study: Scores) -> Table:
    """The grids of all models, one under another."""
    by_model = grids(study)
    groups = sorted({name for grid in by_model.values() for name in grid})
    rows: list[list[str]] = [
        [study.essential_cell(model), name, *(study.text(grid[name].get(group)) for group in groups)]
        for model, grid in by_model.items()
        for name in sorted(grid)
    ]
    header = ["model", Cell("trained_on", display="Trained on"), *map(study.label_cell, groups)]
    caption = f"{study.metric_name(study.metric)}, by training and test group"
    return study.table("matrix", caption, header, rows, _notes(study, list(by_model.values())), keys=2)


def heat_maps(study: Scores) -> list[Plot]:
    """A heat map for each model but the baseline. All have the same scale, so that they can be compared."""
    scale = 100 if study.percent else 1
    plots = []
    for model, grid in grids(study).items():
        if model == BASELINE and len(study.runs) > 1:
            continue
        groups = sorted(grid)
        names = list(map(study.label_name, groups))
        chart = HeatMap(
            x_title="Tested on",
            y_title="Trained on",
            scale=Axis(study.metric_name(study.metric), (0, scale)),
            columns=names,
            rows=names,
            values=[[scale * grid[row].get(column, float("nan")) for column in groups] for row in groups],
            texts=[_texts(study, grid, row) for row in groups],
            diagonal="Held-out share of the training group",
        )
        plots.append(Plot(study.file_name(f"matrix-{model}"), study.subject, _caption(study, model), chart))
    return plots


def _texts(study: Scores, grid: Grid, trained_on: str) -> list[str]:
    return [study.text(grid[trained_on].get(tested_on)) for tested_on in sorted(grid)]


def _caption(study: Scores, model: str) -> str:
    return f"{study.metric_name(study.metric)} of {study.model_names[model]}, by training and test group"


def _notes(study: Scores, shown: list[Grid]) -> list[str]:
    has_gaps = any(len(row) < len(grid) for grid in shown for row in grid.values())
    notes = [_DIAGONAL, _NO_POSITIVE] if has_gaps else [_DIAGONAL]
    return [*notes, study.duplicates_warning] if study.duplicates_warning else notes
