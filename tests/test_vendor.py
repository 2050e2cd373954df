"""A vendor's path: the archive, the example, the porting guide, and a board."""

import os
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
from conftest import BUILD, DEVICE_CLAIM, ONE_CELL, READELF, ROOT, write_division

CROSS_TOOLS = ["aarch64-linux-gnu-g++", "qemu-aarch64"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The archive, unpacked far from the checkout in a folder with a space in its name."""
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder], check=True, capture_output=True)
    (archive,) = folder.glob("*.tar.gz")
    with tarfile.open(archive) as contents:
        contents.extractall(folder / "my tools", filter="tar")
    (root,) = (folder / "my tools").iterdir()
    return root


def guide_commands(heading):
    section = (ROOT / "docs" / "porting.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))


def follow(heading, installed, folder):
    environment = {**os.environ, "OPCERT": str(installed)}
    return subprocess.run(
        ["bash", "-ec", guide_commands(heading)], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def example(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendor")
    result = follow("1. Start from the example", installed, folder)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "100% tests passed" in result.stdout
    return folder / "my-port"


def test_the_archive_needs_nothing_but_the_c_library(opcert, installed, tmp_path):
    for binary in [*(installed / "bin").iterdir(), *(installed / "lib" / "opcert").rglob("*.so*")]:
        listing = subprocess.run(["/usr/bin/ldd", binary], env={}, capture_output=True, text=True).stdout
        outside = [line for line in listing.splitlines() if "=>" in line and str(installed) not in line]
        assert all(re.match(r"\s*lib(c|m|dl|rt|pthread)\.so", line) for line in outside), f"{binary}: {outside}"
    program = installed / "bin" / "opcert"
    selection = ["--claim", DEVICE_CLAIM, "--level", "quick", "--type", "float"]
    assert opcert("certify", "--strict", *selection, program=program, env={}).status == 0
    case = write_division(tmp_path / "case")
    for port in (["reference"], ["onnxruntime"], ["python:opcert_backends.onnx_reference", "--python", sys.executable]):
        assert opcert("run", case, "--port", *port, program=program, env={}).status == 0


def test_a_bug_in_the_example_fails_ctest_and_is_named(installed, example, tmp_path):
    folder = shutil.copytree(example, tmp_path / "my-port", ignore=shutil.ignore_patterns("build"))
    subprocess.run(
        ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={installed}"], cwd=folder, check=True, capture_output=True
    )
    result = follow("2. See a bug being caught", installed, folder)
    assert result.returncode != 0
    assert re.search(r"certify\.example_port\.Div \.+\*+Failed", result.stdout)
    assert re.search(r"certify\.example_port\.Reshape \.+ +Passed", result.stdout)
    assert "Integer Div is exact and rounds toward zero" in result.stdout


def test_an_unsupported_operator_shows_as_skipped(installed, example, tmp_path):
    folder = shutil.copytree(example, tmp_path / "my-port", ignore=shutil.ignore_patterns("build"))
    lists = (folder / "CMakeLists.txt").read_text()
    (folder / "CMakeLists.txt").write_text(
        lists.replace("Reshape OPSETS 7-27 CLAIM claim.json", "Resize OPSETS 13 LEVEL quick")
    )
    # The build folder is a package too.
    commands = (
        f'cmake -B build "-DCMAKE_PREFIX_PATH={BUILD}" && cmake --build build && ctest --test-dir build -L opcert'
    )
    result = subprocess.run(commands, shell=True, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"Resize \.+\*+Skipped", result.stdout)
    assert re.search(r"Div \.+ +Passed", result.stdout)


def test_the_example_is_certified_on_aarch64_under_qemu(installed, example):
    if "CI" not in os.environ and not all(map(shutil.which, CROSS_TOOLS)):
        pytest.skip(f"needs {CROSS_TOOLS}")
    result = follow("5. Run on a board or a simulator", installed, example)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Cells: 22 certified\n" in result.stdout
    assert (
        "AArch64"
        in subprocess.run(
            [READELF, "-h", example / "build-worker" / "opcert-worker"], capture_output=True, text=True
        ).stdout
    )


def launcher(tmp_path, script):
    path = tmp_path / "link.sh"
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)
    return ["--launcher", "./link.sh", "-j", "1", "--level", "quick"]


def test_a_dropped_link_costs_the_case_in_flight(opcert, tmp_path):
    # The first link greets, and drops after 3000 bytes. The second attempt is refused, and the third holds.
    script = """echo 'Welcome to the board'
    if mkdir first 2>/dev/null; then exec "$@" < <(dd bs=1 count=3000 2>/dev/null); fi
    if mkdir second 2>/dev/null; then exit 255; fi
    exec "$@" """
    result = opcert("certify", *ONE_CELL, *launcher(tmp_path, script))
    verdicts = list(result.verdicts.values())
    assert verdicts.count("crash") == 1
    assert verdicts.count("pass") == len(verdicts) - 1
    assert "did not happen again" in result.stdout


def test_a_link_that_stays_down_ends_the_run_without_blaming_the_port(opcert, tmp_path):
    script = """mkdir first 2>/dev/null || { echo 'no route to board' >&2; exit 255; }
    exec "$@" < <(dd bs=1 count=3000 2>/dev/null)"""
    result = opcert("certify", *ONE_CELL, *launcher(tmp_path, script))
    result.assert_could_not_run("cannot go on", "no route to board")
    assert set(result.verdicts.values()) == {"pass"}
    assert not (result.out / "report.json").exists()
