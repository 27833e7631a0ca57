"""Where an adapted model may be written."""

from collections.abc import Sequence
from pathlib import Path

from reliefbench.errors import ReliefbenchError
from reliefbench.tables.outputs import require_replaceable


def require_place_for_model(output: Path, inputs: Sequence[Path], force: bool) -> None:
    if output.suffix.lower() != ".zip":
        raise ReliefbenchError(f"{output}: the name of a model's file must end in .zip.")
    require_replaceable(output, inputs=inputs, force=force)
