"""The entries under `replays`."""

from typing import Annotated, Literal

from pydantic import Field

from reliefbench.config.settings import Name, Settings


class Replay(Settings):
    """The settings of one replay.

    Attributes
    ----------
    run : The run whose model is adapted.
    study : That run's study.
    model : That run's model.
    part : The set that is replayed, one event at a time if the study holds events out.
    labels : The numbers of labels to try for each event.
    seeds : How many times each event is cut in two.
    training_seeds : For how many of those the model is also trained again, which is slow.
    recall : The recall for which the cut-offs are checked.
    """

    run: Name
    study: Name
    model: Name
    part: Literal["validation", "test"] = "validation"
    labels: Annotated[list[Annotated[int, Field(ge=5, le=5000)]], Field(min_length=1)] = [25, 50, 100, 200]
    seeds: Annotated[int, Field(ge=1)] = 10
    training_seeds: Annotated[int, Field(ge=0)] = 2
    recall: Annotated[float, Field(gt=0, le=1)] = 0.9
