"""The device that networks run on, and the precision in which they compute there."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
import torch

from reliefbench import parallel
from reliefbench.errors import ReliefbenchError, log, quoted


def device() -> torch.device:
    """The best that there is, unless RELIEFBENCH_DEVICE names another."""
    is_present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    names = [name for name in is_present if is_present[name]]
    name = os.environ.get("RELIEFBENCH_DEVICE") or names[0]
    if name not in names:
        raise ReliefbenchError(f"RELIEFBENCH_DEVICE is {quoted(name)}. This machine has {', '.join(names)}.")
    return torch.device(name)


def has_bfloat16() -> bool:
    """Emulated bfloat16 is slower than float32, so only native support counts."""
    kind = device().type
    if kind == "cuda":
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
    """The device and the precision, in words for the log."""
    kind = device().type
    if kind == "cpu":
        return f"cpu (threads: {parallel.cores()}), in {precision}"
    return f"{kind}, in {precision}"


def make_ready() -> None:
    """Keep to the cores that were granted, and make a run on CUDA repeatable."""
    torch.set_num_threads(parallel.cores())
    if device().type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS is deterministic only with it
        # With `warn_only`, attention keeps its faster backward pass, which is not deterministic.
        warn_only = os.environ.get("RELIEFBENCH_DETERMINISTIC") == "0"
        torch.use_deterministic_algorithms(True, warn_only=warn_only)


@contextmanager
def explaining_nondeterminism() -> Iterator[None]:
    """Give the ways out when torch refuses an operation that has no deterministic form."""
    try:
        yield
    except RuntimeError as error:
        operation, refusal, _ = str(error).partition(" does not have a deterministic implementation")
        if not refusal:
            raise
        raise ReliefbenchError(
            f"This network needs {operation}, which gives slightly different results each time on CUDA. "
            "Set RELIEFBENCH_DETERMINISTIC=0 to accept that, or RELIEFBENCH_DEVICE=cpu for a repeatable run."
        ) from None


def computing_in(precision: str) -> AbstractContextManager[Any]:
    return torch.autocast(device().type, torch.bfloat16) if precision == "bfloat16" else nullcontext()


def to_device(batch: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array).to(device()) for name, array in batch.items()}
