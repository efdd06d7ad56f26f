"""The recorded rows are of today's cores, and the docs show them."""

import pytest
from cipherslice.bench import rows, targets
from cipherslice.bench.rows import Build
from cipherslice.export import pages
from cipherslice.rtl import catalog
from cipherslice.support.errors import DoesNotFit

BY_BUILD = {Build.of(row): row for row in rows.load()}
RECORDED = pytest.mark.parametrize("row", BY_BUILD.values(), ids=list(map(str, BY_BUILD)))


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_the_docs_show_the_recorded_rows(page):
    assert "<!-- table " in page.read_text()
    assert page.read_text() == pages.current(page)


def test_every_target_is_a_catalogue_core():
    assert {target.core for target in targets.TARGETS} <= set(catalog.NAMES)


@pytest.mark.parametrize("target", targets.TARGETS, ids=lambda target: f"{target.core}-{target.measure}")
def test_every_target_is_met(target):
    assert target.met_by(BY_BUILD[Build.choose(target.core, target.target, target.speed)][target.measure])


@pytest.mark.parametrize("name", catalog.NAMES)
def test_every_core_has_its_ecp5_and_asic_rows(name):
    assert Build.choose(name, "asic") in BY_BUILD
    for speed in targets.speeds(name):
        assert Build.choose(name, "ecp5", speed) in BY_BUILD


@pytest.mark.full
@pytest.mark.parametrize(
    "name", [name for name in catalog.NAMES if Build.choose(name, "ice40") not in BY_BUILD]
)
def test_a_core_with_no_ice40_row_does_not_fit(name):
    with pytest.raises(DoesNotFit):
        rows.measure(Build.choose(name, "ice40"))


def test_each_default_style_gives_the_most_for_its_area():
    others = [build for build in BY_BUILD if build != build.default]
    assert {build.target for build in others} == set(rows.TARGETS)
    for build in others:
        assert BY_BUILD[build]["mbps_per_kcell"] < BY_BUILD[build.default]["mbps_per_kcell"], build


@RECORDED
def test_a_row_follows_the_method(row):
    core = catalog.build(row["core"])
    if "+" not in row["core"]:
        assert row["cycles_per_block"] == pytest.approx(core.timing.block, rel=0.02)
    assert row["mbps"] == pytest.approx(core.block_bits * row["fmax_mhz"] / row["cycles_per_block"], abs=0.1)
    if row["target"] == "ecp5":
        assert row["cells"] == max(row["luts"], row["ffs"]) + 400 * row["brams"]
    if row["target"] == "ice40" and "compact" in row["core"]:
        assert row["brams"] <= 12
    if row["target"] != "asic":
        assert row["seeds"] == [1, 2, 3][: 1 if row["luts"] > 10_000 else targets.seeds(row["core"])]


@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("kalyna-128-128-looped-enc+gcm", 0.90),
        ("kalyna-128-128-looped-enc+xts", 0.95),
        ("kuznyechik-looped-enc+ctr-acpkm", 0.75),
        ("kuznyechik-looped-enc+mgm", 0.45),
    ],
)
def test_a_recorded_mode_keeps_its_cores_pace(name, share):
    recorded = {row["core"]: row for row in rows.load() if row["speed"] == 6}
    wrapped, bare = recorded[name], recorded[name.partition("+")[0]]
    assert bare["cycles_per_block"] / wrapped["cycles_per_block"] >= share
    assert wrapped["fmax_mhz"] / bare["fmax_mhz"] >= 0.85


@pytest.mark.full
@RECORDED
def test_a_row_is_of_todays_verilog(row):
    assert rows.verilog_hash(rows.Build.of(row).design) == row["verilog_sha256"]
