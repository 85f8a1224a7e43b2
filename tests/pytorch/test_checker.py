"""The checker and the tracer on PyTorch programs: each finding, its lines, and its quiet twin."""

import json
import os
import re
import textwrap
from pathlib import Path

import pytest

PROLOGUE = """\
import threading, torch, torch_npu
from torch import nn
side = torch.npu.Stream()
main = torch.npu.current_stream()
"""

# Each scenario runs in a fork that has yet to start the runtime, which saves importing PyTorch.
DRIVER = """
import os, runpy, sys, torch, torch_npu
for path in sys.argv[1:]:
    if os.fork() == 0:
        os.environ["FOOTHILL_CHECK_JSON"] = path + ".json"
        os.dup2(os.open(path + ".txt", os.O_WRONLY | os.O_CREAT), 2)
        runpy.run_path(path, {"FLAWED": "flawed" in os.path.basename(path)})
        break
    with open(path + ".status", "w") as status:
        status.write(str(os.waitstatus_to_exitcode(os.wait()[1])))
"""

# The id, a word of the advice, and the program. A line that ends in `here` must be named.
SCENARIOS = {
    "race": (
        "stream-race",
        "wait_stream",
        """
        x = torch.ones(4096, device="npu")
        side.wait_stream(main)
        with torch.npu.stream(side):
            x.mul_(2)  # here
        if not FLAWED:
            main.wait_stream(side)
        y = x + 1  # here
        """,
    ),
    "race_on_a_thread": (
        "stream-race",
        "wait_stream",
        """
        x = torch.ones(4096, device="npu")  # here
        def work():
            torch.npu.set_device(0)
            if not FLAWED:
                side.wait_stream(main)
            with torch.npu.stream(side):
                x.mul_(2)  # here
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        """,
    ),
    "race_in_a_backward_pass": (
        "stream-race",
        "wait_stream",
        """
        weight, x = nn.Parameter(torch.ones(64, device="npu")), torch.ones(64, device="npu")
        first, second = weight.exp(), weight * x
        first.backward(torch.ones(64, device="npu"))
        gradient = torch.ones(64, device="npu")
        side.wait_stream(main)
        with torch.npu.stream(side):
            x.data.mul_(2)  # here
        if not FLAWED:
            main.wait_stream(side)
        second.backward(gradient)  # here
        """,
    ),
    "download_from_another_stream": (
        "missing-sync",
        "synchronize",
        """
        with torch.npu.stream(side):
            x = torch.ones(64, device="npu")  # here
        if not FLAWED:
            side.synchronize()
        x.cpu()  # here
        """,
    ),
    "small_download": (
        "missing-sync",
        "synchronize",
        """
        lengths = torch.arange(9, device="npu").to("cpu", non_blocking=True)  # here
        if not FLAWED:
            main.synchronize()
        lengths.tolist()  # here
        """,
    ),
    "download_written_to_a_file": (
        "missing-sync",
        "synchronize",
        """
        values = torch.ones(5000, device="npu").to("cpu", non_blocking=True)  # here
        if not FLAWED:
            main.synchronize()
        with open(__file__ + ".bin", "wb", buffering=0) as file:
            assert file.write(values.numpy().data) == 20000  # here
        """,
    ),
    "empty_from_the_cache": (
        "uninitialized-read",
        "torch.zeros",
        """
        torch.ones(4096, device="npu")
        x = (torch.empty if FLAWED else torch.zeros)(4096, device="npu")  # here
        (x + 1).sum().item()  # here
        """,
    ),
    "distances_of_unwritten_rows": (
        "uninitialized-read",
        "torch.zeros",
        """
        x = (torch.empty if FLAWED else torch.zeros)(9, 5, device="npu")  # here
        x[:4] = 1
        nn.functional.pdist(x).cpu()  # here
        """,
    ),
    "overrun_into_a_neighbour": (
        "out-of-bounds",
        "storage",
        """
        x = torch.ones(4096, device="npu")
        x.untyped_storage().resize_(256 if FLAWED else 20000)  # here
        neighbour = torch.ones(8192, device="npu")  # here
        x.fill_(2)  # here
        """,
    ),
    "missing_record_stream": (
        "use-after-free",
        "record_stream",
        """
        with torch.npu.stream(side):
            x = torch.ones(4096, device="npu")
        main.wait_stream(side)
        if not FLAWED:
            x.record_stream(main)
        y = x + 1  # here
        del x  # here
        with torch.npu.stream(side):
            z = torch.zeros(4096, device="npu")  # here
        """,
    ),
    "graph_whose_input_was_replaced": (
        "use-after-free",
        "copy_",
        """
        x, graph = torch.ones(64, device="npu"), torch.npu.NPUGraph()  # here
        with torch.npu.graph(graph):
            y = x * 2  # here
        x = x * 5 if FLAWED else x.mul_(5)  # here
        other = torch.ones(64, device="npu")
        graph.replay()
        """,
    ),
    "overflow_that_only_one_use_clamps": (
        "non-finite",
        "clamp",
        """
        y = torch.tensor([1.0, 20 if FLAWED else 2], device="npu").half().exp()  # here
        y.clamp(max=5).sum().item()
        (y * 2).sum().item()
        """,
    ),
    "bad_index": (
        "index-range",
        "num_embeddings",
        """
        table, x = nn.Embedding(10, 4).npu(), torch.ones(2048, 2048, device="npu")
        tokens = torch.tensor([3, 10 if FLAWED else 9]).npu()
        x @ x
        y = table(tokens)  # here
        """,
    ),
    "overflow": (
        "non-finite",
        "clamp",
        """
        x = torch.tensor([[1.0, 2], [12 if FLAWED else 3, 4]], device="npu").half()
        y = x.exp_()  # here
        (y - y).sum().item()
        """,
    ),
    "logarithm_of_zero_that_is_kept": (
        "non-finite",
        "epsilon",
        """
        x = torch.arange(4.0, device="npu")
        y = x.log() * 2  # here
        torch.where(x > (-1 if FLAWED else 0), y, 0).sum().item()
        """,
    ),
    "nan_in_a_backward_pass": (
        "non-finite",
        "epsilon",
        """
        x = torch.tensor([0.0 if FLAWED else 1.0, 4.0], device="npu", requires_grad=True)
        x.sqrt().sum().backward()  # here
        """,
    ),
}

