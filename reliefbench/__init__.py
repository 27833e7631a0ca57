"""Reproducible baselines for disaster-response classification.

>>> model = reliefbench.load_model("models/mdrm-official/tuned.zip")
>>> model.predict(["We need water and tents"])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reliefbench.errors import ReliefbenchError
    from reliefbench.models.classifier import Classifier, TrainingData
    from reliefbench.models.codebooks.entries import Code
    from reliefbench.models.model import Model
    from reliefbench.models.model_file import load_model, save_model
    from reliefbench.tasks import UNLABELLED, Task
    from reliefbench.triage.adaptation import adapt
    from reliefbench.triage.codebooks import read_codebook, write_codebook
    from reliefbench.triage.description import describe
    from reliefbench.triage.first_model import start
    from reliefbench.triage.predictions import predict, predict_file
    from reliefbench.triage.suggestions import suggest

__version__ = "0.3.0"
__all__ = [
    "UNLABELLED",
    "Classifier",
    "Code",
    "Model",
    "ReliefbenchError",
    "Task",
    "TrainingData",
    "adapt",
    "describe",
    "load_model",
    "predict",
    "predict_file",
    "read_codebook",
    "save_model",
    "start",
    "suggest",
    "write_codebook",
]

# Imported on first use: every stage imports this package, and most need none of these.
_HOMES = {
    "UNLABELLED": "tasks",
    "Classifier": "models.classifier",
    "Code": "models.codebooks.entries",
    "Model": "models.model",
    "ReliefbenchError": "errors",
    "Task": "tasks",
    "TrainingData": "models.classifier",
    "adapt": "triage.adaptation",
    "describe": "triage.description",
    "load_model": "models.model_file",
    "predict": "triage.predictions",
    "predict_file": "triage.predictions",
    "read_codebook": "triage.codebooks",
    "save_model": "models.model_file",
    "start": "triage.first_model",
    "suggest": "triage.suggestions",
    "write_codebook": "triage.codebooks",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'reliefbench' has no attribute {name!r}")
    return getattr(import_module(f"reliefbench.{_HOMES[name]}"), name)
