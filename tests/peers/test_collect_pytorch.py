"""Profiling PyTorch scripts that know nothing of it."""

import json
from pathlib import Path

import pytest

TRAINING = """
import itertools, torch
{imports}
model = torch.nn.Linear(8, 8)
model(torch.ones(1, 8))  # a check of shapes, before there is an optimizer
first, second = torch.optim.SGD([model.weight], 0.1), torch.optim.AdamW([model.bias])
scheduler = torch.optim.lr_scheduler.StepLR(first, 2)
for step in itertools.count(1):
    print("step", step, flush=True)
    with torch.profiler.record_function(f"batch {{step}}"):
        model(torch.ones(4, 8)).sum().backward()
    first.step()
    second.step()
    scheduler.step()
"""

INFERENCE = """
import sys, torch
resize, model = torch.nn.Identity(), torch.nn.Sequential(torch.nn.Conv2d(1, 1, 1), torch.nn.ReLU())
for step in range(int(sys.argv[1])):
    model(resize(torch.ones(1, 1, 4, 4)))
"""

# A double of torch_npu's profiler, which leaves what the real one left elsewhere.
TORCH_NPU = """
import enum, json, os, shutil, sys, types, torch

def tensorboard_trace_handler(dir_name):
    def analyse(profiler):
        folder = os.path.join(dir_name, "lab_1_ascend_pt")
        shutil.copytree({real!r}, folder, copy_function=shutil.copyfile)
        os.system(f"chmod -R u+w {{folder}}")
    return analyse

def profile(*, activities, experimental_config, **options):
    print("asked for", [each.name for each in activities], experimental_config)
    return torch.profiler.profile(**options)

profiler = sys.modules["torch_npu.profiler"] = types.SimpleNamespace(
    ProfilerActivity=enum.Enum("ProfilerActivity", "CPU NPU"),
    ProfilerLevel=enum.Enum("ProfilerLevel", "Level0 Level1"),
    AiCMetrics=enum.Enum("AiCMetrics", "PipeUtilization Memory"),
    _ExperimentalConfig=lambda profiler_level, aic_metrics: (profiler_level.name, aic_metrics.name),
    schedule=torch.profiler.schedule,
    tensorboard_trace_handler=tensorboard_trace_handler,
    profile=profile,
    __spec__=None,
)
torch.npu = types.SimpleNamespace(is_available=lambda: True)
"""


def write_project(piton, text, **configuration):
    folder = piton.home / "project"
    folder.mkdir()
    (folder / "train.py").write_text(text)
    whole = {"name": "train", "kind": "script", "script": "train.py"} | configuration
    (folder / "piton.json").write_text(json.dumps({"format": 1, "configurations": [whole]}))
    return folder


def read_names(result, prefix):
    """From each trace, by Python's own reader."""
    traces = [json.loads(path.read_text()) for path in Path(result["profile"]["folder"]).iterdir()]
    # A build without Kineto writes a bare array.
    arrays = [trace if isinstance(trace, list) else trace["traceEvents"] for trace in traces]
    names = [[event.get("name", "") for event in events] for events in arrays]
    return [sorted(name for name in each if name.startswith(prefix)) for each in names]


@pytest.mark.parametrize(
    ("environment", "imports", "last"),
    [
        pytest.param("pytorch_old", "", 8, marks=pytest.mark.full),
        pytest.param("pytorch", "import torch_npu", 5, id="rehearsed"),
    ],
)
def test_an_endless_training_is_ended_after_its_steps(
    piton, peer_python, environment, imports, last
):
    python = str(peer_python(environment))
    folder = write_project(piton, TRAINING.format(imports=imports), python=python)

    result = piton.json("run", "--project", folder, "--profile")
    assert read_names(result, "batch") == [[f"batch {last - i}" for i in (2, 1, 0)]]
    log = piton("job", "log", result["job"]).stdout
    assert f"step {last}" in log and f"step {last + 1}" not in log and "Warning" not in log
    summary = piton.json("profile", result["profile"]["folder"])
    assert summary["source"] == "simulated"
    assert "aten::linear" in [entry["type"] for entry in summary["op_types"]]


@pytest.mark.full
def test_calls_of_a_model_are_steps_when_nothing_is_trained(piton, peer_python):
    folder = write_project(piton, INFERENCE)
    command = ("exec", "--project", folder, "--profile", "--profile_steps=2", "--")
    python = peer_python("pytorch_old")

    result = piton.json(*command, python, "train.py", 100)
    assert read_names(result, "aten::conv2d") == [["aten::conv2d"] * 2]
    short = piton.json(*command, python, "train.py", 5, status=1)
    assert "Steps that it took: 5. Lower --profile_warmup" in short["error"]["message"]


def test_torch_npus_profiler_on_a_host(piton, sshd, peer_python, shared_data):
    lab = sshd("lab")
    lab.add()
    python = str(peer_python("pytorch_old"))
    folder = write_project(piton, TRAINING.format(imports="import torch_npu"), python=python)
    real = shared_data("profiles/pt-alexnet-level1/rank0_ascend_pt")
    (folder / "torch_npu.py").write_text(TORCH_NPU.format(real=str(real)))

    result = piton.json("run", "--project", folder, "--on", "lab", "--profile")
    log = piton("job", "log", result["job"]).stdout
    assert "asked for ['CPU', 'NPU'] ('Level1', 'PipeUtilization')" in log
    summary = piton.json("profile", result["profile"]["folder"])
    assert (summary["source"], summary["tasks"]) == ("device", 191)
    assert not list(lab.home.glob("piton/.piton-profile-*"))


@pytest.mark.full
def test_each_rank_under_torchrun_leaves_a_trace(piton, sshd, peer_python):
    sshd("lab").add()
    python = str(peer_python("pytorch"))
    folder = write_project(piton, TRAINING.format(imports=""), python=python, processes="2")

    result = piton.json(
        "run", "--project", folder, "--on", "lab", "--profile", "--profile_warmup=1"
    )
    assert read_names(result, "batch") == [["batch 2", "batch 3", "batch 4"]] * 2
