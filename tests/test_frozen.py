"""What was built or stored with an earlier release still works. See frozen/README.md."""

import json
import os
import subprocess

import jsonschema
import pytest
from conftest import ROOT

RELEASES = sorted(path for path in (ROOT / "tests" / "frozen").iterdir() if path.is_dir())
WRONG_SLOPE = ["--port-option", "slope=wrong"]


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def port(release, tmp_path_factory):
    library = tmp_path_factory.mktemp("frozen") / "libfrozen.so"
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, "-std=c99", "-shared", "-fPIC", release / "port" / "port.c", "-o", library], check=True)
    return ["--port", library]


def is_part_of(old, new):
    """A later release may add keys, and nothing else."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and is_part_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(old) == len(new) and all(map(is_part_of, old, new))
    return old == new


def test_a_port_built_against_the_old_header_is_certified(opcert, port):
    result = opcert("certify", *port, "--op", "Identity", "--level", "quick", "--no-chains")
    assert result.status == 0, result.stdout
    assert {cell["status"] for cell in result.report["cells"]} == {"certified"}
    assert {"string", "int4", "seq_float", "optional_seq_float"} <= {cell["type"] for cell in result.report["cells"]}
    assert result.report["profile_source"] == "the port"
    assert opcert("certify", *port, "--op", "LeakyRelu", "--type", "float", "--strict").status == 0
    assert "a copy and a slope" in opcert("replay", *port, "LeakyRelu-16-float-basic-0-s1-g1").stdout


def test_the_claim_profile_and_waivers_mean_what_they_meant(opcert, release, port):
    files = [word for kind in ("claim", "profile", "waivers") for word in (f"--{kind}", release / f"{kind}.json")]
    result = opcert("certify", *port, *WRONG_SLOPE, *files, "--level", "quick")
    old = json.loads((release / "report.json").read_text())
    for key in ("claims", "profile"):
        assert is_part_of(old[key], result.report[key])
    assert [waiver["status"] for waiver in result.report["waivers"]] == [waiver["status"] for waiver in old["waivers"]]
    assert [cell["status"] for cell in result.report["cells"]] == [cell["status"] for cell in old["cells"]]


def test_the_shards_merge_into_the_report_that_they_did(opcert, release):
    result = opcert("merge", release / "shard1", release / "shard2", "--out", "merged")
    assert result.status == 1, result.stderr
    old = json.loads((release / "report.json").read_text())
    jsonschema.validate(old, json.loads((ROOT / "docs" / "report.schema.json").read_text()))
    # A sentence for people may be reworded.
    del old["verdict"]
    assert is_part_of(old, result.report)
    assert "0 regressions, 0 other changes" in opcert("diff", release / "report.json", result.out).stdout


def test_the_reproducers_still_tell_the_wrong_port_from_the_right_one(opcert, release, port):
    folders = sorted(release.glob("shard*/failures"))
    assert set(opcert("run", *folders, *port, *WRONG_SLOPE).verdicts.values()) == {"fail"}
    assert set(opcert("run", *folders, *port).verdicts.values()) == {"pass"}


def test_an_id_names_the_same_case_or_none(opcert, release, port):
    (finding, *_) = json.loads((release / "report.json").read_text())["findings"]
    result = opcert("replay", *port, *WRONG_SLOPE, "--profile", release / "profile.json", finding["first_case"])
    assert finding["message"] in result.stdout or "another version of the generator" in result.stderr


def test_the_timings_are_compared(opcert, release, tmp_path):
    timings = json.loads((release / "bench.json").read_text())
    for key in ("median_ms", "lower_quartile_ms", "upper_quartile_ms"):
        timings["workloads"][0]["results"][0][key] *= 10
    (tmp_path / "bench.json").write_text(json.dumps(timings))
    assert opcert("diff", release / "bench.json", release / "bench.json").status == 0
    assert opcert("diff", release / "bench.json", tmp_path / "bench.json").status == 1
