"""torch_npu.profiler, on Foothill's tracer."""

import csv
import json
import os

PROFILE = """
import sys, torch, torch_npu
from torch_npu import profiler
x = torch.ones(300, 300, device="npu")
graph = torch.npu.NPUGraph()
with torch.npu.graph(graph):
    y = x.cos()
with profiler.profile(
    schedule=profiler.schedule(wait=0, warmup=1, active=2, repeat=1),
    on_trace_ready=profiler.tensorboard_trace_handler(sys.argv[1]),
    experimental_config=profiler._ExperimentalConfig(profiler_level=profiler.ProfilerLevel.Level1),
) as recording:
    for step in range(4):
        (x @ x).relu()
        graph.replay()
        torch.npu.synchronize()
        recording.step()
with profiler.profile() as recording:
    x.tanh()
recording.export_chrome_trace(sys.argv[1] + "/second.json")
"""


def test_a_profile_has_a_timeline_and_tables_of_operators(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The wheel refuses to capture a graph in mode 2.
    mode = min(os.environ["TASK_QUEUE_ENABLE"], "1")
    finished = script("-c", PROFILE, tmp_path, TASK_QUEUE_ENABLE=mode)
    assert finished.returncode == 0
    assert "ERROR" not in finished.stdout
    (results,) = tmp_path.glob("*/ASCEND_PROFILER_OUTPUT")

    def table(name):
        return list(csv.DictReader((results / f"{name}.csv").read_text().splitlines()))

    step = ["aclnnMatmul", "aclnnRelu", "aclnnCos"]
    kernels = table("kernel_details")
    assert [row["Name"] for row in kernels] == 2 * step
    assert [row["Step Id"] for row in kernels] == list("111222")
    assert {row["OP Type"]: row["Count"] for row in table("op_statistic")} == dict.fromkeys(
        step, "2"
    )
    relus = [row for row in table("operator_details") if row["Name"] == "aten::relu"]
    own = [row["Duration(us)"] for row in kernels if row["Name"] == "aclnnRelu"]
    assert [float(row["Device Total Duration(us)"]) for row in relus] == list(map(float, own))
    names = {event["name"] for event in json.loads((results / "trace_view.json").read_text())}
    assert {"aten::matmul", "aclnnMatmul", "torch_to_npu"} <= names
    second = {event["name"] for event in json.loads((tmp_path / "second.json").read_text())}
    assert "aclnnTanh" in second
    assert "aclnnRelu" not in second