QUIET = {
    "ctc_with_unwritten_padding_and_no_path": """
        log_probs = torch.empty(6, 2, 5, device="npu")
        log_probs[:4] = torch.randn(4, 2, 5).log_softmax(2).npu()
        targets = torch.tensor([[1, 2, 3], [1, 1, 1]], device="npu")
        log_probs.requires_grad_()
        losses = nn.functional.ctc_loss(log_probs, targets, [4, 4], [2, 3], reduction="none")
        torch.autograd.grad(losses, log_probs, torch.ones_like(losses))
        """,
    "prefetch": """
        with torch.npu.stream(side):
            x = torch.ones(8).pin_memory().npu(non_blocking=True)
        main.wait_stream(side)
        x.record_stream(main)
        assert x.sum().item() == 8
        """,
    "masks": """
        scores, hidden = torch.randn(4, 4, device="npu"), torch.ones(4, 4, device="npu").triu(1) > 0
        lowest = hidden * torch.finfo(torch.float32).min
        for masked in (
            scores.masked_fill(hidden, -torch.inf),
            scores + torch.full((4, 4), -torch.inf, device="npu").triu(1),
            torch.where(hidden, -torch.inf, scores),
            scores + (lowest + lowest),
            scores.half() + lowest.half(),
        ):
            assert masked.softmax(1).isfinite().all()
        """,
    "discarded_values": """
        x = torch.arange(-2.0, 3, device="npu")
        torch.where(x > 0, x.sqrt(), (-x).sqrt()).sum().item()
        (x + (x > 0).float().log()).softmax(0).sum().item()
        y = x.abs().pow(-0.5)
        y[y == torch.inf] = 0
        y.sum().item()
        """,
    "partly_written_tensors": """
        cache, grown = torch.empty(16, 8, device="npu"), torch.empty(32, 8, device="npu")
        cache[:3] = 1
        grown[:16].copy_(cache)
        assert grown[:3].sum().item() == torch.cat([cache, cache]).half()[:3].sum().item() == 24
        valid = torch.arange(16, device="npu")[:, None] < 3
        assert torch.where(valid, cache, 0).sum().item() == 24
        """,
    "graphed_callables": """
        x = torch.ones(4, 8, device="npu", requires_grad=True)
        torch.npu.make_graphed_callables(nn.Linear(8, 8).npu(), (x,))(x).sum().backward()
        """,
    "loss_scaling": """
        model, scaler = nn.Linear(8, 8).npu(), torch.amp.GradScaler("npu", init_scale=2.0**22)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for _ in range(4):
            optimizer.zero_grad()
            with torch.autocast("npu", torch.float16):
                loss = model(torch.randn(4, 8, device="npu")).square().mean()
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
        assert scaler.get_scale() < 2.0**22
        """,
    "graph": """
        model = nn.Sequential(nn.Linear(8, 300), nn.ReLU(), nn.Linear(300, 8)).npu()
        x, graph = torch.ones(4, 8).npu(), torch.npu.NPUGraph()
        with torch.no_grad(), torch.npu.graph(graph):
            y = model(model(x))
        for _ in range(2):
            x.normal_()
            graph.replay()
            torch.testing.assert_close(y, model(model(x)))
        """,
    "pinned_loader_with_workers": """
        data = torch.utils.data.TensorDataset(torch.randn(64, 8), torch.randint(8, [64]))
        model = nn.Linear(8, 8).npu()
        for x, y in torch.utils.data.DataLoader(data, 8, num_workers=2, pin_memory=True):
            x, y = x.npu(non_blocking=True), y.npu(non_blocking=True)
            nn.functional.cross_entropy(model(x), y).backward()
        """,
}

