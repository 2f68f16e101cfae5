"""Runs the program on files that Python's onnx and NumPy write and read."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import onnx
from onnx import helper


def holding(*tensors):
    value = [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1])]
    return helper.make_model(helper.make_graph([], "g", value, value, tensors))


class PeerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def smith(self, *arguments, status=0, stream=None):
        command = [os.environ["ONNXSMITH"], *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return getattr(done, stream or ("stdout" if status == 0 else "stderr"))

    def save(self, model, name="m.onnx"):
        onnx.save(model, self.folder / name)

    def load(self, name="out.onnx"):
        return onnx.load(self.folder / name)
