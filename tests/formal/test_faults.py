"""Every proof rejects a planted fault, for the right reason."""

import re
from dataclasses import replace

import pytest
from amaranth import Cat, Const, Mux, Signal
from cipherslice.formal import control, function
from cipherslice.formal.algebra import NotProved
from cipherslice.rtl import kalyna, magma
from cipherslice.rtl.common import keys, layers, padding, rings
from cipherslice.rtl.common.iterative import IterativeCipher
from cipherslice.rtl.common.pipelined import PipelinedCipher
from cipherslice.rtl.sha3 import iterative as sha3
from cipherslice.rtl.strumok import iterative as strumok
from cipherslice.support import cc
from cipherslice.sw_model import reference
from cipherslice.synth.verilog import Design

CORE = "kalyna-128-128-iterative-enc"
LOOPED = "kalyna-128-128-looped-enc"
KALYNA = kalyna.kalyna(128, 128)
WRONG = r"encryption: o_data bit \d+ (differs from|is not a value that) the C model"


def rejected(proof, design, cause, *arguments):
    with pytest.raises(NotProved, match=cause):
        proof(design, *arguments)


def test_the_faults_have_sound_hosts(plant):
    """Without a fault, each way of planting one gives a core that is proved."""
    for design in (plant.around(CORE), plant.rebuilt(CORE)):
        assert "states" in function.prove_function(design)
    assert control.prove_streams(plant.around(CORE)).exists()
    assert control.prove_timing(plant.around(CORE)).exists()


def test_an_sbox_gate(plant):
    rejected(
        function.prove_function, plant.edited(CORE, r"(module \w+forward_0_part2_0.*?) & ", r"\1 | "), WRONG
    )


def test_an_sbox_gate_in_a_stored_network(plant):
    plant.network("kalyna-s1", "shallowest")
    rejected(control.prove_sboxes, Design(CORE), "an assertion fails")


def test_a_matrix_bit(plant):
    design = plant.edited(CORE, r"(module \w+forward_2_part0_0.*? \^ )", r"\1 i[1:0] ^ ")
    rejected(function.prove_function, design, WRONG)


def test_a_c_table_entry():
    sources = cc.read_sources(reference.FOLDER)
    sources["kalyna_tables.c"], count = re.subn("0xa8", "0xa9", sources["kalyna_tables.c"], count=1)
    assert count
    rejected(function.prove_function, Design(CORE), WRONG, sources)


def test_a_round_constant(plant):
    cipher = replace(KALYNA, constants=[*KALYNA.constants[:-1], KALYNA.constants[-1] ^ 1 << 100])
    rejected(function.prove_function, plant.rebuilt(CORE, IterativeCipher(cipher, encrypt_only=True)), WRONG)


def test_a_round_too_few(plant):
    cipher = replace(KALYNA, encrypt=[*KALYNA.encrypt[:4], *KALYNA.encrypt[5:]])
    rejected(function.prove_function, plant.rebuilt(CORE, IterativeCipher(cipher, encrypt_only=True)), WRONG)


def test_a_dropped_carry(plant, monkeypatch):
    add = layers.add

    def without_the_top_carry(a, b, carry):
        return Cat(add(a[:-1], b[:-1], carry)[0], a[-1] ^ b[-1]), Const(0)

    monkeypatch.setattr(layers, "add", without_the_top_carry)
    rejected(function.prove_function, plant.rebuilt(CORE), WRONG)


def test_one_input_in_2_to_the_128(plant):
    design = plant.around(CORE, i_data="i_data ^ (i_data == 128'h0123456789abcdef0f1e2d3c4b5a6978)")
    rejected(function.prove_function, design, WRONG)


def test_the_thousandth_block(plant):
    counter = "reg [15:0] n; always @(posedge clk) n <= rst || zeroize ? 0 : n + (i_valid && i_ready);"
    rejected(function.prove_function, plant.around(CORE, counter, i_data="i_data ^ (n == 999)"), WRONG)


def test_a_beat_lost_under_a_stall(plant):
    design = plant.around(CORE, o_ready="1")
    rejected(function.prove_function, design, "a stalled result is withdrawn")
    rejected(control.prove_streams, design, "a_stalled_result_holds_still")


def test_an_output_that_leaks_while_not_valid(plant):
    design = plant.around(CORE, o_data="o_valid ? inner_o_data : key_data")
    rejected(control.prove_streams, design, "the_output_is_zero_unless_valid")


def test_a_core_that_never_answers(plant):
    design = plant.around(CORE, o_valid="0", o_data="0")
    rejected(control.prove_streams, design, "no cover trace")
    rejected(function.prove_function, design, "does not come back")


def test_a_core_that_hangs_after_a_stall(plant):
    stuck = "reg stuck; always @(posedge clk) stuck <= !rst && !zeroize && (stuck || o_valid && !o_ready);"
    design = plant.around(
        CORE,
        stuck,
        i_valid="i_valid && !stuck",
        i_ready="inner_i_ready && !stuck",
        key_valid="key_valid && !stuck",
        key_ready="inner_key_ready && !stuck",
    )
    rejected(function.prove_function, design, "can hang")


def test_an_early_exit_that_depends_on_the_key(plant):
    wait = """reg weak_key; reg [5:0] left;
    always @(posedge clk) if (rst || zeroize) {weak_key, left} <= 0;
        else if (key_valid && key_ready) {weak_key, left} <= {key_data[7:0] == 0, 6'd63};
        else left <= weak_key ? 0 : left - (left != 0);"""
    design = plant.around(CORE, wait, key_valid="key_valid && !left", key_ready="inner_key_ready && !left")
    rejected(control.prove_timing, design, "fails")
    rejected(function.prove_function, design, "the handshakes depend on key_data")


