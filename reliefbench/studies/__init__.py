"""From a dataset to a study's examples and their parts."""

from reliefbench.studies.experiment import KEYS, MAIN, PARTS, Experiment
from reliefbench.studies.result import Result

__all__ = ["KEYS", "MAIN", "PARTS", "Experiment", "Result"]
