"""Past a limit, every verb refuses at once and names it. Going on would pass the caps."""

import gzip
import json
import struct

import pytest

from support import caps, profiles
from support import large_models as large
from support import tiny_files as tiny
from support.tiny_files import field, fields, node, value, varint

AT_ONCE = {"preexec_fn": caps.cap(seconds=5, memory=caps.GIB // 2)}
HUGE = 1 << 40
TOO_MANY = 2_000_001
DEEP = "[" * 100_000 + "]" * 100_000
MODEL_VERBS = [
    "infer --output=out",
    "convert --output=out",
    "compare",
    "estimate",
    "optimize --output=out",
    "export --output=out",
    "fix --output=out",
    "generate out",
    "run",
]


def refuse(piton, *words):
    message = piton.json(*words, status=1, **AT_ONCE)["error"]["message"]
    assert not (piton.home / "out").exists()
    return message


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def onnx_length(folder):
    return put(folder / "a.onnx", field(1, 8) + varint(7 << 3 | 2) + varint(HUGE) + b"short")


def onnx_weight(folder):
    return large.write(folder, [node("Add", "xw", "y")], weights=[tiny.weight("w", [HUGE], [1])])


def onnx_external_weight(folder):
    weight = tiny.weight("w", [HUGE], file=put(folder / "w.bin", b"four").name)
    return large.write(folder, [node("Add", "xw", "y")], weights=[weight])


def tensorflow_weight(folder):
    tensor = field(1, 1) + field(2, large.tensorflow_shape([HUGE])) + field(5, struct.pack("f", 1))
    constant = large.tensorflow_node("w", "Const", value=field(8, tensor))
    return large.write_tensorflow(folder, [constant, large.tensorflow_node("y", "Add", "xw")])


def caffe_weight(folder):
    blob = field(7, field(1, HUGE)) + field(5, struct.pack("f", 1))
    put(folder / "model.caffemodel", field(1, "net") + field(100, field(1, "n") + field(7, blob)))
    return large.write_caffe(folder, ['layer { name: "n" type: "Bias" bottom: "x" top: "y" }'])


def om_partition(folder):
    whole = large.write_om(folder, field(1, "net")).read_bytes()
    return put(folder / "model.om", whole[:268] + b"\xff" * 4 + whole[272:])


def om_table(folder):
    whole = large.write_om(folder, field(1, "net")).read_bytes()
    return put(folder / "model.om", whole[:256] + b"\xff" * 4 + whole[260:])


def onnx_nodes(folder):
    graph = field(1, node("Relu", "x", "y")) * TOO_MANY
    return put(folder / "a.onnx", field(1, 8) + field(7, graph) + field(8, field(2, 13)))


def onnx_nodes_in_a_branch(folder):
    branch = field(1, "then_branch") + field(6, field(1, field(4, "Relu")) * TOO_MANY)
    return large.write(folder, [node("If", "x", "y") + field(5, branch)])


def write_doubling_functions(folder, count, settings=b""):
    """Each function calls the one before it twice."""

    def function(level):
        inner = f"F{level - 1}" if level > 0 else "Relu"
        body = fields(7, [node(inner, "a", "t") + settings, node(inner, "t", "b")])
        return field(1, f"F{level}") + field(4, "a") + field(5, "b") + body + field(9, field(2, 13))

    model = large.write(folder, [node(f"F{count - 1}", "x", "y")])
    return put(model, model.read_bytes() + fields(25, map(function, range(count))))


def onnx_nodes_from_functions(folder):
    return write_doubling_functions(folder, 30)


def onnx_settings_from_functions(folder):
    return write_doubling_functions(folder, 17, large.ints("list", [1] * 2000))


def tensorflow_nodes(folder):
    return large.write_tensorflow(folder, [large.tensorflow_node("a", "Tanh") * TOO_MANY])


def caffe_nodes(folder):
    return large.write_caffe(folder, ['layer { type: "TanH" }\n' * TOO_MANY])


def caffe_text(folder):
    return large.write_caffe(folder, ['layer { type: "TanH" }', "#" * (64 << 20)])


def om_nodes(folder):
    return large.write_om(folder, field(7, field(6, field(1, "a")) * TOO_MANY))


def onnx_nesting(folder):
    inner = node("Relu", "x", "y")
    for _ in range(200):
        inner = node("If", "x", "y") + large.subgraph("then_branch", [inner], "y")
    return large.write(folder, [inner])


def caffe_nesting(folder):
    return large.write_caffe(folder, ["layer {" * 100_000 + "}" * 100_000])


MODELS = {
    onnx_length: "truncated",
    onnx_weight: "has 4 bytes",
    onnx_external_weight: "truncated",
    tensorflow_weight: "limit of 512 MiB",
    caffe_weight: "4 bytes",
    om_partition: "partition table",
    om_table: "partition table",
    onnx_nodes: "limit of 2000000",
    onnx_nodes_in_a_branch: "limit of 2000000",
    onnx_nodes_from_functions: "limit of 2000000",
    onnx_settings_from_functions: "limit of 128 MiB",
    tensorflow_nodes: "limit of 2000000",
    caffe_nodes: "limit of 2000000",
    caffe_text: "limit of 64",
    om_nodes: "limit of 2000000",
    onnx_nesting: "limit of 100 levels",
    caffe_nesting: "limit of 100 levels",
}


@pytest.mark.parametrize("write", MODELS)
def test_a_model(piton, write):
    assert MODELS[write] in refuse(piton, "inspect", write(piton.home), "--svg=out")


@pytest.mark.full
@pytest.mark.parametrize("write", MODELS)
def test_a_model_in_every_verb(piton, write):
    model = write(piton.home)
    for words in MODEL_VERBS:
        assert MODELS[write] in refuse(piton, *words.split(), "--model", model), words


def huge_input(folder):
    return tiny.write_unary_model(folder / "a.onnx", "Sin", [1 << 20, 1 << 20])


def huge_inner_tensor(folder):
    sizes = field(1, 2) + field(2, 7) + field(8, "sizes") + fields(7, [1 << 20] * 2)
    nodes = [node("Expand", ["x", "sizes"], ["wide"]), node("ReduceSum", ["wide"], "y")]
    ends = [value("x", [1, 1])], [value("y", [1, 1])]
    return tiny.write_model(folder / "a.onnx", nodes, *ends, [sizes])


@pytest.mark.parametrize("write", [huge_input, huge_inner_tensor])
def test_tensors_that_outgrow_the_memory(piton, write):
    model = write(piton.home)
    for words in ("infer", "infer --dump=dump", "compare", "optimize --output=out", "run"):
        assert "more memory than this machine" in refuse(piton, *words.split(), "--model", model)
    # Neither of these needs the tensors.
    piton("inspect", model, "--svg=drawn.svg", **AT_ONCE)
    piton("estimate", "--model", model, **AT_ONCE)


def test_sizes_in_a_models_inputs(piton):
    model = tiny.write_unary_model(piton.home / "a.onnx", "Sin", [1, 3, 4, 4])
    lying = {
        tiny.write_npy(piton.home / "a.npy", [HUGE >> 8, 3, 4, 4], [1]): "truncated",
        put(piton.home / "a.png", tiny.png_file((16000, 16000), [b"abc"])): "truncated",
        put(piton.home / "b.png", tiny.png_file((900_000, 900_000), [b"abc"])): "truncated",
    }
    for path, cause in lying.items():
        message = refuse(piton, "infer", "--model", model, "--input", path, "--output=out")
        assert cause in message
        assert path.name in message


def test_sizes_in_a_dump(piton):
    name = "Add.a.1.2.1742288538000000"
    tensor = field(1, 1) + field(2, 2) + field(3, field(1, varint(HUGE))) + field(6, 4 * HUGE)
    header = field(1, "2.0") + field(3, tensor)
    for length in (HUGE, len(header)):
        path = put(piton.home / name, struct.pack("<Q", length) + header)
        assert "truncated" in piton("compare", path, path, "--json", status=1, **AT_ONCE).stdout


JSON_FILES = {
    "piton.json": (f'{{"format": 1, "ours": {DEEP}}}', "run"),
    ".config/piton/hosts.json": (f'{{"format": 1, "ours": {DEEP}}}', "host list"),
    "trace.json": (f'[{{"ph": "X", "ts": 1, "dur": 1, "args": {DEEP}}}]', "profile {}"),
    "trace.json.gz": (f'[{{"ph": "X", "ts": 1, "dur": 1, "args": {DEEP}}}]', "profile {}"),
    "dump.json": (f'{{"task": "statistics", "data": {DEEP}}}', "compare {} {}"),
    "operators.json": (DEEP, "convert --singleop={} --output=out"),
    "plan.json": (DEEP, "transplant --plan={} --write"),
    "automl.json": (DEEP, "tune"),
}


@pytest.mark.parametrize("name", JSON_FILES)
def test_nesting_in_json(piton, name):
    text, words = JSON_FILES[name]
    if name == "automl.json":
        piton("new", ".", "--template=automl")
    put(piton.home / name, gzip.compress(text.encode()) if name.endswith(".gz") else text)
    assert "limit of 256" in refuse(piton, *words.replace("{}", name).split())


def test_nesting_in_a_file_that_is_one_of_many(piton):
    output = profiles.write_rank(piton.home / "profile")
    put(output / "communication.json", DEEP)
    put(piton.home / "code/a.ipynb", f'{{"cells": {DEEP}}}')
    for words in (["profile", "profile"], ["transplant", "code"]):
        assert "limit of 256 levels" in json.dumps(piton.json(*words, **AT_ONCE)), words


def test_nesting_in_aipp(piton):
    model = tiny.write_unary_model(piton.home / "a.onnx", "Sin", [1, 3, 4, 4])
    put(piton.home / "a.cfg", "aipp_op {" * 50_000 + "}" * 50_000)
    words = ["convert", "--model", model, "--insert_op_conf=a.cfg", "--output=out"]
    assert "limit of 100 levels" in refuse(piton, *words)


@pytest.mark.parametrize("name", ["a.py", "a.ipynb", "a.sh", "a.yaml"])
def test_a_file_to_transplant(piton, name):
    path = put(piton.home / "code" / name, "x.cuda()\n")
    with path.open("r+") as file:
        file.truncate((16 << 20) + 1)
    for given in (path, path.parent):
        result = piton.json("transplant", given, **AT_ONCE)
        (remark,) = result["findings"] + result["skipped"]
        assert f"{name}: it is over the limit of 16" in json.dumps(remark)


def test_a_pooling_kernel_that_is_nearly_all_padding(piton):
    settings = {"kernel_shape": [4000] * 3, "strides": [4000] * 3, "pads": [3999] * 6}
    pool = node("LpPool", "x", "y") + b"".join(large.ints(*pair) for pair in settings.items())
    ends = [value("x", [1] * 5)], [value("y", [1] * 5)]
    model = tiny.write_model(piton.home / "a.onnx", [pool], *ends)
    assert "kernel_shape" in refuse(piton, "infer", "--model", model)
