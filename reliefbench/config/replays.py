"""The entries under `replays`."""

from typing import Annotated, Literal

from pydantic import Field

from reliefbench.config.settings import Name, Settings


class Replay(Settings):
    """The settings of one replay, which docs/researchers/adapting.md explains."""

    run: Name
    study: Name
    model: Name
    part: Literal["validation", "test"] = "validation"
    labels: Annotated[list[Annotated[int, Field(ge=5, le=5000)]], Field(min_length=1)] = [25, 50, 100, 200]
    seeds: Annotated[int, Field(ge=1)] = 10
    training_seeds: Annotated[int, Field(ge=0)] = 2
    recall: Annotated[float, Field(gt=0, le=1)] = 0.9
