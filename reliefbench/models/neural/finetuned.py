"""A network trained end to end, as an estimator."""

from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch

from reliefbench.config.networks import Network, Training
from reliefbench.errors import SettingError, log
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.logits import probabilities_of
from reliefbench.models.neural import hardware, loop, networks, pretrained
from reliefbench.models.neural.batches import Pictures, Texts
from reliefbench.models.thresholds import best_threshold
from reliefbench.tasks import UNLABELLED, Task

# The value of each key under `training` that reads the validation set.
_NEEDS_VALIDATION = {"keep": "best", "schedule": "plateau", "threshold": "validation"}
_HEAD_DROPOUT = 0.1


class FineTuned(Classifier):
    """One network with a head for all targets or, with `shared: false`, one network per target.

    It takes the blocks `network` and `training` of params.yaml, which docs/researchers/models.md explains.
    """

    _checkpoints: Path | None = None

    def __init__(self, network: dict[str, Any], training: dict[str, Any] | None = None) -> None:
        self.network = network
        self.training = training

    def keeping_checkpoints(self, folder: Path) -> Self:
        """Save the training's progress in this folder, and resume from what is there."""
        self._checkpoints = folder
        return self

    def _learn(self, training_data: TrainingData) -> None:
        network = Network(**self.network)
        recipe = Training(**(self.training or {}))
        self.chose_on_validation_ = _chooses_on_validation(recipe, training_data)
        # Saved in full, so that a later change of a default cannot change this model.
        self.network_ = network.model_dump()
        self.precision_ = hardware.precision_for(recipe.precision, network.kind)
        recipe = recipe.model_copy(update={"precision": self.precision_})
        log.info("Training on %s.", hardware.described(self.precision_))
        for cache in ("_modules", "_precision"):  # these belonged to an earlier fit
            self.__dict__.pop(cache, None)
        self._train_networks(network, recipe, training_data)

        self.threshold_ = 0.5
        if training_data.validation and recipe.threshold == "validation":
            inputs, truth = training_data.validation
            _, probabilities = self._label(inputs)
            self.threshold_ = best_threshold(self.task_, truth, probabilities, training_data.metric)
            self.notes_.append(f"Threshold {self.threshold_}, chosen on the validation set.")
        paper = f" (the paper: {recipe.paper_epochs})" if recipe.paper_epochs else ""
        self.notes_.append(f"Epochs: {recipe.epochs}{paper}.")
        self.notes_.append(f"Trained in {self.precision_}.")
        if network.weights:
            start = "Weights" if network.pretrained else "Random weights, with the shape and tokens of"
            self.notes_.append(f"{start} {network.weights}, revision {self.revision_}.")

    def _train_networks(self, network: Network, recipe: Training, training_data: TrainingData) -> None:
        folder = None
        self.revision_ = ""
        if network.weights:
            folder, self.revision_ = pretrained.locate(network.weights, network.revision)
        self.blueprint_ = networks.blueprint_of(network, folder, training_data.inputs)
        training_inputs = networks.feed(network, self.blueprint_, training_data.inputs)
        if training_data.validation:
            validation_inputs = networks.feed(network, self.blueprint_, training_data.validation[0])

        self.weights_: list[bytes] = []
        self.losses_: list[dict[str, Any]] = []
        for number, (task, targets) in enumerate(_network_tasks(self.task_, network)):
            training = _labelled_rows(training_inputs, training_data.codes[:, targets])
            validation = None
            if training_data.validation and (training_data.validation[1][:, targets] != UNLABELLED).any():
                validation = _labelled_rows(validation_inputs, training_data.validation[1][:, targets])

            torch.manual_seed(recipe.seed)
            body = networks.body_of(network, self.blueprint_, folder if network.pretrained else None)
            dropout = _HEAD_DROPOUT if network.dropout is None else network.dropout
            module = networks.with_head(body, training.data, len(task.columns), dropout)
            module.head.bias.data.copy_(torch.from_numpy(_prior_logits(task, training.codes)).float())
            checkpoint = self._checkpoints / f"{self.revision_}-{number}.pt" if self._checkpoints else None
            losses = loop.train(module, task, training, validation, recipe, checkpoint)

            name = "all" if network.shared else task.targets[0]
            self.losses_ += [{"network": name} | point for point in losses]
            tensors = {key: tensor.cpu().contiguous().clone() for key, tensor in module.state_dict().items()}
            self.weights_.append(safetensors.torch.save(tensors))

    @cached_property
    def _modules(self) -> list[torch.nn.Module]:
        modules = []
        for weights in self.weights_:
            tensors = safetensors.torch.load(weights)
            outputs, width = tensors["head.weight"].shape
            body = networks.body_of(Network(**self.network_), self.blueprint_)
            module = networks.Headed(body, width, outputs, dropout=0)
            module.load_state_dict(tensors)
            modules.append(module.to(hardware.device()))
        return modules

    @cached_property
    def _precision(self) -> str:
        return hardware.precision_for(self.precision_, self.network_["kind"])

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        data = networks.feed(Network(**self.network_), self.blueprint_, inputs)
        logits = np.hstack([networks.outputs_of(module, data, self._precision) for module in self._modules])
        scores = probabilities_of(self.task_, logits.astype(np.float64))
        return self.task_.decide(scores, self.threshold_), scores


def _chooses_on_validation(recipe: Training, training_data: TrainingData) -> bool:
    keys = [key for key, value in _NEEDS_VALIDATION.items() if getattr(recipe, key) == value]
    if keys and not training_data.validation:
        problem = f"{_NEEDS_VALIDATION[keys[0]]} needs a validation set, and the study has none."
        raise SettingError(f"training.{keys[0]}", problem)
    if training_data.task.multiclass and keys == ["threshold"]:  # the best class needs no threshold
        return False
    return bool(keys)


def _network_tasks(task: Task, network: Network) -> list[tuple[Task, slice]]:
    """Each network's task, and where its targets lie among those of the whole task."""
    if network.shared:
        return [(task, slice(None))]
    return [
        (Task(task.kind, [target], task.classes, task.input), slice(position, position + 1))
        for position, target in enumerate(task.targets)
    ]


def _labelled_rows(data: Texts | Pictures, codes: np.ndarray) -> loop.LabelledRows:
    rows = np.flatnonzero((codes != UNLABELLED).any(axis=1))
    return loop.LabelledRows(data, rows, codes[rows])


def _prior_logits(task: Task, codes: np.ndarray) -> np.ndarray:
    """A head that starts from each label's frequency need not spend its first steps learning it."""
    shares = (task.indicators(codes).sum(axis=0) + 0.5) / (task.labelled(codes).sum(axis=0) + 1)
    return np.log(shares if task.multiclass else shares / (1 - shares))
