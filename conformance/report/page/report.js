// Draws the certificate from the report beside it. Text from the report only ever becomes text nodes.
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);

// Worst first. Each has a sign of its own, so that nothing rests on colour.
const SIGNS = { failed: "✗", partial: "◐", waived: "W", unsupported: "–", untested: "?", certified: "✓" };
const MEANINGS = {
  certified: "certified",
  failed: "failed",
  partial: "partly declined",
  waived: "waived",
  unsupported: "unsupported",
  untested: "untested",
};
const OPSETS = [...new Set(report.cells.flatMap((cell) => Object.values(cell.opsets ?? {}).flat()))].sort((a, b) => a - b);
const FINDINGS_OPEN_AT_FIRST = 3;
const NAMES_IN_SIGHT = 40;
const SUBJECTS_AT_FIRST = 300;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child !== undefined && child !== false) node.append(child);
  return node;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const rounded = (value) => (value < 1e5 ? String(Number(value.toPrecision(3))) : value.toExponential(0));
const sum = (numbers) => numbers.reduce((total, value) => total + value, 0);
const nameOf = (entry) => (entry.domain === "ai.onnx" ? entry.op : `${entry.domain}.${entry.op}`);
const pre = (text) => element("pre", {}, text);
const section = (id, title, ...children) => element("section", { id }, element("h2", {}, title), ...children);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}

function ranges(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  const part = (n, i) => (sorted[i - 1] !== n - 1 ? `${i ? ", " : ""}${n}` : sorted[i + 1] !== n + 1 ? `–${n}` : "");
  return sorted.map(part).join("");
}

function facts(pairs) {
  const given = pairs.filter(([, value]) => value);
  return element("dl", {}, given.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]));
}

// A heading that starts with "#" is that of a column of numbers.
function table(headings, rows) {
  const classOf = (i) => (headings[i].startsWith("#") ? "number" : "");
  const head = headings.map((text, i) => element("th", { scope: "col", className: classOf(i) }, text.replace("#", "")));
  const cell = (value, i) => (value?.tagName === "TD" ? value : element("td", { className: classOf(i) }, value));
  const body = rows.map((row) => element("tr", {}, row.map(cell)));
  return element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, body));
}

const statusCell = (status) => element("td", { className: `status ${status}` }, `${SIGNS[status]} ${MEANINGS[status]}`);

// Refusing an invalid model is a pass, but certifies nothing.
function casesText(entry) {
  const { pass, ...others } = entry.verdicts ?? {};
  const counts = { pass: entry.valid_passed, "rightly refused": pass - entry.valid_passed, ...others };
  return Object.entries(counts).filter(([, n]) => n > 0).map(([name, n]) => `${number(n)} ${name}`).join(", ");
}

function accuracy(entries) {
  const worst = (key) => Math.max(0, ...entries.map((entry) => entry.worst_error?.[key] ?? 0));
  return [worst("ulps") ? rounded(worst("ulps")) : "", worst("share_of_bound") ? `${rounded(100 * worst("share_of_bound"))}%` : ""];
}

function statusCounts(entries, weightOf = () => 1) {
  const groups = groupBy(entries, (entry) => entry.status);
  const present = Object.keys(MEANINGS).filter((status) => groups.has(status));
  return present.map((status) => `${number(sum(groups.get(status).map(weightOf)))} ${MEANINGS[status]}`).join(", ");
}

// ---- The verdict, and what it rests on

const subjectTitle = report.preload ? "Entries" : report.model ? "Nodes" : report.command === "run" ? "Stored cases" : "Chains";

function verdict() {
  const { passed, failed, skipped, verdicts } = report.summary;
  const isWhole = !report.shard && !verdicts.waived && report.cells.every((cell) => cell.status === "certified");
  const className = `verdict ${report.result === "fail" ? "fail" : isWhole ? "pass" : "qualified"}`;
  const lines = [
    report.cells.length && `Cells: ${statusCounts(report.cells)}.`,
    report.subjects.length && `${subjectTitle}: ${statusCounts(report.subjects, (s) => 1 + (s.same_nodes?.length ?? 0))}.`,
    `Cases: ${number(passed)} passed, ${number(failed)} failed, ${number(skipped)} skipped.`,
  ];
  return element("div", { className }, element("strong", {}, report.verdict), element("p", {}, lines.filter(Boolean).join(" ")));
}

