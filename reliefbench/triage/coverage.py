"""How much of each message a model can read: by its vocabulary, its encoder or its codebook's words."""

import numpy as np

from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.codebook import codebook_model_of
from reliefbench.models.codebooks.comprehension import comprehension
from reliefbench.models.codebooks.familiarity import Texts, even_sample, familiarity_of
from reliefbench.models.encoders.catalogue import TEXT_ENCODER
from reliefbench.models.fit_arguments import as_inputs

# A codebook's words are in the messages' language if this share of the messages has one.
_ENOUGH_MATCHES = 0.1


def coverage_of(model: Classifier, texts: Texts) -> np.ndarray:
    """Measure an even sample of the texts as `familiarity_of` does, with 1 for each that is read another way.

    A codebook's words cover all of a batch or none of it, since in any language most messages have none.
    """
    familiarity = familiarity_of(model, texts)
    codebook = codebook_model_of(model)
    has_encoder = model.encoder_name == TEXT_ENCODER.name
    if not (codebook or has_encoder):
        return familiarity
    sample = as_inputs(even_sample(texts))
    if not len(sample):
        return familiarity

    is_covered = np.zeros(len(sample), bool)
    if has_encoder:
        is_covered = comprehension(model.vectors(sample)) == 1
    if codebook and not is_covered.all():
        has_a_word = codebook.word_counts(sample[~is_covered]).any(axis=1)
        is_covered |= has_a_word.mean() >= _ENOUGH_MATCHES
    return np.where(is_covered, 1.0, familiarity if len(familiarity) else 0.0)
