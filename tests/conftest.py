"""What tests in several folders share."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from cipherslice.networks import store
from cipherslice.rtl import catalog
from cipherslice.synth.verilog import Design, convert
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


class Plant:
    """Ways to put a fault into a design."""

    def __init__(self, folder, monkeypatch):
        self._folder, self._monkeypatch = folder, monkeypatch

    def _design(self, name, text):
        file = self._folder / f"planted{len(list(self._folder.iterdir()))}.v"
        file.write_text(text)
        return Design(name, file=file)

    def edited(self, name, pattern, replacement, **options):
        text, count = re.subn(
            pattern, replacement, Design(name, **options).verilog.read_text(), count=1, flags=re.S
        )
        assert count, "the fault was not planted"
        return self._design(name, text)

    def rebuilt(self, name, core=None):
        """From the generators as they are now, patched or not."""
        return self._design(name, convert(core or catalog.build(name), Design(name).top, self._folder))

    def around(self, name, logic="", **expressions):
        """A wrapper with an expression for some ports; the core's own outputs are ``inner_<port>``."""
        design = Design(name)
        declarations, wires, connections = ["input clk"], [], [".clk(clk)"]
        for port, (enters, width) in design.ports.items():
            declarations.append(f"{'input' if enters else 'output'} [{width - 1}:0] {port}")
            source, sink = (port, f"inner_{port}") if enters else (f"inner_{port}", port)
            wires.append(
                f"wire [{width - 1}:0] inner_{port}; assign {sink} = {expressions.get(port, source)};"
            )
            connections.append(f".{port}(inner_{port})")
        original = re.sub(rf"\b{design.top}\b", "original", design.verilog.read_text())
        body = "\n".join([logic, *wires, f"original original({', '.join(connections)});"])
        return self._design(
            name, f"{original}module {design.top}({', '.join(declarations)});\n{body}\nendmodule\n"
        )

    def network(self, name, pick):
        """Change one gate of a stored network, for this process and those that it starts."""
        stored = store.path(name, "gates", pick)
        (self._folder / stored.name).write_text(stored.read_text().replace("= and ", "= or ", 1))
        self._monkeypatch.setenv(store.OVERRIDE_VARIABLE, str(self._folder))


@pytest.fixture
def plant(tmp_path_factory, monkeypatch):
    return Plant(tmp_path_factory.mktemp("planted"), monkeypatch)
