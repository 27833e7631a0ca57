"""Reproducible baselines for disaster-response classification.

`evaluate`, `load_study` and `compare` score models on the papers' studies. `start`, `predict`, `suggest` and
`adapt` sort an inbox.

>>> model = reliefbench.start("needs", words_only=True)
>>> model.predict(["We need water", "Thank you"])["water"].tolist()
[1, 0]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reliefbench.api.evaluations import compare, evaluate
    from reliefbench.api.studies import load_study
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

__version__ = "0.4.0"
__all__ = [
    "UNLABELLED",
    "Classifier",
    "Code",
    "Model",
    "ReliefbenchError",
    "Task",
    "TrainingData",
    "adapt",
    "compare",
    "describe",
    "evaluate",
    "load_model",
    "load_study",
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
    "compare": "api.evaluations",
    "describe": "triage.description",
    "evaluate": "api.evaluations",
    "load_model": "models.model_file",
    "load_study": "api.studies",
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
