"""The layers on a GPU, beside PyTorch on the same one: python -m networks.gpu --help."""

import argparse
import os
import re
import statistics
import sys
from contextlib import ExitStack
from pathlib import Path

import torch

from pyacl import AclError, Device, Library
from speed.contestants import Contestant
from speed.gpu import waiting
from speed.measure import WrongResultError
from speed.report import as_table, three_digits
from speed.timing import race

from .job import Instance, Job
from .layers import LAYERS
from .replay import Replay, UntranslatedError

LARGEST_ERROR = 1e-3
"""Relative to a whole result's norm. The differential suite has the tight bounds."""


def _measure(device: Device, where: torch.device, job: Job, budget: float) -> tuple[float, float]:
    """The seconds of Foothill, and of PyTorch."""
    torch.manual_seed(0)
    made = job.make()
    on_cpu, peer = Instance(job, *made, "cpu"), Instance(job, *made, where.type)
    on_cpu.run()  # Makes the output's gradient.
    with ExitStack() as resources:
        replay = Replay(device, resources)
        with replay:
            expected = on_cpu.run()
        replay.run()
        for each in expected:
            error = (replay.result(each) - each).double().norm()
            if not error <= LARGEST_ERROR * each.double().norm():
                raise WrongResultError(f"Foothill's result for '{job.name}' is wrong")
        theirs = waiting(Contestant(peer.run), where, deterministic=False)
        timings = race({"ours": Contestant(replay.run), "theirs": theirs}, set(), budget)
    return timings["ours"].seconds, timings["theirs"].seconds


def _markdown(seconds: dict[str, tuple[float, float]], left_out: list[str]) -> str:
    ratios = {name: theirs / ours for name, (ours, theirs) in seconds.items()}
    table = as_table(
        ["Layer", "Foothill, µs", "PyTorch", "Speed-up"],
        (
            [name, *(three_digits(each * 1e6) for each in both), f"{three_digits(ratios[name])}x"]
            for name, both in seconds.items()
        ),
    )
    slowest = min(ratios, key=ratios.__getitem__)
    return (
        f"{table}\n\n"
        f"- Geometric mean: {statistics.geometric_mean(ratios.values()):.2f}x; the target is 1x.\n"
        f"- Lowest: {ratios[slowest]:.2f}x ({slowest}); the target is 0.5x.\n"
        f"- Left out: {'; '.join(left_out) or 'none'}.\n"
    )


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("networks.gpu", description="Times layers beside PyTorch.")
    add = parser.add_argument
    add("--only", type=re.compile, default="", help="a pattern for the layers' names")
    add("--seconds", type=float, default=0.3, help="spent on each timing (default: 0.3)")
    add("--device", default="cuda", choices=("cuda", "cpu"), help="where Foothill runs")
    add("--peer", default="cuda", choices=("cuda", "cpu"), help="where PyTorch runs")
    add("--output", type=Path, required=True, help="folder for layers.md")
    return parser.parse_args()


def main() -> None:
    arguments = _parse_arguments()
    os.environ["FOOTHILL_DEVICE"] = arguments.device
    # Foothill has no TF32, which PyTorch's convolutions would use.
    torch.backends.cudnn.allow_tf32 = False
    arguments.output.mkdir(parents=True, exist_ok=True)
    seconds: dict[str, tuple[float, float]] = {}
    left_out = []
    try:
        with Device(Library()) as device:
            for job in (each for each in LAYERS if arguments.only.search(each.name)):
                try:
                    where = torch.device(arguments.peer)
                    seconds[job.name] = _measure(device, where, job, arguments.seconds)
                except UntranslatedError as error:
                    left_out.append(f"{job.name} ({error})")
                # After every layer, so that a run that is cut short leaves its figures.
                if seconds:
                    text = _markdown(seconds, left_out)
                    (arguments.output / "layers.md").write_text(text, encoding="utf-8")
    except (AclError, OSError, WrongResultError) as error:
        sys.exit(f"networks.gpu: {error}")
    if not seconds:
        sys.exit("networks.gpu: no layer was timed; pass another pattern")
    print(_markdown(seconds, left_out))


if __name__ == "__main__":
    main()
