"""piton inspect: real files of every format, nodes, weights, drawings and damage."""

import itertools
import re
import struct
from xml.etree import ElementTree

import pytest

from support.graphs import (
    om_definition,
    om_file,
    om_op,
    write_branching_model,
    write_residual_model,
)
from support.tiny_files import field, node, read_npy, value, weight, write_model

ENDINGS = (".om", ".pb", ".h5", ".hdf5", ".prototxt", ".onnx")
NAMED = re.compile(r"`([^`]+)`(?: \w+)?(?: \[([^\]]*)\])?")


def read_sources(folder):
    """Gives (file, facts) for each model that the folder's SOURCES.md describes."""
    for line in (folder / "SOURCES.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.strip("| ").split("|")]
        if cells[0].endswith(ENDINGS) and not re.match("TensorProto|.*weights only", cells[-1]):
            yield next(folder.glob(f"*/{cells[0]}")), cells[-1]


def read_shape(text):
    return [int(size.replace("null", "-1")) for size in text.split(",") if size]


def read_texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_every_real_model_is_as_its_sources_say(piton, shared_data, tmp_path):
    models = list(read_sources(shared_data("models")))
    assert len(models) >= 25
    for model, facts in models:
        result = piton.json("inspect", model, "--svg", tmp_path / "graph.svg")
        assert result["nodes"] == int(re.search(r"(\d+) (?:nodes|layers)", facts)[1]), model
        assert result["op_types"][0]["type"] in read_texts(tmp_path / "graph.svg"), model
        for word, key in [("in", "inputs"), ("out", "outputs")]:
            stated = re.search(rf"; {word} ([^;]+)", facts)
            if stated and stated[1].startswith("["):
                assert result[key][0]["shape"] == read_shape(stated[1].strip("[]")), model
            elif stated:
                wanted = NAMED.findall(stated[1])
                assert [end["name"] for end in result[key]] == [name for name, _ in wanted], model
                for end, (_, shape) in zip(result[key], wanted):
                    assert not shape or end["shape"] == read_shape(shape), model


def test_device_model_tells_its_needs_layouts_and_sources(piton, shared_data):
    model = shared_data("models/om/nanotrack_head.om")
    result = piton.json("inspect", model, "--node", "/Exp")
    assert "--soc_version=Ascend310B4" in result["metadata"]["atc_cmdline"]
    assert result["metadata"]["memory_size"] == "563200"
    assert {"/Exp", "/bbox_pred/bbox_pred.0/Conv"} <= set(result["node"]["origins"])
    assert [end["layout"] for end in result["node"]["inputs"][:2]] == ["NC1HWC0", "FRACTAL_Z"]
    assert result["node"]["inputs"][1]["source_shape"] == [4, 96, 1, 1]
    assert re.search(r"Working memory +563.2.kB", piton("inspect", model).stdout)

    refusal = piton.json("infer", "--model", model, status=1)["error"]["message"]
    assert "only an NPU can run" in refusal


def test_tiled_weights_are_the_source_models_in_fp16(piton, shared_data):
    def export(model, name):
        inputs = piton.json("inspect", model, "--node", name)["node"]["inputs"]
        tensor = next(end["name"] for end in inputs if end["constant"])
        result = piton.json("inspect", model, "--tensor", tensor, "--npy", "w.npy")
        return result["tensor"], piton.home / "w.npy"

    device, source = shared_data("models/om/vae.om"), shared_data("models/tf/vae.pb")
    for name, layout in [
        ("recognition/d_h2/Conv2D", "FRACTAL_Z"),
        ("recognition/w_mean/MatMul", "FRACTAL_NZ"),
    ]:
        shape, numbers = read_npy(export(source, name)[1])
        tensor, path = export(device, name)
        assert (tensor["layout"], tensor["shape"]) == (layout, shape)
        assert path.read_bytes().endswith(struct.pack(f"<{len(numbers)}e", *numbers))


def test_a_device_model_counts_as_its_source_does(piton, shared_data):
    device = piton.json("inspect", shared_data("models/om/a3c_pong.om"))
    source = piton.json("inspect", shared_data("models/tf/a3c_pong.pb"))
    assert device["parameters"] == source["parameters"] > 100_000
    assert device["flops"] == source["flops"] > 1_000_000


@pytest.mark.parametrize("wide", [False, True])
def test_later_model_has_a_subgraphs_weights(piton, tmp_path, wide):
    call = om_op("PartitionedCall", "call", ["x:0"], field(35, "part"))
    root = [om_op("Data", "x"), call, om_op("NetOutput", "end", ["call:0"])]
    part = [om_op("Data", "a"), om_op("Const", "c"), om_op("Mul", "scale", ["a:0", "c:0"])]
    first = [(0, om_definition({"root": root, "part": part}, memory_size=100))]
    later = [(0, om_definition({"part": part}, memory_size=20)), (1, struct.pack("<2f", 3, -5))]
    (tmp_path / "m.om").write_bytes(om_file([first, later], wide))

    result = piton.json("inspect", tmp_path / "m.om", "--tensor", "c:0")
    assert result["subgraphs"] == [{"node": "call", "name": "part", "operators": 1}]
    assert result["tensor"]["first_values"] == [3, -5]
    assert result["metadata"]["memory_size"] == "120"


def test_flow_model_offers_the_files_inside_it(piton, tmp_path):
    inner = om_file([[(0, om_definition({"g": [om_op("Data", "a"), om_op("Abs", "b", ["a:0"])]}))]])
    partitions = [(0, om_definition({"root": [om_op("Data", "x")]}))]
    partitions.append((7, field(1, "stage") + field(3, inner)))
    (tmp_path / "m.om").write_bytes(om_file([partitions], kind=3))

    piton("inspect", tmp_path / "m.om", "--subgraph", "stage:stage", "--svg", tmp_path / "g.svg")
    assert "Abs" in read_texts(tmp_path / "g.svg")


def test_weight_statistics(piton, tmp_path):
    numbers = [0, 0, 2, 6, 70000, float("nan"), float("-inf"), -8]
    ends = [value("x", [8])], [value("y", [8])]
    model = write_model(
        tmp_path / "m.onnx",
        [node("Mul", ["x", "gain"], ["y"])],
        *ends,
        [weight("gain", [8], numbers)],
    )
    tensor = piton.json("inspect", model, "--tensor", "gain")["tensor"]
    assert [tensor[key] for key in ("min", "max", "zeros", "not_finite")] == [-8, 70000, 2, 2]
    assert (tensor["beyond_fp16"], tensor["histogram"][0], tensor["histogram"][-1]) == (1, 5, 1)
    assert tensor["mean"] == pytest.approx(70000 / 6)

    assert 'Did you mean "gain"' in piton("inspect", model, "--tensor", "gaim", status=1).stderr
    assert "--tensor" in piton("inspect", model, "--npy", "w.npy", status=2).stderr
    assert "overwrite" in piton("inspect", model, "--tensor=gain", "--npy", model, status=2).stderr


def test_drawings_fold_and_colour(piton, tmp_path):
    model = write_residual_model(tmp_path / "m.onnx", 20, mask=True)

    def draw(*flags):
        piton("inspect", model, "--svg", tmp_path / "g.svg", *flags)
        return read_texts(tmp_path / "g.svg")

    assert draw().count("MatMul") == 8
    folded = draw("--fold", "repeats")
    assert "layer.0 … layer.3 ×4" in folded
    assert "MatMul" not in folded
    assert {"Cube", "Vector"} <= set(draw("--overlay", "unit"))
    assert "No problem was found" in draw("--overlay", "preflight")

    estimate = piton.json("estimate", "--model", model, "--soc_version", "Ascend310B4")
    # The changes of layout that a conversion adds have no node to colour.
    total = sum(row["time_us"] for row in estimate["operators"] if row["type"] != "TransData")
    timed = draw("--overlay=time", "--soc_version=Ascend310B4", "--fold=repeats")
    assert {"Estimated by a cost model of Ascend310B4, not measured", f"{total:.3g} µs"} <= set(
        timed
    )

    piton("infer", "--model", model, "--profile", tmp_path / "profile")
    profiled = draw("--profile", tmp_path / "profile")
    assert "Simulated on this CPU, not an NPU's" in profiled
    assert sum(bool(re.fullmatch(r"[\d.e+-]+ (µ|m)?s", text)) for text in profiled) > 8


def test_problem_colours_its_node_alone(piton, tmp_path):
    nodes = [node("Relu", ["x"], ["a"], "sound"), node("Quux", ["a"], ["y"], "odd")]
    model = write_model(tmp_path / "m.onnx", nodes, [value("x", [4])], [value("y", [4])])
    piton("inspect", model, "--svg", tmp_path / "g.svg", "--overlay=preflight")

    parts = list(ElementTree.parse(tmp_path / "g.svg").getroot())
    fills = {text.text: shape.get("fill") for shape, text in itertools.pairwise(parts)}
    assert fills["Quux"] == "#c01c28" != fills["Relu"]


def test_subgraph(piton, tmp_path):
    model = write_branching_model(tmp_path / "m.onnx")
    assert "choose:else_branch" in piton("inspect", model).stdout
    result = piton.json("inspect", model, "--subgraph=choose:else_branch", "--node=no")
    assert result["node"]["type"] == "Tanh"
    assert result["node"]["inputs"][0]["shape"] == [4], "x is a tensor of the graph around it"
    assert "NODE:NAME" in piton("inspect", model, "--subgraph=choose", status=1).stderr


@pytest.mark.parametrize(
    ("name", "size", "place", "operator"),
    [
        ("onnx/slim_320.onnx", 300_000, "byte 16", "Conv"),
        ("om/vae.om", 90_000, "byte 90000", "Conv2D"),
        ("tf/a3c_pong.pb", 300_000, r"byte \d+", "Conv2D"),
        ("caffe/slim_320.prototxt", 5_100, r"[Ll]ine \d+", "Convolution"),
    ],
)
def test_damaged_file_shows_what_could_be_read(
    piton, shared_data, tmp_path, name, size, place, operator
):
    (tmp_path / "cut").write_bytes(shared_data(f"models/{name}").read_bytes()[:size])
    result = piton.json("inspect", tmp_path / "cut", status=1)
    assert result["damaged"]
    assert re.search(place, result["error"]["message"])
    assert operator in [kind["type"] for kind in result["op_types"]]


def test_model_without_its_external_weights_is_still_described(piton, tmp_path):
    ends = [value("x", [8])], [value("y", [8])]
    weights = [weight("gain", [8], file="lost.data")]
    model = write_model(tmp_path / "m.onnx", [node("Mul", ["x", "gain"], ["y"])], *ends, weights)
    finished = piton("inspect", model, status=1)
    assert "lost.data" in finished.stderr
    assert re.search(r"Mul +1", finished.stdout)
