import shutil
import subprocess
import sys

import pytest
from cipherslice.support import tools
from cipherslice.support.paths import ROOT


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        ("amaranth", [sys.executable, "hasher.py"]),
        ("verilog", ["make"]),
        ("fusesoc", ["make"]),
        ("litex", [sys.executable, "soc.py"]),
    ],
)
def test_an_example_passes(tmp_path, folder, command):
    work = shutil.copytree(
        ROOT / "examples" / folder, tmp_path / folder, ignore=shutil.ignore_patterns("build")
    )
    environment = tools.environment() | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    result = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "PASS" in result.stdout.splitlines()
