"""What every cocotb bench shares: the core that `runner` names, and the report that it reads."""

import json
import os
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time

from ..rtl import catalog
from ..rtl.common.style import Style
from .report import Report

CORE = catalog.build(os.environ["CIPHERSLICE_CORE"], Style(fast=bool(os.environ["CIPHERSLICE_FAST"])))
BUS = os.environ["CIPHERSLICE_BUS"]
REPORT = Report()
_PERIOD_NS = 10


def now() -> float:
    """In cycles."""
    return get_sim_time("ns") / _PERIOD_NS


def of(make: Callable[[Any, Random], Any]) -> Callable[[Callable[[Any], Awaitable[None]]], Any]:
    """A decorator for tests that start from reset, have a seed each, and add their outcome to the report.

    What ``make`` returns has ``begin``, ``end``, and a ``label`` for its current case.
    """

    def scenario(body: Callable[[Any], Awaitable[None]]) -> Any:
        async def test(dut: Any) -> None:
            bench, start = make(dut, Random(f"{os.environ['COCOTB_RANDOM_SEED']} {body.__name__}")), now()
            dut.zeroize.value = 0
            Clock(dut.clk, _PERIOD_NS, unit="ns").start(start_high=False)
            try:
                await bench.begin()
                await body(bench)
                await bench.end()
                REPORT.passed.append(body.__name__)
            except AssertionError as error:
                cause = str(error).splitlines()[0]
                REPORT.failures[body.__name__] = f"{bench.label}, cycle {int(now() - start)}: {cause}"
                raise
            finally:
                Path("report.json").write_text(json.dumps(asdict(REPORT)))

        return cocotb.test(name=body.__name__)(test)

    return scenario