function whatWasJudged() {
  const { port, model, preload } = report;
  const code = (text) => text && element("code", {}, text);
  const run = [report.command, ...["level", "seed", "shard", "accuracy"].filter((key) => report[key]).map((key) => `${key} ${report[key]}`)];
  const claims = (report.claims ?? []).map((entry) => JSON.stringify(entry).replaceAll(",", ", ")).join("\n");
  return section("judged", "What was judged", facts([
    ["Port", [`${port.name} ${port.version} `, element("span", { className: "faint" }, `(${[port.given, ...port.options].join(", ")})`)]],
    ["Library SHA-256", code(port.sha256) || "none: the port is not a library on the machine that ran opcert"],
    ["Launcher", code(port.launcher)],
    ["Model", model && [`${model.given} `, code(model.sha256)]],
    ["Preload file", preload && [`${preload.given} `, code(preload.sha256)]],
    ["Profile", `${report.profile_summary} (from ${report.profile_source})`],
    ["Claim", claims ? element("details", { open: claims.length < 500 }, element("summary", {}, counted(report.claims.length, "statement")), pre(claims)) : preload ? "the entries of the preload file" : !model && "none"],
    ["Run", [...run, report.strict ? "strict" : "advisories allowed"].join(", ")],
    ["Selection", code(Object.entries(report.selection).map(([key, value]) => `--${key} ${value}`).join(" "))],
    ["Judged by", `opcert ${report.opcert_version}, ONNX ${report.onnx_version}, started ${report.started}`],
    ["Machine", report.machines.join("; ")],
  ]));
}

function notTested() {
  const items = [];
  const item = (text, names = []) => {
    const list = element("span", { className: "faint" }, ` ${names.join(", ")}`);
    items.push(element("li", {}, names.length > NAMES_IN_SIGHT ? element("details", {}, element("summary", {}, text), list) : [text, list]));
  };
  const selected = new Set(report.cells.map(nameOf));
  const leftOut = groupBy(Object.entries(report.left_out ?? {}), ([op]) => selected.has(op));
  const [whole, partly] = [leftOut.get(false), leftOut.get(true)];
  if (whole) item(`${counted(whole.length, "operator")} outside the selection or the claim:`, whole.map(([op]) => op));
  if (partly) item("Some cells of these, for the same reason:", partly.map(([op, cells]) => `${op} (${cells})`));
  const reasons = { unsupported: "that the port declined", partial: "of which the port declined some cases", untested: "in which no valid case could be judged" };
  for (const [status, reason] of Object.entries(reasons)) {
    const cells = report.cells.filter((cell) => cell.status === status);
    if (cells.length) item(`${counted(cells.length, "cell")} ${reason}:`, [...groupBy(cells, nameOf)].map(([op, own]) => `${op} (${own.length})`));
  }
  const skipped = report.subjects.filter((subject) => subject.status in reasons);
  if (skipped.length) item(`${subjectTitle} that were declined or could not be judged: ${number(skipped.length)}, listed below.`);
  const isRestriction = (key) => !["op", "opsets", "types", "note"].includes(key);
  const restricted = (report.claims ?? []).filter((entry) => Object.keys(entry).some(isRestriction));
  if (restricted.length) item("Whatever the claim's restrictions exclude, for:", [...new Set(restricted.flatMap((entry) => entry.op))]);
  if (report.selection.opset) item(`Opsets other than ${report.selection.opset}.`);
  if (report.shard) item(`The cases of the other shards: this is ${report.shard}.`);
  if (report.model) item("The model as a whole: each node ran alone, on drawn data, so no fusion was tried.");
  if (report.preload) item("Every shape, type and attribute that the preload file does not list. No operator is certified as a whole.");
  const notRun = Object.entries(report.preload?.not_run ?? {});
  if (notRun.length) item(`${counted(notRun.length, "operator")} of the file, not run:`, notRun.map(([op, why]) => `${op} (${why})`));
  if (report.preload && (report.selection.op || report.selection.type)) item("The entries outside the selection.");
  if (report.cells.length && !report.subjects.length) item("Chains of several nodes, and so the port's fusions.");
  const { inconclusive } = report.summary.verdicts;
  if (inconclusive) item(`${counted(inconclusive, "case")} of which too little could be judged. They count for nothing.`);
  return section("untested", "Not tested", items.length ? element("ul", {}, items) : element("p", {}, "Nothing was left out."));
}

