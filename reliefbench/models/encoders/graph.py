"""An ONNX graph under construction, with the layers that transformers are made of."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_FUSED = "com.microsoft"  # the domain of ONNX Runtime's fused operators
# On x86 CPUs without VNNI, pairs of 8-bit products are summed in 16 bits. Weights up to 63 cannot overflow
# there, so every CPU computes the same integers.
_LARGEST_WEIGHT = 63


def quantised(matrix: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """A matrix as integers from -`largest` to `largest`, and the scale of each of its rows."""
    scales = (np.maximum(abs(matrix).max(axis=1), 1e-12) / largest).astype(np.float32)
    scaled = matrix / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


class Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Any operator. An input is the name of an earlier result, or an array."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"result_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, states: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """A dense layer in 8 bits. Its input is quantised as a whole, so run one text or image at a time."""
        integers, scales = quantised(weight, _LARGEST_WEIGHT)
        no_zero_point = ""
        return self.node(
            "DynamicQuantizeMatMul", states, integers.T, scales, no_zero_point, bias, domain=_FUSED
        )

    def attention(self, queries: str, keys: str, values: str, heads: int) -> str:
        return self.node("MultiHeadAttention", queries, keys, values, num_heads=heads, domain=_FUSED)

    def gelu(self, states: str) -> str:
        return self.node("Gelu", states, domain=_FUSED)

    def layer_norm(self, states: str, weight: np.ndarray, bias: np.ndarray, epsilon: float) -> str:
        return self.node("LayerNormalization", states, weight, bias, epsilon=epsilon)

    def serialised(self, model_input: onnx.ValueInfoProto, result: str) -> bytes:
        model_output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", [model_input], [model_output], self._constants)
        operator_sets = [helper.make_opsetid("", 20), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=operator_sets, ir_version=10).SerializeToString()
