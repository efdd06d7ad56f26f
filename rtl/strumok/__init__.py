"""Strumok (DSTU 8845:2019)."""

from .compact import CompactStrumok
from .iterative import IterativeStrumok

__all__ = ["CompactStrumok", "IterativeStrumok"]
