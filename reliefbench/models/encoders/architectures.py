"""BERT and DINOv2 as ONNX graphs, built from a model's config.json and model.safetensors without torch."""

from pathlib import Path

import numpy as np
from onnx import TensorProto, helper
from safetensors.numpy import load_file

from reliefbench.models.encoders.graph import Graph, quantised
from reliefbench.store.files import read_json


class _Transformer(Graph):
    """A graph whose layers take their weights from a checkpoint, by the names that they have there."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.config = read_json(folder / "config.json")
        self.tensors = load_file(folder / "model.safetensors")

    def layer_names(self) -> list[str]:
        return [f"encoder.layer.{number}" for number in range(self.config["num_hidden_layers"])]

    def dense(self, states: str, name: str, gain: np.ndarray | None = None) -> str:
        """`gain` multiplies each output. It is folded into the weights, and so costs no time."""
        weight = self.tensors[f"{name}.weight"]
        bias = self.tensors[f"{name}.bias"]
        if gain is not None:
            weight = weight * gain[:, None]
            bias = bias * gain
        return self.linear(states, weight, bias)

    def normalised(self, states: str, name: str) -> str:
        weight = self.tensors[f"{name}.weight"]
        bias = self.tensors[f"{name}.bias"]
        return self.layer_norm(states, weight, bias, self.config["layer_norm_eps"])

    def attended(self, asking: str, states: str, name: str) -> str:
        """What the tokens in `asking` gather from all the tokens in `states`."""
        queries = self.dense(asking, f"{name}.query")
        keys = self.dense(states, f"{name}.key")
        values = self.dense(states, f"{name}.value")
        return self.attention(queries, keys, values, self.config["num_attention_heads"])

    def first_token(self, states: str) -> str:
        return self.node("Gather", states, np.array([0]), axis=1)


def bert(folder: Path) -> bytes:
    """From one text's token ids, of shape (1, tokens), to the mean of their last states."""
    model = _Transformer(folder)
    states = model.normalised(_token_embeddings(model, "ids"), "embeddings.LayerNorm")
    for layer in model.layer_names():
        gathered = model.attended(states, states, f"{layer}.attention.self")
        update = model.dense(gathered, f"{layer}.attention.output.dense")
        states = model.normalised(model.node("Add", states, update), f"{layer}.attention.output.LayerNorm")
        hidden = model.gelu(model.dense(states, f"{layer}.intermediate.dense"))
        update = model.dense(hidden, f"{layer}.output.dense")
        states = model.normalised(model.node("Add", states, update), f"{layer}.output.LayerNorm")
    mean = model.node("ReduceMean", states, np.array([1]))
    return model.serialised(helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "tokens"]), mean)


def _token_embeddings(model: _Transformer, ids: str) -> str:
    """The table of words is four fifths of the model, so it is kept in 8 bits too."""
    integers, scales = quantised(model.tensors["embeddings.word_embeddings.weight"], 127)
    rows = model.node("Cast", model.node("Gather", integers, ids), to=TensorProto.FLOAT)
    words = model.node("Mul", rows, model.node("Gather", scales[:, None], ids))

    first_segment = model.tensors["embeddings.token_type_embeddings.weight"][0]
    all_positions = model.tensors["embeddings.position_embeddings.weight"] + first_segment
    length = model.node("Shape", ids, start=1)
    positions = model.node("Slice", all_positions, np.array([0]), length)
    return model.node("Add", words, positions)


def dinov2(folder: Path, side: int) -> bytes:
    """From one normalised image, of shape (1, 3, side, side), to the last state of its class token."""
    model = _Transformer(folder)
    states = _patch_embeddings(model, "pixels", side)
    layers = model.layer_names()
    for layer in layers:
        normalised = model.normalised(states, f"{layer}.norm1")
        asking = normalised
        if layer == layers[-1]:  # only the class token's state is wanted from here on
            asking = model.first_token(normalised)
            states = model.first_token(states)
        gathered = model.attended(asking, normalised, f"{layer}.attention.attention")
        gain = model.tensors[f"{layer}.layer_scale1.lambda1"]
        states = model.node("Add", states, model.dense(gathered, f"{layer}.attention.output.dense", gain))

        hidden = model.gelu(model.dense(model.normalised(states, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
        gain = model.tensors[f"{layer}.layer_scale2.lambda1"]
        states = model.node("Add", states, model.dense(hidden, f"{layer}.mlp.fc2", gain))
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, side, side])
    return model.serialised(pixels, model.normalised(states, "layernorm"))


def _patch_embeddings(model: _Transformer, pixels: str, side: int) -> str:
    """The class token and then a token for each patch, each with its position."""
    patch = model.config["patch_size"]
    width = model.config["hidden_size"]
    weight = model.tensors["embeddings.patch_embeddings.projection.weight"]
    bias = model.tensors["embeddings.patch_embeddings.projection.bias"]
    grid = model.node("Conv", pixels, weight, bias, strides=[patch, patch])

    # The model learnt positions for larger images, and scales them to the grid at hand.
    positions = model.tensors["embeddings.position_embeddings"]
    learnt_side = model.config["image_size"] // patch
    learnt_grid = positions[:, 1:].reshape(1, learnt_side, learnt_side, width).transpose(0, 3, 1, 2)
    shape = np.array([1, width, side // patch, side // patch])
    grid = model.node("Add", grid, model.node("Resize", learnt_grid, "", "", shape, mode="cubic"))

    patches = model.node("Transpose", model.node("Reshape", grid, np.array([1, width, -1])), perm=[0, 2, 1])
    class_token = model.tensors["embeddings.cls_token"] + positions[:, :1]
    return model.node("Concat", class_token, patches, axis=1)
