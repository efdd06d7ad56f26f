"""The table-driven forms that the cores are timed against equal the reference."""

import subprocess

import pytest
from cipherslice.support import cc
from cipherslice.sw_model import lookup, reference

STEPS = {
    "kalyna": "F(init)(&c, 16, in, 16 << n % 2); F(encrypt)(&c, out + n % 4, in + n % 3, n / 16);",
    "kuznyechik": "F(init)(&c, 16, in, 32); F(encrypt)(&c, out + n % 4, in + n % 3, n / 16);",
    "strumok": "F(init)(&c, in, 32 << n % 2, in + 9); F(xor)(&c, out, in, n); F(xor)(&c, out + n, in, 300);",
    "streebog": "F(init)(&c, 32 << n % 2); F(update)(&c, in + n % 3, n);"
    "F(update)(&c, in, 70); F(final)(&c, out);",
}
PROGRAM = """#include <stdlib.h>
#include <string.h>
#include "lookup.h"
#include "{family}.h"
int main(void) {{
    static uint8_t in[800], ours[800], theirs[800];
    for (size_t n = 0; n < 400; n += 1 + n / 8) {{
        for (size_t i = 0; i < sizeof in; i++)
            in[i] = n % 5 ? (uint8_t)rand() : 0xff;
#define F(name) cs_lu_{family}_##name
        {{ cs_lu_{family} c; uint8_t *out = ours; {steps} }}
#undef F
#define F(name) cs_{family}_##name
        {{ cs_{family} c; uint8_t *out = theirs; {steps} }}
        if (memcmp(ours, theirs, sizeof ours) || (n > 99 && !(ours[8] | ours[9] | ours[10])))
            return 1;
    }}
}}
"""


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("family", lookup.FAMILIES)
def test_it_equals_the_reference_under_sanitizers(family, large):
    files = {
        name: text for name, text in cc.read_sources(reference.FOLDER).items() if name.startswith(family)
    }
    files |= lookup.sources(family, large=large) | {
        "main.c": PROGRAM.format(family=family, steps=STEPS[family])
    }
    program = cc.build("lookup", files, ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"])
    assert subprocess.run([program]).returncode == 0
