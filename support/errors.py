"""The error that users see as one line."""

import difflib
from collections.abc import Collection


class CiphersliceError(Exception):
    """Bad input or a failed tool. The message names the cause and never holds a secret."""


class DoesNotFit(CiphersliceError):
    """A design is too large for its chip, or a program for its RAM."""


def unknown_name(what: str, name: str, known: Collection[str]) -> CiphersliceError:
    """The error for a name that is not in ``known``, with the near matches."""
    near = [other for other in known if name.lower() in other]
    near = near or difflib.get_close_matches(name.lower(), known, n=3)
    hint = f"did you mean {', '.join(near)}?" if near else f"choose from {', '.join(known)}"
    return CiphersliceError(f"unknown {what} {name!r}; {hint}")
