"""One module for each stage of dvc.yaml: read, call the library, validate, write."""

import sys
from collections.abc import Callable

from reliefbench.frame.errors import plain_failures
from reliefbench.frame.params import load_params


def run(main: Callable[..., None]) -> None:
    """Call a stage with the checked params and, under `foreach`, the name of its entry."""
    with plain_failures():
        main(load_params(), *sys.argv[1:])
