"""An interrupted pool stops, with the tools that its jobs started."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from cipherslice.support.parallel import in_parallel

# Each job's tool says its process number, and then never ends.
PROGRAM = """
import signal, subprocess, sys
from cipherslice.support.parallel import in_parallel
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
list(in_parallel(subprocess.run, [["sh", "-c", "echo $$; exec sleep 9999"]] * 99, "job"))
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_stops_every_job(send, number):
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, process_group=0
    ) as program:
        try:
            for _ in range(min(os.cpu_count(), 99)):
                assert psutil.pid_exists(int(program.stdout.readline()))
            send(program.pid, number)
            # The pipe ends only when the last process that holds it has.
            program.communicate(timeout=60)
            assert program.returncode
        finally:
            subprocess.run(["sh", "-c", f"kill -9 -{program.pid} 2>/dev/null"])


def test_a_jobs_error_reaches_the_caller():
    results = in_parallel(int, ["1", "two", "3"], "job")
    assert next(results) == 1
    with pytest.raises(ValueError, match="two"):
        next(results)
