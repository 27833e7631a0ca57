"""Saving a run's model."""

from reliefbench.config.params import Params
from reliefbench.config.runs import Run
from reliefbench.models.classifier import Classifier
from reliefbench.models.saving import save_model
from reliefbench.runs.result import Result
from reliefbench.store import paths
from reliefbench.studies import Experiment


def save_run(params: Params, run: Run, model: Classifier, experiment: Experiment, result: Result) -> None:
    save_model(model, paths.model(run.study, run.model))
