"""ONNX's node tests with extreme settings: each runs or is refused, and none crashes or hangs."""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from support import caps

NODES = Path("/usr/share/libonnx-testdata/data/node")
CASES_PER_OPERATOR = 2
INTEGERS = [-(2**63), -1, 0, 300, 2**24, 2**31, 2**63 - 1]
REALS = [-1e30, 0, 1e-30, 1e9, float("inf"), float("nan")]
# An input of no more numbers than this may be a setting, such as a shape, a scale or a count.
MOST_IN_SETTING = 8


def load(folder):
    """The model, with its small inputs as weights and no claim on its outputs' shapes."""
    model = onnx.load(folder / "model.onnx")
    for index, value in reversed(list(enumerate(model.graph.input))):
        if value.type.HasField("tensor_type"):
            tensor = onnx.load_tensor(folder / f"test_data_set_0/input_{index}.pb")
            if index > 0 or np.prod(tensor.dims) <= MOST_IN_SETTING:
                tensor.name = value.name
                model.graph.initializer.append(tensor)
                del model.graph.input[index]
    for value in model.graph.output:
        value.type.tensor_type.ClearField("shape")
    return model


def list_settings(model):
    """Pairs of an attribute or a small weight, and the values to try in it."""
    kinds = onnx.AttributeProto
    for attribute in model.graph.node[0].attribute:
        if attribute.type in (kinds.INT, kinds.INTS, kinds.FLOAT):
            yield attribute, REALS if attribute.type == kinds.FLOAT else INTEGERS
    for index, tensor in enumerate(model.graph.initializer):
        if 0 < np.prod(tensor.dims) <= MOST_IN_SETTING:
            if tensor.data_type == tensor.INT64:
                yield tensor, INTEGERS
            elif tensor.data_type == tensor.FLOAT and index < len(model.graph.node[0].input) - 1:
                yield tensor, REALS


def put(setting, value):
    if isinstance(setting, onnx.TensorProto):
        array = np.full_like(numpy_helper.to_array(setting), value)
        setting.CopyFrom(numpy_helper.from_array(array, setting.name))
    elif setting.type == setting.INTS:
        setting.ints[:] = [value] * len(setting.ints)
    else:
        setattr(setting, "i" if setting.type == setting.INT else "f", value)


def vary(folder):
    """Each setting alone, and each two together, as a kernel's size with its padding."""
    count = len(list(list_settings(load(folder))))
    for places in itertools.combinations_with_replacement(range(count), 2):
        for step in range(len(INTEGERS)) if places[0] == places[1] else (3, 4):
            model = load(folder)
            settings = list(list_settings(model))
            change = {}
            for setting, values in (settings[place] for place in places):
                change[setting.name] = values[step % len(values)]
                put(setting, change[setting.name])
            yield model, change


def list_cases():
    """For each operator, the tests with the most settings."""
    found = []
    for folder in sorted(NODES.iterdir()):
        nodes = onnx.load(folder / "model.onnx").graph.node
        # A loop runs for as long as it is told to.
        if len(nodes) == 1 and nodes[0].op_type != "Loop":
            found.append((-len(nodes[0].attribute) - len(nodes[0].input), folder, nodes[0].op_type))
    counts = Counter()
    for _, folder, operator in sorted(found):
        counts[operator] += 1
        if counts[operator] <= CASES_PER_OPERATOR:
            yield folder


@pytest.mark.full
def test_no_setting_crashes_or_hangs(piton):
    piton.env |= caps.FEW_THREADS
    words = ["infer", "--model=m.onnx", "--loop=1", "--threads=1", "--json"]
    cap = caps.cap(seconds=10, memory=caps.GIB // 2)
    statuses = Counter()
    faults = []
    for folder in list_cases():
        for model, change in vary(folder):
            onnx.save(model, piton.home / "m.onnx")
            finished = piton(*words, status=None, preexec_fn=cap)
            statuses[finished.returncode] += 1
            if finished.returncode not in (0, 1):
                faults.append(f"{folder.name} {change}: {finished.returncode}")
    assert not faults, "\n".join(faults)
    assert min(statuses[0], statuses[1]) > 300
