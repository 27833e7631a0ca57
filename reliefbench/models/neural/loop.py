"""The training loop of every network, for texts and images and for each kind of task."""

import io
import math
import time
from dataclasses import dataclass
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
from reliefbench.models.neural.batches import Pictures, Texts, ahead, shuffled
from reliefbench.models.neural.networks import outputs_of
from reliefbench.store.files import replacing
from reliefbench.tasks import UNLABELLED, Task

CHECKPOINT_SECONDS = 120.0
_LOGGED_POINTS = 200


@dataclass(frozen=True)
class Part:
    data: Texts | Pictures
    rows: np.ndarray
    codes: np.ndarray


def loss_of(task: Task, logits: torch.Tensor, codes: np.ndarray) -> torch.Tensor:
    """The mean over labelled examples, with equal weight for each multiclass target."""
    truth = torch.from_numpy(codes).long().to(logits.device)
    labelled, logits = truth != UNLABELLED, logits.float()
    if not task.multiclass:
        return functional.binary_cross_entropy_with_logits(logits[labelled], truth[labelled].float())
    return sum(
        functional.cross_entropy(logits[:, span], truth[:, i], ignore_index=UNLABELLED, reduction="sum")
        / labelled[:, i].sum().clamp(min=1)
        for i, span in enumerate(task.spans())
    ) / len(task.targets)


def train(
    module: nn.Module,
    task: Task,
    part: Part,
    validation: Part | None,
    recipe: Training,
    checkpoint: Path | None,
) -> list[dict[str, Any]]:
    """Train in place, from the checkpoint if there is one, and return the losses on the way.

    A step's batch, crops and dropout follow from the seed and the step's number alone, so a
    resumed run ends with the same weights as an unbroken one.
    """
    hardware.make_ready()
    rates = [recipe.learning_rate, recipe.learning_rate * recipe.head_rate_factor]
    groups = [{"params": list(piece.parameters())} for piece in (module.body, module.head)]
    optimiser = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)
    per_epoch = len(shuffled(part.data.lengths[part.rows], recipe.batch_size, [0]))
    total = per_epoch * recipe.epochs
    state: dict[str, Any] = {"step": 0, "losses": [], "validation": [], "best": None, "cuts": 0, "stalled": 0}
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location=hardware.device(), weights_only=True)
        module.load_state_dict(saved["module"])
        optimiser.load_state_dict(saved["optimiser"])
        state = saved["state"]
        log.info("Resuming from step %d of %d.", state["step"], total)

    saved_at = time.monotonic()
    with tqdm(total=total, initial=state["step"], desc="training", unit="step", mininterval=2) as bar:
        while state["step"] < total:
            epoch, done = divmod(state["step"], per_epoch)
            batches = shuffled(part.data.lengths[part.rows], recipe.batch_size, [recipe.seed, epoch])[done:]
            steps = list(enumerate(batches, start=state["step"]))
            fed = ahead(lambda item: part.data.batch(part.rows[item[1]], [recipe.seed, 1, item[0]]), steps)
            module.train()
            for (step, rows), batch in zip(steps, fed, strict=True):
                torch.manual_seed(int(np.random.SeedSequence([recipe.seed, step]).generate_state(1)[0]))
                for group, rate in zip(optimiser.param_groups, rates, strict=True):
                    group["lr"] = rate * _rate_factor(recipe, step, total) / 10 ** state["cuts"]
                with hardware.computing_in(recipe.precision):
                    logits = module(**hardware.to_device(batch))
                loss = loss_of(task, logits, part.codes[rows])
                if not math.isfinite(loss.item()):
                    raise ReliefbenchError(f"The loss is not finite at step {step + 1}. Lower learning_rate.")
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                state["step"] += 1
                state["losses"].append(loss.item())
                bar.set_postfix(loss=f"{np.mean(state['losses'][-20:]):.4f}", refresh=False)
                bar.update()
                if validation and state["step"] % per_epoch == 0:
                    _review(module, task, validation, recipe, state)
                if checkpoint and (
                    state["step"] == total or time.monotonic() - saved_at >= CHECKPOINT_SECONDS
                ):
                    _save(
                        checkpoint,
                        {"module": module.state_dict(), "optimiser": optimiser.state_dict(), "state": state},
                    )
                    saved_at = time.monotonic()
    if state["best"] is not None:
        module.load_state_dict(state["best"])
    return _history(state, per_epoch)


def _rate_factor(recipe: Training, step: int, total: int) -> float:
    if step < recipe.warmup_steps:
        return (step + 1) / recipe.warmup_steps
    return (total - step) / (total - recipe.warmup_steps) if recipe.schedule == "linear" else 1.0


def _review(module: nn.Module, task: Task, validation: Part, recipe: Training, state: dict[str, Any]) -> None:
    """Score an epoch on the validation part, and keep its weights or cut the rate if the recipe says so."""
    logits = outputs_of(module, validation.data, recipe.precision, validation.rows)
    loss = loss_of(task, torch.from_numpy(logits), validation.codes).item()
    accuracy = float((task.decide(logits, 0) == validation.codes)[validation.codes != UNLABELLED].mean())
    earlier = state["validation"]
    if recipe.keep == "best" and all(accuracy > other for _, other in earlier):
        state["best"] = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    state["stalled"] = 0 if all(loss < other for other, _ in earlier) else state["stalled"] + 1
    if recipe.schedule == "plateau" and state["stalled"] >= recipe.patience:
        state["cuts"], state["stalled"] = state["cuts"] + 1, 0
    earlier.append((loss, accuracy))


def _save(checkpoint: Path, content: dict[str, Any]) -> None:
    torch.save(content, buffer := io.BytesIO())  # written by torch, a full disk would be no OSError
    with replacing(checkpoint) as draft:
        draft.write_bytes(buffer.getbuffer())


def _history(state: dict[str, Any], per_epoch: int) -> list[dict[str, Any]]:
    losses = state["losses"]
    spans = np.array_split(np.arange(len(losses)), min(len(losses), _LOGGED_POINTS))
    points = [("train", int(span[-1]) + 1, float(np.mean(np.take(losses, span)))) for span in spans]
    points += [
        ("validation", per_epoch * epoch, loss) for epoch, (loss, _) in enumerate(state["validation"], 1)
    ]
    return [{"part": part, "step": step, "loss": round(loss, 5)} for part, step, loss in points]
