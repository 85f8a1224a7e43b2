"""torch.distributed with the backend "hccl". worker.py has what the ranks check."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

TREE = Path(os.environ["ASCEND_HOME_PATH"])
WORKER = Path(__file__).with_name("worker.py")
EXAMPLE = Path(__file__).parents[2] / "examples/pytorch/train_distributed.py"
TORCHRUN = Path(sys.executable).with_name("torchrun")
EVERYTHING = ["reductions", "movements", "messages", "subgroups", "data_parallel", "sharded"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def start(*command, **settings):
    environment = {"OMP_NUM_THREADS": 1, "FOOTHILL_THREADS": 1, "FOOTHILL_DEVICE_COUNT": 1}
    environment |= settings
    return subprocess.Popen(
        [str(word) for word in command],
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def finish(*processes, statuses=None):
    try:
        output = "".join(process.communicate(timeout=600)[0] for process in processes)
    finally:
        for process in processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
    expected = statuses or [0] * len(processes)
    assert [process.returncode for process in processes] == expected, output
    assert "fall back" not in output
    assert "Failed to find" not in output
    return output


def torchrun(verb, ranks, *script, **settings):
    launcher = [TORCHRUN, "--nproc-per-node", ranks, "--master-port", free_port()]
    foothill = [TREE / "bin/foothill", verb, "--devices", ranks, "--"]
    return finish(start(*foothill, *launcher, *script, **settings))


def start_ranks(size, task, *foothill, **settings):
    """Without torchrun, which ends the others as soon as one rank fails."""
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port(), "WORLD_SIZE": size}
    command = [*(foothill or [TREE / "bin/foothill", "run"]), "--", sys.executable, WORKER, task]
    return [start(*command, RANK=rank, LOCAL_RANK=0, **group, **settings) for rank in range(size)]


def test_four_ranks():
    output = torchrun("run", 4, WORKER, *EVERYTHING)
    assert all(f"rank {rank} of 4 is done" in output for rank in range(4))


def test_two_ranks_are_traced_and_give_the_checker_no_error(tmp_path):
    output = torchrun("check", 2, WORKER, *EVERYTHING, FOOTHILL_TRACE=tmp_path / "trace.json")
    assert output.count("of 2 is done") == 2
    traces = [json.loads(path.read_text())["traceEvents"] for path in tmp_path.iterdir()]
    calls = [
        {
            (event["name"], event["args"]["call"])
            for event in events
            if event.get("cat") == "collective"
        }
        for events in traces
    ]
    assert sum(("HcclReduce", "10 bfloat16, max, root 1") in each for each in calls) == 2


@pytest.mark.parametrize(
    "queues",
    [
        {"TASK_QUEUE_ENABLE": 0},
        {"TASK_QUEUE_ENABLE": 1},
        {"TASK_QUEUE_ENABLE": 1, "PER_STREAM_QUEUE": 1},
    ],
    ids=["no queue", "a queue", "a queue for each stream"],
)
def test_ranks_on_any_device(queues):
    tasks = ["messages", "messages", "reductions", "data_parallel"]
    assert torchrun("run", 2, WORKER, *tasks, DEVICE_SHIFT=1, **queues).count("of 2 is done") == 2


def test_the_example():
    losses = re.findall(r"step \d+: loss (\S+) over 2 ranks", torchrun("run", 2, EXAMPLE))
    assert len(losses) == 4
    assert float(losses[-1]) < float(losses[0]) / 50


def test_a_mismatch_is_an_error_and_a_finding():
    ranks = start_ranks(2, "mismatch", TREE / "bin/foothill", "check")
    output = finish(*ranks, statuses=[66, 66])
    assert output.count("was told") == 2
    assert output.count("error collective-mismatch") == 2


def test_a_killed_rank_is_named():
    output = finish(*start_ranks(2, "death"), statuses=[0, -signal.SIGKILL])
    assert "rank 0 was told" in output


def test_without_gloo_a_collective_says_what_is_missing(tmp_path):
    tree = tmp_path / "tree"
    shutil.copytree(TREE, tree, symlinks=True, ignore=shutil.ignore_patterns("*gloo*", "*cuda*"))
    assert "was told" in finish(*start_ranks(1, "without_gloo", tree / "bin/foothill", "run"))


@pytest.fixture
def hosts():
    """Two network namespaces, with a wire between them and no other way out."""
    names = [f"foothill-{os.getpid()}-{host}" for host in (1, 2)]
    with contextlib.ExitStack() as cleanup:
        try:
            for name in names:
                subprocess.run(["ip", "netns", "add", name], check=True, capture_output=True)
                cleanup.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)
            wire = f"link add wire type veth peer name wire netns {names[1]}"
            subprocess.run(["ip", "-n", names[0], *wire.split()], check=True, capture_output=True)
        except (FileNotFoundError, subprocess.CalledProcessError) as error:
            pytest.skip(f"network namespaces cannot be made: {error}")
        for number, name in enumerate(names, 1):
            for step in (
                f"addr add 192.0.2.{number}/24 dev wire",
                "link set wire up",
                "link set lo up",
            ):
                subprocess.run(["ip", "-n", name, *step.split()], check=True)
        yield names


def test_two_hosts(hosts):
    def start_host(number, **settings):
        foothill = ["ip", "netns", "exec", hosts[number], TREE / "bin/foothill", "run", "--"]
        nodes = ["--nnodes", 2, "--node-rank", number, "--master-addr", "192.0.2.1"]
        tasks = ["movements", "messages", "data_parallel"]
        return start(*foothill, TORCHRUN, *nodes, WORKER, *tasks, **settings)

    output = finish(start_host(0, HCCL_SOCKET_IFNAME="^lo"), start_host(1, HCCL_IF_IP="192.0.2.2"))
    assert output.count("of 2 is done") == 2
