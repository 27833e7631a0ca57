"""The device that networks run on, and the precision in which they compute there."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch

from reliefbench import parallel
from reliefbench.errors import ReliefbenchError, log, quoted


def device() -> torch.device:
    """The best that there is, unless RELIEFBENCH_DEVICE names another."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    names = [name for name, there in present.items() if there]
    if (name := os.environ.get("RELIEFBENCH_DEVICE") or names[0]) not in names:
        raise ReliefbenchError(f"RELIEFBENCH_DEVICE is {quoted(name)}. This machine has {', '.join(names)}.")
    return torch.device(name)


def has_bfloat16() -> bool:
    """Emulated bfloat16 is slower than float32, so only native support counts."""
    if (kind := device().type) == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return kind == "cpu" and (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def precision_for(wanted: str, network_kind: str) -> str:
    """What a setting, or the precision in which a saved model learnt, comes to on this machine."""
    # On CUDA, autocast runs an LSTM in float16 whatever it is asked for, and small gradients vanish there.
    possible = has_bfloat16() and not (network_kind == "lstm" and device().type == "cuda")
    if wanted == "bfloat16" and not possible:
        log.warning(
            "warning: this model was trained in or set to bfloat16, which this machine cannot use for it. "
            "It runs in float32, so its scores can differ a little."
        )
    return "bfloat16" if possible and wanted != "float32" else "float32"


def described(precision: str) -> str:
    kind = device().type
    return f"{kind}{f' (threads: {parallel.cores()})' if kind == 'cpu' else ''}, in {precision}"


def make_ready() -> None:
    """Keep to the cores that were granted, and make a run on CUDA repeatable."""
    torch.set_num_threads(parallel.cores())
    if device().type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS is deterministic only with it
        # An operation with no deterministic form is named in a warning, and does not cost the run.
        torch.use_deterministic_algorithms(True, warn_only=True)


def computing_in(precision: str) -> AbstractContextManager[Any]:
    return torch.autocast(device().type, torch.bfloat16) if precision == "bfloat16" else nullcontext()


def to_device(batch: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array).to(device()) for name, array in batch.items()}
