"""Python's ONNX Runtime, as a judge that shares no code with the program's own."""

import os

import numpy as np
import onnx
from onnx import numpy_helper

# The runtime reads this as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime  # noqa: E402

onnxruntime.set_default_logger_severity(4)


def results_of(model, feeds, optimised=False):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if not optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options).run(None, feeds)


def read(path, declared):
    message, convert = {
        "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
        "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
    }.get(declared.WhichOneof("value"), (onnx.TensorProto, numpy_helper.to_array))
    return convert(message.FromString(path.read_bytes()))


def agree(ours, theirs, slack=0):
    """The slack is a share of the largest value, for a lossy edit."""
    if isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(agree, ours, theirs, [slack] * len(ours)))
    if theirs is None or ours is None:
        return ours is theirs
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return False
    if "float" not in ours.dtype.name:
        return np.array_equal(ours, theirs)
    tolerance = 1e-3 if ours.dtype.itemsize > 2 else 1e-2
    ours, theirs = ours.astype(float), theirs.astype(float)
    # A Fourier transform's zeros are as exact as its largest terms.
    scale = np.max(np.abs(theirs), where=np.isfinite(theirs), initial=1)
    return np.allclose(ours, theirs, tolerance, (1e-6 + slack) * scale, equal_nan=True)
