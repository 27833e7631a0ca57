"""From a dataset to a study's examples and their parts."""

from reliefbench.studies.experiment import KEYS, MAIN, PARTS, Experiment

__all__ = ["KEYS", "MAIN", "PARTS", "Experiment"]