def test_a_register_that_zeroize_misses(plant, monkeypatch):
    start = keys.KeyRegister.__init__
    monkeypatch.setattr(
        keys.KeyRegister,
        "__init__",
        lambda *given, clear, **options: start(*given, clear=Const(0), **options),
    )
    rejected(function.prove_wipe, plant.rebuilt(CORE), "key.* may still hold a secret")


def test_a_stale_round_key_after_a_new_key(plant, monkeypatch):
    start = keys.RoundKeys.__init__

    def keeps_its_second_value(self, m, *given, write, slot, data):
        writes = Signal(2)  # The wipe, and then the first key.
        m.d.sync += writes.eq(Mux(write & (slot == 3), Cat(1, writes), writes))
        start(self, m, *given, write=write & ~(writes[1] & (slot == 3)), slot=slot, data=data)

    monkeypatch.setattr(keys.RoundKeys, "__init__", keeps_its_second_value)
    rejected(function.prove_function, plant.rebuilt(CORE), WRONG)


def test_one_lane(plant, monkeypatch):
    outer = rings.Rings._outer
    monkeypatch.setattr(
        rings.Rings,
        "_outer",
        lambda self, name, *rest: outer(self, name, *rest) ^ (name == "forward_lane1_tail"),
    )
    rejected(function.prove_function, plant.rebuilt(f"{LOOPED}-x2"), "o_data bit 128 differs")


def test_one_slot_of_a_ring(plant, monkeypatch):
    outer = rings.Rings._outer

    def wrong_in_one_of_seven_cycles(self, name, step, x):
        slot = Signal(7, init=1)
        self._m.d.sync += slot.eq(slot.rotate_left(1))
        return outer(self, name, step, x ^ (slot[3] & name.endswith("tail")))

    monkeypatch.setattr(rings.Rings, "_outer", wrong_in_one_of_seven_cycles)
    rejected(function.prove_function, plant.rebuilt(LOOPED), WRONG)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(r"\1if (\2 && tail != 11)\3", "an assertion fails"), (r"\1if (\2)\3 128'h100 ^", "same path")],
)
def test_one_slot_of_a_queue(plant, fault, cause):
    design = plant.edited(LOOPED, r"(module \w+link0.*?)if \(([^\n]*?)\)(\s+ram\[[^\n]*?<=)", fault)
    rejected(control.prove_queue, design, cause)


def test_a_feedback_tap_of_a_stream_cipher(plant, monkeypatch):
    over_alpha = strumok.over_alpha
    monkeypatch.setattr(strumok, "over_alpha", lambda word: over_alpha(word) ^ word[63])
    rejected(
        function.prove_function, plant.rebuilt("strumok-256-iterative"), "at a step, lfsr bit 960 differs"
    )


def test_the_padding_of_one_last_word_size(plant, monkeypatch):
    kept_bytes = padding.kept_bytes
    monkeypatch.setattr(
        padding, "kept_bytes", lambda beat: kept_bytes(beat) | Mux(kept_bytes(beat) == 3, 4, 0)
    )
    rejected(function.prove_function, plant.rebuilt("streebog-compact"), "at a step, memory from row")


def test_one_key_word_of_a_feistel_decryption(plant):
    cipher = magma.magma()
    cipher = replace(cipher, decrypt=[*cipher.decrypt[:20], cipher.decrypt[21], *cipher.decrypt[21:]])
    assert "states" in function.prove_function(Design("magma-looped"))
    design = plant.rebuilt("magma-looped", PipelinedCipher(cipher, rounds=1))
    rejected(function.prove_function, design, "decryption: o_data bit")


def test_another_sbox_set(plant):
    """The custom set has a linear row, a constant one, and two that are alike."""
    rows = "0123456789abcdef" + "7" * 16 + 2 * "c462a5b9e8d703f1" + 4 * "96328b17a4efc0d5"
    design = Design(f"gost28147-{rows}-iterative")
    assert "states" in function.prove_function(design)
    assert control.prove_sboxes(design).exists()
    other = IterativeCipher(magma.gost28147(rows[:-1] + "4"))
    other.algorithms = design.core.algorithms
    rejected(function.prove_function, plant.rebuilt(design.name, other), r"cryption: o_data bit \d+")


def test_one_turn_of_a_keccak_lane(plant, monkeypatch):
    monkeypatch.setitem(sha3.MOVES, 24, (sha3.MOVES[24][0], 15))
    rejected(
        function.prove_function, plant.rebuilt("sha3-512-iterative"), r"bit \d+ is not a value that the C"
    )


@pytest.mark.full
def test_a_carry_far_up_kupynas_length(plant):
    design = plant.edited("kupyna-256-compact", r"(\\blocks_carry\$\d+ +<=) [^;]*;", r"\1 0;")
    rejected(function.prove_function, design, "at a step, blocks bit")


def test_a_cell_that_the_checker_does_not_know(plant):
    design = plant.around(
        CORE, "reg held; always @* if (i_valid) held = i_data[0];", i_data="{i_data[127:1], held}"
    )
    rejected(function.prove_function, design, "does not know the cell")


def test_another_cores_file():
    design = Design(CORE, file=Design("kuznyechik-compact").verilog)
    with pytest.raises(NotProved, match=f"cipherslice_{CORE.replace('-', '_')}"):
        function.prove_function(design)
