"""The report's figures, as SVG. The same rows always give the same bytes."""

import io
from collections.abc import Sequence
from math import ceil
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from ..networks import functions, store
from ..rtl import catalog
from ..rtl.common.style import SBOX_STYLES
from .rows import Build, Row, grouped
from .targets import PEERS

_TITLES = {
    "kalyna-128": "Kalyna-128, by key size",
    "kalyna": "Kalyna-256 and -512",
    "sha3": "SHA-3 and SHAKE",
    "magma": "Magma and GOST 28147-89",
}
# Okabe and Ito's colours, which stay apart for colour-blind readers; the shapes do so in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
_PROFILES: dict[str, tuple[str, str]] = dict(
    zip(("compact", "iterative", "looped", "unrolled"), zip(_COLOURS, "so^D", strict=True), strict=True)
)
_STYLE: Any = {"svg.hashsalt": "cipherslice", "svg.fonttype": "none", "font.size": 9}
_Point = tuple[float, float]


def _svg(figure: Figure, caption: str) -> str:
    figure.supxlabel(caption, fontsize=7, color="#555", wrap=True)
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _logarithmic(axes: Any) -> None:
    axes.set(xscale="log", yscale="log")
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1,) if high / low > 150 else (1, 2, 5)))
        axis.set_major_formatter(
            FuncFormatter(lambda value, _: f"{value / 1000:g}k" if value >= 1000 else f"{value:g}")
        )
        axis.set_minor_formatter(NullFormatter())
    axes.grid(color="#e4e4e4", linewidth=0.6)
    axes.set_axisbelow(True)


def pareto(points: Sequence[_Point]) -> list[_Point]:
    """The (area, speed) points that none beats on both, smallest first."""
    front: list[_Point] = []
    for area, speed in sorted(points, key=lambda point: (point[0], -point[1])):
        if not front or speed > front[-1][1]:
            front.append((area, speed))
    return front


def _label(figure: Figure, labels: Sequence[tuple[Any, _Point, str]]) -> None:
    """Each label goes where it is inside its axes and covers least of the points and the other labels."""
    figure.draw_without_rendering()
    taken = [axes.transData.transform(point) for axes, point, _ in labels]
    boxes = [Bbox([xy - 5, xy + 5]) for xy in taken]
    offsets = [(side * 6, rise) for side in (1, -1) for rise in (-6, 6, 0, -14, 14)]
    for axes, point, text in labels:
        note = axes.annotate(
            text, point, (0, 0), textcoords="offset points", fontsize=6.5, va="center", in_layout=False
        )

        def cost(offset: tuple[int, int], note: Any = note, axes: Any = axes) -> float:
            note.set(position=offset, ha="left" if offset[0] > 0 else "right")
            box = note.get_window_extent()
            return box.count_overlaps(boxes) + 3 * (box.x0 < axes.bbox.x0 or box.x1 > axes.bbox.x1)

        cost(min(offsets, key=cost))
        boxes.append(note.get_window_extent())


def _family(row: Row) -> str:
    if row["core"].startswith("kalyna-128"):  # Kalyna has too many cores for one panel.
        return "kalyna-128"
    return catalog.build(row["core"]).family.replace("gost28147", "magma")


def _panel(axes: Any, family: str, rows: Sequence[Row]) -> list[tuple[Any, _Point, str]]:
    labels = []
    for row in rows:
        profile = next(name for name in _PROFILES if f"-{name}" in row["core"])
        (colour, marker), point = _PROFILES[profile], (row["cells"], row["mbps"])
        axes.plot(
            *point, marker, color=colour, markerfacecolor="white" if row["stale"] else colour, markersize=5
        )
        words = [row["core"].replace(f"-{profile}", "").removeprefix(family).strip("-")]
        words += [row["sbox"]] * (Build.of(row) != Build.of(row).default)
        labels.append((axes, point, " ".join([*words, *["stale"] * row["stale"]]).strip()))
    front = pareto([point for _, point, _ in labels])
    # The front goes on to the axes' edges, so that it shows with a single point too.
    front = [(front[0][0], front[0][1] / 1e4), *front, (front[-1][0] * 1e4, front[-1][1])]
    axes.step(*zip(*front, strict=True), where="post", color="#888", linewidth=0.9, zorder=1)
    for peer in PEERS if (rows[0]["target"], rows[0]["speed"]) == ("ecp5", 6) else ():
        if peer.family == family:
            axes.plot(peer.cells, peer.mbps, "x", color="black", markersize=5)
            labels.append((axes, (peer.cells, peer.mbps), peer.source.partition("/")[0]))
    areas, speeds = zip(*(point for _, point, _ in labels), strict=True)
    axes.set(xlim=(min(areas) / 2, max(areas) * 2), ylim=(min(speeds) / 2, max(speeds) * 2))
    axes.set(title=_TITLES.get(family, family.capitalize()), ylabel="Mbit/s")
    axes.set_xlabel("gate equivalents" if rows[0]["target"] == "asic" else "cells")
    _logarithmic(axes)
    return labels


