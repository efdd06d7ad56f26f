"""The manual's commands run as written, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cipherslice.support.paths import ROOT
from cipherslice.synth import asic

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_RUN = r"pip install|make test|--program|serial:|--cluster|--record"
"""They need a board or a cluster, or would change this checkout or run these tests."""
QUICK = r"openssl|IV=|cipherslice (list|encrypt|decrypt|hash(?!.*--on soc)|sbox(?!.*(txt|--search)))"


def scripts():
    for page in PAGES:
        for number, block in enumerate(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)):
            lines = [line for line in block.splitlines() if not re.search(NOT_RUN, line)]
            quick = [line for line in lines if re.match(QUICK, line)]
            if quick:
                yield pytest.param(quick, id=f"{page.stem}-{number}-quick")
            if quick != lines:
                yield pytest.param(lines, id=f"{page.stem}-{number}", marks=pytest.mark.full)


@pytest.mark.parametrize("lines", list(scripts()))
def test_the_commands_run(lines, tmp_path):
    for name in ("report.pdf", "README.md"):
        shutil.copy(ROOT / "CITATION.cff", tmp_path / name)
    for step, name in enumerate(("table.txt", "a.txt", "b.txt"), 1):
        (tmp_path / name).write_text(" ".join(hex(x * x * step % 16 ^ x >> 1) for x in range(16)))
    (tmp_path / "cells.lib").symlink_to(asic.DEBIAN_LIBRARY)
    script = "\n".join(re.sub("^make ", f"make -C '{ROOT}' ", line) for line in lines)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = script.replace(
        "openssl rand -hex", "python -c 'import os, sys; print(os.urandom(int(sys.argv[1])).hex())'"
    )
    result = subprocess.run(
        ["bash", "-euc", script], cwd=tmp_path, env=os.environ | path, capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [
                re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings
            ]
