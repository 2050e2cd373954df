#include "conformance/report/conclusion.h"
#include "conformance/report/formats.h"
#include "conformance/report/plain_text.h"

namespace opcert {
namespace {

void set_tally(Json& object, const Tally& tally) {
  Json& verdicts = object["verdicts"] = Json::object();
  for (size_t i = 0; i < kVerdictCount; ++i) {
    if (tally.verdicts[i] > 0) verdicts[std::string(format_as(static_cast<Verdict>(i)))] = tally.verdicts[i];
  }
  object["valid_passed"] = tally.valid_passed;
  set_worst(object, tally.worst);
}

Json finding_json(const Finding& finding, const RunHeader& header) {
  const CaseRecord& first = finding.first;
  Json json{{"domain", first.domain},
            {"op", first.op},
            {"cause", first.outcome.cause},
            {"severity", severity_of_finding(first.outcome.verdict)},
            {"cases", finding.cases},
            {"departures", finding.departures},
            {"opsets", finding.opsets},
            {"types", finding.types},
            {"rules", finding.rules},
            {"shared_attributes", finding.shared_attributes},
            {"first_case", first.id},
            {"message", first.outcome.message},
            {"replay", header.replay_command + " " + shell_word(first.id)},
            {"reproducers", Json::array()}};
  set_if_any(json, "other_operators", finding.other_operators);
  set_if_any(json, "printed", first.outcome.printed);
  set_if_any(json, "waived_for", first.waived_for);
  if (finding.largest_map) {
    json["error_map"] = json_of(*finding.largest_map);
    json["error_map"]["case"] = finding.case_of_largest_map;
  }
  for (const CaseRecord& record : finding.shrunk) {
    Json reproducer = json_of(record.reproducer.value_or(Reproducer{}));
    reproducer["shrunk_from"] = record.id;
    json["reproducers"].push_back(std::move(reproducer));
  }
  return json;
}

Json cells_json(const Summary& summary) {
  Json cells = Json::array();
  for (const auto& [cell, tally] : summary.cells()) {
    Json json = json_of(cell);
    json["status"] = format_as(status_of(tally));
    if (tally.total() > 0) {
      set_tally(json, tally);
      for (const auto& [opset, own] : summary.opsets_of_cells().at(cell))
        json["opsets"][std::string(format_as(status_of(own)))].push_back(opset);
    }
    cells.push_back(std::move(json));
  }
  return cells;
}

Json subjects_json(const Summary& summary) {
  Json subjects = Json::array();
  for (const Subject& subject : summary.subjects()) {
    Json json{{"name", subject.name}, {"op", subject.op}, {"status", format_as(status_of(subject.tally))}};
    set_if_any(json, "type", subject.type);
    set_if_any(json, "same_nodes", subject.same_nodes);
    if (const auto& problem = subject.tally.first_problem)
      json.update({{"case", problem->id}, {"message", problem->message}});
    set_tally(json, subject.tally);
    subjects.push_back(std::move(json));
  }
  return subjects;
}

}  // namespace

Json report_json(const Summary& summary) {
  Json report = json_of(summary.header());
  const Tally& total = summary.total();
  report["result"] = summary.succeeded() ? "pass" : "fail";
  report["verdict"] = verdict_text(summary);
  report["summary"] = {
      {"passed", total.count(Verdict::pass)}, {"failed", total.failed()}, {"skipped", total.skipped()}};
  set_tally(report["summary"], total);
  for (size_t i = 0; i < summary.waiver_uses().size(); ++i) {
    const WaiverUse& use = summary.waiver_uses()[i];
    report["waivers"][i].update({{"status", use.status()}, {"named", use.named}, {"excused", use.excused}});
  }
  report["findings"] = Json::array();
  for (const Finding& finding : summary.findings())
    report["findings"].push_back(finding_json(finding, summary.header()));
  report["cells"] = cells_json(summary);
  report["subjects"] = subjects_json(summary);
  return report;
}

}  // namespace opcert
