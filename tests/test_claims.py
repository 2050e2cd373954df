"""--claim and --write-claim."""

import json

import pytest
from conftest import mutant

DIV = {"op": "Div", "opsets": 14, "types": ["float"]}


@pytest.fixture
def certify(opcert, tmp_path):
    def run(claims, *arguments):
        (tmp_path / "claim.json").write_text(json.dumps({"claims": claims}))
        return opcert("certify", "--claim", "claim.json", *arguments)

    return run


def test_declining_a_hard_case_breaks_the_claim_unless_the_claim_says_so(opcert, certify):
    port = mutant("declines-empty-tensors")
    assert opcert("certify", "--op", "Div", "--opset", "14", "--type", "float", *port).status == 0
    broken = certify([DIV], *port)
    assert broken.status == 1
    assert "Claimed but partial: Div version 14, float" in broken.stdout
    assert [finding["severity"] for finding in broken.report["findings"]] == ["declined"]
    honest = certify([{**DIV, "empty_tensors": False}], *port)
    assert honest.status == 0
    assert '"empty_tensors":false' in honest.stdout
    assert honest.report["claims"][0]["empty_tensors"] is False


def test_a_claimed_cell_that_the_port_lacks_is_not_certified(certify):
    result = certify([DIV, {"op": "Bernoulli", "opsets": "22", "types": "float"}])
    assert result.status == 1
    assert "Claimed but unsupported: Bernoulli" in result.stdout


def test_a_narrow_claim_is_tested_deeply_and_only_within_its_restrictions(opcert, certify):
    resize = {"op": "Resize", "opsets": "13", "types": "float"}
    narrow = {**resize, "attributes": {"nearest_mode": "floor"}, "input_ranks": {"X": 4}, "absent_inputs": ["sizes"]}
    port = mutant("resize-rounds-half-to-even")
    whole, restricted = certify([resize], *port), certify([narrow], *port)
    assert (whole.status, restricted.status) == (1, 0)
    assert len(restricted.cases) > 0.7 * len(whole.cases)
    # The bug that lies within the claim is still found, and its reproducer stays there.
    (finding,) = certify([narrow], *mutant("resize-wraps-below-zero")).report["findings"]
    assert finding["shared_attributes"]["nearest_mode"] == '"floor"'
    assert finding["reproducers"][0]["text"].split("input X = float[")[1].split("]")[0].count(",") == 3


def test_a_first_claim_holds_what_was_certified_and_nothing_else(opcert, tmp_path):
    arguments = ["certify", "--op", "Div", "--level", "quick", *mutant("div-floors")]
    assert opcert(*arguments, "--write-claim", "claim.json").status == 1
    claims = {entry["opsets"]: entry["types"] for entry in json.loads((tmp_path / "claim.json").read_text())["claims"]}
    assert claims == {
        "7-27": ["double", "float", "float16", "uint32", "uint64"],
        "13-27": ["bfloat16"],
        "14-27": ["uint16", "uint8"],
    }
    assert opcert(*arguments, "--claim", "claim.json").status == 0
    opcert(*arguments, "--write-claim", "claim.json").assert_could_not_run("never overwritten")


def test_a_first_claim_names_sequences_and_optionals(opcert, tmp_path):
    arguments = ["certify", "--op", "Identity", "--opset", "16", "--level", "quick", "--port", "reference"]
    first = opcert(*arguments, "--write-claim", "claim.json")
    assert "optional_seq_float" in json.loads((tmp_path / "claim.json").read_text())["claims"][0]["types"]
    assert opcert(*arguments, "--claim", "claim.json").verdicts == first.verdicts


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ([], "nothing is claimed"),
        ([{"op": "Dvi"}], "claims[0].op: there is no operator 'Dvi'"),
        ([{"op": "Div", "type": "float"}], "did you mean 'types'"),
        ([{"op": "Div", "opsets": "7-13", "types": ["float", "int8"]}], "does not take int8"),
        ([{"op": "RoiAlign", "opsets": "7-9"}], "no such opset"),
        ([{"op": "Resize", "attributes": {"nearest": "floor"}}], "claims[0].attributes: unknown key 'nearest'"),
        ([{"op": "Resize", "attributes": {"antialias": "0"}}], "expected a whole number"),
        ([{"op": "Resize", "constant_inputs": ["scale"]}], "did you mean 'scales'"),
    ],
)
def test_a_mistake_in_a_claim_is_named(certify, claims, cause):
    certify(claims).assert_could_not_run("claim.json", cause)
