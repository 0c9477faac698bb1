"""One press of Run converts and runs a model."""

import json
import re

from support.running import list_job_processes, wait_for_state

STEPS = ("Check", "Convert", "Run", "Verify", "Profile")


def wait_for_steps(window, *states):
    __tracebackhide__ = True
    for title, state in zip(STEPS, states, strict=True):
        window.find(f"{title}: {state}")


def change_configuration(folder, section, **keys):
    path = folder / "piton.json"
    document = json.loads(path.read_text())
    document["configurations"][0][section].update(keys)
    path.write_text(json.dumps(document))


def test_run_shows_each_picture_with_its_label(piton, launch):
    folder = piton.new("image-classifier")
    # A picture's name is its right label, and must not be what the test finds on the screen.
    shapes = {}
    for index, path in enumerate(sorted((folder / "pictures").iterdir(), reverse=True)):
        shapes[path.rename(path.with_stem(f"picture{index}")).name] = path.stem
    window = launch(folder)

    window.click("Run", "push button")
    wait_for_state(window, "Succeeded")
    wait_for_steps(window, *["Succeeded"] * 5)
    cards = window.find("Results", "table").children
    assert {card.name: window.labels(within=card)[1] for card in cards} == shapes
    assert len(shapes) == 6
    labels = window.labels()
    assert re.fullmatch(r"[\d.]+ [mµ]?s", labels[labels.index("Latency") + 1])
    assert labels[labels.index("Latency") + 2] == "Simulated on this CPU"
    assert labels[labels.index("Accuracy") + 1] == "Passed"
    window.find("/stem/conv/Conv", "label", within=window.find("Time per Operator", "list"))
    window.keys("ctrl+f")
    window.set_text("Find a Node", "/stem/conv")
    window.find("1 of 1", "label")

    window.keys("F5")
    window.find("Run 2 · classify", "label")
    wait_for_steps(window, *["Up to date"] * 5)

    window.click("Run Without Skipping", "push button")
    window.find("Run 3 · classify", "label")
    wait_for_steps(window, *["Succeeded"] * 5)


def test_stop_leaves_no_process_behind(piton, launch):
    folder = piton.new("image-classifier")
    change_configuration(folder, "infer", loop=10_000_000)
    window = launch(folder)

    window.keys("F5")
    window.find("Run: Running")
    assert list_job_processes(piton, window)
    window.keys("shift+F5")

    wait_for_steps(window, "Succeeded", "Succeeded", "Stopped", "Not started", "Not started")
    wait_for_state(window, "Stopped")
    assert list_job_processes(piton, window) == {}


def test_a_damaged_model_fails_with_its_name(piton, launch):
    folder = piton.new("image-classifier")
    model = folder / "model" / "shapes.onnx"
    model.write_bytes(model.read_bytes()[:5000])
    window = launch(folder)

    window.keys("F5")
    window.find("The step “Check” failed", "label")
    window.find(re.compile(r"shapes\.onnx.*(cut short|truncated|damaged)"), "label")
    wait_for_steps(window, "Failed", *["Not started"] * 4)
    window.click("Open the Model")
    window.wait_tabs("Run 1", "shapes.onnx")
