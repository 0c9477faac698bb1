"""Includes point one way, app -> views -> project -> {remote, runtime}, and so do the links."""

import re
import subprocess

import pytest

# A folder, and the folders that it may include from. The first that holds a file applies.
MAY_INCLUDE = {
    "app/cli/": ("app/cli/", "project/", "remote/", "runtime/"),
    "app/gui/": ("app/gui/", "views/", "project/", "remote/", "runtime/"),
    "views/": ("views/", "project/", "remote/", "runtime/"),
    "project/": ("project/", "remote/", "runtime/"),
    "remote/": ("remote/", "runtime/base/"),
    "runtime/base/": ("runtime/base/",),
    "runtime/": ("runtime/",),
}
# A library's headers, and the only folders that may include them.
LIBRARY_USERS = {
    r"gtk/|gdk/|gsk/|adwaita|vte/|gtksourceview/": ("views/", "app/gui/"),
    r"dnnl|oneapi/": ("runtime/kernels/",),
}


def find_fault(path, include):
    """Says what is wrong with the file `path` including `include`, or gives None."""
    for pattern, users in LIBRARY_USERS.items():
        if re.match(pattern, include) and not path.startswith(users):
            return f"{include} is only for {' and '.join(users)}"
    if ".." in include.split("/"):
        return f"{include} should be named from the root"
    allowed = next((rule for folder, rule in MAY_INCLUDE.items() if path.startswith(folder)), ())
    if include.startswith((*MAY_INCLUDE, "app/", "tests/")) and not include.startswith(allowed):
        return f"{include} is in a layer that this one may not use"
    return None


def test_includes_point_one_way(source_folder):
    includes = [
        (str(path.relative_to(source_folder)), include)
        for layer in ("app", "views", "project", "remote", "runtime")
        for path in (source_folder / layer).rglob("*.[ch]")
        for include in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M)
    ]
    assert ("app/cli/main.c", "runtime/base/piton-paths.h") in includes
    assert [
        f"{path}: {fault}" for path, name in includes if (fault := find_fault(path, name))
    ] == []


@pytest.mark.parametrize(
    ("path", "include"),
    [
        ("runtime/graph/a.c", "project/config/b.h"),
        ("runtime/graph/a.c", "remote/jobs/b.h"),
        ("runtime/base/a.c", "runtime/graph/b.h"),
        ("remote/jobs/a.c", "runtime/graph/b.h"),
        ("project/logs/a.c", "views/run/b.h"),
        ("project/logs/a.c", "../../views/run/b.h"),
        ("project/logs/a.c", "gtk/gtk.h"),
        ("views/run/a.c", "app/gui/b.h"),
        ("views/run/a.c", "tests/support/b.h"),
        ("app/cli/a.c", "views/run/b.h"),
        ("runtime/ops/a.c", "dnnl.h"),
    ],
)
def test_the_rules_refuse(path, include):
    assert find_fault(path, include) is not None


def test_no_table_uses_a_hash_that_a_file_can_make_collide(source_folder):
    weak = re.compile(r"g_(str|bytes)_hash\s*,|g_string_chunk_insert_const")
    sources = [
        path
        for layer in ("app", "views", "project", "remote", "runtime")
        for path in (source_folder / layer).rglob("*.[ch]")
    ]
    assert sources
    assert [path for path in sources if weak.search(path.read_text())] == []


def list_libraries(program):
    libraries = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    assert "libglib-2.0" in libraries
    return libraries


def test_the_command_line_links_no_gtk(programs):
    assert not re.findall(r"lib(?:gtk|adwaita|vte)\S*", list_libraries(programs.cli))


@pytest.mark.parametrize("program", ["cli", "gui"])
def test_onednn_is_left_to_the_kernels_module(programs, program):
    assert "libdnnl" not in list_libraries(getattr(programs, program))
