"""A pretrained network as it is, turning texts or images into vectors."""

from functools import lru_cache
from typing import Any

import numpy as np
import torch

from reliefbench import parallel
from reliefbench.config.networks import Encoder, Network
from reliefbench.models.neural import networks, pretrained


@lru_cache(maxsize=1)
def loaded(encoder: Encoder) -> tuple[Network, networks.Blueprint, torch.nn.Module]:
    network = Network(**encoder.model_dump(), pooling="mean")
    folder, _ = pretrained.locate(str(network.weights), network.revision)
    blueprint = networks.blueprint_of(network, folder)
    return network, blueprint, networks.body_of(network, blueprint, folder).to(pretrained.device())


def revision_of(encoder: Encoder) -> str:
    return pretrained.locate(str(encoder.weights), encoder.revision)[1]


def embed(encoder: Encoder, inputs: Any) -> np.ndarray:
    torch.set_num_threads(parallel.cores())
    network, blueprint, body = loaded(encoder)
    return networks.outputs_of(body, networks.feed(network, blueprint, inputs), "auto")
