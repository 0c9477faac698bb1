"""Models large in one way each. A writer takes a folder and a count, and gives the file."""

import itertools
import struct

from support import tiny_files as tiny
from support.tiny_files import field, fields, node, value

SHAPE = [1, 2, 2, 2]
WRITERS = {}


def writer(function):
    WRITERS[function.__name__] = function
    return function


def write(folder, nodes, inputs=("x",), outputs=("y",), weights=()):
    ends = [[value(name, SHAPE) for name in names] for names in (inputs, outputs)]
    return tiny.write_model(folder / "model.onnx", nodes, *ends, weights)


def links(count):
    """The number, the input and the output of each node of a chain from "x" to "y"."""
    names = ["x", *(f"t{i}" for i in range(1, count)), "y"]
    return list(zip(range(count), names, names[1:]))


def ints(name, numbers):
    return field(5, field(1, name) + fields(8, numbers) + field(20, 7))


def subgraph(name, nodes, outputs):
    graph = fields(1, nodes) + fields(12, [value(each, SHAPE) for each in outputs])
    return field(5, field(1, name) + field(6, graph) + field(20, 5))


@writer
def chain(folder, count):
    return write(folder, [node("Sin", [a], [b], f"n{i}") for i, a, b in links(count)])


@writer
def chain_backwards(folder, count):
    return write(folder, [node("Sin", [a], [b], f"n{i}") for i, a, b in links(count)][::-1])


@writer
def identities(folder, count):
    return write(folder, [node("Identity", [a], [b], f"n{i}") for i, a, b in links(count)])


@writer
def transposes(folder, count):
    turn = ints("perm", [0, 2, 3, 1])
    return write(
        folder,
        [
            node("Relu", [a], [b]) if i % 2 else node("Transpose", [a], [b]) + turn
            for i, a, b in links(count)
        ],
    )


@writer
def one_name(folder, count):
    return write(folder, [node("Sin", [a], [b], "same") for _, a, b in links(count)])


def collide(number):
    """A name of its own for each number, all with one value of GLib's string hash."""
    return f"{number:017b}".replace("0", "Ab").replace("1", "BA")


@writer
def colliding_names(folder, count):
    names = ["x", *map(collide, range(1, count)), "y"]
    return write(folder, [node("Sin", [a], [b], b) for a, b in itertools.pairwise(names)])


@writer
def scopes(folder, count):
    names = [f"/blocks.{i // 3}/inner/part{i % 3}" for i in range(count)]
    return write(folder, [node("Sin", [a], [b], names[i]) for i, a, b in links(count)])


@writer
def long_names(folder, count):
    name = "part/" * (10 * count)
    return write(folder, [node("Sin", [a], [b], f"{name}{i}") for i, a, b in links(4)])


@writer
def biases(folder, count):
    """All of them may join the one convolution."""
    nodes = [node("Add", [a, f"w{i}"], [b]) for i, a, b in links(count)]
    nodes[0] = node("Conv", ["x", "kernel"], ["t1"])
    weights = [tiny.weight(f"w{i}", [2, 1, 1], [1 / count] * 2) for i in range(1, count)]
    return write(folder, nodes, weights=[tiny.weight("kernel", [2, 2, 1, 1], [1] * 4), *weights])


@writer
def shared_weight(folder, count):
    nodes = [node("MatMul", [a, "w"], [b]) for _, a, b in links(count)]
    return write(folder, nodes, weights=[tiny.weight("w", [2, 2], [0, 1, 1, 0])])


@writer
def constants(folder, count):
    nodes = [node("Neg", [a.replace("x", "w")], [b.replace("y", "z")]) for _, a, b in links(count)]
    nodes.append(node("Add", ["x", "z"], ["y"]))
    return write(folder, nodes, weights=[tiny.weight("w", [1], [1])])


@writer
def fan(folder, count):
    names = [f"t{i}" for i in range(count)]
    return write(folder, [*(node("Sin", ["x"], [t]) for t in names), node("Max", names, ["y"])])


