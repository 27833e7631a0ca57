"""One module for each stage of dvc.yaml: read, call the library, validate, write."""

import gc

# A short stage is mostly imports, which make many objects and no garbage. Python's default here is 700.
gc.set_threshold(200_000)

from reliefbench.pipeline.entry_point import run  # noqa: E402

__all__ = ["run"]
