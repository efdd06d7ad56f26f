"""The figures that the cores are built to reach, and the best other ones known."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    core: str
    target: str
    speed: int | None
    measure: str
    must: int
    goal: int
    best_other: str = ""

    def met_by(self, value: float) -> bool:
        return value <= self.must if self.measure == "cells" else value >= self.must


_EFFICIENCY = "mbps_per_kcell"

TARGETS = (
    Target("kuznyechik-unrolled-enc", "ecp5", 6, _EFFICIENCY, 860, 1500, "427 (a)"),
    Target("kuznyechik-unrolled-enc", "ecp5", 8, "mbps", 28_000, 36_000, "30,830 on a GTX 1070 (d)"),
    Target(
        "kuznyechik-unrolled-enc-x2", "ecp5", 8, "mbps", 45_000, 82_000, "41,000 on an FPGA by OpenCL (d)"
    ),
    Target("kuznyechik-looped-enc", "ecp5", 6, _EFFICIENCY, 600, 900),
    Target("kuznyechik-iterative", "ecp5", 6, _EFFICIENCY, 100, 200, "8 (b)"),
    Target("kuznyechik-iterative-enc", "ecp5", 6, "mbps", 950, 1400, "1,160 on an Artix-7 (a)"),
    Target("kalyna-128-128-iterative", "ecp5", 6, _EFFICIENCY, 120, 250, "33 (b)"),
    Target("kalyna-128-128-looped-enc", "ecp5", 6, _EFFICIENCY, 480, 800),
    Target("kalyna-128-128-unrolled-enc", "ecp5", 6, "mbps", 20_000, 40_000, "2,987 on a Core i7 (e)"),
    Target("kalyna-512-512-looped-enc", "ecp5", 6, "mbps", 3600, 7000, "1,787 on a Core i7 (e)"),
    Target("strumok-256-iterative", "ecp5", 6, "mbps", 8150, 12_000, "4,071 (b)"),
    Target("strumok-256-iterative", "ecp5", 6, _EFFICIENCY, 2400, 4000, "591 (b)"),
    Target("strumok-512-iterative", "ecp5", 8, "mbps", 10_900, 15_000, "10,850 on a Core i9 (f)"),
    Target("streebog-iterative", "ecp5", 6, _EFFICIENCY, 160, 300, "53 (c)"),
    Target("streebog-iterative", "ecp5", 6, "mbps", 2520, 4000, "1,258 (c)"),
    Target("kalyna-128-128-compact", "ice40", None, "cells", 2000, 1000),
    Target("kalyna-128-128-compact", "ice40", None, "mbps", 45, 90, "44.3 on an STM32G0 (e)"),
    Target("kuznyechik-compact", "ice40", None, "cells", 2000, 900),
    Target("kuznyechik-compact", "ice40", None, "mbps", 20, 45),
    Target("strumok-256-compact", "ice40", None, "cells", 2400, 1000),
    Target("strumok-256-compact", "ice40", None, "mbps", 100, 400),
    Target("streebog-compact", "ice40", None, "cells", 2400, 1000),
    Target("streebog-compact", "ice40", None, "mbps", 8, 40),
    Target("sha3-512-iterative", "ecp5", 6, _EFFICIENCY, 610, 1220, "607 (g)"),
    Target("kupyna-256-iterative", "ecp5", 6, "mbps", 2500, 5000),
    Target("magma-unrolled", "ecp5", 6, _EFFICIENCY, 2000, 3500, "584 (h)"),
)


@dataclass(frozen=True)
class Peer:
    """An open core, retyped and measured on the ECP5 at speed 6 by our method with seed 1."""

    family: str
    source: str
    cells: int
    mbps: int
    caveat: str = ""


PEERS = (
    Peer("kuznyechik", "Dekla1m/CourseLab", 40_788, 17_408, "one round scaled to nine, with no key schedule"),
    Peer("kuznyechik", "AlexMelanFromRingo/vhdl-rc4", 17_547, 139, "placed but not routed"),
    Peer("kalyna-128", "AlexMelanFromRingo/vhdl-rc4", 14_125, 467),
    Peer("strumok", "AlexMelanFromRingo/vhdl-rc4", 6883, 4071),
    Peer("streebog", "Helsing02/streebog-systemverilog", 23_954, 1258),
    Peer("sha3", "freecores/sha3", 4442, 2697, "Keccak-512"),
    Peer("magma", "iDoka/GOST-28147-89", 316, 184, "the key is not stored"),
)


def speeds(core: str) -> list[int]:
    """The ECP5 grades at which a core is recorded."""
    return sorted({6, *(target.speed for target in TARGETS if target.core == core and target.speed)})


def seeds(core: str) -> int:
    """Routing is slow, so only a core with a target takes the median of three seeds."""
    return 3 if any(target.core == core for target in TARGETS) else 1
