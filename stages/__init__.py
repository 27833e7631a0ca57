"""One module for each stage of dvc.yaml: read, call the library, validate, write."""

import gc

from reliefbench.pipeline.entry_point import run

__all__ = ["run"]

# A short stage is mostly imports, which make many objects and no garbage. Python's default here is 700.
gc.set_threshold(200_000)
