"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys
from importlib import import_module

from reliefbench.cli.app import app
from reliefbench.errors import plain_failures

for _group in (
    "workspace",
    "own_data",
    "results",
    "comparison",
    "export",
    "review",
    "triage",
    "desk",
):  # in the order of `--help`
    import_module(f"{__name__}.{_group}")


def main() -> None:
    """Run the command that the command line names."""
    sys.path.append("")  # a user's own estimator is imported from the workspace, as it is in a stage
    with plain_failures():
        app(prog_name="reliefbench")
