"""Writes the benchmark's models: python models.py FOLDER. Those that exist are kept."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDTH, HEADS = 32, 4


def model_of(nodes: list, weights: list, shape: list, last: str) -> onnx.ModelProto:
    ends = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in ("x", last)]
    graph = helper.make_graph(nodes, "bench", ends[:1], ends[1:], weights)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


class Transformer:
    """A decoder in the manner of PyTorch's TorchScript exporter: long scoped names, a Constant
    node for each small number, shape arithmetic, and one mask that feeds every layer."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights = [numpy_helper.from_array(np.array([WIDTH // HEADS // 2]), "half")]
        self.scope = self.cos = self.sin = ""
        self.counts: dict[str, int] = {}

    def op(self, kind: str, *inputs: str, **attributes: object) -> str:
        stem = f"/model/decoder/{self.scope}/{kind}"
        count = self.counts[stem] = self.counts.get(stem, -1) + 1
        name = f"{stem}_{count}" if count else stem
        self.nodes.append(helper.make_node(kind, inputs, [f"{name}_output_0"], name, **attributes))
        return f"{name}_output_0"

    def constant(self, value: object, dtype: type = np.int64) -> str:
        return self.op("Constant", value=numpy_helper.from_array(np.array(value, dtype)))

    def linear(self, x: str, name: str) -> str:
        outer, self.scope = self.scope, f"{self.scope}/{name}"
        weight = self.scope.replace("/", ".") + ".weight"
        self.weights.append(numpy_helper.from_array(np.eye(WIDTH, dtype=np.float32), weight))
        y = self.op("MatMul", x, weight)
        self.scope = outer
        return y

    def reshaped(self, x: str, like: str, *rest: int) -> str:
        sizes = [
            self.op("Gather", self.op("Shape", like), self.constant(k), axis=0) for k in (0, 1)
        ]
        parts = [self.op("Unsqueeze", size, self.constant([0])) for size in sizes]
        parts += [self.constant([size]) for size in rest]
        return self.op("Reshape", x, self.op("Concat", *parts, axis=0), allowzero=0)

    def normalized(self, x: str, scope: str) -> str:
        self.scope = scope
        square = self.op("Pow", x, self.constant(2, np.float32))
        mean = self.op("ReduceMean", square, axes=[-1], keepdims=1)
        root = self.op("Sqrt", self.op("Add", mean, self.constant(1e-6, np.float32)))
        return self.op("Cast", self.op("Div", x, root), to=TensorProto.FLOAT)

    def make_angles(self, x: str) -> None:
        self.scope = "rotary_emb"
        length = self.op("Gather", self.op("Shape", x), self.constant(1), axis=0)
        positions = self.op("Range", self.constant(0), length, self.constant(1))
        column = self.op("Unsqueeze", positions, self.constant([1]))
        rates = self.constant(np.tile(0.1 ** np.arange(WIDTH // HEADS // 2), 2), np.float32)
        angles = self.op("Mul", self.op("Cast", column, to=TensorProto.FLOAT), rates)
        self.cos, self.sin = self.op("Cos", angles), self.op("Sin", angles)

    def rotated(self, x: str) -> str:
        low = self.op("Slice", x, self.constant([0]), "half", self.constant([3]))
        high = self.op("Slice", x, "half", self.constant([2**63 - 1]), self.constant([3]))
        turned = self.op("Concat", self.op("Neg", high), low, axis=-1)
        return self.op("Add", self.op("Mul", x, self.cos), self.op("Mul", turned, self.sin))

    def layer(self, x: str, mask: str, index: int) -> str:
        h = self.normalized(x, f"layers.{index}/input_layernorm")
        self.scope = f"layers.{index}/self_attn"
        q, k, v = (
            self.op(
                "Transpose", self.reshaped(self.linear(h, name), h, HEADS, -1), perm=[0, 2, 1, 3]
            )
            for name in ("q_proj", "k_proj", "v_proj")
        )
        keys = self.op("Transpose", self.rotated(k), perm=[0, 1, 3, 2])
        scores = self.op("Add", self.op("MatMul", self.rotated(q), keys), mask)
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=-1), v)
        joined = self.reshaped(self.op("Transpose", mixed, perm=[0, 2, 1, 3]), h, -1)
        attended = self.linear(joined, "o_proj")
        self.scope = f"layers.{index}"
        x = self.op("Add", x, attended)
        h = self.normalized(x, f"layers.{index}/post_attention_layernorm")
        self.scope = f"layers.{index}/mlp"
        gate = self.linear(h, "gate_proj")
        gate = self.op("Mul", gate, self.op("Sigmoid", gate))
        h = self.linear(self.op("Mul", gate, self.linear(h, "up_proj")), "down_proj")
        self.scope = f"layers.{index}"
        return self.op("Add", x, h)


def transformer(node_count: int, *, tied: bool = True) -> onnx.ModelProto:
    net, x, index = Transformer(), "x", 0
    net.make_angles(x)
    net.scope = "mask"
    mask = net.op("Unsqueeze", net.op("ReduceMax", x, axes=[2], keepdims=1), net.constant([1]))
    while len(net.nodes) < node_count:
        x, index = net.layer(x, mask, index), index + 1
    if not tied:
        noise = np.random.default_rng(1)
        for weight in net.weights[1:]:
            weight.raw_data = (noise.standard_normal((WIDTH, WIDTH), np.float32) / 8).tobytes()
        return model_of(net.nodes, net.weights, ["batch", "seq", WIDTH], x)
    # Small weights, as in exports with tiny widths: the structure is what is measured.
    for weight in net.weights[2:]:
        net.nodes.insert(0, helper.make_node("Identity", [net.weights[1].name], [weight.name]))
    return model_of(net.nodes, net.weights[:2], ["batch", "seq", WIDTH], x)


def windowed() -> onnx.ModelProto:
    """Twelve blocks of fixed sizes, which are mostly arithmetic on shapes, as in Swin-T."""
    net, x, noise = Transformer(), "x", np.random.default_rng(1)
    side, width = 14, 528

    def dense(value: str, rows: int, columns: int) -> str:
        weight, bias = (f"{net.scope}.{part}{rows}" for part in ("weight", "bias"))
        values = noise.standard_normal((rows + 1, columns), np.float32) / rows**0.5
        net.weights.append(numpy_helper.from_array(values[1:].astype(np.float32), weight))
        net.weights.append(numpy_helper.from_array(values[0].astype(np.float32), bias))
        return net.op("Add", net.op("MatMul", value, weight), bias)

    def size(value: str, axis: int, divisor: int) -> str:
        whole = net.op("Gather", net.op("Shape", value), net.constant(axis), axis=0)
        part = net.op("Cast", net.op("Div", whole, net.constant(divisor)), to=TensorProto.INT64)
        return net.op("Unsqueeze", part, net.constant([0]))

    def regrouped(value: str) -> str:
        seven = net.constant([7])
        windows = [size(value, 0, 1), size(value, 1, 7), seven, size(value, 2, 7), seven]
        split = net.op("Reshape", value, net.op("Concat", *windows, size(value, 3, 1), axis=0))
        whole = net.op("Concat", *(size(value, axis, 1) for axis in range(4)), axis=0)
        return net.op("Reshape", net.op("Transpose", split, perm=[0, 1, 3, 2, 4, 5]), whole)

    for block in range(12):
        net.scope = f"blocks.{block}"
        h = x
        for _ in range(6):
            h = regrouped(h)
        places = net.op("Range", net.constant(0), net.constant(width), net.constant(block + 1))
        scale = net.op("ReduceMean", net.op("Sin", net.op("Cast", places, to=TensorProto.FLOAT)))
        h = dense(net.op("Tanh", dense(h, width, 4 * width)), 4 * width, width)
        x = net.op("Add", x, net.op("Mul", h, scale))
    return model_of(net.nodes, net.weights[1:], [1, side, side, width], x)


def with_dropouts(count: int, width: int) -> onnx.ModelProto:
    noise = np.random.default_rng(1)
    arrays = (noise.random((width, width), np.float32) for _ in range(count))
    model = stack([numpy_helper.from_array(a, f"w{index}") for index, a in enumerate(arrays)])
    nodes = list(model.graph.node)
    del model.graph.node[:]
    for node in nodes:
        model.graph.node.append(helper.make_node("Dropout", node.input[:1], [f"{node.name}_in"]))
        node.input[0] = f"{node.name}_in"
        model.graph.node.append(node)
    return model


def stack(weights: list[TensorProto]) -> onnx.ModelProto:
    values = ["x"] + [f"h{index}" for index in range(len(weights))]
    nodes = [
        helper.make_node("Gemm", [values[index], weight.name], [values[index + 1]], f"fc{index}")
        for index, weight in enumerate(weights)
    ]
    return model_of(nodes, weights, [1, weights[0].dims[0]], values[-1])


def inline(count: int, width: int) -> onnx.ModelProto:
    values = np.random.default_rng(1).random((width, width), np.float32)
    return stack([numpy_helper.from_array(values, f"w{index}") for index in range(count)])


def steady(count: int, width: int) -> onnx.ModelProto:
    """Its values keep their size from layer to layer, as those of a trained model do."""
    values = np.random.default_rng(1).standard_normal((width, width), np.float32) / width**0.5
    layers = (np.roll(values, index, axis=0) for index in range(count))
    return stack([numpy_helper.from_array(w, f"w{index}") for index, w in enumerate(layers)])


def with_last_weight_changed(model: onnx.ModelProto) -> onnx.ModelProto:
    last = model.graph.initializer[-1]
    last.raw_data = last.raw_data[:-4] + bytes(4)
    return model


def renumbered(model: onnx.ModelProto) -> onnx.ModelProto:
    for index, node in enumerate(model.graph.node):
        node.name = f"{node.op_type}_{index}"
    return model


def external(folder: Path) -> onnx.ModelProto:
    width, count = 8192, 32
    size = width * width * 4
    with (folder / "external.data").open("wb") as data:
        data.truncate(size * count)  # sparse, so it takes no room
    weights = []
    for index in range(count):
        weight = TensorProto(name=f"w{index}", data_type=TensorProto.FLOAT, dims=[width, width])
        weight.data_location = TensorProto.EXTERNAL
        entries = {"location": "external.data", "offset": index * size, "length": size}
        for key, value in entries.items():
            weight.external_data.add(key=key, value=str(value))
        weights.append(weight)
    return stack(weights)


def normal(folder: Path, dtype: type, mebibytes: int) -> onnx.ModelProto:
    """One weight of normally distributed values, in a data file of its own."""
    rows = mebibytes * 2**20 // np.dtype(dtype).itemsize // 512
    name = f"{np.dtype(dtype).name}_{mebibytes}.data"
    values = np.random.default_rng(1).standard_normal((rows, 512), np.float32) * 0.02
    values.astype(dtype).tofile(folder / name)
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    weight = TensorProto(name="w", data_type=kind, dims=[rows, 512])
    weight.data_location = TensorProto.EXTERNAL
    weight.external_data.add(key="location", value=name)
    return stack([weight])


def chain(length: int) -> onnx.ModelProto:
    values = ["x"] + [f"v{index}" for index in range(length)]
    nodes = [helper.make_node("Elu", [values[k]], [values[k + 1]]) for k in range(length)]
    return model_of(nodes, [], [1, 8], values[-1])


def wide(branches: int) -> onnx.ModelProto:
    values = [f"v{index}" for index in range(branches)]
    nodes = [helper.make_node("Relu", ["x"], [value]) for value in values]
    return model_of([*nodes, helper.make_node("Sum", values, ["y"])], [], [1, 8], "y")


def clipped(length: int) -> onnx.ModelProto:
    """A chain in which every tenth node is a Clip, and all of those share one bound."""
    model = chain(length)
    model.graph.initializer.append(numpy_helper.from_array(np.array(0, np.float32), "zero"))
    for node in model.graph.node[::10]:
        node.op_type = "Clip"
        node.input.append("zero")
    return model


def unsorted(length: int) -> onnx.ModelProto:
    """A chain from its end to its start, with every second node an Identity."""
    model = chain(length)
    for node in model.graph.node[::2]:
        node.op_type = "Identity"
    model.graph.node.reverse()
    return model


def nested_calls(count: int) -> onnx.ModelProto:
    """Functions of which each calls the next."""
    imports = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]
    calls = [helper.make_node(f"F{k}", ["x"], ["y"], domain="local") for k in range(count)]
    bodies = [*calls[1:], helper.make_node("Relu", ["x"], ["y"])]
    model = model_of(calls[:1], [], [1, 8], "y")
    model.opset_import.append(imports[1])
    for index, body in enumerate(bodies):
        model.functions.append(
            helper.make_function("local", f"F{index}", ["x"], ["y"], [body], imports)
        )
    return model


