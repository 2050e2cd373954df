"""The files of --out that people and CI systems read. The page is drawn by a real browser."""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import jsonschema
import pytest
from conftest import BUILD, ONE_CELL, ROOT, mutant, write_division

SCHEMA = json.loads((ROOT / "docs" / "report.schema.json").read_text())
FAILING = ["--op", "Div,Reshape", "--opset", "13-14", "--type", "int32,float", *mutant("div-floors")]


class Page(HTMLParser):
    """What the browser made of report.html, after running `script` in it."""

    def __init__(self, out, view="", script=""):
        super().__init__()
        if "CI" not in os.environ and not shutil.which("chromium"):
            pytest.skip("needs chromium")
        copy = out.parent / "page.html"
        copy.write_text((out / "report.html").read_text().replace("</body>", f"<script>{script}</script></body>"))
        options = ["--headless", "--no-sandbox", "--disable-background-networking", "--enable-logging=stderr"]
        command = ["chromium", *options, f"--user-data-dir={out.parent / 'browser'}", "--dump-dom"]
        done = subprocess.run([*command, f"{copy.as_uri()}#{view}"], capture_output=True, text=True, timeout=120)
        assert "CONSOLE" not in done.stderr, done.stderr
        self.tags, self.rows, self.text, self.is_hidden = [], [], "", False
        self.feed(done.stdout)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)
        self.is_hidden |= tag in ("script", "style", "noscript")
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        self.is_hidden &= tag not in ("script", "style", "noscript")
        if tag == "table":
            self.rows.append([])

    def handle_data(self, data):
        if not self.is_hidden:
            self.text += data + " "
            if self.rows:
                self.rows[-1].append(data)

    def row(self, *start):
        return next((row for row in self.rows if tuple(row[: len(start)]) == start), None)


