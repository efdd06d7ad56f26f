"""Sweeps resume, and outlive a failed job, on any executor."""

import json
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor

import distributed
import pytest
from cipherslice.bench import rows, sweep
from cipherslice.bench.rows import Build
from cipherslice.cli import sweep as command_line
from cipherslice.support.errors import DoesNotFit

SMALL, LARGE, BROKEN = (
    Build.choose(f"{name}-compact", "ice40") for name in ("strumok-256", "streebog", "kuznyechik")
)


@pytest.fixture
def routed(monkeypatch):
    """Stands in for the routing, and lists what it was asked for."""
    asked = []

    def measure(build, seeds):
        asked.append(build)
        if build != SMALL:
            raise DoesNotFit("7 too many") if build == LARGE else MemoryError()
        known = {"verilog_sha256": "", "sources_sha256": build.design.fingerprint, "packet_cycles": {}}
        return vars(build) | known | {"device": "chip", "seeds": list(range(seeds or 1))}

    monkeypatch.setattr(rows, "measure", measure)
    return asked


def verdicts(path, executor, **options):
    return {
        outcome.build: outcome.verdict
        for outcome in sweep.run([BROKEN, SMALL, LARGE], executor, path, **options)
    }


def test_a_sweep_goes_on_after_a_failure_and_resumes(routed, tmp_path):
    path = tmp_path / "rows.json"
    with ThreadPoolExecutor(1) as executor:
        assert verdicts(path, executor) == {BROKEN: "failed", SMALL: "measured", LARGE: "does not fit"}
        assert verdicts(path, executor)[SMALL] == "kept"
        assert verdicts(path, executor, seeds=2)[SMALL] == "measured"
        path.write_text(json.dumps([row | {"sources_sha256": "older"} for row in rows.load(path)]))
        assert verdicts(path, executor)[SMALL] == "measured"
    assert routed.count(SMALL) == 3
    assert list(map(Build.of, rows.load(path))) == [SMALL]


def test_a_row_for_another_cell_library_is_not_taken_for_the_sweeps(routed, tmp_path):
    path, build = tmp_path / "rows.json", Build.choose("strumok-256-compact", "asic")
    recorded = sweep.resumable(rows.RECORDED)[build] | {"sources_sha256": build.design.fingerprint}
    with ThreadPoolExecutor(1) as executor:
        for device, kept in (("own", False), (recorded["device"], True)):
            rows.save(recorded | {"device": device}, path)
            (outcome,) = sweep.run([build], executor, path)
            assert (outcome.verdict == "kept") == kept
    assert routed == [build]


def builds(*words):
    parser = ArgumentParser()
    command_line.add_arguments(parser, "sweep")
    return set(command_line._builds(parser.parse_args(words)))


def test_recording_the_catalogue_renews_every_recorded_row():
    recorded = set(map(Build.of, rows.load()))
    assert recorded <= builds("--record")
    assert not recorded <= builds()
    assert {build.target for build in builds("--record", "--target", "asic")} == {"asic"}
    assert {build.core for build in builds("--record", "magma-iterative")} == {"magma-iterative"}


def test_an_interrupted_write_leaves_the_old_rows(routed, tmp_path):
    path = tmp_path / "rows.json"
    rows.save(rows.measure(SMALL, 1), path)
    before = path.read_bytes()
    with pytest.raises(TypeError):
        rows.save(rows.measure(SMALL, 1) | {"core": "other", "unwritable": object()}, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_on_loopback(routed, tmp_path):
    options = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster,
        command_line._executor(cluster.scheduler_address) as executor,
    ):
        assert cluster.scheduler_address.startswith("tcp://127.0.0.1")
        assert verdicts(tmp_path / "rows.json", executor) == {
            BROKEN: "failed",
            SMALL: "measured",
            LARGE: "does not fit",
        }


@pytest.mark.full
def test_the_command(command):
    words = "sweep", "magma-iterative", "--target", "ice40", "--target", "asic"
    assert b"failed" not in command.output(*words)
    assert b"2 kept" in command.output(*words)