def crowded() -> onnx.ModelProto:
    """Long lists, long and many metadata values, and many inputs."""
    floats = np.random.default_rng(1).random(500_000, np.float32).tolist()
    names = [f"x{index}" for index in range(1000)]
    nodes = [
        helper.make_node("Table", names[:1], ["t"], domain="bench", floats=floats),
        helper.make_node("Words", ["t"], ["w"], domain="bench", words=["a"]),
        helper.make_node("Sum", ["w", *names], ["y"]),
    ]
    model = model_of(nodes, [], [2], "y")
    del model.graph.input[:]
    model.graph.input.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [2]) for name in names
    )
    model.opset_import.add(domain="bench", version=1)
    tokenizer = ",".join(f'"token{index}":{index}' for index in range(210_000))
    helper.set_model_props(
        model, {"tokenizer": tokenizer} | {f"key{index}": "value" for index in range(500)}
    )
    return model


def open_axes() -> onnx.ModelProto:
    sizes = "[A,B,C,D,E,F,G,H,I]"
    return onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 13]> g (float{sizes} x) => (float{sizes} y) {{
        m = ReduceMean <axes = [-1]> (x) y = Sub (x, m) }}"""
    )


def published(name: str) -> onnx.ModelProto:
    """One of the real networks, without weights, that come with onnx."""
    return onnx.load(Path(onnx.__file__).parent / f"backend/test/data/light/light_{name}.onnx")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    makers: dict[str, Callable[[], onnx.ModelProto]] = {
        "one": lambda: inline(1, 4),
        "inline": lambda: inline(36, 2048),
        "inline_changed": lambda: with_last_weight_changed(inline(36, 2048)),
        "steady": lambda: steady(36, 2048),
        "external": lambda: external(folder),
        "float32_1": lambda: normal(folder, np.float32, 1),
        "float32_1024": lambda: normal(folder, np.float32, 1024),
        "float16_1024": lambda: normal(folder, np.float16, 1024),
        "chain10k": lambda: chain(10_000),
        "chain100k": lambda: chain(100_000),
        "clipped100k": lambda: clipped(100_000),
        "unsorted10k": lambda: unsorted(10_000),
        "unsorted100k": lambda: unsorted(100_000),
        "calls3k": lambda: nested_calls(3_000),
        "calls30k": lambda: nested_calls(30_000),
        "wide10k": lambda: wide(10_000),
        "wide100k": lambda: wide(100_000),
        "crowded": crowded,
        "open_axes": open_axes,
        "resnet50": lambda: published("resnet50"),
        "inception_v1": lambda: published("inception_v1"),
        "densenet121": lambda: published("densenet121"),
        "deep1k": lambda: transformer(950),
        "untied7k": lambda: transformer(7_000, tied=False),
        "untied10k": lambda: transformer(10_000, tied=False),
        "untied100k": lambda: transformer(100_000, tied=False),
        "windowed": windowed,
        "dropouts": lambda: with_dropouts(36, 2048),
        "deep10k": lambda: transformer(9_500),
        "deep18k": lambda: transformer(17_000),
        "deep18k_renumbered": lambda: renumbered(transformer(17_000)),
        "deep100k": lambda: transformer(95_000),
    }
    for name, make in makers.items():
        if not (path := folder / f"{name}.onnx").exists():
            path.with_suffix(".tmp").write_bytes(make().SerializeToString())
            path.with_suffix(".tmp").rename(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
