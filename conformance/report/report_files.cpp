#include "conformance/report/report_files.h"

#include <nlohmann/json.hpp>

#include "opcert_version.h"
#include "reference/engine/onnx_library.h"
#include "reference/values/errors.h"
#include "reference/values/files.h"

namespace opcert {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

// Text from a port or a model need not be UTF-8.
std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

void set_if_any(Json& object, const char* key, const auto& value) {
  if (!value.empty()) object[key] = value;
}

void set_worst(Json& object, const WorstError& worst) {
  if (worst.ulps > 0)
    object["worst_error"] = {{"ulps", worst.ulps}, {"share_of_bound", worst.share_of_bound}};
}

Json cell_json(const CellKey& cell) {
  return {{"domain", cell.domain}, {"op", cell.op}, {"version", cell.version}, {"type", cell.type}};
}

Json header_json(const RunHeader& header) {
  Json json{{"format_version", kFormatVersion},
            {"opcert_version", OPCERT_VERSION},
            {"onnx_version", onnx_library_version()},
            {"command", header.command},
            {"port",
             {{"given", header.port},
              {"name", header.port_name},
              {"version", header.port_version},
              {"options", header.port_options}}},
            {"profile", Json::parse(header.profile_json)},
            {"profile_source", header.profile_source},
            {"accuracy", header.accuracy},
            {"strict", header.strict},
            {"replay_command", header.replay_command}};
  for (const std::string& claim : header.claims) json["claims"].push_back(Json::parse(claim));
  set_if_any(json["port"], "launcher", header.launcher);
  set_if_any(json, "level", header.level);
  // As a string, because many JSON readers round a 64-bit number.
  set_if_any(json, "seed", header.seed);
  set_if_any(json, "shard", header.shard);
  return json;
}

Json reproducer_json(const Reproducer& reproducer) {
  Json json{{"text", reproducer.text},
            {"message", reproducer.message},
            {"rule", reproducer.rule},
            {"recurred", reproducer.recurred}};
  set_if_any(json, "folder", reproducer.folder);
  return json;
}

Json record_json(const CaseRecord& record) {
  const Outcome& outcome = record.outcome;
  Json json{{"id", record.id},
            {"op", record.op},
            {"verdict", format_as(outcome.verdict)},
            {"domain", record.domain}};
  if (record.opset != 0) json["opset"] = record.opset;
  if (record.version != 0) json["version"] = record.version;
  set_if_any(json, "type", record.type);
  json["valid"] = outcome.valid;
  set_if_any(json, "cause", outcome.cause);
  set_if_any(json, "message", outcome.message);
  set_if_any(json, "rule", outcome.rule);
  set_worst(json, outcome.worst);
  set_if_any(json, "attributes", record.attributes);
  set_if_any(json, "printed", outcome.printed);
  if (record.reproducer) json["reproducer"] = reproducer_json(*record.reproducer);
  return json;
}

void set_tally(Json& object, const Tally& tally) {
  Json& verdicts = object["verdicts"] = Json::object();
  for (size_t i = 0; i < kVerdictCount; ++i) {
    if (tally.verdicts[i] > 0) verdicts[std::string(format_as(static_cast<Verdict>(i)))] = tally.verdicts[i];
  }
  object["valid_passed"] = tally.valid_passed;
  set_worst(object, tally.worst);
}

Json finding_json(const Finding& finding) {
  const CaseRecord& first = finding.first;
  Json json{{"domain", first.domain},       {"op", first.op},
            {"cause", first.outcome.cause}, {"severity", severity_of_finding(first.outcome.verdict)},
            {"cases", finding.cases},       {"departures", finding.departures},
            {"opsets", finding.opsets},     {"types", finding.types},
            {"rules", finding.rules},       {"shared_attributes", finding.shared_attributes},
            {"first_case", first.id},       {"message", first.outcome.message},
            {"reproducers", Json::array()}};
  for (const CaseRecord& record : finding.shrunk) {
    Json reproducer = reproducer_json(record.reproducer.value_or(Reproducer{}));
    reproducer["shrunk_from"] = record.id;
    json["reproducers"].push_back(std::move(reproducer));
  }
  return json;
}

}  // namespace

ReportFiles::ReportFiles(const std::filesystem::path& folder, const RunHeader& header) : folder_(folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) std::filesystem::remove(folder / "report.json", error);
  if (error) raise<InputError>("{}: cannot write there: {}", folder.string(), error.message());
  Json run = header_json(header);
  run["cells"] = Json::array();
  for (const CellKey& cell : header.cells) run["cells"].push_back(cell_json(cell));
  write_file(folder / "run.json", dump(run));
  write_file(folder / "cases.jsonl", "");
  cases_.open(folder / "cases.jsonl", std::ios::binary | std::ios::app);
}

void ReportFiles::append(const CaseRecord& record) {
  if (!(cases_ << dump(record_json(record))).flush()) {
    raise<InputError>("{}: cannot write it: {}", (folder_ / "cases.jsonl").string(),
                      std::generic_category().message(errno));
  }
}

void ReportFiles::finish(const Summary& summary) const {
  Json report = header_json(summary.header());
  const Tally& total = summary.total();
  report["result"] = summary.succeeded() ? "pass" : "fail";
  report["summary"] = {
      {"passed", total.count(Verdict::pass)}, {"failed", total.failed()}, {"skipped", total.skipped()}};
  set_tally(report["summary"], total);
  report["findings"] = Json::array();
  for (const Finding& finding : summary.findings()) report["findings"].push_back(finding_json(finding));
  Json cells = Json::array();
  for (const auto& [cell, tally] : summary.cells()) {
    Json json = cell_json(cell);
    json["status"] = format_as(status_of(tally));
    if (tally.total() > 0) set_tally(json, tally);
    cells.push_back(std::move(json));
  }
  report["cells"] = std::move(cells);
  write_file(folder_ / "report.json.part", dump(report, 1));
  std::filesystem::rename(folder_ / "report.json.part", folder_ / "report.json");
}

}  // namespace opcert
