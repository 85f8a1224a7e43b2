"""What a run has measured. Its fields are the JSON output's."""

import statistics
from dataclasses import dataclass, field

from .timing import Timing

FOOTHILL = "Foothill"
PEERS = ("PyTorch", "NumPy")
PLAIN, CHECKED, TRACED = "Plain", "Checked", "Traced"
GROWTH_LAUNCHES = 100_000


@dataclass(frozen=True)
class RowResult:
    name: str
    side: int
    in_table: bool
    timings: dict[str, Timing]
    copy_rate: float
    """Bytes read and written in a second, measured in turns with this row."""
    floor_bytes: int
    operand_bytes: int
    extra_bytes: int | None

    @property
    def seconds(self) -> float:
        return self.timings[FOOTHILL].seconds

    @property
    def speedup(self) -> float:
        peers = [self.timings[peer].seconds for peer in PEERS if peer in self.timings]
        return min(peers) / self.seconds

    @property
    def over_floor(self) -> float:
        return self.seconds * self.copy_rate / self.floor_bytes


@dataclass(frozen=True)
class ScalingResult:
    name: str
    sides: tuple[int, int]
    time_ratio: float


@dataclass(frozen=True)
class CallResult:
    """Nanoseconds for a call on 8 elements, from C++."""

    name: str
    foothill: float
    foothill_synchronized: float
    libtorch: float


@dataclass(frozen=True)
class ObservedResult:
    name: str
    seconds: dict[str, float]
    """By mode."""

    def cost(self, mode: str) -> float:
        return self.seconds[mode] / self.seconds[PLAIN]


@dataclass
class Results:
    setup: dict[str, str]
    rows: list[RowResult] = field(default_factory=list)
    scaling: list[ScalingResult] = field(default_factory=list)
    calls: list[CallResult] = field(default_factory=list)
    idle_cpu_fraction: float | None = None
    observed_rows: list[ObservedResult] = field(default_factory=list)
    observed_calls: list[ObservedResult] = field(default_factory=list)
    checker_growth_bytes: int | None = None

    def table(self, side: int, *, fixed: bool = True) -> list[RowResult]:
        return [row for row in self.rows if row.side == side and row.in_table == fixed]

    @property
    def sides(self) -> list[int]:
        return list(dict.fromkeys(row.side for row in self.rows))


def mean_speedup(rows: list[RowResult]) -> float:
    return statistics.geometric_mean(row.speedup for row in rows)
