"""What the fields of a mode wrapper's beats mean."""

from enum import IntEnum

CODES = {
    name: code
    for code, name in enumerate(
        ("ecb", "ctr", "cbc", "cfb", "ofb", "cmac", "xts", "gcm", "gmac", "ctr-acpkm", "mgm")
    )
}
"""The values of ``mode``."""

ONE_PASS = "one-pass"
"""The build option that lets GCM and MGM decrypt with no verdict first."""

SECTION_BITS = 20


class Part(IntEnum):
    """What a beat holds. A message has its parts in this order."""

    HEADER = 0
    AAD = 1
    TEXT = 2
    TAG = 3


class Error(IntEnum):
    """The bits of ``error``, on a result's last beat."""

    MISUSE = 1
    BAD_TAG = 2