CHECKED = {"FOOTHILL_CHECK": 1, "FOOTHILL_CHECK_STRICT": 1, "FOOTHILL_CHECK_NAN": 1}


class Run:
    def __init__(self, path):
        self.path = path
        self.status = int(Path(f"{path}.status").read_text())
        self.text = Path(f"{path}.txt").read_text()
        lines = map(json.loads, Path(f"{path}.json").read_text().splitlines())
        self.findings = [line for line in lines if line["type"] == "finding"]
        source = enumerate(path.read_text().splitlines(), 1)
        self.marked = [number for number, line in source if line.endswith("# here")]


def run_all(script, folder, programs, **settings):
    paths = {name: folder / f"{name}.py" for name in programs}
    for name, program in programs.items():
        paths[name].write_text(PROLOGUE + textwrap.dedent(program))
    finished = script("-c", DRIVER, *paths.values(), **CHECKED | settings)
    assert finished.returncode == 0, finished.stderr
    return {name: Run(path) for name, path in paths.items()}


def twins(script, folder, name, **settings):
    program = SCENARIOS[name][2]
    return run_all(script, folder, {"flawed": program, "fixed": program}, **settings).values()


@pytest.fixture(scope="module")
def scenario_runs(script, tmp_path_factory):
    programs = {
        f"{twin}_{name}": program
        for name, (_, _, program) in SCENARIOS.items()
        for twin in ("flawed", "fixed")
    }
    return run_all(script, tmp_path_factory.mktemp("scenarios"), programs, TASK_QUEUE_ENABLE=0)


@pytest.mark.xdist_group("scenarios")
@pytest.mark.parametrize("name", SCENARIOS)
def test_a_finding_names_the_users_lines_and_its_twin_is_quiet(scenario_runs, name):
    wanted, advice, _ = SCENARIOS[name]
    flawed, fixed = scenario_runs[f"flawed_{name}"], scenario_runs[f"fixed_{name}"]
    assert (fixed.status, fixed.findings) == (0, []), fixed.text
    assert (flawed.status, [each["id"] for each in flawed.findings]) == (66, [wanted]), flawed.text
    (finding,) = flawed.findings
    assert advice in finding["advice"]
    assert "aclrt" not in finding["advice"]
    stacks = [call["stack"] for call in finding["calls"] + finding["background"]]
    assert all(stack[0]["file"] == str(flawed.path) for stack in stacks), flawed.text
    assert {stack[0]["line"] for stack in stacks} >= set(flawed.marked), flawed.text
    assert all(f"at {flawed.path}:{line} in " in flawed.text for line in flawed.marked)
    assert "libtorch" not in flawed.text
    assert "/torch/" not in flawed.text.partition("foothill check")[2]


def test_correct_programs_are_quiet(script, tmp_path):
    for name, run in run_all(script, tmp_path, QUIET, TASK_QUEUE_ENABLE=0).items():
        assert (run.status, run.findings) == (0, []), name + run.text


def test_a_launch_on_the_task_queue_has_its_line(script, tmp_path):
    flawed, fixed = twins(script, tmp_path, "race", TASK_QUEUE_ENABLE=1)
    assert (fixed.status, fixed.findings) == (0, []), fixed.text
    lines = [call["stack"][0]["line"] for call in flawed.findings[0]["calls"]]
    assert lines == flawed.marked[::-1]
    programs = {"loss_scaling": QUIET["loss_scaling"]}
    (run,) = run_all(script, tmp_path, programs, TASK_QUEUE_ENABLE=1).values()
    assert (run.status, run.findings) == (0, []), run.text


