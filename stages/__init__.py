"""One module for each stage of dvc.yaml: read, call the library, validate, write."""

import gc

from reliefbench.pipeline import fork_server

# Under DVC, the stage goes on in a process that has imported pandas and scikit-learn already.
fork_server.hand_over()

# A short stage is mostly imports, which make many objects and no garbage. Python's default here is 700.
gc.set_threshold(200_000)

from reliefbench.pipeline.entry_point import run  # noqa: E402

__all__ = ["run"]
