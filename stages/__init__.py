"""One module for each stage of dvc.yaml: read, call the library, validate, write."""

import sys
from collections.abc import Callable
from pathlib import Path

from reliefbench.pipeline import startup

startup.before_imports()


def run(main: Callable[..., None]) -> None:
    """Call a stage with the checked params and, under `foreach`, the name of its entry."""
    from reliefbench.config.params import load_params
    from reliefbench.errors import plain_failures
    from reliefbench.pipeline.manifest import require_release
    from reliefbench.pipeline.stamps import require_current

    startup.after_imports()
    with plain_failures():
        require_release()
        require_current(Path(main.__code__.co_filename).stem, *sys.argv[1:2])
        main(load_params(), *sys.argv[1:])
