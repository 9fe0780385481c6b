"""Turns a BERT model's published weights into an ONNX graph, so that running it needs no PyTorch.

The graph takes one unpadded text. Its matrices are stored as small integers, which a processor multiplies
about three times as fast. The operators: https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_RUNTIME = "com.microsoft"
# Seven bits, since with eight the sums overflow on processors that lack VNNI.
_LARGEST = 63
_BLOCK = 128


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self.weights = weights
        self.epsilon = epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def look_up(self, name: str, ids: str) -> str:
        return self.add("Gather", self.constant(self.weights[f"embeddings.{name}.weight"]), ids)

    def linear(self, value: str, name: str) -> str:
        matrix, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        scale = np.abs(matrix).max(axis=0) / _LARGEST + np.float32(1e-12)
        integers = np.round(matrix / scale).astype(np.int8)
        constants = map(self.constant, (integers, scale, np.zeros(len(scale), np.int8), bias))
        return self.add("DynamicQuantizeMatMul", value, *constants, domain=_RUNTIME)

    def finer_linear(self, value: str, name: str) -> str:
        """Slower, but each block of values has its own scale, so a few large ones blur no others."""
        matrix, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        blocks = matrix.reshape(len(matrix), -1, _BLOCK)
        scale = np.abs(blocks).max(axis=2, keepdims=True) / 127 + np.float32(1e-12)
        constants = map(self.constant, ((np.round(blocks / scale) + 128).astype(np.uint8), scale.ravel()))
        shape = {"N": matrix.shape[0], "K": matrix.shape[1], "block_size": _BLOCK, "bits": 8}
        product = self.add("MatMulNBits", value, *constants, domain=_RUNTIME, accuracy_level=4, **shape)
        return self.add("Add", product, self.constant(bias))

    def normalised_sum(self, one: str, other: str, name: str) -> str:
        constants = (self.constant(self.weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return self.add("LayerNormalization", self.add("Add", one, other), *constants, epsilon=self.epsilon)


def to_onnx(weights: dict[str, NDArray[Any]], config: dict[str, Any], *, finer: bool = False) -> bytes:
    """From `tokens`, `types` and `positions`, each of shape (1, length), to a classifier's logit.

    A model with no classifier gives the mean of its tokens' states, as a unit vector.
    `finer` halves the error of rounding, much of which comes from the last step of each layer.
    """
    classifies = "classifier.weight" in weights
    named = {name.removeprefix("bert."): value for name, value in weights.items()}
    graph = _Graph(named, config["layer_norm_eps"])
    narrow = graph.finer_linear if finer else graph.linear
    words = graph.add(
        "Add", graph.look_up("word_embeddings", "tokens"), graph.look_up("token_type_embeddings", "types")
    )
    state = graph.normalised_sum(words, graph.look_up("position_embeddings", "positions"), "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer, asking = f"encoder.layer.{number}", state
        if (
            classifies and number == config["num_hidden_layers"] - 1
        ):  # The logit depends on the first token alone.
            asking = graph.add("Gather", state, graph.constant(np.array([0])), axis=1)
        attended = graph.add(
            "MultiHeadAttention",
            graph.linear(asking, f"{layer}.attention.self.query"),
            graph.linear(state, f"{layer}.attention.self.key"),
            graph.linear(state, f"{layer}.attention.self.value"),
            domain=_RUNTIME,
            num_heads=config["num_attention_heads"],
        )
        name = f"{layer}.attention.output"
        state = graph.normalised_sum(graph.linear(attended, f"{name}.dense"), asking, name)
        wide = graph.add("Gelu", graph.linear(state, f"{layer}.intermediate.dense"), domain=_RUNTIME)
        state = graph.normalised_sum(narrow(wide, f"{layer}.output.dense"), state, f"{layer}.output")
    if classifies:
        result = graph.linear(graph.add("Tanh", graph.linear(state, "pooler.dense")), "classifier")
    else:
        result = graph.add("LpNormalization", graph.add("ReduceMean", state, axes=[1]))
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"])
        for name in ("tokens", "types", "positions")
    ]
    output = helper.make_tensor_value_info(result, TensorProto.FLOAT, [1, 1, "width"])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())
