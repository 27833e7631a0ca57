"""A pretrained network as it is, turning texts or images into vectors."""

from functools import lru_cache
from typing import Any

import numpy as np
import torch

from reliefbench.config.networks import Encoder, Network
from reliefbench.errors import log
from reliefbench.models.neural import conventions, hardware, networks, pretrained


def settled(encoder: Encoder) -> Encoder:
    """The encoder with the revision that its weights have now, and with no setting left open."""
    folder, revision = pretrained.locate(str(encoder.weights), encoder.revision)
    settings = {
        "revision": revision,
        "pooling": encoder.pooling or conventions.pooling(encoder, folder),
        "prefix": conventions.prefix(encoder, folder) if encoder.prefix is None else encoder.prefix,
        "precision": hardware.precision_for(encoder.precision, encoder.kind),
    }
    return encoder.model_copy(update=settings)


@lru_cache(maxsize=1)
def loaded(encoder: Encoder) -> tuple[Network, networks.Blueprint, torch.nn.Module, str]:
    """The network and its precision. It is settled again here, as a cluster's worker may lack bfloat16."""
    encoder = settled(encoder)
    network = Network(**encoder.model_dump(exclude={"precision"}))
    folder, _ = pretrained.locate(str(network.weights), network.revision)
    blueprint = networks.blueprint_of(network, folder)
    body = networks.body_of(network, blueprint, folder).to(hardware.device())
    log.info("Encoding on %s.", hardware.described(encoder.precision))
    return network, blueprint, body, encoder.precision


def embed(encoder: Encoder, inputs: Any) -> np.ndarray:
    """The network's vector for each text or image."""
    network, blueprint, body, precision = loaded(encoder)
    return networks.outputs_of(body, networks.feed(network, blueprint, inputs), precision)
