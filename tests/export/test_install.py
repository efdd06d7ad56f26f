"""The package away from the checkout. These install from the package index, and take minutes."""

import os
import subprocess
import sys

import pytest
from cipherslice.support.paths import ROOT

pytestmark = pytest.mark.full


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_exports_and_simulates(tmp_path, source):
    def run(*command, **environment):
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")} | environment
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    scripts = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", "venv")
    url = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(scripts / "pip", "wheel", "--quiet", "--no-deps", url)
        url = next(tmp_path.glob("*.whl")).as_uri()

    run(scripts / "pip", "install", "--quiet", url)
    assert "PASS" in run(scripts / "python", ROOT / "examples/amaranth/hasher.py")
    run(scripts / "cipherslice", "export", "kuznyechik-compact", "--bus", "apb", "-o", "ip", PATH="")
    assert (tmp_path / "ip/driver/device.c").exists()
    assert not (tmp_path / "cache/cipherslice/.tools").exists()

    assert "pass" in run(scripts / "cipherslice", "sim", "strumok-256-iterative")
    assert (tmp_path / "cache/cipherslice/.tools/bin/verilator").exists()