@matplotlib.rc_context(_STYLE)
def area_and_speed(rows: Sequence[Row], caption: str) -> str:
    """A panel for each algorithm. The rows are of one device and speed grade."""
    ordered = sorted(rows, key=lambda row: _family(row) + "~")  # So that Kalyna-128 comes first.
    groups = grouped(ordered, _family)
    columns = min(len(groups) + 1, 3)
    lines = ceil((len(groups) + 1) / columns)
    figure = Figure(figsize=(3.7 * columns, 3.1 * lines + 0.5), layout="constrained")
    *panels, key = (figure.add_subplot(lines, columns, n + 1) for n in range(len(groups) + 1))
    labels = [
        label for axes, group in zip(panels, groups.items(), strict=True) for label in _panel(axes, *group)
    ]
    marks = [
        Line2D([], [], color=c, marker=m, linestyle="", label=name) for name, (c, m) in _PROFILES.items()
    ]
    marks.append(Line2D([], [], color="#888", label="Pareto front"))
    if (rows[0]["target"], rows[0]["speed"]) == ("ecp5", 6):
        marks.append(
            Line2D([], [], color="black", marker="x", linestyle="", label="other open core, by author")
        )
    key.legend(handles=marks, loc="center", frameon=False)
    key.axis("off")
    figure.supxlabel(caption, fontsize=7, wrap=True)
    _label(figure, labels)
    return _svg(figure, caption)


@matplotlib.rc_context(_STYLE)
def styles(groups: dict[str, dict[str, Row]], caption: str) -> str:
    """For each title, its rows by S-box style."""
    figure = Figure(figsize=(9, 0.8 * len(groups) + 1.6), layout="constrained")
    measures = {"cells": "cells", "mbps": "Mbit/s", "mbps_per_kcell": "Mbit/s per kcell"}
    for axes, (field, title) in zip(figure.subplots(1, 3, sharey=True), measures.items(), strict=True):
        for place, (style, colour) in enumerate(zip(SBOX_STYLES, _COLOURS, strict=True)):
            found = [(n, rows) for n, rows in enumerate(groups.values()) if style in rows]
            shares = [rows[style][field] / max(row[field] for row in rows.values()) for _, rows in found]
            bars = axes.barh([n + 0.21 * place for n, _ in found], shares, 0.19, color=colour, label=style)
            notes = [f"{rows[style][field]:,.0f}" + " stale" * rows[style]["stale"] for _, rows in found]
            axes.bar_label(bars, notes, fontsize=7, padding=2)
        axes.set(title=title, xlim=(0, 1.3), xticks=[], ylim=(len(groups) - 0.15, -0.25))
        axes.set_yticks([n + 0.315 for n in range(len(groups))], list(groups))
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return _svg(figure, caption)


@matplotlib.rc_context(_STYLE)
def gates_and_depth() -> str:
    """The stored networks' two picks. Kalyna's other tables are within a few gates of the one shown."""
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes, labels = figure.subplots(), []
    for name in functions.NAMES:
        if name[-2:] in ("s1", "s2", "s3"):
            continue
        points = [
            (network.depth, network.size) for network in (store.load(name, pick=pick) for pick in store.PICKS)
        ]
        colour = _COLOURS[isinstance(functions.named(name), functions.Matrix)]
        axes.plot(*zip(*points, strict=True), "o-", color=colour, markersize=4, linewidth=0.8)
        labels.append((axes, points[0], name))
    axes.set(xlabel="depth, in gates", ylabel="two-input gates")
    axes.set_xlim(3, 3 * max(point[0] for _, point, _ in labels))
    _logarithmic(axes)
    marks = [
        Line2D([], [], color=_COLOURS[n], marker="o", label=kind)
        for n, kind in enumerate(("S-box", "linear layer"))
    ]
    axes.legend(handles=marks, frameon=False, loc="lower left")
    caption = "Each line joins a function's shallowest stored network to its smallest, which has the name."
    figure.supxlabel(caption, fontsize=7)
    _label(figure, labels)
    return _svg(figure, caption)
