"""The model that the manual's commands and pictures use: a small residual image classifier."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Network:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        self.random = np.random.default_rng(7)

    def constant(self, name: str, values: np.ndarray) -> str:
        self.weights.append(numpy_helper.from_array(values, name))
        return name

    def weight(self, name: str, *shape: int) -> str:
        spread = np.sqrt(1 / np.prod(shape[1:] or [100]))
        return self.constant(name, self.random.normal(0, spread, shape).astype(np.float32))

    def add(
        self, module: str, op: str, *inputs: str, output: str = "", **attributes: object
    ) -> str:
        name = f"/{module}/{op}"
        output = output or f"{name}_output_0"
        self.nodes.append(helper.make_node(op, inputs, [output], name, **attributes))
        return output

    def conv(self, module: str, source: str, before: int, after: int, stride: int = 1) -> str:
        stem = module.replace("/", ".")
        weight = self.weight(f"{stem}.weight", after, before, 3, 3)
        bias = self.weight(f"{stem}.bias", after)
        window = {"kernel_shape": [3, 3], "pads": [1] * 4, "strides": [stride] * 2}
        return self.add(module, "Conv", source, weight, bias, **window)

    def block(self, module: str, source: str, width: int) -> str:
        inner = self.add(module, "Relu", self.conv(f"{module}/conv1", source, width, width))
        return self.add(module, "Add", source, self.conv(f"{module}/conv2", inner, width, width))


def write_example(path: Path) -> None:
    net = Network()
    value = net.add("stem", "Relu", net.conv("stem", "image", 3, 32, stride=2))
    for index in range(8):
        value = net.block(f"body/layers.{index}", value, 32)
    value = net.add("neck", "Relu", net.conv("neck", value, 32, 64, stride=2))
    for index in range(2):
        value = net.block(f"top/layers.{index}", value, 64)
    value = net.add("head", "GlobalAveragePool", value)
    value = net.add(
        "head", "Reshape", value, net.constant("flat", np.array([1, 64])), output="features"
    )
    value = net.add(
        "head",
        "Gemm",
        value,
        net.weight("fc.weight", 100, 64),
        net.weight("fc.bias", 100),
        transB=1,
    )
    bounds = [
        net.constant(name, np.array([at]))
        for name, at in (("starts", 0), ("ends", 10), ("axes", 1))
    ]
    net.add("head", "Softmax", net.add("head", "Slice", value, *bounds), output="scores")
    graph = helper.make_graph(
        net.nodes,
        "classifier",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, 64, 64])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [1, 10])],
        net.weights,
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path
    )
