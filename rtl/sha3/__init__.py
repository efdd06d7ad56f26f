"""SHA-3 and SHAKE (FIPS 202)."""

from .compact import CompactSha3
from .definition import RATES
from .iterative import IterativeSha3

__all__ = ["RATES", "CompactSha3", "IterativeSha3"]
