"""The plots of a study."""

from collections.abc import Iterator

from reliefbench.config.params import Params
from reliefbench.report.charts import (
    BASELINE_STYLE,
    Axis,
    Bar,
    BarChart,
    LineChart,
    Plot,
    Series,
    Style,
    nth_style,
)
from reliefbench.report.scores import BASELINE, Scores

_ZERO_TO_ONE = (0, 1)


def model_styles(params: Params) -> dict[str, Style]:
    """Each model's style in every plot of the workspace, by the order of the models' first runs."""
    models = dict.fromkeys(run.model for _, _, run in params.all_runs() if run.model != BASELINE)
    return {BASELINE: BASELINE_STYLE} | {model: nth_style(number) for number, model in enumerate(models)}


def main_scores(study: Scores) -> Plot:
    """A bar for each model's main metric, with its interval."""
    styles = model_styles(study.params)
    scale = 100 if study.percent else 1
    bars = []
    for model in study.runs:
        test = study.section(model)
        score = test[study.metric]
        interval = None
        if f"{study.metric}_low" in test:
            interval = (scale * test[f"{study.metric}_low"], scale * test[f"{study.metric}_high"])
        bars.append(Bar(study.model_names[model], styles[model], scale * score, study.text(score), interval))
    baseline_score = study.value(BASELINE, study.metric)
    baseline = None if baseline_score is None else (study.model_names[BASELINE], scale * baseline_score)
    caption = f"{study.metric_name(study.metric)} on the test set"
    x_title = f"{caption} (%)" if study.percent else caption
    chart = BarChart(Axis(x_title, (0, scale)), "Model", bars, baseline)
    return Plot(study.name, study.subject, caption, chart)


def score_curves(study: Scores) -> Iterator[Plot]:
    """Precision against recall, and calibration, for the models that give scores."""
    notes = tuple(study.first_seed_notes(study.runs))
    series = _series_of_models(study, "precision_recall", "recall", "precision")
    if series:
        chart = LineChart(Axis("Recall", _ZERO_TO_ONE), Axis("Precision", _ZERO_TO_ONE), series)
        yield Plot(
            study.file_name("precision-recall"), study.subject, "Precision against recall", chart, notes
        )
    series = _series_of_models(study, "calibration", "probability", "observed")
    if series:
        answer = "the likeliest class" if study.settings.task == "multiclass" else "yes"
        x = Axis(f"Predicted probability of {answer}", _ZERO_TO_ONE)
        y = Axis("Observed frequency", _ZERO_TO_ONE)
        chart = LineChart(x, y, series, diagonal="Perfect calibration")
        yield Plot(study.file_name("calibration"), study.subject, "Calibration", chart, notes)


def _series_of_models(study: Scores, curve: str, x: str, y: str) -> list[Series]:
    # In the summary's order and not by score, so that a plot is the same while its curves are.
    styles = model_styles(study.params)
    return [
        Series(study.model_names[model], styles[model], [(row[x], row[y]) for row in run[curve]])
        for model, run in study.summary["runs"].items()
        if run[curve]
    ]
