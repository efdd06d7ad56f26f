"""The report's figures, as SVG. The same rows always give the same bytes."""

import io
import textwrap
from collections.abc import Sequence
from functools import partial
from itertools import filterfalse
from math import ceil
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter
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
_CAPTION_LETTERS_AN_INCH = 17
_Point = tuple[float, float]
_NEAR = [(side * 5, rise) for rise in (0, 6, -6) for side in (-1, 1)]
_FAR = [(side * 10, rise) for rise in (-14, 14, -22, 22) for side in (1, -1)]
"""From a point to its label, in the order of choice. A far one gets a leader."""


class _Label(NamedTuple):
    axes: Any
    point: _Point
    text: str
    colour: str


def _caption(figure: Figure, text: str) -> None:
    # Matplotlib's own wrapping measures the line again for each word, which takes seconds.
    lines = textwrap.fill(text, int(_CAPTION_LETTERS_AN_INCH * figure.get_figwidth()), break_on_hyphens=False)
    figure.supxlabel(lines, fontsize=7, color="#555", parse_math=False)


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _logarithmic(axes: Any) -> None:
    axes.set(xscale="log", yscale="log")
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1,) if high / low > 150 else (1, 2, 5)))
        axis.set_major_formatter(EngFormatter(sep=""))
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


def _clutter(note: Any, offset: _Point, taken: Sequence[Bbox]) -> float:
    """Moves a label, and says how hard it is to read there."""
    note.set(position=offset, ha="left" if offset[0] > 0 else "right")
    box, frame = note.get_window_extent(), note.axes.bbox
    lines = (line.get_transform().transform_path(line.get_path()) for line in note.axes.lines)
    crossed = sum(line.intersects_bbox(box, filled=False) for line in lines)
    outside = box.x0 < frame.x0 or box.x1 > frame.x1 or box.y1 > frame.y1
    return 6 * outside + 2 * box.count_overlaps(taken) + crossed + 0.7 * (offset in _FAR)


def _label(figure: Figure, labels: Sequence[_Label]) -> None:
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # The places chosen below hold only for this layout.
    centres = (label.axes.transData.transform(label.point) for label in labels)
    taken = [Bbox([xy - 4, xy + 4]) for xy in centres]
    for axes, point, text, colour in (label for label in labels if label.text):
        look = {"textcoords": "offset points", "fontsize": 7, "va": "center", "color": colour}
        note = axes.annotate(text, point, (0, 0), in_layout=False, **look)
        clutter = partial(_clutter, note, taken=taken)
        offset = next(filterfalse(clutter, _NEAR), None) or min([*_NEAR, *_FAR], key=clutter)
        clutter(offset)
        taken.append(note.get_window_extent())
        if offset in _FAR:
            leader = {"arrowstyle": "-", "color": colour, "linewidth": 0.5, "shrinkA": 1, "shrinkB": 3}
            axes.annotate("", point, offset, in_layout=False, arrowprops=leader, **look)


def _family(row: Row) -> str:
    if row["core"].startswith("kalyna-128"):  # Kalyna has too many cores for one panel.
        return "kalyna-128"
    return catalog.build(row["core"]).family.replace("gost28147", "magma")


def _panel(axes: Any, family: str, rows: Sequence[Row]) -> list[_Label]:
    labels = []
    for row in rows:
        profile = next(name for name in _PROFILES if f"-{name}" in row["core"])
        (colour, marker), point = _PROFILES[profile], (row["cells"], row["mbps"])
        axes.plot(
            *point, marker, color=colour, markerfacecolor="white" if row["stale"] else colour, markersize=5
        )
        words = [row["core"].replace(f"-{profile}", "").removeprefix(family).strip("-")]
        words += [row["sbox"]] * (Build.of(row) != Build.of(row).default)
        labels.append(_Label(axes, point, " ".join([*words, *["stale"] * row["stale"]]).strip(), colour))
    front = pareto([label.point for label in labels])
    # The front goes on to the axes' edges, so that it shows with a single point too.
    front = [(front[0][0], front[0][1] / 1e4), *front, (front[-1][0] * 1e4, front[-1][1])]
    axes.step(*zip(*front, strict=True), where="post", color="#888", linewidth=0.9, zorder=1)
    for peer in PEERS if (rows[0]["target"], rows[0]["speed"]) == ("ecp5", 6) else ():
        if peer.family == family:
            axes.plot(peer.cells, peer.mbps, "x", color="black", markersize=5)
            labels.append(_Label(axes, (peer.cells, peer.mbps), peer.source.partition("/")[0], "black"))
    areas, speeds = zip(*(label.point for label in labels), strict=True)
    axes.set(xlim=(min(areas) / 2.2, max(areas) * 2), ylim=(min(speeds) / 2, max(speeds) * 2))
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
    figure = Figure(figsize=(3.7 * columns, 3.1 * lines + 0.8), layout="constrained")
    *panels, key = (figure.add_subplot(lines, columns, n + 1) for n in range(len(groups) + 1))
    labels = [
        label for axes, group in zip(panels, groups.items(), strict=True) for label in _panel(axes, *group)
    ]
    marks = [
        Line2D([], [], color=colour, marker=marker, linestyle="", label=name)
        for name, (colour, marker) in _PROFILES.items()
        if any(f"-{name}" in row["core"] for row in rows)
    ]
    marks.append(Line2D([], [], color="#888", label="Pareto front of our cores"))
    if (rows[0]["target"], rows[0]["speed"]) == ("ecp5", 6):
        marks.append(
            Line2D([], [], color="black", marker="x", linestyle="", label="other open core, by author")
        )
    key.legend(handles=marks, loc="center", frameon=False)
    key.axis("off")
    _caption(figure, caption)
    _label(figure, labels)
    return _svg(figure)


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
    _caption(figure, caption)
    return _svg(figure)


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
        labels.append(_Label(axes, points[0], name, colour))
    axes.set(xlabel="depth, in gates", ylabel="two-input gates")
    axes.set_xlim(3, 3 * max(label.point[0] for label in labels))
    _logarithmic(axes)
    marks = [
        Line2D([], [], color=_COLOURS[n], marker="o", label=kind)
        for n, kind in enumerate(("S-box", "linear layer"))
    ]
    axes.legend(handles=marks, frameon=False, loc="lower left")
    _caption(
        figure, "Each line joins a function's shallowest stored network to its smallest, which has the name."
    )
    _label(figure, labels)
    return _svg(figure)
