"""The report: a page of tables and plots, and the same figures as CSV and LaTeX."""

import csv
import html
import io
import re
from collections.abc import Iterable, Sequence

from ..support.parallel import in_parallel
from . import plots, tables
from .rows import Build, Row, grouped, is_current
from .targets import PEERS

_PACKETS = ("40", "576", "1500")
_CSS = """body { font: 15px/1.45 system-ui, sans-serif; max-width: 78em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1em 0 }
td, th { padding: .15em .7em; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap }
td:first-child, th:first-child { text-align: left } img { max-width: 100% } small { color: #555 }"""


def marked(rows: Sequence[Row]) -> list[Row]:
    """With ``stale``. Verilog is generated only for rows from other sources than today's."""
    doubtful = [row for row in rows if row.get("sources_sha256") != Build.of(row).design.fingerprint]
    verdicts = list(in_parallel(is_current, doubtful, "row")) if doubtful else []
    stale = [row for row, current in zip(doubtful, verdicts, strict=True) if not current]
    return [row | {"stale": row in stale} for row in rows]


def _chip(row: Row) -> str:
    return row["device"] + f" at speed {row['speed']}" * bool(row["speed"])


def _distinct(values: Iterable[object]) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))


def _seeds(row: Row) -> str:
    return ", ".join(map(str, row["seeds"])) or "none"


def _flags(row: Row, tool: str) -> str:
    """Without the top module's name, which would make each core's differ."""
    return re.sub(r" -top \w+", "", row["flags"][tool])


def _method(rows: Sequence[Row]) -> str:
    """Everything that a reader needs to measure these rows again."""
    names = dict.fromkeys(name for row in rows for name in row["tools"])
    versions = (
        f"{name} {_distinct(row['tools'][name] for row in rows if name in row['tools'])}" for name in names
    )
    used = (
        f"{tool}: {_distinct(_flags(row, tool) for row in rows if tool in row['flags'])}."
        for tool in ("yosys", "nextpnr")
    )
    seeds = _distinct(f"[{_seeds(row)}]" for row in rows if row["seeds"])
    parts = [
        f"{_distinct(map(_chip, rows))}; {', '.join(versions)}.",
        *(text for text in used if text[-2:] != " ."),
    ]
    return " ".join([*parts, f"Median of seeds {seeds}." if seeds else "Before layout."])


def _estream(row: Row) -> dict[str, float | None]:
    """Mbit/s for each packet, and microseconds to set up."""
    timing, cycles, clock = Build.of(row).design.core.timing, row.get("packet_cycles", {}), row["fmax_mhz"]
    rates = {
        f"mbps_{size}": round(8 * int(size) * clock / cycles[size], 1) if size in cycles else None
        for size in _PACKETS
    }
    set_up = {"key_setup_us": timing.key_setup, "iv_setup_us": timing.iv_setup}
    return rates | {name: round(count / clock, 3) if count else None for name, count in set_up.items()}


def _tables(rows: Sequence[Row], form: str) -> list[str]:
    names = [row["core"] + " (stale)" * row["stale"] for row in rows]
    chosen = tables.ASIC_COLUMNS if rows[0]["target"] == "asic" else tables.FPGA_COLUMNS
    fields = [field for field in chosen if field not in ("core", "device", "speed")]
    lines = [
        [name, *(row[field] for field in fields), _seeds(row)] for name, row in zip(names, rows, strict=True)
    ]
    rates = [
        [name, row["sbox"], row["mbps"], *_estream(row).values()]
        for name, row in zip(names, rows, strict=True)
    ]
    packets = (f"{size} B packets" for size in _PACKETS)
    return [
        tables.table(["core", *(tables.COLUMNS[field] for field in fields), "seeds"], lines, form),
        tables.table(
            ["core", "S-box", "long stream", *packets, "key set-up, us", "IV set-up, us"], rates, form
        ),
    ]


