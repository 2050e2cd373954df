"""ONNX and the vision domain both have an Add. Whatever names or counts operators keeps the two apart."""

import json
from xml.etree import ElementTree

import numpy as np
from conftest import mutant, write_case

BYTES = ["--type", "uint8", "--opset", "1,14", "--level", "quick", "--no-chains"]
BOTH = ["--op", "Add,vision.Add", *BYTES]
WRONG_IN_VISION = mutant("vision-add-saturates-as-int8")


def names(ids):
    return {case_id.split("-")[0] for case_id in ids}


def statuses(result):
    return {(cell["domain"], cell["op"]): cell["status"] for cell in result.report["cells"]}


def test_a_bare_name_is_onnxs_if_onnx_has_it(opcert):
    def listed(ops):
        return names(opcert("list", "--cases", "--level", "quick", "--op", ops).stdout.split())

    assert listed("Add") == listed("ai.onnx.Add") == {"Add"}
    assert listed("vision.Add") == {"vision.Add"}
    assert listed("Divide") == {"vision.Divide"}
    assert listed("NPURoiAlign") == {"NPURoiAlign", "npu.NPURoiAlign"}
    assert listed("MatMul,Add,Relu") - listed("MatMul,vision.Add,Relu") >= {"MatMul+Add+Relu"}
    opcert("list", "--op", "vision.Ad").assert_could_not_run("did you mean 'vision.Add'?")
    opcert("list", "--op", "vision.MRGBA").assert_could_not_run("there is no operator")


def test_every_report_blames_the_one_that_is_wrong(opcert, tmp_path):
    result = opcert("certify", *BOTH, *WRONG_IN_VISION, "--write-claim", "claim.json")
    assert statuses(result) == {("ai.onnx", "Add"): "certified", ("vision", "Add"): "failed"}
    rows = {line.split()[0]: line.split()[1:4] for line in result.stdout.splitlines() if " of 1 " in line}
    assert (rows["Add"], rows["vision.Add"]) == (["1", "of", "1"], ["0", "of", "1"])
    suites = ElementTree.parse(result.out / "junit.xml").iter("testsuite")
    failures = {suite.get("name"): suite.get("failures") for suite in suites}
    assert (failures["Add"], failures["vision.Add"]) == ("0", "1")
    assert "| failure | ` vision.Add ` |" in (result.out / "summary.md").read_text()
    assert [claim["op"] for claim in json.loads((tmp_path / "claim.json").read_text())["claims"]] == ["Add"]

    (finding,) = result.report["findings"]
    shrunk = result.out / finding["reproducers"][0]["folder"]
    assert opcert("replay", shrunk, *WRONG_IN_VISION).status == 1
    assert opcert("replay", shrunk).status == 0

    changes = opcert("diff", opcert("certify", *BOTH, "--port", "reference").out, result.out)
    assert changes.status == 1
    assert changes.stdout.count("Add version") == changes.stdout.count("vision.Add version 1, uint8") == 1


def test_claims_and_waivers_name_one_of_them(opcert, tmp_path):
    def certify(option, content, *arguments):
        (tmp_path / "file.json").write_text(json.dumps(content))
        return opcert("certify", option, "file.json", *arguments, *WRONG_IN_VISION)

    assert statuses(certify("--claim", {"claims": [{"op": "Add"}]}, *BYTES)) == {("ai.onnx", "Add"): "certified"}
    assert statuses(certify("--claim", {"claims": [{"op": "vision.Add"}]}, *BYTES)) == {("vision", "Add"): "failed"}

    def waive(pattern):
        return certify("--waivers", {"waivers": [{"cases": pattern, "reason": "known"}]}, *BOTH)

    assert (waive("Add-*").status, waive("vision.Add-*").status) == (1, 0)
    waive("Divide-*").assert_could_not_run("did you mean 'vision.Divide'?")


def test_run_selects_stored_cases_by_domain(opcert, tmp_path):
    operands = {"a": np.array([1], np.uint8), "b": np.array([2], np.uint8)}
    write_case(tmp_path / "cases" / "standard", "Add", operands, np.array([3], np.uint8))
    write_case(tmp_path / "cases" / "vision", "Add", operands, np.array([3], np.uint8), 1, "vision")
    assert opcert("run", "cases", "--op", "Add").verdicts == {"cases/standard": "pass"}
    assert opcert("run", "cases", "--op", "vision.Add").verdicts == {"cases/vision": "pass"}
