"""The proofs of the buses and the modes pass, and reject planted faults."""

import pytest
from amaranth import Mux
from cipherslice.formal import buses, modes
from cipherslice.formal.algebra import NotProved
from cipherslice.formal.claims import claims
from cipherslice.rtl.bus import BUSES, fronts
from cipherslice.rtl.modes import keys, pace, results
from cipherslice.synth.verilog import Design

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

CORE = "strumok-256-compact"
MODES = Design("kuznyechik-iterative-enc+ctr")


def full(design):
    return pytest.param(design, marks=pytest.mark.full)


@pytest.mark.parametrize(
    "design",
    [
        *(Design(CORE, bus=bus) for bus in BUSES),
        MODES,
        full(Design("kalyna-128-128-looped+all", bus="axi-lite")),
        full(Design("streebog-iterative+hmac")),
        full(Design("kupyna-384-compact+kmac")),
        full(Design("magma-iterative+mgm")),
        *(full(Design(f"kalyna-128-128-looped-enc+{mode}")) for mode in ("gcm", "xts")),
        *(full(Design(f"kuznyechik-looped-enc+{mode}")) for mode in ("ctr-acpkm", "mgm")),
    ],
    ids=lambda design: design.top,
)
def test_every_claim_is_proved(design):
    for claim in claims(design):
        verdict = claim.check()
        assert verdict.proved, f"{claim.name}: {verdict.note}"


def then(monkeypatch, owner, name, fault):
    """Run ``fault`` after a method, with its arguments."""
    original = getattr(owner, name)

    def faulty(*arguments, **options):
        result = original(*arguments, **options)
        fault(*arguments)
        return result

    monkeypatch.setattr(owner, name, faulty)


def rejected(proof, design):
    with pytest.raises(NotProved, match="an assertion fails"):
        proof(design)


def test_a_response_that_does_not_wait(monkeypatch):
    def fault(front, m, access):
        m.d.sync += front.bus.bvalid.eq(access.write)

    then(monkeypatch, fronts.AxiLite, "translate", fault)
    rejected(buses.prove_handshakes, Design(CORE, bus="axi-lite"))


def test_a_written_bit_that_shows_in_the_read_data(monkeypatch):
    def fault(front, m, access):
        with m.If(access.write):
            m.d.sync += front.bus.dat_r[9].eq(access.written[9])

    then(monkeypatch, fronts.Wishbone, "translate", fault)
    rejected(buses.prove_secrecy, Design(CORE, bus="wishbone"))


def test_a_counter_that_drops_a_carry(monkeypatch):
    def fault(self, name, number, used):
        good = self.increments[name]
        self.increments[name] = good._replace(following=good.following & ~Mux(number[:40].all(), 1 << 40, 0))

    then(monkeypatch, pace.Pace, "increment", fault)
    rejected(modes.prove_data, MODES)


def test_a_key_taken_inside_a_message(monkeypatch):
    drive = keys.Keys.drive
    monkeypatch.setattr(
        keys.Keys, "drive", lambda self, *, between, **rest: drive(self, between=between | 1, **rest)
    )
    rejected(modes.prove_order, MODES)


def test_a_result_whose_timing_depends_on_data(monkeypatch):
    def fault(self, port):
        with self._pace.m.If(self.y[:8] == 0x5A):
            self._pace.m.d.sync += port.valid.eq(0)

    then(monkeypatch, results.Results, "_emit", fault)
    rejected(modes.prove_timing, MODES)
