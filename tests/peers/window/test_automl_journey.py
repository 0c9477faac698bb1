"""From the AutoML template to a winner that runs, with the real Optuna and PyTorch."""

import re

import pytest

from support.hosts_window import choose_target
from support.running import wait_for_state
from support.tiny_files import write_plain_png

# PyTorch's first import can take minutes on a cold, busy machine.
SEARCH_S = 400


def test_from_a_search_to_labels(piton, peer_python, launch):
    piton.env["OMP_NUM_THREADS"] = "1"
    piton("new", "project", "--template", "automl", "--python", peer_python("pytorch"))
    window = launch(piton.home / "project")
    window.click("Ascend")
    window.click("AutoML", "menu item")
    window.find("Find a Model for Your Pictures", "label")

    data = piton.home / "project/data"
    for name in ("dark", "light"):
        (data / name).mkdir(parents=True)
    window.set_text("Pictures", "data")
    window.click("Start Search", "push button")
    window.find(re.compile("^These classes have no pictures"), "label", timeout=SEARCH_S)

    for shade in range(5):
        for name, level in (("dark", shade), ("light", 255 - shade)):
            write_plain_png(data / name / f"{shade}.png", [level] * 3)
    settings = {"Picture Size": "8", "Epochs": "1", "Most Trials": "1"}
    for name, text in settings.items():
        window.set_text(name, text)
    window.click("Run", "push button")
    verdict = r"^Trial 0 wins: .* held-out pictures \(simulated\), .* Ascend310P3 \(estimated\)"
    window.find(re.compile(verdict), "label", timeout=SEARCH_S)
    window.find("Accuracy against latency")
    window.find("plain 3x2, width 16", "label")

    window.click("Run the Winner", "push button")
    window.find(re.compile(r"example-1-dark\.png"), "label")


@pytest.mark.full
def test_stop_ends_the_trial_on_a_host(piton, peer_python, sshd, launch):
    lab = sshd("lab")
    lab.install("python3", f'#!/bin/sh\nexec {peer_python("pytorch")} "$@"\n')
    lab.add()
    piton("new", "project", "--template", "automl", "--python", peer_python("pytorch"))
    (piton.home / "project/trial.py").write_text("import signal\nsignal.pause()\n")
    window = launch(piton.home / "project")
    choose_target(window, "lab")
    window.click("Ascend")
    window.click("AutoML", "menu item")
    for name, text in {"Picture Size": "8", "Minutes": "60", "Cards": "none"}.items():
        window.set_text(name, text)
    window.click("Start Search", "push button")
    window.find("Run 1", "push button", timeout=SEARCH_S)
    assert not window.find_all("Start Search", "push button", "sensitive")

    window.click("Stop", "push button")

    window.find("Stopped", "label")
    window.click("Run 1", "push button")
    assert wait_for_state(window, "Stopped").name.endswith("on lab")
