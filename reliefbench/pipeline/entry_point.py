"""What every stage does before and after its own work."""

import gc
import sys
from collections.abc import Callable
from pathlib import Path

from reliefbench.config.params import load_params
from reliefbench.errors import plain_failures
from reliefbench.pipeline.manifest import require_release
from reliefbench.pipeline.packages import require_stamped_versions
from reliefbench.pipeline.stage_stamps import require_stamped_settings


def run(main: Callable[..., None]) -> None:
    """Run a stage, and show a failure that the user can fix as a message without a traceback.

    `main` gets the validated params.yaml and, under `foreach`, the name of the stage's entry.
    """
    gc.freeze()  # what the imports made lives as long as the process, so no collection need visit it
    stage = Path(main.__code__.co_filename).stem
    arguments = sys.argv[1:]
    entry = arguments[0] if arguments else ""
    with plain_failures():
        require_release()
        require_stamped_versions(stage, entry)
        params = load_params()
        require_stamped_settings(params, stage, entry)
        main(params, *arguments)
