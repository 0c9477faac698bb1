"""Drives piton-gui from outside, as a user with a screen reader, a keyboard and a mouse would.

Names and roles are exact strings or compiled patterns. Roles are AT-SPI's ("push button", "label",
"text", "list item", "menu item", "page tab"); `print(window.dump())` shows what there is.
"""

import itertools
import re
import signal
import subprocess
import sys
from pathlib import Path

from support.accessible import GoneError, matches
from support.desktop import ClientError
from support.waiting import PATIENCE_S, wait_for

TOP_LEVEL_ROLES = ("frame", "dialog", "window", "alert", "file chooser")
TEXT_ROLES = re.compile("^(text|entry|password text|spin button)$")
PRESS_ACTIONS = ("click", "toggle", "activate")


class Window:
    """One running piton-gui, with its dialogs and menus."""

    def __init__(self, desktop, command, env, cwd, log):
        self._desktop = desktop
        self._env = env
        self._root = None
        self._log = log
        self._ended_on_purpose = False
        with log.open("w") as file:
            self.process = subprocess.Popen(
                command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )

    def wait_until_shown(self):
        pid = self.process.pid
        self._root = self.wait(lambda: self._desktop.bus.find_application(pid), "the application")
        self.wait(self._list_x_windows, "the first window")
        self.focus()

    @property
    def stderr(self):
        return self._log.read_text(errors="replace")

    def wait(self, condition, what, timeout=PATIENCE_S):
        """Like wait_for, but gives up at once if the program has ended."""
        __tracebackhide__ = True

        def check():
            __tracebackhide__ = True
            status = self.process.poll()
            assert status is None, f"piton-gui ended with {status} while we waited for {what}"
            try:
                return condition()
            except GoneError:  # between being found and being read; it is looked for again
                return None

        return wait_for(check, what, timeout)

    # Reading

    def find_all(self, name=None, role=None, state=None, within=None):
        """What matches now, in tree order, in the whole program or below the node `within`."""
        address = within.address if within else self._root
        tree = self._desktop.bus.read_tree(address) if address else None
        if tree is None:
            return []
        tree.parent = within.parent if within else None
        return tree.select_nodes(name, role, state)

    def find(self, name=None, role=None, state=None, within=None, timeout=PATIENCE_S):
        """Waits for a match and gives the first."""
        __tracebackhide__ = True
        what = " ".join(filter(None, [state, str(role or "node"), name and repr(name)]))
        return self.wait(lambda: self.find_all(name, role, state, within), what, timeout)[0]

    def wait_gone(self, name=None, role=None, state=None, within=None):
        __tracebackhide__ = True
        self.wait(lambda: not self.find_all(name, role, state, within), f"{name or role!r} to go")

    def wait_text(self, name, wanted, timeout=PATIENCE_S):
        """Waits until the text view or entry `name` holds the part `wanted`; gives all its text."""
        __tracebackhide__ = True
        pattern = wanted if isinstance(wanted, re.Pattern) else re.compile(re.escape(wanted))

        def read():
            texts = [node.text for node in self.find_all(name, TEXT_ROLES)]
            return [text for text in texts if matches(pattern, text)]

        return self.wait(read, f"{wanted!r} in {name!r}", timeout)[0]

    def labels(self, within=None):
        return [node.name for node in self.find_all(role="label", within=within)]

    def tabs(self):
        """The titles in the tab bars. Libadwaita 1.2 gives those tabs no role."""
        bars = self.find_all("AdwTabBar")
        return [node.name for bar in bars for node in bar.select_nodes(role="label")]

    def wait_tabs(self, *titles):
        __tracebackhide__ = True
        self.wait(lambda: self.tabs() == list(titles), f"the tabs {titles}")

    def dump(self):
        return "\n".join(node.dump() for node in self.find_all(role="application"))

    def screenshot(self, path):
        return self._desktop.screenshot(path)

    def read_pixel(self, x, y):
        """The screen's colour there, as RRGGBB."""
        shot = self.screenshot(self._log.with_suffix(".pixel.png"))
        wanted = f"%[hex:p{{{x},{y}}}]"
        return self._desktop.run("convert", shot, "-depth", 8, "-format", wanted, "info:")[:6]

    # Acting

    def click(self, name, role=None, within=None):
        """Waits for a sensitive button, menu item, tab, switch or check box, and presses it."""
        __tracebackhide__ = True

        def press():
            for node in self.find_all(name, role, "sensitive", within):
                # A menu button's action is on the button inside it.
                for part in node.walk() if node.role.endswith("button") else [node]:
                    for action in set(part.actions).intersection(PRESS_ACTIONS):
                        part.do(action)
                        return node
                if node.role in ("check box", "radio button"):  # GTK 4.8 gives them no action
                    self.mouse_click(node)
                    return node
            return None

        return self.wait(press, f"a {role or 'control'} {name!r} to press")

    def set_text(self, name, text, within=None):
        __tracebackhide__ = True
        self.find(name, TEXT_ROLES, "sensitive", within).set_text(text)

    def pick_last(self, name):
        """Picks a drop-down's last item."""
        box = self.find(name, "combo box", "sensitive")
        self._desktop.run("xdotool", "mousemove", 0, 0)  # a row under the pointer would be picked
        self.click(None, re.compile("button$"), within=box)

        def is_at_end():
            self.keys("End")
            rows = self.find_all(role="list item", within=box)
            return rows and "focused" in rows[-1].states

        self.find(role="list", within=box)
        self.wait(is_at_end, f"the last item of {name!r}")
        self.keys("Return")
        self.wait_gone(role="list", within=box)

    def keys(self, *combinations):
        """keys("ctrl+s", "F5"), to the window that has the focus."""
        self._desktop.run("xdotool", "key", "--delay", 30, *combinations)

    def type(self, text):
        # xdotool would remap a key for each character that the keyboard lacks, which races with
        # GTK. Those go through the input method, by their code.
        for plain, other in re.findall(r"([\0-\x7f]+)|(.)", text):
            if plain:
                # To xdotool, a line feed is not the Enter key.
                self._desktop.run("xdotool", "type", "--", plain.replace("\n", "\r"))
            else:
                self.keys("ctrl+shift+u", *f"{ord(other):x}", "space")

    def focus(self, node=None):
        """Gives the keyboard to the window or dialog that holds `node`, or to the newest one."""

        def give():
            windows = [self._find_x_window(node)] if node else self._list_x_windows()
            return windows and self._ask_x("windowfocus", "--sync", windows[-1]) is not None

        self.wait(give, "a window to take the keyboard")

    def resize(self, width, height):
        self._desktop.run("xdotool", "windowsize", self._list_x_windows(".")[0], width, height)

    def set_state(self, state):
        """Tells the first window that it is "FULLSCREEN", say, as a window manager would."""
        name = "_NET_WM_STATE"
        window = self._list_x_windows(".")[0]
        self._desktop.run(
            "xprop", "-id", window, "-f", name, "32a", "-set", name, f"{name}_{state}"
        )

    def point(self, node, x=0.5, y=0.5):
        """Moves the pointer to a place in `node`, given as fractions of its size."""
        left, top, width, height = self._wait_until_still(node)
        window = self._find_x_window(node)
        # The X window is larger than GTK's by a border on each side.
        border = (self._get_x_size(window)[0] - node.ancestor(*TOP_LEVEL_ROLES).extents[2]) // 2
        place = (border + left + int(width * x), border + top + int(height * y))
        self._desktop.run("xdotool", "mousemove", "--window", window, *place)

    def mouse_click(self, node, x=0.5, y=0.5, button=1, count=1):
        """A real click, for rows and drawings. Buttons 4 and 5 turn the wheel. Not for popovers."""
        self.point(node, x, y)
        self.focus(node)
        self._desktop.run("xdotool", "click", "--repeat", count, "--delay", 40, button)

    def drag(self, node, start, end):
        """Drags between two (x, y) places in `node`, given as fractions of its size."""
        self.point(node, *start)
        self._desktop.run("xdotool", "mousedown", 1)
        self.point(node, (start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        self.point(node, *end)
        self._desktop.run("xdotool", "mouseup", 1)

    def drag_to(self, node, target):
        """Drags from the middle of `node` to that of `target`."""
        self.point(node)
        self._desktop.run("xdotool", "mousedown", 1)
        for x in (0.4, 0.45, 0.5):
            self.point(target, x)
        self._desktop.run("xdotool", "mouseup", 1)

    def hold(self, key, act):
        """Calls `act` with the key down."""
        self._desktop.run("xdotool", "keydown", key)
        try:
            act()
        finally:
            self._desktop.run("xdotool", "keyup", key)

    def choose_file(self, path, button="alt+o"):
        """Answers the file chooser, which GTK 4.8 leaves out of the accessible tree."""
        self.wait(lambda: len(self._list_x_windows(".")) > 1, "the file chooser")
        self.focus()
        self.keys("ctrl+l", "ctrl+a")
        self.type(str(path))
        # The button is insensitive until the chooser has looked at the path.
        self.wait(lambda: self.keys(button) or len(self._list_x_windows(".")) == 1, "its answer")
        self.focus()

    def drop(self, path, node):
        """Drags a file from another program's window onto `node`."""
        command = [sys.executable, Path(__file__).with_name("drag_source.py"), path]
        source = Window(self._desktop, command, self._env, None, self._log.with_suffix(".drag"))
        try:
            source.wait_until_shown()
            source.point(source.find("Drag", "label"))
            self._desktop.run("xdotool", "mousedown", 1)
            # The source says when the window under the pointer has agreed to take the file.
            nudges = itertools.cycle([0.4, 0.6])
            source.wait(
                lambda: self.point(node, next(nudges)) or "accepted" in source.stderr, "a taker"
            )
            self._desktop.run("xdotool", "mouseup", 1)
            source.wait_exit()
        finally:
            self._desktop.run("xdotool", "mouseup", 1)
            source.kill()

    # Ending

    def kill(self):
        """kill -9."""
        self._ended_on_purpose = True
        self.process.kill()
        self.process.wait()

    def wait_exit(self):
        """After Quit or a last Close: waits for the program to end, and checks that it was well."""
        __tracebackhide__ = True
        self._ended_on_purpose = True
        status = self.process.wait(PATIENCE_S)
        assert status == 0, f"piton-gui ended with {status}:\n{self.stderr}"

    def end(self):
        """Ends the program, and says whether it had not crashed or warned before."""
        was_well = self._ended_on_purpose or self.process.poll() in (None, 0)
        self.process.kill()
        has_warned = "-WARNING **: " in self.stderr
        return self.process.wait() in (0, -signal.SIGKILL) and was_well and not has_warned

    def _ask_x(self, *words):
        """xdotool's output, or None if a window went away while it looked, which ends it."""
        try:
            return self._desktop.run("xdotool", *words)
        except ClientError as error:
            if "X Error" in error.stderr:
                return None
            if error.stderr:
                raise
            return ""  # it found nothing

    def _list_x_windows(self, title=""):
        search = ["search", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", title]
        found = None

        def search_whole():
            nonlocal found
            found = self._ask_x(*search)
            return found is not None

        self.wait(search_whole, "the X windows to hold still")
        return sorted(found.split(), key=int)

    def _get_x_size(self, window):
        size = re.search(r"Geometry: (\d+)x(\d+)", self._ask_x("getwindowgeometry", window) or "")
        return tuple(map(int, size.groups())) if size else (0, 0)

    def _find_x_window(self, node):
        """Titles can be empty or alike, so the X window is the one nearest in size."""
        width, height = node.ancestor(*TOP_LEVEL_ROLES).extents[2:]

        def distance(window):
            size = self._get_x_size(window)
            return abs(size[0] - width) + abs(size[1] - height)

        return min(reversed(self.wait(self._list_x_windows, "a window")), key=distance)

    def _wait_until_still(self, node):
        seen = [None]

        def settled():
            seen.append(node.extents)
            return seen[-1][2] > 0 and seen[-3:] == [seen[-1]] * 3

        self.wait(settled, f"{node} to be laid out")
        return seen[-1]


class Launcher:
    """Starts windows for one test, and ends them after it."""

    def __init__(self, piton, desktop, test_name):
        self._piton = piton
        self._desktop = desktop
        self._stem = piton.home.with_name(re.sub(r"\W+", "-", test_name))
        self._windows = []

    def __call__(self, *arguments, env=None, cwd=None):
        window = Window(
            self._desktop,
            [self._piton.programs.gui, *map(str, arguments)],
            self._piton.env | self._desktop.env | {"G_DEBUG": "fatal-criticals"} | (env or {}),
            cwd or self._piton.home,
            self._stem.with_suffix(f".{len(self._windows)}.log"),
        )
        self._windows.append(window)
        window.wait_until_shown()
        return window

    def describe_failure(self):
        sections = [("screenshot", str(self._desktop.screenshot(self._stem.with_suffix(".png"))))]
        for window in self._windows:
            if window.process.poll() is None:
                sections.append(("accessible tree", window.dump()))
            sections.append(("piton-gui's output", window.stderr))
        return sections

    def finish(self):
        crashed = [window.stderr for window in self._windows if not window.end()]
        assert not crashed, "piton-gui crashed or warned:\n" + "\n".join(crashed)
