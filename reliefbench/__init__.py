"""Reproducible baselines for disaster-response classification.

>>> model = reliefbench.load_model("models/mdrm-official/tuned.zip")
>>> model.predict(["We need water and tents"])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reliefbench.frame.errors import ReliefbenchError
    from reliefbench.frame.tasks import Task
    from reliefbench.learning.classifier import Classifier
    from reliefbench.learning.saving import load_model, save_model
    from reliefbench.models import Model
    from reliefbench.predicting import predict, predict_file

__all__ = [
    "Classifier",
    "Model",
    "ReliefbenchError",
    "Task",
    "load_model",
    "predict",
    "predict_file",
    "save_model",
]

# Imported on first use: every stage imports this package, and most need none of these.
_HOMES = {
    "Classifier": "learning.classifier",
    "Model": "models",
    "ReliefbenchError": "frame.errors",
    "Task": "frame.tasks",
    "load_model": "learning.saving",
    "predict": "predicting",
    "predict_file": "predicting",
    "save_model": "learning.saving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'reliefbench' has no attribute {name!r}")
    return getattr(import_module(f"reliefbench.{_HOMES[name]}"), name)
