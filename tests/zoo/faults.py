"""Plants small faults in a trained model. The program has to see those that real inputs show."""

import json
import random

import onnx
from measures import drift
from runtime import outputs_of
from trial import Trial, Wrong, nodes_of, require

FAULTS = 12
LEAST_DRIFT = 1e-2


def plant(node: onnx.NodeProto, chance: random.Random) -> str:
    numbers = [one for one in node.attribute if one.HasField("f") or one.HasField("i")]
    lists = [one for one in node.attribute if len(set(one.ints)) > 1]
    if node.op_type in ("Sub", "Div", "Concat", "Where", "Less", "Greater") and node.input[1:]:
        node.input[-2], node.input[-1] = node.input[-1], node.input[-2]
        return "swapped the operands"
    if (numbers or lists) and chance.random() < 0.7:
        attribute = chance.choice(numbers + lists)
        if attribute.ints:
            attribute.ints.reverse()
        elif attribute.HasField("f"):
            attribute.f *= 1.5
        else:
            attribute.i += -1 if attribute.i else 1
        return f"changed {attribute.name}"
    node.op_type, node.domain = "Identity", ""
    del node.attribute[:], node.input[1:]
    return "dropped the work"


def matters(trial: Trial) -> bool:
    try:
        actual = outputs_of(trial.result, trial.samples[:2])
        return not drift(trial.expected[:2], actual) < LEAST_DRIFT
    except Exception:  # A model that does not run, or gives other shapes, needs no judge.
        return False


def faults(trial: Trial) -> str:
    chance, model = random.Random(trial.model.name), onnx.load(trial.model)
    # By operator first, or nearly all faults would be in the commonest ones.
    by_operator: dict[str, list[onnx.NodeProto]] = {}
    for node in nodes_of(model.graph):
        if node.input and len(node.output) == 1:
            by_operator.setdefault(node.op_type, []).append(node)
    caught, missed = 0, []
    for _ in range(FAULTS * 4):
        node = chance.choice(by_operator[chance.choice(sorted(by_operator))])
        original = node.SerializeToString()
        fault = f"{node.name} ({node.op_type}): {plant(node, chance)}"
        onnx.save(model, trial.result)
        node.ParseFromString(original)
        if not matters(trial):
            continue
        run = json.loads(trial.attempt("diff", trial.result, "--run", "--json").stdout)["run"]
        if run["verdict"] in ("identical", "close"):
            missed.append(fault)
        else:
            caught += 1
        if caught + len(missed) == FAULTS:
            break
    if missed:
        raise Wrong("\n".join([f"it sees {caught} faults, and misses:", *missed]))
    require(caught > 0, "no fault had an effect")
    return f"{caught} seen"