function waivers() {
  const meanings = { "in use": "in use", stale: "stale: its cases no longer fail", "not reached": "names no case of this run" };
  const rows = (report.waivers ?? []).map((waiver) => [
    [element("code", {}, waiver.cases.join(" ")), waiver.cause && ` (${waiver.cause})`],
    waiver.reason,
    element("td", { className: waiver.status === "stale" ? "stale" : "" }, meanings[waiver.status]),
    number(waiver.excused),
  ]);
  return section("waivers", "Waivers", rows.length ? table(["Cases", "Reason", "Status", "#Failures"], rows) : element("p", {}, "None."));
}

// ---- Findings

function errorPicture(map, title) {
  if (!map) return undefined;
  const svgElement = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  };
  const [columns, rows] = [map.rows[0].length, map.rows.length];
  const side = Math.max(8, Math.min(22, 380 / columns, 190 / rows));
  const svg = svgElement("svg", { viewBox: `0 0 ${columns} ${rows}`, width: columns * side, role: "img", "aria-label": title });
  map.rows.forEach((row, y) => [...row].forEach((share, x) => {
    const paint = share === "." ? { fill: "#eef1f4" } : { fill: "#b3191f", "fill-opacity": 0.37 + 0.07 * share };
    svg.append(svgElement("rect", { x: x + 0.05, y: y + 0.05, width: 0.9, height: 0.9, ...paint }));
  }));
  const isBlocked = map.shape.reduce((product, dim) => product * dim, 1) > columns * rows;
  const caption = `${title}: ${map.where}, shape [${map.shape.join(", ")}]. Dark is wrong; the last axis runs across${isBlocked ? ", and a square is a block of elements" : ""}.`;
  return element("figure", {}, svg, element("figcaption", {}, caption));
}

const replayOf = (small) => (small.folder ? `${report.replay_command} REPORT/${small.folder}` : "");

function findingFacts(finding) {
  const [small, ...others] = finding.reproducers;
  const shared = Object.entries(finding.shared_attributes).map(([name, value]) => `${name}=${value}`);
  const pictures = [errorPicture(small?.error_map, "Minimal case"), errorPicture(finding.error_map, finding.error_map?.case)].filter(Boolean);
  return facts([
    ["Rule", small?.rule || finding.rules.join(" ")],
    ["Waived", finding.waived_for],
    ["Types", finding.types.join(", ")],
    ["Always", finding.cases >= 5 && shared.join(", ")],
    ["First case", [element("code", {}, finding.first_case), element("br"), finding.message]],
    ["Printed", finding.printed && pre(finding.printed)],
    ["Minimal case", small && pre(small.text + small.message)],
    ["Errors", pictures.length && pictures],
    ["Replay", pre([finding.replay, small?.folder && `# the minimal case, with REPORT for this report's folder:\n${replayOf(small)}`].filter(Boolean).join("\n"))],
    ...others.map((other) => ["Also", pre(`${other.text}${other.message}\n${replayOf(other)}`)]),
  ]);
}

// Its body is drawn when it is first opened, since a poor port has hundreds.
function findingBlock(finding, position) {
  const reach = [counted(finding.cases + finding.departures, "case"), finding.opsets.length && `opset ${ranges(finding.opsets)}`];
  const others = finding.other_operators ? ` and ${counted(finding.other_operators.length, "more operator")}` : "";
  const title = [element("strong", {}, `${nameOf(finding)}${others}: ${finding.cause} `), element("span", { className: "faint" }, `${finding.severity}; ${reach.filter(Boolean).join("; ")}`)];
  const block = element("details", { className: `finding ${finding.severity}` }, element("summary", {}, title));
  block.expand = () => {
    if (block.children.length === 1) block.append(findingFacts(finding));
    block.open = true;
  };
  block.addEventListener("toggle", () => block.open && block.expand());
  if (position < FINDINGS_OPEN_AT_FIRST) block.expand();
  return block;
}

