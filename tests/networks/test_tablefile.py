"""Tables as people paste them."""

import pytest
from cipherslice.networks import tablefile
from cipherslice.networks.functions import Table
from cipherslice.support.errors import CiphersliceError
from hypothesis import given, settings
from hypothesis import strategies as st

ENTRIES = (12, 5, 6, 11, 9, 0, 10, 200)


@pytest.mark.parametrize(
    "text",
    [
        "12 5 6 11 9 0 10 200",
        "12,5,6,11,\r\n9,0,10,200,\r\n",
        "12;5;6;11\r9;0;10;200",
        '"12"\t"5"\t"6"\t"11"\n\n9\xa00 10 200',
        "0x0C, 0X05, 6, 0xb, 9, 0, 0xA, 0xc8",
        "0c 05 06 0b 09 00 0a C8",
        "# S = my table, 8 entries\n12 5 6 11 // 4 so far\n9 0 /* 6\n7 */ 10 200",
        "#include <stdint.h>\nstatic const uint8_t s1[2][4] = {\n{12u, 5u, 6U, 11},\n{9, 0, 10, 200UL}};",
        "const S: [u8; 8] = [12u8, 5, 6, 11, 9, 0, 10, 200];",
        "SBOX = (12, 5, 6, 11, 9, 0, 10, 200)",
        "```c\n12 5 6 11 9 0 10 200\n```",
        "byte[] s = new byte[] {12, 5, 6, 11, 9, 0, 10, (byte) 200};",
        "S = bytes([12, 5, 6, 11, 9, 0, 10, 200])",
    ],
)
def test_the_same_table_in_many_spellings(text):
    assert tablefile.parse(text, "t") == Table(ENTRIES, 8)


@settings(derandomize=True, deadline=None, database=None)
@given(
    entries=st.integers(1, 8).flatmap(lambda bits: st.binary(min_size=1 << bits, max_size=1 << bits)),
    form=st.sampled_from([("{}", 10), ("{:03}", 10), ("{:x}", 16), ("{:02X}", 16), ("{:#x}", None)]),
    separator=st.sampled_from([" ", ",", ", ", "\n", ",\r\n"]),
)
def test_any_table_given_its_radix(entries, form, separator):
    text = separator.join(map(form[0].format, entries))
    assert tablefile.parse(text, "t", form[1]).entries == tuple(entries)


@pytest.mark.parametrize(
    ("text", "radix", "cause"),
    [
        ("", None, "it has 0 entries"),
        ("1 2 3", None, "it has 3 entries"),
        ("1 " * 512, None, "it has 512 entries"),
        ("1 2\n3 256", None, "line 2: 256 is out of range"),
        ("1 2 3 -4", None, "-4 is out of range"),
        ("1 2 3 100", 16, "100 is out of range"),
        ("10 21 32 43", None, "the radix of '10' is ambiguous"),
        ("1 2 3 010", None, "the radix of '010' is ambiguous"),
        ("0x1 0x2 0x3 10", None, "the radix of '10' is ambiguous"),
        ("1 2 1f 100", None, "the radix of '1f' is ambiguous"),
        ("1 2 3 1f", 10, "'1f' is not decimal"),
        ("1 2\n/*\n*/ 3 4.5", None, r"line 3: '4\.5' is not a number"),
        ("a = {1, 2}; b = {3, 4};", None, "more than one `=`"),
    ],
)
def test_the_cause_is_named(text, radix, cause):
    with pytest.raises(CiphersliceError, match=f"^t: .*{cause}"):
        tablefile.parse(text, "t", radix)
