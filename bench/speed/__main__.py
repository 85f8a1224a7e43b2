"""The command line: python -m speed --help."""

import argparse
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from subprocess import CalledProcessError

import torch

from pyacl import AclError, Device, Library

from . import machine, report
from .floor import Copier
from .measure import WrongResultError, measure_calls, measure_row, measure_scaling
from .observers import measure_observed_calls, measure_observed_rows
from .results import Results
from .rows import OTHER_KINDS, TABLE, Row
from .usage import MemoryMeter, idle_cpu_fraction

PARTS = ("table", "kinds", "calls", "scaling", "idle", "observers")
SMALLEST_SIDE, LARGEST_SIDE = 16, 16384


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "speed", description="Times Foothill beside PyTorch and NumPy."
    )
    add = parser.add_argument
    add("--row", action="append", help="a row's name, or the start of several; may be repeated")
    add("--list", action="store_true", help="print the rows' names")
    add("--part", action="append", choices=PARTS, help="what to measure (default: all)")
    add("--side", action="append", type=int, help="side of the tensors (default: 4096 and 256)")
    add("--threads", type=int, default=2, help="for every library (default: 2)")
    add("--seconds", type=float, default=0.6, help="spent on each timing (default: 0.6)")
    add("--calls-program", type=Path, help="the program built from bench/calls")
    add("--output", type=Path, help="folder for results.json, results.md and speed.svg")
    arguments = parser.parse_args()

    arguments.side = list(dict.fromkeys(arguments.side or [4096, 256]))
    arguments.part = arguments.part or (PARTS[:2] if arguments.row else PARTS)
    if not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in arguments.side):
        parser.error(f"--side must be from {SMALLEST_SIDE} to {LARGEST_SIDE}")
    if arguments.threads < 1 or not 0 < arguments.seconds < 3600:
        parser.error("--threads must be positive, and --seconds between 0 and 3600")
    for wanted in arguments.row or []:
        if not _matching(wanted):
            parser.error(f"no row's name starts with {wanted!r}; --list prints them")
    if "calls" in arguments.part and not arguments.calls_program and not arguments.list:
        parser.error("the part 'calls' needs --calls-program, which `make bench` builds")
    return arguments


def _matching(wanted: str) -> list[Row]:
    rows = (*TABLE, *OTHER_KINDS)
    return [row for row in rows if row.name == wanted] or [
        row for row in rows if row.name.startswith(wanted)
    ]


def _chosen(rows: tuple[Row, ...], names: list[str] | None) -> list[Row]:
    return [row for row in rows if not names or any(row in _matching(name) for name in names)]


def _progress(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)


def _measure_rows(device: Device, arguments: argparse.Namespace, results: Results) -> None:
    parts = {"table": TABLE, "kinds": OTHER_KINDS}
    rows = [
        row
        for part in parts
        if part in arguments.part
        for row in _chosen(parts[part], arguments.row)
    ]
    meter = MemoryMeter()
    for side in arguments.side if rows else []:
        with ExitStack() as resources:
            copier = Copier(device, side, arguments.threads, resources, arguments.seconds)
            results.setup[f"Fastest copy at side {side}"] = copier.way
            for row in rows:
                count = f"[{len(results.rows) + 1}/{len(rows) * len(arguments.side)}]"
                _progress(f"{count:>9} {row.name:<26} side {side:<5}", end="")
                result = measure_row(device, row, side, copier, meter, arguments.seconds)
                _progress(
                    f"{result.seconds * 1e3:9.3f} ms {result.speedup:6.2f}x peer "
                    f"{result.over_floor:6.2f}x floor"
                )
                results.rows.append(result)


def _measure(arguments: argparse.Namespace) -> Results:
    library = Library()
    os.environ["FOOTHILL_THREADS"] = str(arguments.threads)
    os.environ["FOOTHILL_SIMD"] = machine.choose_simd_target(library.home)
    torch.set_num_threads(arguments.threads)
    results = Results(machine.describe(library))
    with Device(library) as device:
        _measure_rows(device, arguments, results)
        if "scaling" in arguments.part:
            for row in _chosen(TABLE, arguments.row):
                if row.streaming:
                    _progress(f"Ten times the elements: {row.name}")
                    side = max(arguments.side)
                    results.scaling.append(
                        measure_scaling(device, row, side, 3 * arguments.seconds)
                    )
        if "idle" in arguments.part:
            _progress("Idle streams")
            results.idle_cpu_fraction = idle_cpu_fraction(device, 2 * arguments.seconds)
    if "calls" in arguments.part:
        _progress("Calls on 8 elements")
        results.calls = measure_calls(arguments.calls_program, arguments.seconds)
    if "observers" in arguments.part and (rows := _chosen(TABLE, arguments.row)):
        _progress("Under the checker and the tracer")
        results.observed_rows, results.checker_growth_bytes = measure_observed_rows(
            rows, max(arguments.side), arguments.seconds
        )
        if arguments.calls_program:
            program, budget = arguments.calls_program, arguments.seconds / 10
            results.observed_calls = measure_observed_calls(program, budget)
    return results


def _save(results: Results, folder: Path) -> None:
    (folder / "results.json").write_text(report.as_json(results))
    (folder / "results.md").write_text(report.markdown(results), encoding="utf-8")
    (folder / "speed.svg").unlink(missing_ok=True)
    if any(row.in_table for row in results.rows):
        from .chart import draw_chart  # Matplotlib is slow to load, and only needed here.

        draw_chart(results, folder / "speed.svg")
    _progress(f"Saved in {folder}")


def main() -> None:
    arguments = _parse_arguments()
    if arguments.list:
        print("\n".join(row.name for row in (*TABLE, *OTHER_KINDS)))
        return
    try:
        if arguments.output:
            arguments.output.mkdir(parents=True, exist_ok=True)
        results = _measure(arguments)
        print(f"\n{report.markdown(results)}")
        if arguments.output:
            _save(results, arguments.output)
    except (AclError, CalledProcessError, OSError, WrongResultError) as error:
        sys.exit(f"\nspeed: {error}")


if __name__ == "__main__":
    main()
