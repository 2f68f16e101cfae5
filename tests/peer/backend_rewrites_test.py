"""Rewrites ONNX's backend cases, and holds the results to their stored outputs.

Each edit takes every twelfth case. BACKEND_STRIDE=1 takes them all.
"""

import os
import subprocess
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
from oracle import agree, read, results_of
from peer import PeerTest

CASES = sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir())
STRIDE = int(os.environ.get("BACKEND_STRIDE", "12"))


def gives_stored_outputs(model, case, slack=0):
    graph, data = onnx.load(case / "model.onnx").graph, case / "test_data_set_0"
    inputs = enumerate(graph.input)
    feeds = {value.name: read(data / f"input_{k}.pb", value.type) for k, value in inputs}
    stored = [read(data / f"output_{k}.pb", value.type) for k, value in enumerate(graph.output)]
    return agree(results_of(model, feeds), stored, slack)


def is_valid(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except onnx.shape_inference.InferenceError:
        return False
    return True


class BackendRewritesTest(PeerTest):
    def outcome_of(self, case, command, arguments, slack):
        try:
            if not gives_stored_outputs(case / "model.onnx", case):
                return "not judged"
        except Exception:  # The runtime's errors have no base of their own.
            return "not judged"
        result = self.folder / f"{case.name}.onnx"
        inputs = ["--inputs", case / "test_data_set_0"] if slack else []
        line = [os.environ["ONNXSMITH"], command, case / "model.onnx", *arguments, *inputs]
        done = subprocess.run([*line, "-o", result], capture_output=True, text=True)
        if done.returncode == 1 and not result.exists():
            return "refused"
        if done.returncode != 0:
            return f"{case.name}: {done.stderr}"
        try:
            if is_valid(case / "model.onnx"):
                onnx.checker.check_model(result, full_check=True)
            return "right" if gives_stored_outputs(result, case, slack) else f"{case.name} is wrong"
        except Exception as error:
            # The result is valid, and the program has said that the runtime lacks the kernel.
            is_told = "NOT_IMPLEMENTED" in str(error) and "not verified" in done.stdout
            return "refused" if is_told else f"{case.name}: {error}"

    def sweep(self, line, least_right, cases=None, slack=0):
        """Refusals harm nobody, but they count against the share that has to be right."""
        command, *arguments = line.split()
        cases = cases or CASES[len(line) % STRIDE :: STRIDE]
        with ThreadPoolExecutor(2) as pool:
            counts = Counter(
                pool.map(lambda case: self.outcome_of(case, command, arguments, slack), cases)
            )
        print(line, dict(counts))
        self.assertLessEqual(set(counts), {"right", "refused", "not judged"})
        self.assertGreaterEqual(
            counts["right"], least_right * (counts["right"] + counts["refused"])
        )
        self.assertGreater(counts["right"] + counts["refused"], len(cases) / 2)

    def test_simplify(self):
        self.sweep("simplify", 0.99)

    def test_expand(self):
        self.sweep("expand op:*", 0.3)

    def test_expand_of_every_attention(self):
        cases = [case for case in CASES if case.name.startswith("test_attention")]
        self.sweep("expand op:*", 1, [case for case in cases if "expanded" not in case.name])

    def test_fuse(self):
        self.sweep("fuse", 0.99)

    def test_opset_up(self):
        self.sweep("set-version --opset 26", 0.95)

    def test_opset_down(self):
        self.sweep("set-version --opset 13", 0.6)

    def test_fit(self):
        self.sweep("fit --target webgpu", 0.4)

    def test_float16(self):
        self.sweep("precision float16", 0.8, slack=0.02)


if __name__ == "__main__":
    unittest.main()
