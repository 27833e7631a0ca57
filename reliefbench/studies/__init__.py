"""From a dataset to a study's examples, their training, validation and test sets, and an audit of those."""

from reliefbench.studies.experiment import KEYS, MAIN, PARTS, Experiment

__all__ = ["KEYS", "MAIN", "PARTS", "Experiment"]
