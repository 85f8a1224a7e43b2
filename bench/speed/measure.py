"""Checks and times rows."""

import json
import math
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

from pyacl import Device

from .contestants import Contestant, FoothillRun, numpy_contestant, torch_contestant
from .floor import Copier
from .results import FOOTHILL, PEERS, CallResult, RowResult, ScalingResult
from .rows import TABLE, Inputs, Row
from .timing import race
from .usage import MemoryMeter

_COPY = "copy"


class WrongResultError(Exception):
    pass


def measure_row(
    device: Device, row: Row, side: int, copier: Copier, meter: MemoryMeter, budget: float
) -> RowResult:
    case = row.build(Inputs(side))
    with ExitStack() as resources:
        ours = FoothillRun(device, case, resources)
        extra_bytes = meter.extra_bytes(ours.run)
        if not ours.is_right():
            raise WrongResultError(f"Foothill's result for '{row.name}' at side {side} is wrong")
        entered = {
            FOOTHILL: Contestant(ours.run, ours.restore),
            _COPY: copier.contestant,
            **dict(zip(PEERS, (torch_contestant(case), numpy_contestant(case)), strict=True)),
        }
        timings = race({name: each for name, each in entered.items() if each}, set(PEERS), budget)
    copy_rate = copier.bytes_moved / timings.pop(_COPY).seconds
    operand_bytes = sum(each.nbytes for each in case.arrays)
    return RowResult(
        row.name,
        side,
        row in TABLE,
        timings,
        copy_rate,
        case.floor_bytes,
        operand_bytes,
        extra_bytes,
    )


def measure_scaling(device: Device, row: Row, side: int, budget: float) -> ScalingResult:
    """Compares a side with one that has ten times the elements."""
    sides = (side, round(side * math.sqrt(10)))
    with ExitStack() as resources:
        runs = [FoothillRun(device, row.build(Inputs(each)), resources) for each in sides]
        timings = race(
            {str(n): Contestant(run.run, run.restore) for n, run in enumerate(runs)}, set(), budget
        )
    return ScalingResult(row.name, sides, timings["1"].seconds / timings["0"].seconds)


def measure_calls(
    program: Path, budget: float, settings: dict[str, str] | None = None
) -> list[CallResult]:
    output = subprocess.check_output([program, str(budget)], env=os.environ | (settings or {}))
    return [CallResult(**json.loads(line)) for line in output.splitlines()]
