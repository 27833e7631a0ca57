"""A network trained end to end, as an estimator."""

from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
from scipy.special import expit, softmax

from reliefbench.config.networks import Network, Training
from reliefbench.errors import SettingError, log
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.neural import hardware, loop, networks, pretrained
from reliefbench.models.thresholds import best_threshold
from reliefbench.tasks import UNLABELLED, Task

_ON_VALIDATION = {"keep": "best", "schedule": "plateau", "threshold": "validation"}


class FineTuned(Classifier):
    """One network with a head for all targets or, with `shared: false`, one network per target."""

    _checkpoints: Path | None = None

    def __init__(self, network: dict[str, Any], training: dict[str, Any] | None = None) -> None:
        self.network = network
        self.training = training

    def keeping_checkpoints(self, folder: Path) -> Self:
        self._checkpoints = folder
        return self

    def _tasks(self) -> list[tuple[Task, slice]]:
        """Each network's task, and where its targets lie among ours."""
        task = self.task_
        if Network(**self.network).shared:
            return [(task, slice(None))]
        return [
            (Task(task.kind, [t], task.classes, task.input), slice(i, i + 1))
            for i, t in enumerate(task.targets)
        ]

    def _learn(self, training_data: TrainingData) -> None:
        network, recipe = Network(**self.network), Training(**self.training or {})
        # Saved in full, so that a later change of a default cannot change this model.
        self.network_ = network.model_dump()
        choices = [key for key, value in _ON_VALIDATION.items() if getattr(recipe, key) == value]
        # A multiclass task has no threshold to choose.
        self.chose_on_validation_ = any(
            key != "threshold" or not training_data.task.multiclass for key in choices
        )
        if choices and not training_data.validation:
            problem = f"{_ON_VALIDATION[choices[0]]} needs a validation part, and the study has none."
            raise SettingError(f"training.{choices[0]}", problem)
        self.precision_ = hardware.precision_for(recipe.precision, network.kind)
        recipe = recipe.model_copy(update={"precision": self.precision_})
        log.info("Training on %s.", hardware.described(self.precision_))
        folder, self.revision_ = (
            pretrained.locate(network.weights, network.revision) if network.weights else (None, "")
        )
        self.blueprint_ = networks.blueprint_of(network, folder, training_data.inputs)
        given = [
            (training_data.inputs, training_data.codes),
            *([training_data.validation] if training_data.validation else []),
        ]
        fed = [(networks.feed(network, self.blueprint_, inputs), codes) for inputs, codes in given]

        self.weights_: list[bytes] = []
        self.losses_: list[dict[str, Any]] = []
        for cached in ("_modules", "_precision"):
            self.__dict__.pop(cached, None)
        for number, (task, targets) in enumerate(self._tasks()):
            train, *validation = (_labelled(data, codes[:, targets]) for data, codes in fed)
            torch.manual_seed(recipe.seed)
            body = networks.body_of(network, self.blueprint_, folder if network.pretrained else None)
            module = networks.with_head(
                body, train.data, len(task.columns), 0.1 if network.dropout is None else network.dropout
            )
            module.head.bias.data.copy_(torch.from_numpy(_prior_logits(task, train.codes)).float())
            checkpoint = self._checkpoints and self._checkpoints / f"{self.revision_}-{number}.pt"
            watched = validation[0] if validation and len(validation[0].rows) else None
            losses = loop.train(module, task, train, watched, recipe, checkpoint)
            self.losses_ += [
                {"network": "all" if network.shared else task.targets[0]} | point for point in losses
            ]
            tensors = {
                name: tensor.cpu().contiguous().clone() for name, tensor in module.state_dict().items()
            }
            self.weights_.append(safetensors.torch.save(tensors))

        self.threshold_ = 0.5
        if training_data.validation and recipe.threshold == "validation":
            inputs, truth = training_data.validation
            self.threshold_ = best_threshold(
                training_data.task, truth, self._label(inputs)[1], training_data.metric
            )
            self.notes_.append(f"Threshold {self.threshold_}, chosen on the validation part.")
        paper = f" (the paper: {recipe.paper_epochs})" if recipe.paper_epochs else ""
        self.notes_.append(f"Epochs: {recipe.epochs}{paper}.")
        self.notes_.append(f"Trained in {self.precision_}.")
        if network.weights:
            start = "Weights" if network.pretrained else "Random weights, with the shape and tokens of"
            self.notes_.append(f"{start} {network.weights}, revision {self.revision_}.")

    @cached_property
    def _modules(self) -> list[torch.nn.Module]:
        modules = []
        for weights in self.weights_:
            tensors = safetensors.torch.load(weights)
            outputs, width = tensors["head.weight"].shape
            module = networks.Headed(
                networks.body_of(Network(**self.network_), self.blueprint_), width, outputs, 0
            )
            module.load_state_dict(tensors)
            modules.append(module.to(hardware.device()))
        return modules

    @cached_property
    def _precision(self) -> str:
        return hardware.precision_for(self.precision_, self.network_["kind"])

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        data = networks.feed(Network(**self.network_), self.blueprint_, inputs)
        logits = np.hstack([networks.outputs_of(module, data, self._precision) for module in self._modules])
        logits = logits.astype(np.float64)
        if self.task_.multiclass:
            scores = np.hstack([softmax(logits[:, span], axis=1) for span in self.task_.spans()])
        else:
            scores = expit(logits)
        return self.task_.decide(scores, self.threshold_), scores


def _labelled(data: Any, codes: np.ndarray) -> loop.Part:
    rows = np.flatnonzero((codes != UNLABELLED).any(axis=1))
    return loop.Part(data, rows, codes[rows])


def _prior_logits(task: Task, codes: np.ndarray) -> np.ndarray:
    """A head that starts from each label's frequency need not spend its first steps learning it."""
    shares = (task.indicators(codes).sum(axis=0) + 0.5) / (task.labelled(codes).sum(axis=0) + 1)
    return np.log(shares if task.multiclass else shares / (1 - shares))
