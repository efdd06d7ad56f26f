"""Cores on standard buses."""

from ...support.errors import unknown_name
from ..common.core import Core
from .axis import AxiStream
from .fronts import Apb, AxiLite, Front, Wishbone

BUSES = {"axis": AxiStream, "wishbone": Wishbone, "axi-lite": AxiLite, "apb": Apb}


def attach(core: Core, bus: str) -> AxiStream | Front:
    if bus not in BUSES:
        raise unknown_name("bus", bus, BUSES)
    return BUSES[bus](core)
