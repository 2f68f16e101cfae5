"""Runs the program on one model, and holds what it makes against the original."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx
from measures import Measure, drift
from runtime import Outputs, Sample, outputs_of, read_samples

TIME_LIMIT = 900


class Failure(Exception):
    label = ""


class Refused(Failure):
    """The program declined an edit and wrote nothing, which harms nobody."""

    label = "refused"


class Wrong(Failure):
    label = "WRONG"


class Crashed(Failure):
    label = "CRASHED"


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Wrong(complaint)


def nodes_of(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from nodes_of(attribute.g)


def checker_complaint(model: Path) -> str:
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)
    return ""


class Trial:
    """The steps of one model share a trial, so that the original runs only once."""

    def __init__(self, program: Path, model: Path, measure: Measure, scratch: Path) -> None:
        self.program, self.model, self.measure, self.scratch = program, model, measure, scratch
        self.inputs = model.with_name("inputs")
        self.result = scratch / model.name
        self.seconds = 0.0

    @cached_property
    def graph(self) -> onnx.GraphProto:
        return onnx.load(self.model, load_external_data=False).graph

    @cached_property
    def samples(self) -> list[Sample]:
        return read_samples(self.inputs)

    @cached_property
    def expected(self) -> list[Outputs]:
        return outputs_of(self.model, self.samples)

    @cached_property
    def is_valid(self) -> bool:
        return not checker_complaint(self.model)

    def real_inputs(self) -> list[str]:
        return [f"--input={folder.name}={folder}" for folder in sorted(self.inputs.iterdir())]

    def attempt(self, command: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        """Runs a command on the model. Only this time counts as the step's."""
        line = [self.program, command, self.model, *arguments]
        # The user's own settings and recent files stay out of it.
        homes = {f"XDG_{kind}_HOME": str(self.scratch) for kind in ("CONFIG", "DATA", "STATE")}
        start = time.perf_counter()
        try:
            done = subprocess.run(
                line, capture_output=True, text=True, timeout=TIME_LIMIT, env=os.environ | homes
            )
        except subprocess.TimeoutExpired:
            raise Crashed(f"{command} did not end in {TIME_LIMIT} s") from None
        finally:
            self.seconds += time.perf_counter() - start
        if done.returncode not in (0, 1, 2):
            cause = signal.strsignal(-done.returncode) if done.returncode < 0 else done.returncode
            raise Crashed(f"{command} ended with: {cause}\n{done.stderr}")
        return done

    def smith(self, command: str, *arguments: str | Path) -> str:
        """Runs a command that has no reason to refuse a working model."""
        done = self.attempt(command, *arguments)
        require(done.returncode == 0, f"{command} exits with {done.returncode}: {done.stderr}")
        return done.stdout

    def edit(self, command: str, *arguments: str | Path, is_exact: bool = False) -> onnx.ModelProto:
        done = self.attempt(command, *arguments, "-o", self.result)
        if done.returncode == 1 and not self.result.exists():
            raise Refused(done.stderr)
        require(done.returncode == 0, f"{command} exits with {done.returncode}: {done.stderr}")
        require(not is_exact or "not verified" not in done.stdout, done.stdout.splitlines()[-1])
        complaint = checker_complaint(self.result) if self.is_valid else ""
        require(not complaint, f"ONNX's checker passes only the original: {complaint}")
        return onnx.load(self.result, load_external_data=False)

    def outputs_of_result(self) -> list[Outputs]:
        samples = self.samples
        try:
            return outputs_of(self.result, samples)
        except Exception as error:  # The runtime's errors have no base of their own.
            raise Wrong(f"ONNX Runtime does not run the result: {error}") from None

    def judge(self, actual: list[Outputs], least: float) -> str:
        for number, (before, after) in enumerate(zip(self.expected, actual, strict=True)):
            require(len(before) == len(after), f"{len(before)} outputs became {len(after)}")
            for output, old, new in zip(self.graph.output, before, after, strict=True):
                place = f"{output.name} of sample {number}"
                types = [f"{value.dtype}{list(value.shape)}" for value in (old, new)]
                require(types[0] == types[1], f"{place} was {types[0]} and is {types[1]}")
                require(np.isfinite(new).all(), f"{place} is not finite")
        score = self.measure.of(self.expected, actual, self.samples)
        require(score >= least, f"{self.measure.name} is {score:.4g}, and should reach {least}")
        return f"{score:.4g}"

    def judge_exact(self, actual: list[Outputs]) -> str:
        """A measure reads one output coarsely, so here all outputs must also be close."""
        # A model that quantises its activations turns a last bit into a whole step.
        rounds = any("QuantizeLinear" in node.op_type for node in self.graph.node)
        score = self.judge(actual, self.measure.int8 if rounds else self.measure.exact)
        error = drift(self.expected, actual)
        require(
            error <= (0.05 if rounds else 1e-3), f"an output is off by {error:.2g} of its range"
        )
        return score
