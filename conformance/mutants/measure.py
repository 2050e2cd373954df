"""Tests the judge: every wrong port must be caught, and no right port accused.

Also counts how many of the wrong ports ONNX's own node tests catch, and with `--only cells`, how many cells they touch.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx

OFFICIAL_TESTS = Path(onnx.__file__).parent / "backend" / "test" / "data"
OFFICIAL_WAIVERS = Path(__file__).resolve().parents[2] / "data" / "official-waivers.tsv"


@dataclass(frozen=True)
class Mutant:
    kind: str
    name: str
    op: str
    types: str
    opsets: str

    def selection(self) -> list[str]:
        chosen = {"--op": self.op, "--type": self.types, "--opset": self.opsets}
        return [word for option, value in chosen.items() if value for word in (option, value)]


def list_mutants(build: Path) -> list[Mutant]:
    listing = subprocess.run([build / "bin" / "opcert-mutants"], check=True, capture_output=True, text=True)
    return [Mutant(*line.split("\t")) for line in listing.stdout.splitlines()]


def judge(build: Path, mutant: Mutant, arguments: list[str]) -> dict[str, Any]:
    """Runs opcert on a mutant and returns the report."""
    port = ["--port", str(build / "lib" / "opcert" / "libopcert_mutants.so"), "--port-option", f"mutant={mutant.name}"]
    with tempfile.TemporaryDirectory() as out:
        command = [str(build / "bin" / "opcert"), *arguments, *port, "--strict", "--out", out]
        result = subprocess.run(command, check=False, capture_output=True, text=True)
        if result.returncode not in (0, 1):
            raise RuntimeError(f"{mutant.name}: {result.stderr}")
        report: dict[str, Any] = json.loads((Path(out) / "report.json").read_text())
        return report


def official_cases_by_operator() -> dict[str, list[str]]:
    # A mutant is the reference but for its bug, so it would be "caught" by the tests that the reference fails.
    left_out = {line.split("\t")[0] for line in OFFICIAL_WAIVERS.read_text().splitlines()}
    # The reference takes many seconds over its 68 million products.
    left_out.add("test_operator_conv")
    cases: dict[str, list[str]] = {}
    for path in sorted(OFFICIAL_TESTS.glob("*/*/model.onnx")):
        nodes = onnx.load(path).graph.node
        if len(nodes) == 1 and path.parent.name not in left_out:
            cases.setdefault(nodes[0].op_type, []).append(str(path.parent))
    return cases


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})" if total else "none to catch"


def certify(build: Path, mutant: Mutant, level: str, seed: str) -> dict[str, Any]:
    return judge(build, mutant, ["certify", "--level", level, "--no-shrink", "--seed", seed, *mutant.selection()])


def is_caught(report: dict[str, Any]) -> bool:
    # One that passes nothing is broken, and proves nothing about the generators.
    return bool(report["summary"]["failed"] > 0 and report["summary"]["valid_passed"] > 0)


def check_wrong(build: Path, mutants: list[Mutant], seed: str) -> bool:
    """The verdict of measure_wrong without its figures. Every case of level quick is one of standard too."""
    missed = [
        mutant
        for mutant in mutants
        if not any(is_caught(certify(build, mutant, level, seed)) for level in ("quick", "standard"))
    ]
    for mutant in missed:
        print(f"MISSED  {mutant.name}")
    print(f"All wrong ports: opcert catches {share(len(mutants) - len(missed), len(mutants))}")
    return not missed


def measure_wrong(build: Path, mutants: list[Mutant], seed: str) -> bool:
    official_cases = official_cases_by_operator()
    caught: set[Mutant] = set()
    caught_officially: set[Mutant] = set()
    for mutant in mutants:
        report = certify(build, mutant, "standard", seed)
        summary = report["summary"]
        if is_caught(report):
            caught.add(mutant)
        cases = official_cases.get(mutant.op)
        if cases and judge(build, mutant, ["run", *cases])["summary"]["failed"] > 0:
            caught_officially.add(mutant)
        officially = "caught" if mutant in caught_officially else "missed"
        print(
            f"{'caught' if mutant in caught else 'MISSED':8}{mutant.name:46}{summary['failed']:5} failed,"
            f" {len(report['findings'])} findings; official tests: {officially}",
            flush=True,
        )
    # ONNX has no tests of other domains, and its format cannot expect a refusal.
    comparable = {m for m in mutants if m.op in official_cases and not m.name.startswith("parser-")}
    for title, group in (("All wrong ports", set(mutants)), ("Wrong results of standard operators", comparable)):
        print(
            f"{title}: opcert catches {share(len(caught & group), len(group))},"
            f" the official tests {share(len(caught_officially & group), len(group))}"
        )
    return len(caught) == len(mutants)


def measure_right(build: Path, mutants: list[Mutant], seed: str) -> bool:
    accused = 0
    for mutant in mutants:
        report = certify(build, mutant, "thorough", seed)
        summary = report["summary"]
        cleared = report["result"] == "pass" and all(cell["status"] == "certified" for cell in report["cells"])
        accused += not cleared
        worst = summary.get("worst_error", {}).get("share_of_bound", 0)
        print(
            f"{'cleared' if cleared else 'ACCUSED':8}{mutant.name:46}{summary['passed']:6} passed,"
            f" {summary['skipped']} inconclusive; worst error {worst:.0%} of its bound",
            flush=True,
        )
        for finding in report["findings"]:
            print(f"        {finding['first_case']}: {finding['message']}")
    print(f"Right ports: opcert accuses {share(accused, len(mutants))}")
    return accused == 0


def measure_cells(build: Path) -> None:
    """A cell counts as touched if a single-node test has its operator, an opset of its version, and its type."""
    nothing = Mutant("probe", "supports-nothing", "", "", "")
    cells = {
        (cell["op"], cell["version"], cell["type"])
        for cell in judge(build, nothing, ["certify", "--level", "quick", "--no-chains"])["cells"]
        if cell["domain"] == "ai.onnx" and onnx.defs.has(cell["op"])
    }
    touched = set()
    for test in judge(build, nothing, ["run", str(OFFICIAL_TESTS)])["subjects"]:
        if onnx.defs.has(test["op"]):
            imports = onnx.load(Path(test["name"]) / "model.onnx").opset_import
            opset = next(entry.version for entry in imports if entry.domain in ("", "ai.onnx"))
            touched.add((test["op"], onnx.defs.get_schema(test["op"], opset).since_version, test.get("type")))
    print(f"Cells of the standard: the official tests touch {share(len(touched & cells), len(cells))}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--only", choices=["wrong", "right", "cells"])
    parser.add_argument("--name", default="", help="only the mutants whose name contains this")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--brief", action="store_true", help="only whether each wrong port is caught")
    options = parser.parse_args()
    if options.only == "cells":
        measure_cells(options.build)
        return 0
    mutants = [m for m in list_mutants(options.build) if options.name in m.name and options.only in (None, m.kind)]
    results = [
        measure(options.build, group, options.seed)
        for kind, measure in (("wrong", check_wrong if options.brief else measure_wrong), ("right", measure_right))
        if (group := [m for m in mutants if m.kind == kind])
    ]
    if not results:
        parser.error("no mutant has such a name")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
