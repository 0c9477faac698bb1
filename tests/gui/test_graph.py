"""The viewer's tools: folding, search, overlays, weights, subgraphs and two models at once."""

import re
import shutil
from xml.etree import ElementTree

import pytest

from support.graphs import SIDE, write_branching_model, write_residual_model
from support.tiny_files import read_npy


def wait_selected(window, graph, name):
    window.wait(lambda: graph.description == f"Selected: {name}", f"{name} to be selected")


def choose(window, menu, item):
    window.click(menu)
    window.click(re.compile(item), re.compile("menu item"))


def test_blocks_fold_and_carry_their_colours(launch, tmp_path):
    window = launch(write_residual_model(tmp_path / "m.onnx", 60))
    graph = window.find("Model Graph")
    window.keys("Down", "Down")
    wait_selected(window, graph, "/layer.0/in")
    window.find("Histogram of w")

    window.keys("BackSpace")
    wait_selected(window, graph, "layer.0")
    window.keys("Down")
    wait_selected(window, graph, "/layer.1/in")
    choose(window, "Fold", "Repeated")
    wait_selected(window, graph, "layer.0 … layer.11")

    choose(window, "Colour By", "Cube")
    legend = window.find("Estimated from each operator's type", "label").parent.parent
    assert window.labels(within=legend)[2:] == ["Cube", "24", "Vector", "36"]
    choose(window, "Colour By", "^Time$")
    window.find("Estimated by a cost model of Ascend310P3, not measured", "label")

    window.click("Search the Graph")
    window.set_text("Find a Node", "7/MIX")
    window.find("1 of 1", "label")
    window.click("Next Match")
    wait_selected(window, graph, "/layer.7/mix")
    window.click("From /layer.7/act")
    wait_selected(window, graph, "/layer.7/act")


def test_subgraph_is_entered_and_left(launch, tmp_path):
    window = launch(write_branching_model(tmp_path / "m.onnx"))
    graph = window.find("Model Graph")
    window.keys("Home", "Down")
    wait_selected(window, graph, "choose")

    window.click("Enter else_branch")
    window.find("Subgraph", "label")
    window.keys("Home", "Down")
    wait_selected(window, graph, "no")
    assert "unknown type" not in window.labels(), "x, from outside, has its type here too"
    window.click("Back to m.onnx")
    wait_selected(window, graph, "choose")

    window.keys("Return")
    window.find("Find each Relu")
    window.keys("BackSpace")
    wait_selected(window, graph, "choose")


def test_selection_is_linked_through_fusion(launch, shared_data, tmp_path):
    for name in ("om/a3c_pong.om", "tf/a3c_pong.pb"):
        shutil.copy(shared_data(f"models/{name}"), tmp_path)
    window = launch(tmp_path / "a3c_pong.pb")
    window.click("Side by Side")
    window.find("a3c_pong.om", "label")
    source, converted = window.wait(
        lambda: len(found := window.find_all("Model Graph")) == 2 and found, "both graphs"
    )

    window.click("Search the Graph")
    window.set_text("Find a Node", "Relu")
    relu = window.wait(lambda: source.description, "a match").removeprefix("Selected: ")
    fused = window.wait(lambda: converted.description, "its twin").removeprefix("Selected: ")
    assert relu.endswith("Relu")
    assert relu in fused
    assert "Conv2D" in fused

    window.click("Side by Side")
    window.wait_gone("a3c_pong.om", "label")


@pytest.mark.full
def test_minimap_and_exports(launch, tmp_path):
    window = launch(write_residual_model(tmp_path / "m.onnx", 200))
    graph = window.find("Model Graph")

    window.mouse_click(window.find("Minimap"), y=0.5)
    window.keys("Down")
    window.wait(lambda: re.match(r"Selected: /layer.(1[89]|20)/", graph.description), "the middle")

    window.keys("Home", "Down")
    window.click("Export as .npy…")
    window.choose_file(tmp_path / "w.npy", button="alt+s")
    window.find("The weight was exported", "label")
    assert read_npy(tmp_path / "w.npy") == ([SIDE, SIDE], [i / 4 - 8 for i in range(SIDE * SIDE)])

    choose(window, "Fold", "Repeated")
    wait_selected(window, graph, "layer.0 … layer.39")
    choose(window, "Colour By", "Pre-flight")
    window.find("No problem was found", "label")
    for kind in ("svg", "png"):
        choose(window, "Export the Graph", kind.upper())
        window.choose_file(tmp_path / f"g.{kind}", button="alt+s")
        window.wait((tmp_path / f"g.{kind}").exists, f"the {kind} file")
    texts = set(ElementTree.parse(tmp_path / "g.svg").getroot().itertext())
    assert {"layer.0 … layer.39 ×40", "No problem was found"} <= texts
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.full
def test_times_come_from_a_chosen_profile(launch, piton, tmp_path):
    model = write_residual_model(tmp_path / "m.onnx", 10)
    piton("infer", "--model", model, "--profile", tmp_path / "profile")
    window = launch(model)
    window.find("Model Graph")

    choose(window, "Colour By", "Profile")
    window.choose_file(tmp_path / "profile")

    legend = window.find("Simulated on this CPU, not an NPU's", "label").parent.parent
    assert window.labels(within=legend)[3].endswith("s")


@pytest.mark.full
def test_ascend_menu_opens_a_caffe_network_on_its_summary(launch, shared_data):
    window = launch()
    choose(window, "Ascend", "Model Visualizer")
    window.choose_file(shared_data("models/caffe/mtcnn_det1.prototxt"))

    window.find("Model Graph")
    window.find("Find each Convolution")
