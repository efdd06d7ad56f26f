"""What a bench found."""

from dataclasses import dataclass, field


@dataclass
class Report:
    cases: int = 0
    cycles_per_block: float = 0
    packet_cycles: dict[str, int] = field(default_factory=dict)
    """By the packet's bytes."""
    passed: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """By scenario: the case, and what went wrong in it."""
