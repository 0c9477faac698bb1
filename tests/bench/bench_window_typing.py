"""A keystroke in a 10,000-line file, with pylsp on and off."""

import re

from support.editing import make_project
from support.measuring import Table, least_of_interleaved
from support.probing import read_processor_ms, wait_until_idle

FUNCTION = "def step_{0}(x):\n    y = x + {0}\n    return y * 2\n\n"
TYPED = "total = step_1(2) + step_2(3) * 4 - step_3(5)"
LINES = 3


def bench_a_keystroke(piton, launch):
    text = "print(missing)\n" + "".join(FUNCTION.format(n) for n in range(2500))
    folder = make_project(piton, {"big.py": text})
    del piton.env["G_SLICE"]

    def start(server):
        window = launch(folder, folder / "big.py", env={"PITON_PYLSP": server})
        window.find(re.compile("^Python"), "label")
        window.keys("ctrl+F9")
        return window

    window = start("pylsp")
    window.click("Trust…")
    window.click("Trust and Run")
    window.find("Problems (1)", "page tab")
    window.kill()

    def measure(server):
        window = start(server)
        window.find("Problems (1)" if server else "Problems", "page tab")
        window.keys("ctrl+F9", "ctrl+g")
        window.type("5001")
        window.keys("Return")
        wait_until_idle(window.process.pid)
        before = read_processor_ms(window.process.pid)
        for _ in range(LINES):
            window.type(TYPED + "\n")
            # The pause in which the text goes to the server.
            wait_until_idle(window.process.pid)
        spent = read_processor_ms(window.process.pid) - before
        window.keys("ctrl+s")
        path = folder / "big.py"
        window.wait(lambda: path.read_text().count(TYPED) == LINES, "the typed lines")
        window.kill()
        path.write_text(text)
        for draft in piton.home.glob(".local/state/piton/drafts/*"):
            draft.unlink()
        return spent / (LINES * (len(TYPED) + 1))

    least = least_of_interleaved({"on": lambda: measure("pylsp"), "off": lambda: measure("")}, 3)
    table = Table("A keystroke in 10,000 lines, with pylsp", "without")
    table.add("the window's processor time, ms", least["on"], least["off"], at_most=1.2)
    table.finish()
