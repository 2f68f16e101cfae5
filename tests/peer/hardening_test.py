"""Damages models and kills saves. DAMAGE_ROUNDS and DAMAGE_MODELS (a folder) make more of it."""

import os
import random
import re
import resource
import subprocess
import time
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from peer import PeerTest, holding

PROGRAM = os.environ["ONNXSMITH"]
PUBLISHED = Path(onnx.__file__).parent / "backend/test/data/light"
ODD_NUMBERS = [0, -1, 1, 7, 2**31, 2**63 - 1, -(2**63)]


def damage_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 3, 30])):
        at = chance.randrange(len(data))
        data[at : at + chance.choice([1, 1, 1, 1, 0, 9])] = chance.randbytes(1)
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)


def damage_meaning(data, chance):
    """Leaves a file that parses, and so gets further."""
    model = onnx.ModelProto.FromString(data)
    nodes, weights = model.graph.node, model.graph.initializer
    for _ in range(chance.choice([1, 5, 40])):
        node, other = chance.choice(nodes), chance.choice(nodes)
        lists = [item.ints for item in node.attribute] + [item.t.dims for item in node.attribute]
        numbers = chance.choice([*lists, chance.choice(weights).dims if weights else []])
        match chance.randrange(6):
            case 0:
                node.op_type = other.op_type
            case 1:
                node.input[-1:] = other.output
            case 2:
                node.output[:] = other.output[: chance.randrange(2)]
            case 3:
                node.attribute.extend(list(other.attribute))
            case 4 if weights:
                chance.choice(weights).data_type = chance.randrange(30)
            case _ if numbers:
                numbers[chance.randrange(len(numbers))] = chance.choice(ODD_NUMBERS)
    return model.SerializeToString()


class HardeningTest(PeerTest):
    def status_of(self, *arguments):
        with subprocess.Popen(
            [PROGRAM, *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as child:
            if "SANITIZED" not in os.environ:
                resource.prlimit(child.pid, resource.RLIMIT_DATA, (2 << 30, 2 << 30))
            try:
                message = child.communicate(timeout=120)[0]
            finally:
                child.kill()
        self.assertIn(child.returncode, (0, 1, 2), (arguments, message))
        self.assertNotRegex(message, b"bad_alloc|Sanitizer|runtime error:|std::", arguments)
        if re.search(b"crashed|was stopped after|needed more than", message):
            self.worker_deaths.add(arguments[1])
        return child.returncode

    def try_damaged(self, seed, sources):
        chance = random.Random(seed)
        damage = chance.choice([damage_bytes, damage_meaning])
        data = damage(chance.choice(sources).read_bytes(), chance)
        name = f"{seed}.onnx"
        (self.folder / name).write_bytes(data)
        if self.status_of("info", name) != 0:
            self.assertIs(damage, damage_bytes)
            return "refused"
        has_errors = self.status_of("check", name)
        self.assertEqual(self.status_of("render", name, "--expand", "all", "-o", f"{seed}.svg"), 0)
        self.assertEqual(self.status_of("convert", name, f"{seed}.out.onnx"), 0)
        self.assertEqual((self.folder / f"{seed}.out.onnx").read_bytes(), data)
        for path in self.folder.glob(f"{seed}.*"):
            path.unlink()
        return "opened with errors" if has_errors else "opened"

    def test_damaged_models_open_check_render_and_save_or_are_refused(self):
        sources = sorted(Path(os.environ.get("DAMAGE_MODELS", PUBLISHED)).glob("*.onnx"))
        # Those are libonnx's, and are contained; but a model that kills it gets no shapes.
        self.worker_deaths = set()
        seeds = range(int(os.environ.get("DAMAGE_ROUNDS", 60)))
        with ThreadPoolExecutor(2) as pool:
            counts = Counter(pool.map(lambda seed: self.try_damaged(seed, sources), seeds))
        print(dict(counts), "the worker died of", self.worker_deaths or "none")
        self.assertLessEqual(len(self.worker_deaths), len(seeds) / 50)
        self.assertGreater(counts["opened with errors"], len(seeds) / 4)

    def content(self, path):
        model = onnx.load(path)
        weights = [numpy_helper.to_array(weight).tobytes() for weight in model.graph.initializer]
        return weights, [entry.value for entry in model.metadata_props]

    def test_a_killed_save_leaves_the_old_model_or_the_new(self):
        chance = random.Random(1)
        values = np.random.default_rng(1).random((8, 500_000), np.float32)
        model = holding(*(numpy_helper.from_array(row, f"w{at}") for at, row in enumerate(values)))
        self.save(model, "inline.onnx")
        self.smith("convert", "inline.onnx", "external.onnx", "--external-data")
        self.smith("set-tensor", "external.onnx", "w0", "fill 0", "-o", "other.onnx")
        self.smith("convert", "other.onnx", "other.onnx", "--embed")
        saves = [
            "set-meta out/m.onnx state=new --in-place",
            "set-tensor out/m.onnx w1 fill\t2 --in-place",
            "convert external.onnx out/m.onnx",
            "convert inline.onnx out/m.onnx --external-data",
        ]
        target = self.folder / "out/m.onnx"
        counts = Counter()
        for save, storage in [(s, k) for s in saves for k in ("--embed", "--external-data")]:

            def start(save=save, storage=storage):
                subprocess.run(["rm", "-rf", target.parent], check=True)
                target.parent.mkdir()
                self.smith("convert", "other.onnx", target, storage)
                arguments = [PROGRAM, *save.split(" ")]
                return subprocess.Popen(
                    arguments, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )

            child, began = start(), time.monotonic()
            self.assertEqual(child.wait(), 0)
            duration = time.monotonic() - began
            old, new = self.content(self.folder / "other.onnx"), self.content(target)
            kills = 0
            while kills < 25:
                child = start()
                time.sleep(duration * chance.uniform(0.3, 1.1))
                child.kill()
                was_killed = child.wait() != 0
                # Stays near the end of the save, however busy the machine is.
                duration *= 1.02 if was_killed else 0.9
                kills += was_killed
                found = self.content(target)
                self.assertTrue(found == new or (was_killed and found == old), save)
                counts["finished" if not was_killed else "old" if found == old else "new"] += 1
        print(dict(counts))
        self.assertGreater(min(counts["old"], counts["new"] + counts["finished"]), 0)

    def test_a_save_that_is_told_to_end_leaves_all_its_files_or_none(self):
        weights = [numpy_helper.from_array(np.ones(300, np.float32), f"w{n}") for n in range(400)]
        onnx.save(
            holding(*weights),
            self.folder / "m.onnx",
            save_as_external_data=True,
            all_tensors_to_one_file=False,
            size_threshold=0,
        )
        out = self.folder / "out"
        out.mkdir()
        child = subprocess.Popen([PROGRAM, "convert", "m.onnx", "out/m.onnx"], cwd=self.folder)
        while child.poll() is None and not any(out.iterdir()):
            pass
        child.terminate()
        child.wait()
        self.assertIn(len(list(out.iterdir())), (0, 401))


if __name__ == "__main__":
    unittest.main()
