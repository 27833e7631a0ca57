"""The section `display_names`."""

from typing import Annotated

from pydantic import StringConstraints

from reliefbench.config.settings import Settings

DisplayName = Annotated[str, StringConstraints(pattern=r"\S")]


class DisplayNames(Settings):
    """The names that readers see in tables and plots, by the keys that they stand for.

    They have a section of their own, so that a new name retrains nothing. `labels` is for the data's own
    words: labels, classes and events. `revisions` is for the branches and experiments in `compare`.
    """

    studies: dict[str, DisplayName] = {}
    models: dict[str, DisplayName] = {}
    metrics: dict[str, DisplayName] = {}
    labels: dict[str, DisplayName] = {}
    revisions: dict[str, DisplayName] = {}