def closed(schema):
    """The published schema lets later releases add keys. This one's own reports must have none beyond it."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return {**inner, "additionalProperties": False} if "required" in schema and "type" in schema else inner


def test_every_kind_of_report_fits_the_published_schema(opcert, tmp_path):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    (tmp_path / "waivers.json").write_text(
        '{"waivers": [{"cases": "Div-13-*", "reason": "old", "cause": "wrong output"}]}'
    )
    (tmp_path / "claim.json").write_text('{"claims": [{"op": ["Div", "Reshape"]}]}')
    case = write_division(tmp_path / "case", expected=(3, 5))
    runs = [
        ["certify", *FAILING, "--waivers", "waivers.json", "--claim", "claim.json"],
        ["certify", *ONE_CELL, *mutant("crashes"), "--shard", "1/1", "--launcher", "env"],
        ["certify", "--model", case / "model.onnx"],
        ["run", case],
        ["fuzz", *ONE_CELL, "--time", "0.05"],
    ]
    for arguments in runs:
        jsonschema.validate(opcert(*arguments).report, closed(SCHEMA))


def test_the_page_says_what_was_judged_and_what_was_not(opcert):
    result = opcert("certify", "--op", "Div,Bernoulli", "--opset", "21-22", "--type", "float", "--seed", "7")
    page = Page(result.out)
    library = hashlib.sha256((BUILD / "lib" / "opcert" / "libopcert_device.so").read_bytes()).hexdigest()
    for fact in (
        "1 of 3 selected cells are certified",
        library,
        "grade precise",
        "seed 7",
        "ONNX 1.22",
        os.uname().release,
    ):
        assert fact in page.text
    assert re.search(
        r"Not tested.* Conv, .*Div \(26\).*2 cells that the port declined.*Opsets other than 21-22", page.text
    )
    assert page.row("Div")[1:4] == ["✓", "✓", "1 of 1"]
    assert page.row("Bernoulli")[1:4] == ["–", "–", "0 of 2"]  # noqa: RUF001
    assert not re.search(r"(src|href)=|url\(|@import", (result.out / "report.html").read_text())


def test_a_finding_has_its_rule_minimal_case_picture_and_a_replay_command_that_works(opcert):
    result = opcert("certify", *FAILING)
    page = Page(result.out)
    (finding,) = result.report["findings"]
    small = finding["reproducers"][0]
    minimal = f"{result.report['replay_command']} REPORT/{small['folder']}"
    assert page.row("Div")[1:4] == ["✗", "✗", "2 of 4"]
    for part in ("Failed: ", "rounds toward zero", small["text"], minimal, finding["replay"]):
        assert part in page.text
    assert page.tags.count("rect") == sum(len("".join(of["error_map"]["rows"])) for of in (finding, small))
    for command in (finding["replay"], minimal.replace("REPORT", str(result.out))):
        replayed = subprocess.run(shlex.split(command), capture_output=True, text=True)
        assert "Verdict: fail" in replayed.stdout


def test_the_matrix_opens_into_types_and_follows_search_and_filter(opcert):
    out = opcert("certify", *FAILING).out
    assert Page(out).row("int32") is None
    clicked = Page(out, script="document.querySelector('.matrix button').click()")
    assert clicked.row("int32", "14")[3] == "✗ failed"
    assert clicked.row("float", "14")[3] == "✓ certified"
    typed = Page(out, script="const box = document.querySelector('input'); box.value = 'resh'; box.oninput()")
    assert (typed.row("Div"), typed.row("Reshape")[3]) == (None, "4 of 4")
    linked = Page(out, view="status=failed&open=Div")
    assert (linked.row("Reshape"), linked.row("float"), linked.row("int32", "13")[3]) == (None, None, "✗ failed")
    printed = Page(out, view="search=resh", script="dispatchEvent(new Event('beforeprint'))")
    assert "Minimal case" in printed.text


def test_the_matrix_keeps_namesakes_of_two_domains_apart(opcert):
    both = ["--op", "Add,vision.Add", "--opset", "1,14", "--type", "uint8", "--level", "quick", "--no-shrink"]
    page = Page(opcert("certify", *both, *mutant("vision-add-saturates-as-int8")).out)
    assert "1 of 1" in page.row("Add")
    assert "0 of 1" in page.row("vision.Add")


def test_junit_and_markdown_agree_with_the_verdict(opcert):
    result = opcert("certify", *FAILING, "--op", "Bernoulli", "--no-chains")
    suites = ElementTree.parse(result.out / "junit.xml").getroot()
    failed = {case.get("name"): case[0].text for case in suites.iter("testcase") if case.find("failure") is not None}
    assert set(failed) == {"Div version 13, int32", "Div version 14, int32", "verdict"}
    assert "replay" in failed["Div version 14, int32"]
    assert failed["verdict"] == result.report["verdict"]
    assert (suites.get("tests"), suites.get("failures")) == ("9", "3")
    assert set(suites.attrib) == {"name", "tests", "failures", "errors", "time"}
    assert [int(suite.attrib["skipped"]) for suite in suites] == [len(suite.findall("*/skipped")) for suite in suites]
    summary = (result.out / "summary.md").read_text()
    assert f"**{result.report['verdict']}**" in summary
    assert "| failure | ` Div ` | ` wrong output ` |" in summary

    declined = opcert("certify", "--op", "Bernoulli", "--opset", "22", "--type", "float")
    cases = ElementTree.parse(declined.out / "junit.xml").iter("testcase")
    assert {case.get("name"): case[0].tag for case in cases} == {
        "Bernoulli version 22, float": "skipped",
        "verdict": "failure",
    }


UNRULY_PORT = r"""
#include <opcert/port.h>
#include <stdio.h>
#define TEXT "</script><img src=x onerror=alert(1)><!--]]> \"'&amp; `|` {x} \x1b[31m\x01\xff\xef\xbf\xbf"
static opcert_status prepare(opcert_port* port, const opcert_model* model, opcert_program** made, opcert_error* error) {
  puts("printed " TEXT);
  fflush(stdout);
  snprintf(error->message, sizeof error->message, "%s", "error " TEXT);
  return OPCERT_ERROR;
}
static opcert_status bind(opcert_program* program, const opcert_value* in, size_t n, opcert_error* error) { return 0; }
static opcert_status run(opcert_program* program, opcert_outputs* outputs, opcert_error* error) { return 0; }
static void release(opcert_program* program) {}
static const opcert_port_api api = {sizeof api, OPCERT_ABI_VERSION, "name " TEXT, "1\n2", .prepare = prepare,
                                    .bind = bind, .run = run, .release = release};
const opcert_port_api* opcert_get_port_api(void) { return &api; }
"""


def test_a_port_with_markup_and_broken_text_in_its_name_and_errors_stays_text(opcert, tmp_path):
    (tmp_path / "port.c").write_text(UNRULY_PORT)
    compile_it = [os.environ["CC"], "-shared", "-fPIC", f"-I{BUILD / 'include'}", "port.c", "-o", "port.so"]
    subprocess.run(compile_it, cwd=tmp_path, check=True)
    result = opcert("certify", *ONE_CELL, "--port", "./port.so", "--level", "quick")
    markup = "</script><img src=x onerror=alert(1)><!--]]> \"'&amp; `|` {x} "
    spelled_out = markup + r"\x1b[31m\x01\xff\uffff"

    jsonschema.validate(result.report, SCHEMA)
    assert result.report["port"]["name"].startswith("name " + markup + "\x1b[31m\x01\ufffd")
    assert any(case["message"].endswith("error " + spelled_out) for case in result.cases)

    suites = ElementTree.parse(result.out / "junit.xml").getroot()
    assert suites.get("name") == "opcert: name " + spelled_out
    assert "error " + spelled_out in suites.find(".//failure").text

    summary = (result.out / "summary.md").read_text()
    assert "<img" not in re.sub(r"(`+) .*? \1(?!`)", "", summary)
    assert "`` name " + spelled_out.replace("|", "\\|") in summary

    page = Page(result.out)
    assert "img" not in page.tags
    for start in ("name ", "error ", "printed "):
        assert start + spelled_out in page.text
