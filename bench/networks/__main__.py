"""The command line: python -m networks --help, under `foothill run`."""

import argparse
import json
import math
import os
import statistics
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
import torch_npu
from matplotlib.figure import Figure

from speed.chart import draw_bars, save_chart
from speed.contestants import Contestant
from speed.timing import race

from . import limits
from .job import Instance, Job
from .layers import LAYERS, OTHER_KINDS
from .models import MODELS
from .rare_operators import RARE_OPERATORS

PARTS = {"layers": LAYERS, "kinds": OTHER_KINDS, "rare": RARE_OPERATORS, "models": MODELS}
# The wheel swaps one GELU for the other.
OUTPUT_ERROR, GRADIENT_ERROR = 0.02, 0.1


@dataclass
class Result:
    name: str
    seconds: float
    peer_seconds: float
    limit: str
    limit_seconds: float

    @property
    def speed(self) -> float:
        return self.peer_seconds / self.seconds

    def __str__(self) -> str:
        times = f"{1e3 * self.seconds:.2f} | {1e3 * self.peer_seconds:.2f}"
        share = f"{self.limit_seconds / self.seconds:.0%} of {self.limit}"
        return f"| {self.name} | {times} | {self.speed:.2f}x | {share} |"


def mean_speed(results: list[Result]) -> float:
    return statistics.geometric_mean(each.speed for each in results)


def name_of(job: Job) -> str:
    return job.name if job.trains else f"{job.name} (inference)"


def is_close(actual: list[torch.Tensor], expected: list[torch.Tensor], share: float) -> bool:
    """Whether the norm of all differences is within this share of the expected norm."""
    pairs = zip(actual, expected, strict=True)
    error = math.hypot(
        *(torch.dist(a.detach().cpu().float(), b.detach().float()) for a, b in pairs)
    )
    return error <= share * math.hypot(*(each.detach().float().norm() for each in expected))


def measure(job: Job, peak: tuple[Contestant, int], budget: float) -> Result:
    torch.manual_seed(0)
    function, inputs = job.make()
    peer, own = (Instance(job, function, inputs, device) for device in ("cpu", "npu"))
    # In float32, since PyTorch sums some 16-bit gradients in 16 bits.
    expected = Instance(replace(job, dtype=torch.float32), function, inputs, "cpu").run()
    actual = own.run()
    if job.is_repeatable and not (
        is_close(actual[:1], expected[:1], OUTPUT_ERROR)
        and is_close(actual[1:], expected[1:], GRADIENT_ERROR)
    ):
        sys.exit(f"{name_of(job)}: Foothill's results differ from PyTorch's")
    moved = sum(each.nbytes for each in (*own.operands, *actual))
    work = limits.multiply_adds(job, function, inputs)
    del expected, actual
    contestants = {
        "own": Contestant(lambda: (own.run(), torch_npu.npu.synchronize())),
        "peer": Contestant(peer.run),
    }
    # The machine's speed drifts, so both limits are measured beside each row.
    peak_loop, peak_work = peak
    times = race(contestants | ({"peak": peak_loop} if work else {}), set(), budget)
    least = {"copy": race({"copy": limits.copy_of(moved)}, set(), budget / 8)["copy"].seconds}
    if work:
        least["peak"] = times["peak"].seconds * work / peak_work
    limit = max(least, key=least.__getitem__)
    return Result(name_of(job), times["own"].seconds, times["peer"].seconds, limit, least[limit])


def draw_chart(tables: dict[str, list[Result]], path: Path) -> None:
    heights = [len(results) + 2 for results in tables.values()]
    figure = Figure(figsize=(8, 0.8 + 0.19 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(tables), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (part, results) in zip(panels, tables.items(), strict=True):
        ranked = sorted(results, key=lambda each: -each.speed)
        draw_bars(axes, [each.name for each in ranked], [each.speed for each in ranked])
        axes.set_title(f"{part.capitalize()}: {mean_speed(results):.2f}x on average", fontsize=10)
    figure.suptitle("Foothill's speed over PyTorch's CPU device. Red is slower", fontsize=11)
    save_chart(figure, [each.speed for results in tables.values() for each in results], path)


def main() -> None:
    parser = argparse.ArgumentParser("networks", description="Times layers and models.")
    add = parser.add_argument
    add("--part", action="append", choices=PARTS, help="what to measure (default: all)")
    add("--row", action="append", help="only rows whose name holds this text; may be repeated")
    add("--threads", type=int, default=2, help="for both (default: 2)")
    add("--seconds", type=float, default=1, help="spent on each timing (default: 1)")
    add("--output", type=Path, help="folder for networks.json and networks.svg")
    arguments = parser.parse_args()
    os.environ["FOOTHILL_THREADS"] = str(arguments.threads)
    torch.set_num_threads(arguments.threads)
    loop, work = peak = limits.peak_loop(arguments.threads)
    rate = work / race({"peak": loop}, set(), arguments.seconds)["peak"].seconds
    print(f"{arguments.threads} threads; a peak of {rate / 1e9:.0f} billion multiply-adds a second")
    tables: dict[str, list[Result]] = {}
    for part in arguments.part or PARTS:
        jobs = [
            job
            for job in PARTS[part]
            if any(text in name_of(job) for text in arguments.row or [""])
        ]
        if not jobs:
            continue
        print(f"\n| {part.capitalize()} | Foothill, ms | PyTorch, ms | Speed | Rate |")
        print("|---|--:|--:|--:|--:|")
        results = tables[part] = []
        for job in jobs:
            results.append(measure(job, peak, arguments.seconds * (5 if part == "models" else 1)))
            print(results[-1], flush=True)
            torch_npu.npu.empty_cache()
        print(f"\nGeometric mean: {mean_speed(results):.2f}x")
    if not tables:
        parser.error("no row's name holds such a text")
    if arguments.output:
        arguments.output.mkdir(parents=True, exist_ok=True)
        saved = {part: [asdict(each) for each in results] for part, results in tables.items()}
        (arguments.output / "networks.json").write_text(json.dumps(saved, indent=1))
        if charted := {part: tables[part] for part in ("models", "layers") if part in tables}:
            draw_chart(charted, arguments.output / "networks.svg")


if __name__ == "__main__":
    main()