// ---- What the search and the filter narrow

const view = { search: "", status: "", opened: new Set(), showsAll: false };

// Every word has to be found in one of the texts.
function matchesSearch(...texts) {
  const all = texts.join(" ").toLowerCase();
  return view.search.toLowerCase().split(/\s+/).every((word) => all.includes(word));
}

const matchesStatus = (status) => !view.status || (view.status === "other" ? status !== "certified" : status === view.status);

// Only a cell's first opset gets all of its cases, so passing the few of a later one proves no more than that did.
function cellStatusAt(cell, opset) {
  const own = (at) => Object.keys(cell.opsets ?? {}).find((status) => cell.opsets[status].includes(at));
  if (own(opset) !== "certified") return own(opset);
  return ["failed", "waived"].includes(cell.status) ? cell.status : own(Math.min(...Object.values(cell.opsets).flat()));
}

function statusAt(cells, opset) {
  const statuses = cells.map((cell) => cellStatusAt(cell, opset));
  const worst = Object.keys(SIGNS).find((status) => statuses.includes(status));
  return worst === "unsupported" && statuses.includes("certified") ? "partial" : worst;
}

function typesRow(cells) {
  const opsetsOf = (cell) => ranges(Object.values(cell.opsets ?? {}).flat());
  const rows = cells.map((cell) => [cell.type, String(cell.version), opsetsOf(cell), statusCell(cell.status), casesText(cell), ...accuracy([cell])]);
  const headings = ["Type", "#Version", "Opsets", "Status", "Cases", "#Worst ULPs", "#Of bound"];
  return element("tr", { className: "types" }, element("td", { colSpan: OPSETS.length + 4 }, table(headings, rows)));
}

function operatorRows(name, cells) {
  const button = element("button", { type: "button" }, name);
  const marks = OPSETS.map((opset) => {
    const status = statusAt(cells, opset);
    return element("td", { className: `mark ${status ?? ""}`, title: status ? `${name} at opset ${opset}: ${MEANINGS[status]}` : "" }, SIGNS[status]);
  });
  const certified = `${cells.filter((cell) => cell.status === "certified").length} of ${cells.length}`;
  const numbers = [certified, ...accuracy(cells)].map((text) => element("td", { className: "number" }, text));
  const row = element("tr", {}, element("th", { scope: "row" }, button), marks, numbers);
  const body = element("tbody", {}, row);
  const draw = () => {
    button.setAttribute("aria-expanded", view.opened.has(name));
    view.opened.has(name) ? body.append(typesRow(cells)) : row.nextSibling?.remove();
  };
  button.onclick = () => {
    view.opened.delete(name) || view.opened.add(name);
    draw();
    saveView();
  };
  draw();
  return body;
}

function matrix() {
  const cells = report.cells.filter((cell) => matchesStatus(cell.status) && matchesSearch(nameOf(cell), cell.type));
  const heading = (className) => (text) => element("th", { scope: "col", className }, String(text));
  const head = element("tr", {}, heading("")("Operator"), OPSETS.map(heading("mark")), ["Certified", "Worst ULPs", "Of bound"].map(heading("number")));
  const legend = Object.entries(MEANINGS).map(([status, meaning]) => element("span", { className: `status ${status}` }, `${SIGNS[status]} ${meaning}`));
  const bodies = [...groupBy(cells, nameOf)].map(([name, own]) => operatorRows(name, own));
  return [
    element("p", { className: "legend" }, legend.flatMap((span) => [span, " "])),
    element("p", { className: "faint" }, `${number(cells.length)} of ${counted(report.cells.length, "cell")} shown. A sign is the worst of an operator's types; a blank had no case. Each operator opens.`),
    element("div", { className: "wide" }, element("table", { className: "matrix" }, element("thead", {}, head), bodies)),
  ];
}

