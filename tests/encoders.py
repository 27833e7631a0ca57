"""Tiny stand-ins for the two encoders, with random weights, so that tests need no model hub.

The tiny text encoder's vector is nearly the mean of a random vector for each word, so texts that share words
lie close. It knows the words of `WORDS`, in which those of one group are translations of each other.
"""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from reliefbench.models.encoders import catalogue
from reliefbench.models.encoders.vectors import MAX_TOKENS, WIDTH

WORDS = [
    ["water", "eau", "agua", "dlo", "thirsty", "drink", "ماء"],
    ["food", "nourriture", "comida", "manje", "hungry", "eat", "طعام"],
    ["shelter", "abri", "refugio", "tent", "tents", "sleep", "ماوى"],
    ["medical", "medicine", "doctor", "medecin", "injured", "sick"],
    ["rescue", "trapped", "secours", "atrapados", "rubble"],
]
_HIDDEN = 8
_SHAPE = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 6, "layer_norm_eps": 1e-6}


class _Tensors(dict):
    def __init__(self):
        self.random = np.random.default_rng(0)

    def add(self, name, *shape, scale=0.02, mean=0):
        self[name] = self.random.normal(mean, scale, shape).astype(np.float32)

    def dense(self, name, outputs=WIDTH, inputs=WIDTH, scale=0.02):
        self.add(f"{name}.weight", outputs, inputs, scale=scale)
        self.add(f"{name}.bias", outputs)

    def norm(self, name):
        self.add(f"{name}.weight", WIDTH, mean=1)
        self.add(f"{name}.bias", WIDTH)

    def attention(self, name):
        for role in ("query", "key", "value"):
            self.dense(f"{name}.{role}", scale=0.05)

    def save(self, folder, config):
        folder.mkdir(parents=True, exist_ok=True)
        save_file(dict(self), folder / "model.safetensors", {"format": "pt"})
        (folder / "config.json").write_text(json.dumps(_SHAPE | config))
        return folder


def tiny_bert(folder):
    letters = [prefix + letter for prefix in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyz"]
    tokens = ["[UNK]", "[CLS]", *letters, *(word for group in WORDS for word in group)]
    number_of = {token: number for number, token in enumerate(tokens)}
    tensors = _Tensors()
    tensors.add("embeddings.word_embeddings.weight", len(tokens), WIDTH, scale=1)
    words = tensors["embeddings.word_embeddings.weight"]
    for group in WORDS:
        words[[number_of[word] for word in group]] = words[number_of[group[0]]]
    tensors.add("embeddings.position_embeddings.weight", MAX_TOKENS, WIDTH, scale=0.2)
    tensors.add("embeddings.token_type_embeddings.weight", 2, WIDTH, scale=0.1)
    tensors.norm("embeddings.LayerNorm")
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        tensors.attention(f"{layer}.attention.self")
        tensors.dense(f"{layer}.attention.output.dense")
        tensors.norm(f"{layer}.attention.output.LayerNorm")
        tensors.dense(f"{layer}.intermediate.dense", outputs=_HIDDEN, scale=0.05)
        tensors.dense(f"{layer}.output.dense", inputs=_HIDDEN, scale=0.2)
        tensors.norm(f"{layer}.output.LayerNorm")
    sizes = {"vocab_size": len(tokens), "intermediate_size": _HIDDEN, "max_position_embeddings": MAX_TOKENS}
    tensors.save(folder, {"model_type": "bert", **sizes})

    tokenizer = Tokenizer(models.WordPiece(number_of, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 1)])
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def tiny_dinov2(folder):
    patch = 56
    tensors = _Tensors()
    tensors.add("embeddings.cls_token", 1, 1, WIDTH)
    tensors.add("embeddings.position_embeddings", 1, 1 + 7 * 7, WIDTH, scale=0.5)
    tensors.add("embeddings.patch_embeddings.projection.weight", WIDTH, 3, patch, patch, scale=0.01)
    tensors.add("embeddings.patch_embeddings.projection.bias", WIDTH)
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        tensors.attention(f"{layer}.attention.attention")
        tensors.dense(f"{layer}.attention.output.dense")
        tensors.dense(f"{layer}.mlp.fc1")
        tensors.dense(f"{layer}.mlp.fc2")
        for number in (1, 2):
            tensors.norm(f"{layer}.norm{number}")
            tensors.add(f"{layer}.layer_scale{number}.lambda1", WIDTH, scale=0.5, mean=1)
    tensors.norm("layernorm")
    sizes = {"patch_size": patch, "image_size": 7 * patch, "mlp_ratio": 1}
    return tensors.save(folder, {"model_type": "dinov2", **sizes})


def install_tiny_encoders(checkpoints):
    """Put both into the cache that RELIEFBENCH_CACHE names, in the places of the real ones."""
    catalogue.build(catalogue.TEXT_ENCODER, tiny_bert(checkpoints / "text"))
    catalogue.build(catalogue.IMAGE_ENCODER, tiny_dinov2(checkpoints / "image"))
