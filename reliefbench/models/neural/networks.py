"""The networks: a body that turns an input into a vector, and a linear head on it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import AutoConfig, AutoModel

from reliefbench.config.networks import Network
from reliefbench.errors import ReliefbenchError, SettingError
from reliefbench.models.features.term_digests import digest_terms
from reliefbench.models.neural import conventions, hardware, pretrained
from reliefbench.models.neural.batches import Pictures, Texts, batches_by_length, frequent_words, prefetched

# All that is needed besides the weights to build a network again and to feed it.
Blueprint = dict[str, Any]
_SCORING_BATCH = 32


def blueprint_of(network: Network, folder: Path | None, texts: Any = ()) -> Blueprint:
    """From the files of pretrained weights or, for the LSTM, which has none, from the training texts."""
    if folder is None:
        return {"word_digests": digest_terms(frequent_words(texts))}
    config = json.loads(pretrained.load(AutoConfig, folder).to_json_string(use_diff=False))
    for unneeded in ("_name_or_path", "id2label", "label2id", "dtype"):
        config.pop(unneeded, None)
    if network.dropout is not None:
        for key, value in config.items():
            if "dropout" in key and type(value) is float:
                config[key] = network.dropout
    if network.kind == "image":
        return {"config": config} | conventions.colours(network, folder)
    tokenizer = conventions.tokenizer(network, folder)
    limit = min(tokenizer.model_max_length, config.get("max_position_embeddings", 10**9))
    if network.max_tokens > limit:
        raise ReliefbenchError(f"{network.weights} reads at most {limit} tokens. Lower max_tokens.")
    return {
        "config": config,
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "padding": tokenizer.pad_token_id or 0,
    }


def feed(network: Network, blueprint: Blueprint, inputs: Any) -> Texts | Pictures:
    """Texts or images in the form from which this network's batches are made."""
    if network.kind == "image":
        whole = network.crop == "none"
        blue_first = blueprint["blue_first"]
        return Pictures(inputs, network.size, blueprint["colours"], whole=whole, blue_first=blue_first)
    if network.kind == "lstm":
        return Texts.by_words(inputs, blueprint["word_digests"], network.max_tokens)
    texts = [network.prefix + text for text in inputs]
    return Texts.by_tokenizer(texts, blueprint["tokenizer"], blueprint["padding"], network.max_tokens)


def body_of(network: Network, blueprint: Blueprint, folder: Path | None = None) -> nn.Module:
    """A body with the weights in `folder`, or with random ones."""
    if network.kind == "lstm":
        return _Recurrent(len(blueprint["word_digests"]) + 2, network.width)
    config = AutoConfig.for_model(**blueprint["config"])
    if folder is None:
        model = AutoModel.from_config(config, dtype=torch.float32)
    else:
        model = pretrained.load(AutoModel, folder, config=config, dtype=torch.float32)
    if network.frozen_layers is not None:
        _freeze(model, network.frozen_layers)
    return _Backbone(model) if network.kind == "image" else _Transformer(model, network.pooling)


def _freeze(model: nn.Module, count: int) -> None:
    """Leave the embeddings and the lowest layers as they are, which spares their backward pass."""
    depth = getattr(model.config, "num_hidden_layers", None)
    lists = [part for part in model.modules() if isinstance(part, nn.ModuleList) and len(part) == depth]
    layers = lists[0] if lists else []
    if count >= len(layers):
        problem = f"found {count}, and the network has {len(layers)} transformer layers."
        raise SettingError("network.frozen_layers", problem)
    first_trained = next(layers[count].parameters())
    for parameter in model.parameters():
        if parameter is first_trained:
            break
        parameter.requires_grad_(False)


def with_head(body: nn.Module, data: Texts | Pictures, outputs: int, dropout: float) -> nn.Module:
    """The body under a new linear head. One example shows how wide the body's vectors are."""
    first_vector = outputs_of(body.to(hardware.device()), data, "float32", rows=np.arange(1))
    return Headed(body, first_vector.shape[1], outputs, dropout).to(hardware.device())


def outputs_of(
    module: nn.Module, data: Texts | Pictures, precision: str, rows: np.ndarray | None = None
) -> np.ndarray:
    """A body's vectors or a whole network's logits, for some rows or for all."""
    if rows is None:
        rows = np.arange(len(data.lengths))
    positions = batches_by_length(data.lengths[rows], _SCORING_BATCH)
    hardware.make_ready()
    module.eval()
    outputs = []
    with torch.no_grad(), hardware.computing_in(precision), hardware.explaining_nondeterminism():
        for batch in prefetched(data.batch, [rows[batch_positions] for batch_positions in positions]):
            outputs.append(module(**hardware.to_device(batch)).float().cpu().numpy())
    original_order = np.argsort(np.concatenate(positions))
    return np.vstack(outputs)[original_order]


class Headed(nn.Module):
    """A body, dropout, and a linear head that gives the logits."""

    def __init__(self, body: nn.Module, width: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.body = body
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(width, outputs)

    def forward(self, **batch: torch.Tensor) -> torch.Tensor:
        return self.head(self.dropout(self.body(**batch)))


class _Transformer(nn.Module):
    def __init__(self, model: nn.Module, pooling: str) -> None:
        super().__init__()
        self.model = model
        self.pooling = pooling

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        states = self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        if self.pooling == "first":
            return states[:, 0]
        if self.pooling == "last":
            return states[torch.arange(len(states), device=states.device), attention_mask.sum(dim=1) - 1]
        mask = attention_mask[..., None]
        if self.pooling == "max":
            return states.masked_fill(mask == 0, -torch.inf).amax(dim=1)
        return (states * mask).sum(dim=1) / mask.sum(dim=1)


class _Backbone(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model.to(memory_format=torch.channels_last)

    def forward(self, pixel_values: torch.Tensor) -> torch.Tensor:
        output = self.model(pixel_values=pixel_values)
        # ViT's pooler is a layer that its classification checkpoints hold no weights for.
        pooler_has_weights = hasattr(getattr(self.model, "pooler", None), "dense")
        if getattr(output, "pooler_output", None) is not None and not pooler_has_weights:
            return output.pooler_output.flatten(1)
        states = output.last_hidden_state
        return states[:, 0] if states.ndim == 3 else states.mean(dim=(2, 3))


class _Recurrent(nn.Module):
    """A bidirectional LSTM, with each unit's highest value over the text."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, width, padding_idx=0)
        self.forwards = nn.LSTM(width, width, batch_first=True)
        self.backwards = nn.LSTM(width, width, batch_first=True)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        # Each text is reversed within its own length, so that padding always comes last.
        places = torch.arange(input_ids.shape[1], device=input_ids.device)
        mirror = (attention_mask.sum(dim=1, keepdim=True) - 1 - places).clamp(min=0)
        forward_states, _ = self.forwards(self.embedding(input_ids))
        backward_states, _ = self.backwards(self.embedding(input_ids.gather(1, mirror)))
        states = torch.cat([forward_states, backward_states], dim=2)
        return states.masked_fill(attention_mask[..., None] == 0, -1).amax(dim=1)
