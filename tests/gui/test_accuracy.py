"""The Accuracy page."""

import csv
import json
import re

import pytest

from support import faults
from support.board import Board
from support.hosts_window import choose_target
from support.running import run_and_trust
from support.tiny_files import write_unary_model
from support.waiting import wait_for


def test_from_a_failed_run_to_the_layer_and_a_fix(piton, launch):
    project = piton.home / "work"
    project.mkdir()
    faults.layer_norm(project / "net.onnx")
    faults.write_input(project / "x.npy")
    configuration = {"name": "m", "kind": "model", "model": "net.onnx"}
    configuration |= {"convert": {"soc_version": "Ascend310B4"}, "infer": {"input": "x.npy"}}
    (project / "piton.json").write_text(
        json.dumps({"format": 1, "configurations": [configuration]})
    )
    window = launch(project)
    run_and_trust(window)
    window.click("Find the Bad Layer", "push button")

    window.find(re.compile(r'The first bad layer is "/norm/Pow" \(Pow\)\. \d+ values overflowed'))
    window.find("Simulated on this CPU, for Ascend310B4 with force_fp16.")
    details = window.find("Details")
    for name in ("/norm/Pow", "At fault", "Histograms", "Scatter Plot", "Worst Elements", "65504"):
        window.find(name, within=details)
    window.mouse_click(window.find("Error along the Depth"), x=0.92)
    window.find("/out/MatMul", within=details)
    window.keys("Left")
    window.find("/norm/Div", within=details)
    window.find("Affected", within=details)
    window.click("Graph")
    window.find(re.compile("Simulated on a CPU"))

    window.click("Export CSV…")
    window.choose_file(project / "table.csv", "alt+s")
    wait_for((project / "table.csv").exists, "the export")
    rows = csv.DictReader((project / "table.csv").read_text("utf-8-sig").splitlines())
    assert [row["name"] for row in rows if row["status"] == "at_fault"] == [
        "/norm/Pow",
        "/norm/ReduceMean_1",
        "/norm/Add",
    ]

    window.click("Find a Fix…")
    window.choose_file(project / "keep.cfg", "alt+s")
    window.find(re.compile("With 4 nodes kept in fp32 the outputs match.*Estimated time"))
    window.find("/norm/Pow, /norm/ReduceMean_1, /norm/Add, /norm/Sqrt")
    window.click("Compare with the Fix")
    window.find(re.compile("The outputs match the source model's"))
    window.click("Settings")
    window.wait_text("Kept in fp32", "keep.cfg")

    window.click("Convert with the Fix")
    window.find(re.compile(r"^atc .*Ascend310B4 .*--keep_dtype=keep\.cfg"), "label")
    window.click("Run Model")
    window.find("Verify: Succeeded")


@pytest.mark.full
def test_two_dumps(piton, launch, shared_data):
    dumps = shared_data("dumps/msprobe-cnn-stats")
    window = launch(piton.home)
    window.click("Ascend")
    window.click("Accuracy")
    window.find("Choose the source model")
    window.click("Two Dumps")
    window.set_text("Tested Dump", str(dumps / "npu"))
    window.set_text("Reference Dump", "lost")
    window.click("Compare", "push button")
    window.find(re.compile("There is no file or folder .*lost"))

    window.set_text("Reference Dump", str(dumps / "cpu"))
    window.click("Compare", "push button")
    window.find(re.compile('The first bad layer is "Functional.batch_norm.0.forward"'))
    window.set_text("Filter the Layers", "not compared")
    window.mouse_click(window.find("Torch.masked_select.0.forward", "label"))
    window.find(re.compile("The shapes differ"), within=window.find("Details"))
    window.set_text("Filter the Layers", "no such layer")
    window.find("No match", "label")
    window.set_text("Filter the Layers", "")
    window.click("Unmatched (13)")
    window.find("Tensor.abs.0.forward")
    assert not window.find_all("Find a Fix…")


@pytest.mark.full
@pytest.mark.parametrize("button", ["Cancel the Work", "Stop"])
def test_a_comparison_on_a_host_is_ended_and_done_again(piton, sshd, launch, shared_data, button):
    board = Board(sshd("board"), shared_data("hosts"))
    window = launch(write_unary_model(piton.home / "relu.onnx", "Relu", [1, 3, 4, 4]))
    choose_target(window, "board")
    board.hold.touch()

    window.click("Use These Settings")
    window.click("Compare Layers", "menu item")
    window.wait(lambda: board.conversions, "the host's atc")
    window.click(button, "push button")
    window.find("Find the First Bad Layer", "label")
    window.wait(lambda: not any(" compare " in it for it in piton.processes().values()), "its end")
    assert not board.files

    board.hold.unlink()
    window.click("Compare", "push button")
    window.find(re.compile("^Measured on the Ascend310B4 of board"), "label")
