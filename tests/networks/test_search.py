"""The minimisers, on functions that they have not seen. ``minimise`` itself checks every result."""

import os
import random
import shlex
import subprocess
import sys
import time

import pytest
from cipherslice.networks import functions, store
from cipherslice.networks.functions import Matrix, Table
from cipherslice.networks.search import native, xor_plan
from cipherslice.networks.search.minimise import Budget, minimise
from cipherslice.support import cc, tools
from cipherslice.support.errors import CiphersliceError
from hypothesis import given, settings
from hypothesis import strategies as st

ONE_STEP = Budget(steps=1)
every_basis = pytest.mark.parametrize("basis", store.BASES)
seeded = settings(derandomize=True, deadline=None, max_examples=20, database=None)


def permutation(seed, bits=8):
    return Table(tuple(random.Random(seed).sample(range(1 << bits), 1 << bits)), bits)


def image(network, value):
    bits = network.evaluate([value >> bit & 1 for bit in range(network.inputs)])
    return sum(bit << place for place, bit in enumerate(bits))


@st.composite
def tables(draw):
    """Often with outputs that are constant, repeated or plain copies of an input."""
    inputs, outputs = draw(st.integers(1, 6)), draw(st.integers(1, 5))
    points = range(1 << inputs)
    copy = st.integers(0, inputs - 1).map(lambda bit: sum((x >> bit & 1) << x for x in points))
    column = st.sampled_from([0, (1 << len(points)) - 1]) | copy | st.integers(0, (1 << len(points)) - 1)
    columns = [draw(column) for _ in range(outputs)]
    return Table(tuple(sum((c >> x & 1) << bit for bit, c in enumerate(columns)) for x in points), outputs)


@every_basis
@seeded
@given(table=tables(), seed=st.integers(0, 99))
def test_any_small_table(basis, table, seed):
    network = minimise(table, basis, ONE_STEP, seed=seed)
    assert tuple(image(network, x) for x in range(len(table.entries))) == table.entries


@every_basis
@pytest.mark.parametrize(
    "entry",
    [lambda x: 0, lambda x: x, lambda x: x ^ 255, lambda x: 255 * (x == 77), lambda x: x * 37 % 256],
    ids=["zero", "copy", "inverse", "one-point", "multiple"],
)
def test_a_degenerate_table_of_eight_inputs(basis, entry):
    network = minimise(Table(tuple(map(entry, range(256)))), basis, ONE_STEP)
    assert all(image(network, x) == entry(x) for x in range(256))


@pytest.mark.parametrize("basis", ["gates", "lut4"])
@seeded
@given(columns=st.lists(st.integers(0, 4095), min_size=1, max_size=20), tight=st.booleans(), data=st.data())
def test_any_small_layer(basis, columns, tight, data):
    matrix = Matrix(tuple(columns), 12)
    depth = xor_plan.least_depth(matrix, basis) if tight else None
    network = minimise(matrix, basis, Budget(steps=2), depth=depth)
    value = data.draw(st.integers(0, (1 << len(columns)) - 1))
    assert image(network, value) == matrix(value)
    assert not tight or network.depth <= depth


@pytest.mark.parametrize(
    ("basis", "depth", "most"),
    [("gates", None, 440), ("gates", 14, 520), ("lut4", None, 120), ("lut4", 4, 145), ("ecp5", 3, 110)],
)
def test_the_least_effort_on_a_random_permutation(basis, depth, most):
    network = minimise(permutation(1), basis, ONE_STEP, depth=depth)
    assert network.size <= most
    assert depth is None or network.depth <= depth


@pytest.mark.full
@pytest.mark.parametrize(("basis", "most"), [("gates", 380), ("lut4", 115)])
def test_a_minute_on_a_random_permutation(basis, most):
    assert minimise(permutation(2), basis, Budget(seconds=60), workers=2).size <= most


@pytest.mark.parametrize("name", ["pi", "pi-inv"])
@pytest.mark.parametrize(("basis", "most"), [("gates", 200), ("lut4", 58)])
def test_pi_is_recognised_by_its_entries(name, basis, most):
    assert minimise(Table(functions.named(name).entries), basis, ONE_STEP).size <= most


@pytest.mark.parametrize("name", ["kuznyechik-l", "kuznyechik-inv-l"])
def test_kuznyechik_starts_from_its_shift_register(name):
    assert minimise(functions.named(name), "gates", ONE_STEP).size <= 2640


def test_tables_that_share_inputs_are_smaller_than_apart():
    parts = [permutation(seed, 6) for seed in (1, 2)]
    together = minimise(functions.side_by_side(parts), "gates", Budget(steps=3))
    assert together.size < sum(minimise(part, "gates", Budget(steps=3)).size for part in parts)


def test_steps_are_repeatable_and_the_seed_matters():
    first, again, other = (
        minimise(permutation(3, 5), "gates", Budget(steps=2), seed=seed, workers=2) for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("function", "basis"),
    [
        (permutation(4, 5), "gates"),
        (functions.named("streebog-l"), "gates"),
        (functions.named("streebog-l"), "lut4"),
    ],
)
def test_resuming_improves_a_hurried_network(function, basis):
    start = minimise(function, basis, ONE_STEP)
    assert minimise(function, basis, Budget(steps=15), start=start).size < start.size


def test_seconds_are_used_and_progress_is_reported():
    native.library()
    shares, begun = [], time.monotonic()
    minimise(permutation(5, 5), "lut4", Budget(seconds=0.5), progress=lambda share, _: shares.append(share))
    assert 0.5 <= time.monotonic() - begun < 10
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] <= 1


@pytest.mark.parametrize(
    ("name", "basis", "options", "cause"),
    [
        ("kalyna-mds", "lut4", {"depth": 2}, "needs 3 levels"),
        ("kalyna-s0", "lut4", {"depth": 2}, "found no network of depth 2 or less"),
        ("kalyna-s0", "gates", {"start": store.load("kalyna-s1")}, "the network maps"),
        ("kalyna-mds", "gates", {"start": store.load("kalyna-mds"), "depth": 5}, "to resume from has"),
    ],
)
def test_what_cannot_be_done_is_named(name, basis, options, cause):
    with pytest.raises(CiphersliceError, match=cause):
        minimise(functions.named(name), basis, ONE_STEP, **options)


def test_a_fault_in_the_search_does_not_get_out(monkeypatch):
    monkeypatch.setattr(native.Walker, "walk", lambda *_: store.load("kalyna-s1", "ecp5"))
    with pytest.raises(CiphersliceError, match="the network maps"):
        minimise(functions.named("kalyna-s0"), "ecp5", ONE_STEP)


@pytest.mark.full
def test_the_c_under_sanitizers():
    """The quick tests of this file again, with the sanitizers' run-time loaded first."""
    runtime = tools.run([*cc.CC, "-print-file-name=libasan.so"], native=False).strip()
    compiler = shlex.join([*cc.CC, "-fsanitize=address,undefined", "-fno-sanitize-recover=all"])
    environment = os.environ | {"CC": compiler, "LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}
    command = [sys.executable, "-m", "pytest", "-sx", "-m", "not full", "-p", "no:cacheprovider", __file__]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
