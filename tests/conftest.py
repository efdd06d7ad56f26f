"""What tests in several folders share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, and no deadline: the first call builds the C.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


class Command:
    """The installed command, run as a user would in an empty folder."""

    path = Path(sys.executable).with_name("cipherslice")

    def __init__(self, folder):
        self.folder = folder

    def run(self, *words, stdin=b"", **environment):
        command, environment = [self.path, *map(str, words)], os.environ | environment
        return subprocess.run(
            command, input=stdin, capture_output=True, cwd=self.folder, env=environment, timeout=900
        )

    def output(self, *words, **options):
        result = self.run(*words, **options)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout

    def refusal(self, *words, **options):
        """The one line of a failure that printed nothing else and left no file."""
        before = sorted(self.folder.iterdir())
        result = self.run(*words, **options)
        assert result.returncode != 0
        assert result.stdout == b""
        assert sorted(self.folder.iterdir()) == before
        (line,) = result.stderr.decode().splitlines()
        return line


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)
