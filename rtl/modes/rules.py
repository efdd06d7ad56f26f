"""Each mode as rules for one small machine.

The machine has the current beat and two block registers, ``counter`` and ``chain``. A rule may issue an
operation: the cipher encrypts the XOR of the operands ``x``, the XOR of the operands ``y`` waits beside it,
and the two XORed go ``to`` their destinations, in order of issue. A beat that no rule fits is misuse.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from .protocol import ONE_PASS

IDLE = "idle"
MODES = {
    "dstu": ("ecb", "ctr", "cbc", "cfb", "ofb", "cmac", "xts", "gcm", "gmac"),
    "gost": ("ecb", "ctr", "cbc", "cfb", "ofb", "cmac", "ctr-acpkm", "mgm"),
}
_ACPKM_SEED = bytes(range(0x80, 0xA0))


@dataclass(frozen=True)
class Rule:
    state: str
    when: str = ""
    """Flags that must be set or, with ``~``, clear. Rules of one state exclude each other."""
    wait: bool = False
    """Until every earlier operation has finished."""
    x: str = ""
    constant: int = 0
    """One more operand of ``x``."""
    y: str = ""
    to: str = ""
    do: str = ""
    """Changes to the registers, after the operands are read. ``take`` moves on to the next beat."""
    goto: str | None = None
    """Taking a message's last beat goes to `IDLE` instead."""

    @property
    def controls(self) -> set[str]:
        operands = [f"{name}_{word}" for name in "xy" for word in getattr(self, name).split()]
        operands += [f"constant_{self.constant:x}"] * bool(self.constant)
        return {
            *operands,
            *(f"to_{word}" for word in self.to.split()),
            *self.do.split(),
            *["issue"] * bool(self.to),
        }


def _also(rule: Rule, when: str = "", **changes: Any) -> Rule:
    return replace(rule, when=f"{rule.when} {when}", **changes)


def _taking(rule: Rule, *, finish: str | None = None) -> Iterator[Rule]:
    """The rule takes a beat that is not the last. An encryption's last stays for the state ``finish``."""
    yield _also(rule, "~last", do=f"{rule.do} take")
    if finish:
        yield _also(rule, "last encrypt", goto=finish)


def _after_header(state: str) -> Iterator[Rule]:
    """For the modes that take the empty message."""
    yield Rule(state, "header ~last", do="take")
    yield Rule(state, "header last", to="out nothing", do="take")


