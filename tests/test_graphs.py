"""Chains of nodes, and the nodes of a real model."""

import json
import re
import shlex
import subprocess

import numpy as np
import onnx
import pytest
from conftest import OFFICIAL_TESTS, mutant


@pytest.mark.parametrize(
    ("name", "ops"),
    [("fusion-skips-the-first-reshape", "Reshape"), ("fusion-forgets-epsilon", "Conv,BatchNormalization")],
)
def test_a_wrong_fusion_is_caught_by_chains_and_missed_by_single_nodes(opcert, name, ops):
    arguments = ["certify", "--strict", "--op", ops, "--type", "float", *mutant(name)]
    assert opcert(*arguments, "--no-chains").status == 0
    result = opcert(*arguments)
    assert result.status == 1
    assert {cell["status"] for cell in result.report["cells"]} == {"certified"}
    finding = result.report["findings"][0]
    assert finding["reproducers"][0]["text"].count("at opset") == 2
    for case in (finding["first_case"], result.out / finding["reproducers"][0]["folder"]):
        assert opcert("replay", case, *mutant(name)).status == 1
        assert opcert("replay", case, "--port", "reference").status == 0


def test_shrinking_drops_the_nodes_that_a_bug_does_not_need(opcert):
    result = opcert(
        "certify", "--op", "Conv+BatchNormalization+Add+Relu", "--type", "float", *mutant("spoils-every-add")
    )
    (finding,) = result.report["findings"]
    assert re.findall(r"= (\w+)\(.*at opset", finding["reproducers"][0]["text"]) == ["Add"]


def test_a_chain_runs_only_where_each_of_its_nodes_is_claimed(opcert, tmp_path):
    claims = [{"op": "Transpose", "types": "float"}, {"op": "MatMul", "opsets": "13-20", "max_rank": 2}]
    (tmp_path / "claim.json").write_text(json.dumps({"claims": claims}))
    result = opcert("certify", "--claim", "claim.json", "--level", "quick", "--type", "float,double")
    assert {subject["name"] for subject in result.report["subjects"]} == {
        "Transpose+MatMul, float",
        "Transpose+Transpose, float",
    }
    products = [case for case in result.cases if case["op"] == "Transpose+MatMul"]
    assert {case["opset"] for case in products} == {13, 15, 17, 20}
    for case in products:
        assert re.search(r"input x0 = float\[\d+, ?\d+\] ", opcert("replay", case["id"]).stdout)


MODEL = """<ir_version: 10, opset_import: ["": 18, "local": 1, "vendor": 1]>
net (int64[batch,length] ids, float[batch,?] extra) => (float[batch,length,2,3] y) <float[batch,length,6] odd> {
  ["/embed/Gather"] tokens = Gather(table, ids)
  ["/first/Div"] a = Div(tokens, scale)
  ["/second/Div"] b = Div(a, scale)
  ["-shape"] leading = Shape<end = 2>(b)
  tail = Constant<value_ints = [2, 3]>()
  [join] shape = Concat<axis = 0>(leading, tail)
  [twice] c = local.Twice(b)
  ["../split heads"] y = Reshape(c, shape)
  [flag] big = Less(scale, scale)
  [choose] z = If<then_branch = t () => (float[?,?] p) { p = Neg(extra) },
                  else_branch = e () => (float[?,?] q) { q = Abs(extra) }>(big)
  %s
}
<domain: "local", opset_import: ["": 18]> Twice (x) => (y) { y = Add(x, x) }"""
DIMS = ["--dim", "batch=2", "--dim", "length=5", "--dim", "extra[1]=4"]


def write_model(folder, more=""):
    model = onnx.parser.parse_model(MODEL % more)
    for name, values in (("table", np.arange(60).reshape(10, 6)), ("scale", np.array(3))):
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype(np.float32), name))
    onnx.save(model, folder / "model.onnx")
    return ["certify", "--model", "model.onnx"]


def test_each_distinct_node_of_a_model_is_judged_under_its_name(opcert, tmp_path):
    result = opcert(*write_model(tmp_path), *DIMS)
    names = ["/embed/Gather", "/first/Div", "-shape", "tail", "join", "twice", "../split heads", "flag", "choose"]
    assert (result.status, result.verdicts) == (0, dict.fromkeys(names, "pass"))
    assert result.cases[1]["same_nodes"] == ["/second/Div"]
    assert "Nodes: 10 certified" in result.stdout
    replayed = opcert("replay", "--model", "model.onnx", *DIMS, "../split heads").stdout
    assert "input shape = int64[4] {2, 5, 2, 3}" in replayed


def test_a_wrong_node_is_named_shrunk_and_replayed(opcert, tmp_path):
    result = opcert(*write_model(tmp_path), *DIMS, *mutant("is-a-little-off"))
    assert (result.status, [name for name, verdict in result.verdicts.items() if verdict != "pass"]) == (
        1,
        ["/first/Div"],
    )
    (finding,) = result.report["findings"]
    assert finding["reproducers"][0]["folder"] == "failures/1-_first_Div"
    for command in (finding["replay"], re.search(r"replay   (.*)", result.stdout)[1]):
        assert (
            "Verdict: fail" in subprocess.run(shlex.split(command), cwd=tmp_path, capture_output=True, text=True).stdout
        )


def test_a_node_that_is_declined_or_cannot_be_judged_keeps_the_model_from_passing(opcert, tmp_path):
    more = """[noise] n = RandomNormalLike(b) [own] odd = vendor.Odd(b) [after] r = Relu(odd)
              [lost] l = vendor.Odd(r) [last] s = Relu(l)"""
    result = opcert(*write_model(tmp_path, more), *DIMS)
    verdicts = {name: result.verdicts.get(name) for name in ("noise", "own", "after", "last")}
    assert verdicts == {"noise": "unsupported", "own": "inconclusive", "after": "pass", "last": "inconclusive"}
    assert result.status == 1
    assert "the type or shape of its input 'l' is not known" in result.stdout


def test_open_dimensions_have_to_be_given(opcert, tmp_path):
    certify = write_model(tmp_path)
    opcert(*certify, "--dim", "batch=2").assert_could_not_run("model.onnx", "--dim extra[1]=N --dim length=N")
    opcert(*certify, *DIMS, "--dim", "lenght=2").assert_could_not_run("did you mean 'length'?")
    opcert(*certify, "--dim", "batch=two").assert_could_not_run("NAME=LENGTH")
    (tmp_path / "model.onnx").write_text("no model")
    opcert(*certify).assert_could_not_run("model.onnx")


def test_the_uniform_weights_of_a_light_model_do_not_hide_a_bug(opcert):
    arguments = [
        "certify",
        "--model",
        OFFICIAL_TESTS / "light" / "light_resnet50.onnx",
        "--op",
        "Conv",
        "--shard",
        "3/23",
    ]
    assert opcert(*arguments).status == 0
    assert opcert(*arguments, *mutant("flips-conv-weights"), "--no-shrink").status == 1
