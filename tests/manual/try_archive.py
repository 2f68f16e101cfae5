"""Uses the unpacked archive with an empty environment: python try_archive.py ARCHIVE."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import unittest
from pathlib import Path

from example import write_example


class ArchiveTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(suffix=" é")))
        with tarfile.open(sys.argv[1]) as archive:
            archive.extractall(cls.folder, filter="data")
        (cls.tree,) = cls.folder.iterdir()
        cls.program = cls.folder / "link"
        cls.program.symlink_to(cls.tree / "bin/onnxsmith")
        write_example(cls.folder / "model.onnx")

    def smith(self, line, status=0):
        command = [self.program, *line.split()]
        done = subprocess.run(command, cwd=self.folder, env={}, capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (status, b""))
        return done.stdout.decode()

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)

    def start(self, command, **options):
        process = self.enterContext(subprocess.Popen(command, **options))
        self.addCleanup(process.terminate)
        return process

    def test_it_edits_runs_and_draws_with_no_display(self):
        self.smith("set model.onnx /stem/Conv pads=0,0,2,2 -o out.onnx")
        self.assertIn("No problems", self.smith("check out.onnx"))
        report = json.loads(self.smith("diff model.onnx out.onnx --run --json", status=1))
        self.assertEqual(report["run"]["first_node"], "/stem/Conv")
        self.smith("render out.onnx -o graph.pdf")
        self.assertIn(b"IBMPlexSans", (self.folder / "graph.pdf").read_bytes())

    def test_it_reads_a_jpeg(self):
        # One grey pixel: tables of ones, codes of one bit, and a block without coefficients.
        tables = "".join(f"ffc40014{kind}01{'00' * 16}" for kind in ("00", "10"))
        frame = f"ffdb004300{'01' * 64}ffc0000b080001000101011100{tables}"
        picture = bytes.fromhex(f"ffd8{frame}ffda0008010100003f003fffd9")
        (self.folder / "grey.jpg").write_bytes(picture)
        self.assertIn("class", self.smith("run model.onnx --input image=grey.jpg --top 1"))

    def test_it_reads_a_webp(self):
        picture = "52494646240000005745425056503820180000005001009d"
        picture += "012a0400040001402625a40004740000e4400000"
        (self.folder / "grey.webp").write_bytes(bytes.fromhex(picture))
        self.assertIn("class", self.smith("run model.onnx --input image=grey.webp --top 1"))

    def test_it_edits_runs_and_saves_on_x11_with_only_its_own_files(self):
        server = self.start(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        display = {"DISPLAY": f":{int(server.stdout.readline())}"}
        write_example(self.folder / "x11.onnx")
        window = self.start(
            [self.program, "x11.onnx"], cwd=self.folder, env={"HOME": str(self.folder)} | display
        )

        def send(*steps):
            for step in steps:
                subprocess.run(
                    ["xdotool", *step.split()], env=os.environ | display, check=True, timeout=60
                )
                time.sleep(0.7)

        send("search --sync --onlyvisible --name x11.onnx windowfocus --sync")

        def is_saved():
            send("key Escape ctrl+shift+f ctrl+a", "type op:Softmax", "key Return", "key ctrl+3")
            send("key ctrl+a", "type 1", "key ctrl+s")
            return self.smith("get x11.onnx op:Softmax axis").strip() == "1"

        # Keys that come before the model has loaded are lost, so they may have to be sent again.
        self.wait_for(is_saved)
        send("key F6")

        # The nameless temporary file that takes the results is closed unless the run succeeds.
        def has_results():
            files = Path(f"/proc/{window.pid}/fd").iterdir()
            return any(".onnxsmith-" in os.path.realpath(file) for file in files)

        self.wait_for(has_results)
        time.sleep(3)
        self.assertTrue(has_results())
        mapped = Path(f"/proc/{window.pid}/maps").read_text()
        self.assertIn(f"{self.tree}/lib/qt6/plugins/platforms/libqxcb.so", mapped)
        self.assertNotIn(sys.prefix, mapped)
        send("key ctrl+q")
        self.assertEqual(window.wait(60), 0)

    def test_it_carries_licences_wayland_and_the_desktop_files(self):
        for path in (
            "lib/qt6/plugins/platforms/libqwayland.so",
            "lib/qt6/plugins/imageformats/libqtiff.so",
            "share/applications/onnxsmith.desktop",
            "share/bash-completion/completions/onnxsmith",
            "share/icons/hicolor/scalable/apps/onnxsmith.svg",
            "share/mime/packages/onnxsmith.xml",
            *(f"share/licenses/{name}" for name in ("qt6-charts", "libonnx", "onnxruntime")),
        ):
            self.assertTrue((self.tree / path).exists(), path)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
