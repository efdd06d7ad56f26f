"""Files of test vectors: reading them, and running their cases on any back end."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from ..support.errors import CiphersliceError
from ..support.files import parse_hex, read_text
from ..support.paths import ROOT
from . import algorithms, padding
from .job import Backend, Job, run

EXAMPLES = Path(__file__).with_name("examples.json")
FILE_LIMIT = 256 << 20
OFFSET_LIMIT = 64 << 20

# The standards have these, so a case with one is skipped, not refused as a misspelling.
_UNBUILT_MODES = (
    "cbc",
    "ccm",
    "cfb",
    "cmac",
    "ctr",
    "ctr-acpkm",
    "gcm",
    "gmac",
    "hmac",
    "kw",
    "mgm",
    "ofb",
    "xts",
)
_UNBUILT_PARAMS = ("bits", "repeat", "skip_blocks")


@dataclass(frozen=True)
class Case:
    id: str
    job: Job
    input: bytes
    output: bytes | None
    offset: int = 0
    """Keystream bytes to pass over first."""
    chunks: tuple[int, ...] = ()
    """A way to split the input, which must not change the result."""

    @property
    def message(self) -> bytes:
        """What the cipher itself sees: the input after its offset, and padded."""
        job, message = self.job, bytes(self.offset) + self.input
        if job.algorithm.kind == "block":
            message += padding.suffix(len(message), job.algorithm.block_size, job.padding)
        return message


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: str


def known_files() -> list[Path]:
    """The standards' examples, then any further vectors in a `shared` folder beside the checkout."""
    families = dict.fromkeys(algorithm.family for algorithm in algorithms.ALGORITHMS.values())
    folders = (ROOT.parent / "shared" / folder for folder in ("standards/examples", "vectors"))
    files = (folder / f"{family}.json" for folder in folders for family in families)
    return [EXAMPLES, *(file for file in files if file.exists())]


def load(path: Path) -> list[Case | Skipped]:
    try:
        document = json.loads(read_text(path, limit=FILE_LIMIT))
    except (ValueError, RecursionError) as error:
        raise CiphersliceError(f"{path} is not JSON: {error}") from None
    entries = document.get("cases") if isinstance(document, dict) else document
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise CiphersliceError(f'{path} has no "cases": a list of objects with algorithm, mode and input')
    cases = []
    for number, entry in enumerate(entries, 1):
        name = str(entry.get("id", number))
        try:
            cases.append(_case(name, entry))
        except CiphersliceError as error:
            raise CiphersliceError(f"{path}, case {name}: {error}") from None
    return cases


def _field(entry: dict[str, Any], name: str, kind: type, default: object = None) -> Any:
    value = default if entry.get(name) is None else entry[name]
    if type(value) is not kind:
        raise CiphersliceError(
            f'"{name}" is missing' if value is None else f'"{name}" must be a {kind.__name__}'
        )
    return value


def _case(name: str, entry: dict[str, Any]) -> Case | Skipped:
    def hex_field(field: str, default: str | None = None) -> bytes:
        return parse_hex(_field(entry, field, str, default), f'"{field}"')

    algorithm = algorithms.find(_field(entry, "algorithm", str))
    mode, params = _field(entry, "mode", str).lower(), _field(entry, "params", dict, {})
    if mode in _UNBUILT_MODES:
        return Skipped(name, f"mode {mode} is not implemented")
    if unbuilt := next((param for param in _UNBUILT_PARAMS if param in params), None):
        return Skipped(name, f"parameter {unbuilt} is not implemented")
    if unused := next((field for field in ("aad", "tag") if entry.get(field)), None):
        raise CiphersliceError(f'mode {mode} has no "{unused}"')
    procedure = padding.REMOVABLE if _field(params, "padded", bool, False) else params.get("padding")
    job = Job(
        algorithm=algorithm, mode=mode, key=hex_field("key", ""), iv=hex_field("iv", ""), padding=procedure
    )
    offset, chunks = _field(params, "offset", int, 0), _field(params, "chunks", list, [])
    if not 0 <= offset <= (OFFSET_LIMIT if algorithm.kind == "stream" else 0):
        raise CiphersliceError(f'"offset" is for stream ciphers, from 0 to {OFFSET_LIMIT:,}')
    if not all(type(size) is int and size >= 0 for size in chunks):
        raise CiphersliceError('"chunks" must be a list of sizes')
    output = None if entry.get("output") is None else hex_field("output")
    case = Case(name, job, hex_field("input"), output, offset, tuple(chunks))
    _ = case.message  # Refuses a partial block before any case runs.
    return case


def _split(case: Case, data: bytes) -> Iterator[bytes]:
    yield bytes(case.offset)
    for start, end in pairwise([0, *accumulate(case.chunks), len(data)]):
        yield data[start:end]


def judge(case: Case, backend: Backend) -> tuple[bytes, str | None]:
    """The case's output, and what is wrong with it or with its decryption, if anything."""
    output = b"".join(run(backend, case.job, _split(case, case.input)))[case.offset :]
    if case.output is not None and output != case.output:
        return output, f"expected {case.output.hex()}, got {output.hex()}"
    if case.job.algorithm.kind != "hash":
        job = replace(case.job, decrypt=True, padding=None)
        back = b"".join(run(backend, job, _split(case, output)))[case.offset :]
        if back != case.message[case.offset :]:
            return output, f"decryption: expected {case.message[case.offset :].hex()}, got {back.hex()}"
    return output, None
