"""The training loop of every network, for texts and images and for each kind of task."""

import io
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from reliefbench.config.networks import Training
from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.neural import hardware
from reliefbench.models.neural.batches import Batch, Pictures, Texts, prefetched, shuffled_batches
from reliefbench.models.neural.networks import outputs_of
from reliefbench.store.files import replacing
from reliefbench.tasks import UNLABELLED, Task

CHECKPOINT_SECONDS = 120.0
_LOGGED_POINTS = 200


@dataclass(frozen=True)
class LabelledRows:
    """The rows of a training or validation set that have a label, with their codes."""

    data: Texts | Pictures
    rows: np.ndarray
    codes: np.ndarray


@dataclass
class _Progress:
    """What a checkpoint holds besides the weights and the optimiser."""

    step: int = 0
    training_losses: list[float] = field(default_factory=list)
    validation_losses: list[float] = field(default_factory=list)
    validation_accuracies: list[float] = field(default_factory=list)
    best_weights: dict[str, torch.Tensor] | None = None
    rate_cuts: int = 0
    epochs_without_gain: int = 0


def loss_of(task: Task, logits: torch.Tensor, codes: np.ndarray) -> torch.Tensor:
    """The mean over labelled examples, with equal weight for each multiclass target."""
    truth = torch.from_numpy(codes).long().to(logits.device)
    is_labelled = truth != UNLABELLED
    logits = logits.float()
    if not task.multiclass:
        return functional.binary_cross_entropy_with_logits(logits[is_labelled], truth[is_labelled].float())
    target_losses = []
    for target, span in enumerate(task.spans()):
        total = functional.cross_entropy(
            logits[:, span], truth[:, target], ignore_index=UNLABELLED, reduction="sum"
        )
        target_losses.append(total / is_labelled[:, target].sum().clamp(min=1))
    return sum(target_losses) / len(target_losses)


def train(
    module: nn.Module,
    task: Task,
    training: LabelledRows,
    validation: LabelledRows | None,
    recipe: Training,
    checkpoint: Path | None,
) -> list[dict[str, Any]]:
    """Train in place, from the checkpoint if there is one, and return the losses on the way.

    A step's batch, crops and dropout follow from the seed and the step's number alone, so a
    resumed run ends with the same weights as an unbroken one.
    """
    hardware.make_ready()
    groups = [{"params": list(module.body.parameters())}, {"params": list(module.head.parameters())}]
    group_rates = [recipe.learning_rate, recipe.learning_rate * recipe.head_rate_factor]
    optimiser = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)
    steps_per_epoch = len(_epoch_batches(training, recipe, epoch=0))
    total_steps = steps_per_epoch * recipe.epochs
    progress = _Progress()
    if checkpoint and checkpoint.exists():
        progress = _restore(checkpoint, module, optimiser)
        log.info("Resuming from step %d of %d.", progress.step, total_steps)

    saved_at = time.monotonic()
    with tqdm(total=total_steps, initial=progress.step, desc="training", unit="step", mininterval=2) as bar:
        for batch, codes in _remaining_batches(training, recipe, progress.step, steps_per_epoch):
            factor = _rate_factor(recipe, progress.step, total_steps)
            for group, rate in zip(optimiser.param_groups, group_rates, strict=True):
                group["lr"] = rate * factor / 10**progress.rate_cuts
            loss = _take_step(module, optimiser, task, recipe, progress.step, batch, codes)
            progress.step += 1
            progress.training_losses.append(loss)
            bar.set_postfix(loss=f"{np.mean(progress.training_losses[-20:]):.4f}", refresh=False)
            bar.update()
            if validation and progress.step % steps_per_epoch == 0:
                _validate(module, task, validation, recipe, progress)
            is_due = progress.step == total_steps or time.monotonic() - saved_at >= CHECKPOINT_SECONDS
            if checkpoint and is_due:
                content = {"module": module.state_dict(), "optimiser": optimiser.state_dict()}
                _save(checkpoint, content | {"state": vars(progress)})
                saved_at = time.monotonic()
    if progress.best_weights is not None:
        module.load_state_dict(progress.best_weights)
    return _loss_history(progress, steps_per_epoch)


def _epoch_batches(training: LabelledRows, recipe: Training, epoch: int) -> list[np.ndarray]:
    return shuffled_batches(training.data.lengths[training.rows], recipe.batch_size, [recipe.seed, epoch])


