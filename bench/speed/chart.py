"""The README's chart: each row's speed-up over the faster peer."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .results import Results, mean_speedup

_TICKS = (1, 2, 4, 8, 16, 32)


def draw_chart(results: Results, path: Path) -> None:
    tables = {side: rows for side in results.sides if (rows := results.table(side))}
    names = [row.name for row in next(iter(tables.values()))]
    speedups = [row.speedup for rows in tables.values() for row in rows]
    figure = Figure(
        figsize=(2.4 + 3.2 * len(tables), 1.4 + 0.21 * len(names)), layout="constrained"
    )
    panels = figure.subplots(1, len(tables), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (side, rows) in zip(panels, tables.items(), strict=True):
        # Bars start from parity, so that a loss points the other way.
        bars = axes.barh(
            names,
            [row.speedup - 1 for row in rows],
            left=1,
            color=["#2a7f62" if row.speedup >= 1 else "#b3442e" for row in rows],
        )
        axes.bar_label(bars, [f"{row.speedup:.1f}x" for row in rows], padding=3, fontsize=8)
        axes.set_title(f"{side} x {side}: {mean_speedup(rows):.1f}x on average", fontsize=10)
        axes.set_xscale("log")
        axes.set_xticks(_TICKS, [f"{tick}x" for tick in _TICKS])
        axes.minorticks_off()
        axes.set_xlim(min(*speedups, 1) * 0.8, max(*speedups, 2) * 1.8)
        axes.set_ylim(len(names) - 0.4, -0.6)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.tick_params(labelsize=8, left=False)
        axes.spines[["top", "right", "left"]].set_visible(False)
    setup = results.setup
    figure.suptitle(
        f"Foothill's speed over the faster of PyTorch {setup['PyTorch']} "
        f"and NumPy {setup['NumPy']}\n"
        f"{setup['CPU']}, {setup['Threads']} threads; the average is geometric",
        fontsize=10,
        parse_math=False,
    )
    # Text stays text, and the same results give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "foothill"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
