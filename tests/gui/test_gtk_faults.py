"""What makes a plain GTK 4.8 program warn or crash. A warning fails any test of the window."""

from support.editing import edit_one, make_project, run_command, wait_file
from support.graphs import write_residual_model

# Each key makes the text wider or taller, and so moves a scroll bar.
TYPED = "".join("w" * width + "\n" for width in range(1, 25))


def test_typing_under_the_pointer(piton, launch):
    text = "line\n" * 100
    window, path = edit_one(piton, launch, "a.txt", text)
    window.point(window.find("a.txt", "text"))
    window.type(TYPED + "w" * 200)
    window.keys("ctrl+s")
    wait_file(window, path, TYPED + "w" * 200 + text)


def test_typing_a_log_under_the_pointer(piton, launch):
    window, _ = edit_one(piton, launch, "a.txt", "")
    run_command(window, "Explain an Error")
    window.mouse_click(window.find("Log or code", "text"))
    window.type("w\n" * 150 + "E12345")
    window.wait_text("Log or code", "w\n" * 150 + "E12345")


def test_window_loses_its_border_under_a_tooltip(piton, launch):
    theme = piton.home / ".config/gtk-4.0/gtk.css"
    theme.parent.mkdir(parents=True)
    theme.write_text("window.fullscreen { padding: 0; }")
    window, _ = edit_one(piton, launch, "a.txt", "")
    button = window.find("Side Panel", "push button")
    window.point(button)
    window.find("Side Panel", "label")
    window.click("Bottom Panel", "push button")
    window.find("Problems", "page tab")
    assert window.find_all("Side Panel", "label"), "other layouts leave the tooltip alone"

    before = button.extents
    window.set_state("FULLSCREEN")
    window.wait(lambda: button.extents != before, "the window to lose its border")
    window.point(window.find("Bottom Panel", "push button"))
    window.find("Bottom Panel", "label")


def test_a_tab_stays_in_its_bar(piton, launch):
    folder = make_project(piton, {"a.txt": "", "b.txt": ""})
    window = launch(folder, folder / "a.txt", folder / "b.txt")
    window.keys("ctrl+grave")
    window.wait_tabs("a.txt", "b.txt", "Terminal 1")
    pages, terminals = window.find_all("AdwTabBar")

    def find_tab():
        return window.find("a.txt", "label", within=pages)

    window.drag_to(find_tab(), window.find("Side Panel", "push button"))
    window.wait_tabs("a.txt", "b.txt", "Terminal 1")
    window.drag_to(find_tab(), terminals)
    window.wait_tabs("a.txt", "b.txt", "Terminal 1")
    window.drag_to(find_tab(), pages)
    window.wait_tabs("b.txt", "a.txt", "Terminal 1")


def test_panels_never_enlarge_the_window(piton, launch):
    """Weston ends a program whose maximized window grows."""
    window = launch(piton.new("image-classifier"))
    frame = window.find(role="frame")
    window.resize(860, 400)
    window.wait(lambda: frame.extents[2] <= 860, "the smaller window")
    small = frame.extents
    window.keys("ctrl+F9")
    window.click("Debugger", "page tab")
    window.click("Run", "push button")
    window.find("Model Graph")
    assert frame.extents == small


def test_a_link_that_removes_itself(piton, launch):
    """The focus goes on to a label, which would look at the freed link."""
    spoil_freed = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    window = launch(write_residual_model(piton.home / "m.onnx", 5), env=spoil_freed)
    window.find("Model Graph")
    window.keys("Down", "Down")
    window.mouse_click(window.find("Estimate Its Time", "push button"))
    window.wait_gone("Estimate Its Time")
    window.find(state="focused")


def test_choosing_a_font(launch):
    window = launch()
    run_command(window, "Preferences")
    window.click(None, "push button", within=window.find("Font", "list item"))
    window.click("Select", "push button")
    window.wait_gone("Select", "push button")
