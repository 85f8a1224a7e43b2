"""Charts of each row's speed over its peer."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .results import Results, mean_speedup

_TICKS = (1, 2, 4, 8, 16, 32)


def draw_bars(axes: Axes, names: Sequence[str], speedups: Sequence[float]) -> None:
    """Bars start from parity, so that a loss points the other way."""
    bars = axes.barh(
        names,
        [each - 1 for each in speedups],
        left=1,
        color=["#2a7f62" if each >= 1 else "#b3442e" for each in speedups],
    )
    labels = [f"{each:.{2 if each < 2 else 1}f}x" for each in speedups]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_xscale("log")
    axes.set_xticks(_TICKS, [f"{tick}x" for tick in _TICKS])
    axes.minorticks_off()
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.tick_params(labelsize=8, left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)


def save_chart(figure: Figure, speedups: Sequence[float], path: Path) -> None:
    for axes in figure.axes:
        axes.set_xlim(min(*speedups, 1) * 0.65, max(*speedups, 2) * 1.8)
    # Text stays text, and the same results give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "foothill"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def draw_chart(results: Results, path: Path) -> None:
    tables = {side: rows for side in results.sides if (rows := results.table(side))}
    names = [row.name for row in next(iter(tables.values()))]
    figure = Figure(
        figsize=(2.4 + 3.2 * len(tables), 1.4 + 0.21 * len(names)), layout="constrained"
    )
    panels = figure.subplots(1, len(tables), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (side, rows) in zip(panels, tables.items(), strict=True):
        draw_bars(axes, names, [row.speedup for row in rows])
        axes.set_title(f"{side} x {side}: {mean_speedup(rows):.1f}x on average", fontsize=10)
    setup = results.setup
    figure.suptitle(
        f"Foothill's speed over the faster of PyTorch {setup['PyTorch']} "
        f"and NumPy {setup['NumPy']}\n"
        f"{setup['CPU']}, {setup['Threads']} threads; the average is geometric",
        fontsize=10,
        parse_math=False,
    )
    save_chart(figure, [row.speedup for rows in tables.values() for row in rows], path)
