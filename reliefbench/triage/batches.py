"""Running a model on any number of messages in bounded memory."""

from collections.abc import Iterable

import numpy as np

from reliefbench.models.classifier import Classifier
from reliefbench.models.fit_arguments import as_inputs

# The memory that a model needs grows with a batch's characters, however few rows they are in.
BATCH_CHARACTERS = 4_000_000


def label_in_batches(model: Classifier, messages: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """The codes and scores of `model.label`, worked out for about four million characters at a time."""
    inputs = as_inputs(messages)
    lengths = np.fromiter(map(len, inputs), np.int64, len(inputs))
    batch_of = np.cumsum(lengths) // BATCH_CHARACTERS
    starts = np.flatnonzero(np.diff(batch_of)) + 1
    results = [model.label(batch) for batch in np.split(inputs, starts)]
    return np.concatenate([codes for codes, _ in results]), np.concatenate([scores for _, scores in results])
