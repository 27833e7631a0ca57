"""Metrics and their intervals, on plain arrays of label codes.

`counts` scores predicted labels, `areas` scores rankings, and `intervals` resamples. The last is not
imported here, so that a change to it makes no trained model stale.
"""

from reliefbench.metrics.areas import ranking, ranking_metrics
from reliefbench.metrics.counts import (
    LABEL_METRICS,
    averaged,
    label_metrics,
    main_scores,
    outcomes,
    per_column,
    ratio,
    score,
)

__all__ = [
    "LABEL_METRICS",
    "averaged",
    "label_metrics",
    "main_scores",
    "outcomes",
    "per_column",
    "ranking",
    "ranking_metrics",
    "ratio",
    "score",
]
