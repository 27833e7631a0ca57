"""The pandera contract of every table that a stage reads or writes."""

from schemas.features import features_schema
from schemas.prepared import prepared_schema
from schemas.results import duplicates_schema, predictions_schema, scores_schema
from schemas.studies import examples_schema, slices_schema, splits_schema

__all__ = [
    "duplicates_schema",
    "examples_schema",
    "features_schema",
    "predictions_schema",
    "prepared_schema",
    "scores_schema",
    "slices_schema",
    "splits_schema",
]
