"""What the process that learns tells the web process."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Suggestion(NamedTuple):
    """A message that is worth labelling. `picked_as` is "random" or "uncertain"."""

    message: int
    picked_as: str


@dataclass(frozen=True)
class Finding:
    """How well the model does on one label, in plain sentences."""

    counts: str
    verdict: str
    is_usable: bool


@dataclass(frozen=True)
class WorkerStatus:
    """The state of the work in the background.

    Attributes
    ----------
    doing : What is going on, or "" if the model is up to date.
    notices : What everyone at the desk should know, such as that the model has words alone to go by.
    suggestions : The messages to label next.
    findings : How well the model does on each label, by key. There are none while the random sample is small.
    caveat : Why there are no findings, or why they should not be trusted.
    scores_version : It grows whenever there are new scores.
    """

    doing: str = "Getting ready. The first time, this can take a few minutes."
    notices: dict[str, str] = field(default_factory=dict)
    suggestions: list[Suggestion] = field(default_factory=list)
    findings: dict[str, Finding] = field(default_factory=dict)
    caveat: str = ""
    scores_version: int = 0
