"""Tables for a paper, of the studies and metrics that its author chose."""

from collections.abc import Sequence
from typing import NamedTuple

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.evaluation.stored_scores import is_score
from reliefbench.report.formats import Cell, Table
from reliefbench.report.scores import Scores

_LONG_HEADER = "study model target metric value low high sd best not_significantly_worse notes"
_YES_NO = {True: "yes", False: "no", None: ""}


class Column(NamedTuple):
    """A metric of the whole study, or of one multiclass target."""

    metric: str
    target: str = ""


def select_studies(studies: list[Scores], names: Sequence[str], metrics: Sequence[str]) -> list[Scores]:
    """The studies with these names or, with no names, all that have one of the metrics."""
    built = {study.name: study for study in studies if study.runs}
    if not built:
        raise ReliefbenchError("There are no metric files yet. Run `dvc repro`.")
    for name in names:
        if name not in built and any(study.name == name for study in studies):
            raise ReliefbenchError(f"The study {name} has no metric files yet. Run `dvc repro`.")
        if name not in built:
            raise ReliefbenchError(f"There is no study {quoted(name)}. {nearest(name, built)}")
    selected = [built[name] for name in dict.fromkeys(names or built)]
    available = _metrics_of(selected)
    for metric in metrics:
        if metric not in available:
            advice = nearest(metric, available)
            raise ReliefbenchError(f"None of these studies has the metric {quoted(metric)}. {advice}")
    for name in names:
        if not _columns(built[name], metrics):
            its_metrics = ", ".join(_metrics_of([built[name]]))
            raise ReliefbenchError(f"{name} has none of these metrics. It has {its_metrics}.")
    return [study for study in selected if _columns(study, metrics)]


def paper_table(study: Scores, metrics: Sequence[str]) -> Table:
    """A row for each model, and a column for each metric. With no metrics it has the main one."""
    columns = _columns(study, metrics)
    has_main = Column(study.metric) in columns
    cells: dict[str, Sequence[str]] = {}
    for column in columns:
        if column == Column(study.metric):
            cells[study.metric_cell(column.metric)] = [study.ranked_score(model) for model in study.runs]
            cells["95% interval"] = [study.interval(study.section(model)) for model in study.runs]
        else:
            cells[_heading(study, column)] = _cells(study, column, with_remarks=not has_main)
    if Column("unanswered_rate") not in columns:
        cells["unanswered"] = [study.unanswered(study.section(model)) for model in study.runs]
    notes = study.cautions_on(column.metric for column in columns)
    if has_main:
        notes += study.resampling_notes
    if len(study.runs) > 1:
        notes.append(_about_the_best(study, columns))
    return study.table_of_models(cells, notes)


def _about_the_best(study: Scores, columns: list[Column]) -> str:
    has_tests = any(run.get("against_best") for run in study.runs.values())
    if not has_tests or Column(study.metric) not in columns:
        return "The best is in bold. No difference is tested."
    if len(columns) > 1:
        return f"The best is in bold. Only {study.metric_name(study.metric)} is tested."
    return "The best is in bold."


def _heading(study: Scores, column: Column) -> Cell:
    if column.target and len(study.multiclass_targets) > 1:
        display = f"{study.label_name(column.target)}: {study.metric_name(column.metric)}"
        return Cell(f"{column.target} {column.metric}", display=display)
    return study.metric_cell(column.metric)


def _cells(study: Scores, column: Column, *, with_remarks: bool) -> list[Cell]:
    """A score that prints as the best one does is bold too."""
    texts = {
        model: study.over_seeds(study.test_scores(model, column.target), column.metric)
        for model in study.runs
    }
    best = {text for model, text in texts.items() if study.leads(model, column.metric, column.target)}
    return [
        Cell(text, study.remarks(model) if with_remarks else [], best=text in best)
        for model, text in texts.items()
    ]


def long_table(studies: Sequence[Scores], metrics: Sequence[str]) -> Table:
    """A row for each score, to four decimals and never in percent, for a program to read."""
    rows = [
        _long_row(study, model, column)
        for study in studies
        for model in study.runs
        for column in _columns(study, metrics)
    ]
    return Table("results", "Results", _LONG_HEADER.split(), rows, keys=4)


def _long_row(study: Scores, model: str, column: Column) -> list[str]:
    scores = study.test_scores(model, column.target)
    values = [scores.get(column.metric + suffix) for suffix in ("", "_low", "_high", "_sd")]
    numbers = ["" if value is None else f"{value:.4f}" for value in values]
    is_best = study.leads(model, column.metric, column.target)
    as_good = None
    if column == Column(study.metric):
        as_good = is_best or study.as_good_as_the_best(model)
    notes = ["Synthetic data."] if study.synthetic else []
    marks = study.model_cell(model, study.remarks(model)).marks
    notes += [mark.meaning for mark in marks] + study.cautions_on([column.metric])
    keys = [study.name, model, column.target, column.metric]
    return [*keys, *numbers, _YES_NO[is_best], _YES_NO[as_good], " ".join(notes)]


def _columns(study: Scores, metrics: Sequence[str]) -> list[Column]:
    """Where a study has each metric. The main metric is the mean over the targets, and stands for them."""
    available = _all_columns(study)
    columns = []
    for metric in dict.fromkeys(metrics or [study.metric]):
        if Column(metric) in available:
            columns.append(Column(metric))
        else:
            columns += [column for column in available if column.metric == metric]
    return columns


def _all_columns(study: Scores) -> list[Column]:
    columns = []
    for model in study.runs:
        for key, value in study.section(model).items():
            if isinstance(value, dict):
                columns += [Column(metric, target=key) for metric in value]
            else:
                columns.append(Column(key))
    return [column for column in dict.fromkeys(columns) if is_score(column.metric)]


def _metrics_of(studies: Sequence[Scores]) -> list[str]:
    return sorted({column.metric for study in studies for column in _all_columns(study)})
