"""The speed table on a GPU, beside PyTorch on the same one: python -m speed.gpu --help."""

import argparse
import json
import os
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import torch
import torch.utils.deterministic

from pyacl import AclError, Device, Library

from .contestants import Contestant, FoothillRun, torch_contestant
from .measure import WrongResultError
from .report import as_table, three_digits
from .results import FOOTHILL, RowResult, mean_speedup
from .rows import TABLE, Inputs, Row
from .timing import race

PYTORCH = "PyTorch"
ANY_ORDER = "PyTorch, any order"
LARGEST_CHECKED_SIDE = 4096
"""Beyond this, the references on the CPU would take minutes."""


def waiting(contestant: Contestant, where: torch.device, *, deterministic: bool) -> Contestant:
    def wait() -> None:
        if where.type == "cuda":
            torch.cuda.synchronize()

    def restore() -> None:
        contestant.restore()
        torch.use_deterministic_algorithms(deterministic)
        wait()

    def run() -> None:
        contestant.run()
        wait()

    return Contestant(run, restore)


def _copy_rate(where: torch.device, side: int, budget: float) -> float:
    """Bytes read and written in a second by the driver's copy, timed as the rows are."""
    source = torch.ones(side * side, device=where)
    target = torch.empty_like(source)
    copy = waiting(Contestant(lambda: target.copy_(source)), where, deterministic=False)
    return 2 * source.nbytes / race({"copy": copy}, set(), budget)["copy"].seconds


def _measure(device: Device, where: torch.device, row: Row, side: int, budget: float) -> RowResult:
    torch.cuda.empty_cache()
    case = row.build(Inputs(side))
    with ExitStack() as resources:
        ours = FoothillRun(device, case, resources)
        if side <= LARGEST_CHECKED_SIDE and not ours.is_right():
            raise WrongResultError(f"Foothill's result for '{row.name}' at side {side} is wrong")
        peer = torch_contestant(case, where)
        assert peer, "PyTorch can express every row of the table"
        # Only in its deterministic mode does PyTorch keep an order of duplicates.
        scatters = "Scatter" in case.operator
        entered = {
            FOOTHILL: Contestant(ours.run, ours.restore),
            PYTORCH: waiting(peer, where, deterministic=scatters),
        }
        if scatters:
            entered[ANY_ORDER] = waiting(peer, where, deterministic=False)
        timings = race(entered, set(), budget)
    operand_bytes = sum(each.nbytes for each in case.arrays)
    rate = _copy_rate(where, side, budget)
    return RowResult(row.name, side, True, timings, rate, case.floor_bytes, operand_bytes, None)


def _markdown(rows: list[RowResult]) -> str:
    def micros(row: RowResult, name: str) -> str:
        return three_digits(row.timings[name].seconds * 1e6) if name in row.timings else "-"

    table = as_table(
        ["Row", f"{FOOTHILL}, µs", "Spread", PYTORCH, ANY_ORDER, "Speed-up", "Of the copy rate"],
        (
            [
                row.name,
                micros(row, FOOTHILL),
                f"{row.timings[FOOTHILL].spread:.0%}",
                micros(row, PYTORCH),
                micros(row, ANY_ORDER),
                f"{three_digits(row.speedup)}x",
                f"{1 / row.over_floor:.0%}",
            ]
            for row in rows
        ),
    )
    streaming = {row.name for row in TABLE if row.streaming}
    slowest = min(rows, key=lambda row: row.speedup)
    furthest = max((row for row in rows if row.name in streaming), key=lambda row: row.over_floor)
    return (
        f"### Side {rows[0].side}\n\n{table}\n\n"
        f"- Geometric mean: {mean_speedup(rows):.2f}x; the target is 1.5x.\n"
        f"- Lowest: {slowest.speedup:.2f}x ({slowest.name}); the target is 1x.\n"
        f"- Slowest streaming row: {1 / furthest.over_floor:.0%} ({furthest.name}) of "
        f"{furthest.copy_rate / 1e9:.0f} GB/s; the target is 85%.\n"
    )


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("speed.gpu", description="Times Foothill beside PyTorch.")
    add = parser.add_argument
    add("--side", action="append", type=int, help="side of the tensors (default: 4096 and 16384)")
    add("--seconds", type=float, default=0.15, help="spent on each timing (default: 0.15)")
    add("--peer", default="cuda", choices=("cuda", "cpu"), help="where PyTorch runs")
    add("--output", type=Path, required=True, help="folder for gpu.json and gpu.md")
    return parser.parse_args()


def main() -> None:
    arguments = _parse_arguments()
    os.environ["FOOTHILL_DEVICE"] = "cuda"
    where = torch.device(arguments.peer)
    # Otherwise the deterministic mode would also be timed for clearing its scratch.
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    name = torch.cuda.get_device_name() if where.type == "cuda" else "the CPU"
    parts = [f"PyTorch {torch.__version__} on {name}.\n"]
    rows: list[RowResult] = []
    arguments.output.mkdir(parents=True, exist_ok=True)
    try:
        with Device(Library()) as device:
            for side in arguments.side or (4096, 16384):
                for row in TABLE:
                    rows.append(_measure(device, where, row, side, arguments.seconds))
                    print(f"{row.name}, side {side}: {rows[-1].speedup:.2f}x", file=sys.stderr)
                    # After every row, so that a run that is cut short leaves its figures.
                    document = json.dumps([asdict(each) for each in rows], indent=1)
                    (arguments.output / "gpu.json").write_text(document)
                parts.append(_markdown(rows[-len(TABLE) :]))
                (arguments.output / "gpu.md").write_text("\n".join(parts), encoding="utf-8")
    except (AclError, OSError, WrongResultError) as error:
        sys.exit(f"speed.gpu: {error}")
    print("\n".join(parts))


if __name__ == "__main__":
    main()