function subjects() {
  const fitting = report.subjects.filter((s) => matchesStatus(s.status) && matchesSearch(s.name, s.op, s.type, ...(s.same_nodes ?? [])));
  const rank = (subject) => Object.keys(SIGNS).indexOf(subject.status);
  const shown = fitting.sort((a, b) => rank(a) - rank(b)).slice(0, view.showsAll ? undefined : SUBJECTS_AT_FIRST);
  const alike = (names) => names && element("details", { className: "faint" }, element("summary", {}, `and ${names.length} like it`), names.join(", "));
  const isChain = subjectTitle === "Chains";
  const rows = shown.map((s) => [
    ...(isChain ? [s.op] : [[s.name, alike(s.same_nodes)], s.op]),
    element("td", { className: "status" }, s.type),
    statusCell(s.status),
    isChain || (report.preload && s.status === "certified") ? casesText(s) : s.message,
    ...accuracy([s]),
  ]);
  const headings = [...(isChain ? ["Chain"] : ["Name", "Operator"]), "Type", "Status", isChain ? "Cases" : report.preload ? "Cases, or why" : "Why", "#Worst ULPs", "#Of bound"];
  const showAll = () => {
    view.showsAll = true;
    drawNarrowed();
  };
  const more = shown.length < fitting.length && element("button", { type: "button", onclick: showAll }, `Show all ${number(fitting.length)}`);
  return [element("div", { className: "scroll" }, table(headings, rows)), more || ""];
}

function findings() {
  const statusOf = { failure: "failed", waived: "waived", declined: "partial", advisory: "advisory" };
  const fitting = report.findings.filter((f) => matchesStatus(statusOf[f.severity]) && matchesSearch(nameOf(f), f.cause, f.first_case, f.message, ...f.types));
  return fitting.length ? fitting.map(findingBlock) : [element("p", {}, report.findings.length ? "None fits the search." : "None.")];
}

const narrowed = [
  report.cells.length && ["operators", "Operators by opset", matrix],
  ["findings", `Findings (${number(report.findings.length)})`, findings],
  report.subjects.length && ["subjects", subjectTitle, subjects],
].filter(Boolean).map(([id, title, draw]) => ({ id, title, draw, body: element("div") }));

function drawNarrowed() {
  for (const { body, draw } of narrowed) body.replaceChildren(...draw());
}

// The view lives in the address, so that a link can show it to someone else.
function saveView() {
  const entries = Object.entries({ search: view.search, status: view.status, open: [...view.opened].join(",") });
  history.replaceState(null, "", `#${new URLSearchParams(entries.filter(([, value]) => value))}`);
}

function controls() {
  const saved = new URLSearchParams(location.hash.slice(1));
  const options = [["", "Every status"], ["other", "All but certified"], ...Object.entries(MEANINGS)];
  const search = element("input", { type: "search", placeholder: "Search operators, types, nodes and findings", ariaLabel: "Search" });
  const status = element("select", { ariaLabel: "Status" }, options.map(([value, text]) => element("option", { value }, text)));
  search.value = view.search = saved.get("search") ?? "";
  status.value = view.status = saved.get("status") ?? "";
  view.opened = new Set(saved.get("open")?.split(","));
  search.oninput = status.onchange = () => {
    Object.assign(view, { search: search.value.trim(), status: status.value });
    drawNarrowed();
    saveView();
  };
  return element("div", { className: "controls" }, search, status);
}

const sections = [whatWasJudged(), notTested(), waivers(), ...narrowed.map(({ id, title, body }) => section(id, title, body))];
// `opcert bench` writes this one into the page.
sections.push(...document.querySelectorAll("#speed"));
sections[3].firstChild.after(controls());
drawNarrowed();
document.body.append(
  element("p", { className: "faint" }, "opcert · conformance of an ONNX operator port"),
  element("h1", {}, `${report.port.name} ${report.port.version}`),
  verdict(),
  element("nav", {}, sections.map((part) => element("a", { href: `#${part.id}` }, part.firstChild.textContent))),
  ...sections,
);

// Paper has no search and nothing to click, so it gets everything.
addEventListener("beforeprint", () => {
  const before = { ...view };
  Object.assign(view, { search: "", status: "", showsAll: true });
  drawNarrowed();
  for (const block of document.querySelectorAll("details")) block.expand ? block.expand() : (block.open = true);
  addEventListener("afterprint", () => {
    Object.assign(view, before);
    drawNarrowed();
  }, { once: true });
});
