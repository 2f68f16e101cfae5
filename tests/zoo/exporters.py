"""Exports a network with either of PyTorch's exporters."""

from pathlib import Path

import torch
from measures import drift
from networks import Network
from runtime import outputs_of


def export(network: Network, exporter: str, file: Path) -> None:
    if exporter == "dynamo":
        options = {"dynamo": True, "dynamic_shapes": (tuple(network.inputs.values()),)}
    else:
        axes = network.inputs | network.outputs
        options = {"dynamo": False, "dynamic_axes": axes, "opset_version": 17}
    names = {"input_names": list(network.inputs), "output_names": list(network.outputs)}
    example = tuple(tensor.contiguous() for tensor in network.arguments(network.samples[-1]))
    torch.onnx.export(network.module, example, file, **names, **options)

    # A trace can bake in the example's sizes, and the program would be blamed for the result.
    sample = network.samples[0]
    error = drift([network.run(sample)], outputs_of(file, [sample]))
    if not error < 1e-3:
        raise ValueError(f"the export differs from PyTorch by {error:.2g} of the largest value")
