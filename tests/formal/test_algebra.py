"""The forms mean what they say: given values for the inputs, they evaluate to the right answer."""

import operator
from functools import reduce
from itertools import compress

import pytest
from cipherslice.formal.algebra import Algebra, NotProved, constant
from cipherslice.formal.model import BlockModel
from cipherslice.support import cc
from cipherslice.sw_model import algorithms, reference
from hypothesis import given
from hypothesis import strategies as st

SOURCES = cc.read_sources(reference.FOLDER)


def evaluate(algebra, inputs, word):
    """``inputs`` pairs words of symbols with their values. Every other atom follows from its definition."""
    true = 1

    def atom(form):
        return 1 << form.bit_length() - 1

    def value(forms):
        return sum((form & true).bit_count() % 2 << n for n, form in enumerate(forms))

    for symbols, number in inputs:
        true |= sum(atom(symbol) for n, symbol in enumerate(symbols) if number >> n & 1)
    definitions = [(made, factors, 0b1000) for factors, made in algebra.products.items()]
    definitions += [
        (made, look_up.index, column)
        for look_up in algebra.look_ups
        for made, column in zip(look_up.outputs, look_up.columns, strict=True)
    ]
    for made, arguments, column in sorted(definitions):
        true |= atom(made) * (column >> value(arguments) & 1)
    return value(word)


@pytest.mark.parametrize("operation", [operator.add, operator.sub])
@given(a=st.integers(0, 0xFFF), b=st.integers(0, 0xFFF), c=st.integers(0, 0xFFF))
def test_sums_evaluate_to_sums(operation, a, b, c):
    algebra = Algebra()
    x, y = algebra.symbols(12), algebra.symbols(12)
    combine = algebra.add if operation is operator.add else algebra.subtract
    word = combine(combine(combine(x, y), constant(c, 12)), x)
    assert evaluate(algebra, [(x, a), (y, b)], word) == operation(operation(operation(a, b), c), a) % 0x1000


@given(
    column=st.integers(0, 0xFFFF),
    picks=st.lists(st.integers(0, 3), min_size=4, max_size=4),
    value=st.integers(0, 3),
)
def test_a_function_is_unknown_or_right(column, picks, value):
    algebra = Algebra()
    symbols = algebra.symbols(2)
    result = algebra.function(column, [(0, 1, *symbols)[pick] for pick in picks])
    row = sum((0, 1, value & 1, value >> 1)[pick] << n for n, pick in enumerate(picks))
    assert result is None or evaluate(algebra, [(symbols, value)], [result]) == column >> row & 1
    assert result is not None or sum(pick > 1 for pick in picks) > 1


@given(data=st.data(), masks=st.lists(st.lists(st.integers(1, 255), min_size=3, max_size=8), min_size=2))
def test_functions_of_a_look_ups_wires_have_the_right_tables(data, masks):
    algebra = Algebra()
    index = algebra.symbols(8)
    algebra.look_up(tuple(pow(3, n, 257) % 256 for n in range(256)), 8, index)
    for chosen in masks[:3]:
        wires = [reduce(operator.xor, compress(index, constant(mask, 8))) for mask in chosen]
        rows = [sum((x & mask).bit_count() % 2 << n for n, mask in enumerate(chosen)) for x in range(256)]
        for _ in range(2):
            column = data.draw(st.integers(0, (1 << (1 << len(wires))) - 1))
            result, right = algebra.function(column, wires), [column >> row & 1 for row in rows]
            if isinstance(result, tuple):
                assert result == ((0, sum(bit << x for x, bit in enumerate(right))),)
            else:
                assert all(evaluate(algebra, [(index, x)], [result]) == right[x] for x in range(0, 256, 7))


def test_a_table_is_recognised_exactly():
    algebra = Algebra()
    index = algebra.symbols(8)
    entries = tuple(pow(3, n, 257) % 256 for n in range(256))
    outputs = algebra.look_up(entries, 8, index)
    column = algebra.look_ups[0].columns[0]
    assert algebra.form(algebra.function(column, index)) == outputs[0]
    for row in range(256):
        assert algebra.form(algebra.function(column ^ 1 << row, index)) is None


def test_a_circuit_makes_no_atoms():
    algebra = Algebra()
    x, y = algebra.symbols(4), algebra.symbols(4)
    algebra.sealed = True
    assert algebra.add(x, y) == (x[0] ^ y[0], None, None, None)
    assert algebra.and_(x[0], y[0]) is None


def test_the_forms_of_the_model_give_the_standard_example():
    """DSTU 7624:2014, V.2.6."""
    model = BlockModel(SOURCES, algorithms.find("kalyna-128/128"), 1, decrypts=True)
    plain, cipher = bytes(range(16, 32)), bytes.fromhex("81bf1c7d779bac20e1c9ea39b4d2ad06")
    for result, data, expected in zip(model.results, (plain, cipher), (cipher, plain), strict=True):
        inputs = [
            (model.key, int.from_bytes(range(16), "little")),
            (model.data, int.from_bytes(data, "little")),
        ]
        assert evaluate(model.algebra, inputs, result).to_bytes(16, "little") == expected


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("if (key[0]) return -1;", "applies `ne` to data"),
        ("ctx->rounds = key[0] * key[1];", "applies `mul` to data"),
        ("ctx->round_keys[0][0] = key[0] | key[1];", "no normal form"),
        ("ctx->rounds = ctx->block_size;", "has not written"),
        ("ctx->round_keys[0][key[0]] = 0;", "address depends on data"),
    ],
)
def test_the_interpreter_refuses_what_it_cannot_follow(statement, cause):
    marker = "    size_t columns = block_size / 8"
    sources = {name: text for name, text in SOURCES.items() if name.startswith(("kalyna", "bytes"))}
    sources["kalyna.c"] = sources["kalyna.c"].replace(marker, statement + marker)
    with pytest.raises(NotProved, match=cause):
        BlockModel(sources, algorithms.find("kalyna-128/128"), 1, decrypts=False)
