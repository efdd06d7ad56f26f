"""Files of test vectors: reading them, and running their cases on any back end."""

import json
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from ..support.errors import CiphersliceError
from ..support.files import parse_hex, read_text
from ..support.paths import ROOT
from . import algorithms, message, modes
from .job import AUTHENTICATED, MACS, MODES, REMOVABLE_PADDING, Backend, Job, Unavailable
from .modes.refusals import Refusal

EXAMPLES = Path(__file__).with_name("examples.json")
FILE_LIMIT = 256 << 20
OFFSET_LIMIT = 64 << 20
KEY_CHANGE_LIMIT = 1 << 20
HARDWARE_SKIP_LIMIT = 1 << 17
"""Blocks. Hardware cannot load its counter, so it is fed those that a case skips."""

_NUMBERS = ("padding", "tag_bytes", "segment_bytes", "section_bytes", "nb", "digest_bytes", "skip_blocks")


@dataclass(frozen=True)
class Case:
    id: str
    job: Job
    input: bytes
    output: bytes | None
    tag: bytes | None = None
    offset: int = 0
    """Keystream bytes to pass over first."""
    chunks: tuple[int, ...] = ()
    """A way to split the input, which must not change the result."""

    @property
    def judged(self) -> bool:
        return self.output is not None or self.tag is not None

    @property
    def message(self) -> bytes:
        """What the mode itself sees: the input after its offset, and padded."""
        return bytes(self.offset) + self.input + message.padding(self.job, len(self.input))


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


def load(path: Path, *, with_modes: bool = False) -> list[Case | Skipped]:
    """The cases of a file, all checked. Unless ``with_modes``, those beyond a bare core are skipped."""
    try:
        document = json.loads(read_text(path, limit=FILE_LIMIT))
    except (ValueError, RecursionError) as error:
        raise CiphersliceError(f"{path} is not JSON: {error}") from None
    entries = document.get("cases") if isinstance(document, dict) else document
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise CiphersliceError(f'{path} has no "cases": a list of objects with algorithm, mode and input')
    cases = []
    for number, entry in enumerate(entries, 1):
        name = str(number if entry.get("id") is None else entry["id"])
        try:
            cases.append(_case(name, entry, with_modes))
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


def _algorithm(entry: dict[str, Any]) -> algorithms.Algorithm:
    params = _field(entry, "params", dict, {})
    sbox_set = _field(params, "sbox", str, "") or None
    if sbox_set and sbox_set.lower() == "custom":
        sbox_set = " ".join(map(str, _field(params, "sbox_rows", list)))
    return algorithms.find(_field(entry, "algorithm", str), sbox_set)


def _case(name: str, entry: dict[str, Any], with_modes: bool) -> Case | Skipped:
    algorithm, mode = _algorithm(entry), _field(entry, "mode", str).lower()
    if not with_modes and mode not in MODES[algorithm.kind]:
        return Skipped(name, f"a bare core has no mode {mode}")
    case = parse(name, entry)
    message.check(case.job, len(case.input))
    return case


