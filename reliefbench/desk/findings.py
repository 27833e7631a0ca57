"""What the Label page says about the model: the verdict of `adapt`, in pieces."""

from reliefbench.desk.history import History
from reliefbench.desk.team_labels import has_many_skips
from reliefbench.desk.worker_status import Finding
from reliefbench.triage.estimates import Estimate
from reliefbench.triage.labelled_examples import MANY_SKIPS


def findings(keys: list[str], estimate: Estimate) -> dict[str, Finding]:
    """The finding for each label, by its key. There are none while the random sample is too small."""
    return {
        key: Finding(label.counts_in_words, label.verdict, label.advice == "use")
        for key, label in zip(keys, estimate.labels, strict=False)
    }


def caveat(history: History, estimate: Estimate) -> str:
    """Why there are no findings, or why they should not be trusted."""
    if estimate.harm:
        return f"Warning: {estimate.harm}"
    return MANY_SKIPS if has_many_skips(history) else f"{estimate.shortfall} {estimate.left_out}".strip()
