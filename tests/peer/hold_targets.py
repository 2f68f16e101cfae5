"""Holds a target to the real program, over ONNX's backend cases. It is run by hand, outside CI.

    hold_targets.py ONNXSMITH TARGET BACKEND_CASES_DIR [--library FILE] [--verdicts FILE]

The real program is the onnxruntime package of the Python that runs this, or else the C library
given: libonnxruntime or libopenvino_c. A case counts as loaded once there is a session, or a
compiled model, for the CPU. To load models of your own, give their paths one a line to

    hold_targets.py load [--library FILE]

The oldest runtimes come with Python 3.7, so this uses nothing newer.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
from ctypes import CDLL, CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path

SECONDS_PER_CASE = 120
LOG_ONLY_FATAL = 4


class RuntimePackage:
    def __init__(self):
        import onnxruntime

        self.runtime = onnxruntime
        self.name = f"ONNX Runtime {onnxruntime.__version__}"
        onnxruntime.disable_telemetry_events()
        onnxruntime.set_default_logger_severity(LOG_ONLY_FATAL)

    def refusal(self, model):
        options = self.runtime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self.runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # The runtime's errors have no other base in common.
            return str(error)
        return None


class RuntimeLibrary:
    # These are places in the OrtApi table, which only ever grows at its end.
    PLACES = {
        "GetErrorMessage": 2,
        "CreateEnv": 3,
        "DisableTelemetryEvents": 6,
        "CreateSession": 7,
        "CreateSessionOptions": 10,
        "SetIntraOpNumThreads": 24,
        "ReleaseStatus": 93,
        "ReleaseSession": 95,
    }

    def __init__(self, library):
        library.OrtGetApiBase.restype = POINTER(c_void_p)
        base = library.OrtGetApiBase()
        self.table = CFUNCTYPE(POINTER(c_void_p), c_uint32)(base[0])(1)
        self.name = f"ONNX Runtime {CFUNCTYPE(c_char_p)(base[1])().decode()}"
        self.environment, self.options = c_void_p(), c_void_p()
        self.call("CreateEnv", LOG_ONLY_FATAL, b"hold", byref(self.environment))
        self.call("DisableTelemetryEvents", self.environment)
        self.call("CreateSessionOptions", byref(self.options))
        self.call("SetIntraOpNumThreads", self.options, 1)

    def call(self, name, *arguments, result=c_void_p):
        kinds = [c_int if isinstance(argument, int) else c_void_p for argument in arguments]
        return CFUNCTYPE(result, *kinds)(self.table[self.PLACES[name]])(*arguments)

    def refusal(self, model):
        session = c_void_p()
        path = os.fsencode(model)
        status = self.call("CreateSession", self.environment, path, self.options, byref(session))
        if not status:
            self.call("ReleaseSession", session, result=None)
            return None
        message = self.call("GetErrorMessage", c_void_p(status), result=c_char_p)
        self.call("ReleaseStatus", c_void_p(status), result=None)
        return message.decode(errors="replace")


class OpenVinoLibrary:
    def __init__(self, library):
        self.library = library
        library.ov_get_last_err_msg.restype = c_char_p
        version = (c_char_p * 2)()
        library.ov_get_openvino_version(version)
        self.name = f"OpenVINO {version[0].decode()}"
        self.core = c_void_p()
        library.ov_core_create(byref(self.core))

    def refusal(self, model):
        compiled = c_void_p()
        status = self.library.ov_core_compile_model_from_file(
            self.core, os.fsencode(model), b"CPU", c_size_t(0), byref(compiled)
        )
        if status != 0:
            return (self.library.ov_get_last_err_msg() or b"").decode(errors="replace")
        self.library.ov_compiled_model_free(compiled)
        return None


def open_program(path):
    if not path:
        return RuntimePackage()
    library = CDLL(path)
    is_runtime = hasattr(library, "OrtGetApiBase")
    return RuntimeLibrary(library) if is_runtime else OpenVinoLibrary(library)


def load(library):
    """Prints the program's name, then for each path read null or why it is refused, as JSON."""
    # What the program prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    program = open_program(library)
    print(json.dumps(program.name), file=answers, flush=True)
    for line in sys.stdin:
        # The alarm ends this process, so that a hang counts as a crash does.
        signal.alarm(SECONDS_PER_CASE)
        print(json.dumps(program.refusal(line.rstrip("\n"))), file=answers, flush=True)
        signal.alarm(0)


