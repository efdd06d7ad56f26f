"""Kupyna (DSTU 7564:2014), on Kalyna's layers."""

from .compact import CompactKupyna
from .iterative import IterativeKupyna

__all__ = ["CompactKupyna", "IterativeKupyna"]