def parse(name: str, entry: dict[str, Any]) -> Case:
    """Without the checks of each mode, which need the C model."""

    def hex_field(field: str, default: str | None = None) -> bytes:
        return parse_hex(_field(entry, field, str, default), f'"{field}"')

    algorithm = _algorithm(entry)
    mode, params = _field(entry, "mode", str).lower(), _field(entry, "params", dict, {})
    repeat, data = _field(params, "repeat", int, 1), hex_field("input")
    if not 0 <= repeat <= FILE_LIMIT // max(len(data), 1):
        raise CiphersliceError(f'"repeat" must give a message of 0 to {FILE_LIMIT:,} bytes')
    data *= repeat
    output, tag = (None if entry.get(field) is None else hex_field(field) for field in ("output", "tag"))

    numbers = {name: _field(params, name, int) for name in _NUMBERS if params.get(name) is not None}
    if numbers.get("skip_blocks") == 0:
        del numbers["skip_blocks"]
    if _field(params, "padded", bool, False):
        numbers["padding"] = REMOVABLE_PADDING
    if spare_bits := 8 * len(data) - _field(params, "bits", int, 8 * len(data)):
        if not (data and 0 < spare_bits < 8):
            raise CiphersliceError('"bits" must end in the last byte of "input"')
        numbers["spare_bits"] = spare_bits
    if tag and mode in MACS + AUTHENTICATED:
        numbers.setdefault("tag_bytes", len(tag))
    if algorithm.extendable:
        if not output and "digest_bytes" not in numbers:
            raise CiphersliceError(f'{algorithm.name} needs "output", or "digest_bytes" among its "params"')
        numbers.setdefault("digest_bytes", len(output or b""))
    key, iv, aad = (hex_field(field, "") for field in ("key", "iv", "aad"))
    job = Job(algorithm=algorithm, mode=mode, key=key, iv=iv, aad=aad, **numbers)
    if (tag and not job.tag_size) or (output and mode in MACS):
        raise CiphersliceError(f'{job.title} has no "{"output" if mode in MACS else "tag"}"')
    sections = (job.skip_blocks or 0) * algorithm.block_size // modes.section_bytes(job)
    if mode == "ctr-acpkm" and sections > KEY_CHANGE_LIMIT:
        raise CiphersliceError(f'"skip_blocks" may pass over at most {KEY_CHANGE_LIMIT:,} sections')

    offset, chunks = _field(params, "offset", int, 0), _field(params, "chunks", list, [])
    if not 0 <= offset <= (OFFSET_LIMIT if algorithm.kind == "stream" else 0):
        raise CiphersliceError(f'"offset" is for stream ciphers, from 0 to {OFFSET_LIMIT:,}')
    if not all(type(size) is int and size >= 0 for size in chunks):
        raise CiphersliceError('"chunks" must be a list of sizes')
    output, tag = None if mode in MACS else output, tag if job.tag_size else None
    return Case(name, job, data, output, tag, offset, tuple(chunks))


def for_hardware(case: Case | Skipped) -> Case | Skipped:
    if isinstance(case, Case) and case.job.spare_bits:
        return Skipped(case.id, "it ends inside a byte, and the hardware takes whole bytes")
    if isinstance(case, Case) and (case.job.skip_blocks or 0) > HARDWARE_SKIP_LIMIT:
        return Skipped(case.id, f"the hardware would be fed {case.job.skip_blocks:,} blocks to reach it")
    return case


def _run(case: Case, backend: Backend, job: Job, data: bytes) -> bytes:
    pieces = (data[start:end] for start, end in pairwise([0, *accumulate(case.chunks), len(data)]))
    return b"".join(message.run(backend, job, [bytes(case.offset), *pieces]))[case.offset :]


def _fault(case: Case, backend: Backend, output: bytes, tag: bytes) -> str | None:
    for name, expected, got in (("", case.output, output), ("tag: ", case.tag, tag)):
        if expected is not None and got != expected:
            return f"{name}expected {expected.hex()}, got {got.hex()}"
    job, expected = case.job, case.input
    if job.mode in (*MACS, "hash"):
        return None
    if job.padding != REMOVABLE_PADDING:
        expected = case.message[case.offset :]
    if job.spare_bits:
        expected = expected[:-1] + bytes([expected[-1] >> job.spare_bits << job.spare_bits])
    try:
        back = _run(case, backend, replace(job, decrypt=True), output + tag)
    except Refusal as refusal:
        return f"decryption: {refusal}"
    return None if back == expected else f"decryption: expected {expected.hex()}, got {back.hex()}"


def judge(case: Case, backend: Backend) -> tuple[dict[str, str | None], str | None]:
    """The case's output and tag in hex, and what is wrong with them or with their decryption, if anything."""
    job = case.job
    try:
        result = _run(case, backend, job, case.input)
    except Unavailable:
        raise
    except CiphersliceError as error:
        raise CiphersliceError(f"case {case.id}: {error}") from None
    output, tag = result[: len(result) - job.tag_size], result[len(result) - job.tag_size :]
    shown = {"output": None if job.mode in MACS else output.hex(), "tag": tag.hex() or None}
    return shown, _fault(case, backend, output, tag)