def real_refusals(models, library):
    """Returns the program's name and its answers, from a child that is replaced if it crashes."""
    command = [sys.executable, __file__, "load", *(["--library", library] if library else [])]
    refusals = []
    while len(refusals) < len(models):
        paths = "".join(f"{model}\n" for model in models[len(refusals) :])
        child = subprocess.run(command, input=paths.encode(), capture_output=True)
        if not child.stdout:
            sys.exit(f"The real program did not start:\n{child.stderr.decode(errors='replace')}")
        name, *answers = map(json.loads, child.stdout.splitlines())
        refusals += answers
        if len(refusals) < len(models):
            refusals.append(f"Crashed with status {child.returncode}.")
    return name, refusals


def real_verdicts(cases, library, cache):
    verdicts = {"program": None, "refusals": {}}
    if cache and cache.exists():
        verdicts = json.loads(cache.read_text())
    missing = [case for case in cases if case not in verdicts["refusals"]]
    if missing:
        name, refusals = real_refusals([cases[case] for case in missing], library)
        if verdicts["program"] not in (None, name):
            sys.exit(f"{cache} has the verdicts of {verdicts['program']}, not of {name}.")
        verdicts["program"] = name
        verdicts["refusals"].update({case: refusals[at] for at, case in enumerate(missing)})
        if cache:
            cache.write_text(json.dumps(verdicts, indent=1))
    return verdicts


def our_refusal(onnxsmith, target, model):
    command = [onnxsmith, "check", str(model), "--target", target, "--json"]
    result = subprocess.run(command, capture_output=True, text=True)
    try:
        problems = json.loads(result.stdout)["problems"]
    except (ValueError, KeyError):
        sys.exit(f"{' '.join(command)} gave no report:\n{result.stdout}{result.stderr}")
    return next((problem["message"] for problem in problems if problem["rule"] == "target"), None)


def compare(options):
    cases = {model.parent.name: model for model in sorted(options.cases.glob("*/model.onnx"))}
    if not cases:
        sys.exit(f"{options.cases} holds no cases.")
    verdicts = real_verdicts(cases, options.library, options.verdicts)
    print(f"{options.target} against {verdicts['program']}, {len(cases)} cases")
    if options.only_collect:
        return
    titles = {
        (True, True): "both accept",
        (False, False): "both refuse",
        (True, False): "we pass and it refuses",
        (False, True): "we refuse and it loads",
    }
    groups = {outcome: [] for outcome in titles}
    for case, model in cases.items():
        ours = our_refusal(options.onnxsmith, options.target, model)
        theirs = verdicts["refusals"][case]
        groups[ours is None, theirs is None].append((case, ours or theirs))
    for outcome, title in titles.items():
        print(f"{len(groups[outcome]):5} {title}")
    for outcome in (True, False), (False, True):
        print(f"\n{titles[outcome].capitalize()}:")
        for case, reason in groups[outcome]:
            print(f"  {case}: {' '.join(reason.split())}" if options.reasons else f"  {case}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--library", help="the real program's C library")
    if sys.argv[1:2] == ["load"]:
        load(parser.parse_args(sys.argv[2:]).library)
        return
    parser.add_argument("onnxsmith")
    parser.add_argument("target")
    parser.add_argument("cases", type=Path, help="onnx/backend/test/data/node")
    parser.add_argument("--verdicts", type=Path, help="JSON that keeps the real program's verdicts")
    parser.add_argument("--only-collect", action="store_true", help="stop after its verdicts")
    parser.add_argument("--reasons", action="store_true", help="say why each case is refused")
    compare(parser.parse_args())


if __name__ == "__main__":
    main()
