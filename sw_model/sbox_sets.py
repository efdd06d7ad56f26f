"""The S-box sets of GOST 28147-89: eight rows of 16 hex digits, that of the lowest nibble first."""

from ..support.errors import CiphersliceError, unknown_name
from ..support.files import parse_hex

NAMED = {
    # GOST R 34.12-2015 and RFC 7836
    "tc26-z": (
        "c462a5b9e8d703f168239a5c1e47bd0fb3582fade174c960c821d4f670a53e9b"
        "7f5a816d093eb42c5df692cab78143e08e25691cf4b0da3717ed05834fa69cb2"
    ),
    # RFC 4357
    "cryptopro-a": (
        "96328b17a4efc0d537e98af0526cb4d1e462b3d8cf5a0719e7acd13902b4f856"
        "b5198df0e423c7a63adc120b75948fe61d297a608c45f3bebaf50ce8623917d4"
    ),
    "cryptopro-b": (
        "84b135092eacd67f012a4d5c973fb86eec0a92db758f3614750db6123acf4e98"
        "27cf95ab140d68e383264debc17fa09552ab91c374d06f8e04be8371a296fd5c"
    ),
    "cryptopro-c": (
        "1bc29d0f458ea763017db4528efc9a63825049fa37cd6e1b36015da8b297efc4"
        "8db0451293ce6fa7c9b18e247365a0fda968de20f35b41c77405a2fec61bd938"
    ),
    "cryptopro-d": (
        "fc2a645079ed1b83b634cfe27d805a911cb0fe65ad48937215eca70d62b493f8"
        "0c89d2ab73654ef180f325eb1a47c9d6306f1e92d8c4ba571a68fb04c3597d2e"
    ),
    "28147-test": (
        "42f59108e3bcd7a6c9fe813a274d60b5d8ec739a15246f0be9b25f710dc6a438"
        "3e59680dab7c21f48f6b19c5d37a0e249bc0367548ef1a2dc652b09d3e7af418"
    ),
    # GOST R 34.11-94 and RFC 5831
    "3411-94-test": (
        "4a92d80e6b1c7f53eb4c6dfa23810759581da342efc7609b7da1089fe46cb253"
        "6c715fd84a9e03b24ba0721d36859cfedb413f590ae7682c1fd057a4923e6b8c"
    ),
    # RFC 4357
    "3411-94-cryptopro": (
        "a4568137dce092bf5f402db91763cea87fce94103b526a8d4a7c0f28e165db93"
        "764b9c2a180efd357624d9f0a15b8ec3de41705a3c8f629b13a95b4f867ed02c"
    ),
    # Long-term key element no. 1 of Ukraine's instruction no. 114
    "ua-dke1": (
        "a9d6eb45f13c708280c4967b231f5eadf658eba4c037291d38d96bf025ca4e17"
        "f8e9720dc615b43a28975f0bc1dea36438b564ea2c179fd0123e6db8fac57904"
    ),
}
_SHORTEST_CUSTOM = 32
"""Characters. Anything shorter was meant as a name."""


def find(text: str) -> tuple[str, bytes]:
    """A set by its name or its digits: its name (a custom set's is its digits) and the packed rows."""
    name = text.strip().lower()
    if name not in NAMED and len(name) < _SHORTEST_CUSTOM:
        raise unknown_name("S-box set", name, NAMED)
    rows = parse_hex(NAMED.get(name, text), "a custom S-box set")
    if len(rows) != 64:
        raise CiphersliceError(f"a custom S-box set has 128 hex digits, not {2 * len(rows)}")
    return name if name in NAMED else rows.hex(), rows
