"""Runs ONNX's backend cases through the program's own input and output conversion."""

import os
import subprocess
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from oracle import agree, read
from peer import PeerTest

BACKEND = Path(onnx.__file__).parent / "backend/test/data"
# The runtime's answers to these differ from the standard's, also when Python calls it.
DISAGREEING = (
    "test_attention_3d_with_past_and_present_qk_matmul_softcap",
    "test_attention_4d_softcap_neginf_mask",
    "test_attention_4d_with_past_and_present_qk_matmul_bias_3d_mask_causal",
    "test_attention_4d_with_past_and_present_qk_matmul_bias_4d_mask_causal",
    "test_attention_4d_with_qk_matmul_softcap",
    "test_maxunpool_export_with_output_shape",
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
    "test_training_dropout",  # random
)


class BackendTest(PeerTest):
    def outcome_of(self, numbered):
        number, case = numbered
        data, results = case / "test_data_set_0", self.folder / str(number)
        storage = ["raw", "typed"][number % 2]
        command = [os.environ["ONNXSMITH"], "run", case / "model.onnx", "--inputs", data]
        done = subprocess.run(
            [*command, "--outputs", results, "--storage", storage], capture_output=True, text=True
        )
        if done.returncode != 0:
            is_refusal = done.returncode == 1 and "ONNX Runtime" in done.stderr
            if not is_refusal:
                return f"{case.name}: {done.stderr}"
            # The standard's own cases are valid, so a gap in the runtime is no error in them.
            command = [os.environ["ONNXSMITH"], "check", case / "model.onnx"]
            done = subprocess.run(command, capture_output=True, text=True)
            return f"{case.name}: {done.stdout}" if done.returncode else "unsupported"
        for index, output in enumerate(onnx.load(case / "model.onnx").graph.output):
            name = f"output_{index}.pb"
            if not agree(read(results / name, output.type), read(data / name, output.type)):
                return "disagreeing" if case.name.startswith(DISAGREEING) else case.name
        return "matching"

    def test_backend_cases_match_wherever_the_runtime_runs_them(self):
        cases = sorted(path.parent for path in BACKEND.glob("*/*/test_data_set_0"))
        with ThreadPoolExecutor(2) as pool:
            counts = Counter(pool.map(self.outcome_of, enumerate(cases)))
        print(dict(counts))
        self.assertLessEqual(set(counts), {"matching", "unsupported", "disagreeing"})
        self.assertGreaterEqual(counts["matching"], 1630)

    def test_maps_and_sequences_of_them_go_in_and_out(self):
        self.save(
            onnx.parser.parse_model(
                """<ir_version: 8, opset_import: ["": 18, "ai.onnx.ml": 1]>
                g (map(string, float) x) => (seq(map(int64, float)) y) {
                    v = ai.onnx.ml.DictVectorizer <string_vocabulary = ["a", "b"]> (x)
                    y = ai.onnx.ml.ZipMap <classlabels_int64s = [7, 9]> (v) }"""
            )
        )
        values = numpy_helper.from_list([np.float32(2), np.float32(0.5)])
        given = onnx.helper.make_map("x", onnx.TensorProto.STRING, [b"b", b"a"], values)
        (self.folder / "x.pb").write_bytes(given.SerializeToString())
        text = self.smith("run", "m.onnx", "--input", "x=x.pb", "--outputs", "out")
        self.assertIn("7: 0.5, 9: 2", text)
        written = onnx.SequenceProto.FromString((self.folder / "out/output_0.pb").read_bytes())
        self.assertEqual(numpy_helper.to_list(written), [{7: 0.5, 9: 2}])

    def test_arrays_as_numpy_saves_them_are_taken_and_given(self):
        self.save(
            onnx.parser.parse_model(
                """<ir_version: 8, opset_import: ["": 18]>
                g (float[N,2,3] x, float[N,2,3] zero) => (float[N,2,3] y) { y = Add (x, zero) }"""
            )
        )
        sample = np.asfortranarray(np.arange(6, dtype=">f8").reshape(2, 3))
        np.save(self.folder / "x.npy", sample)
        self.smith(
            "run", "m.onnx", "--inputs", ".", "--value", "zero=fill 0", "--outputs", "o", "--npy"
        )
        result = np.load(self.folder / "o/output_0.npy")
        self.assertEqual((result.dtype, result.tolist()), (np.float32, [sample.tolist()]))


if __name__ == "__main__":
    unittest.main()
