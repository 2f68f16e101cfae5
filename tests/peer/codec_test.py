"""Element types and tensor files, against Python's onnx and NumPy."""

import json
import unittest

import numpy as np
import onnx
from numpy.testing import assert_array_equal
from onnx import TensorProto, helper, numpy_helper
from peer import PeerTest, holding

NUMERIC = {n: t for n, t in TensorProto.DataType.items() if n not in ("UNDEFINED", "STRING")}
SUB_BYTE = {"INT4": 4, "UINT4": 4, "FLOAT4E2M1": 4, "INT2": 2, "UINT2": 2, "BOOL": 1}


def every_pattern():
    for name, code in NUMERIC.items():
        dtype = helper.tensor_dtype_to_np_dtype(code)
        if dtype.itemsize <= 2:
            count = 2 ** SUB_BYTE.get(name, 8 * dtype.itemsize)
            yield name, np.arange(count).astype(f"u{dtype.itemsize}").view(dtype)


def wide(array):
    with np.errstate(invalid="ignore"):
        return array.astype(np.float64)


class CodecTest(PeerTest):
    def weight(self):
        return numpy_helper.to_array(self.load().graph.initializer[0])

    def imported(self, like, array, *flags, status=0):
        self.save(holding(numpy_helper.from_array(like, "w")))
        np.save(self.folder / "w.npy", array)
        arguments = ["set-tensor", "m.onnx", "w", "--from", "w.npy", "-o", "out.onnx", *flags]
        return self.smith(*arguments, status=status)

    def test_every_bit_pattern_has_the_value_that_python_gives_it(self):
        for name, array in every_pattern():
            with self.subTest(name):
                self.save(holding(numpy_helper.from_array(array, "w")))
                self.smith("tensor", "m.onnx", "w", "--export", "w.csv")
                lines = (self.folder / "w.csv").read_text().split()
                words = {"true": "1", "false": "0"}
                shown = np.array([float(words.get(line, line)) for line in lines])
                assert_array_equal(wide(shown.astype(array.dtype)), wide(array))
                self.smith("tensor", "m.onnx", "w", "--export", "w.npy")
                exported, exact = wide(np.load(self.folder / "w.npy")), wide(array)
                assert_array_equal(exported, exact)
                assert_array_equal(np.signbit(exported[exact == 0]), np.signbit(exact[exact == 0]))

    def test_every_bit_pattern_survives_typed_storage(self):
        for name, array in every_pattern():
            with self.subTest(name):
                odd = np.tile(array, 70_000 // len(array) + 1)[:-1]
                raw = numpy_helper.from_array(odd, "w")
                self.save(holding(raw))
                self.smith("convert", "m.onnx", "out.onnx", "--storage", "typed")
                self.assertFalse(self.load().graph.initializer[0].HasField("raw_data"))
                self.assertEqual(self.weight().tobytes(), odd.tobytes())
                self.smith("convert", "out.onnx", "out.onnx", "--storage", "raw")
                self.assertEqual(self.load().graph.initializer[0], raw)

    def test_values_between_floats_round_as_python_rounds_them(self):
        for name, array in every_pattern():
            if "FLOAT" in name:
                with self.subTest(name):
                    steps = np.unique(wide(array)[np.isfinite(wide(array))])
                    # Python's float8e8m0 rounds all of its lowest step up.
                    steps = steps[1:] if name == "FLOAT8E8M0" else steps
                    shares = np.array([[0], [0.25], [0.5], [0.75]])
                    between = (steps[:-1] + shares * np.diff(steps)).astype(np.float32)
                    self.imported(np.ones(between.shape, array.dtype), between)
                    assert_array_equal(wide(self.weight()), wide(between.astype(array.dtype)))

    def test_statistics_of_large_tensors_are_those_of_numpy(self):
        numbers = np.random.default_rng(1).normal(0.4, 1, 2_200_001).clip(-1.4, 1.4)
        for name, code in NUMERIC.items():
            with self.subTest(name):
                is_positive = name.startswith("U") or name == "FLOAT8E8M0"
                array = (abs(numbers) + 0.1 if is_positive else numbers).astype(
                    helper.tensor_dtype_to_np_dtype(code)
                )
                self.save(holding(numpy_helper.from_array(array, "w")))
                found = json.loads(self.smith("tensor", "m.onnx", "w", "--json"))
                exact = wide(abs(array) if "COMPLEX" in name else array)
                expected = [exact.min(), exact.max(), exact.mean(), exact.std(), (exact == 0).sum()]
                ours = [found[key] for key in ("min", "max", "mean", "std", "zeros")]
                np.testing.assert_allclose(ours, expected, rtol=1e-11)

    def test_npy_files_import_in_every_order_and_version(self):
        values = np.arange(24).reshape(2, 3, 4) - 5
        self.save(holding(numpy_helper.from_array(np.zeros((2, 3, 4), np.int16), "w")))
        for version, dtype, order in [
            ((1, 0), ">f2", "F"),
            ((2, 0), ">i8", "C"),
            ((3, 0), ">c8", "F"),
        ]:
            with (self.folder / "w.npy").open("wb") as file:
                np.lib.format.write_array(file, values.astype(dtype, order=order), version)
            self.smith("set-tensor", "m.onnx", "w", "--from", "w.npy", "-o", "out.onnx")
            assert_array_equal(self.weight(), values.astype(np.int16), strict=True)

    def test_what_does_not_fit_is_refused_with_its_place(self):
        for dtype, value in [
            ("u1", 256),
            ("u1", -1),
            ("i4", 2.5),
            ("i8", np.nan),
            ("f2", 1e5),
            ("f4", 1j),
            ("?", 2),
        ]:
            self.assertIn(
                "element [1]", self.imported(np.zeros(2, dtype), np.array([1, value]), status=1)
            )
        self.assertIn("pickled", self.imported(np.zeros(1), np.array([None]), status=2))
        self.assertIn("--reshape", self.imported(np.zeros((2, 3)), np.zeros((3, 2)), status=1))
        self.assertFalse((self.folder / "out.onnx").exists())
        self.imported(np.zeros((2, 3)), np.ones((3, 2)), "--reshape")
        assert_array_equal(self.weight(), np.ones((3, 2)))

    def test_strings_go_through_npy_and_pb_and_are_no_formulas_in_csv(self):
        words = np.array([["=1+1", 'é, "x"'], ["", "-2"]])
        self.imported(np.full((2, 2), "", object), words.astype(">U9"))
        for name in ("s.npy", "s.pb", "s.csv"):
            self.smith("tensor", "out.onnx", "w", "--export", name)
        assert_array_equal(np.load(self.folder / "s.npy"), words)
        assert_array_equal(numpy_helper.to_array(onnx.load_tensor(self.folder / "s.pb")), words)
        self.assertEqual(
            (self.folder / "s.csv").read_text("utf-8-sig"), '\'=1+1,"é, ""x"""\n"",\'-2\n'
        )

    def test_an_export_never_replaces_the_model(self):
        self.save(holding(numpy_helper.from_array(np.ones(2), "w")), "m.pb")
        self.assertIn(
            "the model itself", self.smith("tensor", "m.pb", "w", "--export", "m.pb", status=2)
        )


if __name__ == "__main__":
    unittest.main()