class _Writer:
    def __init__(self, standard: str, block_size: int, *, inverts: bool, one_pass: bool) -> None:
        self.dstu, self.block_size, self.one_pass = standard == "dstu", block_size, one_pass
        self.directions = "~verify" if inverts else "encrypt"

    def ecb(self) -> Iterator[Rule]:
        yield Rule("open", f"ecb empty {self.directions}", goto="ecb")
        yield from _after_header("ecb")
        yield Rule("ecb", "text full", x="data directed", to="out", do="take")

    def ctr(self) -> Iterator[Rule]:
        if self.dstu:
            yield Rule("open", "ctr full ~verify", x="data", to="counter", goto="ctr step")
            yield Rule("ctr step", wait=True, do="count", goto="ctr")
        else:
            yield Rule("open", "ctr half ~verify", do="load_counter", goto="ctr")
        yield from _after_header("ctr")
        yield Rule("ctr", "text ~text_spent", x="counter", y="data", to="out", do="count tally_text take")

    def ctr_acpkm(self) -> Iterator[Rule]:
        yield Rule("open", "ctr-acpkm half sectioned ~verify", do="load_counter new_section", goto="acpkm")
        yield from _after_header("acpkm")
        steps = "count tally_text use_section take"
        yield Rule("acpkm", "text ~text_spent ~section_over", x="counter", y="data", to="out", do=steps)
        size = self.block_size
        for start in range(0, len(_ACPKM_SEED), size):
            seed = int.from_bytes(_ACPKM_SEED[start : start + size], "little")
            rule = Rule(
                f"rekey {start}", constant=seed, to="key", do="new_section", goto=f"rekey {start + size}"
            )
            yield rule if start else replace(rule, state="acpkm", when="text ~text_spent section_over")
        yield Rule(f"rekey {len(_ACPKM_SEED)}", wait=True, do="rekey", goto="acpkm")

    def cbc(self) -> Iterator[Rule]:
        yield Rule("open", f"cbc full {self.directions}", do="load_chain", goto="cbc")
        yield from _after_header("cbc")
        yield Rule("cbc", "text full encrypt", wait=True, x="data chain", to="out chain", do="take")
        if self.directions != "encrypt":
            yield Rule(
                "cbc", "text full ~encrypt", x="data directed", y="chain", to="out", do="load_chain take"
            )

    def cfb(self) -> Iterator[Rule]:
        yield Rule("open", "cfb full ~verify", do="load_chain", goto="cfb")
        yield from _after_header("cfb")
        block = Rule("cfb", "text full" if self.dstu else "text", x="chain", y="data")
        yield _also(block, "encrypt", wait=True, to="out chain", do="take")
        yield _also(block, "~encrypt", to="out", do="load_chain take")
        if self.dstu:
            # A short tail takes the last bytes of its keystream.
            yield Rule("cfb", "text ~full", wait=True, x="chain", to="chain", do="measure", goto="cfb tail")
            yield Rule("cfb tail", "~aligned", wait=True, do="shift_chain")
            yield Rule("cfb tail", "aligned", y="data chain", to="out bypass", do="take", goto="cfb")

    def ofb(self) -> Iterator[Rule]:
        yield Rule("open", "ofb full ~verify", do="load_chain", goto="ofb")
        yield from _after_header("ofb")
        yield Rule("ofb", "text", wait=True, x="chain", y="data", to="out keystream", do="take")

    def cmac(self) -> Iterator[Rule]:
        """``counter`` holds the last block's mask."""
        header = Rule("open", "cmac empty encrypt", do="clear_chain", goto="cmac")
        if self.dstu:
            yield header
            yield Rule("cmac", "text last full", to="counter", goto="cmac end")
            yield Rule("cmac", "text last ~full", constant=1, to="counter", goto="cmac end")
        else:
            yield replace(header, to="counter", goto="cmac mask")
            yield Rule("cmac mask", wait=True, do="double", goto="cmac")
            yield Rule("cmac", "text last full", goto="cmac end")
            for when in ("text last ~full", "header last"):
                yield Rule("cmac", when, do="double", goto="cmac end")
        yield Rule("cmac", "header ~last", do="take")
        yield Rule("cmac", "text ~last", wait=True, x="data chain", to="chain", do="take")
        yield Rule("cmac end", wait=True, x="data marker chain counter", to="out whole", do="take")

    def xts(self) -> Iterator[Rule]:
        """A block waits in ``chain`` until the next beat shows whether it will be stolen from."""
        yield from _taking(
            Rule("open", f"xts full {self.directions}", x="data", to="counter", goto="xts first")
        )
        held = Rule("xts", x="chain counter directed", y="counter")
        for rule in (Rule("xts first", wait=True), replace(held, to="out")):
            yield _also(rule, "text full ~last", do="double load_chain take", goto="xts")
            yield _also(rule, "text full last", do="double load_chain", goto="xts end")
        yield replace(held, state="xts end", to="out", do="take")
        yield _also(held, "text ~full last encrypt", to="chain", do="double", goto="xts steal")
        if self.directions != "encrypt":
            yield Rule("xts", "text ~full last ~encrypt", do="double", goto="xts swap")
            yield replace(held, state="xts swap", to="chain", do="halve", goto="xts steal")
        stolen = "data rest counter directed"
        yield Rule("xts steal", wait=True, x=stolen, y="counter", to="out whole", goto="xts tail")
        yield Rule("xts tail", y="chain", to="out bypass", do="take")

    def _authenticated(self, header: Rule) -> Iterator[Rule]:
        if self.one_pass:
            yield header
        else:
            yield _also(header, "~decrypt", do="save_iv")
            yield _also(header, "decrypt verified")

    def _seal(self, x: str) -> Iterator[Rule]:
        yield Rule("seal", "encrypt", wait=True, x=x, to="out whole", do="take")

    def _judge(self, x: str) -> Iterator[Rule]:
        yield from self._seal(x)
        judge = Rule("seal", wait=True, x=x, y="data", do="take")
        yield _also(judge, "verify", to="out verdict" + " permit" * (not self.one_pass))
        yield _also(judge, "decrypt", to="out verdict")

    def gmac(self) -> Iterator[Rule]:
        yield from _taking(Rule("open", "gmac empty encrypt", to="factor", goto="gmac"))
        block = Rule("gmac", "text ~aad_spent", y="data", to="hash_input multiply", do="tally_aad")
        yield from _taking(block, finish="seal")
        yield from self._seal("sum lengths")

    def gcm(self) -> Iterator[Rule]:
        yield from self._authenticated(Rule("open", "gcm full ~last", to="factor", goto="gcm iv"))
        yield from _taking(Rule("gcm iv", x="data", to="counter", goto="gcm step"))
        yield Rule("gcm step", wait=True, do="count", goto="gcm")
        yield from _taking(
            Rule("gcm", "aad ~aad_spent", y="data", to="hash_input multiply", do="tally_aad"), finish="seal"
        )
        text = Rule("gcm", "text ~text_spent", x="counter", y="data", do="count tally_text")
        yield from _taking(_also(text, "encrypt", to="out hash multiply"), finish="seal")
        yield from _taking(_also(text, "decrypt", to="out hash_input multiply"))
        yield from _taking(_also(text, "verify", to="hash_input multiply"))
        yield Rule("gcm", "tag last eight ~encrypt", goto="seal")
        yield from self._judge("sum lengths")

    def mgm(self) -> Iterator[Rule]:
        """``counter`` is Y and ``chain`` is Z."""
        yield from self._authenticated(
            Rule("open", "mgm full ~top ~last", x="data", to="counter", goto="mgm z")
        )
        yield from _taking(Rule("mgm z", x="data", constant=0x80, to="chain", goto="mgm start"))
        yield Rule("mgm start", wait=True, goto="mgm")
        absorb = Rule("mgm", x="chain", y="data", to="hash_input factor multiply")
        yield from _taking(_also(absorb, "aad ~aad_spent", do="count_chain tally_aad"), finish="mgm end")
        yield from _taking(_also(absorb, "text ~text_spent verify", do="count_chain tally_text"))
        text = Rule(
            "mgm", "text ~text_spent", x="counter", y="data", do="count tally_text", goto="mgm factor"
        )
        yield _also(text, "encrypt", to="out hash")
        yield _also(text, "decrypt ~last", to="out hash_input")
        factor = Rule("mgm factor", x="chain", to="factor multiply", do="count_chain", goto="mgm")
        yield from _taking(factor, finish="mgm end")
        yield Rule("mgm", "tag last four ~encrypt", goto="mgm end")
        yield replace(absorb, state="mgm end", y="lengths", to=f"{absorb.to} whole", goto="seal")
        yield from self._judge("sum")


def write(standard: str, modes: Collection[str], block_size: int, *, inverts: bool) -> list[Rule]:
    """The rules of a build. ``inverts`` says whether the cipher can decrypt."""
    writer = _Writer(standard, block_size, inverts=inverts, one_pass=ONE_PASS in modes)
    rules = [
        Rule(IDLE, wait=True, do="restart", goto="open"),
        *(
            rule
            for mode in MODES[standard]
            if mode in modes
            for rule in getattr(writer, mode.replace("-", "_"))()
        ),
        Rule("refuse", "~last", do="take"),
        Rule("refuse", "last", to="out nothing misuse", do="take"),
    ]
    return list(dict.fromkeys(rules))
