"""All that the plots and the report say about one run."""

from typing import Any

import pandas as pd

from reliefbench.evaluation.details import Details
from reliefbench.evaluation.figures import metric_file
from reliefbench.runs.result import Result
from reliefbench.store.paths import PLOTS
from reliefbench.studies import Experiment


def summarise(experiment: Experiment, result: Result, twins: pd.DataFrame) -> dict[str, Any]:
    details = Details(experiment, result)
    return {
        "metrics": metric_file(experiment, result),
        "notes": result.notes,
        "without_twins": details.without_twins(twins),
        **{name: getattr(details, name)() for name in (*PLOTS, "calibration", "mistakes")},
    }


def plot_rows(summaries: dict[str, dict[str, Any]], plot: str) -> list[dict[str, Any]]:
    return [{"model": model} | row for model, summary in summaries.items() for row in summary[plot]]