def _remaining_batches(
    training: LabelledRows, recipe: Training, first_step: int, steps_per_epoch: int
) -> Iterator[tuple[Batch, np.ndarray]]:
    """The batch and the codes of each step from `first_step` on."""

    def make_batch(numbered_rows: tuple[int, np.ndarray]) -> Batch:
        step, rows = numbered_rows
        return training.data.batch(training.rows[rows], seed=[recipe.seed, 1, step])

    for epoch in range(first_step // steps_per_epoch, recipe.epochs):
        numbered = enumerate(_epoch_batches(training, recipe, epoch), start=epoch * steps_per_epoch)
        steps = [(step, rows) for step, rows in numbered if step >= first_step]
        for (_, rows), batch in zip(steps, prefetched(make_batch, steps), strict=True):
            yield batch, training.codes[rows]


def _take_step(
    module: nn.Module,
    optimiser: torch.optim.Optimizer,
    task: Task,
    recipe: Training,
    step: int,
    batch: Batch,
    codes: np.ndarray,
) -> float:
    """Learn from one batch, and return its loss."""
    module.train()
    torch.manual_seed(int(np.random.SeedSequence([recipe.seed, step]).generate_state(1)[0]))
    with hardware.explaining_nondeterminism():
        with hardware.computing_in(recipe.precision):
            logits = module(**hardware.to_device(batch))
        loss = loss_of(task, logits, codes)
        if not math.isfinite(loss.item()):
            raise ReliefbenchError(f"The loss is not finite at step {step + 1}. Lower learning_rate.")
        optimiser.zero_grad()
        loss.backward()
    optimiser.step()
    return loss.item()


def _rate_factor(recipe: Training, step: int, total_steps: int) -> float:
    if step < recipe.warmup_steps:
        return (step + 1) / recipe.warmup_steps
    if recipe.schedule == "linear":
        return (total_steps - step) / (total_steps - recipe.warmup_steps)
    return 1.0


def _validate(
    module: nn.Module, task: Task, validation: LabelledRows, recipe: Training, progress: _Progress
) -> None:
    """Score an epoch on the validation set, and keep its weights or cut the rate if the recipe says so."""
    logits = outputs_of(module, validation.data, recipe.precision, validation.rows)
    loss = loss_of(task, torch.from_numpy(logits), validation.codes).item()
    is_right = task.decide(logits, 0) == validation.codes
    accuracy = float(is_right[validation.codes != UNLABELLED].mean())
    if recipe.keep == "best" and all(accuracy > earlier for earlier in progress.validation_accuracies):
        progress.best_weights = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    if all(loss < earlier for earlier in progress.validation_losses):
        progress.epochs_without_gain = 0
    else:
        progress.epochs_without_gain += 1
    if recipe.schedule == "plateau" and progress.epochs_without_gain >= recipe.patience:
        progress.rate_cuts += 1
        progress.epochs_without_gain = 0
    progress.validation_losses.append(loss)
    progress.validation_accuracies.append(accuracy)


def _save(checkpoint: Path, content: dict[str, Any]) -> None:
    buffer = io.BytesIO()
    torch.save(content, buffer)  # if torch wrote the file itself, a full disk would be no OSError
    with replacing(checkpoint) as draft:
        draft.write_bytes(buffer.getbuffer())


def _restore(checkpoint: Path, module: nn.Module, optimiser: torch.optim.Optimizer) -> _Progress:
    content = torch.load(checkpoint, map_location=hardware.device(), weights_only=True)
    module.load_state_dict(content["module"])
    optimiser.load_state_dict(content["optimiser"])
    return _Progress(**content["state"])


def _loss_history(progress: _Progress, steps_per_epoch: int) -> list[dict[str, Any]]:
    """The points of the loss plot: means of consecutive training steps, and each epoch's validation loss."""
    losses = np.array(progress.training_losses)
    points = []
    for steps in np.array_split(np.arange(len(losses)), min(len(losses), _LOGGED_POINTS)):
        mean_loss = float(losses[steps].mean())
        points.append({"part": "train", "step": int(steps[-1]) + 1, "loss": round(mean_loss, 5)})
    for epoch, loss in enumerate(progress.validation_losses, start=1):
        points.append({"part": "validation", "step": steps_per_epoch * epoch, "loss": round(loss, 5)})
    return points
