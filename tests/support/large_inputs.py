"""Inputs other than models that are large in one way each. A writer takes a folder and a count,
and gives the words of a verb that reads them."""

import json

from support import profiles
from support import tiny_files as tiny
from support.cann import dump_files
from support.large_models import collide

WRITERS = {}
RECORD = "[ERROR] M{0}({0},python):2025-08-06-23:09:35.772.604 [a.cc:1]6 failed, E{0:05} {1}\n"


def writer(function):
    WRITERS[function.__name__] = function
    return function


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def repeat(text, count, between=""):
    """`text` has {0} for the number."""
    return between.join(map(text.format, range(count)))


def script(folder, text, *flags):
    return ["transplant", put(folder / "code/a.py", "import torch\n" + text).parent, *flags]


@writer
def edits(folder, count):
    return script(folder, repeat("x{0} = torch.ones({0}).cuda()\n", count))


@writer
def edits_of_one_name(folder, count):
    return script(folder, repeat('device = "cuda"\nx = x.to(device)\n', count // 2), "--write")


@writer
def colliding_variables(folder, count):
    return script(folder, "".join(f"{collide(i)} = torch.ones(1).cuda()\n" for i in range(count)))


@writer
def edits_on_one_line(folder, count):
    return script(folder, f"x = [{repeat('y{0}.cuda()', count, ', ')}]\n")


@writer
def findings(folder, count):
    return script(folder, repeat("x = torch.ones({0}).double()\n", count), "--report=report.csv")


@writer
def functions(folder, count):
    text = "def f{0}(device):\n    return torch.ones(1).to(device)\nf{0}('cuda')\n"
    return script(folder, repeat(text, count // 3))


@writer
def imports(folder, count):
    return script(folder, repeat("from torch.cuda import amp as a{0}\n", count))


@writer
def layers_for_mindspore(folder, count):
    text = "class A{0}(torch.nn.Module):\n    def forward(self, x):\n        return torch.relu(x)\n"
    return script(folder, repeat(text, count // 3), "--to=mindspore")


@writer
def sessions_of_tensorflow(folder, count):
    text = "import tensorflow as tf\n" + repeat("s{0} = tf.Session()\n", count // 3)
    return ["transplant", put(folder / "a.py", text), "--to=tensorflow_npu"]


@writer
def scripts(folder, count):
    for i in range(count // 10):
        put(folder / f"code/m{i}.py", f"import torch, m{i + 1}\nx = torch.ones(1).cuda()\n")
    return ["transplant", folder / "code"]


@writer
def shell_lines(folder, count):
    return ["transplant", put(folder / "a.sh", repeat("CUDA_VISIBLE_DEVICES={0} ./a\n", count))]


@writer
def notebook_cells(folder, count):
    cells = [{"cell_type": "code", "source": ["import torch\n", "x.cuda()"]}] * (count // 2)
    text = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    return ["transplant", put(folder / "a.ipynb", text)]


@writer
def transplant_rules(folder, count):
    put(folder / "code/transplant-rules.ini", repeat("[r{0}]\nImports=m{0}\n", count // 5))
    return script(folder, repeat("import m{0}\n", count // 5))


@writer
def operator_types(folder, count):
    output = profiles.write_rank(folder / "p", [profiles.task(f"T{i}") for i in range(count)])
    return ["profile", output, "--baseline", output, "--csv=all.csv"]


@writer
def operator_shapes(folder, count):
    tasks = [profiles.task("MatMul", core="AI_CORE", shapes=f"{i},7;7,3") for i in range(count)]
    return ["profile", profiles.write_rank(folder / "p", tasks)]


def kernel_table(folder, more_heads, rows):
    head = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)"
    return ["profile", put(folder / "kernel_details.csv", f"{head}{more_heads}\n{rows}")]


@writer
def steps(folder, count):
    return kernel_table(folder, "", repeat("{0},a,Add,AI_CORE,{0}0,5\n", count))


@writer
def columns(folder, count):
    row = f"1,a,Add,AI_CORE,10,5{',0' * count}\n"
    return kernel_table(folder, repeat(",c{0}_ratio", count), row * 4)


@writer
def ranks(folder, count):
    for rank in range(count // 100):
        profiles.write_rank(folder / "p", transfers=[profiles.transfer()], links=[1], rank=rank)
    return ["profile", folder / "p"]


@writer
def transfers(folder, count):
    many = [profiles.transfer(at=i * 4000) for i in range(count // 4)]
    return ["profile", profiles.write_rank(folder / "p", transfers=many)]


def trace(folder, events):
    return ["profile", profiles.write_rank(folder / "p", events=events)]


@writer
def threads(folder, count):
    return trace(
        folder, [profiles.event("Python", f"e{i}", i, 5) | {"tid": i} for i in range(count)]
    )


@writer
def nested_events(folder, count):
    return trace(folder, [profiles.event("Python", "e", i, 2 * (count - i)) for i in range(count)])


@writer
def overlapping_events(folder, count):
    return trace(folder, [profiles.event("CANN", "e", i, count) for i in range(count)])


@writer
def log_records(folder, count):
    return ["plog", put(folder / "a.log", "".join(RECORD.format(i, "") for i in range(count)))]


@writer
def log_files(folder, count):
    for i in range(count // 10):
        put(folder / f"logs/plog-{i}_20250806230935772.log", RECORD.format(i, ""))
    return ["plog", folder / "logs"]


@writer
def error_codes(folder, count):
    return ["explain", put(folder / "a.log", repeat("E{0:05}: error code is 5{0:05}\n", count))]


@writer
def long_log_line(folder, count):
    return ["explain", put(folder / "a.log", RECORD.format(1, "error code " * (count * 5)))]


@writer
def card_processes(folder, count):
    lines = [
        "| npu-smi 24.1.rc3   Version: 24.1.rc3 |",
        "| NPU   Name | Health | Power(W)    Temp(C)           Hugepages-Usage(page)|",
        "| Chip       | Bus-Id | AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)        |",
        "+===+===+===+",
        "| 0  910B4   | OK           | 85.0  36       0 / 0    |",
        "| 0          | 0000:C1:00.0 | 0     0 / 0    9/ 32768 |",
        "+===+===+===+",
        "| NPU     Chip | Process id | Process name | Process memory(MB) |",
        "+===+===+===+",
        repeat("| 0  0 | 1{0} | python | 1 |", count // 5, "\n"),
        "+===+===+===+",
    ]
    return ["cards", "--from", put(folder / "npu-smi.txt", "\n".join(lines))]


@writer
def dump_layers(folder, count):
    for i in range(count // 10):
        dump_files.write(folder / "dump", "Add", "same", i, [dump_files.plain([1], [1])])
    return ["compare", folder / "dump", folder / "dump"]


@writer
def dump_statistics(folder, count):
    tensor = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [1]}
    tensor |= {"Max": 1, "Min": 1, "Mean": 1, "Norm": 1}
    data = {f"Torch.add.{i}.forward": {"output": [tensor]} for i in range(count // 3)}
    path = put(folder / "dump.json", json.dumps({"task": "statistics", "data": data}))
    return ["compare", path, path]


@writer
def dump_rows(folder, count):
    head = "Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape,"
    head += "Max Value,Min Value,L2Norm Value\n"
    rows = repeat('Add,same,0,0,{0},output,0,4,float32,"(1)",1,1,1\n', count // 3)
    path = put(folder / "statistic.csv", head + rows)
    return ["compare", path, path]


@writer
def samples(folder, count):
    (folder / "samples").mkdir()
    for i in range(count // 10):
        tiny.write_npy(folder / f"samples/{i}.npy", [1, 3], [1, 2, 3])
    model = tiny.write_unary_model(folder / "m.onnx", "Softmax", [1, 3])
    return ["infer", "--model", model, "--input", folder / "samples", "--output=out"]


@writer
def labels(folder, count):
    model = tiny.write_unary_model(folder / "m.onnx", "Softmax", [1, count])
    names = put(folder / "labels.txt", repeat("class {0}\n", count))
    return ["infer", "--model", model, "--labels", names, f"--top={count}"]


@writer
def kept_nodes(folder, count):
    ends = [tiny.value("t0", [1])], [tiny.value(f"t{count}", [1])]
    nodes = [tiny.node("Sin", [f"t{i}"], [f"t{i + 1}"], f"n{i}") for i in range(count)]
    model = tiny.write_model(folder / "m.onnx", nodes, *ends)
    kept = put(folder / "kept.txt", repeat("n{0}\n", count))
    return ["convert", "--model", model, "--output=m", "--keep_dtype", kept]


@writer
def configurations(folder, count):
    many = [{"name": f"c{i}", "kind": "command", "command": ["true"]} for i in range(count // 2)]
    put(folder / "piton.json", json.dumps({"format": 1, "configurations": many}))
    return ["run", "--project", folder]


@writer
def project_keys(folder, count):
    keys = {f"k{i}": i for i in range(count)}
    first = {"name": "c", "kind": "command", "command": ["true"]}
    put(folder / "piton.json", json.dumps({"format": 1, "configurations": [first], "ours": keys}))
    return ["run", "--project", folder]