def test_the_frames_of_pytorch_are_shown_on_request(script, tmp_path):
    settings = {"TASK_QUEUE_ENABLE": 0, "FOOTHILL_CHECK_ALL_FRAMES": 1}
    flawed, _ = twins(script, tmp_path, "bad_index", **settings)
    first, *others = flawed.findings[0]["calls"][0]["stack"]
    assert (first["owner"], first["language"], first["line"]) == ("user", "python", *flawed.marked)
    assert any((frame["module"] or "").endswith("/libtorch_npu.so") for frame in others)
    assert "torch/nn/modules/sparse.py" in flawed.text


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("index-range file=flawed.py", 0),
        ("index-range file=./flawed.py:9", 0),
        ("index-range file=flawed.py:8", 66),
        ("index-range function=embedding file=nn/functional.py", 0),
        ("index-range module=libtorch_npu.so", 0),
    ],
)
def test_a_suppression_matches_python_and_folded_frames(script, tmp_path, line, status):
    (tmp_path / "known").write_text(line)
    programs = {"flawed": SCENARIOS["bad_index"][2]}
    settings = {"TASK_QUEUE_ENABLE": 0, "FOOTHILL_CHECK_SUPPRESSIONS": tmp_path / "known"}
    assert run_all(script, tmp_path, programs, **settings)["flawed"].status == status


def without_what_varies(text):
    return re.sub(r"process \d+|0x[0-9a-f]+|stream \d+|\S*/(?=examples/)", "", text)


def test_the_example_has_the_manuals_finding_and_fix(script, tmp_path):
    root = Path(__file__).parents[2]
    example, fixed = root / "examples/pytorch/race.py", tmp_path / "fixed.py"
    pages = [(root / name).read_text() for name in ("docs/checker.md", "README.md")]
    program, fix = re.findall(r"```python\n(.*?)```", pages[0], re.DOTALL)
    assert program == example.read_text()
    fixed.write_text(program.replace("# Something is missing here.\n", fix))
    for path, status in (fixed, 0), (example, 66):
        finished = script(path, **CHECKED, TASK_QUEUE_ENABLE=0)
        assert (finished.returncode, finished.stdout) == (status, "[3.0, 3.0, 3.0, 3.0]\n")
    for page in pages:
        finding = re.search(r"```text\n(foothill check.*?)```", page, re.DOTALL)[1]
        assert without_what_varies(finding) in without_what_varies(finished.stderr)


TRACED = """\
import os, torch, torch_npu
outer = torch_npu.npu.mstx.range_start("whole run")
x = torch.ones(8, device="npu", requires_grad=True)
with_stream = torch_npu.npu.mstx.range_start("步骤", torch.npu.current_stream(), domain="mine")
y = x.sin().sum()
y.backward()
torch_npu.npu.mstx.range_end(with_stream, domain="mine")
torch_npu.npu.mstx.range_end(outer)
"""


def test_the_trace_has_python_lines_and_ranges(script, tmp_path):
    program, trace = tmp_path / "traced.py", tmp_path / "trace.json"
    program.write_text(TRACED)
    assert script(program, FOOTHILL_TRACE=trace).returncode == 0
    events = json.loads(trace.read_text())["traceEvents"]
    operators = {each["name"]: each for each in events if each.get("cat") == "operator"}
    sine, cosine = operators["aclnnSin"], operators["aclnnCos"]
    assert sine["args"]["python"] == f"{program}:5 in <module>"
    assert cosine["args"]["python"] == f"{program}:6 in <module>"
    for name in "whole run", "步骤":
        begin, end = (each for each in events if each["name"] == name)
        assert (begin["ph"], end["ph"], begin["id"]) == ("b", "e", end["id"])
        assert begin["ts"] <= sine["ts"] < cosine["ts"]
    assert (begin["tid"], begin["args"]["domain"]) == (sine["tid"], "mine")
    assert cosine["ts"] < end["ts"]


def test_child_processes_do_not_load_the_hook(script):
    code = "import os, torch; torch.ones(1).npu(); os.system('echo [$LD_PRELOAD]')"
    finished = script("-c", code, FOOTHILL_CHECK=1, TASK_QUEUE_ENABLE=0)
    assert finished.stdout == f"[{os.getenv('LD_PRELOAD', '')}]\n"
