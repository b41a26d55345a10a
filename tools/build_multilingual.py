"""Write the graph of the multilingual embedder: BERT's layers, with no weights in it.

pip install onnx && python -m tools.build_multilingual
"""

import onnx
from onnx import TensorProto, helper

from wdma_core.models.multilingual.weights import GRAPH

LAYERS, WIDTH, INNER, HEADS, EPSILON = 12, 384, 1536, 12, 1e-12
RUNTIME = "com.microsoft"


class Graph:
    def __init__(self):
        self.nodes, self.weights = [], []

    def weight(self, name, *shape, kind=TensorProto.FLOAT):
        """Declare a weight that is handed over when the graph is loaded."""
        tensor = TensorProto(name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="elsewhere")
        self.weights.append(tensor)
        return name

    def step(self, operator, *inputs, domain=RUNTIME, **attributes):
        output = f"step{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def dense(self, name, given, rows=WIDTH, columns=WIDTH):
        matrix = self.weight(f"{name}.weight", rows, columns, kind=TensorProto.INT8)
        scale, bias = self.weight(f"{name}.scale", columns), self.weight(f"{name}.bias", columns)
        return self.step("DynamicQuantizeMatMul", given, matrix, scale, "", bias)

    def norm_weights(self, name):
        return self.weight(f"{name}.LayerNorm.weight", WIDTH), self.weight(f"{name}.LayerNorm.bias", WIDTH)

    def added(self, name, given, skipped, rows):
        dense = self.dense(f"{name}.dense", given, rows)
        return self.step("SkipLayerNormalization", dense, skipped, *self.norm_weights(name), epsilon=EPSILON)

    def layer(self, name, given):
        parts = [self.dense(f"{name}.attention.self.{part}", given) for part in ("query", "key", "value")]
        attended = self.step("MultiHeadAttention", *parts, num_heads=HEADS)
        middle = self.added(f"{name}.attention.output", attended, given, WIDTH)
        inner = self.step("Gelu", self.dense(f"{name}.intermediate.dense", middle, columns=INNER))
        return self.added(f"{name}.output", inner, middle, INNER)


def model():
    graph = Graph()
    last = graph.step("LayerNormalization", "rows", *graph.norm_weights("embeddings"), domain="", epsilon=EPSILON)
    for number in range(LAYERS):
        last = graph.layer(f"encoder.layer.{number}", last)
    ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", WIDTH])] for name in ("rows", last))
    return helper.make_model(
        helper.make_graph(graph.nodes, "multilingual", *ends, graph.weights),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
        ir_version=8,
    )


if __name__ == "__main__":
    onnx.save(model(), GRAPH)
