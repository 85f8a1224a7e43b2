"""The results as Markdown tables and as JSON."""

import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from .results import (
    CHECKED,
    FOOTHILL,
    GROWTH_LAUNCHES,
    PEERS,
    TRACED,
    ObservedResult,
    Results,
    RowResult,
    mean_speedup,
)

_MIB = 1 << 20


def as_table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """Aligned, so that it reads well in a terminal too."""
    cells = [header, *lines]
    widths = [max(len(line[column]) for line in cells) for column in range(len(header))]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(
        "| " + " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) + " |"
        for first, *rest in [header, rule, *cells[1:]]
    )


def three_digits(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _rows(title: str, rows: list[RowResult]) -> str:
    unit, scale = ("ms", 1e3) if min(row.seconds for row in rows) >= 5e-4 else ("µs", 1e6)

    def time_of(row: RowResult, name: str) -> str:
        return three_digits(row.timings[name].seconds * scale) if name in row.timings else "-"

    table = as_table(
        ["Row", f"{FOOTHILL}, {unit}", "Spread", *PEERS, "Speed-up", "Over floor"],
        (
            [
                row.name,
                time_of(row, FOOTHILL),
                f"{row.timings[FOOTHILL].spread:.0%}",
                *(time_of(row, peer) for peer in PEERS),
                f"{three_digits(row.speedup)}x",
                f"{three_digits(row.over_floor)}x",
            ]
            for row in rows
        ),
    )
    rates = sorted(row.copy_rate / 1e9 for row in rows)
    slowest = min(rows, key=lambda row: row.speedup)
    extra = [row.extra_bytes for row in rows if row.extra_bytes is not None]
    return (
        f"### {title}\n\n{table}\n\n"
        f"Geometric mean: **{mean_speedup(rows):.2f}x**. "
        f"Lowest: {slowest.speedup:.2f}x ({slowest.name}).\n"
        f"Copy rate: {rates[0]:.1f} to {rates[-1]:.1f} GB/s."
        + (f" Extra memory: at most {max(extra) / _MIB:.1f} MiB." if extra else "")
    )


def _observed(results: Results) -> str:
    def line(title: str, group: list[ObservedResult]) -> list[str]:
        cells = [title]
        for mode in (CHECKED, TRACED):
            dearest = max(group, key=lambda each: each.cost(mode))
            mean = statistics.geometric_mean(each.cost(mode) for each in group)
            cells += [f"{mean:.2f}x", f"{dearest.cost(mode):.2f}x ({dearest.name})"]
        return cells

    groups = {
        "The table, larger side": results.observed_rows,
        "A whole call": results.observed_calls,
    }
    table = as_table(
        ["Time over plain", CHECKED, "At most", TRACED, "At most"],
        (line(title, group) for title, group in groups.items() if group),
    )
    return (
        f"### The checker and the tracer\n\n{table}\n\n"
        f"Over {GROWTH_LAUNCHES:,} launches, a checked process grew by "
        f"{results.checker_growth_bytes} bytes."
    )


def markdown(results: Results) -> str:
    parts = ["\n".join(f"- {name}: {value}" for name, value in results.setup.items())]
    for fixed, title in ((True, "The table"), (False, "Other kinds of input")):
        for side in results.sides:
            if rows := results.table(side, fixed=fixed):
                parts.append(_rows(f"{title}, side {side}", rows))
    if results.calls:
        header = ["Operator", "Foothill, ns", "Synchronised", "libtorch"]
        lines = (
            [
                call.name,
                *(f"{ns:.0f}" for ns in (call.foothill, call.foothill_synchronized, call.libtorch)),
            ]
            for call in results.calls
        )
        parts.append(f"### A whole call on 8 elements, from C++\n\n{as_table(header, lines)}")
    if results.scaling:
        small, large = results.scaling[0].sides
        lines = ([each.name, f"{each.time_ratio:.1f}x"] for each in results.scaling)
        header = ["Row", f"Time, side {large} / {small}"]
        parts.append(f"### Ten times the elements\n\n{as_table(header, lines)}")
    if results.idle_cpu_fraction is not None:
        share = f"{results.idle_cpu_fraction:.2%}"
        parts.append(f"### Idle\n\n32 idle streams and the pool use {share} of a core.")
    if results.observed_rows:
        parts.append(_observed(results))
    return "\n\n".join(parts) + "\n"


def as_json(results: Results) -> str:
    document = asdict(results)
    for entry, row in zip(document["rows"], results.rows, strict=True):
        entry.update(speedup=row.speedup, over_floor=row.over_floor)
    document["mean_speedup"] = {
        side: mean_speedup(rows) for side in results.sides if (rows := results.table(side))
    }
    return json.dumps(document, indent=1) + "\n"