def _csv(rows: Sequence[Row]) -> str:
    lines = [
        {field: row.get(field) for field in ("target", *tables.COLUMNS, "stale", "verilog_sha256")}
        | _estream(row)
        | {"seeds": _seeds(row)}
        | {f"{tool}_version": row["tools"].get(tool) for tool in ("amaranth", "yosys", "nextpnr")}
        | {f"{tool}_flags": row["flags"].get(tool) for tool in ("yosys", "nextpnr")}
        for row in rows
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(lines[0]))
    writer.writeheader()
    # A spreadsheet would run a cell that starts like a formula: a flag, or a user's file name.
    writer.writerows(
        {
            name: f" {value}" if isinstance(value, str) and value[:1] in "=+-@" else value
            for name, value in line.items()
        }
        for line in lines
    )
    return text.getvalue()


def _latex(rows: Sequence[Row]) -> str:
    caption = "".join(
        f"\\symbol{{{ord(c)}}}" if c in "\\{}$&#^_~%" else "-{}" if c == "-" else c for c in _method(rows)
    )
    titles = ("Area and throughput", "Throughput in Mbit/s by the eSTREAM method")
    return "".join(
        f"\\begin{{table*}}\\centering\\small\n\\caption{{{title}. {caption}}}\n{table}\n\\end{{table*}}\n"
        for title, table in zip(titles, _tables(rows, "latex_booktabs"), strict=True)
    )


def area_plot(rows: Sequence[Row]) -> str:
    """Of one chip's bare cores, each in its default style if that was measured."""
    bare = [row for row in rows if "+" not in row["core"]] or rows
    shown = [
        row
        for own in grouped(bare, lambda row: row["core"]).values()
        for row in [row for row in own if Build.of(row) == Build.of(row).default] or own
    ]
    return plots.area_and_speed(shown, _method(shown))


def files(rows: Sequence[Row]) -> dict[str, str]:
    """By name; the first is the page. The rows have been `marked`."""
    made, latex = {"results.csv": _csv(rows)}, ["% Needs the booktabs package.\n"]
    page = ["<h1>cipherslice: area and throughput</h1>"]
    page.append(
        "<p>Whole cores, with key schedule, handshakes and wiping. Clock rates are timing reports and "
        "cycle counts are simulated; nothing ran on a physical board. A row is stale if its Verilog has "
        'changed since. The same figures: <a href="results.csv">CSV</a>, <a href="results.tex">LaTeX</a>.</p>'
    )

    def figure(name: str, title: str, text: str) -> None:
        made[name] = text
        page.append(f'<img src="{name}" alt="{html.escape(title)}">')

    chips = grouped(
        sorted(rows, key=lambda row: (row["target"] == "asic", row["target"], str(row["speed"]))), _chip
    )
    for number, (chip, own) in enumerate(chips.items()):
        page.append(f"<h2>{html.escape(chip)}</h2><p><small>{html.escape(_method(own))}</small></p>")
        name = "-".join(str(part) for part in (own[0]["target"], own[0]["speed"]) if part)
        name += f"-{number}" * (f"{name}.svg" in made) + ".svg"
        figure(name, f"Area against throughput on {chip}", area_plot(own))
        measured, rates = _tables(own, "html")
        page += [measured, "<h3>By the eSTREAM method, in Mbit/s</h3>", rates]
        latex.append(_latex(own))

    by_core = grouped(rows, lambda row: f"{row['core']}\n{_chip(row)}")
    if compared := {title: own for title, own in by_core.items() if len(own) > 1}:
        page.append("<h2>S-box styles</h2>")
        groups = {title: {row["sbox"]: row for row in own} for title, own in compared.items()}
        caption = _method([row for own in compared.values() for row in own])
        figure("styles.svg", "S-box styles side by side", plots.styles(groups, caption))
    page.append("<h2>Gates against depth</h2>")
    figure("networks.svg", "Gates against depth", plots.gates_and_depth())
    page.append("<h2>Other open cores</h2><p>Retyped, and measured on the ECP5 at speed 6 with seed 1.</p>")
    peers = [[peer.source, peer.family, peer.cells, peer.mbps, peer.caveat] for peer in PEERS]
    page.append(tables.table(["source", "algorithm", "cells", "Mbit/s", ""], peers, "html"))
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>cipherslice</title>'
    head += f"<style>{_CSS}</style>"
    return {"index.html": "\n".join([head, *page, ""]), **made, "results.tex": "\n".join(latex)}
