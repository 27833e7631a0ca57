"""Which section of the metric files a comparison reads: `test`, `validation` or `cv`."""

from collections.abc import Sequence
from typing import Literal

from reliefbench.errors import ReliefbenchError
from reliefbench.evaluation.revisions import Revision

Part = Literal["test", "validation"]
_FOR_CHOOSING = ("validation", "cv")
# The protocols that cut `folds` inside their training set, and a number that suits each.
_FOLDS = {"official": 5, "holdout": 5, "date": 3, "later-groups": 2}


def sections_of(revision: Revision, study: str) -> list[str]:
    """The sections on which a study's models may be chosen, with the preferred one first."""
    files = [content for (name, _), content in revision.metrics.items() if name == study]
    return [section for section in _FOR_CHOOSING if any(section in content for content in files)]


def section_for(part: Part, study: str, revisions: Sequence[Revision]) -> str:
    """`validation` means the folds, unless every revision that can be scored has a validation set."""
    if part == "test":
        return part
    available = [sections_of(revision, study) for revision in revisions]
    return "validation" if all("validation" in sections for sections in available if sections) else "cv"


def require_part(part: Part, study: str, revisions: Sequence[Revision]) -> None:
    """Refuse to choose on a study that has only a test set."""
    if part == "validation" and not any(sections_of(revision, study) for revision in revisions):
        raise ReliefbenchError(
            nothing_to_choose_on(revisions[-1], study, in_each_revision=len(revisions) > 1)
        )


def how_to_choose(studies: Sequence[str], revisions: Sequence[Revision]) -> str:
    """Say how to choose between settings on these studies without reading their test scores."""
    if any(sections_of(revision, study) for revision in revisions for study in studies):
        return "To choose between settings, add --part validation."
    return nothing_to_choose_on(revisions[-1], studies[0], in_each_revision=len(revisions) > 1)


def nothing_to_choose_on(revision: Revision, study: str, *, in_each_revision: bool) -> str:
    """Say that a study has only a test set, and how to choose without changing or reading that."""
    entry = revision.params.studies.get(study) if revision.params else None
    kind = entry.protocol.kind if entry else "holdout"
    if kind not in _FOLDS:
        return (
            f"{study} has no validation set: under the protocol {kind}, its held-out examples are all test "
            "examples. To choose a setting without them, give the model a search, as in "
            "`search: {grid: {estimator: {C: [0.1, 1, 10]}}}`. That chooses inside each training set."
        )
    where = " in every revision that you compare" if in_each_revision else ""
    return (
        f"{study} has neither a validation set nor folds to choose on. Add `folds: {_FOLDS[kind]}` to "
        f"studies.{study}.protocol in params.yaml{where}, and run `dvc repro`. The folds are cut inside the "
        "training set, so the test set and its scores stay as they are."
    )
