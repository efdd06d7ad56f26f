"""Streebog (GOST R 34.11-2012)."""

from .compact import CompactStreebog
from .iterative import IterativeStreebog

__all__ = ["CompactStreebog", "IterativeStreebog"]