@writer
def concat(folder, count):
    names = [f"t{i}" for i in range(count)]
    nodes = [*(node("Sin", ["x"], [t]) for t in names), node("Concat", names, ["all"], axis=0)]
    return write(folder, [*nodes, node("ReduceMax", ["all"], ["y"]) + ints("axes", [0])])


@writer
def mask(folder, count):
    """Every node reads the input too, as a transformer's layers read their mask."""
    return write(folder, [node("Max", [a, "x"], [b]) for _, a, b in links(count)])


@writer
def skips(folder, count):
    """A U-Net's: half of the tensors are alive at once."""
    return write(
        folder,
        [
            node("Sin", [a], [b]) if i <= count // 2 else node("Max", [a, f"t{count - i}"], [b])
            for i, a, b in links(count)
        ],
    )


@writer
def inputs(folder, count):
    names = [f"x{i}" for i in range(count)]
    return write(folder, [node("Max", names, ["y"])], inputs=names)


@writer
def outputs(folder, count):
    names = [f"y{i}" for i in range(count)]
    return write(folder, [node("Sin", ["x"], [name]) for name in names], outputs=names)


@writer
def attributes(folder, count):
    return write(folder, [node("Sin", ["x"], ["y"], **{f"a{i}": i for i in range(count)})])


@writer
def branches(folder, count):
    def both(a):
        inner = [node("Sin", [a], ["inner"])], ["inner"]
        return subgraph("then_branch", *inner) + subgraph("else_branch", *inner)

    nodes = [node("If", ["yes"], [b]) + both(a) for _, a, b in links(count // 3)]
    return write(folder, nodes, weights=[field(2, 9) + field(8, "yes") + field(9, b"\1")])


@writer
def unknown_operators(folder, count):
    return write(folder, [node(f"Odd{i}", [a], [b]) for i, a, b in links(count)])


def tensorflow_node(name, op, sources=(), **settings):
    entries = [field(1, key) + field(2, setting) for key, setting in settings.items()]
    return field(1, field(1, name) + field(2, op) + fields(3, sources) + fields(5, entries))


def tensorflow_shape(shape):
    return fields(2, [field(1, size) for size in shape])


def write_tensorflow(folder, nodes):
    shape = field(7, tensorflow_shape(SHAPE))
    start = tensorflow_node("x", "Placeholder", dtype=field(6, 1), shape=shape)
    (folder / "model.pb").write_bytes(start + b"".join(nodes))
    return folder / "model.pb"


@writer
def tensorflow_chain(folder, count):
    return write_tensorflow(folder, [tensorflow_node(b, "Tanh", [a]) for _, a, b in links(count)])


@writer
def tensorflow_fan(folder, count):
    names = [f"t{i}" for i in range(count)]
    nodes = [tensorflow_node(name, "Tanh", ["x"]) for name in names]
    return write_tensorflow(folder, [*nodes, tensorflow_node("y", "AddN", names)])


def write_caffe(folder, layers):
    start = 'input: "x"\n' + "".join(f"input_dim: {size}\n" for size in SHAPE)
    (folder / "model.prototxt").write_text(start + "\n".join(layers))
    return folder / "model.prototxt"


@writer
def caffe_chain(folder, count):
    layer = 'layer {{ name: "n{}" type: "TanH" bottom: "{}" top: "{}" }}'
    return write_caffe(folder, [layer.format(*link) for link in links(count)])


@writer
def caffe_in_place(folder, count):
    return write_caffe(folder, ['layer { name: "n" type: "TanH" bottom: "x" top: "x" }'] * count)


def write_om(folder, definition):
    """The container of a device's model, around a ModelDef."""
    table = struct.pack("<4I", 1, 0, 0, len(definition))
    header = struct.pack("<4sI68xI176x", b"IMOD", 256, len(table) + len(definition))
    (folder / "model.om").write_bytes(header + table + definition)
    return folder / "model.om"
