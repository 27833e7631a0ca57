"""Whether more labels still help: the later half of them is left out, and the model is scored again."""

import numpy as np

from reliefbench.metrics import outcomes
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.triage.adaptation import adapt_to
from reliefbench.triage.estimates import Estimate
from reliefbench.triage.labelled_examples import AT_RANDOM

# With fewer examples among the random rows, a gain could not show.
_FEWEST_EXAMPLES = 10
_LEAST_GAIN = 0.02  # in F1


def has_levelled_off(
    parent: Classifier, training_data: TrainingData, picked_as: np.ndarray, estimate: Estimate
) -> list[bool]:
    """For each label or class, whether doubling the labels has left its F1 where it was.

    Both models are scored on the same random rows, each row by a fit that did not see it. A label with
    too few examples to tell gets False.

    Parameters
    ----------
    parent : The model that was adapted.
    training_data : The labels, from the oldest to the newest.
    picked_as : How each was chosen, as in `adapt_to`.
    estimate : What `adapt_to` estimated from all of them.

    Examples
    --------
    >>> done = adapt_to(parent, training_data, picked_as)  # doctest: +SKIP
    >>> has_levelled_off(parent, training_data, picked_as, done.estimate)  # doctest: +SKIP
    [True, False]
    """
    task = training_data.task
    cannot_tell = [False] * len(task.columns)
    if all(label.examples < _FEWEST_EXAMPLES for label in estimate.labels):
        return cannot_tell
    is_early = np.arange(len(picked_as)) < len(picked_as) // 2
    early = adapt_to(parent, training_data.rows(is_early), picked_as[is_early])
    late = training_data.rows(~is_early & (picked_as == AT_RANDOM))
    if not early.estimate.labels or not len(late.codes):
        return cannot_tell

    hits, false_alarms, misses = outcomes(task, late.codes, early.model.label(late.inputs)[0]).sum(axis=0)
    verdicts = []
    for column, (before, now) in enumerate(zip(early.estimate.labels, estimate.labels, strict=True)):
        found = before.found + hits[column]
        examples = before.examples + hits[column] + misses[column]
        flagged = before.flagged + hits[column] + false_alarms[column]
        gain = _f1(now.found, now.examples, now.flagged) - _f1(found, examples, flagged)
        verdicts.append(bool(now.examples >= _FEWEST_EXAMPLES and gain < _LEAST_GAIN))
    return verdicts


def _f1(found: int, examples: int, flagged: int) -> float:
    return 2 * found / max(examples + flagged, 1)
